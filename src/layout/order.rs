//! Pass 4: orders each rank from left to right, so that few links cross.

use super::arcs::{Lists, post_order, sort_key};
use super::layers::Layers;
use super::tracks;

/// Sweeps times vertices. Small graphs get many sweeps out of it, and large ones a single attempt.
const EFFORT: usize = 40_000;
const MOST_ATTEMPTS: usize = 24;
const SWEEPS_PER_ATTEMPT: (usize, usize) = (2, 8);
/// Barycentres are compared in this fraction of a slot.
const PRECISION: u32 = 64;
/// The first sweep of an attempt that starts from the best order so far moves barycentres by up to this.
const SHAKE: u32 = 2 * PRECISION;
/// The most places that a vertex moves in one round of swaps, which keeps wide ranks linear.
const FARTHEST_SWAP: usize = 32;

/// The vertices, rank by rank and from left to right.
///
/// The first two attempts start from depth-first searches, and the others shake up the best order so far.
pub fn arrange(layers: &Layers) -> Vec<u32> {
    let tracks = tracks::assign(layers);
    let affordable = EFFORT / layers.nodes.len().max(1);
    let sweeps = (affordable / 2).clamp(SWEEPS_PER_ATTEMPT.0, SWEEPS_PER_ATTEMPT.1);
    let mut best = Order::depth_first(layers, &tracks, true);
    let mut fewest = best.crossings();
    for attempt in 0..(affordable / sweeps).clamp(1, MOST_ATTEMPTS) {
        let mut order = if attempt == 1 { Order::depth_first(layers, &tracks, false) } else { best.clone() };
        for sweep in 0..sweeps {
            if fewest == 0 {
                return best.vertices;
            }
            let noise = if attempt >= 2 && sweep == 0 { SHAKE + attempt as u32 } else { 1 };
            order.sweep((sweep + attempt) % 2 == 0, noise);
            order.transpose(sweep % 4 >= 2);
            let crossings = order.crossings();
            if crossings < fewest {
                (best, fewest) = (order.clone(), crossings);
            }
        }
    }
    best.vertices
}

/// A fixed number for each vertex that looks random: Knuth's multiplicative hash.
fn scramble(vertex: u32) -> u32 {
    vertex.wrapping_mul(0x9E37_79B1) >> 8
}

#[derive(Clone)]
struct Order<'a> {
    layers: &'a Layers,
    /// The vertex in each slot.
    vertices: Vec<u32>,
    /// Each vertex's distance from the left end of its rank.
    places: Vec<u32>,
}

impl<'a> Order<'a> {
    /// The order in which a depth-first search finishes the vertices, which draws a tree without crossings.
    fn depth_first(layers: &'a Layers, tracks: &[u32], from_results: bool) -> Order<'a> {
        let count = layers.nodes.len();
        let (onwards, back) =
            if from_results { (&layers.above, &layers.below) } else { (&layers.below, &layers.above) };
        let mut roots = (0..count as u32).filter(|&vertex| back[vertex].is_empty());
        let finished = post_order(onwards, count, &mut roots);
        let mut keys = vec![0; count];
        for (index, &vertex) in (0..).zip(&finished) {
            keys[vertex as usize] = sort_key(tracks[vertex as usize], index);
        }
        let mut order = Order { layers, vertices: vec![0; count], places: vec![0; count] };
        for slots in (0..layers.depth()).map(|rank| layers.rank(rank)) {
            keys[slots.clone()].sort_unstable();
            for (place, &key) in keys[slots.clone()].iter().enumerate() {
                order.put(finished[key as u32 as usize], slots.start, place);
            }
        }
        order
    }

    fn put(&mut self, vertex: u32, first_slot: usize, place: usize) {
        self.vertices[first_slot + place] = vertex;
        self.places[vertex as usize] = place as u32;
    }

    /// Sorts each rank by the mean place of its neighbours in the rank before. A vertex without any stays.
    /// A number below `noise` is added to each mean.
    fn sweep(&mut self, down: bool, noise: u32) {
        let layers = self.layers;
        let behind = if down { &layers.above } else { &layers.below };
        let (mut keys, mut before) = (Vec::new(), Vec::new());
        for step in 1..layers.depth() {
            let slots = layers.rank(if down { step } else { layers.depth() - 1 - step });
            before.clear();
            before.extend_from_slice(&self.vertices[slots.clone()]);
            keys.clear();
            keys.extend((0..).zip(&before).filter_map(|(place, &v)| {
                Some(sort_key(self.barycentre(behind, v)? + scramble(v) % noise, place))
            }));
            if keys.is_sorted() {
                continue;
            }
            keys.sort_unstable();
            let movable = (0..before.len()).filter(|&place| !behind[before[place]].is_empty());
            for (place, &key) in movable.zip(&keys) {
                self.put(before[key as u32 as usize], slots.start, place);
            }
        }
    }

    fn barycentre(&self, links: &Lists, vertex: u32) -> Option<u32> {
        let (mut sum, mut weight) = (0, 0);
        for link in &links[vertex] {
            sum += u64::from(self.places[link.to as usize]) * u64::from(link.weight);
            weight += u64::from(link.weight);
        }
        Some((sum * u64::from(PRECISION)).checked_div(weight)? as u32)
    }

    /// Swaps neighbours where that saves crossings, or with `on_ties` costs none.
    fn transpose(&mut self, on_ties: bool) {
        for rank in 0..self.layers.depth() {
            let slots = self.layers.rank(rank);
            for start in 1..slots.len() {
                for place in (1..=start).rev().take(FARTHEST_SWAP) {
                    let (left, right) =
                        (self.vertices[slots.start + place - 1], self.vertices[slots.start + place]);
                    let gain = self.gain(&self.layers.above, left, right)
                        + self.gain(&self.layers.below, left, right);
                    if gain < 0 || (gain == 0 && !(on_ties && place == start)) {
                        break;
                    }
                    self.put(right, slots.start, place - 1);
                    self.put(left, slots.start, place);
                }
            }
        }
    }

    /// The crossings among `links` that swapping two neighbours would save.
    fn gain(&self, links: &Lists, left: u32, right: u32) -> i64 {
        let mut gain = 0;
        for first in &links[left] {
            for second in &links[right] {
                let side = self.places[first.to as usize].cmp(&self.places[second.to as usize]);
                gain += side as i64 * i64::from(first.weight) * i64::from(second.weight);
            }
        }
        gain
    }

    /// Counts with a Fenwick tree over the places of the rank above, numbered from the right.
    fn crossings(&self) -> u64 {
        let mut crossings = 0;
        let mut tree: Vec<u32> = Vec::new();
        for rank in 1..self.layers.depth() {
            let width = self.layers.rank(rank - 1).len();
            tree.clear();
            tree.resize(width + 1, 0);
            for &vertex in &self.vertices[self.layers.rank(rank)] {
                for link in &self.layers.above[vertex] {
                    let mut index = width - 1 - self.places[link.to as usize] as usize;
                    while index > 0 {
                        crossings += u64::from(tree[index]) * u64::from(link.weight);
                        index &= index - 1;
                    }
                }
                for link in &self.layers.above[vertex] {
                    let mut index = width - self.places[link.to as usize] as usize;
                    while index <= width {
                        tree[index] += link.weight;
                        index += index & index.wrapping_neg();
                    }
                }
            }
        }
        crossings
    }
}
