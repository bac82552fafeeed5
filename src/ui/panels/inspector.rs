//! The selected node or edge, or else the part in focus, or else the module.

use yew::prelude::*;

use super::mesh;
use crate::compilation::{Compilation, Focus};
use crate::picture::Theme;
use crate::report::explanation::Explanation;
use crate::report::{describe, overview, parts};
use crate::ui::sections::sections;
use crate::ui::store::Store;
use crate::ui::widgets::button;
use crate::view::{Action, Move, Tab, ViewState};

fn watch(store: &Store, focus: Focus) -> Html {
    button("primary", "▶ Watch it form", store.on(Move::Watch(focus)))
}

pub fn overview(store: &Store, compilation: &Compilation, focus: Option<Focus>, is_joining: bool) -> Html {
    let Some(focus) = focus else {
        // The other files will change the answer, which takes a moment to work out.
        let advice =
            if is_joining { Some(parts::worth_a_look_later()) } else { parts::worth_a_look(compilation) };
        return sections(store, advice.into_iter().chain(overview::sections(compilation)).collect());
    };
    let mut opening = parts::sections(compilation, focus);
    let rest = opening.split_off(1);
    html! {
        <>
            { sections(store, opening) }
            <div class="actions row">if compilation.focused(focus).stops.len() > 1 { { watch(store, focus) } }</div>
            { sections(store, rest) }
        </>
    }
}

pub fn selection(store: &Store, explanation: &Explanation, view: &ViewState, theme: &Theme) -> Html {
    let pane = view.active_pane();
    let (timeline, node) = (explanation.timeline(), explanation.node);
    let mut opening = explanation.sections();
    if explanation.user.is_some() {
        return sections(store, opening);
    }
    let (rest, program) = (opening.split_off(1), &timeline.program);
    let is_fusion = timeline.is_fusion(node, pane.cursor.step);
    let mut buttons = Vec::new();
    if explanation.compilation.has_rounds(timeline.stage, node) {
        buttons.push(watch(store, Focus::Kernel(timeline.stage, node)));
    }
    if view.tab != Tab::Graph {
        buttons.push(button("", "Show in the graph", store.on(Action::ShowTab(Tab::Graph))));
    }
    if is_fusion && pane.inside != Some(node) && timeline.exists(node, pane.cursor.step) {
        buttons.push(button("", "Open its inner graph ›", store.on(Move::Enter(node))));
    }
    for call in if is_fusion { &[] } else { program.calls(node) } {
        let label =
            format!("{}: {} ›", &program.strings[call.role], program.computation_name(call.computation));
        buttons.push(button("", &label, store.on(Move::ShowComputation(call.computation))));
    }
    html! {
        <>
            { sections(store, opening) }
            <div class="actions row">{ buttons }</div>
            { for describe::mesh(timeline, node).map(|devices| mesh::picture(&devices, theme)) }
            { sections(store, rest) }
        </>
    }
}
