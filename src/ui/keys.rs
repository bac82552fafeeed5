//! The keyboard.

use web_sys::KeyboardEvent;

use super::focus;
use super::graph::Steering;
use super::workbench::Message;
use crate::replay::Time;
use crate::view::{Action, ChartMode, Extent, Move, Panel, Subject, ViewState, Walk};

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
    ("Enter", "Open the selected fusion, loop or branch"),
    ("Esc", "Dismiss a message, leave the fusion, or select nothing"),
    ("U", "Go up to the computation's caller"),
    ("W  A  S  D", "Pan"),
    ("+  −", "Zoom"),
    ("F  0", "Fit the graph, or show it life size"),
    ("N", "Whole computation or neighbourhood"),
    ("1  2  3  4  5", "Panels"),
    ("C  L", "Chart: by step number; values as logged"),
    ("B", "On the chart: start a box at the ringed update, or end it there, to filter the list"),
    ("/", "Search"),
    ("T", "Light or dark"),
    ("?", "This list"),
];

/// With Ctrl, Meta or Alt, a key is the browser's.
pub fn is_plain(event: &KeyboardEvent) -> bool {
    !(event.ctrl_key() || event.meta_key() || event.alt_key())
}

/// What a key press means, unless it belongs to the control that has the focus.
pub fn meaning(event: &KeyboardEvent, subject: &Subject, view: &ViewState) -> Option<Message> {
    let (key, is_in) = (event.key(), |selector| focus::is_in(event, selector));
    let is_in_panel = || is_in(focus::PANEL);
    let is_for_control = match key.as_str() {
        "Enter" => is_in("button, select"),
        "ArrowUp" | "ArrowDown" => is_in_panel() || is_in(".steps, select"),
        " " if is_in("input[type=checkbox]") => true,
        _ if focus::is_by_pointer() => false,
        " " => is_in_panel() || is_in("button, select"),
        "Home" | "End" => is_in_panel() || is_in("select"),
        _ => false,
    };
    let is_taken = is_for_control || is_in("dialog, input[type=search]");
    if is_taken || !is_plain(event) {
        return None;
    }
    let pane = view.pane(view.active);
    let act = |action| Some(Message::Act(action));
    let go = |movement| act(Action::Move(view.active, movement));
    let steer = |steering| Some(Message::Steer(steering));
    match key.to_lowercase().as_str() {
        " " => Some(Message::TogglePlay),
        "arrowleft" if event.shift_key() => go(Move::BySteps(-1)),
        "arrowright" if event.shift_key() => go(Move::BySteps(1)),
        "arrowleft" => go(Move::ByRounds(-1)),
        "arrowright" => go(Move::ByRounds(1)),
        "," => go(Move::BySteps(-1)),
        "." => go(Move::BySteps(1)),
        "home" => go(Move::Seek(0)),
        "end" => go(Move::Seek(Time::MAX)),
        "<" => Some(Message::ChangeSpeed(-1)),
        ">" => Some(Message::ChangeSpeed(1)),
        "arrowup" if is_in(".plot") => go(Move::BySaving { is_next: false }),
        "arrowdown" if is_in(".plot") => go(Move::BySaving { is_next: true }),
        "arrowup" => go(Move::Walk(Walk::Operand)),
        "arrowdown" => go(Move::Walk(Walk::User)),
        "[" => go(Move::Walk(Walk::Previous)),
        "]" => go(Move::Walk(Walk::Next)),
        "enter" => go(Move::Enter(pane.selection?.node())),
        "escape" => go(if pane.inside.is_some() { Move::Leave } else { Move::Select(None) }),
        "u" => go(Move::Leave),
        "n" => go(Move::SetExtent(if pane.extent(subject) == Extent::Whole {
            Extent::Neighbourhood
        } else {
            Extent::Whole
        })),
        "w" => steer(Steering::Pan(0.0, 1.0)),
        "a" => steer(Steering::Pan(1.0, 0.0)),
        "s" => steer(Steering::Pan(0.0, -1.0)),
        "d" => steer(Steering::Pan(-1.0, 0.0)),
        "+" | "=" => steer(Steering::ZoomIn),
        "-" => steer(Steering::ZoomOut),
        "f" => steer(Steering::Fit),
        "0" => steer(Steering::LifeSize),
        "1" => act(Action::ShowPanel(Panel::Inspect)),
        "2" => act(Action::ShowPanel(Panel::Queue)),
        "3" => act(Action::ShowPanel(Panel::Findings)),
        "4" => act(Action::ShowPanel(Panel::Source)),
        "5" => act(Action::ShowPanel(Panel::Compare)),
        "c" => act(Action::SetChart(ChartMode { by_step: !view.chart.by_step, ..view.chart })),
        "l" => act(Action::SetChart(ChartMode { as_logged: !view.chart.as_logged, ..view.chart })),
        "/" => Some(Message::FocusSearch),
        "t" => Some(Message::ToggleTheme),
        "?" => Some(Message::Show(Some(super::workbench::Overlay::Help))),
        _ => None,
    }
}
