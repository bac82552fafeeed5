//! Modules as protobuf, held against the text that XLA prints for them.

use fusionscope::formats::hlo::{self, proto};
use fusionscope::program::{Kind, LiveRange, Memory, NodeId, Program};

use super::buffers::{check_truth, stated};
use super::compiled::{Compiled, LOOPS};
use super::wire::{nested, number, text};
use crate::support::drops::unzipped;
use crate::support::in_repository;

/// The attributes that we don't take from a protobuf.
pub const LEFT_OUT: &[&str] = &["sharding"];

/// Some versions sort a config's keys when they print it.
fn sorted(value: &str) -> String {
    serde_json::from_str::<serde_json::Value>(value).map_or(value.to_owned(), |mut json| {
        json.sort_all_objects();
        json.to_string()
    })
}

/// All that a program says, with names in place of ids. With `folds`, as newer text has `get-tuple-element`s.
fn describe(program: &Program, folds: bool, left_out: &[&str]) -> Vec<String> {
    let is_folded = |node| folds && program.element_index(node).is_some() && !program.is_root(node);
    let name = |mut node: NodeId| {
        let mut path = String::new();
        while is_folded(node) {
            path.insert_str(0, &format!("#{}", program.element_index(node).unwrap()));
            node = program.operands(node)[0];
        }
        format!("{}{path}", program.name_of(node))
    };
    let strings = &program.strings;
    let line = |node: NodeId| {
        let it = &program.instructions[node];
        let operands = Vec::from_iter(program.operands(node).iter().map(|&operand| name(operand)));
        let calls = program
            .calls(node)
            .iter()
            .map(|it| (&strings[it.role], program.computation_name(it.computation)));
        let attributes =
            program.attributes(node).iter().map(|it| (&strings[it.key], sorted(&strings[it.value])));
        let attributes = Vec::from_iter(attributes.filter(|it| !left_out.contains(&it.0)));
        let stack =
            program.stack(it.origin.frame).map(|it| (&strings[it.file], &strings[it.function], it.line));
        let texts = [it.name, it.opcode, program.shape(node).text, it.literal, it.origin.op_name]
            .map(|it| &strings[it]);
        let kinds = (it.kind, it.family, program.is_root(node), program.shape(node).bytes);
        format!(
            "{texts:?} {kinds:?} {operands:?} {:?} {attributes:?} {:?}",
            Vec::from_iter(calls),
            Vec::from_iter(stack)
        )
    };
    let mut computations = Vec::from_iter(program.computations.keys());
    computations.sort_by_key(|&id| program.computation_name(id));
    let mut lines = vec![program.name.clone(), program.computation_name(program.entry.unwrap()).to_owned()];
    for id in computations {
        lines.push(program.computation_name(id).to_owned());
        lines.extend(
            program.computations[id].instructions.iter().filter(|&&it| !is_folded(it)).map(|&it| line(it)),
        );
    }
    lines
}

pub fn check_same(found: &Program, text: &str, left_out: &[&str]) {
    let expected = hlo::parse(text).unwrap();
    let folds = expected.instructions.keys().any(|node| expected.name_of(node).contains('#'));
    let [found, expected] = [found, &expected].map(|program| describe(program, folds, left_out));
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found, expected);
    }
    assert_eq!(found.len(), expected.len());
}

/// A buffer's instruction, index, allocation, offset, size and live range.
type BufferRow<'a> = (&'a str, &'a [u32], u32, u64, u64, Option<LiveRange>);

pub fn check_same_memory(found: &Memory, expected: &Memory) {
    fn rows(memory: &Memory) -> (Vec<&str>, Vec<BufferRow<'_>>) {
        let buffers = memory.buffers.iter().map(|it| {
            (&memory.strings[it.instruction], &it.index[..], it.allocation, it.offset, it.bytes, it.live)
        });
        (memory.sequence.iter().map(|&name| &memory.strings[name]).collect(), buffers.collect())
    }
    assert_eq!(found.allocations, expected.allocations);
    let (found_rows, expected_rows) = (rows(found), rows(expected));
    assert_eq!((found_rows.0, found_rows.1.len()), (expected_rows.0, expected_rows.1.len()));
    for (found, expected) in found_rows.1.iter().zip(&expected_rows.1) {
        assert_eq!(found, expected);
    }
    assert!(found.is_liveness_inferred && !expected.is_liveness_inferred);
}

/// Gives the number of protobufs.
fn check_folder(compiled: &Compiled) -> usize {
    let files =
        compiled.files.iter().filter_map(|(name, bytes)| Some((name.strip_suffix(".hlo.pb")?, bytes)));
    let check = |&(stem, bytes): &(&str, &Vec<u8>)| {
        let module = proto::read(&mut &bytes[..]).unwrap();
        check_same(&module.program, compiled.text(&format!("{stem}.txt")), LEFT_OUT);
        let is_final = stem.ends_with("after_optimizations");
        assert_eq!((module.id, module.is_scheduled, module.memory.is_some()), (1, is_final, is_final));
        if let Some(memory) = &module.memory {
            check_same_memory(memory, &stated(compiled));
        }
    };
    files.inspect(check).count()
}

#[test]
fn a_final_module_has_the_program_and_memory_of_its_text_files() {
    for name in [LOOPS, "branches-jax0.12.1", "sharded-jax0.12.1"] {
        assert_eq!(check_folder(&Compiled::sample(name)), 1);
    }
}

#[test]
fn attributes_shapes_and_literals_are_as_xla_prints_them() {
    let file = |name: &str| unzipped(&in_repository("tests/it/data/compiled").join(name));
    let (bytes, text) = (file("forms.hlo.pb.gz"), String::from_utf8(file("forms.hlo.gz")).unwrap());
    let module = proto::parse(&bytes).unwrap();
    check_same(&module.program, &text, LEFT_OUT);
    let aliases = "input_output_alias={ {0}: (0, {}, may-alias), {1}: (1, {}, must-alias) }";
    assert!(text.contains(aliases) && proto::print(&bytes).unwrap().contains(aliases));

    let with_buffers = nested(1, &[bytes]);
    let snapshot = [nested(1, std::slice::from_ref(&with_buffers)), nested(2, &[vec![0; 99]])].concat();
    for bytes in [with_buffers, snapshot] {
        assert_eq!(proto::name(&bytes[..40]).unwrap(), "forms");
        assert_eq!(proto::parse(&bytes).unwrap(), module);
    }
}

/// A scalar `f32` with this id and these further fields.
fn instruction(id: u64, opcode: &str, fields: &[Vec<u8>]) -> Vec<u8> {
    nested(
        2,
        &[
            text(1, &format!("n({id})")),
            text(2, opcode),
            fields.concat(),
            nested(3, &[number(2, 11)]),
            number(35, id),
        ],
    )
}

/// A module of one computation, in which that and its root both have the id 1.
fn module(instructions: &[Vec<u8>], fields: &[Vec<u8>]) -> Vec<u8> {
    let computation = nested(3, &[text(1, "main"), instructions.concat(), number(5, 1), number(6, 1)]);
    [text(1, "m"), text(2, "main"), computation, number(6, 1), fields.concat()].concat()
}

#[test]
fn odd_names_shared_configs_and_large_literals_are_read() {
    let shape = nested(1, &[number(2, 11), number(3, 1 << 18)]);
    let constant = instruction(2, "constant", &[nested(8, &[shape, nested(8, &[vec![1; 4 << 18]])])]);
    let call = instruction(1, "abs", &[number(36, 2), nested(99, &[number(2, 1)])]);
    let program =
        proto::parse(&module(&[constant, call], &[text(22, "{}"), text(22, "{\"a\":1}")])).unwrap().program;
    assert_eq!(program.instructions[NodeId(0)].kind, Kind::Constant);
    assert_eq!(
        [0, 1].map(|node| hlo::print_instruction(&program, NodeId(node))),
        ["n_2_ = f32[] constant({...})", "ROOT n_1_ = f32[] abs(n_2_), backend_config={\"a\":1}"]
    );
}

#[test]
fn faults_are_diagnosed() {
    let check = |bytes: &[u8], expected: &str| {
        let error = proto::parse(bytes).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    };
    let [root, other] = [1, 2].map(|id| instruction(id, "iota", &[]));
    let one = |fields: &[Vec<u8>]| module(&[instruction(1, "call", fields)], &[]);
    let scheduled = |ids: &[u64]| {
        let sequence = nested(2, &Vec::from_iter(ids.iter().map(|&id| number(1, id))));
        let user = instruction(1, "abs", &[number(36, 2)]);
        module(&[other.clone(), user], &[nested(7, &[nested(1, &[number(1, 1), sequence])])])
    };
    check(&one(&[number(36, 1)]), "byte 19: the instruction with id 1 is not defined before its use");
    check(&one(&[number(38, 1)]), "the computation with id 1 is not defined before its use");
    check(&one(&[nested(99, &[number(2, 0)])]), "a backend config is missing");
    check(&module(&[root.clone(), root.clone()], &[]), "`main` has two instructions with one id");
    check(&module(std::slice::from_ref(&other), &[]), "`main` lacks its root");
    check(&module(std::slice::from_ref(&root), &[number(6, 7)]), "the entry computation is missing");
    check(&scheduled(&[2, 2]), "an unknown or repeated instruction");
    check(&scheduled(&[2]), "not in its schedule");
    check(&scheduled(&[1, 2]), "the operand `n_2_` is not defined above its use");
    let deep = (0..999).fold(Vec::new(), |inner, _| [number(2, 13), nested(4, &[inner])].concat());
    check(&one(&[nested(3, &[deep])]), "64 levels of nesting");
    let assigned = |fields: &[Vec<u8>]| [nested(1, &[scheduled(&[2, 1])]), nested(3, fields)].concat();
    check(&assigned(&[nested(1, &[nested(3, &[number(4, 9)])])]), "a buffer's instruction is missing");
    check(&assigned(&[nested(3, &[nested(9, &[number(1, 9)])])]), "an allocation holds an unknown buffer");
    let compiled = Compiled::sample(LOOPS);
    let whole = compiled.file(".hlo.pb");
    check(&whole[..900], "cut off at byte 900");
    check(&whole[..whole.len() - 1], "cut off at byte");
}

#[test]
#[ignore = "needs the corpus"]
fn a_folder_of_protobufs_gives_what_its_text_gives() {
    let (compiled, _) = Compiled::case("scan-while-cond-proto");
    assert_eq!(check_folder(&compiled), 8);
    let module = proto::parse(compiled.file("after_optimizations.hlo.pb")).unwrap();
    check_truth(&module.memory.unwrap(), &Compiled::case("scan-while-cond").1, &compiled.name);
}
