//! The parser and the replay against what XLA itself says about real dumps.

use std::collections::BTreeSet;

use fusionscope::replay::Source;
use fusionscope::report::summary::Summary;
use serde_json::json;

use crate::support::{self, cases, compilation, file_of, shared, timeline};

#[test]
#[ignore = "needs the corpus"]
fn summaries_have_the_expected_counts() {
    for case in cases() {
        let summary = serde_json::to_value(Summary::of(&compilation(&file_of(&case, "dump")))).unwrap();
        let mut expected = support::json(&case.join("expected.json"));
        expected["rounds"]["unexplained"] = json!(0);
        expected["contradictions"] = json!([]);
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&summary[key], value, "{key} of {}", case.display());
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn hlo_has_the_counts_of_xlas_parser() {
    let folder = shared().join("hlo-tests");
    let expected = support::json(&folder.join("expected.json"));
    let expected = expected.as_object().unwrap();
    assert!(expected.len() > 100);
    for (file, counts) in expected {
        let program = timeline(&folder.join(file)).program;
        let found = json!({
            "computations": program.computations.len(),
            "instructions": program.instructions.len(),
            "operands": program.operands.len(),
        });
        assert_eq!(&found, counts, "{file}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_fusions_body_reads_exactly_its_operands() {
    for case in cases() {
        let timeline = timeline(&file_of(&case, "dump"));
        for time in [timeline.end() / 2, timeline.end()] {
            let nodes = timeline.program.instructions.keys();
            for node in nodes
                .filter(|&node| timeline.exists(node, time) && !timeline.absorptions(node, time).is_empty())
            {
                let body = timeline.body(node, time);
                let outside =
                    body.members.iter().flat_map(|member| &member.operands).filter_map(
                        |source| match source {
                            Source::Outside(operand, _) => Some(*operand),
                            Source::Member(_) => None,
                        },
                    );
                let name = format!("{} in {}", timeline.name(node, time), case.display());
                assert_eq!(
                    outside.collect::<BTreeSet<_>>(),
                    timeline.operands(node, time).collect(),
                    "{name}"
                );
                assert_eq!(body.members.len(), timeline.ops(node, time).values().sum::<usize>(), "{name}");
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_modules_around_the_pass_parse() {
    for case in cases() {
        let name = timeline(&file_of(&case, "dump")).program.name;
        for stem in ["before", "after"] {
            assert_eq!(timeline(&file_of(&case, stem)).program.name, name);
        }
    }
}
