//! The keyboard.

use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

use super::focus;
use super::store::Store;
use crate::compilation::Focus;
use crate::view::chart::ChartMode;
use crate::view::{Action, Dialog, Event, Extent, Move, Panel, Selection, State, Tab, Walk};

/// Keys, with two spaces between them, and what they do.
pub const HELP: &[(&str, &str)] = &[
    ("Space", "Play or pause"),
    ("←  →", "Previous or next round"),
    (",  .", "Previous or next single step; also Shift with an arrow"),
    ("Home  End", "Start or end"),
    ("<  >", "Slower or faster"),
    (
        "↑  ↓",
        "Select an operand or a user. In the list, go to a row; on the chart, to an update by its saving",
    ),
    ("[  ]", "Select the previous or next node"),
    ("Enter", "Open the selected part, fusion, loop or branch"),
    ("Esc", "Dismiss a message, clear the chart's box, go up a level, or select nothing"),
    ("{  }", "The same part in the previous or next repeat"),
    ("R", "Return to the current round"),
    ("W  A  S  D", "Pan"),
    ("+  −", "Zoom"),
    ("F  0", "Fit the graph, or show it life size"),
    ("M  N", "The model's parts; whole computation or neighbourhood"),
    ("1  2  3  4", "Graph, Kernels, Memory or Findings"),
    ("5  6  7  8", "Inspect, Queue, Source or Compare"),
    ("C  L", "Chart: by step number; values as logged"),
    ("B", "On the chart: start a box at the ringed update, or end it there, to filter the list"),
    ("/", "Search"),
    ("Ctrl  V", "Open the HLO, MLIR or log that is on the clipboard"),
    ("T", "Light or dark"),
    ("?", "This list"),
];

/// With Ctrl, Meta or Alt, a key is the browser's.
pub fn is_plain(event: &KeyboardEvent) -> bool {
    !(event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// A movement of the camera, which is no part of the state.
#[derive(Clone, Copy, PartialEq)]
pub enum Steering {
    Pan(f32, f32),
    ZoomIn,
    ZoomOut,
    Fit,
    LifeSize,
}

/// The key in lower case, unless it belongs to the browser or to the control that has the focus.
fn own_key(event: &KeyboardEvent) -> Option<String> {
    let is_in = |selector| focus::is_in(event, selector);
    let is_for_control = match event.key().as_str() {
        key if key.starts_with("Arrow") && is_in(".plot.items") => true,
        "ArrowUp" | "ArrowDown" => is_in(focus::PANEL) || is_in(".steps, select"),
        // After a click, the user doesn't think of keys as going to what they clicked.
        _ if focus::is_by_pointer() => false,
        "Enter" => is_in("button, select"),
        " " => is_in(focus::PANEL) || is_in("button, select, input[type=checkbox]"),
        "Home" | "End" => is_in(focus::PANEL) || is_in("select"),
        _ => false,
    };
    if is_for_control || !is_plain(event) || is_in("dialog, input[type=search]") {
        return None;
    }
    Some(event.key().to_lowercase())
}

pub fn steering(event: &KeyboardEvent) -> Option<Steering> {
    Some(match own_key(event)?.as_str() {
        "w" => Steering::Pan(0.0, 1.0),
        "a" => Steering::Pan(1.0, 0.0),
        "s" => Steering::Pan(0.0, -1.0),
        "d" => Steering::Pan(-1.0, 0.0),
        "+" | "=" => Steering::ZoomIn,
        "-" => Steering::ZoomOut,
        "f" => Steering::Fit,
        "0" => Steering::LifeSize,
        _ => return None,
    })
}

/// Does what a key means, apart from steering the camera.
pub fn press(event: &web_sys::Event, store: &Store) {
    // A browser that fills in a form sends `keydown` events without a key.
    let Some(event) = event.dyn_ref() else { return };
    let (Some(key), state) = (own_key(event), store.state()) else { return };
    match meaning(&key, event, &state) {
        Some(Event::Act(action)) if event.repeat() => store.send(Event::Repeat(action)),
        Some(other) => store.send(other),
        None if key == "/" && focus::move_to(focus::SEARCH) => {}
        None => return,
    }
    event.prevent_default();
}

fn meaning(key: &str, event: &KeyboardEvent, state: &State) -> Option<Event> {
    if key == "escape" && (!state.problems.is_empty() || state.question.is_some()) {
        return Some(Event::Dismiss);
    }
    let (view, pane) = (&state.view, state.view.active_pane());
    let compilation = state.active()?;
    Some(match key {
        " " => Event::TogglePlay,
        "arrowleft" if event.shift_key() => Move::BySteps(-1).into(),
        "arrowright" if event.shift_key() => Move::BySteps(1).into(),
        "arrowleft" => Move::ByRounds(-1).into(),
        "arrowright" => Move::ByRounds(1).into(),
        "," => Move::BySteps(-1).into(),
        "." => Move::BySteps(1).into(),
        "home" => Move::Seek(0).into(),
        "end" => pane.to_end(compilation).into(),
        "<" => Event::SetSpeed(state.speed.saturating_sub(1)),
        ">" => Event::SetSpeed(state.speed + 1),
        "arrowup" | "arrowdown" if focus::is_in(event, ".plot") => {
            Move::BySaving { is_next: key == "arrowdown" }.into()
        }
        "arrowup" => Move::Walk(Walk::Operand).into(),
        "arrowdown" => Move::Walk(Walk::User).into(),
        "[" => Move::Walk(Walk::Previous).into(),
        "]" => Move::Walk(Walk::Next).into(),
        "enter" => match pane.selection? {
            Selection::Part(part) => Move::Focus(Some(Focus::Part(part))).into(),
            Selection::Node(node) | Selection::Edge(node, _) => Move::Enter(node).into(),
        },
        "{" => Move::ByRepeats(-1).into(),
        "}" => Move::ByRepeats(1).into(),
        "r" => Move::ToRound.into(),
        "m" => Move::SetExtent(Extent::Model).into(),
        "escape" => Action::Escape.into(),
        "n" if pane.extent(compilation) != Extent::Neighbourhood => {
            Move::SetExtent(Extent::Neighbourhood).into()
        }
        "n" => Move::SetExtent(Extent::Whole).into(),
        "1" => Action::ShowTab(Tab::Graph).into(),
        "2" => Action::ShowTab(Tab::Kernels).into(),
        "3" => Action::ShowTab(Tab::Memory).into(),
        "4" => Action::ShowTab(Tab::Findings).into(),
        "5" => Action::ShowPanel(Panel::Inspect).into(),
        "6" => Action::ShowPanel(Panel::Queue).into(),
        "7" => Action::ShowPanel(Panel::Source).into(),
        "8" => Action::ShowPanel(Panel::Compare).into(),
        "c" => Action::SetChart(ChartMode { by_step: !view.chart.by_step, ..view.chart }).into(),
        "l" => Action::SetChart(ChartMode { as_logged: !view.chart.as_logged, ..view.chart }).into(),
        "t" => Event::ToggleTheme,
        "?" => Event::ShowDialog(Some(Dialog::Help)),
        _ => return None,
    })
}
