//! Progress, errors and questions, which float over whatever is open, and the caveats that stay.

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::start::pickers;
use super::store::{Store, use_store};
use super::widgets::{Icon, button, icon_button};
use super::{browser, download, focus};
use crate::compilation::Progress;
use crate::lineage::Side;
use crate::report::files as words;
use crate::units;
use crate::view::{Event, Job, Question, Source};

#[function_component]
pub fn Notices() -> Html {
    let (store, state) = use_store(|state| {
        let job = state.visible_job().map(|job| (job.files.sources.last().cloned(), job.progress));
        (job, state.question.clone(), state.problems.clone(), state.offer.clone())
    });
    use_effect(focus::restore);
    let dismiss = || icon_button(Icon::Close, "Dismiss", store.on(Event::Dismiss));
    let offer = |source: &Source| {
        let label = format!("Open {} instead", source.title());
        button("", &label, store.on(Event::Open(Side::A, source.clone())))
    };
    html! {
        <div class="notices">
            { for state.visible_job().map(|job| progress(job, &store)) }
            if let Some(asked) = &state.question {
                <div class="notice request" role="status">{ question(asked, &store) }{ dismiss() }</div>
            }
            if !state.problems.is_empty() {
                <div class="notice problem">
                    <div>
                        <div role="alert">{ for state.problems.iter().map(|it| message(it)) }</div>
                        { for state.offer.iter().map(offer) }
                    </div>
                    { dismiss() }
                </div>
            }
        </div>
    }
}

/// What is amiss with the open compilations. It can't be dismissed, since it bears on every number.
#[function_component]
pub fn Caveats() -> Html {
    let (_, state) = use_store(|state| state.session.clone());
    let caveats = state.session.as_ref().map(|session| session.caveats()).unwrap_or_default();
    html! {
        <div class="caveats" hidden={caveats.is_empty()}>
            if !caveats.is_empty() {
                <div role="alert">{ for caveats.iter().map(|it| message(it)) }</div>
            }
        </div>
    }
}

/// Messages are written for a terminal too, with code between backticks.
fn message(text: &str) -> Html {
    let piece = |(index, text): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{ text }</code> }
        } else {
            text.into()
        }
    };
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! { <p>{ if is_paired { text.split('`').enumerate().map(piece).collect() } else { Html::from(text) } }</p> }
}

fn progress(job: &Job, store: &Store) -> Html {
    let known = job.progress.filter(|progress| progress.total > 0);
    let amount = known.map(|it| format!(" · {} of {}", units::bytes(it.done), units::bytes(it.total)));
    let percent = known.map_or(0, |it| it.done * 100 / it.total);
    html! {
        <div class="notice loading" role="status">
            <div>
                <p class="name">{ job.files.sources.last().map(Source::title) }</p>
                <p class="muted">{ job.progress.map_or("Reading", |Progress { phase, .. }| words::phase(phase)) }{ amount }</p>
                <progress max="100" value={percent.to_string()} aria-label="Progress" />
            </div>
            { button("", "Cancel", store.on(Event::Cancel)) }
        </div>
    }
}

fn question(question: &Question, store: &Store) -> Html {
    match question {
        Question::Download(side, source) => {
            let host = if let Source::Web(address) = source { download::host(address) } else { None };
            let label = host.map_or("Download".to_owned(), |host| format!("Download from {host}"));
            let open = button("primary", &label, store.on(Event::Open(*side, source.clone())));
            html! { <><p>{ "This link opens " }<code>{ source.title() }</code></p>{ open }</> }
        }
        Question::Files { side, names, is_rest } => {
            html! { <div>{ message(&words::link_needs(*side, names, *is_rest)) }{ pickers(store) }</div> }
        }
    }
}

/// After a panic nothing else runs, so this writes to the page directly.
pub fn show_crash(message: &str) {
    if gloo::utils::document().query_selector(".crash").is_ok_and(|found| found.is_some()) {
        return;
    }
    let alert: web_sys::Element = browser::create("p");
    alert.set_class_name("notice problem crash");
    let _ = alert.set_attribute("role", "alert");
    alert.set_text_content(Some(&words::crash(message)));
    let _ = gloo::utils::body().append_child(&alert);
    let _ = gloo::utils::body().set_attribute("class", "crashed");
    web_sys::console::error_1(&message.into());
}

/// Rust aborts without a panic when memory runs out, which the page sees as an uncaught trap.
pub fn watch_for_traps() {
    for kind in ["error", "unhandledrejection"] {
        let listener = EventListener::new(&gloo::utils::window(), kind, move |event| {
            let cause = js_sys::Reflect::get(event, &if kind == "error" { "error" } else { "reason" }.into());
            if cause.is_ok_and(|cause| cause.is_instance_of::<js_sys::WebAssembly::RuntimeError>()) {
                show_crash("");
            }
        });
        listener.forget();
    }
}
