//! A program and a log become a [`Timeline`]: every state of the graph at once.
//!
//! A fusion is its consumer under a new name, and nodes and edges carry the times at which they come and
//! go. So the graph at any step is a filter, and seeking needs no undo.

mod constants;
mod destination;
mod events;
mod graph;
mod holders;
mod matching;
mod members;
mod queue;
mod recipe;
mod refusal;
pub mod rules;
mod run;
mod timeline;

use serde::{Deserialize, Serialize};

pub use self::destination::Destination;
pub use self::events::*;
pub use self::matching::match_pass;
pub use self::members::{Body, Member, Source};
pub use self::recipe::Recipe;
pub use self::refusal::{InPlace, Refusal, Rule};
use self::run::Outcome;
pub use self::timeline::{Stage, Timeline};
use crate::limits::{ALL_MEMBERS, FUSION_MEMBERS, REPLAY_EDGES, REPLAY_LOOKS};
use crate::program::{FusionKind, Log, NodeId, Program};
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
struct Fate {
    gone_at: Time,
    /// The multi-output fusion that took over its users.
    output_of: Option<NodeId>,
    final_kind: Option<FusionKind>,
}

impl Fate {
    const UNTOUCHED: Self = Self { gone_at: NEVER, output_of: None, final_kind: None };
}

/// A fusion that was worked out from two modules and not from a log.
#[derive(Clone, Debug)]
pub struct MatchedFusion<'a> {
    pub producer: NodeId,
    pub consumer: NodeId,
    /// The consumer's name afterwards.
    pub name: &'a str,
}

impl Timeline {
    /// Replays a dump. Steps that don't fit the graph are listed in [`Timeline::contradictions`].
    pub fn replay(program: Program, log: Log) -> Result<Self, TooLarge> {
        let mut outcome = run::run(&program, &log)?;
        constants::fuse_constants(&program, &mut outcome.graph, &outcome.visits, &log)?;
        outcome.graph.check_members()?;
        Ok(Self::new(program, log, Stage::Replayed, outcome))
    }

    /// A program on its own, with one state.
    pub fn still(program: Program) -> Self {
        let outcome = Outcome::without_steps(&program);
        Self::new(program, Log::default(), Stage::Still, outcome)
    }

    /// The steps of a dump that has lost its module.
    pub fn without_module(log: Log) -> Self {
        let program = Program::default();
        let outcome =
            Outcome { effects: vec![Effect::None; log.steps.len()], ..Outcome::without_steps(&program) };
        Self::new(program, log, Stage::LogOnly, outcome)
    }

    /// Two states: `program`, and the result of `fusions` in order. A pair that is no edge by then is left out.
    pub fn matched(program: Program, fusions: &[MatchedFusion]) -> Result<Self, TooLarge> {
        let (mut outcome, mut log) = (Outcome::without_steps(&program), Log::default());
        let graph = &mut outcome.graph;
        for &MatchedFusion { producer, consumer, name } in fusions {
            let is_fused = graph.fuse(producer, consumer, 1, Cause::Matched, log.strings.intern(name))?;
            if is_fused && !graph.has_users(producer) && !program.is_root(producer) {
                graph.remove(producer, 1);
            }
        }
        graph.check_members()?;
        Ok(Self::new(program, log, Stage::Matched, outcome))
    }
}

impl Outcome {
    fn without_steps(program: &Program) -> Self {
        let graph = graph::Graph::new(program);
        Self {
            graph,
            effects: Vec::new(),
            rounds: Vec::new(),
            visits: Vec::new(),
            contradictions: Vec::new(),
        }
    }
}
