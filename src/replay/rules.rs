//! What XLA's GPU pipeline can fuse. The dump doesn't say, so whatever rests on this is inferred.

use typed_index_collections::TiVec;

use crate::program::{CompId, Family, FusionKind, Kind, NodeId, Program};

/// Whether the result's elements are as wide as the operand's, where a `pred` has `pred_bits`.
fn keeps_width(program: &Program, node: NodeId, pred_bits: u16) -> bool {
    let bits = |node| {
        if program.element_type(node) == "pred" { Some(pred_bits) } else { program.shape(node).bits() }
    };
    program.operands(node).first().is_some_and(|&operand| bits(operand) == bits(node))
}

/// A bitcast that moves no data. It has infinite priority, and nothing is fused into it while it stands alone.
pub fn is_free_bitcast(program: &Program, node: NodeId) -> bool {
    // Here XLA gives a `pred` one bit, although it takes a byte in memory.
    program.kind(node) == Kind::Bitcast && keeps_width(program, node, 1)
}

/// Whether the instruction, as it is before the pass, is a Triton fusion other than a GEMM.
pub fn is_triton(program: &Program, node: NodeId) -> bool {
    let instruction = &program.instructions[node];
    match instruction.kind {
        Kind::Fusion(FusionKind::Triton) => true,
        // Dumps from JAX 0.6 and earlier print no config. Their other custom fusions are built around a product.
        Kind::Fusion(FusionKind::Custom) => {
            instruction.family == Family::Reduction && program.attribute(node, "backend_config").is_none()
        }
        _ => false,
    }
}

/// Whether each element of the result depends only on the operands' elements in the same place.
pub fn is_elementwise(program: &Program, node: NodeId) -> bool {
    let instruction = &program.instructions[node];
    instruction.kind == Kind::Other
        && instruction.family == Family::Elementwise
        && (program.opcode(node) != "bitcast-convert" || keeps_width(program, node, 8))
}

/// Whether XLA's cost model takes an op to read its operands at the indices that are asked of its result.
pub fn keeps_indices(program: &Program, node: NodeId) -> bool {
    match (program.kind(node), program.operands(node)) {
        (Kind::Bitcast, &[operand]) => {
            program.shape(operand).dimensions() == program.shape(node).dimensions()
        }
        (Kind::GetTupleElement, _) => true,
        _ => is_elementwise(program, node),
    }
}

/// Whether the instruction, as it is before the pass, can be part of a fusion.
pub fn is_fusible(program: &Program, node: NodeId) -> bool {
    if let Kind::Fusion(kind) = program.kind(node) {
        return kind != FusionKind::Custom || is_triton(program, node);
    }
    match program.opcode(node) {
        "bitcast" => is_free_bitcast(program, node),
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
        _ => is_elementwise(program, node),
    }
}

/// The operand that a scatter, or a fusion that ends in one, updates in place. Nothing is fused into it.
pub fn scattered_operand(program: &Program, node: NodeId) -> Option<NodeId> {
    let first_of_scatter =
        |node| if program.opcode(node) == "scatter" { program.operands(node).first() } else { None };
    let Some(body) = program.fusion_body(node) else { return first_of_scatter(node).copied() };
    match program.instructions[*first_of_scatter(program.computations[body].root?)?].kind {
        Kind::Parameter(number) => program.operands(node).get(number as usize).copied(),
        _ => None,
    }
}

/// Whether the pass goes into what an instruction calls: a loop, a branch, or a `call` on another stream.
pub fn enters_callees(program: &Program, node: NodeId) -> bool {
    program.kind(node) == Kind::ControlFlow
        || program.opcode(node) == "call"
            && program
                .attribute(node, "frontend_attributes")
                .is_some_and(|it| it.contains("_xla_stream_annotation="))
}

/// The computations that the pass works on: all but offloaded ones, and reducers and the like.
pub fn visited_computations(program: &Program) -> TiVec<CompId, bool> {
    let mut visited: TiVec<CompId, _> = program.computations.iter().map(|it| !it.is_offloaded).collect();
    for node in program.instructions.keys() {
        if !program.calls(node).is_empty() && !enters_callees(program, node) {
            for call in program.calls(node) {
                visited[call.computation] = false;
            }
        }
    }
    visited
}

/// Whether XLA could have picked `priority` with `best` in the queue. The log holds only 32-bit floats.
pub fn ties_with(priority: f64, best: f64) -> bool {
    priority == best || best.is_finite() && (best - priority).abs() <= 0.001 + 2e-5 * best.abs()
}
