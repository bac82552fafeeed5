//! The page: Yew components that render a [`crate::view::State`], and the browser's side of its effects.
//!
//! Components get the [`store::Store`] from one context. They read the state from it, and send it events.

mod address;
mod app;
mod assets;
mod browser;
mod canvas;
mod centre;
mod chart;
mod choose;
mod dialogs;
mod download;
mod focus;
mod graph;
mod header;
mod jobs;
mod keys;
mod notices;
mod panels;
mod playback;
mod plot;
mod search;
mod sections;
mod share;
mod start;
mod steps;
mod store;
mod table;
mod transport;
mod widgets;
mod workbench;
mod worker;

/// Runs the page, or its worker, which has the same code.
pub fn start() {
    worker::reserve_heap();
    if web_sys::window().is_none() {
        return worker::serve();
    }
    let root = gloo::utils::document().get_element_by_id("app").expect("the page has an `app` element");
    yew::set_custom_panic_hook(Box::new(|panic| notices::show_crash(&panic.to_string())));
    notices::watch_for_traps();
    yew::Renderer::<app::App>::with_root(root).render();
}
