//! The selected node or edge.

use yew::prelude::*;

use super::mesh;
use crate::picture::Theme;
use crate::report::describe;
use crate::report::explanation::Explanation;
use crate::ui::sections::sections;
use crate::ui::store::Store;
use crate::ui::widgets::button;
use crate::view::{Move, Pane};

pub fn selection(store: &Store, explanation: &Explanation, pane: &Pane, theme: &Theme) -> Html {
    let (timeline, node) = (explanation.timeline(), explanation.node);
    let mut opening = explanation.sections();
    if explanation.user.is_some() {
        return sections(store, opening);
    }
    let (rest, program) = (opening.split_off(1), &timeline.program);
    let is_fusion = timeline.is_fusion(node, pane.cursor.step);
    let mut buttons = Vec::new();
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
