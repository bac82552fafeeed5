//! Divides work that is done side by side, as an optimiser updates each parameter by itself.

use super::draft::Drafts;
use super::flow::Flow;
use super::ops::Ops;
use super::{PartKind, wording};
use crate::lists::{Ordered, ranked};
use crate::program::{NodeId, Phase};

/// Strands of one shape are folded only if more than this many have no layer.
const CROWDED: usize = 20;
/// The fewest instructions of an average strand.
const STRAND_NODES: usize = 2;

/// What a value is made from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Scalars,
    /// The strand that holds this place.
    Strand(usize),
    /// It is a sum over strands, or is made from one.
    Several,
}

impl Drafts<'_> {
    /// Says whether the flow falls into strands that share nothing but scalars.
    pub fn divide_into_strands(&mut self, parent: usize, flow: &Flow) -> bool {
        let sources = sources(&self.ops, flow);
        // Clipping needs the norm of all gradients before it updates any parameter.
        let mut is_early = vec![false; flow.len()];
        for place in (0..flow.len()).filter(|&place| matches!(sources[place], Source::Strand(_))) {
            flow.operands(place).for_each(|operand| is_early[operand] |= sources[operand] == Source::Several);
        }
        if is_early.contains(&true) && self[parent].is_in_update {
            flow.spread_up(&mut is_early);
            let groups: Vec<_> = is_early.iter().map(|&is_early| u32::from(!is_early)).collect();
            for (nodes, name) in flow.split(&groups, 2).into_iter().zip([wording::NORM, wording::UPDATE]) {
                let stage = self.add(parent, PartKind::Block, name.to_owned());
                (self[stage].nodes, self[stage].is_open) = (nodes, name == wording::UPDATE);
            }
            return true;
        }
        let (mut strands, mut scalars, mut totals) =
            (Ordered::<u32, Vec<_>>::default(), Vec::new(), Vec::new());
        let mut is_needed = flow.marks(&|node| !self.ops[node].is_uniform);
        flow.spread_up(&mut is_needed);
        for (place, &node) in flow.nodes.iter().enumerate() {
            match sources[place] {
                Source::Strand(first) => strands.entry(first as u32).or_default().push(node),
                _ if is_needed[place] => scalars.push(node),
                _ => totals.push(node),
            }
        }
        let sizes = || strands.values().map(Vec::len);
        let total: usize = sizes().sum();
        if strands.len() < 2
            || sizes().any(|size| 3 * size > 2 * total)
            || total < STRAND_NODES * strands.len()
        {
            return false;
        }
        self.add_named_block(parent, wording::SCALARS, scalars);
        self.add_strands(parent, strands.into_values().collect());
        self.add_named_block(parent, wording::TOTALS, totals);
        true
    }

    /// Folds the strands by the layer that gives their gradient.
    fn add_strands(&mut self, parent: usize, strands: Vec<Vec<NodeId>>) {
        let layer = |nodes: &[NodeId]| {
            if self[parent].is_in_repeat {
                return None;
            }
            self.last_instance_read(nodes, Phase::Backward)
                .or_else(|| self.last_instance_read(nodes, Phase::Plain))
        };
        let strands = strands.into_iter().map(|nodes| (layer(&nodes).unwrap_or(0), nodes)).collect();
        // The backward pass meets the layers last to first.
        let strands: Vec<(usize, Vec<NodeId>)> = ranked(strands, |strand| strand.0 as f64);
        let folds: Vec<_> = strands.iter().map(|strand| self[strand.0].parent).collect();
        let (mut rest, mut start) = (Vec::new(), 0);
        for same in folds.chunk_by(|a, b| a == b) {
            let strands = &strands[start..start + same.len()];
            start += same.len();
            let layers: Vec<_> = strands.chunk_by(|a, b| a.0 == b.0).collect();
            if layers.len() < 2 {
                rest.extend(strands.iter().map(|strand| strand.1.clone()));
                continue;
            }
            let name = wording::fold(wording::unfolded(&self[same[0]].part.name), layers.len());
            let fold = self.add(parent, PartKind::Repeats, name);
            self[fold].part.is_inferred = true;
            for layer in layers {
                let block = self.add(fold, PartKind::Block, self[layer[0].0].part.name.clone());
                let nodes: Vec<_> = layer.iter().flat_map(|strand| &strand.1).copied().collect();
                // The update may read a gradient through an op that went with the norm.
                nodes.iter().for_each(|&node| self.ops[node].instance = layer[0].0 as u32);
                self[block].nodes = nodes;
            }
        }
        self.add_lone_strands(parent, rest);
    }

    fn add_lone_strands(&mut self, parent: usize, mut strands: Vec<Vec<NodeId>>) {
        let names = wording::strands(&self.ops, &strands);
        let is_crowded = strands.len() > CROWDED;
        let shapes: Vec<_> = strands.iter().map(|nodes| wording::strand_shape(&self.ops, nodes)).collect();
        let mut by_shape = Ordered::<u32, Vec<usize>>::default();
        for (index, shape) in shapes.iter().enumerate() {
            by_shape.entry(if is_crowded { shape.0 } else { index as u32 }).or_default().push(index);
        }
        for alike in by_shape.into_values() {
            let mut holder = parent;
            if alike.len() > 2 {
                let name = wording::fold(&self.ops.program.shape_label(shapes[alike[0]]), alike.len());
                holder = self.add(parent, PartKind::Repeats, name);
                self[holder].part.is_inferred = true;
            }
            for index in alike {
                self.add_named_block(holder, &names[index], std::mem::take(&mut strands[index]));
            }
        }
    }
}

/// Ops that pass each other arrays are one strand, and so are the scalars that are made from that strand alone.
fn sources(ops: &Ops, flow: &Flow) -> Vec<Source> {
    let is_array = flow.marks(&|node| !ops[node].is_uniform);
    let mut firsts = Firsts((0..flow.len()).collect());
    for place in (0..flow.len()).filter(|&place| is_array[place]) {
        flow.operands(place)
            .filter(|&operand| is_array[operand])
            .for_each(|operand| firsts.join(place, operand));
    }
    let mut sources = Vec::with_capacity(flow.len());
    for (place, &is_array) in is_array.iter().enumerate() {
        let mut source = if is_array { Source::Strand(place) } else { Source::Scalars };
        for operand in flow.operands(place) {
            match (source, sources[operand]) {
                (Source::Strand(own), Source::Strand(other)) if is_array => firsts.join(own, other),
                (Source::Strand(own), Source::Strand(other)) if firsts.of(own) == firsts.of(other) => {}
                (Source::Scalars, other) => source = other,
                (_, other) if other != Source::Scalars && !is_array => source = Source::Several,
                _ => {}
            }
        }
        sources.push(source);
    }
    for source in &mut sources {
        if let Source::Strand(place) = source {
            *place = firsts.of(*place);
        }
    }
    sources
}

/// Sets of places, each known by its first.
struct Firsts(Vec<usize>);

impl Firsts {
    fn of(&mut self, mut place: usize) -> usize {
        while self.0[place] != place {
            self.0[place] = self.0[self.0[place]];
            place = self.0[place];
        }
        place
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.of(one), self.of(other));
        self.0[one.max(other)] = one.min(other);
    }
}
