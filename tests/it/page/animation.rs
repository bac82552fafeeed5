//! The animation shows the fusion: from lighting up to landing, the producer and its consumers can be read.

use fusionscope::compilation::Cursor;
use fusionscope::lineage::Side;
use fusionscope::picture::graph::{Detail, GraphView};
use fusionscope::replay::{Effect, StageId};
use fusionscope::view::graph::{Display, Key, Transition};
use fusionscope::view::{Action, Move, Session, ViewState};

use super::{after, example, folder};
use crate::support::cases;

/// The size of the graph's canvas in windows of 1440×900 and 1024×700. A browser test holds the page to these.
const CANVASES: [(f32, f32); 2] = [harness::CANVAS_AT_1440, harness::CANVAS_AT_1024];
/// How many of a round's consumers must be in view.
const CONSUMERS: usize = 4;

struct Player<'a> {
    session: &'a Session,
    view: ViewState,
    graph: GraphView,
    now: f64,
}

impl<'a> Player<'a> {
    fn new(session: &'a Session, fragment: &str, (width, height): (f32, f32)) -> Self {
        let view = after(session, fragment, &[]);
        Self {
            graph: GraphView::new(Display::of(session, &view, Side::A), width, height),
            session,
            view,
            now: 0.0,
        }
    }

    /// Makes a move as the page does, long after the last one.
    fn go(&mut self, movement: Move) -> Cursor {
        let old = self.view.active_pane();
        self.view.apply(self.session, Action::Move(movement));
        let transition = Transition::between(self.session, &self.view, Side::A, &old);
        self.now += 1e5;
        self.graph.show(Display::of(self.session, &self.view, Side::A), transition, self.now, f64::INFINITY);
        self.view.active_pane().cursor
    }

    #[track_caller]
    fn assert_readable(&mut self, nodes: &[fusionscope::program::NodeId], time: f64) {
        let (camera, frame) = (self.graph.camera(time), self.graph.frame(time));
        let screen = fusionscope::layout::Rect { x: 0.0, y: 0.0, width: camera.width, height: camera.height };
        let has_minimap =
            camera.allows_minimap && !camera.visible().holds(self.graph.scene_at(time).bounds());
        for &node in nodes {
            let (key, first) = (Key::Node(StageId::default(), node), self.session.first.first());
            let place = format!(
                "{}: {} at step {}, on {camera:?}",
                first.file,
                first.program().name_of(node),
                self.view.active_pane().cursor.step
            );
            let card = frame
                .cards
                .iter()
                .find(|card| card.key == key)
                .unwrap_or_else(|| panic!("no card for {place}"));
            let rect = camera.screen_from_world(card.rect);
            assert!(screen.holds(rect), "out of view at {rect:?}: {place}");
            assert!(
                !(has_minimap && rect.intersects(camera.minimap().inflate(-2.0))),
                "under the minimap: {place}"
            );
            assert!(
                Detail::at(camera.zoom) >= Detail::Names && rect.width >= 90.0,
                "too small to read: {place}"
            );
        }
    }

    /// Checks the producer as it lights up, and the consumers from then until its copies have landed.
    #[track_caller]
    fn assert_fusing(
        &mut self,
        producer: fusionscope::program::NodeId,
        consumers: &[fusionscope::program::NodeId],
    ) {
        let (start, end) = self.graph.fusing_times().expect("a fusion is animated");
        self.assert_readable(&[producer], start + 1.0);
        for time in [start + 1.0, (start + end) / 2.0, end - 1.0, end + 1e4] {
            self.assert_readable(consumers, time);
        }
    }
}

fn watch(session: &Session) {
    let replay = session.first.replay().unwrap();
    for canvas in CANVASES {
        let mut player = Player::new(session, "#step=0", canvas);
        for _ in 1..replay.stops.len() {
            let Some(round) = replay.round_at(player.go(Move::ByRounds(1)).step) else { continue };
            let consumers: Vec<_> = replay.consumers(round).collect();
            let hidden = consumers.len().saturating_sub(CONSUMERS);
            player.assert_fusing(round.producer, &consumers[hidden..]);
            assert_eq!(
                player
                    .graph
                    .display()
                    .more
                    .as_ref()
                    .is_some_and(|chip| chip.starts_with(&format!("+{hidden} "))),
                hidden > 0
            );
        }
        let mut player = Player::new(session, "#step=0", canvas);
        for step in 1..=replay.end() {
            player.go(Move::BySteps(1));
            match replay.effect(step) {
                Effect::Fused { producer, consumer } => player.assert_fusing(producer, &[consumer]),
                // A stop shows its round, or the one to come.
                effect if !replay.is_stop(step) => {
                    player.assert_readable(effect.producer().as_slice(), player.now + 1e4)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn every_round_and_step_of_the_examples_is_in_view() {
    for name in ["layer-norm", "attention", "loop", "transformer", "cudnn-norm"] {
        watch(&example(name));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_round_and_step_of_the_corpus_is_in_view() {
    let sessions: Vec<_> = cases().iter().map(|case| folder(case)).collect();
    let size = |session: &Session| session.first.first().program().instructions.len();
    let largest = size(&folder(&crate::support::shared().join("corpus/transformer-12")));
    let watched: Vec<_> = sessions.iter().filter(|&session| size(session) <= largest).collect();
    assert!(watched.len() >= 25, "only {} cases", watched.len());
    watched.into_iter().for_each(watch);
}

#[test]
fn between_two_stages_only_the_cards_that_merge_light_up() {
    let session = example("cpu");
    let mut player = Player::new(&session, "#step=0", (4000.0, 4000.0));
    for rounds in [1, -1] {
        player.go(Move::ByRounds(rounds));
        let (start, end) = player.graph.fusing_times().expect("the pass is animated");
        for percent in 1..100 {
            let frame = player.graph.frame(start + (end - start) * f64::from(percent) / 100.0);
            let named = |name: &str| Vec::from_iter(frame.cards.iter().filter(|it| it.card.name == name));
            // By XLA's two modules, the pass leaves these as they are.
            for name in ["Arg_0.1", "custom-call.3.clone", "get-tuple-element"] {
                assert!(
                    matches!(named(name)[..], [card] if (card.glow, card.opacity) == (0.0, 1.0)),
                    "{name}"
                );
            }
            if percent == 50 {
                assert!(named("select.1").iter().any(|card| card.glow == 1.0));
            }
        }
    }
}

#[test]
fn the_camera_stays_still_while_an_attention_block_fuses() {
    let session = example("transformer");
    let mut player = Player::new(&session, "#part=layer_N/layer_0/attention", CANVASES[0]);
    let (camera, mut rounds) = (player.graph.camera(0.0), 0);
    assert!(Detail::at(camera.zoom) >= Detail::Names && camera.zoom > 0.42, "{camera:?}");
    assert!(camera.visible().holds(player.graph.scene().bounds()));
    while player.view.active_pane().cursor.step
        < session.first.focused(player.view.active_pane().focus.unwrap()).last_stop()
    {
        player.go(Move::ByRounds(1));
        let (start, end) = player.graph.fusing_times().expect("a fusion is animated");
        assert_eq!([player.now, start, end - 1.0].map(|time| player.graph.camera(time)), [camera; 3]);
        rounds += 1;
    }
    assert_eq!(rounds, 43);
}
