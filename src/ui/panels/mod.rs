//! The tabs beside the graph.

mod inspector;
mod mesh;
mod source;

use yew::prelude::*;

use super::report::Links;
use super::widgets::{self, Icon, icon_button};
use super::workbench::Message;
use crate::analysis::compare::Side;
use crate::analysis::overview;
use crate::analysis::why::{findings, queue};
use crate::picture::graph::Look;
use crate::view::{Action, Panel, Session, ViewState};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub session: Session,
    pub view: ViewState,
    pub look: Look,
    pub send: Callback<Message>,
    pub act: Callback<Action>,
}

#[function_component]
pub fn Panels(Props { session, view, look, send, act }: &Props) -> Html {
    let (subject, pane) = (session.subject(view.active), view.pane(view.active));
    let (timeline, links) = (subject.timeline(), Links { act, side: view.active });
    let tabs = [
        (Panel::Inspect, "Inspect", true),
        (Panel::Queue, "Queue", !timeline.visits.is_empty()),
        (Panel::Findings, "Findings", pane.computation.is_some()),
        (Panel::Source, "Source", pane.computation.is_some()),
        (Panel::Compare, "Compare", session.second.is_some()),
    ];
    let panel = tabs.iter().find(|tab| tab.0 == view.panel && tab.2).map_or(Panel::Inspect, |tab| tab.0);
    let tab = |(tab, label, _): (Panel, &'static str, bool)| {
        html! {
            <button
                aria-pressed={(tab == panel).to_string()}
                onclick={widgets::send(act, Action::ShowPanel(tab))}
            >
                { label }
            </button>
        }
    };
    // These don't change with the step, and take a moment on a large dump.
    let fixed_side = if panel == Panel::Compare { Side::A } else { view.active };
    let has_selection = panel == Panel::Inspect && pane.selection.is_some();
    let fixed = use_memo((session.clone(), fixed_side, panel, has_selection), |_| {
        match (panel, session.comparison()) {
            (Panel::Findings, _) => links.sections(findings::sections(timeline)),
            (Panel::Compare, Some(comparison)) => {
                let sections =
                    comparison.sections(session.first.timeline(), session.subject(Side::B).timeline());
                Links { act, side: Side::A }.sections(sections)
            }
            (Panel::Inspect, _) if !has_selection => {
                links.sections(overview::sections(timeline, &subject.document.companions))
            }
            _ => Html::default(),
        }
    });
    let content = match (panel, pane.selection) {
        (Panel::Inspect, Some(selection)) => inspector::selection(subject, &pane, selection, look, links),
        (Panel::Queue, _) => links.sections(queue::sections(timeline, pane.step)),
        (Panel::Source, _) => source::panel(subject, session.second.is_some(), view, look, act),
        _ => Html::clone(&fixed),
    };
    // Not at each step, when the caption speaks.
    let spoken = use_memo((panel, pane.selection), |_| {
        format!("{panel:?} panel. {}", inspector::announcement(timeline, &pane))
    });
    // Another subject starts at the top, with its tables folded.
    let key = format!("{panel:?} {:?}", pane.selection.filter(|_| has_selection));
    html! {
        <>
            <div class="tabs">
                { for tabs.into_iter().filter(|tab| tab.2).map(tab) }
                <span class="gap" />
                { icon_button(Icon::Widen, "Wider or narrower panel", widgets::send(send, Message::ToggleWide)) }
            </div>
            <><div {key} class="panel" role="region" aria-label="Details" tabindex="0">{ content }</div></>
            <p class="unseen" role="status">{ spoken.as_str() }</p>
        </>
    }
}
