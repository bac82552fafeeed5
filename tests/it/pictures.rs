//! What the page draws: legible at any step, the same every time, and still while a round fuses.

use crate::support;
use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use crate::support::legibility::assert_legible;
use crate::support::{cases, file_of, in_repository, scripted};
use fusionscope::analysis::compare::Side;
use fusionscope::analysis::narrate;
use fusionscope::analysis::why::scopes::{By, Grouping};
use fusionscope::export::svg::Figure;
use fusionscope::layout::Rect;
use fusionscope::picture::chart::Chart;
use fusionscope::picture::graph::{Camera, Detail, Frame, GraphView, Key, Look, Map, Scene, Tints};
use fusionscope::picture::{Svg, Theme};
use fusionscope::view::{ChartMode, Extent, Move, Pane, Session, Subject};

const EXAMPLES: [&str; 4] = ["layer-norm", "attention", "loop", "transformer"];

fn open(case: &Path) -> Rc<Subject> {
    Subject::new(support::document(&file_of(case, "dump")))
}

fn example(name: &str) -> Rc<Subject> {
    open(&in_repository(&format!("static/examples/{name}")))
}

fn pane(subject: &Subject, moves: &[Move]) -> Pane {
    let mut pane = Pane::opening(subject);
    moves.iter().for_each(|&movement| pane.apply(subject, movement));
    pane
}

fn frame(subject: &Subject, pane: &Pane) -> Frame {
    let scene = Scene::of(subject, pane);
    Frame::new(subject.timeline(), &scene, pane.step, scene.page(), Detail::Boxes)
}

fn boxes(frame: &Frame) -> Vec<(u32, Rect)> {
    frame.cards.iter().map(|card| (number(card.key), card.rect)).collect()
}

fn number(key: Key) -> u32 {
    match key {
        Key::Node(node) => 2 * node.0,
        Key::Member(index) => 2 * index + 1,
    }
}

fn check(subject: &Subject, pane: &Pane) -> Frame {
    let paths = |frame: &Frame| -> Vec<_> {
        frame.wires.iter().map(|it| (number(it.ends.0), number(it.ends.1), it.points.clone())).collect()
    };
    let (first, again) = (frame(subject, pane), frame(subject, pane));
    assert!(!first.cards.is_empty());
    assert_legible(&boxes(&first), &paths(&first));
    assert_eq!((boxes(&first), paths(&first)), (boxes(&again), paths(&again)));
    first
}

/// Checks the main computation whole, the step's neighbourhood, and the inside of the largest fusion.
fn check_step(subject: &Subject, step: u32) -> Frame {
    let (timeline, main) = (subject.timeline(), subject.main_computation().unwrap());
    check(subject, &pane(subject, &[Move::Seek(step), Move::SetExtent(Extent::Neighbourhood)]));
    let largest = timeline.nodes(main, step).max_by_key(|&node| timeline.absorptions(node, step).len());
    check(subject, &pane(subject, &[Move::Seek(step), Move::Enter(largest.unwrap())]));

    let whole = check(
        subject,
        &pane(subject, &[Move::Seek(step), Move::ShowComputation(main), Move::SetExtent(Extent::Whole)]),
    );
    let edges: usize = timeline.nodes(main, step).map(|node| timeline.operands(node, step).count()).sum();
    assert_eq!(whole.wires.len() + whole.chips + whole.stubs, edges, "every edge is shown in one way");
    whole
}

#[test]
fn the_examples_are_legible_all_through() {
    for subject in EXAMPLES.map(example) {
        let end = subject.timeline().end();
        for step in (0..end).step_by(end as usize / 25).chain([end]) {
            check_step(&subject, step);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_is_legible_at_its_first_middle_and_last_step() {
    for case in cases() {
        let subject = open(&case);
        let end = subject.timeline().end();
        let shares = [0, end / 2, end]
            .map(|step| check_step(&subject, step))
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
    let subject =
        Subject::new(fusionscope::document::Document::read("test", &mut text.as_bytes()).unwrap().remove(0));
    assert_eq!(check_step(&subject, 1).stubs, 0);
}

#[test]
fn nodes_move_only_between_rounds_and_seldom() {
    let subject = example("layer-norm");
    let at = |step| boxes(&frame(&subject, &pane(&subject, &[Move::Seek(step)])));
    let moves: Vec<_> = (1..=subject.timeline().end())
        .filter(|&step| at(step).iter().any(|it| !at(step - 1).contains(it)))
        .collect();
    assert!(moves.iter().all(|step| subject.stops.contains(step)), "{moves:?}");
    assert!((1..=5).contains(&moves.len()), "{moves:?}");
}

#[test]
fn going_from_the_whole_graph_to_life_size_keeps_the_round_in_view() {
    let subject = example("transformer");
    for round in subject.timeline().rounds.iter().step_by(97) {
        let pane = pane(&subject, &[Move::Seek(round.fused), Move::SetExtent(Extent::Whole)]);
        let mut view = GraphView::new(subject.clone(), pane, 800.0, 600.0);
        view.steer(0.0, Camera::fitted);
        let places =
            narrate::consumers(subject.timeline(), round).filter_map(|it| view.scene().place(Key::Node(it)));
        let (camera, places) = (view.life_size(), Vec::from_iter(places));
        assert_eq!(camera.zoom, 1.0);
        assert!(places.iter().any(|&place| camera.visible().holds(place)), "step {}", round.fused);
    }
}

#[test]
fn a_map_that_is_kept_looks_like_a_new_one() {
    let subject = example("transformer");
    let end = subject.timeline().end();
    let mut pane = pane(&subject, &[Move::SetExtent(Extent::Whole)]);
    let mut view = GraphView::new(subject.clone(), pane, 300.0, 300.0);
    let groups = Tints::Groups(Grouping::new(subject.timeline(), By::Scope).into(), None);
    let (mut kept, mut pictures) = (Map::default(), HashSet::new());
    for look in [Look::plain(&Theme::LIGHT), Look { theme: &Theme::DARK, tints: groups }] {
        let middle = end / 2..end / 2 + 60;
        for (index, step) in middle.clone().chain(middle.rev()).chain((0..end).step_by(211)).enumerate() {
            pane.apply(&subject, Move::Seek(step));
            view.show(pane, 0.0, 0.0);
            let camera = Camera::new(300.0, 300.0 + (index / 50) as f32).fitted(view.scene().layout.bounds());
            let new = view.paint_map(&mut Map::default(), &look, &camera).pixels.clone();
            assert!(view.paint_map(&mut kept, &look, &camera).pixels == new, "step {step} differs");
            pictures.insert(new);
        }
    }
    assert!(pictures.len() > 40, "only {} pictures differ", pictures.len());
}

#[test]
fn the_chart_puts_each_update_on_the_side_that_xla_acted_on() {
    let session = Session { first: example("transformer"), second: None };
    let timeline = session.first.timeline();
    let all = Rect { x: 0.0, y: 0.0, width: 400.0, height: 300.0 };
    let chart = |as_logged| {
        Chart::new(&session, Side::A, ChartMode { by_step: false, as_logged }, all.width, all.height)
    };
    assert_eq!(chart(false).steps_in(timeline, all).len(), timeline.log.counts().update_priority);
    let times = |step, as_logged| fusionscope::picture::chart::Times::of(timeline, step, as_logged).unwrap();
    for step in timeline.rounds.iter().filter_map(|round| round.priced_at) {
        assert!(times(step, false).unfused >= times(step, false).fused);
    }
    assert!(chart(true).steps_in(timeline, all).into_iter().any(|step| times(step, true).fused < 0.0));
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
    let subject =
        Subject::new(fusionscope::document::Document::read("test", &mut text.as_bytes()).unwrap().remove(0));
    let svg = Figure::graph(&subject, pane(&subject, &[Move::Seek(1)])).svg(&Look::plain(&Theme::DARK));
    assert!(svg.contains("&lt;b&gt;\u{fffd}&amp;&lt;/svg&gt;</text>"), "{svg}");
}
