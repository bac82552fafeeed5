//! Every MLIR sample against what MLIR itself says about it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fusionscope::program::{Global, Kind, NodeId, Program, Role};
use fusionscope::report::describe::problems;
use serde_json::{Value, json};

use super::{expected, items, open, samples_ending, text};

#[test]
#[ignore = "needs the corpus"]
fn every_sample_has_the_expected_ops_globals_and_functions() {
    for sample in samples_ending("mlir", ".mlir") {
        let form = sample.to_string_lossy().rsplit('.').nth(1).unwrap().to_owned();
        check_file(&sample, &expected(&sample, &format!(".{form}.mlir")));
    }
    for sample in samples_ending("ttnn", ".mlir") {
        check_file(&sample, &expected(&sample, ""));
    }
}

fn check_file(sample: &Path, expected: &Value) {
    println!("{}", sample.display());
    let modules = open(fs::read(sample).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(modules.iter().flat_map(problems)), [""; 0]);
    let programs: Vec<_> = modules.iter().map(|module| &module.program).collect();
    match expected["chunks"].as_array() {
        Some(chunks) => {
            assert_eq!(programs.len(), chunks.len());
            programs.chunks(1).zip(chunks).for_each(|(programs, chunk)| check(programs, chunk));
        }
        None => check(&programs, expected),
    }
}

fn check(programs: &[&Program], expected: &Value) {
    let (mut counts, mut edges) = (BTreeMap::new(), 0);
    for program in programs {
        for node in program.instructions.keys().filter(|&node| is_written(program, node)) {
            *counts.entry(program.opcode(node)).or_insert(0) += 1;
            edges += written_operands(program, node).len();
        }
    }
    // Modules and the functions that have a body are programs and computations, and not instructions.
    for function in items(&expected["functions"]).iter().filter(|function| function["external"] == false) {
        *counts.entry(text(&function["op"])).or_insert(0) += 1;
        check_function(programs, function);
    }
    let mut expected_counts = expected["op_counts"].as_object().unwrap().clone();
    expected_counts.retain(|name, _| !name.ends_with("module"));
    assert_eq!((json!(counts), json!(edges)), (json!(expected_counts), expected["ssa_edges"].clone()));

    let globals =
        programs.iter().flat_map(|program| program.annotations.globals.iter().map(|it| global(program, it)));
    let mut expected_globals = expected["globals"].clone();
    for global in expected_globals.as_array_mut().unwrap() {
        global["init"] = json!(global["init"].as_str().map(with_plain_number));
    }
    assert_eq!(json!(Vec::from_iter(globals)), expected_globals);
}

/// Whether the instruction is one of the file's ops, which all have a dialect.
pub fn is_written(program: &Program, node: NodeId) -> bool {
    program.opcode(node).contains('.')
}

/// The operands without those that stand for a global's state or for what a region captures.
fn written_operands(program: &Program, node: NodeId) -> &[NodeId] {
    let inner =
        program.calls(node).iter().flat_map(|call| &program.computations[call.computation].instructions);
    let captures = inner.filter(|&&inner| program.opcode(inner) == "capture").count();
    let states = usize::from(matches!(program.annotations.role(node), Role::Load(_)));
    let operands = program.operands(node);
    &operands[..operands.len() - captures - states]
}

fn check_function(programs: &[&Program], expected: &Value) {
    let name = text(&expected["name"]);
    let (program, id) =
        programs.iter().find_map(|program| Some((program, program.find_computation(name)?))).unwrap();
    let all = &program.computations[id].instructions;
    assert_eq!(
        all.iter().filter(|&&node| program.opcode(node) == "parameter").count(),
        expected["arguments"]
    );
    let mut ops: Vec<_> = all.iter().copied().filter(|&node| is_written(program, node)).collect();
    if name == "compute_subgraph" {
        // Its second op uses the third, and producers come first in a program.
        ops.swap(1, 2);
    }
    let position = |node| ops.iter().position(|&op| op == node).unwrap();
    let value = |&operand: &NodeId| match program.instructions[operand].kind {
        Kind::Parameter(number) => format!(" a{number}"),
        Kind::GetTupleElement => {
            format!(
                " {}.{}",
                position(program.operands(operand)[0]),
                program.attribute(operand, "index").unwrap()
            )
        }
        _ => format!(" {}.0", position(operand)),
    };
    let line = |&op: &NodeId| {
        format!(
            "{}{}",
            program.opcode(op),
            String::from_iter(written_operands(program, op).iter().map(value))
        )
    };
    assert_eq!(json!(Vec::from_iter(ops.iter().map(line))), expected["body"], "{name}");
}

fn global(program: &Program, global: &Global) -> Value {
    let access = |&node: &NodeId| json!({"function": program.computation_name(program.instructions[node].computation), "op": program.opcode(node)});
    json!({
        "name": &program.name_of(global.declaration)[1..],
        "type": &program.strings[program.shape(global.declaration).text],
        "mutable": global.is_mutable,
        "visibility": &program.strings[global.visibility],
        "init": (!global.initial.is_empty()).then(|| with_plain_number(&program.strings[global.initial])),
        "loads": Vec::from_iter(global.loads.iter().map(access)),
        "stores": Vec::from_iter(global.stores.iter().map(access)),
    })
}

/// MLIR prints `dense<2.0>` as `dense<2.000000e+00>`.
fn with_plain_number(value: &str) -> String {
    let parts = value
        .split(['<', '>'])
        .map(|part| part.parse::<f64>().map_or(part.to_owned(), |number| number.to_string()));
    parts.collect::<Vec<_>>().join("|")
}
