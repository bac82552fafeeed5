//! What goes with the graph: the trail to where we are, and the legend.

use yew::prelude::*;

use crate::compilation::{Compilation, Focus};
use crate::lineage::Side;
use crate::parts::{PartId, PartKind};
use crate::program::Role;
use crate::report::parts;
use crate::ui::sections::prose;
use crate::ui::store::{self, use_reading, use_store};
use crate::ui::widgets::{Icon, button, checkbox, choice, icon_button, swatch};
use crate::view::graph::legend;
use crate::view::{Action, Extent, Move, Pane, State, repeat_around};

const NO_GRAPH: &str = "The graph is in the part of the dump that is missing. Drop the module before the pass to replay these steps.";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
}

/// A side's pane without what changes at most steps, the first step of its computation if XLA is elsewhere, and the
/// leaf that the picture is about.
fn place(state: &State, side: Side) -> Option<(Pane, Option<u32>, Option<PartId>)> {
    let (session, mut pane) = (state.session.as_ref()?, state.view.pane(side));
    let compilation = session.side(side);
    let node = pane.centre.or(pane.inside).or(pane.current_node(compilation));
    let leaf = node.and_then(|node| compilation.part_of(pane.cursor.stage, node));
    let (step, replay) = (std::mem::take(&mut pane.cursor.step), pane.stage(compilation).replay());
    let is_elsewhere = step > 0
        && replay.and_then(|it| it.visit_of(step)).is_some_and(|it| Some(it.computation) != pane.computation);
    let own =
        replay.and_then(|it| it.visits.iter().find(|visit| Some(visit.computation) == pane.computation));
    let way_back =
        if is_elsewhere && session.second.is_none() { own.map(|visit| visit.priced) } else { None };
    Some((Pane { selection: None, centre: None, ..pane }, way_back, leaf))
}

fn separator() -> Html {
    html! { <span class="muted">{ "›" }</span> }
}

/// From the whole model down to the focus, with a way to the repeats before and after it.
fn model_path(compilation: &Compilation, pane: &Pane, go: &dyn Fn(Move) -> Callback<MouseEvent>) -> Html {
    let tree = compilation.parts();
    let part = if let Some(Focus::Part(part)) = pane.focus { part } else { tree.root() };
    let mut above = tree.path(part);
    above.retain(|&it| {
        Some(Focus::Part(it)) != pane.focus && pane.focus.is_some() && tree[it].kind != PartKind::Range
    });
    let name = parts::focus_name(compilation, pane.focus.unwrap_or(Focus::Part(part)));
    let nearest = above.last().copied();
    let link = |part| {
        let link = button("link", &parts::name(compilation, part), go(Move::Focus(Some(Focus::Part(part)))));
        html! { <span class={classes!("above", (Some(part) != nearest).then_some("far"))}>{ link }{ separator() }</span> }
    };
    html! {
        <>
            { for above.into_iter().map(link) }
            if pane.inside.is_some() { { button("link", &name, go(Move::Leave)) } } else { <b>{ name }</b> }
            if let Some((index, repeats)) = repeat_around(tree, part) {
                <span class="repeats">
                    { icon_button(Icon::Previous, "Previous repeat", go(Move::ByRepeats(-1))) }
                    { format!("{}/{}", index + 1, repeats.len()) }
                    { icon_button(Icon::Next, "Next repeat", go(Move::ByRepeats(1))) }
                </span>
            }
        </>
    }
}

#[function_component]
pub fn Trail(&Props { side }: &Props) -> Html {
    let (store, state) =
        use_reading(|state| (state.session.clone(), Side::BOTH.map(|side| place(state, side))));
    let (Some(session), Some((_, way_back, leaf))) = (&state.session, place(&state, side)) else {
        return Html::default();
    };
    let (compilation, pane) = (session.side(side), state.view.pane(side));
    let (timeline, step, extent) =
        (pane.stage(compilation).timeline(), pane.cursor.step, pane.extent(compilation));
    let Some(computation) = pane.computation else { return html! { <p class="nothing">{ NO_GRAPH }</p> } };
    let go = |movement| store.on(Action::MoveSide(side, movement));
    let name = timeline.program.computation_name(computation);
    let extents = [
        ("Model", "The parts of the model, or the one that is in focus", Extent::Model),
        ("Nearby", "The neighbourhood of the current round or the selection", Extent::Neighbourhood),
        ("Whole", "The whole computation", Extent::Whole),
    ];
    let extents =
        extents.into_iter().skip(usize::from(pane.focus.is_none() && !Pane::has_model(compilation)));
    let has_housekeeping =
        timeline.program.annotations.notes.iter().any(|note| note.role == Role::Housekeeping);
    let show_housekeeping = store.callback(move |on| Action::MoveSide(side, Move::ShowHousekeeping(on)));
    let location =
        leaf.map(|leaf| parts::location_links(compilation, leaf).on_side(side)).filter(|it| !it.0.is_empty());
    html! {
        <div class="trail">
            <div class="path">
                if let Some(comparison) = session.comparison() {
                    <span class="side-mark">{ side.label() }</span>
                    <span class="file" title={compilation.file().to_owned()}>{ &comparison.labels[side] }</span>
                    { separator() }
                }
                if extent == Extent::Model {
                    { model_path(compilation, &pane, &go) }
                } else if pane.inside.is_some() {
                    { button("link", name, go(Move::Leave)) }
                } else {
                    if let Some(caller) = timeline.caller(computation) {
                        { button("link", timeline.name(caller, step), go(Move::Leave)) }
                        { separator() }
                    }
                    <b>{ name }</b>
                    { for location.map(|it| html! { <><span class="muted">{ "·" }</span><span>{ prose(&store, &it) }</span></> }) }
                    { for way_back.map(|step| button("link", "go to its steps", go(Move::Seek(step)))) }
                }
                if let Some(fusion) = pane.inside {
                    { separator() }
                    <b>{ "inside " }{ timeline.name(fusion, step) }</b>
                }
            </div>
            if has_housekeeping && pane.level(compilation).is_none() {
                { checkbox("Deallocations", "Ops that only free memory", pane.housekeeping, show_housekeeping) }
            }
            if pane.inside.is_none() {
                { choice(extents.map(|(label, title, it)| (label, title, it == extent, go(Move::SetExtent(it))))) }
            }
        </div>
    }
}

#[function_component]
pub fn Legend(&Props { side }: &Props) -> Html {
    let (_, state) = use_store(|state| {
        let places = Side::BOTH.map(|side| {
            let pane = state.view.pane(side);
            (pane.cursor.stage, pane.computation, pane.chosen_extent, pane.focus)
        });
        (state.session.clone(), state.is_dark, state.view.colouring, state.view.active, places)
    });
    let entries = state.session.iter().flat_map(|session| legend(session, &state.view, side));
    let has_inferred = state.session.iter().map(|session| session.side(side)).any(|compilation| {
        let (tree, level) = (compilation.parts(), state.view.pane(side).level(compilation));
        level.is_some_and(|level| tree[level].children.iter().any(|&part| tree[part].is_inferred))
    });
    html! {
        <ul class="legend" aria-label="Legend">
            { for entries.map(|(label, hue)| html! { <li>{swatch(store::theme(&state).hue(hue))}{label}</li> }) }
            if has_inferred { <li><i class="swatch dashed" />{ "inferred" }</li> }
        </ul>
    }
}
