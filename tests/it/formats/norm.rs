//! cuDNN norm calls and their descriptors.

use fusionscope::formats::norm::{Norm, Place};
use fusionscope::replay::Timeline;
use fusionscope::report::describe::{edge_label, edge_note, headline};
use serde_json::json;

use super::{assert_shows, call_sections, items, node, one, open, own, own_bytes, samples, text};
use crate::support::{self, timeline};

/// All that a call's descriptor holds, in a form that doesn't depend on the module.
fn descriptor(timeline: &Timeline, call: &str) -> String {
    let program = &timeline.program;
    let norm = Norm::of(program, node(timeline, call)).unwrap();
    let ports: Vec<_> = norm
        .ports
        .iter()
        .map(|port| (port.role, &program.strings[program.shapes[port.shape].text]))
        .collect();
    format!("{} {:?} {ports:?}", norm.kind.name, norm.settings.unwrap())
}

fn only_call(timeline: &Timeline) -> &str {
    let program = &timeline.program;
    program.name_of(program.instructions.keys().find(|&node| Norm::of(program, node).is_some()).unwrap())
}

#[test]
fn the_rebuilt_descriptor_is_the_compilers_in_every_encoding() {
    let module = own("cudnn-norm/train.cudnn.hlo");
    for file in ["cudnn-norm/descriptor.pb", "train.descriptor.txtpb", "train.descriptor.json"] {
        assert_eq!(descriptor(&own(file), "norm"), descriptor(&module, only_call(&module)), "{file}");
    }
}

#[test]
fn json_may_use_camel_case_and_tuning_knobs() {
    let shape = json!({"elementType": "BF16", "dimensions": ["2", 3]});
    let config = json!({"epsilon": 1e-3, "algorithm": {"algoId": "7", "tuningKnobs": {"2": "5"}}});
    let timeline = one(json!({"backendConfig": config, "xShape": shape, "scaleShape": shape, "biasShape": shape, "yOrDxShape": shape}).to_string());
    let wanted = [
        "Epsilon: 1e-3",
        "Algorithm: 7, with default math",
        "y | bf16[2,3] | 12 B | result 0",
        "Algorithm tuning knobs 2: 5",
    ];
    assert_shows(&call_sections(&timeline, node(&timeline, "norm")), &wanted);
}

#[test]
fn a_descriptor_that_lacks_a_port_names_it() {
    let text = String::from_utf8(own_bytes("train.descriptor.txtpb")).unwrap();
    let error = open(text.replace("expectation_shape", "other")).unwrap_err();
    assert!(error.contains("has no shape for expectation"), "{error}");
}

#[test]
fn the_edges_around_a_call_name_their_ports() {
    let timeline = own("cudnn-norm/dump.txt");
    let call = node(&timeline, only_call(&timeline));
    assert_eq!(headline(&timeline, call).unwrap(), "cuDNN layer norm, training");
    let inputs = timeline.operands(call, 0).map(|operand| edge_label(&timeline, operand, call).unwrap());
    assert_eq!(Vec::from_iter(inputs), ["x", "scale", "bias"]);
    let y = timeline.users(call, 0).find(|&user| edge_label(&timeline, call, user) == Some("y")).unwrap();
    for (producer, consumer) in [(call, y), (y, timeline.users(y, 0).next().unwrap())] {
        let note = edge_note(&timeline, producer, consumer).unwrap().to_string();
        assert!(note.starts_with("This is the y result of"), "{note}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_sample_has_the_expected_calls() {
    for kind in ["infer", "train", "backward"] {
        let sample = |end: &str| samples(&format!("norm/{kind}.{end}"));
        let (module, expected) = (timeline(&sample("cudnn.hlo")), support::json(&sample("expected.json")));
        for call in items(&expected["norm_calls"]) {
            assert_eq!(&described(&module, text(&call["instruction"])), call);
        }
        let rebuilt = descriptor(&module, text(&expected["descriptor_and_thunk_files_describe"]));
        for encoding in ["pb", "txtpb", "json"] {
            assert_eq!(descriptor(&timeline(&sample(&format!("descriptor.{encoding}"))), "norm"), rebuilt);
        }
        for (module, key) in [
            (module, "entry_fusions_with_cudnn"),
            (timeline(&sample("no_cudnn.hlo")), "entry_fusions_without_cudnn"),
        ] {
            let fusions =
                module.nodes(module.program.entry.unwrap(), 0).filter(|&node| module.is_fusion(node, 0));
            assert_eq!(fusions.count(), expected[key]);
        }
    }
    let synthetic = ["pb", "txtpb", "json"]
        .map(|end| descriptor(&timeline(&samples(&format!("norm/synthetic.descriptor.{end}"))), "norm"));
    assert!(
        synthetic.iter().all(|it| it == &synthetic[0] && it.contains(r#"("scratch", "s8[1024]")"#)),
        "{synthetic:?}"
    );
}

/// A call in the terms of `expected.json`.
fn described(timeline: &Timeline, name: &str) -> serde_json::Value {
    let program = &timeline.program;
    let Norm { kind, settings, ports } = Norm::of(program, node(timeline, name)).unwrap();
    let settings = settings.unwrap();
    let mut call = json!({
        "instruction": name,
        "kind": kind.name,
        "epsilon": settings.epsilon,
        "algo_id": settings.algorithm,
        "math_type": if settings.uses_tensor_cores { "TENSOR_OP_MATH" } else { "DEFAULT_MATH" },
        "workspace_size": settings.workspace_bytes,
    });
    for port in ports {
        let role =
            if matches!(port.role, "y" | "dx") { "y_or_dx".to_owned() } else { port.role.replace(' ', "_") };
        call["shapes"][&role] = json!(program.shape_label(port.shape));
        match port.place {
            Place::Operand(operand) => call["operands"][&role] = json!(program.name_of(operand)),
            Place::Result(index) => call["result_index"][&role] = json!(index),
        }
    }
    call
}
