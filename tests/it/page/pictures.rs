//! What the page draws: legible at any step, the same every time, and still while a round fuses.

use std::collections::HashSet;

use fusionscope::export::svg::Figure;
use fusionscope::layout::Rect;
use fusionscope::lineage::Side;
use fusionscope::picture::chart::Chart;
use fusionscope::picture::graph::{Camera, Detail, Frame, GraphView, Map, Scene};
use fusionscope::picture::{Svg, Theme};
use fusionscope::view::chart::ChartData;
use fusionscope::view::graph::{Display, Key};
use fusionscope::view::{Action, Colouring, Extent, Move, Session};

use super::{after, example, folder, session_of};
use crate::support::legibility::assert_legible;
use crate::support::{cases, drops, scripted};

const EXAMPLES: [&str; 4] = ["layer-norm", "attention", "loop", "transformer"];

fn display(session: &Session, moves: &[Move]) -> Display {
    Display::of(session, &after(session, "#step=0", moves), Side::A)
}

fn frame(display: &Display) -> Frame {
    let scene = Scene::new(display.graphs[0].clone());
    Frame::new(&scene, display.step, scene.page(), Detail::Boxes)
}

fn boxes(frame: &Frame) -> Vec<(u32, Rect)> {
    frame.cards.iter().map(|card| (number(card.key), card.rect)).collect()
}

fn number(key: Key) -> u32 {
    match key {
        Key::Node(_, node) => 2 * node.0,
        Key::Member(index, _) => 2 * index + 1,
    }
}

fn check(display: &Display) -> Frame {
    let paths = |frame: &Frame| -> Vec<_> {
        frame.wires.iter().map(|it| (number(it.ends.0), number(it.ends.1), it.points.clone())).collect()
    };
    let (first, again) = (frame(display), frame(display));
    assert!(!first.cards.is_empty());
    assert_legible(&boxes(&first), &paths(&first));
    assert_eq!((boxes(&first), paths(&first)), (boxes(&again), paths(&again)));
    first
}

/// Checks the main computation whole, the step's neighbourhood, and the inside of the largest fusion.
fn check_step(session: &Session, step: u32) -> Frame {
    let (timeline, main) =
        (session.first.first().timeline(), session.first.first().main_computation().unwrap());
    check(&display(session, &[Move::Seek(step), Move::SetExtent(Extent::Neighbourhood)]));
    let largest = timeline.nodes(main, step).max_by_key(|&node| timeline.absorptions(node, step).len());
    check(&display(session, &[Move::Seek(step), Move::Enter(largest.unwrap())]));

    let whole = check(&display(
        session,
        &[Move::Seek(step), Move::ShowComputation(main), Move::SetExtent(Extent::Whole)],
    ));
    let edges: usize = timeline.nodes(main, step).map(|node| timeline.operands(node, step).count()).sum();
    assert_eq!(whole.wires.len() + whole.chips + whole.stubs, edges, "every edge is shown in one way");
    whole
}

#[test]
fn the_examples_are_legible_all_through() {
    for session in EXAMPLES.map(example) {
        let end = session.first.replay().unwrap().end();
        for step in (0..end).step_by(end as usize / 25).chain([end]) {
            check_step(&session, step);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_is_legible_at_its_first_middle_and_last_step() {
    for case in cases() {
        let session = folder(&case);
        let end = session.first.replay().unwrap().end();
        let shares = [0, end / 2, end]
            .map(|step| check_step(&session, step))
            .map(|it| (it.wires.len(), it.chips, it.stubs));
        println!("{}: paths, chips and stubs {shares:?}", case.display());
    }
}

#[test]
fn an_extra_output_is_above_its_new_users_from_the_start() {
    let module =
        "m { x = f32[] parameter(0)  a = f32[] abs(x)  b = f32[] abs(a)  c = f32[] abs(b)  d = f32[] abs(a)
        ROOT e = f32[] add(c, d) }";
    let text = scripted::dump_text(module, &["fuse a d f", "refuse f why", "refuse b why"]);
    let session = session_of(&[drops::named("test", text)]);
    assert_eq!(check_step(&session, 1).stubs, 0);
}

#[test]
fn nodes_move_only_between_rounds_and_seldom() {
    let session = example("layer-norm");
    let at = |step| boxes(&frame(&display(&session, &[Move::Seek(step)])));
    let moves: Vec<_> = (1..=session.first.replay().unwrap().end())
        .filter(|&step| at(step).iter().any(|it| !at(step - 1).contains(it)))
        .collect();
    assert!(
        moves.iter().all(|step| session
            .first
            .replay()
            .unwrap()
            .stops
            .iter()
            .any(|stop| (*stop..=stop + 1).contains(step))),
        "{moves:?}"
    );
    assert!((1..=5).contains(&moves.len()), "{moves:?}");
}

#[test]
fn going_from_the_whole_graph_to_life_size_keeps_the_round_in_view() {
    let session = example("transformer");
    let replay = session.first.replay().unwrap();
    for round in replay.rounds.iter().step_by(97) {
        let mut view = GraphView::new(
            display(&session, &[Move::Seek(round.fused), Move::SetExtent(Extent::Whole)]),
            800.0,
            600.0,
        );
        assert!(view.camera(0.0).zoom < 0.3);
        view.life_size(0.0, 0.0);
        let mut places =
            replay.consumers(round).filter_map(|it| view.scene().place(Key::Node(replay.stage, it)));
        assert_eq!(view.camera(0.0).zoom, 1.0);
        assert!(places.any(|place| view.camera(0.0).visible().holds(place)), "step {}", round.fused);
    }
}

#[test]
fn a_map_that_is_kept_looks_like_a_new_one() {
    let session = example("transformer");
    let (end, mut view) = (session.first.end_of_pass().step, after(&session, "#show=whole", &[]));
    let mut graph = GraphView::new(Display::of(&session, &view, Side::A), 300.0, 300.0);
    let (mut kept, mut pictures) = (Map::default(), HashSet::new());
    for (theme, colouring) in [(&Theme::LIGHT, Colouring::Family), (&Theme::DARK, Colouring::Scope)] {
        view.apply(&session, Action::Colour(colouring, None));
        let middle = end / 2..end / 2 + 60;
        for (index, step) in middle.clone().chain(middle.rev()).chain((0..end).step_by(211)).enumerate() {
            view.apply(&session, Action::Move(Move::Seek(step)));
            graph.show(Display::of(&session, &view, Side::A), None, 0.0, 0.0);
            let camera = Camera::new(300.0, 300.0 + (index / 50) as f32).fitted(graph.scene().bounds());
            let new = Map::default().paint(graph.scene(), step, &camera, theme).pixels.clone();
            assert!(kept.paint(graph.scene(), step, &camera, theme).pixels == new, "step {step} differs");
            pictures.insert(new);
        }
    }
    assert!(pictures.len() > 40, "only {} pictures differ", pictures.len());
}

#[test]
fn the_chart_puts_each_update_on_the_side_that_xla_acted_on() {
    let session = example("transformer");
    let timeline = session.first.replay().unwrap();
    let all = Rect { x: 0.0, y: 0.0, width: 400.0, height: 300.0 };
    let data = |as_logged| {
        ChartData::of(&session, &after(&session, if as_logged { "#values=logged" } else { "" }, &[]))
    };
    let chart = |as_logged| Chart::new(&data(as_logged), all.width, all.height);
    assert_eq!(chart(false).box_at(all).steps(timeline).count(), timeline.log.counts().update_priority);
    let picked: HashSet<_> = timeline.rounds.iter().filter_map(|round| round.priced_at).collect();
    assert!(data(false).samples.iter().filter(|it| picked.contains(&it.step)).all(|it| it.at.0 >= it.at.1));
    assert!(data(true).samples.iter().any(|sample| sample.at.1 < 0.0));
    let labels = |as_logged| {
        let mut svg = Svg::new(all.width, all.height, Theme::LIGHT.surface);
        chart(as_logged).draw_plot(&mut svg, &Theme::LIGHT, &chart(as_logged).radii(timeline.end()));
        svg.finish()
    };
    assert!(
        labels(true).contains(">−1")
            && !labels(false).contains(">−1")
            && labels(false).contains(">us_unfused<")
    );
}

#[test]
fn a_reason_stays_text_in_svg() {
    let text = scripted::dump_text("m { a = f32[] iota()  b = f32[] abs(a) }", &["refuse a <b>&</svg>"])
        .replace("<b>", "<b>\\033");
    let session = session_of(&[drops::named("test", text)]);
    let svg = Figure::graph(&session, &after(&session, "#step=1", &[])).svg(&Theme::DARK);
    assert!(svg.contains("&lt;b&gt;\u{fffd}&amp;&lt;/svg&gt;</text>"), "{svg}");
}
