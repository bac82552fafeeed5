//! Pairs the ops whose histories differ: always the best candidate next, whose neighbours then become candidates.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hashes::{self, REACH, Surroundings};
use super::score::{self, ENOUGH, SAME_POSITION};
use super::{Matching, pair_by_key};
use crate::lineage::structure::flow::{OpId, Role};
use crate::lineage::structure::label::{UNKNOWN, mix};
use crate::lineage::{Both, Side};

/// Up to this many pairs of neighbours are all tried. Around a hub, only those with equal labels are.
const MOST_TRIED: usize = 64;
/// A feature that was common can be unique among what is left, so seeds are sought more than once.
const SEEDINGS: usize = 3;

/// Of equal scores, the earliest ops come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: i32,
    ops: Reverse<(OpId, OpId)>,
    /// The part of the score that comes from how the pair was found.
    bonus: i32,
}

struct Spread<'a> {
    matching: &'a mut Matching,
    surroundings: Both<Vec<Surroundings>>,
    candidates: BinaryHeap<Candidate>,
}

pub fn spread(matching: &mut Matching) {
    let surroundings = Both::from_fn(|side| hashes::surroundings(&matching.flows[side]));
    let mut spread = Spread { matching, surroundings, candidates: BinaryHeap::new() };
    for a in 0..spread.matching.partners.a.len() {
        if let Some(b) = spread.matching.partners.a[a] {
            spread.offer_neighbours(Both { a, b });
        }
    }
    for _ in 0..SEEDINGS {
        spread.offer_seeds();
        if spread.candidates.is_empty() {
            break;
        }
        spread.accept_best();
    }
}

impl Spread<'_> {
    fn is_open(&self, pair: Both<OpId>) -> bool {
        self.matching.partners.a[pair.a].is_none() && self.matching.partners.b[pair.b].is_none()
    }

    fn offer(&mut self, pair: Both<OpId>, bonus: i32) {
        let matching = &*self.matching;
        if self.is_open(pair) && score::may_pair(matching.op(Side::A, pair.a), matching.op(Side::B, pair.b)) {
            let score = score::score(matching, &self.surroundings, pair) + bonus;
            if score >= ENOUGH {
                self.candidates.push(Candidate { score, ops: Reverse((pair.a, pair.b)), bonus });
            }
        }
    }

    fn accept_best(&mut self) {
        while let Some(Candidate { score, ops: Reverse((a, b)), bonus }) = self.candidates.pop() {
            let pair = Both { a, b };
            if !self.is_open(pair) {
                continue;
            }
            // Pairs that were made since it was offered may speak against it.
            if score::score(self.matching, &self.surroundings, pair) + bonus < score {
                self.offer(pair, bonus);
            } else {
                self.matching.pair(pair);
                self.offer_neighbours(pair);
            }
        }
    }

    fn offer_neighbours(&mut self, pair: Both<OpId>) {
        let matching = &*self.matching;
        let ops = Both::from_fn(|side| matching.op(side, pair[side]));
        let mut offers = Vec::new();
        if ops.a.inputs.len() == ops.b.inputs.len() {
            let in_position = ops.a.inputs.iter().zip(&ops.b.inputs).map(|(&a, &b)| Both { a, b });
            offers.extend(in_position.filter(|&pair| self.is_open(pair)).map(|pair| (pair, SAME_POSITION)));
        }
        self.combine(Both::from_fn(|side| &ops[side].inputs[..]), &mut offers);
        if ops.a.role != Role::Literal {
            self.combine(Both::from_fn(|side| &ops[side].users[..]), &mut offers);
        }
        for (pair, bonus) in offers {
            self.offer(pair, bonus);
        }
    }

    /// Adds the pairs worth trying between two lists of neighbours.
    fn combine(&self, neighbours: Both<&[OpId]>, offers: &mut Vec<(Both<OpId>, i32)>) {
        let matching = &*self.matching;
        let open: Both<Vec<_>> = Both::from_fn(|side| {
            neighbours[side].iter().copied().filter(|&op| matching.partners[side][op].is_none()).collect()
        });
        if open.a.len().saturating_mul(open.b.len()) <= MOST_TRIED {
            return offers
                .extend(open.a.iter().flat_map(|&a| open.b.iter().map(move |&b| (Both { a, b }, 0))));
        }
        let key = |side, index: usize| Some(matching.op(side, open[side][index]).label.exact);
        let alike = pair_by_key(Both::from_fn(|side| open[side].len()), &key, true);
        offers.extend(alike.into_iter().map(|indices| (Both::from_fn(|side| open[side][indices[side]]), 0)));
    }

    /// Offers the ops that share a feature which no other open op has.
    fn offer_seeds(&mut self) {
        let matching = &*self.matching;
        let landmarks = Both::from_fn(|side| matching.landmarks(side));
        let features = |side, id: OpId| {
            let (label, around) = (&matching.op(side, id).label, &self.surroundings[side][id]);
            let (above, below) = (around.above[REACH - 1], around.below[REACH - 1]);
            let landmark = landmarks[side][id].map_or(UNKNOWN, |landmark| mix(&[landmark, around.below[0]]));
            [label.name, label.place, label.scope, label.exact, above, below, landmark]
        };
        let mut seeds = Vec::new();
        for feature in 0..FEATURES {
            let key = |side, id| {
                let features: [u64; FEATURES] = features(side, id);
                let label = &matching.op(side, id).label;
                let size = if feature < SIZELESS_FEATURES { 0 } else { label.elements };
                (features[feature] != UNKNOWN).then(|| mix(&[features[feature], label.outline, size]))
            };
            seeds.extend(matching.keyed_pairs(false, &key, false));
        }
        for pair in seeds {
            self.offer(pair, 0);
        }
    }
}

/// How many features make seeds, and how many of the first identify an op even if its size has changed.
const FEATURES: usize = 7;
const SIZELESS_FEATURES: usize = 2;
