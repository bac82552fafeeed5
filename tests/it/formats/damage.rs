//! A damaged file gives an error or a valid program, and never a panic.

use fusionscope::compilation::Compilation;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use super::{compilations, own_bytes};
use crate::support::drops::{Dropped, named};
use crate::support::exercise::{check_valid, look_at};
use crate::support::seeded;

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

/// Damages a sample in many ways, and calls `then` with whatever still opens.
fn check(sample: &str, edit: BoxedStrategy<Edit>, then: impl Fn(&Compilation)) {
    check_opened(sample, edit, |bytes| compilations(bytes).unwrap_or_default(), then);
}

fn check_opened(
    sample: &str,
    edit: BoxedStrategy<Edit>,
    open: impl Fn(Vec<u8>) -> Vec<Compilation>,
    then: impl Fn(&Compilation),
) {
    let bytes = own_bytes(sample);
    let opened = std::cell::Cell::new(0);
    let outcome =
        TestRunner::new(seeded(CASES)).run(&prop::collection::vec((any::<Index>(), edit), 1..4), |edits| {
            for compilation in open(damaged(bytes.clone(), &edits)) {
                then(&compilation);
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
    let before = named("before.hlo", own_bytes("cpu/before.hlo"));
    let pair = |after| {
        let opened = Dropped::new(&[before.clone(), named("after.hlo", after)]).open(0);
        opened.into_iter().map(|(compilation, _)| compilation).filter(Compilation::has_pass).collect()
    };
    let seed = std::cell::Cell::new(0);
    check_opened("cpu/after.hlo", any_edit(), pair, |pair| {
        let pair = pair.clone().into();
        look_at(&pair, &pair, seed.replace(seed.get() + 1));
    });
}
