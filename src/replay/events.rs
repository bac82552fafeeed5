//! What the replay works out about each step and round.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::program::{CompId, NodeId, Sym};

/// A state of the graph: the number of steps that have been applied.
///
/// Steps are numbered from 1, so step N is also the time at which its effect first shows.
pub type Time = u32;

/// The time of something that doesn't happen.
pub const NEVER: Time = Time::MAX;

/// An edge, seen from one of its ends. It is there from `from` until just before `until`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EdgeEnd {
    pub node: NodeId,
    pub from: Time,
    pub until: Time,
}

impl EdgeEnd {
    pub fn exists_at(&self, time: Time) -> bool {
        self.from <= time && time < self.until
    }
}

/// A copy of a producer going into a consumer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absorption {
    pub producer: NodeId,
    pub at: Time,
    pub cause: Cause,
    /// The consumer's name from now on, among the timeline's fusion names; empty if the log doesn't have it.
    pub name: Sym,
    /// Its place among all absorptions, since inferred ones share a time.
    pub order: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// Step number `at` says so.
    Logged,
    /// Inferred: XLA fuses scalar constants last, and doesn't log it.
    Constant,
}

/// What a step did to the graph or the queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Fused {
        producer: NodeId,
        consumer: NodeId,
    },
    Priced {
        producer: NodeId,
        price: Price,
    },
    Refused {
        producer: NodeId,
    },
    /// The step is of an unknown kind, contradicts the graph, or has no graph to act on.
    None,
}

impl Effect {
    pub fn producer(&self) -> Option<NodeId> {
        match *self {
            Self::Fused { producer, .. } | Self::Priced { producer, .. } | Self::Refused { producer } => {
                Some(producer)
            }
            Self::None => None,
        }
    }
}

/// A producer's running totals after an update, in µs. They equal the logged values unless `incremental`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub us_fused: f64,
    pub us_unfused: f64,
    /// Inferred: the logged values were changes to the previous price.
    pub incremental: bool,
    /// When this price leaves the queue. For one that never enters, the time of its own step.
    pub queued_until: Time,
}

impl Price {
    /// The time that XLA expects to save by fusing the producer into all its users.
    pub fn priority(&self) -> f64 {
        self.us_unfused - self.us_fused
    }

    pub fn is_worth_fusing(&self) -> bool {
        self.priority() >= 0.0
    }
}

/// One producer fused into its users, and the re-pricing that follows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub producer: NodeId,
    /// The state before it.
    pub start: Time,
    /// The state after its last fusion step.
    pub fused: Time,
    /// The state after its re-pricing.
    pub end: Time,
    pub kind: RoundKind,
    /// The update that the producer was queued with.
    pub priced_at: Option<Time>,
}

impl Round {
    /// The numbers of its fusion steps.
    pub fn fusion_steps(&self) -> Range<Time> {
        self.start + 1..self.fused + 1
    }
}

/// Why a round's producer was picked. All are inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoundKind {
    /// It had the highest priority, or tied for it.
    TopOfQueue,
    /// Bitcasts have infinite priority.
    Bitcast,
    /// It became an extra output of one user, at a priority that isn't logged.
    MultiOutput,
    Unexplained,
}

/// The run of steps in which XLA works on one computation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub computation: CompId,
    /// The state before its first step.
    pub start: Time,
    /// The state after the opening batch of first prices.
    pub priced: Time,
    /// The state after its last step, and after its constants.
    pub end: Time,
}

/// A step that doesn't fit the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contradiction {
    pub step: Time,
    pub problem: String,
}

impl std::fmt::Display for Contradiction {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "step {}: {}", self.step, self.problem)
    }
}
