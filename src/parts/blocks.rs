//! Divides instructions by the graph's structure alone: into repeated blocks, or else at its narrowest places.

use std::ops::Range;

use super::draft::{Drafts, LEAF_OPS};
use super::flow::Flow;
use super::ops::Ops;
use super::runs::{Run, runs};
use super::{PartKind, wording};
use crate::lists::accumulate;
use crate::program::{NodeId, Phase};

/// A cut after a tuple would part an op from its results, so a tuple counts as this many values.
const TUPLE_WIDTH: u32 = 16;
/// A cut can lie this many ops of the spine from where the other turns have it, since layouts add a bitcast or two.
const SLACK: usize = 2;
/// The bit of an anchor's label that says that a skip connection ends after it.
const SKIP: u64 = 1;
/// The fewest ops of a block that has no heavy op.
const LIGHT_BLOCK_OPS: usize = 8;
/// Large parts are cut into about this many pieces, which are then cut again.
const PIECES: usize = 8;

impl Drafts<'_> {
    /// Folds the blocks that repeat along the spine, and says whether there are any.
    pub fn divide_into_repeats(&mut self, parent: usize, flow: &Flow) -> bool {
        let mut folds = Spine::new(&self.ops, flow).folds(&self.ops);
        // What lies before or after all folds is no part by itself unless it computes.
        let is_idle = |nodes: &[NodeId]| !nodes.iter().any(|&node| self.ops[node].computes);
        if let Some(first) = folds.iter_mut().flatten().next()
            && is_idle(&flow.nodes[..*first])
        {
            *first = 0;
        }
        if let Some(last) = folds.iter_mut().flatten().next_back()
            && is_idle(&flow.nodes[*last..])
        {
            *last = flow.len();
        }
        let (mut done, mut numbered) = (0, 0);
        for cuts in &folds {
            self.add_block(parent, flow.nodes[done..cuts[0]].to_vec());
            let fold = self.add(parent, PartKind::Repeats, wording::fold(wording::BLOCK, cuts.len() - 1));
            self[fold].part.is_inferred = true;
            for pair in cuts.windows(2) {
                numbered += 1;
                let nodes = flow.nodes[pair[0]..pair[1]].to_vec();
                // A block of the backward pass reads what its forward block saved, and what earlier ones share.
                let is_backward = self[parent].part.phase == Phase::Backward && !self[parent].is_in_repeat;
                let forward =
                    if is_backward { self.last_instance_read(&nodes, Phase::Forward) } else { None };
                let name = forward.map_or_else(|| wording::block(numbered), |it| self[it].part.name.clone());
                let block = self.add(fold, PartKind::Block, name);
                self[block].nodes = nodes;
                done = pair[1];
            }
        }
        if !folds.is_empty() {
            self.add_block(parent, flow.nodes[done..].to_vec());
        }
        !folds.is_empty()
    }

    /// Cuts where the fewest values are in use, until the pieces are small enough.
    pub fn divide_at_narrows(&mut self, parent: usize, flow: &Flow) {
        let widths = widths(&self.ops, flow, u32::MAX);
        let counted: Vec<_> = (0..flow.len()).filter(|&place| self.ops[flow.nodes[place]].counts).collect();
        let largest = LEAF_OPS.max(2 * counted.len() / PIECES);
        let (mut pending, mut start, mut done) = (vec![counted.len()], 0, 0);
        while let Some(&end) = pending.last() {
            if end - start > largest {
                let (margin, middle) = ((end - start) / 5, (start + end) / 2);
                let cost = |&cut: &usize| (widths[counted[cut - 1] + 1], cut.abs_diff(middle));
                pending.extend((start + margin..end - margin).min_by_key(cost));
            } else {
                let cut = if end == counted.len() { flow.len() } else { counted[end - 1] + 1 };
                self.add_block(parent, flow.nodes[done..cut].to_vec());
                (start, done) = (end, cut);
                pending.pop();
            }
        }
    }
}

/// The activations that a cut before each place would cross. A use more than `reach` heavy ops later doesn't count.
fn widths(ops: &Ops, flow: &Flow, reach: u32) -> Vec<u32> {
    let mut is_counted = flow.activations(ops);
    flow.spine.iter().for_each(|&place| is_counted[place] = true);
    let mut last_uses: Vec<_> = (0..flow.len()).collect();
    let mut depth = 0;
    for place in 0..flow.len() {
        depth = depth.max(flow.depths[place]);
        for operand in flow.operands(place).filter(|&operand| depth - flow.depths[operand] <= reach) {
            last_uses[operand] = place;
        }
    }
    let (mut starts, mut ends) = (vec![0; flow.len() + 1], vec![0; flow.len() + 1]);
    for place in (0..flow.len()).filter(|&place| is_counted[place]) {
        let width = if ops[flow.nodes[place]].is_tuple { TUPLE_WIDTH } else { 1 };
        starts[place + 1] += width;
        ends[last_uses[place] + 1] += width;
    }
    // The input that the spine starts from is an activation too, and a residual connection keeps it in use.
    let inputs = flow.spine.first().map_or(&[][..], |&first| ops.program.operands(flow.nodes[first]));
    for input in inputs.iter().filter(|&&it| !ops[it].is_uniform).take(2) {
        let last_use = flow.nodes.iter().rposition(|&node| ops.program.operands(node).contains(input));
        starts[0] += 1;
        ends[last_use.map_or(0, |place| place + 1)] += 1;
    }
    accumulate(&mut starts);
    accumulate(&mut ends);
    // A cut that follows the preparation of a weight would part that from its user.
    let cost = |cut: usize| starts[cut] - ends[cut] + u32::from(cut > 0 && !is_counted[cut - 1]);
    (0..=flow.len()).map(cost).collect()
}

/// A spine as a sequence of anchors, which are its heavy ops or, if it has none, all that compute.
struct Spine<'a> {
    flow: &'a Flow,
    /// Indices of the flow's spine.
    anchors: Vec<usize>,
    is_heavy: bool,
}

impl<'a> Spine<'a> {
    fn new(ops: &Ops, flow: &'a Flow) -> Self {
        let op = |stop: usize| &ops[flow.nodes[flow.spine[stop]]];
        let is_heavy = flow.depths.iter().any(|&depth| depth > 0);
        let is_anchor = |&stop: &usize| if is_heavy { op(stop).is_heavy } else { op(stop).computes };
        Self { flow, anchors: (0..flow.spine.len()).filter(is_anchor).collect(), is_heavy }
    }

    /// Anchors are alike if they are the same kind of op, with as large a result, and a skip connection ends after
    /// both or neither. Without the last, the two convolutions of a residual block would be two blocks.
    fn labels(&self, ops: &Ops) -> Vec<u64> {
        let Self { flow, anchors, .. } = self;
        let mut labels = Vec::new();
        // For each op, how many anchors stand up to the earliest place where its value leaves the spine.
        let mut passed = vec![usize::MAX; flow.len()];
        let mut stop = 0;
        for (place, &node) in flow.nodes.iter().enumerate() {
            let is_on_spine = flow.spine.get(stop) == Some(&place);
            let is_anchor = is_on_spine && anchors.get(labels.len()) == Some(&stop);
            if is_anchor {
                let opcode = ops.program.instructions[node].opcode.index() as u64;
                labels.push((ops.elements(node).unwrap_or(0) ^ opcode.rotate_right(20)) << 1);
            }
            let earliest = flow.operands(place).map(|operand| passed[operand]).min().unwrap_or(usize::MAX);
            passed[place] = if is_on_spine { labels.len() } else { earliest };
            stop += usize::from(is_on_spine);
            if is_on_spine && !is_anchor && earliest < labels.len() {
                let last = labels.len() - 1;
                labels[last] |= SKIP;
            }
        }
        labels
    }

    /// For each fold, the places where its blocks start, and where the last one ends.
    fn folds(&self, ops: &Ops) -> Vec<Vec<usize>> {
        let is_wanted = |run: Run| {
            let place = |anchor: usize| self.flow.spine[self.anchors[anchor]];
            let size = place(run.start + run.period) - place(run.start);
            if self.is_heavy {
                run.turns() > 2 || run.period > 1
            } else {
                run.turns() > 2 && size >= LIGHT_BLOCK_OPS
            }
        };
        let labels = self.labels(ops);
        let runs = runs(&labels, &is_wanted);
        let Some(longest) = runs.iter().map(|run| run.period).max() else { return Vec::new() };
        let widths = widths(ops, self.flow, longest as u32 + 1);
        // From here on, a cut is the index of the stop that follows it.
        let widths: Vec<_> = self.flow.stops.iter().map(|&place| widths[place]).collect();
        let (mut folds, mut free) = (Vec::<Vec<usize>>::new(), 0);
        for (index, &run) in runs.iter().enumerate() {
            let room = free..runs.get(index + 1).map_or(labels.len(), |next| next.start);
            let starts = self.turns(extended(run, &labels, &room), room, &widths);
            let mut cuts = self.cuts(&starts, &widths);
            if !is_even(&cuts) {
                continue;
            }
            // Where two folds meet, they must agree on the cut.
            if let Some(previous) = folds.last()
                && starts[0] == free
            {
                cuts[0] = previous[previous.len() - 1];
            }
            free = starts[starts.len() - 1];
            folds.push(cuts);
        }
        folds.iter_mut().flatten().for_each(|cut| *cut = self.flow.stops[*cut]);
        folds
    }

    /// The cuts that lie between an anchor and the one before it.
    fn gap(&self, anchor: usize) -> Range<usize> {
        let start = anchor.checked_sub(1).map_or(0, |previous| self.anchors[previous] + 1);
        start..self.anchors.get(anchor).copied().unwrap_or(self.flow.spine.len()) + 1
    }

    /// The last of the narrowest cuts in a gap, so that an activation function stays with the product before it.
    fn narrowest(&self, anchor: usize, widths: &[u32]) -> usize {
        self.gap(anchor).rev().min_by_key(|&stop| widths[stop]).unwrap_or_default()
    }

    /// The first anchor of each turn of a run, and the one after the last turn. All lie within `room` or at its end.
    fn turns(&self, run: Run, room: Range<usize>, widths: &[u32]) -> Vec<usize> {
        let Run { start, end, period } = run;
        // A turn starts where the graph is narrowest. Of such places, one that leaves no part of a turn is best.
        let middle = start + (run.turns() - 1) / 2 * period;
        let cost = |&shift: &usize| {
            let anchor = middle + if shift == 0 { period } else { shift };
            (widths[self.narrowest(anchor, widths)], shift != 0 && shift != (end - start) % period)
        };
        let first = start + (0..period).min_by_key(cost).unwrap_or_default();
        let mut starts: Vec<_> = (first..=end).step_by(period).collect();
        // The compiler often merges or drops an op of the first or last layer, so half a turn counts as one.
        let is_turn = |anchors: usize| anchors > 1 && 2 * anchors >= period;
        if is_turn(first - start) {
            starts.insert(0, first.saturating_sub(period).max(room.start));
        }
        let last = starts.last().copied().unwrap_or(end);
        if is_turn(end - last) {
            starts.push((last + period).min(room.end));
        }
        starts
    }

    /// A cut before each of the anchors, as like the middle one as can be. That keeps a final norm out.
    fn cuts(&self, starts: &[usize], widths: &[u32]) -> Vec<usize> {
        let middle = starts[starts.len() / 2];
        let (model, cut) = (self.gap(middle), self.narrowest(middle, widths));
        let like_middle = |(index, &anchor): (usize, &usize)| {
            let gap = self.gap(anchor);
            let expected = if index == 0 {
                gap.end.saturating_sub(model.end - cut)
            } else {
                gap.start + cut - model.start
            };
            let slack = if index == 0 || index + 1 == starts.len() { SLACK } else { usize::MAX };
            let cost = |&stop: &usize| {
                let distance = stop.abs_diff(expected);
                (distance.max(slack), widths[stop].max(widths[cut]), distance)
            };
            gap.min_by_key(cost).unwrap_or_default()
        };
        starts.iter().enumerate().map(like_middle).collect()
    }
}

/// A run with the anchors on either side that differ only in a skip connection, as the first layer's may.
fn extended(Run { mut start, mut end, period }: Run, labels: &[u64], room: &Range<usize>) -> Run {
    let repeats = |anchor: usize| labels[anchor] | SKIP == labels[anchor + period] | SKIP;
    while start > room.start && repeats(start - 1) {
        start -= 1;
    }
    while end < room.end && repeats(end - period) {
        end += 1;
    }
    Run { start, end, period }
}

/// Whether the cuts make several blocks, most of about one length. Products of one size may also follow by chance.
fn is_even(cuts: &[usize]) -> bool {
    let lengths: Vec<_> = cuts.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let Some(&model) = lengths.get(lengths.len() / 2) else { return false };
    let alike = lengths.iter().filter(|&&length| 3 * length.abs_diff(model) <= model).count();
    alike >= 2 && 4 * alike >= 3 * lengths.len()
}
