//! The page: Yew components, the canvas, and the worker that reads files. It has no logic of its own.

mod address;
mod app;
mod browser;
mod canvas;
mod chart;
mod dialogs;
mod files;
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

/// Runs the page, or the worker if that is where this module has been loaded.
pub fn start() {
    if web_sys::window().is_none() {
        return worker::serve();
    }
    let root = gloo::utils::document().get_element_by_id("app").expect("the page has an `app` element");
    yew::set_custom_panic_hook(Box::new(|panic| notices::show_crash(&panic.to_string())));
    yew::Renderer::<app::App>::with_root(root).render();
}
