//! What every table about kernels has to say: which stage it is about, where a row is, and what its marks mean.

use super::section::mark;
use super::{Cell, Prose};
use crate::analysis::repeats::Repeat;
use crate::compilation::{Compilation, Place, Stage};
use crate::program::{Certainty, Phase, Total};
use crate::units::count;

/// The last stage's name for scripts.
pub fn key(compilation: &Compilation, stage: &Stage) -> &'static str {
    match stage.program().is_scheduled {
        true => "final",
        false if compilation.has_pass() => "after_pass",
        false => "module",
    }
}

/// Says whether numbers are those of the program that runs, and what their marks mean.
pub fn note(compilation: &Compilation) -> Prose {
    let prose = match key(compilation, compilation.last()) {
        "final" => Prose::new("This is the final module, which is what runs."),
        "after_pass" => {
            Prose::new("This stops at the fusion pass, and later passes merge and add kernels. Add ")
                .code("…_after_optimizations.txt")
                .text(" to see the program that runs.")
        }
        _ => Prose::new("This is the module as it stands, and not the final one that runs."),
    };
    prose.text(" Totals are for one run of the program.").text(footnotes(&[compilation.last()]))
}

pub fn footnotes(stages: &[&Stage]) -> String {
    let is_used = |&certainty: &Certainty| {
        stages
            .iter()
            .flat_map(|stage| stage.launched().runs.iter().flatten())
            .any(|runs| runs.certainty == certainty)
    };
    [Certainty::Unknown, Certainty::Inferred].into_iter().filter(is_used).map(footnote).collect()
}

pub fn footnote(certainty: Certainty) -> String {
    let meaning = match certainty {
        Certainty::Stated => return String::new(),
        Certainty::Inferred => "rests on a trip count that is inferred from the loop's counter",
        Certainty::Unknown => {
            "depends on a branch, or on a loop whose trip count isn't known, and counts that once"
        }
    };
    format!(" A figure with {} {meaning}.", mark(certainty))
}

/// A count for one run, with its mark.
pub fn counted(total: Total) -> String {
    format!("{}{}", count(total.value as usize), mark(total.certainty))
}

pub fn phase_suffix(phase: Phase) -> &'static str {
    match phase {
        Phase::Backward => ", backward",
        Phase::Rematerialised => ", recomputed",
        Phase::Plain | Phase::Forward => "",
    }
}

/// Such as `layer_N/attention, backward · model.py:29`.
pub fn place(place: &Place) -> String {
    let phase = phase_suffix(place.phase);
    let scope =
        if place.part.is_empty() { without_callers(&place.scope) + phase } else { place.part.clone() };
    let parts = [scope.trim_start_matches(", "), &place.line];
    let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ");
    if place.is_borrowed && (place.part.is_empty() || !place.line.is_empty()) {
        format!("beside {text}")
    } else {
        text
    }
}

/// Flax gives each method of a module a scope, as in `Op/Op.apply/Op.dot`. The innermost says enough.
fn without_callers(scope: &str) -> String {
    let mut names: Vec<&str> = Vec::new();
    for name in scope.split('/') {
        if let Some((module, method)) = name.split_once('.')
            && method.starts_with(|it: char| it.is_ascii_lowercase() || it == '_')
        {
            names.pop_if(|outer| outer.split('.').next() == Some(module));
        }
        names.push(name);
    }
    names.join("/")
}

pub const PLACE: &str = "Place";

/// The titles of the cells that a folded row starts with.
pub fn columns(name: &'static str, rest: &[&'static str]) -> Vec<&'static str> {
    [&[PLACE, name, "Alike", "Runs"], rest].concat()
}

/// A folded row: its place, its first node with that node's shape, all its nodes, its runs, and then `rest`.
pub fn row<T>(
    compilation: &Compilation,
    repeat: &Repeat<T>,
    rest: impl IntoIterator<Item = Cell>,
) -> Vec<Cell> {
    let (stage, time) = (compilation.stage(repeat.cursor.stage), repeat.cursor.step);
    let link = |node| Prose::default().node(stage.timeline(), node, time);
    let first = link(repeat.nodes[0]).text(" ").code(stage.program().short_shape(repeat.nodes[0]));
    let member = |node| match place(&Place { line: String::new(), ..compilation.place(repeat.cursor, node) })
    {
        place if place.is_empty() => link(node),
        place => Prose::new(place + " · ").then(link(node)),
    };
    let leaf = |&node: &_| compilation.part_of(stage.id(), node).map_or(0.0, |leaf| -f64::from(leaf.0));
    let members = crate::lists::ranked(repeat.nodes.clone(), leaf).into_iter().map(member).collect();
    let start = [
        Cell::text(place(&repeat.place)),
        Cell::Text(first),
        Cell::Repeats(members),
        Cell::Runs(repeat.runs),
    ];
    start.into_iter().chain(rest).collect()
}
