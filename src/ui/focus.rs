//! Where the keyboard's focus is, and how it got there.

use std::cell::{Cell, RefCell};

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{body, document};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

const GRAPH: &str = ".graph.active .main";
pub const LIST: &str = ".rows";
pub const SEARCH: &str = ".search input";
pub const PANEL: &str = ".panel";
/// The table that is in the centre, if one is.
const SHEET: &str = ".sheet:not(.behind)";
/// The parts that take the focus back when what had it in them is replaced.
const FALLBACKS: [&str; 4] = [LIST, SHEET, ".side .panel", "[aria-label=Module]"];

thread_local! {
    /// What last had the focus, and the part to give it to if that goes.
    static LAST: RefCell<Option<(Element, &'static str)>> = const { RefCell::new(None) };
    static IS_BY_POINTER: Cell<bool> = const { Cell::new(false) };
}

/// Keeps track for as long as the listeners live.
pub fn watch() -> [EventListener; 3] {
    let on = |kind, handle: fn(&Event)| {
        EventListener::new_with_options(
            &document(),
            kind,
            EventListenerOptions::run_in_capture_phase(),
            handle,
        )
    };
    [
        on("focusin", |event| {
            let part = FALLBACKS.into_iter().find(|part| is_in(event, part)).unwrap_or(GRAPH);
            LAST.set(target(event).map(|element| (element, part)));
        }),
        on("pointerdown", |_| IS_BY_POINTER.set(true)),
        on("keydown", |event| {
            let is_tab = event.dyn_ref().is_some_and(|key: &KeyboardEvent| key.key() == "Tab");
            IS_BY_POINTER.set(IS_BY_POINTER.get() && !is_tab);
        }),
    ]
}

fn target(event: &Event) -> Option<Element> {
    event.target()?.dyn_into().ok()
}

/// Whether an event happened in something that the selector finds.
pub fn is_in(event: &Event, selector: &str) -> bool {
    target(event).is_some_and(|target| target.closest(selector).ok().flatten().is_some())
}

/// Whether a click left the focus where it is. The user then doesn't think of keys as going there.
pub fn is_by_pointer() -> bool {
    IS_BY_POINTER.get()
}

/// Says whether there is such a part.
pub fn move_to(selector: &str) -> bool {
    let found = document().query_selector(selector).ok().flatten();
    found.is_some_and(|element| element.unchecked_into::<HtmlElement>().focus().is_ok())
}

/// After a render, finds the focus a new place if its element has gone. It would fall to the top of the page.
pub fn restore() {
    let lost =
        LAST.with_borrow(|last| last.as_ref().filter(|last| !last.0.is_connected()).map(|last| last.1));
    if let Some(part) = lost
        && document().active_element().is_none_or(|it| it == *body())
        && !move_to(part)
    {
        move_to_centre();
    }
}

pub fn move_to_centre() {
    if !move_to(SHEET) {
        move_to(GRAPH);
    }
}

/// Takes the focus out of a view that another has covered.
pub fn leave_covered() {
    if LAST.with_borrow(|last| {
        last.as_ref().is_some_and(|last| matches!(last.0.closest(".behind"), Ok(Some(_))))
    }) {
        move_to_centre();
    }
}
