//! What an edge means to the calls at its ends.

use super::{code, collectives};
use crate::formats::backend_config::onednn;
use crate::formats::norm;
use crate::program::{Family, NodeId, Program, Role};
use crate::replay::Timeline;
use crate::report::Prose;

/// A word for the edge: the port of a library call, or what happens to a global.
pub fn edge_label(timeline: &Timeline, producer: NodeId, consumer: NodeId) -> Option<&'static str> {
    let program = &timeline.program;
    match (program.annotations.role(producer), program.annotations.role(consumer)) {
        (Role::State(_), _) => Some("load"),
        (_, Role::State(_)) => Some("store"),
        _ => operand_role(timeline, producer, consumer).or_else(|| result_role(program, producer, consumer)),
    }
}

/// Why a library call or a collective at one end keeps the edge from being fused.
pub fn edge_note(timeline: &Timeline, producer: NodeId, consumer: NodeId) -> Option<Prose> {
    let program = &timeline.program;
    if let Some(role) = operand_role(timeline, producer, consumer) {
        return Some(port_note(timeline, role, "operand", consumer));
    }
    // A result leaves the call through a `get-tuple-element`, which can be either end of the edge.
    let source = program.operands(producer).first().map(|&call| (call, producer));
    for (call, element) in [(producer, consumer)].into_iter().chain(source) {
        if let Some(role) = result_role(program, call, element) {
            return Some(port_note(timeline, role, "result", call));
        }
    }
    [consumer, producer].into_iter().find_map(|node| collectives::boundary_note(timeline, node))
}

fn port_note(timeline: &Timeline, role: &str, side: &str, call: NodeId) -> Prose {
    let program = &timeline.program;
    let start =
        Prose::new("This is the ").then(code(role)).text(format!(" {side} of ")).node(timeline, call, 0);
    let work = super::headline(timeline, call).unwrap_or_default();
    start.text(match norm::Kind::of(program, call) {
        Some(_) => format!(
            " ({work}). cuDNN runs it as a kernel of its own, so XLA can fuse nothing into or out of it."
        ),
        None => format!(" ({work}). oneDNN runs that call, and only its own post-ops can join it."),
    })
}

/// The role that `producer` has among the operands of a library call.
fn operand_role(timeline: &Timeline, producer: NodeId, call: NodeId) -> Option<&'static str> {
    let program = &timeline.program;
    if program.family(call) != Family::Library {
        return None;
    }
    let index = || {
        let supplies =
            |&operand: &NodeId| operand == producer || timeline.output_of(operand) == Some(producer);
        program.operands(call).iter().position(supplies)
    };
    match norm::Kind::of(program, call) {
        Some(kind) => kind.operands.get(index()?).copied(),
        None => onednn::Call::of(program, call)?.role(index()?),
    }
}

/// The role of the result that `element` takes from a norm call.
fn result_role(program: &Program, call: NodeId, element: NodeId) -> Option<&'static str> {
    let index = program.element_index(element)?;
    norm::Kind::of(program, call)?.results.get(index).copied()
}
