//! What there is to say about instructions beyond the graph: library calls, collectives and globals.

mod collectives;
mod edges;
mod globals;
mod libraries;
mod mesh;

pub use self::edges::{edge_label, edge_note};
pub use self::libraries::config_section;
pub use self::mesh::{Mesh, MeshCell, mesh};
use super::{Block, Prose, Section, Table};
use crate::formats::hlo;
use crate::program::{NodeId, Role};
use crate::replay::Timeline;
use crate::units;

/// What a node's config, descriptor or global says. Empty for an ordinary op.
pub fn node_sections(timeline: &Timeline, node: NodeId) -> Vec<Section> {
    let own_problems = timeline.program.annotations.problems.iter().filter(|problem| problem.0 == node);
    let own_problems: Vec<_> = own_problems.map(|problem| problem_prose(timeline, problem)).collect();
    let sections = [
        problem_section(own_problems),
        libraries::norm_section(timeline, node),
        libraries::onednn_section(timeline, node),
        collectives::node_section(timeline, node),
        globals::node_section(timeline, node),
    ];
    sections.into_iter().flatten().collect()
}

/// What the file says about the module as a whole. Empty for a dump without collectives.
pub fn module_sections(timeline: &Timeline) -> Vec<Section> {
    let annotations = &timeline.program.annotations;
    let header = (!annotations.header.is_empty())
        .then(|| Section::new("File", vec![Block::Fields(coded(annotations.header.clone()))]));
    let sections = [
        problem_section(
            annotations.problems.iter().map(|problem| problem_prose(timeline, problem)).collect(),
        ),
        header,
        globals::module_section(timeline),
        libraries::module_section(timeline),
        collectives::module_section(timeline),
    ];
    sections.into_iter().flatten().collect()
}

/// The rules of its language that the module breaks, a sentence each.
pub fn problems(timeline: &Timeline) -> Vec<String> {
    let problems = &timeline.program.annotations.problems;
    problems.iter().map(|problem| problem_prose(timeline, problem).to_string()).collect()
}

/// The instruction in its own language, without regions and large constants.
pub fn instruction_text(timeline: &Timeline, node: NodeId) -> String {
    let program = &timeline.program;
    match program.annotations.notes.get(node) {
        Some(note) => program.strings[note.text].to_owned(),
        None => hlo::print_instruction(program, node),
    }
}

/// Words that say more than the opcode does, such as `matmul → BIAS → GELU_TANH`.
pub fn headline(timeline: &Timeline, node: NodeId) -> Option<String> {
    let program = &timeline.program;
    let global = |verb, index| Some(format!("{verb} {}", globals::name(program, index)));
    match program.annotations.role(node) {
        Role::State(index) if program.annotations.globals[index as usize].is_mutable => {
            Some("mutable global".into())
        }
        Role::State(_) => Some("constant global".into()),
        Role::Load(index) => global("load", index),
        Role::Store(index) => global("store", index),
        Role::StandIn => Some("not in the text".into()),
        Role::Plain | Role::Housekeeping | Role::Idle => libraries::headline(program, node),
    }
}

fn problem_prose(timeline: &Timeline, (node, problem): &(NodeId, String)) -> Prose {
    located(timeline, *node).text(format!(" {problem}."))
}

fn problem_section(problems: Vec<Prose>) -> Option<Section> {
    (!problems.is_empty()).then(|| Section::new("Problems", vec![Block::List(problems)]))
}

/// A link to a node under its name in the file.
fn link(timeline: &Timeline, node: NodeId) -> Prose {
    Prose::default().node(timeline, node, 0)
}

/// A link to a node, and the computation that it is in.
fn located(timeline: &Timeline, node: NodeId) -> Prose {
    let program = &timeline.program;
    link(timeline, node).text(" in ").code(program.computation_name(program.computation_of(node)))
}

fn code(text: impl Into<String>) -> Prose {
    Prose::default().code(text)
}

/// Labels and the file's own words as fields.
fn coded(fields: Vec<(String, String)>) -> Vec<(String, Prose)> {
    fields.into_iter().map(|(label, value)| field(&label, code(value))).collect()
}

/// A field, with a capital at the start of its label.
fn field(label: &str, value: Prose) -> (String, Prose) {
    let mut label = label.to_owned();
    if let Some(first) = label.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    (label, value)
}

/// A table cut to `most` rows, with a line that says so.
fn first_rows(mut table: Table, most: usize) -> Vec<Block> {
    let left_out = table.rows.len().saturating_sub(most);
    table.rows.truncate(most);
    let more =
        (left_out > 0).then(|| Block::Paragraph(Prose::new(format!("And {} more.", units::count(left_out)))));
    [Block::Table(table)].into_iter().chain(more).collect()
}
