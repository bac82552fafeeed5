//! What the app hears from the window as a whole: drops, navigation and Escape.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::{App, Command, Message};
use crate::ui::{files, focus};

pub fn listen(context: &Context<App>) -> Vec<EventListener> {
    let on = |kind: &'static str| {
        let link = context.link().clone();
        EventListener::new_with_options(
            &window(),
            kind,
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                let Some(drag) = event.dyn_ref::<DragEvent>() else {
                    return link.send_message(Message::Navigated);
                };
                let Some(transfer) =
                    drag.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0))
                else {
                    return;
                };
                event.prevent_default();
                link.send_message(Message::Dragging(
                    kind != "drop" && (kind != "dragleave" || drag.related_target().is_some()),
                ));
                if kind == "drop" {
                    let files = files::dropped(&transfer);
                    link.send_future(async { Message::Files(files.await) });
                }
            },
        )
    };
    // The reader is over half of the site's code, so the page shows first and fetches it at the first sign of life.
    let first = |kind| {
        let link = context.link().clone();
        EventListener::once(&window(), kind, move |_| link.send_message(Message::Prepare))
    };
    let stirrings = ["pointerover", "keydown", "dragenter"].map(first);
    ["dragenter", "dragover", "dragleave", "drop", "hashchange"]
        .map(on)
        .into_iter()
        .chain(stirrings)
        .chain(focus::watch())
        .chain([dismiss_on_escape(context)])
        .collect()
}

/// A message takes Escape before the workbench does.
fn dismiss_on_escape(context: &Context<App>) -> EventListener {
    let link = context.link().clone();
    let options = EventListenerOptions::run_in_capture_phase();
    EventListener::new_with_options(&window(), "keydown", options, move |event| {
        if event.dyn_ref().is_some_and(|key: &KeyboardEvent| key.key() == "Escape")
            && !focus::is_in(event, "dialog, input[type=search]")
            && document().query_selector(".notice.problem").is_ok_and(|found| found.is_some())
        {
            event.stop_propagation();
            link.send_message(Message::Command(Command::Dismiss));
        }
    })
}
