//! What fused differently in two compilations. `docs/compare.md` describes the method.
//!
//! `lineage::structure` pairs the ops of the two programs, and `pairing` groups their kernels by those pairs. All of
//! it is inferred.

mod decision;
mod difference;
mod labels;
mod links;
mod pairing;
mod work;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

pub use self::decision::Decision;
pub use self::difference::{Change, Difference};
use self::difference::{Differences, KernelSet};
use super::kernels::measured_micros;
use crate::compilation::Compilation;
use crate::lineage::structure::Matching;
use crate::lineage::structure::flow::Flow;
use crate::lineage::{Both, Lineage, Side};
use crate::program::{CompId, NodeId, Total};
use crate::replay::{StageId, Timeline};

/// Modules are related if one has this share of its work in common with the other…
const RELATED_SHARE: f32 = 0.5;
/// …and that is at least this share of the other's. A small module's few ops turn up in any large one.
const RELATED_SHARE_OF_LARGER: f32 = 0.02;

/// Two compilations held against each other. It keeps no reference to them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The stages that are compared.
    pub stages: Both<StageId>,
    /// A few words for each side that tell it from the other.
    pub labels: Both<String>,
    lineage: Lineage,
    changes: Both<TiVec<NodeId, Option<Change>>>,
    computations: Both<TiVec<CompId, Option<CompId>>>,
    /// The share of each side's work that the other does too; `None` if it has none.
    pub shared_work: Both<Option<f32>>,
    pub kernels: Both<u64>,
    /// For one run of the program.
    pub launches: Both<Total>,
    pub bytes: Both<Total>,
    /// Each is there if both sides have the files for it. The time is that of all kernels in one run, in µs.
    pub allocated: Option<Both<u64>>,
    pub measured: Option<Both<f64>>,
    /// How many kernels are the same on both sides.
    same: usize,
    pub differences: Vec<Difference>,
    pub decision: Option<Decision>,
}

impl Comparison {
    pub fn new(sides: Both<&Compilation>) -> Self {
        let finals = Both::try_from_fn(|side| sides[side].final_stage());
        let stages = finals.unwrap_or_else(|| Both::from_fn(|side| sides[side].after_pass()));
        let has_profiles = Side::BOTH.iter().all(|&side| sides[side].measurement.is_some());
        let measure = |groups: &[Both<Vec<NodeId>>]| {
            let time =
                |side| groups.iter().filter_map(|kernels| measured_micros(sides[side], &kernels[side])).sum();
            has_profiles.then(|| Both::from_fn(time))
        };
        let timelines = Both::from_fn(|side| stages[side].timeline());
        let matching = Matching::new(Both::from_fn(|side| Flow::of(timelines[side])));
        let kernels = Both::from_fn(|side| work::of_kernels(stages[side], &matching.flows[side]));
        let counterparts = pairing::counterparts(&matching, &kernels);
        let mut comparison = Self {
            stages: Both::from_fn(|side| stages[side].id()),
            labels: labels::labels(sides),
            lineage: Lineage::of_partners(&Both::from_fn(|side| {
                links::partners(timelines, &matching, &kernels, &counterparts, side)
            })),
            changes: Both::from_fn(|side| vec![None; timelines[side].program.instructions.len()].into()),
            computations: Both::from_fn(|side| links::computations(timelines, &matching, side)),
            shared_work: Both::from_fn(|side| matching.shared_work(side)),
            kernels: Both::from_fn(|side| kernels[side].len() as u64),
            launches: Both::from_fn(|side| stages[side].launches()),
            bytes: Both::from_fn(|side| stages[side].bytes_moved()),
            allocated: Both::try_from_fn(|side| {
                Some(sides[side].allocated.as_ref()?.memory.allocated_bytes())
            }),
            measured: measure(&[Both::from_fn(|side| kernels[side].iter().map(|it| it.node).collect())]),
            same: 0,
            differences: Vec::new(),
            decision: None,
        };
        let mut differences = Differences::default();
        for indices in pairing::groups(&counterparts) {
            let kernels =
                Both::from_fn(|side| indices[side].iter().map(|&index| &kernels[side][index]).collect());
            comparison.add(&KernelSet { timelines, matching: &matching, kernels }, &mut differences);
        }
        comparison.differences = differences.ranked(measure);
        if comparison.is_related()
            && !comparison.is_same()
            && let Some(replays) = Both::try_from_fn(|side| sides[side].replay())
        {
            let of_replays = if finals.is_some() {
                Matching::new(Both::from_fn(|side| Flow::of(replays[side])))
            } else {
                matching
            };
            comparison.decision = decision::first(&comparison, sides, replays, &of_replays);
        }
        comparison
    }

    fn add(&mut self, group: &KernelSet, differences: &mut Differences) {
        let change = group.change();
        for side in Side::BOTH {
            for kernel in &group.kernels[side] {
                self.changes[side][kernel.node] = Some(change);
            }
        }
        if change == Change::Same { self.same += 1 } else { differences.add(group, change) }
    }

    /// The timelines of the stages that are compared.
    pub fn timelines<'a>(&self, sides: Both<&'a Compilation>) -> Both<&'a Timeline> {
        Both::from_fn(|side| sides[side].stage(self.stages[side]).timeline())
    }

    /// The instruction of the other side that matches this one, or the fusion or library call that holds it.
    pub fn partner(&self, side: Side, node: NodeId) -> Option<NodeId> {
        let matches =
            if side == Side::A { self.lineage.successors(node) } else { self.lineage.sources(node) };
        Some(matches.first()?.node)
    }

    /// What became of a kernel of the end state; `None` for any other node.
    pub fn change(&self, side: Side, stage: StageId, node: NodeId) -> Option<Change> {
        if stage == self.stages[side] { self.changes[side][node] } else { None }
    }

    /// The computation of the other side that has most of this one's ops.
    pub fn partner_computation(&self, side: Side, computation: CompId) -> Option<CompId> {
        *self.computations[side].get(computation)?
    }

    /// A kernel of the top-ranked difference.
    pub fn top_difference(&self) -> Option<(Side, NodeId)> {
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
}
