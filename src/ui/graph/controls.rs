//! What goes with the graph: the trail to where we are, the legend and the tooltip.

use std::rc::Rc;

use yew::prelude::*;

use crate::analysis::compare::Side;
use crate::analysis::why::Verdict;
use crate::analysis::{describe, narrate};
use crate::layout::Point;
use crate::picture::graph::{Camera, Hit, Key, Look};
use crate::program::{CompId, Family, file_name};
use crate::ui::widgets::{button, checkbox, choice, send, swatch};
use crate::units::bytes;
use crate::view::{Action, Extent, Move, Pane, Subject};

const NO_GRAPH: &str = "The graph is in the part of the dump that is missing. Drop the module before the pass to \
    replay these steps.";
/// How many of a fusion's opcodes its tooltip lists.
const LISTED_OPS: usize = 6;

#[derive(Properties, PartialEq)]
pub struct TrailProps {
    pub subject: Rc<Subject>,
    pub side: Side,
    pub is_compared: bool,
    pub pane: Pane,
    pub act: Callback<Action>,
}

#[function_component]
pub fn Trail(&TrailProps { ref subject, side, is_compared, pane, ref act }: &TrailProps) -> Html {
    let timeline = subject.timeline();
    let has_housekeeping = use_memo(subject.clone(), |_| {
        timeline.program.instructions.keys().any(|node| describe::is_housekeeping(timeline, node))
    });
    let Some(computation) = pane.computation else {
        return html! { <p class="nothing">{ NO_GRAPH }</p> };
    };
    let go = |movement| send(act, Action::Move(side, movement));
    let name = timeline.program.computation_name(computation);
    let caller = timeline.caller(computation);
    let own_visit = timeline.visits.iter().find(|visit| visit.computation == computation);
    let is_elsewhere =
        pane.step > 0 && timeline.visit_of(pane.step).is_some_and(|visit| visit.computation != computation);
    let file = &subject.document.file;
    let extent =
        |label, title, extent| (label, title, pane.extent(subject) == extent, go(Move::SetExtent(extent)));
    let extents = [
        extent("Nearby", "The neighbourhood of the current round or the selection", Extent::Neighbourhood),
        extent("Whole", "The whole computation", Extent::Whole),
    ];
    let show_housekeeping = act.reform(move |on| Action::Move(side, Move::ShowHousekeeping(on)));
    html! {
        <div class="trail">
            <div class="path">
                if is_compared {
                    <span class="side-mark">{ if side == Side::A { "A" } else { "B" } }</span>
                    <span class="file" title={file.clone()}>{ file_name(file) }</span>
                    <span class="muted">{ "›" }</span>
                }
                if let Some(fusion) = pane.inside {
                    { button("link", name, go(Move::Leave)) }
                    <span class="muted">{ "›" }</span>
                    <b>{ "inside " }{ timeline.name(fusion, pane.step) }</b>
                } else {
                    if let Some(caller) = caller {
                        { button("link", timeline.name(caller, pane.step), go(Move::Leave)) }
                        <span class="muted">{ "›" }</span>
                    }
                    <b>{ name }</b>
                }
                if let Some(visit) = own_visit.filter(|_| is_elsewhere && !is_compared) {
                    { button("link", "go to its steps", go(Move::Seek(visit.priced))) }
                }
            </div>
            if *has_housekeeping {
                { checkbox("Deallocations", "Ops that only free memory", pane.housekeeping, show_housekeeping) }
            }
            if pane.inside.is_none() {
                { choice(extents) }
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct LegendProps {
    pub subject: Rc<Subject>,
    pub computation: Option<CompId>,
    pub look: Look,
}

#[function_component]
pub fn Legend(LegendProps { subject, computation, look }: &LegendProps) -> Html {
    let program = &subject.timeline().program;
    let nodes = computation.map_or(&[][..], |computation| &program.computations[computation].instructions);
    let has = |family: &Family| nodes.iter().any(|&node| program.instructions[node].family == *family);
    let entries = look.legend(&Family::ALL.into_iter().filter(has).collect::<Vec<_>>());
    html! {
        <ul class="legend" aria-label="Legend">
            { for entries.into_iter().map(|(label, colour)| html! { <li>{swatch(colour)}{label}</li> }) }
        </ul>
    }
}

pub fn tooltip(subject: &Subject, pane: &Pane, hit: Hit, at: Point, camera: &Camera) -> Html {
    let (timeline, time) = (subject.timeline(), pane.step);
    let program = &timeline.program;
    let (node, time, title, verdict) = match hit {
        Hit::Card(Key::Member(_), node) => (node, 0, program.name_of(node).to_owned(), None),
        Hit::Wire(node, _) if pane.inside.is_some() => (node, 0, program.name_of(node).to_owned(), None),
        Hit::Card(_, node) | Hit::Pill(node) => {
            (node, time, timeline.name(node, time).to_owned(), Some(Verdict::of_node(timeline, node, time)))
        }
        Hit::Wire(producer, consumer) => {
            let title = format!("{} → {}", timeline.name(producer, time), timeline.name(consumer, time));
            (producer, time, title, Some(Verdict::of_edge(timeline, producer, consumer, time)))
        }
    };
    let size = program.shape(node).bytes.map(|size| format!(" · {}", bytes(size)));
    let is_fusion = matches!(hit, Hit::Card(..)) && timeline.is_fusion(node, time);
    // It opens towards the middle, so that it stays on the canvas.
    let horizontal = if at.x > camera.width / 2.0 {
        format!("right:{}px", camera.width - at.x + 12.0)
    } else {
        format!("left:{}px", at.x + 14.0)
    };
    let vertical = if at.y > camera.height / 2.0 {
        format!("bottom:{}px", camera.height - at.y + 14.0)
    } else {
        format!("top:{}px", at.y + 18.0)
    };
    html! {
        <div class="tooltip" style={format!("{horizontal};{vertical}")}>
            <p><b>{ title }</b></p>
            <p>
                { timeline.opcode(node, time) }
                { " " }
                { program.shape_label(program.instructions[node].shape) }
                { size }
            </p>
            if is_fusion { <p>{ narrate::ops(timeline.ops(node, time), LISTED_OPS) }</p> }
            { for verdict.map(|verdict| html! { <p class="muted">{verdict.prose(timeline).to_string()}</p> }) }
        </div>
    }
}
