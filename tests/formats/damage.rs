//! A damaged file gives an error or a valid program, and never a panic.

use std::collections::BTreeSet;

use fusionscope::analysis::describe;
use fusionscope::analysis::summary::Summary;
use fusionscope::replay::Timeline;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::{open, own, own_bytes};

const CASES: u32 = 300;

/// Text that means something to one of the readers.
const PIECES: [&str; 24] = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    ">",
    "\"",
    "\n",
    ":",
    ",",
    "=",
    "%0",
    "#1",
    "@",
    "^bb1:",
    "->",
    "é",
    "\\",
    "-1",
    "0",
    "99999999999999999999",
    "\n// -----\n",
];

#[derive(Clone, Debug)]
enum Edit {
    Cut,
    Overwrite(u8),
    Delete(usize),
    Insert(&'static str),
    /// Inserts a part of the file again.
    Repeat(Index),
}

fn damaged(mut bytes: Vec<u8>, edits: &[(Index, Edit)]) -> Vec<u8> {
    for (place, edit) in edits {
        let at = place.index(bytes.len() + 1);
        let part = |start: usize, length: usize| start..(start + length).min(bytes.len());
        let (replaced, new) = match *edit {
            Edit::Cut => (at..bytes.len(), Vec::new()),
            Edit::Overwrite(byte) => (part(at, 1), vec![byte]),
            Edit::Delete(length) => (part(at, length), Vec::new()),
            Edit::Insert(piece) => (at..at, piece.into()),
            Edit::Repeat(source) => (at..at, bytes[part(source.index(bytes.len() + 1), 200)].to_vec()),
        };
        bytes.splice(replaced, new);
    }
    bytes
}

fn any_edit() -> BoxedStrategy<Edit> {
    prop_oneof![
        1 => Just(Edit::Cut),
        3 => any::<u8>().prop_map(Edit::Overwrite),
        3 => (1..40usize).prop_map(Edit::Delete),
        6 => select(&PIECES[..]).prop_map(Edit::Insert),
        2 => any::<Index>().prop_map(Edit::Repeat),
    ]
    .boxed()
}

/// Holds a program to what the rest of the product assumes, and asks all that `describe` can be asked.
pub fn check_valid(timeline: &Timeline) {
    let program = &timeline.program;
    assert_eq!(program.entry.is_some(), !program.computations.is_empty());
    for (id, computation) in program.computations.iter_enumerated() {
        let mut earlier = BTreeSet::new();
        for &node in &computation.instructions {
            assert_eq!(program.instructions[node].computation, id);
            for &operand in program.operands(node) {
                assert!(earlier.contains(&operand), "{} is not above its user", program.name_of(operand));
                describe::edge_kind(timeline, operand, node);
                describe::edge_label(timeline, operand, node);
                describe::edge_note(timeline, operand, node);
            }
            earlier.insert(node);
            assert!(!describe::instruction_text(timeline, node).is_empty());
            describe::headline(timeline, node);
            describe::node_sections(timeline, node);
            if let Some(mesh) = describe::mesh(timeline, node) {
                assert!(mesh.cells.len() <= (mesh.rows * mesh.columns).min(256) as usize);
                assert!(
                    mesh.arrows.iter().all(|&(source, target)| source.max(target) < mesh.cells.len() as u32)
                );
            }
        }
    }
    if !program.annotations.notes.is_empty() {
        let names: BTreeSet<_> = program.instructions.iter().map(|instruction| instruction.name).collect();
        assert_eq!([names.len(), program.annotations.notes.len()], [program.instructions.len(); 2]);
    }
    describe::module_sections(timeline);
    Summary::of(timeline);
}

/// Damages a sample in many ways, and calls `then` with whatever still opens.
fn check(sample: &str, edit: BoxedStrategy<Edit>, then: impl Fn(&Timeline)) {
    let bytes = own_bytes(sample);
    let opened = std::cell::Cell::new(0);
    let config =
        Config { cases: CASES, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() };
    let outcome =
        TestRunner::new(config).run(&prop::collection::vec((any::<Index>(), edit), 1..4), |edits| {
            for timeline in open(damaged(bytes.clone(), &edits)).unwrap_or_default() {
                then(&timeline);
                opened.set(opened.get() + 1);
            }
            Ok(())
        });
    outcome.unwrap();
    assert!((1..CASES).contains(&opened.get()), "{sample} should sometimes open and sometimes not");
}

#[test]
fn mlir() {
    for sample in ["mlir/kv_decoder.mlir", "kv_decoder.generic.mlir", "jax_forms.source.mlir"] {
        check(sample, any_edit(), check_valid);
    }
}

#[test]
fn ttnn() {
    for sample in ["ttnn/synthetic_mlp.ttnn", "synthetic_tp4_2025_04.ttnn", "synthetic_tp4_2026_08.ttnn"] {
        check(
            sample,
            prop_oneof![1 => any_edit(), 6 => any::<u8>().prop_map(Edit::Overwrite)].boxed(),
            check_valid,
        );
    }
}

#[test]
fn norm_descriptors() {
    for sample in [
        "cudnn-norm/descriptor.pb",
        "train.descriptor.txtpb",
        "train.descriptor.json",
        "cudnn-norm/train.cudnn.hlo",
    ] {
        check(sample, any_edit(), check_valid);
    }
}

#[test]
fn cpu_modules() {
    for sample in ["cpu/block.onednn.hlo", "convnet.onednn_2025_03.hlo"] {
        check(sample, any_edit(), check_valid);
    }
}

#[test]
fn a_pass_with_a_damaged_end() {
    let before = own("cpu/before.hlo").program;
    check("cpu/after.hlo", any_edit(), |after| {
        check_valid(&describe::match_pass(before.clone(), &after.program).unwrap())
    });
}
