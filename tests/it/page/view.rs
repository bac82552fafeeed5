//! Moving through a dump, and the links that record where one is.

use fusionscope::compilation::{Cursor, Focus};
use fusionscope::lineage::Side;
use fusionscope::program::{CompId, NodeId};
use fusionscope::report::steps::Caption;
use fusionscope::view::chart::{ChartBox, ChartMode};
use fusionscope::view::{Action, Extent, Move, Pane, Panel, Selection, Session, StepFilter, ViewState, Walk};
use proptest::prelude::*;

use super::{after, example, fragment, session_of};
use crate::support::{self, drops};

#[test]
fn rounds_are_stepped_over_from_anywhere() {
    let session = session_of(&drops::example_files("layer-norm", ""));
    let step =
        |from: &str, rounds| after(&session, from, &[Move::ByRounds(rounds)]).pane(Side::A).cursor.step;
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
    let timeline = session.first.replay().unwrap();
    let body = timeline.program.find_computation("region_0.9");
    let caller = timeline.caller(body.unwrap()).unwrap();
    assert_eq!(
        after(&session, "#computation=main.14", &[Move::Enter(caller)]).pane(Side::A).computation,
        body
    );
    let pane = after(&session, "#computation=region_0.9", &[Move::Leave]).pane(Side::A);
    assert_eq!((pane.computation, pane.selection), (timeline.program.entry, Some(Selection::Node(caller))));
    let walked = after(&session, "#node=neg.1.0", &[Move::Walk(Walk::Operand)]).pane(Side::A);
    assert_eq!(walked.selection, Some(Selection::Node(timeline.find("abs.2.0").unwrap())));
}

#[test]
fn captions_and_rows_say_what_happened() {
    let session = example("layer-norm");
    let caption = |step| Caption::at(&session.first, session.first.cursor_at(step));
    let captions = [0, 1, 19, 36, 107]
        .map(|step| format!("{}\n{}\n", caption(step).headline, caption(step).detail))
        .join("\n");
    insta::assert_snapshot!(captions);
    let rows = |single_steps, text: &str| {
        StepFilter { single_steps, text: text.into(), boxed: None }
            .rows(session.first.replay().unwrap(), None)
            .len()
    };
    assert_eq!(
        [rows(false, ""), rows(true, ""), rows(true, "refused"), rows(true, "NO USERS"), rows(true, "ghost")],
        [19, 107, 11, 11, 0]
    );
}

fn moves(session: &Session) -> impl Strategy<Value = Move> + use<> {
    let program = &session.first.replay().unwrap().program;
    let (nodes, computations) = (program.instructions.len() as u32, program.computations.len() as u32);
    let kernels: Vec<_> = session.first.first().kernels().iter().map(|kernel| kernel.node).collect();
    prop_oneof![
        (0..=session.first.end_of_pass().step + 9).prop_map(Move::Seek),
        (-3..4).prop_map(Move::ByRounds),
        (0..nodes).prop_map(|node| Move::Reveal(Cursor::default(), NodeId(node))),
        (0..nodes).prop_map(|node| Move::Enter(NodeId(node))),
        (0..computations).prop_map(|computation| Move::ShowComputation(CompId(computation))),
        prop::sample::select(&[Walk::Operand, Walk::User, Walk::Next, Walk::Previous]).prop_map(Move::Walk),
        prop::sample::select(Vec::from_iter(session.first.parts().parts()))
            .prop_map(|part| Move::Focus(Some(Focus::Part(part)))),
        (0..nodes).prop_map(move |node| Move::Watch(Focus::Kernel(
            Default::default(),
            kernels[node as usize % kernels.len()]
        ))),
        prop::sample::select(&[
            Move::Leave,
            Move::Select(None),
            Move::ToRound,
            Move::Finish,
            Move::ByBeats(1),
            Move::BySteps(1),
            Move::ByRepeats(1),
            Move::Focus(None),
            Move::Focus(Some(Focus::Line(0))),
            Move::SetExtent(Extent::Neighbourhood),
            Move::SetExtent(Extent::Model),
            Move::SetExtent(Extent::Whole),
        ]),
    ]
}

#[test]
fn any_view_survives_its_link() {
    for session in ["loop", "transformer"].map(example) {
        proptest!(support::seeded(400), |(moves in prop::collection::vec(moves(&session), 0..8))| {
            let mut view = ViewState::opening(&session);
            for movement in moves {
                // These name nodes of the first stage, and the page offers them only there.
                let is_of_first = matches!(movement, Move::Enter(_) | Move::ShowComputation(_));
                if !is_of_first || view.active_pane().cursor <= session.first.end_of_pass() {
                    view.apply(&session, Action::Move(movement));
                }
            }
            let link = fragment(&session, &view);
            prop_assert_eq!(after(&session, &link, &[]), view, "{}", link);
        });
    }
}

#[test]
fn a_typed_link_to_a_comparison_changes_only_what_it_names() {
    let second = session_of(&[drops::named("before.hlo", drops::example("attention", "before.hlo"))]).first;
    let session = Session::comparing(example("attention").first, second);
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
    let timeline = session.first.replay().unwrap();
    let saving = |moves| {
        let step =
            after(&session, "", &vec![Move::BySaving { is_next: true }; moves]).pane(Side::A).cursor.step;
        timeline.price(step).unwrap().priority()
    };
    let mut all: Vec<_> =
        (1..=timeline.end()).filter_map(|step| Some(timeline.price(step)?.priority())).collect();
    all.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(Vec::from_iter((1..=all.len()).map(saving)), all);
}

#[test]
fn a_fusion_is_left_at_a_step_that_does_not_have_it() {
    let session = example("layer-norm");
    let inside = |moves: &[Move]| after(&session, "#step=107&inside=fusion.1", moves).active_pane().inside;
    let replay = session.first.replay().unwrap();
    let last = replay
        .nodes(replay.program.entry.unwrap(), 107)
        .find(|&node| !replay.absorptions(node, 107).is_empty());
    let enter = Move::Enter(last.unwrap());
    assert_eq!((inside(&[enter]), inside(&[enter, Move::Seek(0)])), (last, None));
}

#[test]
fn the_box_on_the_chart_keeps_its_updates_in_any_mode_until_escape() {
    let session = example("layer-norm");
    let (replay, mut view) = (session.first.replay().unwrap(), ViewState::opening(&session));
    let boxed =
        ChartBox { mode: ChartMode { by_step: true, as_logged: false }, low: (1.0, 0.0), high: (18.0, 1e9) };
    view.apply(&session, Action::SetBox(Some(boxed)));
    let rows = view.filter.rows(replay, None);
    assert_eq!(rows.len(), (1..=18).filter_map(|step| replay.price(step)).count());
    view.apply(&session, Action::SetChart(ChartMode::default()));
    assert!(view.filter.rows(replay, None) == rows && boxed.in_mode(view.chart, replay).is_some());
    assert_eq!(after(&session, &fragment(&session, &view), &[]), view);
    view.apply(&session, Action::Escape);
    assert_eq!(view.filter.boxed, None);
}
