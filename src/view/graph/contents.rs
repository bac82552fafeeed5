//! Which nodes a graph holds, and for how many steps its layout is kept.

use foldhash::HashSet;

use crate::program::{CompId, NodeId};
use crate::replay::{Replay, StageId, Time, Timeline};

/// A whole computation is laid out again, to close the gaps, when this share of its nodes is left.
const SHRINKAGE: f32 = 0.7;
/// A larger computation keeps one layout until its last step, so that seeking never waits for a new one.
const LARGEST_COMPACTED: usize = 3000;
/// A node with more operands or users is a hub, whose other neighbours have little to do with the matter at hand.
const HUB: usize = 8;

/// All that a layout depends on. Graphs with equal contents share one.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub stage: StageId,
    pub boxes: Boxes,
    /// The layout holds the nodes that exist at `from`, and serves up to and including `until`.
    pub from: Time,
    pub until: Time,
    /// Whether ops such as deallocations are drawn.
    pub housekeeping: bool,
    /// How many boxes the layout may put side by side, if that is limited.
    pub most_abreast: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Boxes {
    None,
    Whole(CompId),
    /// Some nodes of a computation, in the compiler's order.
    Some(CompId, Vec<NodeId>),
    /// Those nodes of a computation that are in the focus.
    Focus(CompId, Vec<NodeId>),
    /// The inside of a fusion.
    Members(NodeId),
}

impl Contents {
    pub fn is_whole(&self) -> bool {
        matches!(self.boxes, Boxes::Whole(_))
    }

    pub fn is_focus(&self) -> bool {
        matches!(self.boxes, Boxes::Focus(..))
    }

    /// Whether both show the same computation or fusion, so that the picture can move from one to the other.
    pub fn is_same_place(&self, other: &Self) -> bool {
        self.stage == other.stage
            && match (&self.boxes, &other.boxes) {
                (Boxes::Whole(a) | Boxes::Some(a, _), Boxes::Whole(b) | Boxes::Some(b, _)) => a == b,
                (a, b) => a == b,
            }
    }
}

/// The span of steps in which no box of a whole computation moves, and which holds the step that leads to `step`.
pub fn whole_span(replay: &Replay, computation: CompId, step: Time) -> (Time, Time) {
    let visits = || replay.visits.iter().filter(|visit| visit.computation == computation);
    let mut left = replay.program.computations[computation].instructions.len();
    let (mut starts, mut left_at_start) = (vec![0], left);
    if left <= LARGEST_COMPACTED {
        for visit in visits() {
            let first = replay.rounds.partition_point(|round| round.start < visit.start);
            for round in replay.rounds[first..].iter().take_while(|round| round.end < visit.end) {
                left -= usize::from(!replay.exists(round.producer, round.end));
                if left as f32 <= SHRINKAGE * left_at_start as f32 {
                    starts.push(round.end);
                    left_at_start = left;
                }
            }
        }
    }
    starts.push(last_change(replay, computation));
    let next = starts.partition_point(|&start| start < step).max(1);
    (starts[next - 1], starts.get(next).copied().unwrap_or(replay.end()))
}

/// The step after which the pass leaves a computation as it is.
pub fn last_change(replay: &Replay, computation: CompId) -> Time {
    replay
        .visits
        .iter()
        .rfind(|visit| visit.computation == computation)
        .map_or(replay.end(), |visit| visit.end)
}

/// How far a neighbourhood reaches: its levels above and below the middle, and the nodes on each.
#[derive(Clone, Copy)]
pub struct Reach {
    pub levels: usize,
    pub abreast: usize,
}

/// `centres` and the nodes nearest to them, in the compiler's order.
pub fn neighbourhood(timeline: &Timeline, centres: &[NodeId], step: Time, reach: Reach) -> Vec<NodeId> {
    let program = &timeline.program;
    let feeds_a_centre =
        |node| centres.iter().any(|&it| timeline.operands(it, step).any(|operand| operand == node));
    let (mut seen, mut found) = (HashSet::default(), Vec::new());
    let mut abreast = vec![0; 2 * reach.levels + 2];
    for &node in centres.iter().filter(|&&node| seen.insert(node)) {
        let level = reach.levels + usize::from(!feeds_a_centre(node));
        found.push((node, level));
        abreast[level] += 1;
    }
    let mut next = 0;
    while let Some(&(node, level)) = found.get(next) {
        next += 1;
        let is_centre = centres.contains(&node);
        for (links, level) in
            [(timeline.operand_links(node), level.wrapping_sub(1)), (timeline.user_links(node), level + 1)]
        {
            let linked = links.iter().filter(|link| link.exists_at(step)).map(|link| link.node);
            let near: Vec<_> = linked.filter(|&it| !program.is_scalar_constant(it)).take(HUB + 1).collect();
            if level >= abreast.len() || !is_centre && near.len() > HUB {
                continue;
            }
            let room =
                (reach.abreast + usize::from(is_centre && reach.abreast > 2)).saturating_sub(abreast[level]);
            for neighbour in near.into_iter().filter(|&it| seen.insert(it)).take(room) {
                found.push((neighbour, level));
                abreast[level] += 1;
            }
        }
    }
    with_constants(timeline, found.into_iter().map(|(node, _)| node).collect(), step)
}

/// The nodes with their scalar constants, in the compiler's order. Those become chips, and so take no room.
pub fn with_constants(timeline: &Timeline, mut nodes: Vec<NodeId>, step: Time) -> Vec<NodeId> {
    let operands = nodes.iter().flat_map(|&node| timeline.operands(node, step));
    let constants: Vec<_> = operands.filter(|&it| timeline.program.is_scalar_constant(it)).collect();
    nodes.extend(constants);
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
