//! Which kernels of the two sides belong together.
//!
//! Each kernel has one counterpart on the other side: the kernel that writes its result, or else holds most of its work.
//! Kernels that counterparts connect are a group. So a producer that was copied into a hundred users joins only one of
//! them, and the groups' bytes add up to the whole.

use super::work::Work;
use crate::lineage::structure::flow::Role;
use crate::lineage::structure::label::mix;
use crate::lineage::structure::{Key, Matching, pair_by_key};
use crate::lineage::{Both, Side};
use crate::lists::Arrange;

/// What a shared op counts towards a counterpart: if both kernels write it, if only the one in search does, or neither.
const BOTH_WRITE: usize = 1 << 24;
const ONE_WRITES: usize = 1 << 12;
const NONE_WRITES: usize = 1;
/// An op with more copies than this says nothing about where a kernel belongs.
const MOST_COPIES: usize = 16;

/// For each kernel, the index of its counterpart among the other side's.
pub type Counterparts = Both<Vec<Option<usize>>>;

struct Search<'a> {
    matching: &'a Matching,
    kernels: &'a Both<Vec<Work>>,
    /// For each op, the kernels that hold a copy, with one that writes it first.
    holders: Both<Vec<Vec<usize>>>,
    counterparts: Counterparts,
    /// Whether a kernel has a counterpart or is one.
    is_grouped: Both<Vec<bool>>,
}

pub fn counterparts(matching: &Matching, kernels: &Both<Vec<Work>>) -> Counterparts {
    let mut search = Search {
        matching,
        kernels,
        holders: Both::from_fn(|side| holders(&kernels[side], matching.partners[side].len())),
        counterparts: Both::from_fn(|side| vec![None; kernels[side].len()]),
        is_grouped: Both::from_fn(|side| vec![false; kernels[side].len()]),
    };
    search.by_equal_members();
    for side in Side::BOTH {
        search.by_shared_ops(side);
    }
    for side in Side::BOTH {
        search.by_replaced_ops(side);
    }
    search.by_place();
    search.counterparts
}

impl Search<'_> {
    fn pair(&mut self, side: Side, kernel: usize, counterpart: usize) {
        self.counterparts[side][kernel] = Some(counterpart);
        (self.is_grouped[side][kernel], self.is_grouped[side.other()][counterpart]) = (true, true);
    }

    /// Makes kernels that are in no group yet each other's counterparts, if their keys are equal.
    fn pair_by_key(&mut self, key: Key, in_order: bool) {
        let counts = Both::from_fn(|side| self.kernels[side].len());
        let key = |side, kernel| if self.is_grouped[side][kernel] { None } else { key(side, kernel) };
        for Both { a, b } in pair_by_key(counts, &key, in_order) {
            self.pair(Side::A, a, b);
            self.pair(Side::B, b, a);
        }
    }

    /// Equal kernels go first, so that two copies of one stay apart.
    fn by_equal_members(&mut self) {
        let (matching, kernels) = (self.matching, self.kernels);
        let members = |side, kernel: usize| {
            let ops = kernels[side][kernel].ops.iter();
            Some(ops.fold(0, |sum: u64, &op| sum.wrapping_add(mix(&[matching.identity(side, op)]))))
        };
        self.pair_by_key(&members, true);
    }

    fn by_shared_ops(&mut self, side: Side) {
        for (index, kernel) in self.kernels[side].iter().enumerate() {
            if let Some(counterpart) =
                self.counterparts[side][index].or_else(|| self.best_counterpart(side, kernel))
            {
                self.pair(side, index, counterpart);
            }
        }
    }

    fn best_counterpart(&self, side: Side, kernel: &Work) -> Option<usize> {
        let mut votes = Vec::new();
        for &op in &kernel.ops {
            let Some(other_op) = self.matching.counterpart(side, op) else { continue };
            let (holders, is_written) = (&self.holders[side.other()][other_op], kernel.writes(op));
            if is_written || self.matching.op(side, op).role == Role::Work && holders.len() <= MOST_COPIES {
                let weight =
                    |other: usize| match (is_written, self.kernels[side.other()][other].writes(other_op)) {
                        (true, true) => BOTH_WRITE,
                        (true, false) => ONE_WRITES,
                        (false, _) => NONE_WRITES,
                    };
                votes.extend(holders.iter().take(MOST_COPIES).map(|&other| (other as u64, weight(other))));
            }
        }
        votes.arrange();
        let total = |votes: &&[(u64, usize)]| votes.iter().map(|&(_, weight)| weight as u64).sum::<u64>();
        Some(votes.chunk_by(|x, y| x.0 == y.0).rev().max_by_key(total)?[0].0 as usize)
    }

    /// A library call whose work is only a part of a kernel has been split from that kernel.
    fn by_replaced_ops(&mut self, side: Side) {
        let replaced = self.matching.last_replaced(side);
        for (index, kernel) in self.kernels[side].iter().enumerate() {
            let counterpart =
                kernel.ops.iter().find_map(|&op| self.holders[side.other()][replaced[op]?].first());
            if !self.is_grouped[side][index]
                && let Some(&counterpart) = counterpart
            {
                self.pair(side, index, counterpart);
            }
        }
    }

    /// Kernels with no op in common still correspond if they make a value of one size in the same place.
    fn by_place(&mut self) {
        let (matching, kernels) = (self.matching, self.kernels);
        let landmarks = Both::from_fn(|side| matching.landmarks(side));
        let place = |side, kernel: usize| {
            let &output = kernels[side][kernel].outputs.first()?;
            let op = matching.op(side, output);
            Some(mix(&[landmarks[side][output]?, op.label.elements, u64::from(op.role == Role::Glue)]))
        };
        self.pair_by_key(&place, false);
    }
}

fn holders(kernels: &[Work], ops: usize) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); ops];
    for (index, kernel) in kernels.iter().enumerate() {
        for &op in &kernel.ops {
            let holders = &mut holders[op];
            holders.push(index);
            if kernel.writes(op) {
                let last = holders.len() - 1;
                holders.swap(0, last);
            }
        }
    }
    holders
}

/// The sets of kernels that counterparts connect, as indices, in A's order and then B's.
pub fn groups(counterparts: &Counterparts) -> Vec<Both<Vec<usize>>> {
    let offset = Both { a: 0, b: counterparts.a.len() };
    let mut leaders = Vec::from_iter(0..counterparts.a.len() + counterparts.b.len());
    let all = || {
        Side::BOTH.into_iter().flat_map(|side| (0..counterparts[side].len()).map(move |index| (side, index)))
    };
    for (side, index) in all() {
        let Some(counterpart) = counterparts[side][index] else { continue };
        let (x, y) = (
            leader(&mut leaders, offset[side] + index),
            leader(&mut leaders, offset[side.other()] + counterpart),
        );
        leaders[x.max(y)] = x.min(y);
    }
    let mut groups = vec![Both::<Vec<usize>>::default(); leaders.len()];
    for (side, index) in all() {
        groups[leader(&mut leaders, offset[side] + index)][side].push(index);
    }
    groups.retain(|group| !group.a.is_empty() || !group.b.is_empty());
    groups
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}
