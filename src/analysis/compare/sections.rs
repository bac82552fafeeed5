//! A comparison for people to read.

use super::difference::Difference;
use super::side::{Both, Side};
use super::{Change, Comparison};
use crate::analysis::why::Verdict;
use crate::analysis::{Block, Cell, Prose, Section, Table};
use crate::program::{Device, NodeId};
use crate::replay::{Stage, Timeline};
use crate::units::{bytes, count, plural, rounded};

/// How many of a side's kernels a row names, and how many added or removed operations.
const LISTED_KERNELS: usize = 2;
const LISTED_OPS: usize = 7;

impl Comparison {
    /// The headline, the first differing decision, the ranked differences and the GPUs' differing fields.
    ///
    /// `a` and `b` are the timelines that the comparison was made from.
    pub fn sections(&self, a: &Timeline, b: &Timeline) -> Vec<Section> {
        let timelines = Both { a, b };
        let mut sections = vec![self.headline(timelines)];
        if self.is_related() && !self.is_same() {
            sections.extend(self.first_decision(timelines));
            sections.push(self.ranking(timelines));
        }
        sections.extend(devices(timelines));
        sections
    }

    fn headline(&self, timelines: Both<&Timeline>) -> Section {
        let title = match (&timelines.a.program.name, &timelines.b.program.name) {
            (a, b) if a == b => format!("{a}: A → B"),
            (a, b) => format!("{a} (A) → {b} (B)"),
        };
        if let Some(side) = Side::BOTH.into_iter().find(|&side| timelines[side].stage == Stage::LogOnly) {
            let text =
                format!("{} is cut off before its module, so it has no fusions to compare.", side.label());
            return Section::new("A → B", vec![Block::Paragraph(Prose::new(text))]);
        }
        let mut fields = vec![
            ("Kernels", Prose::new(trend(self.kernels, &|kernels| count(kernels as usize)))),
            ("Bytes moved", Prose::new(trend(self.bytes, &bytes)).inferred()),
        ];
        if self.is_related() && !self.is_same() {
            let counts = Change::ALL.into_iter().filter(|&change| self.count(change) > 0);
            let counts: Vec<_> =
                counts.map(|it| format!("{} {}", count(self.count(it)), it.label())).collect();
            fields.push(("Fusions", Prose::new(counts.join(", "))));
            fields.push(("Ops matched", Prose::new(self.shares())));
        }
        let fields = fields.into_iter().map(|(label, value)| (label.to_owned(), value)).collect();
        Section::new(title, vec![Block::Paragraph(self.conclusion()), Block::Fields(fields)])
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

    fn first_decision(&self, timelines: Both<&Timeline>) -> Option<Section> {
        const ALIKE: &str =
            "The modules differ before the pass, and every producer that they share ends alike.";
        let section = |blocks| Some(Section::new("First decision that differs", blocks));
        let Some(decision) = self.decision else {
            let has_logs = Side::BOTH.iter().all(|&side| timelines[side].stage == Stage::Replayed);
            return section(vec![Block::Paragraph(Prose::new(ALIKE))]).filter(|_| has_logs);
        };
        let introduction = match decision.count {
            0 => format!("{ALIKE} This is the first that they don't share."),
            1 => "One producer ends differently.".to_owned(),
            many => format!("{} producers end differently. This one is fused first.", count(many)),
        };
        let field = |side: Side| {
            let story = decision.producers[side].map(|producer| on(side, story(timelines[side], producer)));
            (side.label().to_owned(), story.unwrap_or_else(|| Prose::new("No such instruction.")))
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

/// Makes a prose's links lead to a side.
fn on(side: Side, prose: Prose) -> Prose {
    if side == Side::A { prose } else { prose.on_other_side() }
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
fn story(timeline: &Timeline, producer: NodeId) -> Prose {
    let (program, end) = (&timeline.program, timeline.end());
    let instruction = &program.instructions[producer];
    let mut prose = Prose::default().node(timeline, producer, end).text(", ");
    prose = prose.code(format!("{} {}", program.opcode(producer), program.shape_label(instruction.shape)));
    if !instruction.origin.op_name.is_empty() {
        prose = prose.text(" from ").code(&program.strings[instruction.origin.op_name]);
    }
    prose.text(". ").then(Verdict::of_node(timeline, producer, end).prose(timeline))
}

/// `merged: fusion.1 and fusion.2 → fusion.7, in layer_0/mlp; 48 MiB → 24 MiB; +exponential, −tanh`.
fn describe(difference: &Difference, timelines: Both<&Timeline>) -> Prose {
    let mut prose = Prose::new(format!("{}: ", difference.change.label()));
    let Some(kernels) = difference.occurrences.first() else { return prose };
    let sides: Vec<_> = Side::BOTH.into_iter().filter(|&side| !kernels[side].is_empty()).collect();
    for &side in &sides {
        let timeline = timelines[side];
        let names = Prose::default().nodes(timeline, &kernels[side], timeline.end(), LISTED_KERNELS);
        prose = prose.text(if side == sides[0] { "" } else { " → " }).then(on(side, names));
    }
    if let Some(place) = difference.scope(timelines).or_else(|| difference.source(timelines)) {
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
    entries.extend((ops.len() > LISTED_OPS).then(|| "…".to_owned()));
    entries.join(", ")
}

/// The fields in which two GPUs differ, with each side's value if it states one.
pub fn device_differences(timelines: Both<&Timeline>) -> Vec<(&str, Both<Option<&str>>)> {
    fn value<'a>(device: &'a Device, label: &str) -> Option<&'a str> {
        device.fields.iter().find(|field| field.0 == label).map(|field| field.1.as_str())
    }
    let (Some(a), Some(b)) = (&timelines.a.log.device, &timelines.b.log.device) else { return Vec::new() };
    let labels = a.fields.iter().chain(b.fields.iter().filter(|field| value(a, &field.0).is_none()));
    let fields = labels.map(|(label, _)| (label.as_str(), Both { a: value(a, label), b: value(b, label) }));
    fields.filter(|(_, values)| values.a != values.b).collect()
}

fn devices(timelines: Both<&Timeline>) -> Option<Section> {
    let (mut fields, mut one_sided) = (Vec::new(), Vec::new());
    for (label, values) in device_differences(timelines) {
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
