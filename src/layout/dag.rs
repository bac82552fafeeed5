//! Pass 1: sets constants aside, breaks cycles and puts the nodes in topological order.

use super::arcs::{Arc, Lists, post_order};
use super::{Chip, Edges, Graph};

/// The nodes that may get a box, and the edges between them that can point down.
pub struct Dag {
    /// Producers before consumers; the compiler's order where that is topological.
    pub order: Vec<u32>,
    /// The edges to draw.
    pub edges: Vec<Arc>,
    /// The edges that only constrain ranks.
    pub later_edges: Vec<Arc>,
    pub operands: Lists,
    pub users: Lists,
    /// What each node may become: `Never`, unless it has users and no operands.
    pub chips: Vec<Chip>,
}

impl Dag {
    /// Ignores edges to nodes that the graph doesn't have.
    pub fn new(graph: &Graph, style: Edges) -> Dag {
        let count = graph.nodes.len();
        let arcs = |edges: &[(u32, u32)]| -> Vec<Arc> {
            let known = edges.iter().filter(|&&(from, to)| (from.max(to) as usize) < count);
            known.map(|&(from, to)| Arc { from, to, weight: 1 }).collect()
        };
        let (mut edges, mut later_edges) = (arcs(&graph.edges), arcs(&graph.later_edges));
        let all = [&edges[..], &later_edges[..]].concat();
        let all_operands = Lists::incoming(count, &all);

        let mut chips = vec![Chip::Never; count];
        for edge in &edges {
            if style == Edges::Tidy && all_operands[edge.from].is_empty() {
                chips[edge.from as usize] = graph.nodes[edge.from as usize];
            }
        }
        let has_box = |node: u32| chips[node as usize] != Chip::Always;

        let mut order = post_order(&all_operands, count, &mut (0..count as u32));
        let mut position = vec![0; count];
        for (index, &node) in order.iter().enumerate() {
            position[node as usize] = index;
        }
        order.retain(|&node| has_box(node));
        for list in [&mut edges, &mut later_edges] {
            list.retain(|edge| {
                has_box(edge.from) && position[edge.from as usize] < position[edge.to as usize]
            });
        }
        let (operands, users) = (Lists::incoming(count, &edges), Lists::outgoing(count, &edges));
        Dag { order, edges, later_edges, operands, users, chips }
    }
}
