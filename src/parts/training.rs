//! Tells the passes of a training step apart: forward, rematerialised, backward and the optimiser's update.

use super::draft::Drafts;
use super::flow::Flow;
use super::ops::Ops;
use super::{PartKind, wording};
use crate::program::{Family, Kind, NodeId, Phase};

const FORWARD: u32 = 0;
const BACKWARD: u32 = 1;
const UPDATE: u32 = 2;

impl Drafts<'_> {
    /// Divides a whole computation into its passes, and says whether it has several.
    pub fn divide_into_passes(&mut self, parent: usize, flow: &Flow) -> bool {
        let ops = &self.ops;
        let loss = loss(ops, flow);
        let is_named = flow.nodes.iter().any(|&node| ops[node].stack.phase == Phase::Backward);
        let passes = if is_named {
            named_passes(ops, flow, loss)
        } else if ops.names_backward || !flow.nodes.iter().any(|&node| ops[node].stack.is_known) {
            inferred_passes(ops, flow, loss)
        } else {
            return false;
        };
        let last = passes.iter().copied().max().flatten().unwrap_or(FORWARD);
        let mut passes = flow.join_first_users(&passes, last);
        for place in (0..flow.len()).filter(|&place| ops[flow.nodes[place]].is_element) {
            passes[place] = flow.operands(place).next().map_or(passes[place], |tuple| passes[tuple]);
        }
        let Ok([forward, backward, update]) = <[_; 3]>::try_from(flow.split(&passes, 3)) else {
            return false;
        };
        let works = |nodes: &[NodeId]| nodes.iter().any(|&node| ops[node].computes);
        if !works(&forward) || !works(&backward) && !works(&update) {
            return false;
        }
        self.loss = self.loss.or(loss.map(|place| flow.nodes[place]));
        let first =
            self.add_pass(parent, if backward.is_empty() { Phase::Plain } else { Phase::Forward }, forward);
        self[first].is_open = true;
        self[first].part.is_inferred = !is_named;
        if !backward.is_empty() {
            let second = self.add_pass(parent, Phase::Backward, backward);
            self[second].part.is_inferred = !is_named;
        }
        if !update.is_empty() {
            let third = self.add(parent, PartKind::Block, wording::OPTIMISER.to_owned());
            (self[third].nodes, self[third].is_in_update) = (update, true);
        }
        true
    }

    /// Sets apart the forward work that a backward part does again, and says whether it has both kinds.
    pub fn divide_off_rematerialised(&mut self, parent: usize, flow: &Flow) -> bool {
        let has_phase = |node: NodeId, phase| self.ops[node].computes && self.ops[node].stack.phase == phase;
        let is_again = flow.marks(&|node| has_phase(node, Phase::Rematerialised));
        if self[parent].part.phase != Phase::Backward || !is_again.contains(&true) {
            return false;
        }
        // The slices of saved values and weights are named as backward work, but come first.
        let mut feeds_again = is_again.clone();
        flow.spread_up(&mut feeds_again);
        let mut is_late = flow.marks(&|node| self.ops[node].is_heavy && has_phase(node, Phase::Backward));
        flow.spread_down(&mut is_late);
        let stated = |place: usize| {
            let is_early = feeds_again[place] && !is_late[place];
            let is_backward = has_phase(flow.nodes[place], Phase::Backward) && !is_early;
            (is_backward || is_again[place]).then_some(u32::from(is_backward))
        };
        if !(0..flow.len()).any(|place| stated(place) == Some(1)) {
            return false;
        }
        let groups = flow.join_first_users(&(0..flow.len()).map(stated).collect::<Vec<_>>(), 1);
        for (nodes, phase) in flow.split(&groups, 2).into_iter().zip([Phase::Rematerialised, Phase::Backward])
        {
            let pass = self.add_pass(parent, phase, nodes);
            self[pass].is_open = phase == Phase::Backward;
        }
        true
    }

    fn add_pass(&mut self, parent: usize, phase: Phase, nodes: Vec<NodeId>) -> usize {
        let pass = self.add(parent, PartKind::Phase, wording::pass(phase).to_owned());
        (self[pass].part.phase, self[pass].nodes) = (phase, nodes);
        pass
    }
}

/// Whether an op at this depth lies about halfway along the heavy ops. The way back is as long as the way there.
fn is_halfway(depth: u32, deepest: u32) -> bool {
    depth > 0 && depth >= deepest / 4 && depth <= deepest - deepest.div_ceil(3)
}

/// The deepest scalar result that lies halfway.
fn loss(ops: &Ops, flow: &Flow) -> Option<usize> {
    let deepest = flow.depths.iter().copied().max()?;
    let is_loss = |&place: &usize| {
        let node = flow.nodes[place];
        ops[node].is_result
            && is_halfway(flow.depths[place], deepest)
            && ops.elements(node) == Some(1)
            && ops.program.element_type(node).contains('f')
    };
    (0..flow.len()).rev().filter(is_loss).max_by_key(|&place| flow.depths[place])
}

/// The deepest heavy op that is the first to use some weight, if it lies halfway. The backward pass uses no new one.
fn last_layer(ops: &Ops, flow: &Flow) -> Option<usize> {
    let mut first_uses: Vec<Option<usize>> = vec![None; flow.len()];
    for place in (0..flow.len()).rev() {
        let own = if ops[flow.nodes[place]].is_heavy { Some(place) } else { first_uses[place] };
        for operand in flow.operands(place).filter(|&operand| flow.depths[operand] == 0) {
            first_uses[operand] =
                own.into_iter().chain(first_uses[operand]).min_by_key(|&it| flow.depths[it]);
        }
    }
    let weights = (0..flow.len()).filter(|&place| is_weight(ops, flow.nodes[place]));
    let last = weights.filter_map(|place| first_uses[place]).max_by_key(|&it| flow.depths[it])?;
    is_halfway(flow.depths[last], flow.depths.iter().copied().max()?).then_some(last)
}

fn is_weight(ops: &Ops, node: NodeId) -> bool {
    matches!(ops.program.instructions[node].kind, Kind::Parameter(_)) && !ops[node].is_uniform
}

/// The pass of each op, by the name stacks. Ops that only prepare values have none, and go with their users.
fn named_passes(ops: &Ops, flow: &Flow, loss: Option<usize>) -> Vec<Option<u32>> {
    let phase = |node: NodeId| if ops[node].computes { ops[node].stack.phase } else { Phase::Plain };
    // An op that both passes compute is kept once, under either name. What the loss or a forward product needs is
    // forward.
    let mut is_needed = flow.marks(&|node| phase(node) == Phase::Forward && ops[node].is_heavy);
    if let Some(loss) = loss {
        is_needed[loss] = true;
    }
    flow.spread_up(&mut is_needed);
    let mut is_late = flow.marks(&|node| phase(node) > Phase::Forward);
    is_late.iter_mut().zip(&is_needed).for_each(|(late, needed)| *late &= !needed);
    let mut feeds_backward = is_late.clone();
    flow.spread_up(&mut feeds_backward);
    flow.spread_down(&mut is_late);
    let mut is_early = flow.marks(&|node| phase(node) == Phase::Forward);
    flow.spread_down(&mut is_early);
    let pass = |place: usize| {
        if is_late[place] {
            Some(if feeds_backward[place] { BACKWARD } else { UPDATE })
        } else {
            let prepares_backward = feeds_backward[place] && phase(flow.nodes[place]) == Phase::Plain;
            (is_early[place] && !prepares_backward || is_needed[place]).then_some(FORWARD)
        }
    };
    (0..flow.len()).map(pass).collect()
}

/// The forward pass is what the loss needs, and the backward pass is all else up to the update.
fn inferred_passes(ops: &Ops, flow: &Flow, loss: Option<usize>) -> Vec<Option<u32>> {
    let is_update = update(ops, flow);
    let turn = if loss.is_none() && is_update.contains(&true) { last_layer(ops, flow) } else { loss };
    let Some(turn) = turn else {
        // A loop that sums gradients hides both passes. Without one, the update is that of a cache.
        let mut heavy = flow.nodes.iter().filter(|&&node| ops[node].is_heavy);
        let is_training = ops.names_backward || heavy.all(|&node| ops[node].has_bodies);
        let pass = |place: usize| {
            if is_update[place] && is_training {
                Some(UPDATE)
            } else {
                (flow.depths[place] > 0).then_some(FORWARD)
            }
        };
        return (0..flow.len()).map(pass).collect();
    };
    let mut is_forward = vec![false; flow.len()];
    is_forward[turn] = true;
    flow.spread_up(&mut is_forward);
    let mut is_backward: Vec<_> =
        (0..flow.len()).map(|it| ops[flow.nodes[it]].is_heavy && !is_forward[it]).collect();
    flow.spread_up(&mut is_backward);
    (0..flow.len()).for_each(|place| is_backward[place] &= !is_forward[place] && flow.depths[place] > 0);
    flow.spread_down(&mut is_backward);
    let pass = |place: usize| {
        if is_update[place] && !is_forward[place] {
            Some(UPDATE)
        } else if is_backward[place] {
            Some(BACKWARD)
        } else {
            (is_forward[place] || flow.depths[place] > 0).then_some(FORWARD)
        }
    };
    (0..flow.len()).map(pass).collect()
}

/// The ops that make results from parameters and gradients, element by element, and all else that reads those.
/// A residual connection looks like the update of one parameter, so it takes several.
fn update(ops: &Ops, flow: &Flow) -> Vec<bool> {
    let mut feeds_heavy = flow.marks(&|node| ops[node].is_heavy);
    flow.spread_up(&mut feeds_heavy);

    let is_elementwise = |place: usize| {
        let node = flow.nodes[place];
        let fits = |&it: &NodeId| ops[it].is_uniform || ops.elements(it) == ops.elements(node);
        let family = ops.program.instructions[node].family;
        !feeds_heavy[place]
            && ops[node].counts
            && !ops[node].is_uniform
            && !matches!(family, Family::Indexing | Family::Collective)
            && (!ops[node].is_element || flow.operands(place).all(|tuple| !feeds_heavy[tuple]))
            && ops.program.operands(node).iter().all(fits)
    };
    let is_elementwise: Vec<_> = (0..flow.len()).map(is_elementwise).collect();
    // The parameter that each op is made from, element by element.
    let mut sources = vec![None; flow.len()];
    for (place, &node) in flow.nodes.iter().enumerate() {
        if is_weight(ops, node) {
            sources[place] = Some(place);
        } else if is_elementwise[place] || flow.depths[place] == 0 && !ops[node].computes {
            let fits = |&it: &usize| ops.elements(flow.nodes[it]) == ops.elements(node);
            sources[place] = flow.operands(place).filter(fits).find_map(|operand| sources[operand]);
        }
    }
    let updates =
        |place: usize| ops[flow.nodes[place]].is_result && flow.depths[place] > 0 && sources[place].is_some();
    let mut is_read: Vec<_> = (0..flow.len()).map(updates).collect();
    let mut updated = (0..flow.len()).filter(|&place| is_read[place]).map(|place| sources[place]);
    if updated.next().is_none_or(|first| updated.all(|other| other == first)) {
        return vec![false; flow.len()];
    }
    for place in (0..flow.len()).rev() {
        if is_read[place] && is_elementwise[place] {
            flow.operands(place).for_each(|it| is_read[it] |= !ops[flow.nodes[it]].is_uniform);
        }
    }
    let reads = |place: usize| !feeds_heavy[place] && flow.operands(place).any(|operand| is_read[operand]);
    let mut is_update: Vec<_> = (0..flow.len()).map(reads).collect();
    flow.spread_down(&mut is_update);
    is_update
}
