//! Totals for each computation, name scope and source line.

use typed_index_collections::TiVec;

use super::{Listing, Row};
use crate::analysis::traffic::{Traffic, is_kernel, launched_computations};
use crate::analysis::why::kernels::ranked;
use crate::analysis::why::scopes::{By, Group, Grouping};
use crate::analysis::{Cell, Prose, Record};
use crate::program::{CompId, NodeId};
use crate::replay::{Stage, Time, Timeline};
use crate::units::{count, micros};

struct Total {
    computation: CompId,
    before: usize,
    after: usize,
    saved: f64,
    /// The last step in it, if it has any.
    last_step: Option<Time>,
}

fn totals(timeline: &Timeline) -> Vec<Total> {
    let program = &timeline.program;
    let mut saved: TiVec<CompId, f64> = vec![0.0; program.computations.len()].into();
    for round in &timeline.rounds {
        let price = timeline.round_price(round);
        saved[program.instructions[round.producer].computation] +=
            price.map_or(0.0, |price| price.priority());
    }
    let mut last_steps: TiVec<CompId, _> = vec![None; program.computations.len()].into();
    timeline.visits.iter().for_each(|visit| last_steps[visit.computation] = Some(visit.end));
    let total = |computation| {
        let kernels =
            |time| timeline.nodes(computation, time).filter(|&node| is_kernel(timeline, node, time)).count();
        Total {
            computation,
            before: kernels(0),
            after: kernels(timeline.end()),
            saved: saved[computation],
            last_step: last_steps[computation],
        }
    };
    let totals = launched_computations(program).into_iter().map(total).filter(|it| it.before + it.after > 0);
    ranked(ranked(totals.collect(), |total| total.after as f64), |total| total.saved)
}

pub fn computations(timeline: &Timeline) -> Listing {
    let (program, totals) = (&timeline.program, totals(timeline));
    let (has_pass, has_prices) = (timeline.stage != Stage::Still, timeline.stage == Stage::Replayed);
    let row = |total: &Total| {
        let name = program.computation_name(total.computation);
        let link = match total.last_step {
            Some(step) => Prose::default().step(name, step),
            None => Prose::default().code(name),
        };
        let (before, saved) = (has_pass.then_some(total.before), has_prices.then_some(total.saved));
        let cells = [
            before.map(Cell::count),
            Some(Cell::count(total.after)),
            saved.map(Cell::Micros),
            Some(Cell::Text(link)),
        ];
        let record = Record::default()
            .with("computation", name)
            .with("kernels_before", before)
            .with("kernels_after", total.after)
            .with("saved_us", saved);
        Row { cells: cells.into_iter().flatten().collect(), record }
    };
    let sum = |part: fn(&Total) -> usize| count(totals.iter().map(part).sum());
    let (before, after) = (sum(|total| total.before), sum(|total| total.after));
    let (note, columns) = match timeline.stage {
        Stage::Replayed => {
            let saved = micros(totals.iter().map(|total| total.saved).sum());
            let note = Prose::new(format!("{before} before the pass and {after} after")).inferred();
            let note = note.text(format!(". XLA's estimated savings add up to {saved}."));
            (note, vec!["Before", "After", "Saved", "Computation"])
        }
        Stage::Matched => {
            let note = Prose::new(format!("{before} before the pass and {after} after")).inferred().text(".");
            (note, vec!["Before", "After", "Computation"])
        }
        _ => (
            Prose::new(format!("{after} as the module stands")).inferred().text("."),
            vec!["Kernels", "Computation"],
        ),
    };
    let note = note.text(" A loop body counts once.");
    Listing { key: "computations", title: "Kernels", note, columns, rows: totals.iter().map(row).collect() }
}

pub fn groups(timeline: &Timeline, by: By, kernels: &[(NodeId, Traffic)]) -> Listing {
    let (key, title, field, column) = match by {
        By::Scope => ("scopes", "By name scope", "scope", "Scope"),
        By::SourceLine => ("source_lines", "By source line", "file", "Line"),
    };
    let grouping = Grouping::with_kernels(timeline, by, kernels);
    let row = |group: &Group| {
        let (file, line) = group.position.clone().unzip();
        let mut record = Record::default().with(field, file.unwrap_or_else(|| group.label.clone()));
        if by == By::SourceLine {
            record = record.with("line", line);
        }
        let record = record
            .with("instructions", group.instructions)
            .with("kernels_after", group.kernels_after)
            .with("total_bytes", group.bytes_after);
        let label = Cell::Text(Prose::new(&group.label));
        Row { cells: vec![Cell::bytes(group.bytes_after), Cell::count(group.kernels_after), label], record }
    };
    let has_sources = grouping.groups().len() > 1;
    Listing {
        key,
        title,
        note: Prose::new("Bytes read and written. A kernel counts where most of its work comes from")
            .inferred()
            .text("."),
        columns: vec!["Bytes", "Kernels", column],
        rows: grouping
            .groups()
            .iter()
            .filter(|group| has_sources && group.instructions + group.kernels_after > 0)
            .map(row)
            .collect(),
    }
}
