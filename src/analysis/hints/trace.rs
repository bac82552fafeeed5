//! Follows values back from op to op, whatever fusions the ops are in.

use crate::compilation::Output;
use crate::program::{Kind, NodeId};
use crate::replay::Timeline;

/// How many instructions may only hand a value on, and how many ops one search looks at.
const LONGEST_WAY: usize = 64;
const MOST_OPS: usize = 200;

pub fn whole(node: NodeId) -> Output {
    Output { node, part: None }
}

/// The op that computes a value, behind the borders of fusions, tuples and bitcasts.
pub fn definition(timeline: &Timeline, mut value: Output) -> Output {
    let program = &timeline.program;
    for _ in 0..LONGEST_WAY {
        let Output { node, part } = value;
        let next = match (program.kind(node), part) {
            (Kind::Fusion(_), _) => program
                .fusion_body(node)
                .and_then(|body| Some(Output { node: program.computations[body].root?, part })),
            (Kind::Parameter(number), _) => timeline.enclosing_fusion(node).and_then(|fusion| {
                Some(Output { node: *program.operands(fusion).get(number as usize)?, part })
            }),
            (Kind::GetTupleElement, None) => {
                program.selection(node).map(|(node, part)| Output { node, part: Some(part) })
            }
            (Kind::Tuple, Some(part)) => program.operands(node).get(part).copied().map(whole),
            (Kind::Bitcast, _) => program.operands(node).first().copied().map(whole),
            _ => None,
        };
        let Some(next) = next else { break };
        value = next;
    }
    value
}

/// The op of `start` and those that it comes from, the nearest first. `next` gives the values to follow from an op.
pub fn ancestors(timeline: &Timeline, start: Output, next: &dyn Fn(Output) -> Vec<Output>) -> Vec<NodeId> {
    let (mut found, mut index) = (vec![definition(timeline, start)], 0);
    while index < found.len() && found.len() < MOST_OPS {
        for value in next(found[index]).into_iter().take(MOST_OPS) {
            let value = definition(timeline, value);
            if !found.contains(&value) {
                found.push(value);
            }
        }
        index += 1;
    }
    found.into_iter().map(|value| value.node).collect()
}

pub fn is_broadcast(timeline: &Timeline, node: NodeId) -> bool {
    timeline.program.opcode(definition(timeline, whole(node)).node) == "broadcast"
}
