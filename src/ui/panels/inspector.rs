//! The selected node or edge.

use yew::prelude::*;

use super::mesh;
use crate::analysis::why::Verdict;
use crate::analysis::why::explanation::Explanation;
use crate::analysis::{Block, Prose, Section, describe};
use crate::picture::graph::Look;
use crate::replay::Timeline;
use crate::ui::report::Links;
use crate::ui::widgets::{button, send};
use crate::view::{Action, Move, Pane, Selection, Subject};

pub fn selection(subject: &Subject, pane: &Pane, selection: Selection, look: &Look, links: Links) -> Html {
    let (timeline, companions, time) = (subject.timeline(), &subject.document.companions, pane.step);
    let source_line = |file: &str, line| companions.source_line(file, line).map(str::to_owned);
    let sections =
        |node, user| Explanation { timeline, node, user, time, source_line: &source_line }.sections();
    let node = match selection {
        Selection::Edge(producer, user) => return links.sections(sections(producer, Some(user))),
        Selection::Node(node) => node,
    };
    let mut sections = sections(node, None);
    let kernels = companions.kernels_of(timeline.holder(node, timeline.end()));
    if !kernels.is_empty() {
        let names = Prose::default().code(kernels.join(", ")).inferred();
        sections.insert(1, Section::new("In a profiler", vec![Block::Paragraph(names)]));
    }
    let rest = sections.split_off(1);

    let program = &timeline.program;
    let go = |movement| send(links.act, Action::Move(links.side, movement));
    let is_fusion = timeline.is_fusion(node, time);
    let called = program.calls(node).iter().filter(|_| !is_fusion).map(|call| {
        let label =
            format!("{}: {} ›", &program.strings[call.role], program.computation_name(call.computation));
        button("", &label, go(Move::ShowComputation(call.computation)))
    });
    html! {
        <>
            { links.sections(sections) }
            <div class="actions row">
                if is_fusion && pane.inside != Some(node) {
                    { button("", "Open its inner graph ›", go(Move::Enter(node))) }
                }
                { for called }
            </div>
            { for describe::mesh(timeline, node).map(|devices| mesh::picture(&devices, look)) }
            { links.sections(rest) }
        </>
    }
}

/// The selection in one sentence, for screen readers.
pub fn announcement(timeline: &Timeline, pane: &Pane) -> String {
    let (program, time) = (&timeline.program, pane.step);
    let (what, verdict) = match pane.selection {
        None => return "Nothing is selected.".to_owned(),
        Some(Selection::Node(node)) => {
            let (name, shape) =
                (timeline.name(node, time), program.shape_label(program.instructions[node].shape));
            (
                format!("{name}, {} {shape}", timeline.opcode(node, time)),
                Verdict::of_node(timeline, node, time),
            )
        }
        Some(Selection::Edge(producer, user)) => {
            let [from, to] = [producer, user].map(|end| timeline.name(end, time));
            (format!("the edge from {from} to {to}"), Verdict::of_edge(timeline, producer, user, time))
        }
    };
    format!("Selected {what}: {}.", verdict.brief(timeline))
}
