//! The dialogs: keys, opening, comparing and sharing.

use yew::prelude::*;

use super::keys::HELP;
use super::share::Share;
use super::start::pickers;
use super::store::{Store, use_store};
use super::widgets::{Modal, button};
use crate::lineage::Side;
use crate::report::files::module_label;
use crate::view::{Dialog, Event, State};

#[function_component]
pub fn Dialogs() -> Html {
    let (store, state) = use_store(|state| state.dialog);
    let (title, content) = match state.dialog {
        None => return Html::default(),
        Some(Dialog::Help) => ("Keys", help()),
        Some(Dialog::Share) => ("Share", html! { <Share /> }),
        Some(Dialog::Compare) => ("Compare with another compilation", compare(&store, &state)),
        Some(Dialog::Open) => (
            "Open",
            drop_zone(
                &store,
                "Drop a dump, a module or a folder",
                "Files that belong to the open module are added to it.",
            ),
        ),
    };
    html! { <Modal key={title} {title} onclose={store.on(Event::ShowDialog(None))}>{ content }</Modal> }
}

fn help() -> Html {
    let row = |&(keys, what): &(&'static str, &'static str)| {
        html! { <><dt>{ for keys.split("  ").map(|key| html! { <kbd>{key}</kbd> }) }</dt><dd>{ what }</dd></> }
    };
    html! {
        <>
            <dl class="keys">{ for HELP.iter().map(row) }</dl>
            <p class="muted">
                { "Drag or scroll to pan; pinch, or scroll with Ctrl, to zoom. Double-click a fusion or a loop to \
                open it. Drag a box on the chart to filter the list. Times are XLA's estimates. A dashed outline marks \
                what is inferred and not logged." }
            </p>
        </>
    }
}

fn drop_zone(store: &Store, title: &'static str, hint: &'static str) -> Html {
    html! { <div class="drop-zone"><p><b>{ title }</b></p><p class="muted">{ hint }</p>{ pickers(store) }</div> }
}

fn compare(store: &Store, state: &State) -> Html {
    let mut others = Vec::new();
    if let Some(files) = &state.files.a {
        for (module, entry) in
            files.catalog.modules.iter().enumerate().filter(|(module, _)| *module != files.module)
        {
            others.push(button(
                "",
                &module_label(entry),
                store.on(Event::OpenModule { side: Side::B, files_of: Side::A, module }),
            ));
        }
    }
    html! {
        <>
            { drop_zone(store, "Drop the other dump or module", "From another compiler version, GPU, flag or source edit.") }
            if !others.is_empty() {
                <h3>{ "Or another module of these files" }</h3>
                <div class="stack">{ others }</div>
            }
        </>
    }
}
