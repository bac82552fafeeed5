//! Pass 2: gives each box a rank, so that edges are short and no rank is too wide.
//!
//! Sweeps run down and up the graph in turn. Each places every node anew: next to the nodes already
//! placed if they pull it, otherwise where it was, and further on if that rank is full.

use super::Chip;
use super::arcs::{Arc, Lists, Neighbour};
use super::dag::Dag;
use super::limits::Limits;
use super::room::{Claim, Room};
use crate::lists::accumulate;

/// A node with more users than this starts branches, which may wait for room, instead of continuing one.
const BRANCHING_USERS: usize = 3;

/// Each node's rank, or `None` for a chip. No rank is empty.
pub fn assign(dag: &Dag, limits: &Limits) -> Vec<Option<u32>> {
    let mut ranker = Ranker::new(dag, limits);
    for pull in [Pull::Any, Pull::Stronger, Pull::Stronger] {
        ranker.sweep(true, pull);
        ranker.sweep(false, pull);
    }
    let ranks = ranker.ranks;
    let is_far = |node: u32| {
        let span = |user: u32| ranks[user as usize] - ranks[node as usize];
        dag.users[node].iter().any(|user| !limits.draws(node, user.to, span(user.to)))
    };
    let mut boxes = vec![None; ranks.len()];
    for &node in &dag.order {
        if dag.chips[node as usize] == Chip::Never || !is_far(node) {
            boxes[node as usize] = Some(ranks[node as usize]);
        }
    }
    drop_empty_ranks(&mut boxes);
    boxes
}

fn drop_empty_ranks(ranks: &mut [Option<u32>]) {
    let mut used = vec![0; ranks.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
    for &rank in ranks.iter().flatten() {
        used[rank as usize] = 1;
    }
    accumulate(&mut used);
    for rank in ranks.iter_mut().flatten() {
        *rank = used[*rank as usize] - 1;
    }
}

/// When a sweep moves a node next to the nodes behind it.
#[derive(Clone, Copy)]
enum Pull {
    /// Whenever one of them pulls.
    Any,
    /// When they pull at least as hard as those ahead, so that the edges get no longer in sum.
    Stronger,
}

struct Ranker<'a> {
    order: &'a [u32],
    /// A link's weight is how hard it pulls.
    operands: Lists,
    users: Lists,
    /// Whether a node and all that it depends on serve one user alone. Such a tree follows its user.
    follows: Vec<bool>,
    capacity: [u32; 2],
    /// Counted from the end at which the next sweep starts.
    ranks: Vec<u32>,
}

impl<'a> Ranker<'a> {
    fn new(dag: &'a Dag, limits: &Limits) -> Ranker<'a> {
        let count = dag.chips.len();
        let mut follows = vec![false; count];
        for &node in &dag.order {
            follows[node as usize] =
                dag.users[node].len() == 1 && dag.operands[node].iter().all(|link| follows[link.to as usize]);
        }
        let pulls = |edge: &Arc| {
            let gathers =
                dag.users[edge.to].is_empty() && dag.operands[edge.to].len() >= limits.gathering_operands;
            !(gathers || follows[edge.from as usize] || limits.touches_hub(edge.from, edge.to))
        };
        let drawn = dag.edges.iter().map(|edge| Arc { weight: u32::from(pulls(edge)), ..*edge });
        let arcs: Vec<Arc> =
            drawn.chain(dag.later_edges.iter().map(|edge| Arc { weight: 0, ..*edge })).collect();
        Ranker {
            order: &dag.order,
            operands: Lists::incoming(count, &arcs),
            users: Lists::outgoing(count, &arcs),
            follows,
            capacity: limits.rank_capacity,
            ranks: vec![0; count],
        }
    }

    fn sweep(&mut self, down: bool, pull: Pull) {
        let mut room = Room::new(self.capacity);
        let mut last = 0;
        for step in 0..self.order.len() {
            let node = self.order[if down { step } else { self.order.len() - 1 - step }];
            let wanted = self.wanted(node, down, pull);
            let rank = match down {
                // A tree that follows its user gets its real place on the way up.
                true if self.follows[node as usize] => wanted,
                true if !self.continues_branch(node, wanted) => room.take(wanted, Claim::NewBranch),
                _ => room.take(wanted, Claim::Continuation),
            };
            self.ranks[node as usize] = rank;
            last = last.max(rank);
        }
        for &node in self.order {
            self.ranks[node as usize] = last - self.ranks[node as usize];
        }
    }

    /// The rank that the node would take if every rank had room.
    fn wanted(&self, node: u32, down: bool, pull: Pull) -> u32 {
        let (operands, users) = (&self.operands[node], &self.users[node]);
        let (behind, ahead) = if down { (operands, users) } else { (users, operands) };
        let earliest = behind.iter().map(|link| self.ranks[link.to as usize] + 1).max().unwrap_or(0);
        let strength = |links: &[Neighbour]| links.iter().map(|link| link.weight).sum::<u32>();
        let needed = match pull {
            Pull::Any => 1,
            Pull::Stronger => strength(ahead).max(1),
        };
        let is_unanchored = !down && !users.is_empty() && strength(operands) == 0;
        let moves = self.follows[node as usize] || is_unanchored || strength(behind) >= needed;
        if moves { earliest } else { earliest.max(self.ranks[node as usize]) }
    }

    /// Whether `rank` is right below an operand that has few other users.
    fn continues_branch(&self, node: u32, rank: u32) -> bool {
        self.operands[node].iter().any(|link| {
            link.weight > 0
                && self.ranks[link.to as usize] + 1 == rank
                && self.users[link.to].len() <= BRANCHING_USERS
        })
    }
}
