//! Lays out a directed graph as ranks of boxes with edges that point down.
//!
//! It knows nothing of programs or pictures, is deterministic, and takes near-linear time.
//! `Layout::with_width` lists the passes, and `docs/layout.md` describes them.

mod align;
mod arcs;
mod dag;
mod fold;
mod geometry;
mod layers;
mod limits;
mod order;
mod position;
mod rank;
mod room;
mod route;
mod tracks;

use dag::Dag;
use fold::Sheet;
pub use geometry::{Point, Rect, curve, on_curve};
use layers::Layers;
use limits::Limits;

/// The width of every node's box.
pub const BOX_WIDTH: f32 = 200.0;
/// The height of every node's box.
pub const BOX_HEIGHT: f32 = 48.0;

/// Whether a node may be shown as a chip on each of its users instead of as a box.
///
/// A node that has operands, or has no users, always gets a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    Never,
    /// For a scalar constant.
    Always,
    /// For a parameter: a chip if one of its edges would be a stub.
    WhenFar,
}

/// What to lay out. A node is its index in `nodes`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// In the compiler's order, which need not be topological.
    pub nodes: Vec<Chip>,
    /// Producer and consumer, without duplicates, and with each consumer's operands in order.
    pub edges: Vec<(u32, u32)>,
    /// Edges that appear while the layout is in use. They only constrain ranks.
    pub later_edges: Vec<(u32, u32)>,
    /// The most boxes in one rank, for a layout that has to be narrow.
    pub most_abreast: Option<u32>,
    /// Whether all of it has to fit one screen, so that even a short graph is folded into columns.
    pub is_seen_at_once: bool,
}

/// How much of the graph is drawn in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// With chips and stubs, and folded into columns if it is very tall.
    Tidy,
    /// Every node is a box, and every edge that doesn't close a cycle is a path. It is not shown: it serves
    /// to count crossings on the same terms as other layout programs.
    Full,
}

/// How to draw an edge.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// The producer has no box.
    Chip,
    /// The edge is too long, changes column or doesn't point down.
    Stub,
    /// From the middle of the producer's bottom side to the middle of the consumer's top side.
    /// Join the points with [`curve`].
    Path(Vec<Point>),
}

/// Where a node's box is in the layered graph.
#[derive(Clone, Copy)]
struct Spot {
    rank: u32,
    vertex: u32,
}

/// The places of a graph's boxes, and the ways between them.
pub struct Layout {
    limits: Limits,
    layers: Layers,
    /// The vertices, rank by rank and from left to right.
    order: Vec<u32>,
    sheet: Sheet,
    spots: Vec<Option<Spot>>,
    reach: f32,
}

impl Layout {
    /// Lays out any graph, even one with cycles.
    pub fn new(graph: &Graph, edges: Edges) -> Layout {
        let mut best = Self::with_width(graph, edges, graph.most_abreast);
        // A narrower ribbon can fold into a smaller sheet.
        for abreast in if graph.is_seen_at_once { &[4, 3, 2][..] } else { &[] } {
            let narrow = Self::with_width(graph, edges, Some(*abreast));
            if fold::is_better(narrow.bounds(), best.bounds()) {
                best = narrow;
            }
        }
        best
    }

    fn with_width(graph: &Graph, edges: Edges, most_abreast: Option<u32>) -> Layout {
        let dag = Dag::new(graph, edges);
        let mut limits = Limits::new(&dag, edges);
        if let Some(most) = most_abreast {
            limits.rank_capacity = [most; 2];
        }
        let ranks = rank::assign(&dag, &limits);
        let layers = Layers::new(&dag, &ranks, &limits);
        let order = order::arrange(&layers);
        let xs = if graph.is_seen_at_once && most_abreast.is_some() {
            position::pack(&layers, &order)
        } else {
            position::assign(&layers, &order, &align::blocks(&layers, &order))
        };
        let sheet = fold::arrange(&layers, &xs, edges, graph.is_seen_at_once);

        let mut spots = vec![None; ranks.len()];
        for (vertex, node) in (0..).zip(&layers.nodes) {
            if let &Some(node) = node {
                spots[node as usize] = ranks[node as usize].map(|rank| Spot { rank, vertex });
            }
        }
        let reach = greatest_drop(&sheet, limits.longest_span as usize);
        Layout { limits, layers, order, sheet, spots, reach }
    }

    /// The rectangle around all boxes and lanes. Its top left corner is the origin.
    pub fn bounds(&self) -> Rect {
        fold::bounds(&self.sheet.columns)
    }

    /// The rectangle around each column, from left to right. A layout that is not folded has one.
    pub fn columns(&self) -> impl Iterator<Item = Rect> {
        self.sheet.columns.iter().map(|column| column.bounds)
    }

    /// The node's box, or `None` if it is shown only as chips on its users.
    pub fn place(&self, node: u32) -> Option<Rect> {
        let spot = self.spot(node)?;
        let (x, y) = (self.x(spot.vertex) - BOX_WIDTH / 2.0, self.sheet.tops[spot.rank as usize]);
        Some(Rect { x, y, width: BOX_WIDTH, height: BOX_HEIGHT })
    }

    /// The nodes whose boxes overlap or touch `area`, in reading order.
    pub fn nodes_in(&self, area: Rect) -> Vec<u32> {
        let (left, right) = (area.x - BOX_WIDTH / 2.0, area.right() + BOX_WIDTH / 2.0);
        let mut nodes = Vec::new();
        for column in self.sheet.columns.iter().filter(|column| column.bounds.intersects(area)) {
            let tops = &self.sheet.tops[column.ranks.clone()];
            let first = tops.partition_point(|top| top + BOX_HEIGHT < area.y);
            for row in first..tops.partition_point(|&top| top <= area.bottom()) {
                nodes.extend(self.boxes_between(column.ranks.start + row, left, right).map(|(node, _)| node));
            }
        }
        nodes
    }

    /// The most height that a [`Route::Path`] can span.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    fn spot(&self, node: u32) -> Option<Spot> {
        *self.spots.get(node as usize)?
    }

    fn x(&self, vertex: u32) -> f32 {
        self.sheet.xs[vertex as usize]
    }

    /// The nodes of a rank whose centres are from `left` to `right`, with those centres.
    fn boxes_between(&self, rank: usize, left: f32, right: f32) -> impl Iterator<Item = (u32, f32)> {
        let row = &self.order[self.layers.rank(rank)];
        let rest = &row[row.partition_point(|&vertex| self.x(vertex) < left)..];
        let between = rest.iter().take_while(move |&&vertex| self.x(vertex) <= right);
        between.filter_map(|&vertex| Some((self.layers.nodes[vertex as usize]?, self.x(vertex))))
    }
}

/// The greatest height between ranks of one column that are at most `span` apart.
fn greatest_drop(sheet: &Sheet, span: usize) -> f32 {
    let mut greatest = 0.0_f32;
    for column in &sheet.columns {
        let tops = &sheet.tops[column.ranks.clone()];
        for (row, top) in tops.iter().enumerate() {
            greatest = greatest.max(top - tops[row.saturating_sub(span)]);
        }
    }
    greatest
}
