//! Bits of sentences that verdicts, stories and findings share.

use crate::analysis::Prose;
use crate::program::NodeId;
use crate::replay::{Time, Timeline};
use crate::units::count;

/// How many names a sentence lists.
pub(super) const LISTED_NAMES: usize = 3;
/// How many of the fusions that hold an op are named. That is all of them, except for the likes of a constant.
pub(super) const LISTED_HOLDERS: usize = 12;

/// A link to a step: `step 12`.
pub(super) fn step_link(step: Time) -> Prose {
    Prose::default().step(format!("step {}", count(step as usize)), step)
}

/// A link to the end of a round's fusion steps: `round 3`.
pub(super) fn round_link(timeline: &Timeline, round: usize) -> Prose {
    let step = timeline.rounds.get(round).map_or(0, |round| round.fused);
    Prose::default().step(format!("round {}", count(round + 1)), step)
}

/// What a node is, in the word that a reader would look for: a library call's target, or else its opcode.
pub(super) fn operation(timeline: &Timeline, node: NodeId, time: Time) -> &str {
    timeline.program.target(node).unwrap_or(timeline.opcode(node, time))
}

/// The names, and after a single one what it is, unless its name says so.
pub(super) fn described(timeline: &Timeline, nodes: &[NodeId], time: Time) -> Prose {
    let names = Prose::default().nodes(timeline, nodes, time, LISTED_NAMES);
    let &[node] = nodes else { return names };
    match operation(timeline, node, time) {
        what if timeline.name(node, time).contains(what) => names,
        what => names.text(" (").code(what).text(")"),
    }
}
