//! An instruction as a line of HLO text.

use crate::program::{Kind, NodeId, Program};

/// The instruction as it was read, without its metadata and any large literal.
pub fn print_instruction(program: &Program, node: NodeId) -> String {
    let (instruction, strings) = (&program.instructions[node], &program.strings);
    let inside = match instruction.kind {
        Kind::Parameter(number) => number.to_string(),
        Kind::Constant => strings[instruction.literal].to_owned(),
        _ => program
            .operands(node)
            .iter()
            .map(|&operand| program.name_of(operand))
            .collect::<Vec<_>>()
            .join(", "),
    };
    let root = if program.is_root(node) { "ROOT " } else { "" };
    let shape = &strings[program.shape(node).text];
    let mut line = format!("{root}{} = {shape} {}({inside})", program.name_of(node), program.opcode(node));
    for attribute in program.attributes(node) {
        line.extend([", ", &strings[attribute.key], "=", &strings[attribute.value]]);
    }
    line
}
