//! The start screen.

use yew::prelude::*;

use super::store::{Store, use_store};
use super::widgets::{CopyButton, Icon, button, icon_button, logo};
use super::{assets, choose};
use crate::lineage::Side;
use crate::view::{EXAMPLES, Event, Source};

const FLAGS: &str = "JAX_ENABLE_COMPILATION_CACHE=false \
    XLA_FLAGS=\"--xla_dump_to=xla_dump --xla_dump_hlo_pass_re=priority-fusion\"";

#[function_component]
pub fn Start() -> Html {
    let (store, _) = use_store(|_| ());
    let example = |example| {
        let onclick = store.on(Event::Open(Side::A, Source::Example(example)));
        html! {
            <button class="example" {onclick}><b>{ example.title }</b><span>{ example.about }</span></button>
        }
    };
    html! {
        <main class="start">
            <div class="corner">
                { icon_button(Icon::Theme, "Light or dark", store.on(Event::ToggleTheme)) }
            </div>
            <h1>{ logo() }</h1>
            <p class="lead">
                { "See why XLA fused your model the way it did: every decision of the priority-fusion pass, \
                replayed on the graph, with the costs behind it." }
            </p>
            <div class="drop-zone">
                <p><b>{ "Drop a dump anywhere on this page, or paste HLO" }</b></p>
                <p class="muted">
                    { "A file, the whole dump folder, or an archive of it. Nothing leaves your browser." }
                </p>
                { pickers(&store) }
            </div>
            <h2>{ "Get a dump" }</h2>
            <p class="muted">
                { "Run your JAX, TensorFlow or PyTorch/XLA program on a GPU with these settings." }
            </p>
            <div class="flags">
                <code>{ for FLAGS.split_inclusive(' ').map(|word| html! { <span>{ word }</span> }) }</code>
                <CopyButton label="Copy" text={|()| FLAGS.to_owned()} />
            </div>
            if !assets::is_one_file() {
                <h2>{ "Or open an example" }</h2>
                <div class="examples">{ for EXAMPLES.iter().map(example) }</div>
            }
        </main>
    }
}

/// Buttons whose files count as a drop.
pub fn pickers(store: &Store) -> Html {
    let pick = |is_folder| {
        let files = store.clone();
        let done = store.callback(move |listing| Event::Drop(files.add_files(listing)));
        Callback::from(move |_| choose::pick(is_folder, done.clone()))
    };
    html! { <div class="row">{ button("primary", "Choose files", pick(false)) }{ button("", "Choose a folder", pick(true)) }</div> }
}
