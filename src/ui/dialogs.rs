//! The dialogs for help and for starting a comparison.

use yew::prelude::*;

use super::app::Command;
use super::files::Shelf;
use super::header::module_label;
use super::keys::HELP;
use super::start::pickers;
use super::widgets::{Dialog, button, send};
use crate::analysis::compare::Side;

pub fn help(onclose: Callback<()>) -> Html {
    let row = |&(keys, what): &(&'static str, &'static str)| {
        html! { <><dt>{ for keys.split("  ").map(|key| html! { <kbd>{key}</kbd> }) }</dt><dd>{ what }</dd></> }
    };
    html! {
        <Dialog title="Keys" {onclose}>
            <dl class="keys">{ for HELP.iter().map(row) }</dl>
            <p class="muted">
                { "Drag or scroll to pan; pinch, or scroll with Ctrl, to zoom. Double-click a fusion or a loop to \
                open it. Drag a box on the chart to filter the list. Times are XLA's estimates. A dashed outline marks \
                what is inferred and not logged." }
            </p>
        </Dialog>
    }
}

#[derive(Properties, PartialEq)]
pub struct CompareProps {
    pub shelf: Option<Shelf>,
    pub command: Callback<Command>,
}

#[function_component]
pub fn CompareDialog(CompareProps { shelf, command }: &CompareProps) -> Html {
    let modules = shelf.iter().flat_map(|shelf| {
        shelf.catalog.modules.iter().enumerate().filter(|(index, _)| *index != shelf.module)
    });
    let offer = |(index, module)| {
        button("", &module_label(module), send(command, Command::OpenModule(Side::B, index)))
    };
    let others: Vec<_> = modules.map(offer).collect();
    html! {
        <Dialog
            title="Compare with another compilation"
            onclose={command.reform(|()| Command::AskCompare(false))}
        >
            <div class="drop-zone">
                <p><b>{ "Drop the other dump or module" }</b></p>
                <p class="muted">{ "From another compiler version, GPU, flag or source edit." }</p>
                { pickers(command, Side::B) }
            </div>
            if !others.is_empty() {
                <h3>{ "Or another module of these files" }</h3>
                <div class="stack">{ others }</div>
            }
        </Dialog>
    }
}
