//! The start screen.

use yew::prelude::*;

use super::app::Command;
use super::assets;
use super::files::{EXAMPLES, Origin};
use super::widgets::{CopyButton, Icon, button, icon_button, logo, send};
use crate::analysis::compare::Side;

const FLAGS: &str = "XLA_FLAGS=\"--xla_dump_to=xla_dump --xla_dump_hlo_pass_re=priority-fusion\"";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub command: Callback<Command>,
}

#[function_component]
pub fn Start(Props { command }: &Props) -> Html {
    let example = |example| {
        let onclick = send(command, Command::Open(Side::A, Origin::Example(example)));
        html! {
            <button class="example" {onclick}><b>{ example.title }</b><span>{ example.about }</span></button>
        }
    };
    html! {
        <main class="start">
            <div class="corner">
                { icon_button(Icon::Theme, "Light or dark", send(command, Command::ToggleTheme)) }
            </div>
            <h1>{ logo() }</h1>
            <p class="lead">
                { "See why XLA fused your model the way it did: every decision of the priority-fusion pass, \
                replayed on the graph, with the costs behind it." }
            </p>
            <div class="drop-zone">
                <p><b>{ "Drop a dump anywhere on this page" }</b></p>
                <p class="muted">
                    { "A file, the whole dump folder, or an archive of it. Nothing leaves your browser." }
                </p>
                { pickers(command, Side::A) }
            </div>
            <h2>{ "Get a dump" }</h2>
            <p class="muted">
                { "Run your JAX, TensorFlow or PyTorch/XLA program on a GPU with these two flags." }
            </p>
            <div class="flags">
                <code>{ FLAGS }</code>
                <CopyButton label="Copy" text={|()| FLAGS.to_owned()} />
            </div>
            if !assets::is_one_file() {
                <h2>{ "Or open an example" }</h2>
                <div class="examples">{ for EXAMPLES.iter().map(example) }</div>
            }
        </main>
    }
}

pub fn pickers(command: &Callback<Command>, side: Side) -> Html {
    html! {
        <div class="row">
            { button("primary", "Choose files", send(command, Command::Pick(side, false))) }
            { button("", "Choose a folder", send(command, Command::Pick(side, true))) }
        </div>
    }
}
