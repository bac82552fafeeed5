//! The page: Yew components, the canvas, and the worker that reads files. It has no logic of its own.

mod address;
mod app;
mod assets;
mod browser;
mod canvas;
mod chart;
mod dialogs;
mod files;
mod focus;
mod graph;
mod header;
mod keys;
mod notices;
mod panels;
mod report;
mod search;
mod share;
mod start;
mod steps;
mod transport;
mod widgets;
mod workbench;
mod worker;

pub use self::worker::serve;

/// Runs the page.
pub fn start() {
    worker::reserve_heap();
    let root = gloo::utils::document().get_element_by_id("app").expect("the page has an `app` element");
    yew::set_custom_panic_hook(Box::new(|panic| notices::show_crash(&panic.to_string())));
    yew::Renderer::<app::App>::with_root(root).render();
}
