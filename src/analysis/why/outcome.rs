//! The kinds of verdict.

use crate::program::NodeId;
use crate::replay::{Absorption, Price, Time};

/// What a verdict says, with the steps that it rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// With the edge's copy, or the node's last one.
    Fused {
        into: NodeId,
        copy: Absorption,
    },
    /// It was a member of this fusion before the pass.
    AlreadyFused {
        fusion: NodeId,
    },
    /// Its round, an index into `Timeline::rounds`, has more fusion steps to come.
    BeingFused {
        round: usize,
    },
    /// That round fused it into its other users.
    KeptForBitcast {
        round: usize,
    },
    Waiting {
        step: Time,
        price: Price,
    },
    /// A bitcast or scalar constant, which needs no price, and will be fused at time `until`.
    WaitingUnpriced {
        until: Time,
    },
    /// XLA looks at it next in that step.
    NotPricedYet {
        step: Time,
    },
    NotWorthIt {
        step: Time,
        price: Price,
    },
    Refused {
        step: Time,
    },
    BitcastLeft,
    NeverCandidate(Exclusion),
    /// The file has no decisions.
    NoLog,
    /// There are decisions, but none that accounts for this.
    Unexplained,
    /// The consumer doesn't read the producer.
    NoEdge,
}

impl Outcome {
    /// For people, and for scripts.
    pub(super) fn names(&self) -> (&'static str, &'static str) {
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

/// Why the pass doesn't consider a producer. All are inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Parameter,
    /// A tuple or `get-tuple-element`.
    Tuple,
    /// Its computation's root.
    Result,
    Unused,
    LargeConstant,
    /// A scalar constant whose remaining users can't take it.
    ConstantLeft,
    /// It is in a reducer or the like, which this instruction calls.
    Embedded(NodeId),
    /// Nothing calls its computation.
    DeadCode,
    /// Control flow, and ops with side effects.
    NotFusible,
}
