//! Which edges are drawn in full, and how wide a rank may be.

use super::Edges;
use super::dag::Dag;

/// Up to this many boxes, a graph is small enough to follow any edge by eye.
const SMALL_GRAPH: usize = 80;
/// The most ranks that an edge of a hub may descend.
const HUB_SPAN: u32 = 3;
/// A result with this many operands only gathers outputs.
const GATHERING_OPERANDS: usize = 3;

/// The limits for one graph.
pub struct Limits {
    /// A new branch starts only in a rank with fewer boxes than the first; no rank has more than the second.
    pub rank_capacity: [u32; 2],
    /// Outputs stay with their producers, instead of moving down to a result with this many operands.
    pub gathering_operands: usize,
    /// The most ranks that an edge may descend before it becomes a stub.
    pub longest_span: u32,
    /// For each node, whether it has too many users to draw a long edge to each.
    many_users: Vec<bool>,
    /// The same for operands.
    many_operands: Vec<bool>,
}

impl Limits {
    /// The limits that suit the graph's size.
    pub fn new(dag: &Dag, style: Edges) -> Limits {
        let (rank_capacity, longest_span, hub_degree) = match style {
            Edges::Full => ([32, 64], u32::MAX, usize::MAX),
            Edges::Tidy if dag.order.len() <= SMALL_GRAPH => ([4, 7], 40, 20),
            Edges::Tidy => ([2, 10], 16, 10),
        };
        let nodes = 0..dag.chips.len() as u32;
        Limits {
            rank_capacity,
            gathering_operands: if style == Edges::Tidy { GATHERING_OPERANDS } else { usize::MAX },
            longest_span,
            many_users: nodes.clone().map(|node| dag.users[node].len() > hub_degree).collect(),
            many_operands: nodes.map(|node| dag.operands[node].len() > hub_degree).collect(),
        }
    }

    /// Whether the edge is one of very many at either of its ends.
    pub fn touches_hub(&self, from: u32, to: u32) -> bool {
        self.many_users[from as usize] || self.many_operands[to as usize]
    }

    /// Whether an edge that descends `span` ranks is drawn in full.
    pub fn draws(&self, from: u32, to: u32, span: u32) -> bool {
        span <= if self.touches_hub(from, to) { HUB_SPAN } else { self.longest_span }
    }
}
