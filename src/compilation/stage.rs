//! One of the forms that a module takes on its way through the compiler.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::{GroupBy, Grouping, Kernel};
use crate::program::{CompId, NodeId, Phase, Program, Runs, Sym};
use crate::replay::{Replay, StageId, Time, Timeline};

/// A stage never changes once it is made. A companion file that adds to it makes a new one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub file: String,
    pub(super) content: Content,
    #[serde(skip)]
    pub(super) derived: Derived,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Module(Box<Timeline>),
    Pass(Box<Replay>),
}

/// What is worked out from a stage when it is first asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    pub kernels: OnceCell<Vec<Kernel>>,
    /// Of the final stage: the kernels of the stage before that none of its nodes is known to come from.
    pub untraced: OnceCell<Vec<NodeId>>,
    /// For the op names that were asked about: the phase, and whether any scope is named.
    pub scopes: RefCell<HashMap<Sym, (Phase, bool)>>,
    pub has_origins: OnceCell<bool>,
    pub kernel_starts: OnceCell<Vec<(NodeId, Time)>>,
    pub fingerprints: RefCell<HashMap<(NodeId, Time), u64>>,
    launched: OnceCell<Launched>,
    groupings: [OnceCell<Grouping>; 2],
}

/// It follows from the rest of the stage, and so tells no two stages apart.
impl PartialEq for Derived {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The computations that run.
#[derive(Clone, Debug)]
pub struct Launched {
    pub order: Vec<CompId>,
    pub runs: TiVec<CompId, Option<Runs>>,
}

impl Stage {
    pub fn of_module(file: &str, program: Program, id: StageId) -> Self {
        let content = Content::Module(Timeline::new(program, id).into());
        Self { file: file.to_owned(), content, derived: Derived::default() }
    }

    pub fn of_pass(file: &str, replay: Replay) -> Self {
        Self { file: file.to_owned(), content: Content::Pass(replay.into()), derived: Derived::default() }
    }

    pub fn id(&self) -> StageId {
        self.timeline().stage
    }

    pub fn timeline(&self) -> &Timeline {
        match &self.content {
            Content::Module(timeline) => timeline,
            Content::Pass(replay) => replay,
        }
    }

    /// Only the priority-fusion pass has one.
    pub fn replay(&self) -> Option<&Replay> {
        match &self.content {
            Content::Module(_) => None,
            Content::Pass(replay) => Some(replay),
        }
    }

    pub fn program(&self) -> &Program {
        &self.timeline().program
    }

    /// The computation with the most steps, or else the entry.
    pub fn main_computation(&self) -> Option<CompId> {
        let busiest =
            self.replay().and_then(|replay| replay.visits.iter().max_by_key(|visit| visit.end - visit.start));
        busiest.map(|visit| visit.computation).or(self.program().entry)
    }

    pub fn launched(&self) -> &Launched {
        self.derived.launched.get_or_init(|| Launched {
            order: self.program().launched_computations(),
            runs: self.program().runs(),
        })
    }

    /// How often an instruction runs, or the fusion that it is in. `None` for one in a reducer or in dead code.
    pub fn runs(&self, node: NodeId) -> Option<Runs> {
        self.launched().runs[self.program().computation_of(self.timeline().outermost(node))]
    }

    pub fn grouping(&self, by: GroupBy) -> &Grouping {
        self.derived.groupings[by as usize].get_or_init(|| Grouping::new(self, by))
    }
}
