//! The bar at the top.

use std::rc::Rc;

use yew::prelude::*;

use super::app::Command;
use super::files::Shelf;
use super::search::Search;
use super::widgets::{self, Icon, Menu, button, icon_button, logo};
use super::workbench::{Message, Overlay};
use crate::analysis::compare::Side;
use crate::document::Module;
use crate::program::CompId;
use crate::units::{bytes, plural};
use crate::view::{Action, Move, Panel, Session};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub session: Session,
    pub shelf: Option<Shelf>,
    pub side: Side,
    pub computation: Option<CompId>,
    pub search: NodeRef,
    pub send: Callback<Message>,
    pub act: Callback<Action>,
    pub command: Callback<Command>,
}

pub fn module_label(module: &Module) -> String {
    let steps = module.steps.map(|steps| format!(" · {}", plural(steps, "step"))).unwrap_or_default();
    format!("{}{steps} · {}", module.label, bytes(module.bytes))
}

#[function_component]
pub fn Header(Props { session, shelf, side, computation, search, send, act, command }: &Props) -> Html {
    let (subject, side) = (session.subject(*side), *side);
    let offered = use_memo((subject.clone(), *computation), |(subject, shown)| {
        let (ids, labels): (Vec<_>, Vec<_>) = subject.computations(*shown).into_iter().unzip();
        (Rc::new(ids), Rc::new(labels))
    });
    let (ids, labels) = (*offered).clone();
    let chosen = ids.iter().position(|id| Some(*id) == *computation);
    let show = act.reform(move |index: usize| Action::Move(side, Move::ShowComputation(ids[index])));
    let modules = shelf.as_ref().filter(|shelf| shelf.catalog.modules.len() > 1);
    let document = &session.first.document;
    let verification = subject.document.companions.verification.as_ref().map(|verification| {
        let (class, mark, label) = if verification.matches() {
            ("gain", "✓", " matches XLA")
        } else {
            ("loss", "≠", " differs from XLA")
        };
        let act = act.clone();
        let overview = [Action::Move(side, Move::Select(None)), Action::ShowPanel(Panel::Inspect)];
        let onclick = move |_| overview.into_iter().for_each(|action| act.emit(action));
        html! {
            <button
                class={classes!("quiet", "badge", class)}
                title="The replay's end state against XLA's own"
                {onclick}
            >
                { mark }<span>{ label }</span>
            </button>
        }
    });
    let order = |order| widgets::send(command, order);
    html! {
        <header>
            <h1>{ logo() }</h1>
            if let Some(shelf) = modules {
                <Menu
                    label="Module"
                    options={Rc::new(shelf.catalog.modules.iter().map(module_label).collect::<Vec<_>>())}
                    chosen={shelf.module}
                    onchoose={command.reform(|module| Command::OpenModule(Side::A, module))}
                />
            } else {
                <span class="module" title={document.file.clone()}>{ session.first.title() }</span>
            }
            if let Some(chosen) = chosen {
                <Menu label="Computation" options={labels} {chosen} onchoose={show} />
                <Search subject={subject.clone()} {side} input={search.clone()} act={act.clone()} />
            }
            <span class="gap" />
            { verification.unwrap_or_default() }
            { button("quiet", "Open", order(Command::Pick(Side::A, false))) }
            if session.second.is_some() {
                { button("quiet", "Stop comparing", order(Command::StopComparing)) }
            } else {
                { button("quiet", "Compare", order(Command::AskCompare(true))) }
            }
            { button("quiet", "Share", widgets::send(send, Message::Show(Some(Overlay::Share)))) }
            { icon_button(Icon::Theme, "Light or dark", order(Command::ToggleTheme)) }
            { icon_button(Icon::Help, "Keys", widgets::send(send, Message::Show(Some(Overlay::Help)))) }
        </header>
    }
}
