//! Pass 6: gives each block an `x`, close to the blocks that it links to and to the centre line.

use super::BOX_WIDTH;
use super::arcs::{Arc, Lists, post_order};
use super::layers::Layers;
use crate::lists::Arrange;

/// The room between two boxes, between a box and a lane, and between two lanes.
pub const BOX_GAP: u32 = 24;
pub const LANE_MARGIN: u32 = 16;
const LANE_GAP: u32 = 10;

/// Rounds times blocks, and the least and most rounds.
const EFFORT: usize = 8_000;
const ROUNDS: (usize, usize) = (4, 24);
/// The pull of the centre line on a block, where a link's is 1.
const GRAVITY: f32 = 0.5;
/// How far from its centred place a block may push its way. Unchecked, blocks chase each other sideways.
const PLAY: i32 = 200;

/// The `x` of each vertex's centre, in whole pixels on both sides of 0.
pub fn assign(layers: &Layers, order: &[u32], blocks: &[u32]) -> Vec<i32> {
    let graph = Blocks::new(layers, order, blocks);
    let centred = graph.spread(&vec![0; graph.order.len()]);
    let mut xs = centred.clone();
    for _ in 0..(EFFORT / xs.len().max(1)).clamp(ROUNDS.0, ROUNDS.1) {
        graph.relax(&mut xs, &centred);
    }
    for _ in 0..2 {
        graph.straighten(&mut xs, i32::MAX);
    }
    blocks.iter().map(|&block| xs[block as usize]).collect()
}

/// The same with each vertex on its own, and no wider than the widest rank. Fewer edges are straight.
pub fn pack(layers: &Layers, order: &[u32]) -> Vec<i32> {
    let graph = Blocks::new(layers, order, &Vec::from_iter(0..order.len() as u32));
    let mut xs = graph.spread(&vec![0; order.len()]);
    let reach = xs.iter().map(|x| x.abs()).max().unwrap_or(0);
    for _ in 0..ROUNDS.0 {
        graph.straighten(&mut xs, reach);
    }
    xs
}

struct Blocks {
    /// Every block comes after those to its left.
    order: Vec<u32>,
    /// The neighbours on each side, weighted with the least distance between centres.
    left: Lists,
    right: Lists,
    /// The blocks at the other ends of a block's links.
    linked: Lists,
}

impl Blocks {
    fn new(layers: &Layers, order: &[u32], blocks: &[u32]) -> Blocks {
        let count = blocks.iter().max().map_or(0, |&last| last as usize + 1);
        let (mut beside, mut links) = (Vec::new(), Vec::new());
        let mut last_beside = vec![(u32::MAX, 0); count];
        for rank in 0..layers.depth() {
            for pair in order[layers.rank(rank)].windows(2) {
                let (from, to) = (blocks[pair[0] as usize], blocks[pair[1] as usize]);
                let weight = distance(layers, pair[0], pair[1]);
                if std::mem::replace(&mut last_beside[from as usize], (to, weight)) != (to, weight) {
                    beside.push(Arc { from, to, weight });
                }
            }
        }
        for (vertex, &from) in (0..).zip(blocks) {
            for to in
                layers.below[vertex].iter().map(|link| blocks[link.to as usize]).filter(|&to| to != from)
            {
                links.extend([Arc { from, to, weight: 1 }, Arc { from: to, to: from, weight: 1 }]);
            }
        }
        let left = Lists::incoming(count, &beside);
        Blocks {
            order: post_order(&left, count, &mut (0..count as u32)),
            left,
            right: Lists::outgoing(count, &beside),
            linked: Lists::outgoing(count, &links),
        }
    }

    /// The least `x` that the block's left neighbours allow.
    fn least(&self, block: u32, xs: &[i32]) -> i32 {
        self.left[block]
            .iter()
            .fold(i32::MIN, |least, link| least.max(xs[link.to as usize] + link.weight as i32))
    }

    /// The greatest `x` that its right neighbours allow.
    fn most(&self, block: u32, xs: &[i32]) -> i32 {
        self.right[block]
            .iter()
            .fold(i32::MAX, |most, link| most.min(xs[link.to as usize] - link.weight as i32))
    }

    /// Positions near the wanted ones at which nothing overlaps: the mean of pushing right and pushing left.
    fn spread(&self, wanted: &[i32]) -> Vec<i32> {
        let (mut rightwards, mut leftwards) = (wanted.to_vec(), wanted.to_vec());
        for (&first, &last) in self.order.iter().zip(self.order.iter().rev()) {
            rightwards[first as usize] = wanted[first as usize].max(self.least(first, &rightwards));
            leftwards[last as usize] = wanted[last as usize].min(self.most(last, &leftwards));
        }
        rightwards.iter().zip(leftwards).map(|(right, left)| (right + left) >> 1).collect()
    }

    /// Moves every block towards the mean of its links, pushing its neighbours along.
    fn relax(&self, xs: &mut Vec<i32>, centred: &[i32]) {
        let mut wanted = xs.clone();
        for block in 0..xs.len() as u32 {
            let links = &self.linked[block];
            let sum: f32 = links.iter().map(|link| xs[link.to as usize] as f32).sum();
            let mean = (sum / (links.len() as f32 + GRAVITY)) as i32;
            let start = centred[block as usize];
            wanted[block as usize] = ((xs[block as usize] + mean) / 2).clamp(start - PLAY, start + PLAY);
        }
        *xs = self.spread(&wanted);
    }

    /// Moves every block, as far as there is room, to the median of its links, which makes one vertical.
    /// No block goes further than `reach` from the centre line.
    fn straighten(&self, xs: &mut [i32], reach: i32) {
        let mut ends = Vec::new();
        for &block in self.order.iter().chain(self.order.iter().rev()) {
            ends.clear();
            // The offset keeps the order of signed numbers in the unsigned keys that all sorts here use.
            ends.extend(self.linked[block].iter().map(|link| xs[link.to as usize].abs_diff(i32::MIN) as u64));
            ends.arrange();
            let end = |index: usize| ends.get(index).map_or(0, |&key| i32::MIN.wrapping_add(key as i32));
            let median = 0.clamp(end(ends.len().saturating_sub(1) / 2), end(ends.len() / 2));
            xs[block as usize] =
                median.clamp(-reach, reach).max(self.least(block, xs)).min(self.most(block, xs));
        }
    }
}

/// The least distance between the centres of two neighbours.
pub fn distance(layers: &Layers, left: u32, right: u32) -> u32 {
    match (layers.is_box(left), layers.is_box(right)) {
        (true, true) => BOX_WIDTH as u32 + BOX_GAP,
        (false, false) => LANE_GAP,
        _ => BOX_WIDTH as u32 / 2 + LANE_MARGIN,
    }
}
