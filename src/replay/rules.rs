//! What XLA's GPU pipeline can fuse. The dump doesn't say, so whatever rests on this is inferred.

use typed_index_collections::TiVec;

use crate::program::{CompId, Family, FusionKind, Kind, NodeId, Program};

fn keeps_width(program: &Program, node: NodeId) -> bool {
    let bits = program.shape(node).bits();
    program.operands(node).first().is_some_and(|&operand| program.shape(operand).bits() == bits)
}

/// A bitcast that moves no data. It has infinite priority, and nothing is fused into it while it stands alone.
pub fn is_free_bitcast(program: &Program, node: NodeId) -> bool {
    program.instructions[node].kind == Kind::Bitcast && keeps_width(program, node)
}

/// Whether the instruction, as it is before the pass, can be part of a fusion.
pub fn is_fusible(program: &Program, node: NodeId) -> bool {
    let instruction = &program.instructions[node];
    if let Kind::Fusion(kind) = instruction.kind {
        return kind != FusionKind::Custom;
    }
    match program.opcode(node) {
        "bitcast" | "bitcast-convert" => keeps_width(program, node),
        "iota"
        | "constant"
        | "reduce"
        | "broadcast"
        | "concatenate"
        | "dynamic-slice"
        | "dynamic-update-slice"
        | "gather"
        | "pad"
        | "reduce-window"
        | "reshape"
        | "reverse"
        | "scatter"
        | "slice"
        | "transpose" => true,
        _ => instruction.family == Family::Elementwise,
    }
}

/// The operand that a scatter, or a fusion that ends in one, updates in place. Nothing is fused into it.
pub fn scattered_operand(program: &Program, node: NodeId) -> Option<NodeId> {
    let first_of_scatter =
        |node| program.operands(node).first().filter(|_| program.opcode(node) == "scatter");
    let Some(body) = program.fusion_body(node) else { return first_of_scatter(node).copied() };
    match program.instructions[*first_of_scatter(program.computations[body].root?)?].kind {
        Kind::Parameter(number) => program.operands(node).get(number as usize).copied(),
        _ => None,
    }
}

/// The computations that the pass works on: all but those that an ordinary op calls, such as reducers.
pub fn visited_computations(program: &Program) -> TiVec<CompId, bool> {
    let mut visited: TiVec<CompId, _> = vec![true; program.computations.len()].into();
    for (node, instruction) in program.instructions.iter_enumerated() {
        if instruction.kind != Kind::ControlFlow {
            program.calls(node).iter().for_each(|call| visited[call.computation] = false);
        }
    }
    visited
}

/// Whether XLA could have picked `priority` with `best` in the queue. The log holds only 32-bit floats.
pub fn ties_with(priority: f64, best: f64) -> bool {
    priority == best || best.is_finite() && (best - priority).abs() <= 0.001 + 2e-5 * best.abs()
}
