//! XLA's and StableHLO's collectives, and their pictures.

use fusionscope::formats::collective::{Collective, Groups, Pattern};
use fusionscope::replay::Timeline;
use fusionscope::report::describe::{Mesh, edge_note, mesh, module_sections, node_sections};

use super::{assert_shows, node, one};
use crate::support::{cases, file_of, in_repository, timeline};

fn module(opcode: &str, attributes: &str) -> Timeline {
    one(format!("ENTRY main {{\n x = f32[256] parameter(0)\n op = f32[1024] {opcode}(x), {attributes}\n}}"))
}

fn picture(attributes: &str) -> Option<Mesh> {
    let timeline = module("all-gather", attributes);
    mesh(&timeline, node(&timeline, "op"))
}

/// Each device's group as a digit, with a slash between rows.
fn groups(mesh: &Mesh) -> String {
    let digit = |group: Option<u32>| group.map_or("-".to_owned(), |group| group.to_string());
    let rows = mesh
        .cells
        .chunks(mesh.columns as usize)
        .map(|row| row.iter().map(|cell| digit(cell.group)).collect::<String>());
    rows.collect::<Vec<_>>().join("/")
}

#[test]
fn every_spelling_of_replica_groups_is_drawn() {
    for (spelling, expected) in [
        ("{{0,1,2,3},{4,5,6,7}}", "0000/1111"),
        ("{{0,4},{1,5},{2,6},{3,7}}", "0123/0123"),
        ("{{0,1},{4,5}}", "00/--/11"),
        ("[2,4]<=[8]", "0000/1111"),
        ("[4,2]<=[2,4]T(1,0)", "0123/0123"),
        ("[2,4]<=[2,2,2]T(1,0,2)", "0011/0011"),
        ("mesh['data'=2,'model'=4] {'model'}", "0000/1111"),
        ("mesh['data'=2,'model'=4] {'data'}", "0123/0123"),
        ("mesh['data'=2,'model'=4] {'data','model'}", "0000/0000"),
        ("single_device[device_id=0] {}", "0"),
        ("mesh['x'=2,'y'=4], device_ids=([4,2]T(1,0)) {'y'}", "0101/0101"),
        (r#"mesh["x"=2,"y"=4], device_ids=(0,1,6,7,2,3,4,5) {"y"}, dimensions={0}"#, "0011/1100"),
    ] {
        assert_eq!(groups(&picture(&format!("replica_groups={spelling}")).unwrap()), expected, "{spelling}");
    }
    for undrawable in
        ["{}", "[2,3]<=[8]", "[2,4]<=[2,4]T(0,0)", "[0,0]<=[0]", "mesh['x'=2] {'y'}", "[1,9]<=[99999,99999]"]
    {
        assert_eq!(picture(&format!("replica_groups={undrawable}")), None, "{undrawable}");
    }
}

#[test]
fn groups_that_mlir_prints_in_hexadecimal_are_read() {
    let bytes: String = (0..128u64).map(|device| format!("{:016X}", device.swap_bytes())).collect();
    let timeline = one(format!(
        r#"sdy.mesh @empty = <[]>
        sdy.mesh @mesh = <["x"=2, "y"=64]>
        func.func @main(%x: tensor<2xf32>) {{
          %op = "stablehlo.all_gather"(%x) <{{replica_groups = dense<"0x{bytes}"> : tensor<2x64xi64>}}> : (tensor<2xf32>) -> tensor<128xf32>
        }}"#
    ));
    let collective = Collective::of(&timeline.program, node(&timeline, "op")).unwrap();
    assert_eq!(
        collective.pattern,
        Pattern::Groups(Groups::Listed(vec![(0..64).collect(), (64..128).collect()]))
    );
    assert_eq!(collective.mesh, [2, 64]);
}

#[test]
fn a_picture_stays_small() {
    let large = picture("replica_groups=[8,1024]<=[8192]").unwrap();
    assert_eq!((large.rows, large.columns, large.cells.len()), (16, 16, 256));
    assert_eq!(large.caption, "8 groups of 1,024 devices (the first 256 of 8,192 devices)");
    let pairs = picture("source_target_pairs={{0,1},{1,0},{2,4294967295}}").unwrap();
    assert_eq!((pairs.cells.len(), pairs.arrows), (256, vec![(0, 1), (1, 0)]));
}

#[test]
fn a_collective_is_a_boundary_with_an_axis_and_bytes() {
    let timeline = module("all-gather", "replica_groups=mesh['data'=2,'model'=4] {'model'}, dimensions={0}");
    let (x, op) = (node(&timeline, "x"), node(&timeline, "op"));
    let fields = [
        "Devices: 2 groups of 4 devices",
        "Mesh axis: model",
        "Bytes in: 1 KiB",
        "Bytes out: 4 KiB",
        "Dimensions: {0}",
    ];
    assert_shows(&node_sections(&timeline, op), &fields);
    assert_shows(
        &module_sections(&timeline),
        &["op all-gather | 2 groups of 4 devices on axis model | 1 KiB"],
    );
    assert!(edge_note(&timeline, x, op).unwrap().to_string().ends_with("so it is a fusion boundary."));
}

#[test]
fn stablehlo_groups_use_the_declared_mesh() {
    let timeline = one(r#"
        sdy.mesh @mesh = <["x"=4, "y"=2]>
        func.func @main(%x: tensor<2xf32>) -> tensor<8xf32> {
          %0 = "stablehlo.all_gather"(%x) <{replica_groups = dense<[[0, 2, 4, 6], [1, 3, 5, -1]]> : tensor<2x4xi64>}> : (tensor<2xf32>) -> tensor<8xf32>
          return %0 : tensor<8xf32>
        }"#);
    assert_eq!(groups(&mesh(&timeline, node(&timeline, "all_gather.0")).unwrap()), "01/01/01/0-");
}

#[test]
fn a_dump_without_collectives_and_its_plain_ops_have_nothing_to_add() {
    let timeline = timeline(&in_repository("static/examples/layer-norm/dump.txt.gz"));
    assert_eq!(module_sections(&timeline), []);
    let program = &timeline.program;
    let mut ordinary = program.instructions.keys().filter(|&node| program.opcode(node) != "fusion");
    assert!(ordinary.all(|node| node_sections(&timeline, node).is_empty()));
}

#[test]
#[ignore = "needs the corpus"]
fn the_devices_of_every_collective_in_the_corpus_are_understood() {
    let mut count = 0;
    for case in cases() {
        let program = timeline(&file_of(&case, "before")).program;
        for node in program.instructions.keys() {
            let Some(collective) = Collective::of(&program, node) else { continue };
            assert_ne!(
                collective.pattern,
                Pattern::Unknown,
                "{} in {}",
                program.name_of(node),
                case.display()
            );
            count += 1;
        }
    }
    assert!(count > 1000, "{count}");
}
