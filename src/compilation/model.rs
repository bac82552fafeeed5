//! The parts of the model, in every stage. There is one tree, that of the first stage, and later nodes join it by lineage.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::focus::Focused;
use super::{Compilation, Place};
use crate::parts::{PartId, ScopeTree};
use crate::program::NodeId;
use crate::replay::StageId;

/// What is worked out from all stages together when it is first asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct Derived {
    tree: OnceCell<ScopeTree>,
    /// For the stages after the first, of which there are at most two.
    leaves: [OnceCell<TiVec<NodeId, Option<PartId>>>; 2],
    /// Of the nodes that were asked about at the end of their stage, as every table does.
    pub places: RefCell<HashMap<(StageId, NodeId), Place>>,
    /// The focus that was last asked about.
    pub focused: RefCell<Option<Rc<Focused>>>,
}

/// It follows from the rest of the compilation.
impl PartialEq for Derived {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Compilation {
    pub fn parts(&self) -> &ScopeTree {
        self.derived.tree.get_or_init(|| ScopeTree::of(self.first().program()))
    }

    /// The leaf that a node is in. A fusion is where its root was.
    pub fn part_of(&self, stage: StageId, node: NodeId) -> Option<PartId> {
        let node = self.stage(stage).timeline().outermost(node);
        match usize::from(stage.0).checked_sub(1) {
            None => self.parts().part_of(node),
            Some(later) => self.derived.leaves[later].get_or_init(|| self.later_leaves(stage))[node],
        }
    }

    /// Of the nodes that a later one was merged from, the one with the most ops.
    fn main_source(&self, stage: StageId, node: NodeId) -> Option<NodeId> {
        let (sources, earlier) =
            (self.lineage_into(stage)?.sources(node), self.stage(StageId(stage.0 - 1)).timeline());
        if let [only] = sources {
            return Some(only.node);
        }
        let size = |&source: &NodeId| {
            let mut ops = 0;
            earlier.for_each_member(source, earlier.end(), |member| {
                ops += usize::from(earlier.program.computes(member))
            });
            (ops, source)
        };
        sources.iter().map(|link| link.node).max_by_key(size)
    }

    fn later_leaves(&self, id: StageId) -> TiVec<NodeId, Option<PartId>> {
        let (stage, program) = (self.stage(id), self.stage(id).program());
        let mut leaves: TiVec<NodeId, _> = vec![None; program.instructions.len()].into();
        for &computation in &stage.launched().order {
            let nodes = &program.computations[computation].instructions;
            for &node in nodes {
                leaves[node] =
                    self.main_source(id, node).and_then(|source| self.part_of(StageId(id.0 - 1), source));
            }
            // A node without an origin, such as a copy, joins a user, or else an operand, or else any other node.
            for &node in nodes.iter().rev() {
                leaves[node] =
                    leaves[node].or_else(|| stage.timeline().users(node, 0).find_map(|user| leaves[user]));
            }
            let any = nodes.iter().find_map(|&node| leaves[node]);
            let any = any.or_else(|| leaves[stage.timeline().caller(computation)?]);
            for &node in nodes {
                leaves[node] =
                    leaves[node].or_else(|| program.operands(node).iter().find_map(|&it| leaves[it])).or(any);
            }
        }
        leaves
    }
}
