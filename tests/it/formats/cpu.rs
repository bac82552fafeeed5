//! Backend configs and oneDNN calls.

use std::collections::BTreeMap;

use fusionscope::formats::backend_config::{self, Config, onednn};
use fusionscope::program::NodeId;
use fusionscope::replay::{Source, Timeline};
use fusionscope::report::describe::{edge_label, edge_note, headline, module_sections};
use serde_json::{Value, json};

use super::{
    assert_shows, call_sections, expected, items, lines, node, one, operand_names, own, samples_ending, text,
};
use crate::support::timeline;

/// A module whose root `call` has four operands and these attributes.
fn call_with(attributes: &str) -> Timeline {
    let parameters = ["a", "b", "c", "d"]
        .iter()
        .zip(0..)
        .map(|(name, number)| format!("{name} = f32[8] parameter({number})\n"));
    one(format!(
        "ENTRY main {{\n{}call = f32[8] custom-call(a, b, c, d), {attributes}\n}}",
        String::from_iter(parameters)
    ))
}

#[test]
fn a_call_opens_to_its_post_ops_with_their_operands() {
    let timeline = call_with(
        r#"custom_call_target="__onednn$matmul", backend_config={"onednn_matmul_config":{"fusions":
           {"ops":["LINEAR","BIAS","GELU_TANH","SUM","LINEAR"],"alpha_typecast":[1056964608,1073741824]}}}"#,
    );
    let call = node(&timeline, "call");
    assert_eq!(headline(&timeline, call).unwrap(), "matmul → LINEAR → BIAS → GELU_TANH → SUM → LINEAR");
    let body = timeline.body(call, 0);
    let name = |source: &Source| match *source {
        Source::Outside(operand, _) => timeline.name(operand, 0).to_owned(),
        Source::Member(index) => index.to_string(),
    };
    let wiring: Vec<_> =
        body.members.iter().map(|member| member.operands.iter().map(name).collect::<String>()).collect();
    assert_eq!(wiring, ["ab", "0", "1c", "2", "3d", "4"]);
    assert_eq!(headline(&timeline, body.members[2].instruction).unwrap(), "BIAS");
    let stages = [
        "matmul of a and b",
        "LINEAR multiplies by 0.5",
        "BIAS adds c",
        "SUM adds, in place, d",
        "LINEAR multiplies by 2",
    ];
    assert_shows(&call_sections(&timeline, call), &stages);
    let labels =
        ["a", "b", "c", "d"].map(|operand| edge_label(&timeline, node(&timeline, operand), call).unwrap());
    assert_eq!(labels, ["lhs", "rhs", "BIAS", "SUM"]);
    let note = edge_note(&timeline, node(&timeline, "c"), call).unwrap().to_string();
    assert!(note.starts_with("This is the BIAS operand of call"), "{note}");
}

#[test]
fn the_post_ops_of_every_version_are_listed() {
    let work = |timeline: Timeline| {
        let rows = lines(&module_sections(&timeline));
        let mut work: Vec<_> =
            rows.iter().filter_map(|row| Some(row.split(" | ").nth(1)?.to_owned())).collect();
        work.retain(|work| work.contains('→'));
        work.sort();
        work
    };
    let current = work(own("cpu/block.onednn.hlo"));
    assert!(current.contains(&"matmul → BIAS → BINARY_ADD".to_owned()), "{current:?}");
    assert!(work(own("block.onednn_2024_05.hlo")).contains(&"matmul → LINEAR".to_owned()));
    assert_eq!(work(own("convnet.onednn_2025_03.hlo")), ["convolution → BIAS", "convolution → BIAS → RELU"]);
}

#[test]
fn a_window_reads_the_same_whether_or_not_it_is_stored_plus_one() {
    for (file, is_old) in [("convnet.onednn.hlo", false), ("convnet.onednn_2025_03.hlo", true)] {
        let timeline = own(file);
        let sections = call_sections(&timeline, node(&timeline, "custom-call.1.clone2"));
        let window = [
            "Window strides: 2, 2",
            "Window pad left: 0, 0",
            "Input spatial dims: 1, 2",
            "Kernel spatial dims: 0, 1",
        ];
        assert_shows(&sections, &window);
        assert_eq!(lines(&sections).iter().any(|line| line.contains("plus one")), is_old);
    }
}

#[test]
fn configs_become_fields_or_stay_text() {
    let shown = |config: &str| {
        let timeline = call_with(&format!("backend_config={config}"));
        let mut fields =
            Vec::from_iter(lines(&call_sections(&timeline, node(&timeline, "call"))).into_iter().skip(1));
        fields.sort();
        fields
    };
    assert_eq!(
        shown(r#"{"outer_dimension_partitions":["2",4]}"#),
        ["Outer dimension partitions: 2 × 4", "Parallel tasks: 8"]
    );
    assert_eq!(shown(r#""{\"custom_call_config\":{\"opaque\":\"lo=0\"}}""#), ["Opaque: lo=0"]);
    assert_eq!(shown("{uplo = 76 : ui8}"), ["{uplo = 76 : ui8}"]);
    assert_eq!(
        shown(r#"{"operation_queue_id":"0","force_earliest_schedule":false,"reification_cost":[]}"#),
        [""; 0]
    );
    assert_eq!(
        shown(
            r#"{"fusion_backend_config":{"kind":"__triton","block_level_fusion_config":{"num_warps":"4","output_tiles":[{"sizes":["1","16"]}]}}}"#
        ),
        ["Kind: __triton", "Num warps: 4", "Output tiles sizes: 1, 16"]
    );
    assert_eq!(
        shown(r#"{"gemm_backend_config":{"beta":0,"epilogue":"BIAS_GELU"}}"#),
        ["Beta: 0", "Epilogue: BIAS_GELU"]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn every_sample_has_the_expected_configs() {
    for sample in samples_ending("cpu", ".hlo") {
        let (timeline, expected) = (timeline(&sample), expected(&sample, ".hlo"));
        let program = &timeline.program;
        let configured =
            program.instructions.keys().filter(|&node| backend_config::decode(program, node).is_some());
        assert_eq!(configured.count(), items(&expected["configs"]).len(), "{}", sample.display());
        for config in items(&expected["configs"]) {
            check_config(&timeline, node(&timeline, text(&config["instruction"])), config);
        }
        let (mut fusions, mut calls) = (BTreeMap::new(), BTreeMap::new());
        for node in timeline.nodes(program.entry.unwrap(), 0) {
            match program.opcode(node) {
                "fusion" => *fusions.entry(program.attribute(node, "kind").unwrap()).or_insert(0) += 1,
                "custom-call" => *calls.entry(program.target(node).unwrap()).or_insert(0) += 1,
                _ => {}
            }
        }
        assert_eq!(
            [&json!(fusions), &json!(calls)],
            [&expected["entry_fusions"], &expected["entry_custom_calls"]]
        );
    }
}

fn check_config(timeline: &Timeline, node: NodeId, expected: &Value) {
    let operands = operand_names(timeline, node);
    assert_eq!(json!(operands), expected["operands"]);
    let (partitions, fields) = match backend_config::decode(&timeline.program, node).unwrap() {
        Config::Text(raw) => return assert_eq!(raw, text(&expected["raw"])),
        Config::Message { partitions, fields } => (partitions, BTreeMap::from_iter(fields)),
    };
    assert_eq!(json!(partitions), expected["outer_dimension_partitions"]);
    let list = |label: &str| serde_json::from_str::<Value>(&format!("[{}]", fields[label])).unwrap();
    for (key, value) in expected["window"].as_object().into_iter().flatten() {
        assert_eq!(&list(&format!("window {}", key.replace('_', " "))), value);
    }
    if let Some(dimensions) = expected.get("input_spatial_dims") {
        assert_eq!(&list("input spatial dims"), dimensions);
    }
    if let Some(epsilon) = expected["epsilon"].as_f64() {
        assert_eq!(fields["epsilon"].parse(), Ok(epsilon as f32));
        assert_eq!(fields["rescale"], text(&expected["rescale"]));
    }
    for variant in ["custom_call_config", "fusion_config"] {
        for (key, value) in expected["config"][variant].as_object().into_iter().flatten() {
            assert_eq!(fields[key], text(value));
        }
    }
    if let Some(post_ops) = expected.get("post_ops") {
        let call = onednn::Call::of(&timeline.program, node).unwrap();
        let all = || call.post_ops.iter();
        assert_eq!(&json!(Vec::from_iter(all().map(|it| &it.name))), post_ops);
        let added = all().filter_map(|it| Some([&it.name, operands[it.operand?]]));
        assert_eq!(json!(Vec::from_iter(added)), expected["post_op_operands"]);
        let alphas = items(&expected["alpha"]).iter().map(|alpha| alpha.as_f64().unwrap() as f32);
        assert_eq!(Vec::from_iter(all().filter_map(|it| Some(it.alpha? as f32))), Vec::from_iter(alphas));
        assert_eq!(call.is_stored_plus_one, expected["stored_plus_one"] == true);
    }
}
