//! Pass 3: makes the layered graph, whose links all join adjacent ranks.
//!
//! Its vertices are the boxes, and the pieces of the lanes that carry long edges past the ranks between.
//! All the edges of one producer share a lane.

use std::ops::Range;

use super::arcs::{Arc, Lists};
use super::dag::Dag;
use super::limits::Limits;
use crate::lists::{accumulate, span};

/// Lanes may have this many vertices for each node, besides `SPARE_LANE_VERTICES`. Past that, the
/// longest edges go without.
const LANE_VERTICES_PER_NODE: u64 = 16;
const SPARE_LANE_VERTICES: u64 = 100_000;

/// The layered graph. Vertices are numbered rank by rank.
pub struct Layers {
    /// The first vertex of each rank, then the number of vertices.
    starts: Vec<u32>,
    /// For each vertex, the node whose box it is, or `None` in a lane.
    pub nodes: Vec<Option<u32>>,
    /// The links to the rank above. A link's weight is the number of edges that run along it.
    pub above: Lists,
    /// The links to the rank below.
    pub below: Lists,
    /// For each consumer, the producers that reach it by a lane, in rising order. The weight is the vertex
    /// at which the edge leaves the lane.
    pub lane_exits: Lists,
}

impl Layers {
    /// Lays lanes for the edges that `limits` draws in full.
    pub fn new(dag: &Dag, ranks: &[Option<u32>], limits: &Limits) -> Layers {
        let edges = drawn_edges(dag, ranks, limits);
        let users = Lists::outgoing(ranks.len(), &edges);
        let boxes = || (0..).zip(ranks).filter_map(|(node, rank)| Some((node, (*rank)? as usize)));
        let longest = |node: u32| users[node].iter().map(|user| user.weight as usize).max().unwrap_or(1);

        let mut starts = vec![0; boxes().map(|(_, rank)| rank + 2).max().unwrap_or(1)];
        for (node, rank) in boxes() {
            starts[rank + 1..=rank + longest(node)].iter_mut().for_each(|count| *count += 1);
        }
        accumulate(&mut starts);
        let count = starts[starts.len() - 1] as usize;
        let mut free = starts.clone();
        let mut new_vertex = |rank: usize| {
            free[rank] += 1;
            free[rank] - 1
        };

        let mut nodes = vec![None; count];
        let mut vertices = vec![0; ranks.len()];
        for (node, rank) in boxes() {
            vertices[node as usize] = new_vertex(rank);
            nodes[vertices[node as usize] as usize] = Some(node);
        }
        let (mut links, mut exits) = (Vec::with_capacity(count + edges.len()), Vec::new());
        let (mut lane, mut leaving) = (Vec::new(), Vec::new());
        for (node, rank) in boxes() {
            lane.clear();
            lane.push(vertices[node as usize]);
            lane.extend((rank + 1..rank + longest(node)).map(&mut new_vertex));
            leaving.clear();
            leaving.resize(lane.len(), 0);
            for user in &users[node] {
                let exit = user.weight as usize - 1;
                leaving[exit] += 1;
                links.push(Arc { from: lane[exit], to: vertices[user.to as usize], weight: 1 });
                if exit > 0 {
                    exits.push(Arc { from: node, to: user.to, weight: lane[exit] });
                }
            }
            let mut weight = users[node].len() as u32;
            for (pair, left) in lane.windows(2).zip(&leaving) {
                weight -= left;
                links.push(Arc { from: pair[0], to: pair[1], weight });
            }
        }
        let (above, below) = (Lists::incoming(count, &links), Lists::outgoing(count, &links));
        Layers { starts, nodes, above, below, lane_exits: Lists::incoming(ranks.len(), &exits) }
    }

    /// The number of ranks.
    pub fn depth(&self) -> usize {
        self.starts.len() - 1
    }

    /// The vertices of a rank, which are also its slots in an order.
    #[inline]
    pub fn rank(&self, rank: usize) -> Range<usize> {
        span(&self.starts, rank)
    }

    /// Whether a vertex is a box, and not part of a lane.
    #[inline]
    pub fn is_box(&self, vertex: u32) -> bool {
        self.nodes[vertex as usize].is_some()
    }
}

/// The edges that take part in the layered graph, each weighted with the ranks that it descends.
fn drawn_edges(dag: &Dag, ranks: &[Option<u32>], limits: &Limits) -> Vec<Arc> {
    let drawn = |edge: &Arc| {
        let span = ranks[edge.to as usize]? - ranks[edge.from as usize]?;
        limits.draws(edge.from, edge.to, span).then_some(Arc { weight: span, ..*edge })
    };
    let mut edges: Vec<Arc> = dag.edges.iter().filter_map(drawn).collect();
    let budget = SPARE_LANE_VERTICES + LANE_VERTICES_PER_NODE * ranks.len() as u64;
    while edges.iter().map(|edge| u64::from(edge.weight - 1)).sum::<u64>() > budget {
        let longest = edges.iter().map(|edge| edge.weight).max().unwrap_or(0);
        edges.retain(|edge| edge.weight <= longest / 2);
    }
    edges
}
