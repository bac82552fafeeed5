//! The model view, and the focus on one piece of it.

use fusionscope::compilation::Focus;
use fusionscope::export::svg::Figure;
use fusionscope::layout::Rect;
use fusionscope::lineage::Side;
use fusionscope::picture::Theme;
use fusionscope::picture::model::ModelPicture;
use fusionscope::program::Step;
use fusionscope::report::parts::worth_a_look;
use fusionscope::report::steps::Caption;
use fusionscope::view::model::{LevelKey, ModelLevel};
use fusionscope::view::{Action, Move, Selection, Session, ViewState, Walk};

use super::{after, example, folder, fragment};
use crate::support::{cases, lines_of};

const ATTENTION: &str = "#part=layer_N/layer_0/attention";

fn level(session: &Session, view: &ViewState) -> Option<ModelLevel> {
    LevelKey::of(session, view, Side::A).map(ModelLevel::new)
}

fn names(level: &ModelLevel) -> Vec<&str> {
    level.cards.iter().map(|card| card.name.as_str()).collect()
}

#[test]
fn only_a_large_module_opens_on_its_parts() {
    let opening = |name| {
        let session = example(name);
        level(&session, &ViewState::opening(&session))
    };
    assert!(opening("layer-norm").is_none());
    assert_eq!(
        names(&opening("transformer").unwrap()),
        ["embedding", "layer_N ×2", "output and loss", "backward pass", "adam"]
    );
}

#[test]
fn the_cards_count_down_to_the_final_kernels_and_the_rounds_card_is_lit() {
    let session = example("transformer");
    let marks = |link| {
        let view = after(&session, link, &[]);
        level(&session, &view).unwrap().marks(&view)
    };
    let totals = ["#step=0&show=model", "#step=3000&show=model", "#step=9999&show=model", "#stage=final"]
        .map(|link| marks(link).kernels.iter().sum::<usize>());
    // XLA's thunks launch 166 kernels.
    assert!(totals[0] > totals[1] && totals[1] > totals[2] && totals[2..] == [252, 166], "{totals:?}");
    assert_eq!([marks("#step=0&show=model").lit, marks("#step=2223&show=model").lit], [None, Some(1)]);
    let caption = Caption::at(&session.first, session.first.cursor_at(2223)).headline.to_string();
    assert!(caption.contains("layer_0 › attention"), "{caption}");
}

#[test]
fn escape_goes_up_a_level_and_braces_go_to_the_next_repeat() {
    let session = example("transformer");
    let key = |view: &ViewState| match view.active_pane().focus {
        Some(Focus::Part(part)) => session.first.parts().key(part),
        _ => String::new(),
    };
    let mut view = after(&session, ATTENTION, &[Move::ByRepeats(1), Move::ByRepeats(1)]);
    assert!(level(&session, &view).is_none());
    for (left, above) in
        [("layer_N/layer_1/attention", "layer_N/layer_1"), ("layer_N/layer_1", "layer_N"), ("layer_N", "")]
    {
        assert_eq!(key(&view), left);
        view.apply(&session, Action::Escape);
        assert_eq!(key(&view), above);
        assert_eq!(view.active_pane().selection, Some(Selection::Part(session.first.parts().find(left))));
    }
}

#[test]
fn escape_leaves_a_loop_body() {
    let session = example("loop");
    let mut view = after(&session, "#step=0&computation=region_0.9", &[]);
    view.apply(&session, Action::Escape);
    assert_eq!(view.active_pane().computation, session.first.first().program().entry);
}

#[test]
fn watching_a_kernel_plays_every_logged_fusion_into_it() {
    let session = example("transformer");
    let replay = session.first.replay().unwrap();
    let mut view = after(
        &session,
        "#step=5000",
        &[Move::Watch(Focus::Kernel(replay.stage, replay.find("fusion.147").unwrap()))],
    );
    let rows = view.filter.rows(replay, Some(&session.first.focused(view.active_pane().focus.unwrap())));
    assert_eq!(view.active_pane().cursor.step, 0);
    for row in &rows {
        view.apply(&session, Action::Move(Move::ByRounds(1)));
        assert_eq!(view.active_pane().cursor.step, row.end);
    }
    let is_into_it = |&step: &u32| matches!(replay.step(step), Some(&Step::Fusion { fusion, .. }) if &replay.log.strings[fusion] == "fusion.147");
    let logged: Vec<_> = (1..=replay.end()).filter(is_into_it).collect();
    assert!(!logged.is_empty() && rows.len() < replay.rounds.len());
    assert!(logged.iter().all(|&step| rows.iter().any(|row| row.start < step && step <= row.end)));
}

#[test]
fn play_takes_the_opening_bitcasts_in_one_beat() {
    let session = example("transformer");
    let rounds = &session.first.replay().unwrap().rounds;
    let step = |movement| {
        after(&session, &format!("#step={}", rounds[0].start), &[movement]).active_pane().cursor.step
    };
    assert_eq!([step(Move::ByBeats(1)), step(Move::ByRounds(1))], [rounds[45].end, rounds[0].end]);
}

#[test]
fn one_move_returns_to_the_round_from_anywhere() {
    let session = example("transformer");
    for away in ["show=model", "inside=gemm_fusion_dot.18", "centre=fusion.147", "panel=kernels"] {
        let view = after(&session, &format!("#step=2223&{away}"), &[Move::ToRound]);
        assert_eq!(fragment(&session, &view), "#step=2223", "{away}");
    }
}

#[test]
fn an_exported_graph_has_its_legend_caption_and_selection() {
    let session = example("attention");
    let svg = Figure::graph(&session, &after(&session, "#step=49&node=fusion.7", &[])).svg(&Theme::LIGHT);
    for text in [">elementwise<", "Round 10 of 10", "Selected fusion.7"] {
        assert!(svg.contains(text), "{text} is not in {svg}");
    }
}

#[test]
fn three_things_are_worth_a_look_and_a_hint_comes_first() {
    let lines = lines_of(&worth_a_look(&example("scan").first).unwrap());
    let starts =
        ["Attention's scores", "The dearest kernel is gemm_fusion_dot_general.4", "Memory peaks at 360 MiB"];
    assert!(
        lines.len() == 3 && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{lines:?}"
    );
}

/// Holds the cards of every level apart, on the screen, and large enough for a name.
fn assert_levels_fit(session: &Session) {
    let (width, height) = harness::CANVAS_AT_1440;
    let screen = Rect { x: 0.0, y: 0.0, width, height };
    let tree = session.first.parts();
    for part in tree.parts().filter(|&part| !tree[part].children.is_empty()).take(60) {
        let level = level(session, &after(session, "", &[Move::Focus(Some(Focus::Part(part)))])).unwrap();
        let picture = ModelPicture::new(level.into(), (width, height));
        let places: Vec<_> = (0..picture.level.cards.len()).map(|card| picture.place(card)).collect();
        for (index, &place) in places.iter().enumerate() {
            let is_apart = !places[..index].iter().any(|other| other.intersects(place));
            let is_readable = place.width >= 120.0 && place.height >= 36.0;
            assert!(
                screen.holds(place) && is_apart && is_readable,
                "{} {}: {place:?}",
                session.first.file(),
                tree.key(part)
            );
        }
    }
}

#[test]
fn every_level_of_the_examples_fits_the_screen() {
    for name in ["transformer", "profile", "mlir"] {
        assert_levels_fit(&example(name));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_level_of_every_case_fits_the_screen() {
    for case in cases() {
        assert_levels_fit(&folder(&case));
    }
}

#[test]
fn an_arrow_counts_what_one_loop_leaves_for_another() {
    let session = example("profile");
    let level = level(&session, &after(&session, "#stage=final", &[])).unwrap();
    assert_eq!(names(&level)[..2], ["loop", "backward pass › loop"]);
    // Each of six layers keeps its input, which is 512 KiB. The backward pass reads it once or twice, and the last output too.
    let bytes = level.arrows.iter().find(|arrow| (arrow.from, arrow.to) == (0, 1)).unwrap().bytes;
    assert!((7 << 19..=14 << 19).contains(&bytes), "{bytes}");
}

#[test]
fn the_arrow_keys_stay_inside_a_focus() {
    let session = example("transformer");
    let start = after(&session, ATTENTION, &[]).active_pane().focus;
    for walk in [Walk::User, Walk::Operand, Walk::Next, Walk::Previous] {
        let pane = after(&session, ATTENTION, &[Move::Walk(walk); 99]).active_pane();
        assert!(pane.focus == start && pane.selected_node().is_some(), "{walk:?}");
    }
}
