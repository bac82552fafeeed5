//! Which nodes do work when their computation runs.

use super::{Time, Timeline, rules};
use crate::program::NodeId;

/// A value that reaches this many ops is taken to be used. Earlier passes only leave short dead ends.
const MOST_DEAD: usize = 16;

impl Timeline {
    /// Whether the node exists, launches work, and isn't dead code.
    pub fn does_work(&self, node: NodeId, time: Time) -> bool {
        self.exists(node, time)
            && (self.is_fusion(node, time) || self.program.launches_work(node))
            && !is_dead(self, node, time)
    }
}

/// Whether the value only reaches fusible ops that nothing uses. The pass fuses such ops like any other.
fn is_dead(timeline: &Timeline, node: NodeId, time: Time) -> bool {
    let (program, mut first, mut pending) = (&timeline.program, Some(node), Vec::new());
    // A value's users may be among the lines that a fragment lacks.
    if program.annotations.fragment.is_some() {
        return false;
    }
    for _ in 0..MOST_DEAD {
        let Some(next) = first.take().or_else(|| pending.pop()) else { return true };
        if program.is_root(next) || !rules::is_fusible(program, next) {
            return false;
        }
        pending.extend(timeline.users(next, time).take(MOST_DEAD));
    }
    false
}
