//! The kernels of an end state, in terms of its flow.

use super::flow::{Flow, OpId};
use crate::analysis::traffic::{self, Traffic};
use crate::program::{FusionKind, Kind, NodeId, Program};
use crate::replay::Timeline;

/// A fusion, a library call, a collective or an op that stayed alone.
pub struct Kernel {
    pub node: NodeId,
    /// Its members, each once, sorted.
    pub ops: Vec<OpId>,
    /// Those that it writes to memory.
    pub outputs: Vec<OpId>,
    pub bytes: u64,
    pub kind: Option<FusionKind>,
}

/// The kernels of the end state.
pub fn kernels(timeline: &Timeline, flow: &Flow) -> Vec<Kernel> {
    let (program, end) = (&timeline.program, timeline.end());
    let kernel = |node| {
        let mut ops = Vec::new();
        timeline.for_each_member(node, end, |member| add_ops(program, flow, member, &mut ops));
        if ops.is_empty() {
            ops.extend(flow.op_of[node]);
        }
        ops.sort_unstable();
        ops.dedup();
        let outputs = outputs(timeline, flow, node, &ops);
        let bytes = Traffic::of(timeline, node, end).moved();
        Kernel { node, ops, outputs, bytes, kind: timeline.fusion_kind(node, end) }
    };
    traffic::kernels(timeline, end).map(kernel).collect()
}

/// Adds a member's op, or those of a nested fusion. The flow opens no body that is nested past the limit.
fn add_ops(program: &Program, flow: &Flow, member: NodeId, ops: &mut Vec<OpId>) {
    let Some(op) = flow.op_of[member] else { return };
    match program.fusion_body(member).filter(|_| flow.ops[op].node != member) {
        Some(body) => {
            let inner = program.computations[body].instructions.iter();
            inner.for_each(|&inner| add_ops(program, flow, inner, ops));
        }
        None if matches!(
            program.instructions[member].kind,
            Kind::Parameter(_) | Kind::Tuple | Kind::GetTupleElement
        ) => {}
        None => ops.push(op),
    }
}

/// A fusion that ends in a bitcast also writes the value under it.
fn outputs(timeline: &Timeline, flow: &Flow, node: NodeId, ops: &[OpId]) -> Vec<OpId> {
    let program = &timeline.program;
    let absorbed = timeline.absorptions(node, timeline.end()).iter().map(|absorption| absorption.producer);
    let written = absorbed.filter(|&producer| timeline.output_of(producer) == Some(node)).chain([node]);
    let under_bitcast = |&op: &OpId| {
        let op = &flow.ops[op];
        op.operands.first().copied().filter(|_| program.instructions[op.node].kind == Kind::Bitcast)
    };
    let mut outputs = Vec::new();
    for output in written.flat_map(|node| flow.outputs(program, node)) {
        outputs.extend(
            std::iter::successors(Some(output), under_bitcast).take_while(|op| ops.binary_search(op).is_ok()),
        );
    }
    outputs.sort_unstable();
    outputs.dedup();
    outputs
}

impl Kernel {
    /// Whether the op is one of its outputs.
    pub fn writes(&self, op: OpId) -> bool {
        self.outputs.binary_search(&op).is_ok()
    }
}
