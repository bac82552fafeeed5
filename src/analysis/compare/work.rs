//! The kernels of an end state, in terms of its flow.

use crate::compilation::{Kernel, Stage};
use crate::lineage::structure::flow::{Flow, OpId};
use crate::lists::Arrange;
use crate::program::{FusionKind, Kind, NodeId, Program, Runs};
use crate::replay::Timeline;

/// What one kernel does.
pub struct Work {
    pub node: NodeId,
    /// Its members, each once, sorted.
    pub ops: Vec<OpId>,
    /// Those that it writes to memory.
    pub outputs: Vec<OpId>,
    /// Of one launch.
    pub bytes: u64,
    pub runs: Runs,
    pub kind: Option<FusionKind>,
}

pub fn of_kernels(stage: &Stage, flow: &Flow) -> Vec<Work> {
    let (timeline, program, end) = (stage.timeline(), stage.program(), stage.timeline().end());
    let work = |&Kernel { node, runs, ref traffic, .. }: &Kernel| {
        let mut ops = Vec::new();
        timeline.for_each_member(node, end, |member| add_ops(program, flow, member, &mut ops));
        if ops.is_empty() {
            ops.extend(flow.op_of[node]);
        }
        ops.arrange();
        ops.dedup();
        let outputs = outputs(timeline, flow, node, &ops);
        let bytes = traffic.moved();
        Work { node, ops, outputs, bytes, runs, kind: timeline.fusion_kind(node, end) }
    };
    stage.kernels().iter().map(work).collect()
}

/// Adds a member's op, or those of a nested fusion. The flow opens no body that is nested past the limit.
fn add_ops(program: &Program, flow: &Flow, member: NodeId, ops: &mut Vec<OpId>) {
    let Some(op) = flow.op_of[member] else { return };
    match program.fusion_body(member) {
        Some(body) if flow.ops[op].node != member => {
            for &inner in &program.computations[body].instructions {
                add_ops(program, flow, inner, ops);
            }
        }
        _ if matches!(program.kind(member), Kind::Parameter(_) | Kind::Tuple | Kind::GetTupleElement) => {}
        _ => ops.push(op),
    }
}

/// A fusion that ends in a bitcast also writes the value under it.
fn outputs(timeline: &Timeline, flow: &Flow, node: NodeId, ops: &[OpId]) -> Vec<OpId> {
    let program = &timeline.program;
    let absorbed = timeline.absorptions(node, timeline.end()).iter().map(|absorption| absorption.producer);
    let written = absorbed.filter(|&producer| timeline.output_of(producer) == Some(node)).chain([node]);
    let under_bitcast = |&op: &OpId| {
        let op = &flow.ops[op];
        if program.kind(op.node) == Kind::Bitcast { op.operands.first().copied() } else { None }
    };
    let mut outputs = Vec::new();
    for output in written.flat_map(|node| flow.outputs(program, node)) {
        outputs.extend(
            std::iter::successors(Some(output), under_bitcast).take_while(|op| ops.binary_search(op).is_ok()),
        );
    }
    outputs.arrange();
    outputs.dedup();
    outputs
}

impl Work {
    /// Whether the op is one of its outputs.
    pub fn writes(&self, op: OpId) -> bool {
        self.outputs.binary_search(&op).is_ok()
    }
}
