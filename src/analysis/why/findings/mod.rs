//! What stands out in the end state, ranked, with repeats across layers folded into one row.

mod decisions;
mod fusions;
mod memory;
mod totals;

use std::hash::{BuildHasher, Hash};

use super::kernels::{self, ranked};
use super::scopes::By;
use crate::analysis::{Block, Cell, Ordered, Prose, Section, Table};
use crate::analysis::{Record, Value};
use crate::program::NodeId;
use crate::replay::{Stage, Time, Timeline};

/// One kind of finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    /// Its name in JSON and CSV.
    pub key: &'static str,
    title: &'static str,
    /// What the rows mean.
    note: Prose,
    columns: Vec<&'static str>,
    pub rows: Vec<Row>,
}

/// One finding, for people and for scripts.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    cells: Vec<Cell>,
    pub record: Record,
}

/// Every kind of finding, always in the same order. One that the file can't support has no rows.
pub fn listings(timeline: &Timeline) -> Vec<Listing> {
    let kernels = kernels::at_end(timeline);
    vec![
        memory::intermediates(timeline, &kernels),
        decisions::refusals(timeline),
        decisions::near_misses(timeline),
        fusions::duplicated(timeline, &kernels),
        fusions::largest(timeline, &kernels),
        totals::computations(timeline),
        totals::groups(timeline, By::Scope, &kernels),
        totals::groups(timeline, By::SourceLine, &kernels),
    ]
}

/// The kinds of finding that have rows.
pub fn sections(timeline: &Timeline) -> Vec<Section> {
    let section = |Listing { title, note, columns, rows, .. }| {
        let rows = rows.into_iter().map(|row| row.cells).collect();
        Section::new(title, vec![Block::Paragraph(note), Block::Table(Table { columns, rows })])
    };
    let sections: Vec<_> =
        listings(timeline).into_iter().filter(|it| !it.rows.is_empty()).map(section).collect();
    if !sections.is_empty() {
        return sections;
    }
    let text =
        if timeline.stage == Stage::LogOnly { "The dump's module is missing." } else { "It has no kernels." };
    vec![Section::new("No findings", vec![Block::Paragraph(Prose::new(text))])]
}

/// Nodes that are alike, usually one in each layer.
struct Repeat {
    nodes: Vec<NodeId>,
    /// The first of them, which stands for the rest.
    first: NodeId,
    /// Their weights together.
    weight: f64,
}

/// Gathers the nodes that have the same likeness. Each comes with its likeness and its weight.
fn fold(items: &mut dyn Iterator<Item = (NodeId, u64, f64)>) -> Vec<Repeat> {
    let mut repeats = Ordered::default();
    for (node, likeness, weight) in items {
        let repeat =
            repeats.entry(likeness).or_insert(Repeat { nodes: Vec::new(), first: node, weight: 0.0 });
        repeat.nodes.push(node);
        repeat.weight += weight;
    }
    repeats.into_values().collect()
}

/// The same, with the greatest total weight first.
fn fold_by_total(items: &mut dyn Iterator<Item = (NodeId, u64, f64)>) -> Vec<Repeat> {
    ranked(fold(items), |repeat| repeat.weight)
}

/// The same, for items whose likeness includes their weight, with the heaviest single one first.
fn fold_by_each(items: &mut dyn Iterator<Item = (NodeId, u64, f64)>) -> Vec<Repeat> {
    ranked(fold(items), |repeat| repeat.weight / repeat.nodes.len() as f64)
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Equal for nodes of one computation that have the same shape and, at `time`, members with the same ops and shapes.
fn likeness(timeline: &Timeline, node: NodeId, time: Time) -> u64 {
    let (instructions, own) = (&timeline.program.instructions, &timeline.program.instructions[node]);
    let mut sum = hash((own.computation, own.shape, super::phrases::operation(timeline, node, time)));
    timeline.for_each_member(node, time, |member| {
        sum = sum.wrapping_add(hash((instructions[member].opcode, instructions[member].shape)));
    });
    sum
}

impl Repeat {
    fn count(&self) -> Cell {
        Cell::count(self.nodes.len())
    }

    /// A link to the first node, and its shape.
    fn subject(&self, timeline: &Timeline, time: Time) -> Prose {
        let shape = timeline.program.shape_label(timeline.program.instructions[self.first].shape);
        Prose::default().node(timeline, self.first, time).text(" ").code(shape)
    }

    /// The fields that all folded rows start with.
    fn record(&self, timeline: &Timeline, time: Time) -> Record {
        let (program, instruction) = (&timeline.program, &timeline.program.instructions[self.first]);
        Record::default()
            .with("count", self.nodes.len())
            .with("name", timeline.name(self.first, time))
            .with("computation", program.computation_name(instruction.computation))
            .with("opcode", timeline.opcode(self.first, time))
            .with("shape", &program.strings[program.shape(self.first).text])
            .with("op_name", Some(&program.strings[instruction.origin.op_name]).filter(|it| !it.is_empty()))
            .with("names", Value::list(self.nodes.iter().map(|&node| timeline.name(node, time))))
    }
}
