//! The bar at the top.

use std::rc::Rc;

use yew::prelude::*;

use super::search::Search;
use super::store::{Store, use_store};
use super::widgets::{Icon, Menu, button, icon_button, logo};
use crate::lineage::{Both, Side};
use crate::report::files::module_label;
use crate::report::overview::computation_choices;
use crate::view::{Action, Dialog, Event, Move, Panel, State};

/// The module that a side's menu names: the one that is being opened, or else the one on screen.
fn chosen_module(state: &State, side: Side) -> Option<usize> {
    let files = state.files[side].as_ref()?;
    let opening = state.job.as_ref().filter(|job| job.side == side && job.files.sources == files.sources);
    Some(opening.map_or(files.module, |job| job.files.module))
}

#[function_component]
pub fn Header() -> Html {
    let (store, state) = use_store(|state| {
        let pane = state.view.active_pane();
        let modules = Both::from_fn(|side| chosen_module(state, side));
        (state.session.clone(), state.view.active, pane.cursor.stage, pane.computation, modules)
    });
    let Some(session) = &state.session else { return Html::default() };
    let (compilation, pane) = (session.side(state.view.active), state.view.active_pane());
    let (ids, labels): (Vec<_>, Vec<_>) =
        computation_choices(pane.stage(compilation), pane.computation).into_iter().unzip();
    let chosen = ids.iter().position(|id| Some(*id) == pane.computation);
    let show = store.callback(move |index: usize| Move::ShowComputation(ids[index]));
    let dialog = |dialog| store.on(Event::ShowDialog(Some(dialog)));
    html! {
        <header>
            <h1>{ logo() }</h1>
            { for session.sides().iter().map(|&side| module_menu(&store, &state, side)) }
            if let Some(chosen) = chosen {
                <Menu label="Computation" options={Rc::new(labels)} {chosen} onchoose={show} />
                <Search />
            }
            <span class="gap" />
            { for compilation.check.iter().map(|(_, check)| badge(&store, check.differences.is_empty())) }
            { button("quiet", "Open", dialog(Dialog::Open)) }
            if session.second.is_some() {
                { button("quiet", "Stop comparing", store.on(Event::StopComparing)) }
            } else {
                { for state.pair_to_compare().map(|event| button("primary", "Compare the two", store.on(event))) }
                { button("quiet", "Compare", dialog(Dialog::Compare)) }
            }
            { button("quiet", "Share", dialog(Dialog::Share)) }
            { icon_button(Icon::Theme, "Light or dark", store.on(Event::ToggleTheme)) }
            { icon_button(Icon::Help, "Keys", dialog(Dialog::Help)) }
        </header>
    }
}

fn module_menu(store: &Store, state: &State, side: Side) -> Html {
    let Some(session) = &state.session else { return Html::default() };
    let files = state.files[side].as_ref().filter(|files| files.catalog.modules.len() > 1);
    let Some((files, chosen)) = files.zip(chosen_module(state, side)) else {
        let title = session.first.file().to_owned();
        return html! { if side == Side::A { <span class="module" {title}>{ session.first.name() }</span> } };
    };
    let prefix = if session.second.is_some() { format!("{}: ", side.label()) } else { String::new() };
    let options: Vec<_> =
        files.catalog.modules.iter().map(|module| format!("{prefix}{}", module_label(module))).collect();
    let onchoose = store.callback(move |module| Event::OpenModule { side, files_of: side, module });
    html! { <Menu label={if side == Side::A { "Module" } else { "Module of B" }} options={Rc::new(options)} {chosen} {onchoose} /> }
}

fn badge(store: &Store, matches: bool) -> Html {
    let (class, mark, label) =
        if matches { ("gain", "✓", " matches XLA") } else { ("loss", "≠", " differs from XLA") };
    let store = store.clone();
    let onclick = move |_| {
        store.send(Move::Select(None));
        if store.state().view.active_pane().focus.is_some() {
            store.send(Move::Focus(None));
        }
        store.send(Action::ShowPanel(Panel::Inspect));
    };
    html! {
        <button class={classes!("quiet", "badge", class)} title="The replay's end state against XLA's own" {onclick}>
            { mark }<span>{ label }</span>
        </button>
    }
}
