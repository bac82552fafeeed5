//! Which op of one compilation is which op of another, going by structure alone.
//!
//! Ops with the same history are paired at once. From there and from rare features, pairs spread along the
//! edges, the best supported first. Glue comes last, placed by the ops around it.

pub mod flow;
mod hashes;
pub mod label;
mod replaced;
mod score;
mod spread;

use self::flow::{Flow, Op, OpId, Role};
use self::label::mix;
use super::{Both, Side};
use crate::lists::Arrange;

/// Two flows, and the pairs between them.
pub struct Matching {
    pub flows: Both<Flow>,
    pub partners: Both<Vec<Option<OpId>>>,
    /// For an op without a partner, the op of the other side that does its work along with its own.
    pub stand_ins: Both<Vec<Option<OpId>>>,
}

/// Gives an op a hash to be paired by, if it takes part.
pub type Key<'a> = &'a dyn Fn(Side, OpId) -> Option<u64>;

/// Pairs items that have equal keys. With `in_order`, a key may come many times; otherwise once on each side.
pub fn pair_by_key(counts: Both<usize>, key: Key, in_order: bool) -> Vec<Both<usize>> {
    let mut keyed: Vec<(u64, usize)> = Vec::new();
    for (side, offset) in [(Side::A, 0), (Side::B, counts.a)] {
        keyed.extend((0..counts[side]).filter_map(|item| Some((key(side, item)?, offset + item))));
    }
    keyed.arrange();
    let mut pairs = Vec::new();
    for alike in keyed.chunk_by(|x, y| x.0 == y.0).filter(|alike| in_order || alike.len() == 2) {
        let (a, b) = alike.split_at(alike.partition_point(|&(_, item)| item < counts.a));
        pairs.extend(a.iter().zip(b).map(|(a, b)| Both { a: a.1, b: b.1 - counts.a }));
    }
    pairs
}

impl Matching {
    pub fn new(flows: Both<Flow>) -> Self {
        let partners = Both::from_fn(|side| vec![None; flows[side].ops.len()]);
        let mut matching = Self { flows, stand_ins: partners.clone(), partners };
        matching.pair_equal_histories();
        spread::spread(&mut matching);
        for side in Side::BOTH {
            replaced::find_stand_ins(&mut matching, side);
        }
        matching.pair_glue();
        for side in Side::BOTH {
            replaced::extend_to_glue(&mut matching, side);
        }
        matching
    }

    pub fn op(&self, side: Side, op: OpId) -> &Op {
        &self.flows[side].ops[op]
    }

    /// The op's partner, or failing that its stand-in.
    pub fn counterpart(&self, side: Side, op: OpId) -> Option<OpId> {
        self.partners[side][op].or(self.stand_ins[side][op])
    }

    /// A number that an op shares with its partner alone.
    pub fn identity(&self, side: Side, op: OpId) -> u64 {
        match (side, self.partners[side][op]) {
            (Side::A, _) => op as u64,
            (Side::B, Some(partner)) => partner as u64,
            (Side::B, None) => !(op as u64),
        }
    }

    /// For each op, the identity of the latest paired op above it. It places ops that have no partner.
    pub fn landmarks(&self, side: Side) -> Vec<Option<u64>> {
        let mut landmarks: Vec<Option<u64>> = Vec::new();
        for op in &self.flows[side].ops {
            let landmark = |&operand: &OpId| match (self.op(side, operand).role, self.partners[side][operand])
            {
                (Role::Literal | Role::Glue, _) | (_, None) => landmarks[operand],
                _ => Some(self.identity(side, operand)),
            };
            landmarks.push(op.operands.iter().filter_map(landmark).max());
        }
        landmarks
    }

    /// For each op of `side` that is a stand-in, the last op of the other side that it stands in for.
    pub fn last_replaced(&self, side: Side) -> Vec<Option<OpId>> {
        let mut last = vec![None; self.partners[side].len()];
        for (op, stand_in) in self.stand_ins[side.other()].iter().enumerate() {
            if let Some(stand_in) = *stand_in
                && self.op(side.other(), op).role == Role::Work
            {
                last[stand_in] = Some(op);
            }
        }
        last
    }

    /// The share of a side's work that the other side does too; `None` if it has none.
    pub fn shared_work(&self, side: Side) -> Option<f32> {
        let (mut work, mut shared) = (0, 0);
        let replaced = self.last_replaced(side);
        for (id, _) in self.flows[side].ops.iter().enumerate().filter(|(_, op)| op.role == Role::Work) {
            work += 1;
            shared += usize::from(self.counterpart(side, id).or(replaced[id]).is_some());
        }
        (work > 0).then(|| shared as f32 / work as f32)
    }

    fn pair(&mut self, Both { a, b }: Both<OpId>) {
        (self.partners.a[a], self.partners.b[b]) = (Some(b), Some(a));
    }

    /// The pairs that a key gives among the ops without a partner: glue alone, or all but glue.
    fn keyed_pairs(&self, of_glue: bool, key: Key, in_order: bool) -> Vec<Both<OpId>> {
        let is_open = |side: Side, op: OpId| {
            self.partners[side][op].is_none() && (self.op(side, op).role == Role::Glue) == of_glue
        };
        let counts = Both::from_fn(|side| self.partners[side].len());
        pair_by_key(counts, &|side, op| if is_open(side, op) { key(side, op) } else { None }, in_order)
    }

    fn pair_all(&mut self, pairs: Vec<Both<OpId>>) {
        for pair in pairs {
            self.pair(pair);
        }
    }

    /// Pairs ops that compute the same from the same parameters. Equal loop bodies are told apart by what uses them.
    fn pair_equal_histories(&mut self) {
        let histories = Both::from_fn(|side| hashes::histories(&self.flows[side]));
        let futures = Both::from_fn(|side| hashes::futures(&self.flows[side], &histories[side]));
        self.pair_all(self.keyed_pairs(false, &|side, op| Some(futures[side][op]), true));
        self.pair_all(self.keyed_pairs(false, &|side, op| Some(histories[side][op]), false));
    }

    /// The identity of an op, or of the library op that stands in for it.
    fn joint_identity(&self, side: Side, op: OpId) -> u64 {
        self.stand_ins[side][op].map_or(self.identity(side, op), |it| self.identity(side.other(), it))
    }

    /// For glue, the lowest identity among the ops that it leads to.
    fn sinks(&self, side: Side) -> Vec<u64> {
        let ops = &self.flows[side].ops;
        let mut sinks = vec![u64::MAX; ops.len()];
        for (id, op) in ops.iter().enumerate().rev() {
            let sink = if op.role == Role::Glue { sinks[id] } else { self.joint_identity(side, id) };
            for &operand in &op.operands {
                sinks[operand] = sinks[operand].min(sink);
            }
        }
        sinks
    }

    /// Pairs glue on one source: equal chains, then like ops that lead to the same place, then any like ops.
    fn pair_glue(&mut self) {
        let sinks = Both::from_fn(|side| self.sinks(side));
        for pass in 0..3 {
            let key = |side, id| {
                let op = self.op(side, id);
                let (source, like) = (self.joint_identity(side, op.source), op.label.operation);
                Some(match pass {
                    0 => mix(&[source, op.path]),
                    1 => mix(&[source, like, sinks[side][id]]),
                    _ => mix(&[source, like, op.label.elements]),
                })
            };
            self.pair_all(self.keyed_pairs(true, &key, pass < 2));
        }
    }
}
