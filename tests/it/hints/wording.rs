//! Hints as the page, the command line and the exports show them.

use fusionscope::export::{self, Data};
use fusionscope::report::{Block, Piece, Target, findings, hints};
use fusionscope::view::Session;

use super::{data, sample};
use crate::support::drops::run_on;
use crate::support::lines_of;

#[test]
fn hints_lead_the_findings_with_their_line_evidence_and_cure() {
    let sections = findings::sections(&sample("undonated-before"));
    assert_eq!(sections[1].title, "Hints");
    let line = |text| {
        include_str!("../data/hints/programs.py").lines().position(|it| it.contains(text)).unwrap() + 1
    };
    let evidence = format!(
        "weights · programs.py:{}: the argument weights.1 f32[4096,2048] has its next value from \
         loop_add_subtract_fusion (32 MiB).",
        line("weights - 0.01 * momentum")
    );
    let lines = lines_of(&sections[1]);
    assert_eq!(
        lines[1],
        "1. Results could reuse the memory of arguments that are not donated: 64 MiB of memory"
    );
    assert_eq!(lines[2], evidence);
    assert!(lines[5].contains("donate_argnames"), "{lines:?}");
    assert!(findings::sections(&sample("undonated-after")).iter().all(|section| section.title != "Hints"));
}

#[test]
fn the_evidence_links_to_the_nodes_that_it_names() {
    let compilation = sample("copied-before");
    let Block::List(items) = &findings::sections(&compilation)[1].blocks[2] else { panic!("no evidence") };
    let mut linked = Vec::new();
    for piece in &items[0].0 {
        if let Piece::Link(name, Target::Node(cursor, node), _) = piece {
            assert_eq!(compilation.stage(cursor.stage).timeline().name(*node, cursor.step), name);
            linked.push(name.as_str());
        }
    }
    assert_eq!(linked, ["loop_dynamic_update_slice_fusion.1", "input_reduce_fusion", "copy"]);
}

#[test]
fn the_top_hints_are_ranked_by_bytes() {
    let compilation = sample("hoisted-before");
    let top: Vec<_> = hints::top(&compilation, 3).iter().map(ToString::to_string).collect();
    assert_eq!(top.len(), 2);
    assert!(
        top[0].starts_with(
            "Attention's scores go through memory: 3 GiB of traffic in each run (inferred). See"
        ),
        "{top:?}"
    );
    assert!(top[1].contains("280 MiB") && top[1].contains("programs.py:"), "{top:?}");
    assert_eq!(hints::top(&compilation, 1).len(), 1);
}

#[test]
fn layers_fold_into_one_line_of_evidence() {
    let hint = &super::findings(&sample("kept-before"))["hints"][0];
    let first = &hint["evidence"][0];
    // The last layer's value is read at once.
    assert_eq!((&first["scope"], &first["count"]), (&"layer_N".into(), &5.into()));
    assert_eq!(first["total_bytes"], 5 * 8192 * 2048 * 4);
    assert_eq!(hint["name"], first["name"]);
}

#[test]
fn every_export_has_the_hints_and_says_what_is_untested() {
    let compilation = sample("scores-before");
    let csv = Data::Findings.csv(&compilation);
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let (header, row) = (reader.headers().unwrap().clone(), reader.records().next().unwrap().unwrap());
    let field = |name| &row[header.iter().position(|column| column == name).unwrap()];
    assert_eq!(
        [field("finding"), field("kind"), field("total_bytes")],
        ["hints", "attention_scores", "536870912"]
    );
    assert!(field("untested").contains("untested"));

    let manual = include_str!("../../../docs/hints.md");
    for key in super::findings(&compilation)["hints"][0].as_object().unwrap().keys() {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
    let printed = run_on(&["findings"], &data("scores-before.tar.zst")).output;
    for text in [export::summary(&Session::new(compilation)), printed] {
        assert!(
            text.contains("This cure is untested") && text.contains("implementation=\"cudnn\""),
            "{text}"
        );
    }
}
