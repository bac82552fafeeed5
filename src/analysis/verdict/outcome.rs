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
    /// A pass that keeps no log fused it, as the module after that pass shows.
    FusedWithoutLog,
    /// It was a member of this fusion before the pass.
    AlreadyFused {
        fusion: NodeId,
    },
    /// Its round, an index into `Replay::rounds`, has more fusion steps to come.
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
    /// A copy that a pass after fusion added.
    AddedCopy,
    /// A final kernel that comes from nothing that the pass left.
    New,
    /// A final kernel that we can't trace, though it may come from one of the pass's.
    UnknownOrigin,
    /// The file has no decisions.
    NoLog,
    /// There are decisions, but none that accounts for this.
    Unexplained,
    /// The consumer doesn't read the producer.
    NoEdge,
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
    /// Its computation runs on the host.
    Offloaded,
    /// Nothing calls its computation.
    DeadCode,
    /// Control flow, and ops with side effects.
    NotFusible,
}
