//! The findings as tables. `docs/findings.md` explains each.

mod json;

pub use self::json::FindingsJson;
use super::phrases::{ops, round_link, step_link};
use super::verdict::abridged;
use super::{Block, Cell, Prose, Section, Table};
use crate::analysis::findings::{ComputationTotal, Findings, Repeat};
use crate::analysis::verdict::Outcome;
use crate::compilation::{Compilation, Group, GroupBy, Stage};
use crate::program::Device;
use crate::units::{bytes, count, micros, plural, rounded};

/// How many of a fusion's commonest ops its row names.
const NAMED_OPS: usize = 3;

/// The kinds of finding that have rows.
pub fn sections(compilation: &Compilation) -> Vec<Section> {
    let findings = Findings::of(compilation);
    let sections = [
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
    sections
}

fn section(title: &str, note: Prose, columns: &[&'static str], rows: Vec<Vec<Cell>>) -> Option<Section> {
    Some(Section::new(title, vec![Block::Paragraph(note), Table::block(columns, rows)?]))
}

/// The GPU, if the dump states its bandwidth.
fn device(compilation: &Compilation) -> Option<&Device> {
    compilation.replay()?.log.device.as_ref().filter(|device| device.memory_bandwidth > 0)
}

/// A link to the first node, and its shape.
fn first_of<T>(compilation: &Compilation, repeat: &Repeat<T>) -> Prose {
    let (timeline, node) = (compilation.stage(repeat.cursor.stage).timeline(), repeat.nodes[0]);
    let shape = timeline.program.short_shape(node);
    Prose::default().node(timeline, node, repeat.cursor.step).text(" ").code(shape)
}

fn intermediates(Findings { compilation, intermediates, .. }: &Findings) -> Option<Section> {
    let (device, mut rows) = (device(compilation), Vec::new());
    for repeat in intermediates {
        let (verdict, first) = (repeat.finding.verdict, first_of(compilation, repeat));
        let text = match (verdict.outcome, verdict.step()) {
            (Outcome::NoLog, _) => first,
            (_, Some(step)) => first.text(" · ").step(verdict.brief(), step),
            (_, None) => first.text(" · ").text(verdict.brief()),
        };
        let time = device.and_then(|device| repeat.micros(device)).map_or(Cell::Empty, Cell::Micros);
        rows.push(vec![Cell::bytes(repeat.bytes()), time, Cell::count(repeat.nodes.len()), Cell::Text(text)]);
    }
    let total = intermediates.iter().map(Repeat::bytes).fold(0, u64::saturating_add);
    let values = plural(intermediates.iter().map(|repeat| repeat.nodes.len()).sum(), "value");
    let mut note = format!("Written by one kernel and read back by others: {values}, {}", bytes(total));
    if let Some(device) = device
        && let Some(time) = intermediates.iter().map(|repeat| repeat.micros(device)).sum::<Option<f64>>()
    {
        let rate = |bandwidth: u64| rounded(bandwidth as f64 / 1e9);
        note += &format!(", or {} at the GPU's {} GB/s", micros(time), rate(device.memory_bandwidth));
        if intermediates.iter().any(|repeat| repeat.finding.trip.on_host > 0) {
            note += &format!(" and {} GB/s to host memory", rate(device.pcie_bandwidth));
        }
    }
    let note = Prose::new(note).inferred().text(". A row totals its repeats.");
    section("Still in memory", note, &["Bytes", "Time", "×", "Value"], rows)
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
        rows.push(vec![standing, Cell::count(group.steps), Cell::Text(text)]);
    }
    let note = "By XLA's reason and the producer's root op. XLA reconsiders a producer whenever a neighbour changes, so \
                only some refusals are final.";
    section("Refusals", Prose::new(note), &["Final", "Logged", "Producer and reason"], rows)
}

fn near_misses(Findings { compilation, near_misses, .. }: &Findings) -> Option<Section> {
    let mut rows = Vec::new();
    for repeat in near_misses {
        let (price, text) = (
            repeat.finding.price,
            first_of(compilation, repeat).text(" · ").then(step_link(repeat.finding.step)),
        );
        rows.push(vec![
            Cell::Micros(-price.priority()),
            Cell::Micros(price.us_unfused),
            Cell::count(repeat.nodes.len()),
            Cell::Text(text),
        ]);
    }
    let note = "Producers that XLA could fuse, but estimated to be slower that way. The smallest loss for its unfused \
                time is first. Times are for one repeat.";
    section("Near misses", Prose::new(note), &["Loses", "Unfused", "×", "Producer"], rows)
}

fn duplicated(Findings { compilation, duplicated, .. }: &Findings) -> Option<Section> {
    let mut rows = Vec::new();
    for repeat in duplicated {
        let mut text = first_of(compilation, repeat);
        if let Some(replay) = compilation.replay()
            && let Some(round) =
                replay.absorbers(repeat.nodes[0]).next().and_then(|(_, copy)| replay.round_of(copy.at))
        {
            text = text.text(" · ").then(round_link(replay, round));
        }
        rows.push(vec![
            Cell::count(repeat.finding.kernels),
            Cell::count(repeat.nodes.len()),
            Cell::Text(text),
        ]);
    }
    let note = "Instructions that several kernels each compute for themselves. Constants, broadcasts and changes of \
                shape are left out.";
    section("Most duplicated", Prose::new(note), &["Kernels", "×", "Instruction"], rows)
}

fn largest_fusions(Findings { compilation, stage, largest_fusions, .. }: &Findings) -> Option<Section> {
    let mut rows = Vec::new();
    for repeat in largest_fusions {
        let ops = ops(stage.timeline().ops(repeat.nodes[0], repeat.cursor.step), NAMED_OPS);
        let (text, moved) =
            (first_of(compilation, repeat).text(" · ").text(ops), repeat.finding.kernel.traffic.moved());
        rows.push(vec![
            Cell::count(repeat.finding.members),
            Cell::bytes(moved),
            Cell::count(repeat.nodes.len()),
            Cell::Text(text),
        ]);
    }
    let note = Prose::new("By members, with the bytes that one repeat reads and writes").inferred().text(".");
    section("Largest fusions", note, &["Members", "Bytes", "×", "Fusion"], rows)
}

fn computations(Findings { compilation, computations, .. }: &Findings) -> Option<Section> {
    let (has_pass, has_prices) = (compilation.has_pass(), compilation.replay().is_some());
    let row = |total: &ComputationTotal| {
        let name = compilation.first().program().computation_name(total.computation);
        let link =
            total.last_step.map_or(Prose::default().code(name), |step| Prose::default().step(name, step));
        let before = if has_pass { Cell::count(total.kernels_before) } else { Cell::Empty };
        let saved = if has_prices { Cell::Micros(total.saved) } else { Cell::Empty };
        vec![before, Cell::count(total.kernels_after), saved, Cell::Text(link)]
    };
    let sum = |part: fn(&ComputationTotal) -> usize| count(computations.iter().map(part).sum());
    let (before, after) = (sum(|total| total.kernels_before), sum(|total| total.kernels_after));
    let counts = if has_pass {
        format!("{before} before the pass and {after} after")
    } else {
        format!("{after} as the module stands")
    };
    let mut note = Prose::new(counts).inferred().text(".");
    if has_prices {
        note = note.text(format!(
            " XLA's estimated savings add up to {}.",
            micros(computations.iter().map(|total| total.saved).sum())
        ));
    }
    let columns = ["Before", if has_pass { "After" } else { "Kernels" }, "Saved", "Computation"];
    section(
        "Kernels",
        note.text(" A loop body counts once."),
        &columns,
        computations.iter().map(row).collect(),
    )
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
            Cell::bytes(group.bytes_after),
            Cell::count(group.kernels_after),
            Cell::Text(Prose::new(&group.label)),
        ]
    };
    let note = Prose::new("Bytes read and written. A kernel counts where most of its work comes from")
        .inferred()
        .text(".");
    section(title, note, &["Bytes", "Kernels", column], used_groups(stage, by).map(row).collect())
}
