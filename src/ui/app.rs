//! The root component, and the events of the window as a whole: drops, pastes, navigation and keys.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::dialogs::Dialogs;
use super::notices::Notices;
use super::start::Start;
use super::store::{self, Store, use_store};
use super::workbench::Workbench;
use super::{address, choose, focus, keys};
use crate::export::page;
use crate::report::files as words;
use crate::view::{Entry, Event, State};

#[function_component]
pub fn App() -> Html {
    let store = use_memo((), |()| open_store());
    html! { <ContextProvider<Store> context={Store::clone(&store)}><Page /></ContextProvider<Store>> }
}

/// The store, with the session that is saved in the page itself or else with what the address names.
fn open_store() -> Store {
    let mut state = State::new(&window().origin(), store::is_dark_preferred());
    let link = address::current();
    let Some(saved) = document().get_element_by_id("saved").and_then(|element| element.text_content()) else {
        let store = Store::new(state);
        store.send(Event::Navigate(link));
        return store;
    };
    match page::decode(&saved) {
        Some((session, saved_link)) => {
            state.show_saved(session, if link.is_empty() { &saved_link } else { &link })
        }
        None => state.problems.push(words::DAMAGED_PAGE.to_owned()),
    }
    let store = Store::new(state);
    store.show_address(Entry::Replace);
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
    let mut listeners = Vec::from(focus::watch());
    for kind in ["dragenter", "dragover", "dragleave", "drop", "paste", "hashchange", "keydown"] {
        let (store, set_dragging) = (store.clone(), set_dragging.clone());
        let handle = move |event: &web_sys::Event| match kind {
            "hashchange" => store.send(Event::Navigate(address::current())),
            "keydown" => keys::press(event, &store),
            "paste" => paste(event, &store),
            _ => follow_drag(event.unchecked_ref(), &store, &set_dragging),
        };
        let options = EventListenerOptions::enable_prevent_default();
        listeners.push(EventListener::new_with_options(&window(), kind, options, handle));
    }
    // The worker is not started before the user does something, so that the start screen comes first.
    for kind in ["pointerover", "keydown", "dragenter"] {
        let store = store.clone();
        listeners.push(EventListener::once(&window(), kind, move |_| store.prepare()));
    }
    listeners
}

fn paste(event: &web_sys::Event, store: &Store) {
    if focus::is_in(event, "input[type=search]") {
        return;
    }
    let clipboard = event.unchecked_ref::<web_sys::ClipboardEvent>().clipboard_data();
    if let Some(listing) = clipboard.as_ref().and_then(choose::pasted) {
        event.prevent_default();
        store.send(Event::Drop(store.add_files(listing)));
    }
}

fn follow_drag(event: &DragEvent, store: &Store, set_dragging: &UseStateSetter<bool>) {
    let Some(transfer) = event.data_transfer().filter(choose::has_files) else { return };
    event.prevent_default();
    let kind = event.type_();
    set_dragging.set(kind != "drop" && (kind != "dragleave" || event.related_target().is_some()));
    if kind == "drop" {
        store.send(Event::Drop(store.add_files(choose::dropped(&transfer))));
    }
}
