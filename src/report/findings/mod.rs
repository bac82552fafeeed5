//! The findings as tables. `docs/findings.md` explains each.

mod json;

pub use self::json::FindingsJson;
use super::phrases::{ops, round_link, step_link};
use super::verdict::abridged;
use super::{Block, Cell, Prose, Section, Table, hints, stage};
use crate::analysis::findings::{ComputationTotal, Findings};
use crate::compilation::{Compilation, Group, GroupBy, Stage};
use crate::program::{Device, Runs, Total};
use crate::units::{count, micros, plural, rounded};

/// How many of a fusion's commonest ops its row names.
const NAMED_OPS: usize = 3;

/// The kinds of finding that have rows.
pub fn sections(compilation: &Compilation) -> Vec<Section> {
    let findings = Findings::of(compilation);
    let sections = [
        hints::section(compilation, &findings.hints),
        intermediates(&findings),
        refusals(&findings),
        near_misses(&findings),
        duplicated(&findings),
        largest_fusions(&findings),
        computations(&findings),
        groups(findings.stage, GroupBy::Scope),
        groups(findings.stage, GroupBy::SourceLine),
    ];
    let sections: Vec<_> = sections.into_iter().flatten().collect();
    if sections.is_empty() {
        let text =
            if compilation.has_graph() { "It has no kernels." } else { "The dump's module is missing." };
        return vec![Section::paragraph("No findings", Prose::new(text))];
    }
    [
        vec![Section::paragraph(format!("Findings in {}", compilation.name()), stage::note(compilation))],
        sections,
    ]
    .concat()
}

fn section(title: &str, note: Prose, columns: &[&'static str], rows: Vec<Vec<Cell>>) -> Option<Section> {
    Some(Section::new(title, vec![Block::Paragraph(note), Table::block(columns, rows)?]))
}

/// The GPU, if the dump states its bandwidth.
fn device(compilation: &Compilation) -> Option<&Device> {
    compilation.device().filter(|device| device.memory_bandwidth > 0)
}

fn intermediates(Findings { compilation, intermediates, .. }: &Findings) -> Option<Section> {
    let (device, mut rows) = (device(compilation), Vec::new());
    for repeat in intermediates {
        let (bytes, time) = (repeat.bytes(), device.and_then(|device| repeat.micros(device)));
        let time = time.map_or(Cell::Empty, Cell::Micros).marked(bytes.certainty);
        rows.push(stage::row(compilation, repeat, [Cell::total(bytes), time, repeat.finding.verdict.cell()]));
    }
    let total = Cell::total(intermediates.iter().map(|repeat| repeat.bytes()).sum::<Total>());
    let values = plural(intermediates.iter().map(|repeat| repeat.nodes.len()).sum(), "value");
    let mut note = format!("Written by one kernel and read back by others: {values}, {total}");
    if let Some(device) = device
        && let Some(time) = intermediates.iter().map(|repeat| repeat.micros(device)).sum::<Option<f64>>()
    {
        let rate = |bandwidth: u64| rounded(bandwidth as f64 / 1e9);
        note += &format!(", or {} at the GPU's {} GB/s", micros(time), rate(device.memory_bandwidth));
        if intermediates.iter().any(|repeat| repeat.finding.trip.on_host.value > 0) {
            note += &format!(" and {} GB/s to host memory", rate(device.pcie_bandwidth));
        }
    }
    let note = Prose::new(note).inferred().text(". A row totals all runs of all its repeats.");
    section(
        "Traffic between kernels",
        note,
        &stage::columns("Writer", &["Bytes", "Time", "Why it is not fused"]),
        rows,
    )
}

fn refusals(Findings { compilation, refusals, .. }: &Findings) -> Option<Section> {
    let (replay, mut rows) = (compilation.replay()?, Vec::new());
    for group in refusals {
        let producer = replay.effect(group.example).producer();
        let mut text =
            group.opcode.map_or(Prose::default(), |opcode| Prose::default().code(opcode).text(": "));
        text = text.step(abridged(group.reason), group.example);
        if let Some(producer) = producer {
            text = text.text(" · ").node(replay, producer, group.example);
        }
        let standing = producer.map_or(Cell::Empty, |_| Cell::count(group.standing));
        rows.push(vec![Cell::Text(text), standing, Cell::count(group.steps)]);
    }
    let note = "By XLA's reason and the producer's root op. XLA reconsiders a producer whenever a neighbour changes, and later \
                passes merge some kernels, so \
                only some refusals last.";
    section("Refusals", Prose::new(note), &["Producer and reason", "Lasting", "Logged"], rows)
}

fn near_misses(Findings { compilation, near_misses, .. }: &Findings) -> Option<Section> {
    let mut rows = Vec::new();
    for repeat in near_misses {
        let (price, time) = (repeat.finding.price, |each: f64| {
            Cell::Micros(each * repeat.runs.weight as f64).marked(repeat.runs.certainty)
        });
        let cause = repeat.finding.verdict.main_cause();
        let cause = cause.map_or(Cell::Empty, |cause| Cell::Text(Prose::new(cause.label())));
        rows.push(stage::row(
            compilation,
            repeat,
            [
                time(-price.priority()),
                time(price.us_unfused),
                cause,
                Cell::Text(step_link(repeat.finding.step)),
            ],
        ));
    }
    let note = "Producers that XLA could fuse, but estimated to be slower that way. The smallest loss for its unfused \
                time is first. Times are XLA's estimates, for all runs of one repeat. The causes are ours";
    section(
        "Near misses",
        Prose::new(note).inferred().text("."),
        &stage::columns("Producer", &["Loses", "Unfused", "Main cause", "Priced at"]),
        rows,
    )
}

fn duplicated(Findings { compilation, duplicated, .. }: &Findings) -> Option<Section> {
    let mut rows = Vec::new();
    for repeat in duplicated {
        let round = compilation.replay().and_then(|replay| {
            Some(round_link(replay, replay.round_of(replay.absorbers(repeat.nodes[0]).next()?.1.at)?))
        });
        rows.push(stage::row(
            compilation,
            repeat,
            [Cell::count(repeat.finding.kernels), round.map_or(Cell::Empty, Cell::Text)],
        ));
    }
    let note = "Instructions that several kernels each compute for themselves. Constants, broadcasts and changes of \
                shape are left out.";
    section(
        "Most duplicated",
        Prose::new(note),
        &stage::columns("Instruction", &["Kernels", "Copied in"]),
        rows,
    )
}

fn largest_fusions(Findings { compilation, stage: last, largest_fusions, .. }: &Findings) -> Option<Section> {
    let mut rows = Vec::new();
    for repeat in largest_fusions {
        let ops = Cell::text(ops(last.timeline().ops(repeat.nodes[0], repeat.cursor.step), NAMED_OPS));
        rows.push(stage::row(
            compilation,
            repeat,
            [Cell::count(repeat.finding.members), Cell::total(repeat.finding.kernel.moved()), ops],
        ));
    }
    let note = Prose::new("By members, with the bytes that all runs of one repeat read and write")
        .inferred()
        .text(".");
    section("Largest fusions", note, &stage::columns("Fusion", &["Members", "Bytes", "Commonest ops"]), rows)
}

fn computations(Findings { compilation, computations, .. }: &Findings) -> Option<Section> {
    let (first, has_pass, has_final) =
        (compilation.first(), compilation.has_pass(), compilation.end() > compilation.end_of_pass());
    let runs = |total: &ComputationTotal| first.launched().runs[total.computation].unwrap_or(Runs::ONCE);
    let saved = |total: &ComputationTotal| total.saved * runs(total).weight as f64;
    let row = |total: &ComputationTotal| {
        let name = first.program().computation_name(total.computation);
        let link =
            total.last_step.map_or(Prose::default().code(name), |step| Prose::default().step(name, step));
        let count_if = |is_known, count| if is_known { Cell::count(count) } else { Cell::Empty };
        let saved = compilation
            .replay()
            .map_or(Cell::Empty, |_| Cell::Micros(saved(total)).marked(runs(total).certainty));
        let (before, last) =
            (count_if(has_pass, total.kernels_before), count_if(has_final, total.kernels_final));
        vec![Cell::Text(link), Cell::Runs(runs(total)), before, Cell::count(total.kernels_after), last, saved]
    };
    let sum = |part: fn(&ComputationTotal) -> usize| count(computations.iter().map(part).sum());
    let (before, after) = (sum(|total| total.kernels_before), sum(|total| total.kernels_after));
    let counts = match (has_pass, has_final) {
        (true, true) => format!(
            "{before} before the pass, {after} after it and {} in the end",
            count(compilation.last().kernels().len())
        ),
        (true, false) => format!("{before} before the pass and {after} after"),
        (false, _) => format!("{after} as the module stands"),
    };
    let mut note = Prose::new(format!(
        "{counts}. One run makes {} launches",
        stage::counted(compilation.last().launches())
    ))
    .inferred()
    .text(".");
    if compilation.replay().is_some() {
        let certainty = computations.iter().map(|total| runs(total).certainty).max().unwrap_or_default();
        note = note.text(format!(
            " XLA's estimated savings add up to {}.",
            Cell::Micros(computations.iter().map(saved).sum()).marked(certainty)
        ));
    }
    let columns =
        ["Computation", "Runs", "Before", if has_pass { "After" } else { "Kernels" }, "Final", "Saved"];
    section("Kernels by computation", note, &columns, computations.iter().map(row).collect())
}

/// The groups that have anything in them. A module without any source has none.
fn used_groups(stage: &Stage, by: GroupBy) -> impl Iterator<Item = &Group> {
    let groups = stage.grouping(by).groups();
    groups.iter().filter(|group| groups.len() > 1 && group.instructions + group.kernels_after > 0)
}

fn groups(stage: &Stage, by: GroupBy) -> Option<Section> {
    let (title, column) = match by {
        GroupBy::Scope => ("By name scope", "Scope"),
        GroupBy::SourceLine => ("By source line", "Line"),
    };
    let row = |group: &Group| {
        vec![
            Cell::text(group.label.clone()),
            Cell::total(group.bytes_after),
            Cell::count(group.kernels_after),
        ]
    };
    let note = Prose::new("Bytes read and written. A kernel counts where most of its work comes from")
        .inferred()
        .text(".");
    section(title, note, &[column, "Bytes", "Kernels"], used_groups(stage, by).map(row).collect())
}
