//! The CSV, JSON and Markdown exports.

use fusionscope::compilation::Compilation;
use fusionscope::export::{self, Data, markdown};
use fusionscope::report::{Block, Cell, Prose, Section, Table};
use fusionscope::view::Session;
use serde_json::{Value, json};

use crate::support;

const FORMULA: &str = "=HYPERLINK(\"x\", 1)";

fn sample() -> Compilation {
    let module = r#"HloModule sample
    ENTRY main {
      x = f32[4] parameter(0)
      a = f32[4] negate(x), metadata={op_name="jit(f)/net/neg" source_file="m.py" source_line=1}
      b = f32[4] sine(a)
      c = f32[4] abs(b)
      d = f32[4] tanh(b)
      ROOT e = f32[4] add(c, d)
    }"#;
    let refusal = format!("refuse fusion {FORMULA}");
    let steps = [
        "price a 0.1 2 b",
        "price b 1 9 c d",
        "fuse b c fusion",
        "fuse b d fusion.1",
        "price a -0.05 1 fusion fusion.1",
        &refusal,
        "price fusion.1 inf 3 e",
    ];
    support::scripted::dump(module, &steps)
}

fn parsed(data: Data, compilation: &Compilation) -> Value {
    serde_json::from_str(&data.json(compilation)).unwrap()
}

#[test]
fn updates_have_logged_values_and_running_totals() {
    let expected = "\
        step,round,computation,producer,users,logged_us_fused,logged_us_unfused,incremental,total_us_fused,total_us_unfused,priority_us,partial\n\
        1,,main,a,1,0.1,2.0,false,0.1,2.0,1.9,false\n\
        2,,main,b,2,1.0,9.0,false,1.0,9.0,8.0,false\n\
        5,1,main,a,2,-0.05,1.0,true,0.05,3.0,2.95,false\n\
        7,1,main,fusion.1,1,inf,3.0,false,inf,3.0,-inf,false\n";
    assert_eq!(Data::Updates.csv(&sample()), expected);
    let updates = &parsed(Data::Updates, &sample())["updates"];
    assert_eq!([&updates[0]["logged_us_fused"], &updates[3]["priority_us"]], [&json!(0.1), &json!("-inf")]);
}

#[test]
fn a_formula_stays_text_in_csv_and_exact_in_json() {
    let csv = Data::Steps.csv(&sample());
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 7);
    assert_eq!(
        rows[2].iter().take(8).collect::<Vec<_>>(),
        ["3", "fusion", "1", "top_of_queue", "main", "b", "c", "fusion"]
    );
    assert_eq!(&rows[5][8], format!("'{FORMULA}"));
    assert_eq!(parsed(Data::Steps, &sample())["steps"][5]["reason"], FORMULA);
}

#[test]
fn steps_are_exported_without_their_module() {
    let steps = &parsed(Data::Steps, &support::scripted::dump_without_module(&["price a 0.1 2 b"]))["steps"];
    assert_eq!([&steps[0]["producer"], &steps[0]["priority_us"]], [&json!("a"), &Value::Null]);
}

#[test]
fn every_field_of_a_finding_has_a_column_and_is_documented() {
    let (compilation, manual) = (sample(), include_str!("../../docs/findings.md"));
    let header = |data: Data| data.csv(&compilation).lines().next().unwrap().to_owned();
    let columns = header(Data::Findings);
    let findings = parsed(Data::Findings, &compilation);
    let mut kinds = 0;
    for (key, value) in findings.as_object().unwrap() {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
        let Some(row) = value[0].as_object() else { continue };
        assert!(Data::Findings.csv(&compilation).contains(&format!("\n{key},")), "{key}");
        for field in row.keys() {
            assert!(field == "names" || columns.split(',').any(|column| column == field), "{field}");
        }
        kinds += 1;
    }
    assert_eq!(kinds, 8);
    for column in [columns, header(Data::Steps), header(Data::Updates)].join(",").split(',') {
        assert!(manual.contains(&format!("`{column}`")), "{column}");
    }
}

#[test]
fn markdown_keeps_text_as_text() {
    let cell = |prose| vec![Cell::Count(1200), Cell::Text(prose)];
    let rows =
        vec![cell(Prose::new("a|b\n<img> @someone GH-1 :smile: ").code("x`|y")), cell(Prose::new("hidden"))];
    let blocks = vec![
        Block::Paragraph(Prose::new("- [link](to) *bold*").inferred()),
        Block::Table(Table { columns: vec!["Count", "Text"], rows }),
        Block::Code("```\nfenced".into()),
    ];
    let expected = "### jit\\_f\n\n\\- \\[link\\](to) \\*bold\\* *(inferred)*\n\n\
        | Count | Text |\n| --: | --- |\n| 1,200 | a\\|b \\<img\\> `@someone` `GH-1` `:smile:` `` x`\\|y `` |\n\n… and 1 more row\n\n\
        ````\n```\nfenced\n````\n";
    assert_eq!(markdown(&[Section::new("jit_f", blocks)], 1), expected);
}

#[test]
fn a_bug_report_has_the_summary_and_the_findings() {
    let report = export::summary(&Session::new(sample()));
    assert!(report.starts_with("### sample · test\n"), "{report}");
    assert!(report.contains("| main | 5 | 4 | 8 µs |"), "{report}");
}

#[test]
fn every_field_of_a_kernel_has_a_column_and_is_documented() {
    let compilation = support::drops::compilations(&support::in_repository("static/examples/scan")).remove(0);
    let (csv, all) = (Data::Kernels.csv(&compilation), parsed(Data::Kernels, &compilation));
    let keys = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
    for key in [keys(&all), keys(&all["memory"]), keys(&all["kernels"][0])].concat() {
        assert!(include_str!("../../docs/kernels.md").contains(&format!("`{key}")), "{key}");
    }
    let columns = Vec::from_iter(csv.lines().next().unwrap().split(','));
    assert!(keys(&all["kernels"][0]).iter().all(|key| columns.contains(&key.as_str())), "{columns:?}");
    assert_eq!(csv.lines().count(), 12);
}
