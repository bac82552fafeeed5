//! Layouts are legible on random graphs, keep their shape on extreme ones, and rival Graphviz on real ones.

use crate::support;
use std::collections::{BTreeSet, HashMap};

use crate::support::legibility::{Path, assert_legible, crossings};
use fusionscope::layout::{BOX_WIDTH, Chip, Edges, Graph, Layout, Point, Rect, Route};
use fusionscope::program::{Kind, NodeId};
use proptest::collection::vec;
use proptest::prelude::*;

fn plain(count: u32, edges: impl IntoIterator<Item = (u32, u32)>) -> Graph {
    Graph { nodes: vec![Chip::Never; count as usize], edges: Vec::from_iter(edges), ..Graph::default() }
}

fn chain(count: u32) -> Graph {
    plain(count, (1..count).map(|node| (node - 1, node)))
}

fn boxes(layout: &Layout, graph: &Graph) -> Vec<(u32, Rect)> {
    (0..graph.nodes.len() as u32).filter_map(|node| Some((node, layout.place(node)?))).collect()
}

fn paths(layout: &Layout, edges: &[(u32, u32)], present: &dyn Fn(u32) -> bool) -> Vec<Path> {
    let path = |&(from, to): &(u32, u32)| match layout.route_among(from, to, present) {
        Route::Path(points) => Some((from, to, points)),
        Route::Chip | Route::Stub => None,
    };
    edges.iter().filter_map(path).collect()
}

/// Lays out the graph and checks what must hold of every layout.
fn check(graph: &Graph, style: Edges) -> (Layout, Vec<Path>) {
    let layout = Layout::new(graph, style);
    let (boxes, paths) = (boxes(&layout, graph), paths(&layout, &graph.edges, &|_| true));
    assert_legible(&boxes, &paths);
    let bounds = layout.bounds();
    assert!(boxes.iter().all(|&(_, place)| bounds.union(place) == bounds));
    assert!(paths.iter().all(|(_, _, points)| points[points.len() - 1].y - points[0].y <= layout.reach()));
    (layout, paths)
}

/// Acyclic graphs in a shuffled order, with short edges, long edges and a few hubs.
fn dags() -> impl Strategy<Value = Graph> {
    let chip = prop_oneof![4 => Just(Chip::Never), 1 => Just(Chip::Always), 1 => Just(Chip::WhenFar)];
    let operand = prop_oneof![6 => 1..5_i32, 2 => 1..120_i32, 1 => -2..1_i32];
    vec((chip, vec(operand, 0..4), any::<u16>()), 0..140).prop_map(|nodes| {
        let mut ids: Vec<u32> = (0..nodes.len() as u32).collect();
        ids.sort_by_key(|&id| nodes[id as usize].2);
        let mut edges = BTreeSet::new();
        for (to, (_, operands, _)) in (0_i32..).zip(&nodes) {
            let producers = operands.iter().map(|&back| if back > 0 { to - back } else { -back });
            let earlier = producers.filter(|from| (0..to).contains(from));
            edges.extend(earlier.map(|from| (ids[from as usize], ids[to as usize])));
        }
        Graph { nodes: nodes.iter().map(|node| node.0).collect(), ..plain(0, edges) }
    })
}

fn styles() -> impl Strategy<Value = Edges> {
    prop_oneof![Just(Edges::Tidy), Just(Edges::Full)]
}

proptest! {
    #![proptest_config(support::seeded(96))]

    #[test]
    fn layouts_are_legible_and_repeatable(graph in dags(), style in styles()) {
        let (layout, paths) = check(&graph, style);
        let (again, paths_again) = check(&graph, style);
        prop_assert_eq!((boxes(&layout, &graph), paths), (boxes(&again, &graph), paths_again));
    }

    #[test]
    fn full_layouts_draw_everything(graph in dags()) {
        let (layout, paths) = check(&graph, Edges::Full);
        prop_assert_eq!((boxes(&layout, &graph).len(), paths.len()), (graph.nodes.len(), graph.edges.len()));
    }

    #[test]
    fn stubs_drawn_in_full_avoid_boxes(graph in dags()) {
        let layout = Layout::new(&graph, Edges::Tidy);
        prop_assume!(layout.columns().count() == 1);
        let edges = graph.edges.iter().filter(|&&(from, to)| layout.route(from, to) != Route::Chip);
        let paths: Vec<_> = edges.map(|&(from, to)| (from, to, layout.full_route(from, to))).collect();
        assert_legible(&boxes(&layout, &graph), &paths);
    }

    #[test]
    fn inherited_edges_avoid_the_boxes_that_remain(graph in dags(), style in styles(), fused in vec(0..140_u32, 0..60)) {
        let layout = Layout::new(&graph, style);
        let mut edges = BTreeSet::from_iter(graph.edges.iter().copied());
        for &node in &fused {
            let operands: Vec<u32> = edges.extract_if(.., |edge| edge.1 == node).map(|edge| edge.0).collect();
            let users: Vec<u32> = edges.extract_if(.., |edge| edge.0 == node).map(|edge| edge.1).collect();
            edges.extend(operands.iter().flat_map(|&from| users.iter().map(move |&to| (from, to))));
        }
        let (edges, mut boxes) = (Vec::from_iter(edges), boxes(&layout, &graph));
        assert_legible(&boxes, &paths(&layout, &edges, &|_| true));
        let present = |node: u32| !fused.contains(&node);
        boxes.retain(|&(node, _)| present(node));
        let paths = paths(&layout, &edges, &present);
        assert_legible(&boxes, &paths);
        prop_assert!(style == Edges::Tidy || paths.len() == edges.len());
    }

    #[test]
    fn later_edges_point_down(mut graph in dags()) {
        graph.later_edges = graph.edges.split_off(graph.edges.len() / 2);
        let (layout, _) = check(&graph, Edges::Full);
        let paths = paths(&layout, &graph.later_edges, &|_| true);
        prop_assert_eq!(paths.len(), graph.later_edges.len());
        assert_legible(&boxes(&layout, &graph), &paths);
    }

    #[test]
    fn cycles_are_survived(edges in proptest::collection::btree_set((0..30_u32, 0..30_u32), 0..90), style in styles()) {
        let graph = plain(30, edges);
        prop_assert_eq!(boxes(&check(&graph, style).0, &graph).len(), 30);
    }

    #[test]
    fn an_area_finds_the_boxes_that_touch_it(graph in dags(), sides in [0..1500_u16, 0..1500, 0..900, 0..900]) {
        let [x, y, width, height] = sides.map(f32::from);
        let (layout, area) = (Layout::new(&graph, Edges::Tidy), Rect { x, y, width, height });
        let touching = boxes(&layout, &graph).into_iter().filter(|(_, place)| place.intersects(area));
        prop_assert_eq!(BTreeSet::from_iter(layout.nodes_in(area)), touching.map(|(node, _)| node).collect());
    }
}

#[test]
fn back_edges_are_stubs() {
    let (layout, paths) = check(&plain(3, [(0, 1), (1, 2), (2, 0), (1, 1)]), Edges::Full);
    assert_eq!((paths.len(), layout.route(1, 1)), (2, Route::Stub));
}

#[test]
fn only_used_constants_and_far_parameters_are_chips() {
    let mut graph = chain(100);
    graph.nodes.extend([Chip::Always, Chip::Always, Chip::WhenFar, Chip::WhenFar]);
    graph.edges.extend([(100, 50), (102, 50), (103, 1), (103, 99)]);
    let (layout, _) = check(&graph, Edges::Tidy);
    assert_eq!([100, 101, 102, 103].map(|node| layout.place(node).is_some()), [false, true, true, false]);
    assert_eq!(layout.route(100, 50), Route::Chip);
    assert_eq!(layout.place(102).unwrap().y, layout.place(49).unwrap().y, "a parameter sits above its user");
}

#[test]
fn an_inherited_edge_runs_straight_through_a_vanished_box() {
    let layout = Layout::new(&chain(3), Edges::Tidy);
    let corners = |present: bool| paths(&layout, &[(0, 2)], &|_| present)[0].2.len();
    assert_eq!((corners(true), corners(false)), (4, 2));
}

#[test]
fn hubs_do_not_make_ranks_wide() {
    let graph = plain(2002, (1..=2000).flat_map(|node| [(0, node), (node, 2001)]));
    let (layout, _) = check(&graph, Edges::Tidy);
    assert!(layout.columns().all(|column| column.width < 15.0 * BOX_WIDTH));
    assert_eq!(check(&graph, Edges::Full).1.len(), graph.edges.len());
}

#[test]
fn outputs_stay_with_their_producers() {
    let mut graph = chain(103);
    graph.edges.truncate(99);
    graph.edges.extend([(5, 100), (50, 101), (100, 102), (101, 102), (99, 102)]);
    let (layout, _) = check(&graph, Edges::Tidy);
    assert_eq!(layout.place(100).unwrap().y, layout.place(6).unwrap().y);
}

#[test]
fn a_very_long_chain_is_straight_and_folds_to_fit_a_screen() {
    let graph = chain(500_000);
    assert_eq!(Layout::new(&graph, Edges::Full).bounds().width, BOX_WIDTH);
    let (layout, paths) = check(&graph, Edges::Tidy);
    let bounds = layout.bounds();
    assert!((1.2..1.5).contains(&(bounds.width / bounds.height)), "{bounds:?}");
    assert_eq!(graph.edges.len() - paths.len(), layout.columns().count() - 1);
    assert_eq!(layout.nodes_in(bounds).len(), graph.nodes.len());
}

/// Four boxes in a square, and one more below them.
fn drawn_by_hand(edges: &[(u32, u32)]) -> (Vec<(u32, Rect)>, Vec<Path>) {
    let corners = [(0.0, 0.0), (200.0, 0.0), (0.0, 100.0), (200.0, 100.0), (0.0, 200.0)];
    let places = corners.map(|(x, y)| Rect { x, y, width: 100.0, height: 50.0 });
    let path = |&(from, to): &(u32, u32)| {
        let (start, end) = (places[from as usize], places[to as usize]);
        let ends = [(start, start.bottom()), (end, end.y)];
        (from, to, ends.map(|(place, y)| Point { x: place.center().x, y }).to_vec())
    };
    ((0..).zip(places).collect(), edges.iter().map(path).collect())
}

#[test]
fn the_count_sees_a_symmetric_crossing() {
    assert_eq!(crossings(&drawn_by_hand(&[(0, 2), (0, 3), (1, 2), (1, 3)]).1), 1);
}

#[test]
#[should_panic(expected = "crosses the box of 2")]
fn the_check_sees_an_edge_through_a_box() {
    let (boxes, paths) = drawn_by_hand(&[(0, 4)]);
    assert_legible(&boxes, &paths);
}

/// The largest computation of a corpus case, before fusion.
fn largest_graph(case: &str) -> Graph {
    let program =
        support::timeline(&support::file_of(&support::shared().join("corpus").join(case), "dump")).program;
    let nodes = program
        .computations
        .iter()
        .map(|computation| &computation.instructions)
        .max_by_key(|nodes| nodes.len());
    let nodes = nodes.unwrap();
    let ids: HashMap<_, u32> = nodes.iter().zip(0..).collect();
    let mut edges = Vec::new();
    for node in nodes {
        let mut seen = BTreeSet::new();
        let operands = program.operands(*node).iter().filter(|&operand| seen.insert(operand));
        edges.extend(operands.map(|operand| (ids[operand], ids[node])));
    }
    let chip = |&node: &NodeId| match program.instructions[node].kind {
        Kind::Parameter(_) => Chip::WhenFar,
        _ if program.is_scalar_constant(node) => Chip::Always,
        _ => Chip::Never,
    };
    Graph { nodes: nodes.iter().map(chip).collect(), edges, ..Graph::default() }
}

#[test]
#[ignore = "needs the corpus"]
fn crossings_are_within_a_quarter_of_graphviz() {
    for (case, with_dot) in [("attention", 0), ("scatter-gather-sort", 19), ("mlp-adam", 501)] {
        let graph = largest_graph(case);
        let (_, paths) = check(&graph, Edges::Full);
        let count = crossings(&paths);
        println!("{case}: {count} crossings among {} edges of {} nodes", paths.len(), graph.nodes.len());
        assert_eq!(paths.len(), graph.edges.len());
        assert!(count * 4 <= with_dot * 5, "{case} has {count} crossings, and dot draws {with_dot}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn tidy_layouts_draw_most_edges_and_cross_few() {
    for case in ["layernorm-gelu", "scatter-gather-sort", "mlp-adam", "transformer-2", "mixtral-8x7b-1x8"] {
        let graph = largest_graph(case);
        let (layout, paths) = check(&graph, Edges::Tidy);
        let chips = graph.edges.iter().filter(|&&(from, _)| layout.place(from).is_none()).count();
        let (nodes, edges, crossings) = (graph.nodes.len(), graph.edges.len(), crossings(&paths));
        let stubs = edges - chips - paths.len();
        println!("{case}: {nodes} nodes, {edges} edges, {chips} chips, {stubs} stubs, {crossings} crossings");
        assert!(stubs * 3 < edges && crossings * 5 < paths.len(), "{case}");
    }
}
