//! Totals by name scope or source line, which also colour and filter the graph.

use yew::prelude::*;

use crate::compilation::{Focus, GroupBy};
use crate::picture::Theme;
use crate::report::Cell;
use crate::ui::store::Store;
use crate::ui::widgets::{Icon, choice, icon_button, swatch};
use crate::units::{count, plural};
use crate::view::graph::Hue;
use crate::view::{Action, Colouring, Move, Session, ViewState};

/// The groups are ranked, so the rest are the smallest.
const MOST_GROUPS: usize = 400;

pub fn panel(store: &Store, session: &Session, view: &ViewState, theme: &Theme) -> Html {
    let option = |label, title, colouring| {
        (label, title, view.colouring == colouring, store.on(Action::Colour(colouring, None)))
    };
    html! {
        <section>
            <h2>{ "Colour and total by" }</h2>
            { choice([
                option("Op family", "Colour by the kind of op", Colouring::Family),
                option("Name scope", "Colour by the scopes in op_name", Colouring::Scope),
                option("Source line", "Colour by the innermost frame", Colouring::SourceLine),
            ]) }
            if session.second.is_some() {
                { choice([option("Change", "Colour by how the two runs differ", Colouring::Change)]) }
            }
            { groups(store, session, view, theme) }
        </section>
    }
}

fn groups(store: &Store, session: &Session, view: &ViewState, theme: &Theme) -> Html {
    let Some(by) = view.colouring.grouping() else {
        return html! {
            <p class="muted">
                { "Choose a name scope or a source line to see where the kernels come from." }
            </p>
        };
    };
    let compilation = session.side(view.active);
    let all = view.active_pane().stage(compilation).grouping(by).groups();
    // The last group holds what has no source.
    let last = all.len() - 1;
    let row = |index: usize| {
        let (group, is_picked) = (&all[index], view.group == Some(index));
        let line = group.position.as_ref().and_then(|(file, line)| compilation.source_line(file, *line));
        let onclick = store.on(Action::Colour(view.colouring, (!is_picked).then_some(index)));
        let lines = compilation.first().grouping(GroupBy::SourceLine).groups();
        let focus = lines
            .iter()
            .position(|it| it.position.is_some() && it.position == group.position)
            .map(Focus::Line);
        let watch =
            focus.map(|focus| icon_button(Icon::Play, "Watch this line fuse", store.on(Move::Watch(focus))));
        html! {
            <tr>
                <td class="number">{ Cell::total(group.bytes_after).to_string() }</td>
                <td class="number">{ count(group.kernels_after) }</td>
                <td class="number">{ count(group.instructions) }</td>
                <td>
                    <button class="link group" aria-pressed={is_picked.to_string()} {onclick}>
                        { swatch(theme.hue(Hue::of_group((index < last).then_some(index)))) }
                        { &group.label }
                    </button>
                    { for line.map(|line| html! { <div><code>{line.trim()}</code></div> }) }
                </td>
                if by == GroupBy::SourceLine && compilation.can_play() {
                    <td class="watch">{ watch.unwrap_or_default() }</td>
                }
            </tr>
        }
    };
    let heading = |title: &'static str| html! { <th class="number">{ title }</th> };
    html! {
        <>
            <p class="muted">
                { match last {
                0 => "Nothing here has a source. A dump holds none itself: drop the module before the pass, or the whole dump folder.",
                _ => "A kernel counts where most of it comes from. Click a row to pick it out in the graph.",
            } }
            </p>
            <table>
                <thead><tr>{ for ["Moved", "Kernels", "Ops"].map(heading) }<th>{ "Source" }</th></tr></thead>
                <tbody>{ for (0..last.min(MOST_GROUPS)).chain([last]).map(row) }</tbody>
            </table>
            if last > MOST_GROUPS {
                <p class="muted">{ plural(last - MOST_GROUPS, "smaller group") }{ " left out" }</p>
            }
        </>
    }
}
