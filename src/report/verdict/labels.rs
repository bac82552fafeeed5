//! Verdicts in a few words, for tables and for scripts.

use super::reasons;
use crate::analysis::verdict::{Outcome, Verdict};
use crate::report::{Cell, Prose};

impl<'a> Verdict<'a> {
    /// Its name in JSON and CSV, which scripts rely on.
    pub fn key(&self) -> &'static str {
        if self.merged_into.is_some() { "merged_later" } else { self.outcome.names().1 }
    }

    /// Two or three words, or for a refusal its cause in a few more.
    pub fn brief(&self) -> &'a str {
        if self.merged_into.is_some() {
            return "merged later";
        }
        self.refusal()
            .zip(self.replay())
            .map_or(self.outcome.names().0, |(refusal, replay)| reasons::short_form(replay, &refusal))
    }

    /// The brief form, as a link to its step if it has one. That of a loss has its cause.
    pub fn cell(&self) -> Cell {
        let cause = self.main_cause().map(|cause| Prose::new(": ").text(cause.label()).inferred());
        match self.step() {
            _ if self.outcome == Outcome::NoLog && self.merged_into.is_none() => Cell::Empty,
            Some(step) => {
                Cell::Text(Prose::default().step(self.brief(), step).then(cause.unwrap_or_default()))
            }
            None => Cell::Text(Prose::new(self.brief())),
        }
    }

    /// For a refusal, what XLA's reason means, if we know its rule.
    pub fn meaning(&self) -> Option<String> {
        reasons::meaning(self.replay()?, &self.refusal()?)
    }
}

impl Outcome {
    /// For people, and for scripts.
    fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Fused { .. } | Self::FusedWithoutLog => ("fused", "fused"),
            Self::AlreadyFused { .. } => ("already fused", "already_fused"),
            Self::BeingFused { .. } => ("being fused", "being_fused"),
            Self::KeptForBitcast { .. } => ("kept for bitcast", "kept_for_bitcast"),
            Self::Waiting { .. } | Self::WaitingUnpriced { .. } => ("waiting", "waiting"),
            Self::NotPricedYet { .. } => ("not priced yet", "not_priced_yet"),
            Self::NotWorthIt { .. } => ("not worth it", "not_worth_it"),
            Self::Refused { .. } => ("refused", "refused"),
            Self::BitcastLeft => ("left in place", "bitcast_left"),
            Self::NeverCandidate(_) => ("never a candidate", "never_a_candidate"),
            Self::AddedCopy => ("a copy that a later pass added", "added_copy"),
            Self::New => ("made by a later pass", "new"),
            Self::UnknownOrigin => ("of unknown origin", "unknown_origin"),
            Self::NoLog => ("no log", "no_log"),
            Self::Unexplained => ("unexplained", "unexplained"),
            Self::NoEdge => ("no such edge", "no_edge"),
        }
    }
}
