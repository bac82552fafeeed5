//! Moving through a dump, and the links that record where one is.

use crate::support;
use crate::support::scripted::node;
use fusionscope::analysis::compare::{Comparison, Side};
use fusionscope::analysis::narrate::Caption;
use fusionscope::program::{CompId, NodeId};
use fusionscope::view::{
    Action, Extent, Link, Move, Pane, Panel, Selection, Session, StepFilter, ViewState, Walk,
};
use proptest::prelude::*;

fn example(name: &str) -> Session {
    Session::new(support::document(&support::in_repository(&format!("static/examples/{name}/dump.txt.gz"))))
}

fn after(session: &Session, fragment: &str, moves: &[Move]) -> ViewState {
    let mut view = ViewState::read(session, &Link::parse(fragment));
    moves.iter().for_each(|&movement| view.apply(session, movement.into()));
    view
}

fn fragment(session: &Session, view: &ViewState) -> String {
    let mut link = Link::default();
    view.write(session, &mut link);
    link.to_string()
}

#[test]
fn rounds_are_stepped_over_from_anywhere() {
    let session = example("layer-norm");
    let step = |from: &str, rounds| after(&session, from, &[Move::ByRounds(rounds)]).pane(Side::A).step;
    assert_eq!([step("", 1), step("", 2), step("", -1), step("", 999)], [18, 21, 0, 107]);
    assert_eq!(
        [step("#step=19", 1), step("#step=19", -1), step("#step=21", -1), step("#step=99999999999", 1)],
        [21, 18, 18, 107]
    );
}

#[test]
fn the_documented_fragments_keep_their_meaning() {
    let session = example("loop");
    for known in [
        "#step=0",
        "#step=40&computation=main.14&panel=findings",
        "#step=3&node=exp.1.0&user=select_n.1.0&show=near&chart=steps&values=logged&colour=line&group=2",
        "#step=0&inside=gemm_fusion_dot&node=dot.1&panel=source&colour=scope",
    ] {
        assert_eq!(fragment(&session, &after(&session, known, &[])), known);
    }
    assert_eq!(
        fragment(&session, &after(&session, "#step=x&node=ghost&computation=%&panel=compare", &[])),
        "#step=0"
    );
}

#[test]
fn a_loop_is_entered_and_left() {
    let session = example("loop");
    let timeline = session.first.timeline();
    let body = timeline.program.find_computation("region_0.9");
    let caller = timeline.caller(body.unwrap()).unwrap();
    assert_eq!(
        after(&session, "#computation=main.14", &[Move::Enter(caller)]).pane(Side::A).computation,
        body
    );
    let pane = after(&session, "#computation=region_0.9", &[Move::Leave]).pane(Side::A);
    assert_eq!((pane.computation, pane.selection), (timeline.program.entry, Some(Selection::Node(caller))));
    let walked = after(&session, "#node=neg.1.0", &[Move::Walk(Walk::Operand)]).pane(Side::A);
    assert_eq!(walked.selection, Some(Selection::Node(node(timeline, "abs.2.0"))));
}

#[test]
fn captions_and_rows_say_what_happened() {
    let session = example("layer-norm");
    let caption = |step| Caption::at(session.first.timeline(), step);
    let captions = [0, 1, 19, 36, 107]
        .map(|step| format!("{}\n{}\n", caption(step).headline, caption(step).detail))
        .join("\n");
    insta::assert_snapshot!(captions);
    let rows = |single_steps, text: &str| {
        StepFilter { single_steps, text: text.into(), boxed: None }.rows(&session.first).len()
    };
    assert_eq!(
        [rows(false, ""), rows(true, ""), rows(true, "refused"), rows(true, "NO USERS"), rows(true, "ghost")],
        [19, 107, 11, 11, 0]
    );
}

fn moves(session: &Session) -> impl Strategy<Value = Move> + use<> {
    let program = &session.first.timeline().program;
    let (nodes, computations) = (program.instructions.len() as u32, program.computations.len() as u32);
    prop_oneof![
        (0..300u32).prop_map(Move::Seek),
        (-3..4).prop_map(Move::ByRounds),
        (0..nodes).prop_map(|node| Move::Reveal(NodeId(node))),
        (0..nodes).prop_map(|node| Move::Enter(NodeId(node))),
        (0..computations).prop_map(|computation| Move::ShowComputation(CompId(computation))),
        prop::sample::select(&[Walk::Operand, Walk::User, Walk::Next, Walk::Previous]).prop_map(Move::Walk),
        prop::sample::select(&[Move::Leave, Move::Select(None), Move::SetExtent(Extent::Neighbourhood)]),
    ]
}

#[test]
fn any_view_survives_its_link() {
    let session = example("loop");
    proptest!(support::seeded(300), |(moves in prop::collection::vec(moves(&session), 0..8))| {
        let mut view = ViewState::opening(&session);
        moves.into_iter().for_each(|movement| view.apply(&session, Action::from(movement)));
        let restored = after(&session, &fragment(&session, &view), &[]);
        // A link always centres on its selection.
        let unfocused = |view: ViewState| Pane { focus: None, ..view.pane(Side::A) };
        prop_assert_eq!(unfocused(restored), unfocused(view));
    });
}

#[test]
fn a_typed_link_to_a_comparison_changes_only_what_it_names() {
    let mut session = example("attention");
    let second =
        Session::new(support::document(&support::in_repository("static/examples/attention/before.hlo.gz")))
            .first;
    let comparison = Comparison::new(session.first.timeline(), second.timeline());
    session.second = Some((second, comparison.into()));
    let (opening, typed) = (ViewState::opening(&session), after(&session, "#show=near&panel=queue", &[]));
    assert!(opening.pane(Side::A).selection.is_some());
    assert_eq!(
        typed.pane(Side::A),
        Pane { chosen_extent: Some(Extent::Neighbourhood), ..opening.pane(Side::A) }
    );
    assert_eq!((typed.pane(Side::B), typed.colouring), (opening.pane(Side::B), opening.colouring));
    assert_eq!(typed.panel, Panel::Queue);
}

#[test]
fn going_by_saving_reaches_every_update_in_order() {
    let session = example("layer-norm");
    let timeline = session.first.timeline();
    let saving = |moves| {
        let step = after(&session, "", &vec![Move::BySaving { is_next: true }; moves]).pane(Side::A).step;
        timeline.price(step).unwrap().priority()
    };
    let mut all: Vec<_> =
        (1..=timeline.end()).filter_map(|step| Some(timeline.price(step)?.priority())).collect();
    all.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(Vec::from_iter((1..=all.len()).map(saving)), all);
}
