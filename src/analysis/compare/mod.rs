//! What fused differently in two compilations. `docs/compare.md` describes the method.
//!
//! Each program becomes a `flow` of values, `matching` pairs the two flows' ops, and `homes` groups the end
//! states' `kernels` by those pairs. All of it is inferred.

mod decision;
mod difference;
mod flow;
mod homes;
mod json;
mod kernels;
mod label;
mod links;
mod matching;
mod sections;
mod side;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use self::decision::Decision;
pub use self::difference::Change;
use self::difference::{Difference, Folder, Group};
use self::flow::Flow;
pub use self::json::Report;
use self::matching::Matching;
pub use self::side::{Both, Side};
use crate::program::{CompId, NodeId};
use crate::replay::Timeline;

/// Modules are related if one has this share of its work in common with the other…
const RELATED_SHARE: f32 = 0.5;
/// …and that is at least this share of the other's. A small module's few ops turn up in any large one.
const RELATED_SHARE_OF_LARGER: f32 = 0.02;

/// Two timelines held against each other. It keeps no reference to them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    partners: Both<TiVec<NodeId, Option<NodeId>>>,
    changes: Both<TiVec<NodeId, Option<Change>>>,
    computations: Both<TiVec<CompId, Option<CompId>>>,
    /// The share of each side's work that the other does too; `None` if it has none.
    shared_work: Both<Option<f32>>,
    kernels: Both<u64>,
    bytes: Both<u64>,
    /// How many kernels are the same on both sides.
    same: usize,
    differences: Vec<Difference>,
    decision: Option<Decision>,
}

impl Comparison {
    pub fn new(a: &Timeline, b: &Timeline) -> Self {
        let timelines = Both { a, b };
        let matching = Matching::new(Both::from_fn(|side| Flow::of(timelines[side])));
        let kernels = Both::from_fn(|side| kernels::kernels(timelines[side], &matching.flows[side]));
        let homes = homes::homes(&matching, &kernels);
        let mut comparison = Self {
            partners: Both::from_fn(|side| links::partners(timelines, &matching, &kernels, &homes, side)),
            changes: Both::from_fn(|side| vec![None; timelines[side].program.instructions.len()].into()),
            computations: Both::from_fn(|side| links::computations(timelines, &matching, side)),
            shared_work: Both::from_fn(|side| matching.shared_work(side)),
            kernels: Both::from_fn(|side| kernels[side].len() as u64),
            bytes: Both::from_fn(|side| kernels[side].iter().map(|it| it.bytes).fold(0, u64::saturating_add)),
            same: 0,
            differences: Vec::new(),
            decision: None,
        };
        let mut folder = Folder::default();
        for indices in homes::groups(&homes) {
            let kernels =
                Both::from_fn(|side| indices[side].iter().map(|&index| &kernels[side][index]).collect());
            comparison.add(&Group { timelines, matching: &matching, kernels }, &mut folder);
        }
        comparison.differences = folder.ranked();
        if comparison.is_related() && !comparison.is_same() {
            comparison.decision = decision::first(&comparison, timelines, &matching);
        }
        comparison
    }

    fn add(&mut self, group: &Group, folder: &mut Folder) {
        let change = group.change();
        for side in Side::BOTH {
            group.kernels[side].iter().for_each(|kernel| self.changes[side][kernel.node] = Some(change));
        }
        if change == Change::Same { self.same += 1 } else { folder.add(group, change) }
    }

    /// The instruction of the other side that matches this one, or the fusion or library call that holds it.
    pub fn partner(&self, side: Side, node: NodeId) -> Option<NodeId> {
        *self.partners[side].get(node)?
    }

    /// What became of a kernel of the end state; `None` for any other node.
    pub fn change(&self, side: Side, node: NodeId) -> Option<Change> {
        *self.changes[side].get(node)?
    }

    /// The computation of the other side that has most of this one's ops.
    pub fn partner_computation(&self, side: Side, computation: CompId) -> Option<CompId> {
        *self.computations[side].get(computation)?
    }

    /// A kernel of the top-ranked difference.
    pub fn focus(&self) -> Option<(Side, NodeId)> {
        let kernels = self.differences.first()?.occurrences.first()?;
        Side::BOTH.into_iter().find_map(|side| Some((side, *kernels[side].first()?)))
    }

    /// Whether every kernel is the same on both sides.
    pub fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    /// Whether the two are compilations of much the same program.
    pub fn is_related(&self) -> bool {
        match (self.shared_work.a, self.shared_work.b) {
            (Some(a), Some(b)) => a.max(b) >= RELATED_SHARE && a.min(b) >= RELATED_SHARE_OF_LARGER,
            (a, b) => a == b,
        }
    }

    /// How many groups of kernels have this change.
    pub fn count(&self, change: Change) -> usize {
        let alike = self.differences.iter().filter(|difference| difference.change == change);
        if change == Change::Same { self.same } else { alike.map(|it| it.occurrences.len()).sum() }
    }

    /// The number of kernels in each end state.
    pub fn kernels(&self) -> Both<u64> {
        self.kernels
    }

    /// The bytes that those kernels read and write.
    pub fn bytes(&self) -> Both<u64> {
        self.bytes
    }
}
