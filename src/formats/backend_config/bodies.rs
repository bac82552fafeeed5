//! The inner graph of a oneDNN call, rebuilt from its config.

use super::onednn::{Call, POST_OPS, STAGE, known};
use crate::formats::hlo::opcodes;
use crate::limits::clipped;
use crate::program::{
    self, Attribute, CompId, Computation, Family, FusionKind, Instruction, Kind, NodeId, Program, Span,
};

/// Turns each oneDNN call into a fusion, whose body is its main operation and its post-ops.
///
/// A bare softmax or layer norm stays a call, since no HLO instruction could stand for it in a body.
pub fn add_bodies(program: &mut Program) {
    for node in (0..program.instructions.len()).map(NodeId::from) {
        if program.family(node) != Family::Library || !program.calls(node).is_empty() {
            continue;
        }
        let has_inside = |call: &Call| {
            !call.post_ops.is_empty() || opcodes::family(call.primitive.opcode) == Family::Library
        };
        let Some(call) = Call::of(program, node).filter(has_inside) else { continue };
        let body = program::Call {
            role: program.strings.intern("calls"),
            computation: add_body(program, node, &call),
        };
        let instruction = &mut program.instructions[node];
        instruction.kind = Kind::Fusion(FusionKind::Custom);
        instruction.calls = Span::append(&mut program.calls, [body]);
    }
}

fn add_body(program: &mut Program, node: NodeId, call: &Call) -> CompId {
    // No HLO name has a slash, so these can't clash with XLA's.
    let prefix = format!("{}/", clipped(program.name_of(node)));
    let name = program.strings.intern(&format!("{prefix}body"));
    let computation = program.computations.push_and_get_key(Computation { name, ..Default::default() });
    // With a scratchpad, the result is a tuple of the value and the work buffer.
    let shape = program.first_result(node);
    let member =
        Instruction { computation, shape, origin: program.instructions[node].origin, ..Default::default() };
    let mut parameters = Vec::new();
    for (number, operand) in (0..).zip(program.operands(node).to_vec()) {
        let parameter = Instruction {
            name: program.strings.intern(&format!("{prefix}param_{number}")),
            opcode: program.strings.intern("parameter"),
            kind: Kind::Parameter(number),
            family: Family::Input,
            shape: program.instructions[operand].shape,
            ..member.clone()
        };
        parameters.push(program.push(parameter));
    }
    let mut add = |name: &str, stage: &str, opcode: &str, operands: Vec<NodeId>, alpha: Option<f64>| {
        let alpha = alpha.map(|alpha| alpha.to_string());
        let strings = &mut program.strings;
        let attributes = [(STAGE, stage)].into_iter().chain(alpha.as_deref().map(|alpha| ("alpha", alpha)));
        let attributes = attributes
            .map(|(key, value)| Attribute { key: strings.intern(key), value: strings.intern(value) });
        let instruction = Instruction {
            attributes: Span::append(&mut program.attributes, attributes),
            name: program.strings.intern(&format!("{prefix}{name}")),
            opcode: program.strings.intern(opcode),
            family: match opcodes::family(opcode) {
                _ if opcode == call.primitive.opcode => Family::Library,
                Family::Other => Family::Elementwise,
                family => family,
            },
            operands: Span::append(&mut program.operands, operands),
            ..member.clone()
        };
        program.push(instruction)
    };
    let primitive = call.primitive;
    let last_added = call.post_ops.iter().filter_map(|post_op| post_op.operand).next_back();
    // Operands that no post-op claims, as in a module printed without configs, go to the main operation.
    let inputs = parameters
        .iter()
        .enumerate()
        .filter(|&(index, _)| index < primitive.inputs.len() || last_added.is_none_or(|last| index > last));
    let inputs = inputs.map(|(_, &parameter)| parameter).collect();
    let mut last = add(primitive.target, primitive.name, primitive.opcode, inputs, None);
    for (number, post_op) in (1..).zip(&call.post_ops) {
        let added = post_op.operand.and_then(|operand| parameters.get(operand).copied());
        let opcode = known(&post_op.name).unwrap_or(POST_OPS[0]).1;
        let name = format!("{}.{number}", post_op.name.to_ascii_lowercase());
        last = add(&name, &post_op.name, opcode, [last].into_iter().chain(added).collect(), post_op.alpha);
    }
    program.computations[computation].root = Some(last);
    computation
}
