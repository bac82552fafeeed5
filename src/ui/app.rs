//! The root component, and what it hears from the window as a whole: drops, navigation and keys.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::dialogs::Dialogs;
use super::notices::Notices;
use super::start::Start;
use super::store::{self, Store, use_store};
use super::workbench::Workbench;
use super::{address, browser, choose, focus, keys};
use crate::export::page;
use crate::report::files as words;
use crate::view::{Event, State};

#[function_component]
pub fn App() -> Html {
    let store = use_memo((), |()| open_store());
    html! { <ContextProvider<Store> context={Store::clone(&store)}><Page /></ContextProvider<Store>> }
}

/// The store, with the session that is saved in the page itself or else with what the address names.
fn open_store() -> Store {
    let mut state = State::new(&window().origin(), store::is_dark_preferred());
    let saved = document().get_element_by_id("saved").and_then(|element| element.text_content());
    let link = address::current();
    match saved.as_deref().map(page::decode) {
        Some(Some((session, saved_link))) => {
            state.show_saved(session, if link.is_empty() { &saved_link } else { &link });
            browser::after_paint(|| browser::mark("fusionscope:ready"));
        }
        Some(None) => state.problems.push(words::DAMAGED_PAGE.to_owned()),
        None => {}
    }
    let store = Store::new(state);
    if saved.is_none() {
        store.send(Event::Navigate(link));
    }
    store
}

#[function_component]
fn Page() -> Html {
    let (store, state) = use_store(|state| (state.session.is_some(), state.openings, state.dialog.is_some()));
    let is_dragging = use_state_eq(|| false);
    use_memo((), |()| listen(&store, is_dragging.setter()));
    use_effect(focus::restore);
    let files = store.clone();
    let onchange = store.callback(move |event: yew::Event| {
        Event::Drop(files.add_files(choose::chosen(&event.target_unchecked_into())))
    });
    html! {
        <>
            <input type="file" multiple=true hidden=true {onchange} />
            if state.session.is_some() {
                <Workbench key={state.openings} />
            } else {
                <Start />
            }
            <Dialogs />
            <Notices />
            if *is_dragging && state.dialog.is_none() {
                <div class="drop-target">{ "Drop to open" }</div>
            }
        </>
    }
}

fn listen(store: &Store, set_dragging: UseStateSetter<bool>) -> Vec<EventListener> {
    let on = |kind: &'static str, hear: Box<dyn Fn(&Store, &web_sys::Event)>| {
        let (store, options) = (store.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&window(), kind, options, move |event| hear(&store, event))
    };
    let mut listeners = Vec::from(focus::watch());
    for kind in ["dragenter", "dragover", "dragleave", "drop"] {
        let set_dragging = set_dragging.clone();
        listeners.push(on(
            kind,
            Box::new(move |store, event| {
                let drag: &DragEvent = event.unchecked_ref();
                let Some(transfer) =
                    drag.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0))
                else {
                    return;
                };
                event.prevent_default();
                set_dragging.set(kind != "drop" && (kind != "dragleave" || drag.related_target().is_some()));
                if kind == "drop" {
                    store.send(Event::Drop(store.add_files(choose::dropped(&transfer))));
                }
            }),
        ));
    }
    listeners.push(on("hashchange", Box::new(|store, _| store.send(Event::Navigate(address::current())))));
    listeners.push(on(
        "keydown",
        Box::new(|store, event| {
            if let Some(key) = event.dyn_ref() {
                keys::press(key, store);
            }
        }),
    ));
    // The start screen shows first, and the worker is started at the first sign of life.
    for kind in ["pointerover", "keydown", "dragenter"] {
        let store = store.clone();
        listeners.push(EventListener::once(&window(), kind, move |_| store.prepare()));
    }
    listeners
}
