//! What goes with the graph: the trail to where we are, the legend and the tooltip.

use yew::prelude::*;

use crate::layout::Point;
use crate::lineage::Side;
use crate::picture::graph::Camera;
use crate::program::Role;
use crate::ui::store::{self, use_store};
use crate::ui::widgets::{button, checkbox, choice, swatch};
use crate::view::graph::legend;
use crate::view::{Action, Extent, Move, Pane, State};

const NO_GRAPH: &str = "The graph is in the part of the dump that is missing. Drop the module before the pass to replay these steps.";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
}

/// A side's pane without what changes at most steps, and the first step of its computation if XLA is elsewhere.
fn place(state: &State, side: Side) -> Option<(Pane, Option<u32>)> {
    let (session, mut pane) = (state.session.as_ref()?, state.view.pane(side));
    let step = std::mem::take(&mut pane.cursor.step);
    let replay = pane.stage(session.side(side)).replay();
    let is_elsewhere = step > 0
        && replay.and_then(|it| it.visit_of(step)).is_some_and(|it| Some(it.computation) != pane.computation);
    let own =
        replay.and_then(|it| it.visits.iter().find(|visit| Some(visit.computation) == pane.computation));
    let way_back =
        if is_elsewhere && session.second.is_none() { own.map(|visit| visit.priced) } else { None };
    Some((Pane { selection: None, centre: None, ..pane }, way_back))
}

#[function_component]
pub fn Trail(&Props { side }: &Props) -> Html {
    let (store, state) =
        use_store(|state| (state.session.clone(), Side::BOTH.map(|side| place(state, side))));
    let (Some(session), Some((_, way_back))) = (&state.session, place(&state, side)) else {
        return Html::default();
    };
    let (compilation, pane) = (session.side(side), state.view.pane(side));
    let (timeline, step) = (pane.stage(compilation).timeline(), pane.cursor.step);
    let Some(computation) = pane.computation else { return html! { <p class="nothing">{ NO_GRAPH }</p> } };
    let go = |movement| store.on(Action::MoveSide(side, movement));
    let name = timeline.program.computation_name(computation);
    let extent = |label, title, extent| {
        (label, title, pane.extent(compilation) == extent, go(Move::SetExtent(extent)))
    };
    let extents = [
        extent("Nearby", "The neighbourhood of the current round or the selection", Extent::Neighbourhood),
        extent("Whole", "The whole computation", Extent::Whole),
    ];
    let has_housekeeping =
        timeline.program.annotations.notes.iter().any(|note| note.role == Role::Housekeeping);
    let show_housekeeping = store.callback(move |on| Action::MoveSide(side, Move::ShowHousekeeping(on)));
    let separator = || html! { <span class="muted">{ "›" }</span> };
    html! {
        <div class="trail">
            <div class="path">
                if let Some(comparison) = session.comparison() {
                    <span class="side-mark">{ side.label() }</span>
                    <span class="file" title={compilation.file().to_owned()}>{ &comparison.labels[side] }</span>
                    { separator() }
                }
                if let Some(fusion) = pane.inside {
                    { button("link", name, go(Move::Leave)) }
                    { separator() }
                    <b>{ "inside " }{ timeline.name(fusion, step) }</b>
                } else {
                    if let Some(caller) = timeline.caller(computation) {
                        { button("link", timeline.name(caller, step), go(Move::Leave)) }
                        { separator() }
                    }
                    <b>{ name }</b>
                }
                { for way_back.map(|step| button("link", "go to its steps", go(Move::Seek(step)))) }
            </div>
            if has_housekeeping {
                { checkbox("Deallocations", "Ops that only free memory", pane.housekeeping, show_housekeeping) }
            }
            if pane.inside.is_none() {
                { choice(extents) }
            }
        </div>
    }
}

#[function_component]
pub fn Legend(&Props { side }: &Props) -> Html {
    let (_, state) = use_store(|state| {
        let places =
            Side::BOTH.map(|side| (state.view.pane(side).cursor.stage, state.view.pane(side).computation));
        (state.is_dark, state.view.colouring, state.view.active, places)
    });
    let entries = state.session.iter().flat_map(|session| legend(session, &state.view, side));
    html! {
        <ul class="legend" aria-label="Legend">
            { for entries.map(|(label, hue)| html! { <li>{swatch(store::theme(&state).hue(hue))}{label}</li> }) }
        </ul>
    }
}

/// A title, lines of facts, and last a verdict, which may be empty.
pub fn tooltip(lines: &[String], at: Point, camera: &Camera) -> Html {
    let [title, facts @ .., verdict] = lines else { return Html::default() };
    // It opens towards the middle, so that it stays on the canvas.
    let horizontal = match at.x > camera.width / 2.0 {
        true => format!("right:{}px", camera.width - at.x + 12.0),
        false => format!("left:{}px", at.x + 14.0),
    };
    let vertical = match at.y > camera.height / 2.0 {
        true => format!("bottom:{}px", camera.height - at.y + 14.0),
        false => format!("top:{}px", at.y + 18.0),
    };
    html! {
        <div class="tooltip" style={format!("{horizontal};{vertical}")}>
            <p><b>{ title }</b></p>
            { for facts.iter().map(|line| html! { <p>{ line }</p> }) }
            <p class="muted">{ verdict }</p>
        </div>
    }
}
