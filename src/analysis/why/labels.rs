//! Verdicts in a few words, for tables and for scripts.

use super::{Outcome, Verdict, reasons};
use crate::replay::Timeline;

impl Verdict {
    /// Two or three words.
    pub fn label(&self) -> &'static str {
        self.outcome.names().0
    }

    /// Its name in JSON and CSV, which scripts rely on.
    pub fn key(&self) -> &'static str {
        self.outcome.names().1
    }

    /// The label, or for a refusal its cause in a few words.
    pub fn brief<'a>(&self, timeline: &'a Timeline) -> &'a str {
        self.refusal(timeline).map_or(self.label(), |refusal| reasons::short_form(timeline, &refusal))
    }
}

impl Outcome {
    /// For people, and for scripts.
    fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Fused { .. } => ("fused", "fused"),
            Self::AlreadyFused { .. } => ("already fused", "already_fused"),
            Self::BeingFused { .. } => ("being fused", "being_fused"),
            Self::KeptForBitcast { .. } => ("kept for bitcast", "kept_for_bitcast"),
            Self::Waiting { .. } | Self::WaitingUnpriced { .. } => ("waiting", "waiting"),
            Self::NotPricedYet { .. } => ("not priced yet", "not_priced_yet"),
            Self::NotWorthIt { .. } => ("not worth it", "not_worth_it"),
            Self::Refused { .. } => ("refused", "refused"),
            Self::BitcastLeft => ("left in place", "bitcast_left"),
            Self::NeverCandidate(_) => ("never a candidate", "never_a_candidate"),
            Self::NoLog => ("no log", "no_log"),
            Self::Unexplained => ("unexplained", "unexplained"),
            Self::NoEdge => ("no such edge", "no_edge"),
        }
    }
}
