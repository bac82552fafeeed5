//! How far the opening of files has come.

use serde::{Deserialize, Serialize};

/// What is being done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Scanning,
    Reading,
    Replaying,
    Joining,
}

/// The bytes done within a phase. The replay reads none, and reports once, as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub phase: Phase,
    pub done: u64,
    /// Never 0.
    pub total: u64,
}

impl Phase {
    pub fn label(self) -> &'static str {
        match self {
            Self::Scanning => "Looking for modules",
            Self::Reading => "Reading",
            Self::Replaying => "Replaying",
            Self::Joining => "Joining companion files",
        }
    }

    /// Turns counts of bytes into reports of this phase.
    pub(super) fn reporter(self, progress: &dyn Fn(Progress)) -> impl Fn(u64, u64) {
        move |done, total| progress(Progress { phase: self, done, total: total.max(1) })
    }
}
