//! The tabs beside the graph.

mod inspector;
mod mesh;
mod source;

use std::cell::OnceCell;

use yew::prelude::*;

use super::focus;
use super::sections::sections;
use super::store::{self, use_reading};
use super::widgets::{Icon, icon_button};
use crate::compilation::Focus;
use crate::report::{compare, parts, queue};
use crate::view::{Action, Event, Panel, Selection};

#[function_component]
pub fn Panels() -> Html {
    let (store, state) = use_reading(|state| {
        let (view, pane) = (&state.view, state.view.active_pane());
        let follows_steps =
            view.panel == Panel::Queue || view.panel == Panel::Inspect && pane.selected_node().is_some();
        let place = (
            pane.cursor.stage,
            follows_steps.then_some(pane.cursor.step),
            pane.selection,
            pane.inside,
            pane.focus,
            view.tab,
            state.is_joining(),
        );
        (state.session.clone(), state.is_dark, view.active, view.panel, view.colouring, view.group, place)
    });
    use_effect(focus::restore);
    let (view, pane) = (&state.view, state.view.active_pane());
    let tabs = state.session.as_ref().map(|session| {
        let compilation = session.side(view.active);
        [
            (Panel::Inspect, "Inspect", true),
            (Panel::Queue, "Queue", compilation.replay().is_some_and(|replay| !replay.visits.is_empty())),
            (Panel::Source, "Source", compilation.has_graph()),
            (Panel::Compare, "Compare", session.second.is_some()),
        ]
    });
    let tabs: Vec<_> = tabs.into_iter().flatten().filter(|tab| tab.2).collect();
    let panel = if tabs.iter().any(|tab| tab.0 == view.panel) { view.panel } else { Panel::Inspect };
    let has_selection = panel == Panel::Inspect && pane.selected_node().is_some();
    let piece =
        if let Some(Selection::Part(part)) = pane.selection { Some(Focus::Part(part)) } else { pane.focus };
    // These don't change with the step, and take a moment on a large dump.
    let side = (panel != Panel::Compare).then_some(view.active);
    let is_joining = state.is_joining();
    let whole = use_memo((state.session.clone(), view.active, is_joining), |_| OnceCell::new());
    let fixed =
        use_memo((state.session.clone(), side, panel, has_selection, piece, is_joining), |(session, ..)| {
            let Some(session) = session else { return Html::default() };
            let report = match (panel, session.comparison()) {
                (Panel::Compare, Some(comparison)) => compare::sections(comparison, session.both()),
                (Panel::Inspect, _) if !has_selection => {
                    let overview =
                        || inspector::overview(&store, session.side(view.active), piece, is_joining);
                    return if piece.is_some() {
                        overview()
                    } else {
                        Html::clone(whole.get_or_init(overview))
                    };
                }
                _ => Vec::new(),
            };
            sections(&store, report)
        });
    // A screen reader hears this, but not at each step, when the caption speaks.
    let spoken = use_memo((panel, pane.selection, piece), |_| {
        let explanation = state.active().and_then(|compilation| pane.explanation(compilation));
        format!(
            "{panel:?} panel. {}",
            match (explanation, piece.zip(state.active())) {
                (Some(explanation), _) => explanation.announcement(),
                (None, Some((piece, compilation))) => format!("{}.", parts::focus_name(compilation, piece)),
                (None, None) => "Nothing is selected.".to_owned(),
            }
        )
    });
    let Some(session) = &state.session else { return Html::default() };
    let (compilation, theme) = (session.side(view.active), store::theme(&state));
    let content = match (panel, pane.explanation(compilation)) {
        (Panel::Inspect, Some(explanation)) => inspector::selection(&store, &explanation, view, theme),
        (Panel::Queue, _) => sections(&store, queue::sections(compilation, pane.cursor)),
        (Panel::Source, _) => source::panel(&store, session, view, theme),
        _ => Html::clone(&fixed),
    };
    let tab = |(tab, label, _): (Panel, &'static str, bool)| {
        html! { <button aria-pressed={(tab == panel).to_string()} onclick={store.on(Action::ShowPanel(tab))}>{ label }</button> }
    };
    // Another selection starts at the top, with its tables folded.
    let key = if panel == Panel::Inspect {
        format!("{:?} {piece:?}", pane.selection)
    } else {
        format!("{panel:?}")
    };
    html! {
        <>
            <div class="tabs">
                { for tabs.into_iter().map(tab) }
                <span class="gap" />
                { icon_button(Icon::Widen, "Wider or narrower panel", store.on(Event::ToggleWide)) }
            </div>
            <><div {key} class="panel" role="region" aria-label="Details" tabindex="0">{ content }</div></>
            <p class="unseen" role="status">{ spoken.as_str() }</p>
        </>
    }
}
