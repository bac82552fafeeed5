//! Which nodes a view lays out, and for how many steps that layout is kept.

use foldhash::HashSet;

use crate::analysis::{describe, narrate};
use crate::program::{CompId, NodeId};
use crate::replay::{Stage, Time, Timeline};
use crate::view::{Extent, Pane, Subject};

/// The gaps close when this share of the nodes is left.
const SHRINKAGE: f32 = 0.7;
/// A larger computation keeps one layout until its last step, so that seeking never waits for a new one.
const LARGEST_COMPACTED: usize = 3000;
/// How many levels a neighbourhood reaches up and down, and how many nodes it puts on one. So it fits the screen.
const LEVELS: usize = 5;
const ABREAST: usize = 3;
/// The most consumers of one round in a neighbourhood.
const CONSUMERS: usize = 4;
/// A node with more operands or users is a hub, whose other neighbours have little to do with the matter at hand.
const HUB: usize = 8;

/// All that a layout depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    pub who: Who,
    /// The layout holds the nodes that exist at `from`, and serves up to and including `until`.
    pub from: Time,
    pub until: Time,
    pub housekeeping: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Who {
    Nobody,
    Whole(CompId),
    /// In the compiler's order.
    Neighbourhood(CompId, Vec<NodeId>),
    Inside(NodeId),
}

impl Cast {
    pub fn of(subject: &Subject, pane: &Pane) -> Self {
        let timeline = subject.timeline();
        let (who, (from, until)) = match (pane.inside, pane.computation) {
            (Some(fusion), _) => {
                let time = timeline.last_seen(fusion, pane.step);
                let last_change = timeline.absorptions(fusion, time).last().map_or(0, |last| last.at);
                (Who::Inside(fusion), (last_change, last_change))
            }
            (None, None) => (Who::Nobody, (0, 0)),
            (None, Some(computation)) if pane.extent(subject) == Extent::Whole => {
                (Who::Whole(computation), epoch(timeline, computation, pane.step))
            }
            (None, Some(computation)) => {
                let (nodes, span) = neighbourhood(subject, pane, computation);
                (Who::Neighbourhood(computation, nodes), span)
            }
        };
        Self { who, from, until, housekeeping: pane.housekeeping }
    }

    pub fn covers(&self, time: Time) -> bool {
        !matches!(self.who, Who::Inside(_)) && (self.from..=self.until).contains(&time)
    }

    pub fn is_shown(&self, timeline: &Timeline, node: NodeId) -> bool {
        self.housekeeping || !describe::is_housekeeping(timeline, node)
    }
}

/// The span of steps around `time` in which no node of the whole computation moves.
fn epoch(timeline: &Timeline, computation: CompId, time: Time) -> (Time, Time) {
    let mut left = timeline.program.computations[computation].instructions.len();
    let mut starts = vec![0];
    let (mut at_last_start, is_compacted) = (left, left <= LARGEST_COMPACTED);
    let visits = || timeline.visits.iter().filter(|visit| visit.computation == computation);
    for visit in visits().filter(|_| is_compacted) {
        let first = timeline.rounds.partition_point(|round| round.start < visit.start);
        for round in timeline.rounds[first..].iter().take_while(|round| round.end < visit.end) {
            left -= usize::from(!timeline.exists(round.producer, round.end));
            if left as f32 <= SHRINKAGE * at_last_start as f32 {
                starts.push(round.end);
                at_last_start = left;
            }
        }
    }
    starts.push(visits().next_back().map_or(timeline.end(), |visit| visit.end));
    let next = starts.partition_point(|&start| start <= time);
    (starts[next - 1], starts.get(next).copied().unwrap_or(timeline.end()))
}

/// The nodes that the pane is about, most important first: its focus, or else what the step acts on.
pub fn leads(subject: &Subject, pane: &Pane) -> Vec<NodeId> {
    let (timeline, time) = (subject.timeline(), pane.step);
    let Some(computation) = pane.computation else { return Vec::new() };
    let is_here = |node: &NodeId| timeline.program.instructions[*node].computation == computation;
    if let Some(focus) = pane.focus.map(|node| subject.representative(node, time)).filter(is_here) {
        return vec![focus];
    }
    let is_at_stop = subject.stops.binary_search(&time).is_ok();
    let round =
        timeline.round_of(time).map(|index| &timeline.rounds[index]).filter(|round| is_here(&round.producer));
    match (round, timeline.effect(time).producer().filter(is_here)) {
        (Some(round), _) if is_at_stop || time <= round.fused => {
            let newest = (time.min(round.fused) - round.start - 1) as usize;
            let skipped = if is_at_stop { 0 } else { newest / CONSUMERS * CONSUMERS };
            narrate::consumers(timeline, round)
                .skip(skipped)
                .take(CONSUMERS)
                .chain([round.producer])
                .collect()
        }
        (_, Some(producer)) if !is_at_stop => vec![producer],
        _ => {
            // Look to where XLA acts next, or else at the result.
            let next = timeline.rounds.partition_point(|round| round.start < time);
            let next = timeline.rounds[next..].iter().map(|round| round.producer).find(is_here);
            let root = timeline.program.computations[computation].root;
            Vec::from_iter(next.or(root).or_else(|| timeline.nodes(computation, time).last()))
        }
    }
}

fn neighbourhood(subject: &Subject, pane: &Pane, computation: CompId) -> (Vec<NodeId>, (Time, Time)) {
    let timeline = subject.timeline();
    let leads = leads(subject, pane);
    let round = timeline.round_of(pane.step).map(|index| timeline.rounds[index]);
    let round = round.filter(|it| {
        pane.focus.is_none() && timeline.program.instructions[it.producer].computation == computation
    });
    let Some(round) = round else {
        let span = if timeline.stage == Stage::Matched {
            (pane.step, timeline.end())
        } else {
            (pane.step, pane.step)
        };
        return (around(timeline, leads, pane.step), span);
    };
    // A re-pricing step stays in its round's picture if it can.
    let of_round = around(timeline, self::leads(subject, &Pane { step: round.end, ..*pane }), round.start);
    let is_enough = leads.iter().all(|lead| of_round.contains(lead));
    (if is_enough { of_round } else { around(timeline, leads, round.start) }, (round.start, round.end))
}

/// The nodes nearest to `leads`, breadth first.
fn around(timeline: &Timeline, leads: Vec<NodeId>, time: Time) -> Vec<NodeId> {
    let mut seen = HashSet::default();
    let feeds_a_lead =
        |node| leads.iter().any(|&lead| timeline.operands(lead, time).any(|operand| operand == node));
    let levelled = leads.iter().map(|&node| (node, LEVELS - usize::from(feeds_a_lead(node))));
    let mut found: Vec<_> = levelled.filter(|&(node, _)| seen.insert(node)).collect();
    let mut abreast = [0; 2 * LEVELS + 1];
    found.iter().for_each(|&(_, level)| abreast[level] += 1);
    let mut next = 0;
    while let Some(&(node, level)) = found.get(next) {
        let is_lead = leads.contains(&node);
        for (links, level) in
            [(timeline.operand_links(node), level.wrapping_sub(1)), (timeline.user_links(node), level + 1)]
        {
            let linked = links.iter().filter(|link| link.exists_at(time)).map(|link| link.node);
            let near: Vec<_> =
                linked.filter(|&it| !timeline.program.is_scalar_constant(it)).take(HUB + 1).collect();
            let Some(count) = abreast.get_mut(level).filter(|_| is_lead || near.len() <= HUB) else {
                continue;
            };
            let room = (ABREAST + usize::from(is_lead)).saturating_sub(*count);
            for neighbour in near.into_iter().filter(|&it| seen.insert(it)).take(room) {
                found.push((neighbour, level));
                *count += 1;
            }
        }
        next += 1;
    }
    let mut found: Vec<_> = found.into_iter().map(|(node, _)| node).collect();
    // Constants take no room, since they become chips.
    let constants = found.iter().flat_map(|&node| timeline.operands(node, time));
    let constants: Vec<_> =
        constants.filter(|&it| timeline.program.is_scalar_constant(it) && seen.insert(it)).collect();
    found.extend(constants);
    found.sort_unstable();
    found
}
