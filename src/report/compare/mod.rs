//! A comparison for people to read.

mod devices;
mod headline;
mod json;

pub use self::json::ComparisonJson;

use super::{Block, Cell, Prose, Section, Table, stage};
use crate::analysis::compare::{Change, Comparison, Difference};
use crate::analysis::verdict::Verdict;
use crate::compilation::Compilation;
use crate::lineage::{Both, Side};
use crate::program::NodeId;
use crate::replay::Timeline;
use crate::units::count;

/// How many of a side's kernels a row names, and how many added or removed operations.
const LISTED_KERNELS: usize = 2;
const LISTED_OPS: usize = 7;

/// The headline, the first differing decision, the ranked differences and the GPUs' differing fields.
pub fn sections(comparison: &Comparison, sides: Both<&Compilation>) -> Vec<Section> {
    let mut sections = vec![comparison.headline(sides)];
    if comparison.is_related() && !comparison.is_same() {
        sections.extend(comparison.first_decision(sides));
        sections.push(comparison.ranking(comparison.timelines(sides)));
    }
    sections.extend(devices::section(sides));
    sections
}

/// Such as `jit_f: main (A) → branch (B)`.
pub fn title(sides: Both<&Compilation>, labels: Both<&str>) -> String {
    let names = Both::from_fn(|side| sides[side].name());
    if names.a == names.b && labels.a == labels.b {
        format!("Two modules called {} in {}", names.a, labels.a)
    } else if names.a == names.b {
        format!("{}: {} (A) → {} (B)", names.a, labels.a, labels.b)
    } else if labels == names {
        format!("{} (A) → {} (B)", names.a, names.b)
    } else {
        format!("{} in {} (A) → {} in {} (B)", names.a, labels.a, names.b, labels.b)
    }
}

pub fn change_label(change: Change) -> &'static str {
    match change {
        Change::Same => "same",
        Change::Changed => "changed",
        Change::Split => "split",
        Change::Merged => "merged",
        Change::OnlyA => "only in A",
        Change::OnlyB => "only in B",
    }
}

impl Comparison {
    fn first_decision(&self, sides: Both<&Compilation>) -> Option<Section> {
        const ALIKE: &str =
            "Every producer that the two share ends alike, so the difference arises outside the pass.";
        let section = |blocks| Some(Section::new("First decision that differs", blocks));
        let Some(decision) = self.decision else {
            let has_logs = Side::BOTH.iter().all(|&side| sides[side].replay().is_some());
            return if has_logs { section(vec![Block::Paragraph(Prose::new(ALIKE))]) } else { None };
        };
        let introduction = match decision.count {
            0 => format!("{ALIKE} This is the first that they don't share."),
            1 => "One producer ends differently.".to_owned(),
            many => format!("{} producers end differently. This one is fused first.", count(many)),
        };
        let field = |side: Side| {
            let text = decision.producers[side].map(|producer| outcome(sides[side], producer).on_side(side));
            (side.label().to_owned(), text.unwrap_or_else(|| Prose::new("No such instruction.")))
        };
        section(vec![Block::Paragraph(Prose::new(introduction)), Block::Fields(Side::BOTH.map(field).into())])
    }

    fn ranking(&self, timelines: Both<&Timeline>) -> Section {
        let row = |difference: &Difference| {
            let certainty = difference.bytes.a.certainty.max(difference.bytes.b.certainty);
            vec![
                difference.measured.map_or(Cell::Empty, |micros| Cell::Micros(micros.b - micros.a)),
                Cell::Bytes(difference.growth()).marked(certainty),
                Cell::count(difference.occurrences.len()),
                Cell::Text(describe(difference, timelines)),
            ]
        };
        let table = Table::block(
            &["Measured", "B − A", "Times", "Difference"],
            self.differences.iter().map(row).collect(),
        );
        let title = if self.measured.is_some() {
            "Differences, by measured time"
        } else {
            "Differences, by bytes moved"
        };
        Section::new(title, Vec::from_iter(table))
    }
}

/// What a producer is, and what the pass did with it.
fn outcome(compilation: &Compilation, producer: NodeId) -> Prose {
    let timeline = compilation.first().timeline();
    let (program, end) = (&timeline.program, timeline.end());
    let instruction = &program.instructions[producer];
    let mut prose = Prose::default().node(timeline, producer, end).text(", ");
    prose = prose.code(format!("{} {}", program.opcode(producer), program.shape_label(instruction.shape)));
    if !instruction.origin.op_name.is_empty() {
        prose = prose.text(" from ").code(&program.strings[instruction.origin.op_name]);
    }
    prose.text(". ").then(Verdict::of_node(compilation, compilation.end_of_pass(), producer).prose())
}

/// `merged: fusion.1 and fusion.2 → fusion.7, in layer_0/mlp; 48 MiB → 24 MiB; +exponential, −tanh`.
fn describe(difference: &Difference, timelines: Both<&Timeline>) -> Prose {
    let mut prose = Prose::new(format!("{}: ", change_label(difference.change)));
    let Some(kernels) = difference.occurrences.first() else { return prose };
    let sides: Vec<_> = Side::BOTH.into_iter().filter(|&side| !kernels[side].is_empty()).collect();
    for &side in &sides {
        let timeline = timelines[side];
        let names = Prose::default().nodes(timeline, &kernels[side], timeline.end(), LISTED_KERNELS);
        prose = prose.text(if side == sides[0] { "" } else { " → " }).then(names.on_side(side));
    }
    let (scope, source) = (difference.scope(timelines), difference.source(timelines));
    // Outside every named scope, a line says more than the name of the jitted function does.
    if let Some(place) = if scope.names.is_empty() { source.or(scope.label()) } else { scope.label() } {
        prose = prose
            .text(if difference.occurrences.len() > 1 { ", first in " } else { " in " })
            .code(place)
            .text(stage::phase_suffix(scope.phase));
    }
    let mut sizes: Vec<_> =
        sides.iter().map(|&side| Cell::total(difference.bytes[side]).to_string()).collect();
    sizes.dedup();
    prose = prose.text(format!("; {}", sizes.join(" → ")));
    if sides.iter().any(|&side| difference.launches[side].value != kernels[side].len() as u64) {
        let mut launches: Vec<_> =
            sides.iter().map(|&side| stage::counted(difference.launches[side])).collect();
        launches.dedup();
        prose = prose.text(format!(" in {} launches", launches.join(" → ")));
    }
    if !difference.ops.is_empty() {
        return prose.text("; ").code(op_list(&difference.ops));
    }
    let kind = |side: Side| timelines[side].fusion_kind(*kernels[side].first()?, timelines[side].end());
    match (difference.change, kind(Side::A).zip(kind(Side::B))) {
        (Change::Changed, Some((a, b))) if a != b => prose.text(format!("; {a:?} → {b:?} fusion")),
        _ => prose,
    }
}

/// `+exponential, −2 multiply`.
fn op_list(ops: &[(String, i32)]) -> String {
    let entry = |(name, more): &(String, i32)| {
        let sign = if *more > 0 { "+" } else { "−" };
        if more.abs() == 1 { format!("{sign}{name}") } else { format!("{sign}{} {name}", more.abs()) }
    };
    let mut entries: Vec<_> = ops.iter().take(LISTED_OPS).map(entry).collect();
    if ops.len() > LISTED_OPS {
        entries.push("…".to_owned());
    }
    entries.join(", ")
}
