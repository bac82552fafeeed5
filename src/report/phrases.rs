//! Bits of sentences that verdicts, explanations and findings share.

use std::collections::BTreeMap;

use super::Prose;
use crate::lists::Arrange;
use crate::program::NodeId;
use crate::replay::{Replay, Time, Timeline};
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
pub(super) fn round_link(replay: &Replay, round: usize) -> Prose {
    let step = replay.rounds.get(round).map_or(0, |round| round.fused);
    Prose::default().step(format!("round {}", count(round + 1)), step)
}

/// The names, and after a single one what it is, unless its name says so.
pub(super) fn described(timeline: &Timeline, nodes: &[NodeId], time: Time) -> Prose {
    let names = Prose::default().nodes(timeline, nodes, time, LISTED_NAMES);
    let &[node] = nodes else { return names };
    match timeline.operation(node, time) {
        what if timeline.name(node, time).contains(what) => names,
        what => names.text(" (").code(what).text(")"),
    }
}

/// A fusion's commonest opcodes: `add ×4, multiply ×2, tanh, …`.
pub(super) fn ops(ops: BTreeMap<&str, usize>, most: usize) -> String {
    let mut ops = Vec::from_iter(ops);
    ops.arrange_by_key(|&(_, times)| std::cmp::Reverse(times));
    let word = |&(opcode, times): &(&str, usize)| {
        if times == 1 { opcode.to_owned() } else { format!("{opcode} ×{}", count(times)) }
    };
    ops.iter()
        .take(most)
        .map(word)
        .chain((ops.len() > most).then(|| "…".to_owned()))
        .collect::<Vec<_>>()
        .join(", ")
}
