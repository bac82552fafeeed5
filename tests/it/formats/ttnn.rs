//! TTNN binaries.

use std::collections::BTreeMap;

use fusionscope::program::{Family, Kind, NodeId, Program, Role};
use fusionscope::replay::Timeline;
use fusionscope::report::describe::{mesh, module_sections, node_sections, problems};
use serde_json::{Value, json};

use super::mlir_corpus::is_written;
use super::{
    assert_shows, expected, items, node, one, open, operand_names, own, own_bytes, samples_ending, text,
};
use crate::support::timeline;

const EXAMPLE: &str = "ttnn/synthetic_mlp.ttnn";

/// The example with every `old` replaced by `new`, which is as long.
fn edited(edits: &[(&[u8], &[u8])]) -> Vec<u8> {
    let mut bytes = own_bytes(EXAMPLE);
    for (old, new) in edits {
        let places: Vec<_> = memchr::memmem::find_iter(&bytes, old).collect();
        assert!(!places.is_empty());
        places.into_iter().for_each(|at| bytes[at..at + old.len()].copy_from_slice(new));
    }
    bytes
}

#[test]
fn all_three_root_layouts_open() {
    for (file, commit) in [
        ("synthetic_tp4_2025_04.ttnn", "3604c15a8d"),
        (EXAMPLE, "f60e4b4f18"),
        ("synthetic_tp4_2026_08.ttnn", "19c86fca45"),
    ] {
        let timeline = own(file);
        let header = &timeline.program.annotations.header;
        assert!(
            header.iter().any(|(label, value)| label == "Compiler commit" && value.starts_with(commit)),
            "{header:?}"
        );
        assert_shows(&module_sections(&timeline), &["Device mesh: 1 × 4", "Programs: 1"]);
        assert_eq!(
            timeline
                .program
                .instructions
                .keys()
                .filter(|&node| timeline.program.annotations.role(node) == Role::Housekeeping)
                .count(),
            3
        );
    }
}

#[test]
fn collectives_show_their_fields_and_their_mesh() {
    let timeline = own(EXAMPLE);
    let wanted = [
        "Mesh axis: 1",
        "Bytes in: 128 KiB",
        "Bytes out: 32 KiB",
        "Scatter dim: 3",
        "Reduce type: sum",
        "In: tensor 9 [1, 1, 128, 512]",
    ];
    assert_shows(&node_sections(&timeline, node(&timeline, "reduce_scatter.7")), &wanted);
    let picture = |name| mesh(&timeline, node(&timeline, name)).unwrap();
    let groups = |name| Vec::from_iter(picture(name).cells.iter().map(|cell| cell.group.unwrap()));
    assert_eq!(
        [groups("all_gather.10"), groups("mesh_shard.1"), groups("mesh_shard.2")],
        [[0; 4], [0; 4], [0, 1, 2, 3]]
    );
    assert_eq!(picture("mesh_shard.2").caption, "4 shards, each on 1 device, along mesh axis 1");
    assert_eq!(picture("collective_permute.8").arrows, [(0, 1), (1, 2), (2, 3), (3, 0)]);
}

#[test]
fn devices_and_deallocations_are_no_work() {
    let timeline = own(EXAMPLE);
    let program = &timeline.program;
    let idle = program
        .instructions
        .keys()
        .filter(|&node| matches!(program.annotations.role(node), Role::Idle | Role::Housekeeping));
    assert!(idle.clone().all(|node| !timeline.does_work(node, 0)));
    assert_eq!(
        Vec::from_iter(idle.map(|node| program.name_of(node))),
        ["get_device.0", "deallocate", "deallocate_2", "deallocate_3"]
    );
}

#[test]
fn the_table_wins_over_the_text() {
    let timeline = one(edited(&[(b"num_links = 2", b"num_links = 9")]));
    assert_shows(&node_sections(&timeline, node(&timeline, "all_gather.10")), &["Num links: 2"]);
}

#[test]
fn without_the_whole_module_each_ops_own_text_serves() {
    let timeline = one(edited(&[(b"module {", b"]]]]]]]]")]));
    assert_eq!(
        operand_names(&timeline, node(&timeline, "add.9")),
        ["reduce_scatter.7", "collective_permute.8"]
    );
    assert_eq!(timeline.program.attribute(node(&timeline, "all_gather.10"), "device"), Some("0"));
    assert_eq!(problems(&timeline), [""; 0]);
}

#[test]
fn faults_are_named() {
    let whole = own_bytes(EXAMPLE);
    assert!(open(&whole[..5000]).unwrap_err().contains("cut off at byte 5,000"));
    let mut astray = whole.clone();
    astray[4..7].fill(0xff);
    assert!(open(astray).unwrap_err().contains("an offset points outside the file"));
}

#[test]
fn offsets_that_share_a_target_cannot_blow_a_file_up() {
    const COPIES: u32 = 2000;
    // A vtable of four slots with only the last present, and then a root whose programs are all one table. That
    // has the same layout, so its operations are a vector again.
    let mut words = vec![0, 20, u32::from_le_bytes(*b"TTNN"), 0x0008_000c, 0, 0x0004_0000, 12, 4];
    for _ in 0..2 {
        words.push(COPIES);
        words.extend((1..=COPIES).rev().map(|left| left * 4));
        words.extend([words.len() as u32 * 4 - 12, 4]);
    }
    let error = open(Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))).unwrap_err();
    assert!(error.contains("past the limit of 8 bytes of content for each byte"), "{error}");
}

#[test]
#[ignore = "needs the corpus"]
fn every_sample_has_the_expected_programs() {
    for sample in samples_ending("ttnn", ".ttnn") {
        println!("{}", sample.display());
        let (timeline, expected) = (timeline(&sample), expected(&sample, ".ttnn"));
        let version = ["major", "minor", "patch"].map(|part| expected["version"][part].to_string()).join(".");
        let mut header = vec![
            format!("TTNN version: {version}"),
            format!("Compiler commit: {}", text(&expected["ttmlir_git_hash"])),
            format!("Programs: {}", items(&expected["programs"]).len()),
        ];
        header.extend(expected["schema_hash"].as_str().map(|hash| format!("Schema hash: {hash}")));
        let mesh = expected["programs"][0]["mesh_shape"].as_object();
        header.extend(mesh.map(|mesh| format!("Device mesh: {} × {}", mesh["y"], mesh["x"])));
        assert_shows(&module_sections(&timeline), &Vec::from_iter(header.iter().map(String::as_str)));
        assert_eq!(problems(&timeline), [""; 0]);
        items(&expected["programs"]).iter().for_each(|program| check_program(&timeline, program));
    }
}

fn check_program(timeline: &Timeline, expected: &Value) {
    let program = &timeline.program;
    let computation = &program.computations[program.find_computation(text(&expected["name"])).unwrap()];
    let all = || computation.instructions.iter().copied();
    let inputs: Vec<_> =
        all().filter(|&node| matches!(program.instructions[node].kind, Kind::Parameter(_))).collect();
    for (nodes, key) in [(&inputs[..], "inputs"), (program.operands(computation.root.unwrap()), "outputs")] {
        let elements = |tensor: &Value| items(&tensor["shape"]).iter().map(Value::as_u64).product();
        let expected: Vec<Option<u64>> = items(&expected[key]).iter().map(elements).collect();
        assert_eq!(Vec::from_iter(nodes.iter().map(|&node| program.shape(node).elements())), expected);
    }
    let ops: Vec<_> = all().filter(|&node| is_written(program, node) && !program.is_root(node)).collect();
    let mut counts = BTreeMap::new();
    ops.iter().for_each(|&op| *counts.entry(program.opcode(op)).or_insert(0) += 1);
    assert_eq!(json!(counts), expected["op_counts"]);
    let collectives = ops.iter().filter(|&&op| program.instructions[op].family == Family::Collective);
    assert_eq!(collectives.count(), items(&expected["collectives"]).len());
    for collective in items(&expected["collectives"]) {
        check_collective(program, ops[collective["index"].as_u64().unwrap() as usize], collective);
    }
}

fn check_collective(program: &Program, node: NodeId, expected: &Value) {
    let bare = |text: &str| text.replace([' ', '_', '[', ']', '"'], "").to_lowercase();
    for (key, value) in expected.as_object().unwrap() {
        let wanted = match key.as_str() {
            "index" | "tag" | "loc" => continue,
            "table" => {
                assert_eq!(bare(program.opcode(node)) + "op", format!("ttnn.{}", bare(text(value))));
                continue;
            }
            "in" | "out" => format!("tensor{}{}", value["id"], value["shape"]),
            "reduce_type" => ["sum", "mean", "max"][value.as_u64().unwrap() as usize].to_owned(),
            "shard_direction" => text(value).replace("Shape", ""),
            _ => value.to_string(),
        };
        assert_eq!(bare(program.attribute(node, key).unwrap_or("null")), bare(&wanted), "{key}");
    }
}
