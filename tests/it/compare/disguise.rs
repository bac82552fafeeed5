//! A dump is the same as itself, however its instructions are numbered and ordered.

use std::path::Path;

use fusionscope::analysis::compare::Comparison;
use fusionscope::compilation::{Compilation, Stage};
use fusionscope::lineage::Side;
use fusionscope::program::{Kind, Log, NodeId, Program};
use fusionscope::replay::Replay;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex_lite::{Captures, Regex};

use super::{assert_no_difference, compare};
use crate::support::drops::unzipped;
use crate::support::scripted::read;
use crate::support::{compilation, in_repository};

fn shuffle<T>(items: &mut [T], random: &mut TestRng) {
    for last in (1..items.len()).rev() {
        items.swap(last, random.next_u32() as usize % (last + 1));
    }
}

fn parts(dump: &Compilation) -> (Program, Log) {
    (dump.first().program().clone(), dump.replay().unwrap().log.clone())
}

fn replayed(program: Program, log: Log) -> Compilation {
    let replay = Replay::new(program, log).unwrap();
    assert_eq!(replay.contradictions, []);
    Compilation::new(Stage::of_pass("disguised", replay))
}

/// The dump with other suffixes, each batch of re-pricing steps shuffled, and its instructions in another order.
pub fn disguised(path: &Path, original: &Compilation) -> Compilation {
    let original = original.replay().unwrap();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let text = String::from_utf8(unzipped(path)).unwrap();
    let suffix = Regex::new(r"([A-Za-z_][\w-]*)\.(\d+)").unwrap();
    let renumber = |name: &Captures| format!("{}.{}", &name[1], 9_999_999 - name[2].parse::<u32>().unwrap());
    let (mut program, mut log) = parts(&read(&suffix.replace_all(&text, renumber)));

    let first_prices = original.visits.iter().map(|visit| (visit.start, visit.priced));
    for (start, end) in original.rounds.iter().map(|round| (round.fused, round.end)).chain(first_prices) {
        shuffle(&mut log.steps[start as usize..end as usize], &mut random);
    }
    let mut depths = vec![0; program.instructions.len()];
    for node in program.instructions.keys() {
        let deepest = program.operands(node).iter().map(|&operand| depths[usize::from(operand)]).max();
        depths[usize::from(node)] = deepest.unwrap_or(0) + 1 + random.next_u32() % 8;
    }
    for computation in &mut program.computations {
        computation.instructions.sort_by_key(|&node| depths[usize::from(node)]);
    }
    assert_ne!(program.strings, original.program.strings);
    replayed(program, log)
}

#[test]
fn examples_equal_themselves_their_disguises_and_xlas_end_states() {
    for name in ["attention", "layer-norm", "loop", "transformer"] {
        let example = in_repository("static/examples").join(name);
        let path = example.join("dump.txt.gz");
        let dump = compilation(&path);
        assert_no_difference(&dump, &dump);
        assert_no_difference(&dump, &disguised(&path, &dump));
        assert_no_difference(&compilation(&example.join("after.hlo.gz")), &dump);
    }
}

/// With one parameter more, no number is trusted and no history is equal. Only the edges can tell layers apart.
#[test]
fn repeated_layers_are_told_apart_without_names_numbers_or_equal_histories() {
    let path = in_repository("static/examples/transformer/dump.txt.gz");
    let original = compilation(&path);
    let (mut program, log) = parts(&disguised(&path, &original));
    let entry = program.entry.unwrap();
    let is_parameter = |node: &NodeId| matches!(program.instructions[*node].kind, Kind::Parameter(_));
    let parameters: Vec<_> =
        program.computations[entry].instructions.iter().copied().filter(is_parameter).collect();
    let mut extra = program.instructions[parameters[0]].clone();
    extra.kind = Kind::Parameter(parameters.len() as u32);
    program.push(extra);
    // The steps name no parameter.
    for (number, &node) in parameters.iter().enumerate() {
        program.instructions[node].name = program.strings.intern(&format!("unnamed.{number}"));
    }
    let other = replayed(program, log);

    assert_no_difference(&original, &other);
    let comparison = compare(&original, &other);
    let original = original.first().timeline();
    for &node in &original.program.computations[entry].instructions {
        // Equal bitcasts of one value are one op.
        if !original.user_links(node).is_empty() && original.opcode(node, 0) != "bitcast" {
            assert_eq!(comparison.partner(Side::A, node), Some(node), "{}", original.program.name_of(node));
        }
    }
}

#[test]
fn loop_bodies_find_their_partners() {
    let path = in_repository("static/examples/loop/dump.txt.gz");
    let original = compilation(&path);
    let comparison = compare(&original, &disguised(&path, &original));
    let visits = &original.replay().unwrap().visits;
    assert!(visits.len() > 2);
    for visit in visits {
        assert_eq!(comparison.partner_computation(Side::B, visit.computation), Some(visit.computation));
    }
}

#[test]
fn a_comparison_survives_the_trip_from_the_worker() {
    let [a, b] = ["before.hlo.gz", "dump.txt.gz"]
        .map(|file| compilation(&in_repository("static/examples/loop").join(file)));
    let comparison = compare(&a, &b);
    assert!(!comparison.is_same());
    assert_eq!(
        postcard::from_bytes::<Comparison>(&postcard::to_allocvec(&comparison).unwrap()).unwrap(),
        comparison
    );
}
