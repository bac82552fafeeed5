//! Replays a cut-off dump on the module before the pass.

use crate::program::{Log, Program};
use crate::replay::Timeline;

/// The replay of `log` on `module`, if that is the module that the log is about.
pub fn resume(log: &Log, module: &Program) -> Option<Timeline> {
    Timeline::replay(module.clone(), log.clone()).ok().filter(|timeline| timeline.contradictions.is_empty())
}
