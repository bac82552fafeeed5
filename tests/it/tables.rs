//! The CSV, JSON and Markdown exports.

use crate::support;
use fusionscope::analysis::why::findings;
use fusionscope::analysis::{Block, Cell, Prose, Section, Table};
use fusionscope::export::{Data, bug_report, markdown};
use fusionscope::replay::Timeline;
use serde_json::{Value, json};

const FORMULA: &str = "=HYPERLINK(\"x\", 1)";

fn sample() -> Timeline {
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

fn parsed(data: Data, timeline: &Timeline) -> Value {
    serde_json::from_str(&data.json(timeline)).unwrap()
}

#[test]
fn updates_have_logged_values_and_running_totals() {
    let expected = "\
        step,round,computation,producer,users,logged_us_fused,logged_us_unfused,incremental,total_us_fused,total_us_unfused,priority_us\n\
        1,,main,a,1,0.1,2,false,0.1,2,1.9\n\
        2,,main,b,2,1,9,false,1,9,8\n\
        5,1,main,a,2,-0.05,1,true,0.05,3,2.95\n\
        7,1,main,fusion.1,1,inf,3,false,inf,3,-inf\n";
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
    let steps = &parsed(Data::Steps, &Timeline::without_module(sample().log))["steps"];
    assert_eq!([&steps[0]["producer"], &steps[0]["priority_us"]], [&json!("a"), &Value::Null]);
}

#[test]
fn every_field_of_a_finding_has_a_column_and_is_documented() {
    let (timeline, manual) = (sample(), include_str!("../../docs/findings.md"));
    let header = |data: Data| data.csv(&timeline).lines().next().unwrap().to_owned();
    let columns = header(Data::Findings);
    for listing in findings::listings(&timeline) {
        assert!(manual.contains(&format!("`{}`", listing.key)), "{}", listing.key);
        for (field, _) in &listing.rows[0].record.0 {
            assert!(*field == "names" || columns.split(',').any(|column| column == *field), "{field}");
        }
    }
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
    let report = bug_report(&sample());
    assert!(report.starts_with("### sample\n"), "{report}");
    assert!(report.contains("| 5 | 4 | 8 µs | main |"), "{report}");
}
