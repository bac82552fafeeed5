//! The priority-fusion pass: a program and a log become a [`Replay`], whose [`Timeline`] has every state of the graph.
//!
//! A fusion is its consumer under a new name, and nodes and edges carry the times at which they come and
//! go. So the graph at any step is a filter, and seeking needs no undo.

pub mod check;
mod constants;
mod destination;
mod events;
mod graph;
mod holders;
mod members;
mod pass;
mod queue;
mod recipe;
mod refusal;
pub mod rules;
mod run;
mod timeline;
mod work;

use serde::{Deserialize, Serialize};

pub use self::destination::Destination;
pub use self::events::*;
pub use self::members::{Body, Member, Source};
pub use self::pass::Replay;
pub use self::recipe::Recipe;
pub use self::refusal::{InPlace, Refusal, Rule, emitter, updated_buffers};
pub use self::timeline::{StageId, Timeline};
use crate::limits::{ALL_MEMBERS, FUSION_MEMBERS, REPLAY_EDGES, REPLAY_LOOKS};
use crate::program::{FusionKind, NodeId};
use crate::units::count;

/// A replay that would outgrow the limits.
#[derive(Debug, thiserror::Error)]
pub enum TooLarge {
    #[error("step {0} makes a fusion past the limit of {most} members.", most = count(FUSION_MEMBERS as usize))]
    Fusion(Time),
    #[error("it is past the limit of {} members in all fusions.", count(ALL_MEMBERS as usize))]
    Members,
    #[error("its replay is past the limit of {} edges.", count(REPLAY_EDGES))]
    Edges,
    #[error(
        "by step {0} its replay is past the limit of {most} operands and users looked at, since some \
         nodes have tens of thousands.",
        most = count(REPLAY_LOOKS as usize)
    )]
    Work(Time),
}

/// How a node ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Ending {
    gone_at: Time,
    /// The multi-output fusion that took over its users.
    output_of: Option<NodeId>,
    final_kind: Option<FusionKind>,
}

impl Ending {
    const UNTOUCHED: Self = Self { gone_at: NEVER, output_of: None, final_kind: None };
}
