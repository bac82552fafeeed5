//! The first decision that the two runs of the pass took differently.
//!
//! A decision is what finally happens to a producer. When it happens, and how often the producer was priced on the
//! way, leaves no trace in the result, so neither is compared. Nor is a decision that later passes make up for.

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::{Change, Comparison};
use crate::compilation::Compilation;
use crate::lineage::structure::Matching;
use crate::lineage::structure::flow::Role;
use crate::lineage::{Both, Side};
use crate::program::NodeId;
use crate::replay::{Replay, Round, RoundKind};

/// A producer that the two sides treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub producers: Both<Option<NodeId>>,
    /// How many producers that both sides have end differently. If none does, `producers` is one that a side
    /// lacks, with the fusion or library call that has its work there, if any.
    pub count: usize,
}

/// How a fused producer differs on the other side, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contrast {
    /// It is there too, and stays a kernel or is fused another way.
    OtherOutcome,
    MissingWork,
    MissingGlue,
}

struct Search<'a> {
    comparison: &'a Comparison,
    sides: Both<&'a Compilation>,
    replays: Both<&'a Replay>,
    matching: &'a Matching,
    holders: Both<TiVec<NodeId, NodeId>>,
}

/// Finds the most telling contrast that comes in the earliest round of either side.
pub fn first(
    comparison: &Comparison,
    sides: Both<&Compilation>,
    replays: Both<&Replay>,
    matching: &Matching,
) -> Option<Decision> {
    let holders = Both::from_fn(|side| replays[side].final_holders());
    let search = Search { comparison, sides, replays, matching, holders };
    let (mut first, mut count) = (None, 0);
    for side in Side::BOTH {
        for (index, round) in replays[side].rounds.iter().enumerate() {
            let Some((contrast, twin)) = search.contrast(side, round) else { continue };
            let is_shared = contrast == Contrast::OtherOutcome;
            count += usize::from(is_shared);
            if first.is_none_or(|(rank, _)| (contrast, index) < rank)
                && (is_shared || search.ends_differently(side, round.producer))
            {
                first = Some((
                    (contrast, index),
                    Both::from_fn(|it| if it == side { Some(round.producer) } else { twin }),
                ));
            }
        }
    }
    first.map(|(_, producers)| Decision { producers, count })
}

impl Search<'_> {
    fn ends_differently(&self, side: Side, node: NodeId) -> bool {
        let stage = self.comparison.stages[side];
        let kernels = self.sides[side].follow_all(self.holders[side][node], self.replays[side].stage, stage);
        kernels
            .into_iter()
            .filter_map(|kernel| self.comparison.change(side, stage, kernel))
            .any(|change| change != Change::Same)
    }

    /// How the round's producer differs on the other side, with the instruction that has its value there.
    fn contrast(&self, side: Side, round: &Round) -> Option<(Contrast, Option<NodeId>)> {
        let (matching, other_side) = (self.matching, side.other());
        let (replay, other) = (self.replays[side], self.replays[other_side]);
        if round.kind == RoundKind::Bitcast || !round.fusion_steps().contains(&replay.gone_at(round.producer))
        {
            return None;
        }
        let op = matching.flows[side].op_of[round.producer]?;
        let twin = matching.counterpart(side, op).map(|op| matching.op(other_side, op).outer);
        // What an earlier pass put into a fusion or a library call on one side is not this pass's to decide.
        let is_same_producer = |&twin: &NodeId| {
            matching.flows[other_side].op_of[twin] == matching.partners[side][op]
                && other.program.opcode(twin) == replay.program.opcode(round.producer)
        };
        let Some(twin) = twin.filter(is_same_producer) else {
            let is_work = matching.op(side, op).role == Role::Work;
            let contrast = if is_work { Contrast::MissingWork } else { Contrast::MissingGlue };
            return Some((contrast, twin));
        };
        let is_other_outcome = other.exists(twin, other.end())
            || round.kind == RoundKind::MultiOutput && other.output_of(twin).is_none();
        (is_other_outcome && self.ends_differently(other_side, twin))
            .then_some((Contrast::OtherOutcome, Some(twin)))
    }
}
