//! Which kernel wrote the value that a node names, through tuples and bitcasts, and into and out of loops.

use crate::compilation::{Output, Stage};
use crate::program::{CompId, Kind, NodeId};

/// A value is followed through at most this many instructions. Real ways have a few for each level of nesting.
const LONGEST_WAY: usize = 500;

/// A part of a node's value, and the share of a reader's runs that see it.
#[derive(Clone)]
struct Value {
    node: NodeId,
    /// The tuple indices that lead to the part, the outermost last.
    path: Vec<usize>,
    share: f64,
}

/// The outputs that `node` may name, each with the share of a reader's runs in which it does.
pub fn writers(stage: &Stage, node: NodeId) -> Vec<(Output, f64)> {
    writers_of_part(stage, node, &[])
}

/// The same for the part of a tuple that these indices lead to, the outermost first.
pub fn writers_of_part(stage: &Stage, node: NodeId, indices: &[u32]) -> Vec<(Output, f64)> {
    let path = indices.iter().rev().map(|&index| index as usize).collect();
    let (timeline, program, end) = (stage.timeline(), stage.program(), stage.timeline().end());
    let root = |computation: CompId| program.computations[computation].root;
    let (mut found, mut pending, mut entered) =
        (Vec::new(), vec![Value { node, path, share: 1.0 }], Vec::new());
    for _ in 0..LONGEST_WAY {
        let Some(mut value) = pending.pop() else { break };
        let (node, operands) = (value.node, program.operands(value.node));
        let mut go = |to: Option<NodeId>, value: &Value, share: f64| {
            pending.extend(to.map(|node| Value {
                node,
                path: value.path.clone(),
                share: value.share * share,
            }));
        };
        match program.kind(node) {
            _ if timeline.is_fusion(node, end)
                || !timeline.exists(node, end)
                || program.launches_work(node) =>
            {
                found.push((Output { node, part: value.path.last().copied() }, value.share));
            }
            Kind::GetTupleElement => {
                value.path.extend(program.element_index(node));
                go(operands.first().copied(), &value, 1.0);
            }
            Kind::Tuple => go(value.path.pop().and_then(|index| operands.get(index).copied()), &value, 1.0),
            Kind::Parameter(number) => {
                let computation = program.computation_of(node);
                let Some(caller) = timeline.caller(computation) else { continue };
                let operand = |index: usize| program.operands(caller).get(index).copied();
                let branch = program.calls(caller).iter().position(|call| call.computation == computation);
                let slot = (caller, value.path.last().copied());
                match (program.kind(caller), program.callee(caller, "body")) {
                    // The first trip reads what the loop was given, and each later one what the trip before has left.
                    (Kind::ControlFlow, Some(body)) if !entered.contains(&slot) => {
                        entered.push(slot);
                        let first = 1.0 / program.trip_count(caller).known().unwrap_or(2).max(1) as f64;
                        go(operand(0), &value, first);
                        go(root(body), &value, 1.0 - first);
                    }
                    (Kind::ControlFlow, Some(_)) => go(operand(0), &value, 1.0),
                    (Kind::ControlFlow, None) => {
                        go(branch.and_then(|branch| operand(branch + 1)), &value, 1.0)
                    }
                    _ => go(operand(number as usize), &value, 1.0),
                }
            }
            _ if program.runs_its_body(node) && !program.passes_through(node) => {
                let condition = program.callee(node, "condition");
                let bodies = program.calls(node).iter().filter(|call| Some(call.computation) != condition);
                let share = 1.0 / bodies.clone().count() as f64;
                for call in bodies {
                    go(root(call.computation), &value, share);
                }
            }
            _ => go(operands.first().copied(), &value, 1.0),
        }
    }
    found
}
