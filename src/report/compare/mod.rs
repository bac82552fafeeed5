//! A comparison for people to read.

mod json;

pub use self::json::ComparisonJson;
use super::files::partial_mark;
use super::{Block, Cell, Prose, Section, Table};
use crate::analysis::compare::{Change, Comparison, Difference};
use crate::analysis::verdict::Verdict;
use crate::compilation::Compilation;
use crate::lineage::{Both, Side};
use crate::program::{Device, NodeId};
use crate::replay::Timeline;
use crate::units::{bytes, count, plural, rounded};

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
    sections.extend(devices(sides));
    sections
}

/// Such as `jit_f: main (A) → branch (B)`.
pub fn title(sides: Both<&Compilation>, labels: Both<&str>) -> String {
    let names = Both::from_fn(|side| sides[side].name());
    if names.a == names.b {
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
    fn headline(&self, sides: Both<&Compilation>) -> Section {
        let title = title(sides, Both::from_fn(|side| self.labels[side].as_str()));
        if let Some(side) = Side::BOTH.into_iter().find(|&side| !sides[side].has_graph()) {
            let text =
                format!("{} is cut off before its module, so it has no fusions to compare.", side.label());
            return Section::paragraph(title, Prose::new(text));
        }
        let mut fields = vec![
            ("Kernels", Prose::new(trend(self.kernels, &|kernels| count(kernels as usize)))),
            ("Bytes moved", Prose::new(trend(self.bytes, &bytes)).inferred()),
        ];
        if self.is_related() && !self.is_same() {
            let counts = Change::ALL.into_iter().filter(|&change| self.count(change) > 0);
            let counts: Vec<_> =
                counts.map(|it| format!("{} {}", count(self.count(it)), change_label(it))).collect();
            fields.push(("Fusions", Prose::new(counts.join(", "))));
            fields.push(("Ops matched", Prose::new(self.shares())));
        }
        let mark = |side: Side| {
            Some(Prose::new(format!("{} can't be judged. {}", side.label(), partial_mark(sides[side])?)))
        };
        let paragraphs =
            Side::BOTH.into_iter().filter_map(mark).chain([self.conclusion()]).map(Block::Paragraph);
        Section::new(title, paragraphs.chain([Block::fields(fields)]).collect())
    }

    fn shares(&self) -> String {
        let share = |side| (self.shared_work[side].unwrap_or(0.0) * 100.0).floor();
        format!("{}% of A's, {}% of B's", share(Side::A) as u32, share(Side::B) as u32)
    }

    fn conclusion(&self) -> Prose {
        if !self.is_related() {
            return Prose::new(format!("These modules are unrelated: few ops match ({}).", self.shares()))
                .inferred();
        }
        if self.is_same() {
            return Prose::new("No difference: both sides have the same kernels.");
        }
        let kernels = match self.kernels.growth() {
            0 => "as many kernels as".to_owned(),
            more => format!(
                "{} {} than",
                plural(more.unsigned_abs() as usize, "kernel"),
                if more > 0 { "more" } else { "fewer" }
            ),
        };
        let moved = match self.bytes.growth() {
            0 => "as many bytes".to_owned(),
            more => format!("{} {}", bytes(more.unsigned_abs()), if more > 0 { "more" } else { "less" }),
        };
        Prose::new(format!("B has {kernels} A, and moves {moved}."))
    }

    fn first_decision(&self, sides: Both<&Compilation>) -> Option<Section> {
        const ALIKE: &str =
            "The modules differ before the pass, and every producer that they share ends alike.";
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
            let times = Cell::Count(difference.occurrences.len() as i64);
            vec![Cell::Bytes(difference.growth()), times, Cell::Text(describe(difference, timelines))]
        };
        let table = Table {
            columns: vec!["B − A", "Times", "Difference"],
            rows: self.differences.iter().map(row).collect(),
        };
        Section::new("Differences, by bytes moved", vec![Block::Table(table)])
    }
}

/// `120 → 126 (+5%)`, or one value if both are equal.
fn trend(values: Both<u64>, show: &dyn Fn(u64) -> String) -> String {
    let (a, b, growth) = (show(values.a), show(values.b), values.growth());
    match (growth, values.a) {
        (0, _) => a,
        (_, 0) => format!("{a} → {b}"),
        (_, base) => {
            let percent = rounded(100.0 * growth as f64 / base as f64);
            format!("{a} → {b} ({}{percent}%)", if growth > 0 { "+" } else { "" })
        }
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
        prose = prose.text(if difference.occurrences.len() > 1 { ", first in " } else { " in " }).code(place);
    }
    let mut sizes: Vec<_> = sides.iter().map(|&side| bytes(difference.bytes[side])).collect();
    sizes.dedup();
    prose = prose.text(format!("; {}", sizes.join(" → ")));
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

/// The fields in which two GPUs differ, with each side's value if it states one.
fn device_differences(sides: Both<&Compilation>) -> Vec<(&str, Both<Option<&str>>)> {
    fn value<'a>(device: &'a Device, label: &str) -> Option<&'a str> {
        device.fields.iter().find(|field| field.0 == label).map(|field| field.1.as_str())
    }
    let device = |side: Side| sides[side].replay()?.log.device.as_ref();
    let (Some(a), Some(b)) = (device(Side::A), device(Side::B)) else { return Vec::new() };
    let labels = a.fields.iter().chain(b.fields.iter().filter(|field| value(a, &field.0).is_none()));
    let fields = labels.map(|(label, _)| (label.as_str(), Both { a: value(a, label), b: value(b, label) }));
    fields.filter(|(_, values)| values.a != values.b).collect()
}

fn devices(sides: Both<&Compilation>) -> Option<Section> {
    let (mut fields, mut one_sided) = (Vec::new(), Vec::new());
    for (label, values) in device_differences(sides) {
        match values.a.zip(values.b) {
            Some((a, b)) => fields.push((label.to_owned(), Prose::new(format!("{a} → {b}")))),
            None => one_sided.push(label),
        }
    }
    // Newer compilers state more fields, which is no difference between the GPUs.
    if fields.is_empty() {
        return None;
    }
    if !one_sided.is_empty() {
        fields.push(("Stated by one side".to_owned(), Prose::new(one_sided.join("; "))));
    }
    Some(Section::new("GPUs", vec![Block::Fields(fields)]))
}
