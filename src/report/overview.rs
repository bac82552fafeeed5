//! A module at a glance, as the inspector shows it when nothing is selected.

use super::summary::Summary;
use super::{Block, Prose, Section, describe};
use crate::compilation::{Compilation, Stage};
use crate::lists::Arrange;
use crate::program::{CompId, Family, Kind, Origin, file_name};
use crate::replay::Contradiction;
use crate::units::{count, plural};

/// One wrong fusion can make thousands more differ.
const LISTED_DIFFERENCES: usize = 50;

pub fn sections(compilation: &Compilation) -> Vec<Section> {
    let summary = Summary::counts(compilation);
    let mut sections = Vec::from_iter(contradictions(summary.contradictions));
    sections.push(Section { title: compilation.name().to_owned(), ..summary.section() });
    sections.extend(companions(compilation, true));
    // The table of reasons can be long, so it goes below what the companion files say.
    sections.extend(summary.refusals().map(|table| Section::new("Refusals", vec![table])));
    sections.extend(describe::module_sections(compilation.first().timeline()));
    if let Some(device) = compilation.replay().and_then(|replay| replay.log.device.as_ref()) {
        let fields = device.fields.iter().map(|(label, value)| (label.clone(), Prose::new(value)));
        sections.push(Section::new("GPU", vec![Block::Fields(fields.collect())]));
    }
    sections
}

fn contradictions(all: &[Contradiction]) -> Option<Section> {
    let item = |found: &Contradiction| {
        Prose::default()
            .step(format!("Step {}", count(found.step as usize)), found.step)
            .text(format!(": {}.", found.problem))
    };
    (!all.is_empty()).then(|| {
        Section::new("Steps that contradict the graph", vec![Block::List(all.iter().map(item).collect())])
    })
}

/// What has been joined, what a further file would add, and any differences from XLA's output.
///
/// Source files are only `with_sources`, since not every command looks for them.
pub fn companions(compilation: &Compilation, with_sources: bool) -> Vec<Section> {
    let (is_dump, has_graph) = (compilation.replay().is_some(), compilation.has_graph());
    let mut fields = Vec::new();
    if is_dump {
        fields.push(("Before the pass", about_before(compilation)));
    }
    if is_dump && has_graph {
        fields.push(("After the pass", about_after(compilation)));
    } else if compilation.has_pass() && has_graph {
        fields.push(("After the pass", traced(compilation, compilation.after_pass(), "kernel")));
    }
    if compilation.has_pass() && has_graph {
        fields.push(("Final module", about_final(compilation)));
    }
    if with_sources && !compilation.first().program().frames.is_empty() {
        fields.push(("Source files", about_sources(compilation)));
    }
    let mut sections = Vec::from_iter(
        (!fields.is_empty()).then(|| Section::new("Companion files", vec![Block::fields(fields)])),
    );
    if let Some((_, check)) = compilation.check.as_ref().filter(|(_, check)| !check.differences.is_empty()) {
        let mut items: Vec<_> = check.differences.iter().take(LISTED_DIFFERENCES).map(Prose::new).collect();
        if check.differences.len() > items.len() {
            items.push(Prose::new(format!("… and {} more.", count(check.differences.len() - items.len()))));
        }
        sections.push(Section::new("Differences from XLA's output", vec![Block::List(items)]));
    }
    sections
}

fn joined(gain: &str, file: &str) -> Prose {
    Prose::new(gain).text(": ").code(file_name(file))
}

fn missing(file: &str, gain: &str) -> Prose {
    Prose::new("Add ").code(file).text(format!(" for {gain}"))
}

fn about_before(compilation: &Compilation) -> Prose {
    let Some(file) = &compilation.before_file else {
        return missing(
            "….before_priority-fusion.txt",
            if compilation.has_graph() { "op names and source lines" } else { "the graph" },
        );
    };
    let ops =
        compilation.first().program().instructions.iter().filter(|it| !matches!(it.kind, Kind::Parameter(_)));
    let with = |has: fn(&Origin) -> bool| ops.clone().filter(|op| has(&op.origin)).count();
    let (all, named, placed) =
        (with(|_| true), with(|it| !it.op_name.is_empty()), with(|it| it.frame.is_some()));
    joined(
        &format!(
            "Op names for {} and source lines for {} of {}",
            count(named),
            count(placed),
            plural(all, "op")
        ),
        file,
    )
}

fn about_after(compilation: &Compilation) -> Prose {
    match compilation.check.as_ref().map(|(file, check)| (file, check.differences.len())) {
        None => missing("….after_priority-fusion.….txt", "a check against XLA's output, and fusion kinds"),
        Some((file, 0)) => joined("The replay matches XLA's output", file),
        Some((file, places)) => {
            joined(&format!("The replay differs from XLA's output in {}", plural(places, "place")), file)
        }
    }
}

fn about_final(compilation: &Compilation) -> Prose {
    match compilation.final_stage() {
        Some(last) => traced(compilation, last, "final kernel"),
        None => missing("…_after_optimizations.txt", "the kernel names that profilers show"),
    }
}

/// How many kernels of a stage have a known origin in the stage before.
fn traced(compilation: &Compilation, stage: &Stage, noun: &str) -> Prose {
    let (kernels, lineage) = (Vec::from_iter(stage.kernel_nodes(0)), compilation.lineage_into(stage.id()));
    let traced =
        kernels.iter().filter(|&&kernel| lineage.is_some_and(|it| !it.sources(kernel).is_empty())).count();
    let target = if compilation.replay().is_some() { "the replay" } else { "the module before" };
    joined(
        &format!("{} of {} traced to {target}, by inference", count(traced), plural(kernels.len(), noun)),
        &stage.file,
    )
}

fn about_sources(compilation: &Compilation) -> Prose {
    let (program, files) = (compilation.first().program(), &compilation.source_lines);
    if !files.is_empty() {
        let lines = files.values().map(|lines| lines.len()).sum();
        return Prose::new(format!("{} from {}", plural(lines, "line"), plural(files.len(), "file")));
    }
    let innermost = program.instructions.keys().find_map(|node| program.frame(node));
    missing(
        innermost.map_or("….py", |frame| file_name(&program.strings[frame.file])),
        "the text of its lines",
    )
}

/// The computations to offer, each with a label: the entry, then by work. Reducers and the like are left out, unless
/// one is `shown`.
pub fn computation_choices(stage: &Stage, shown: Option<CompId>) -> Vec<(CompId, String)> {
    let (timeline, program) = (stage.timeline(), stage.program());
    let steps = |id: CompId| stage.replay().map_or(0, |replay| replay.steps_in(id));
    let is_offered = |&id: &CompId| {
        let is_main = timeline.caller(id).is_none_or(|caller| program.family(caller) == Family::Control);
        is_main || steps(id) > 0 || Some(id) == shown
    };
    let size = |id: CompId| program.computations[id].instructions.len();
    let mut offered: Vec<_> = program.computations.keys().filter(is_offered).collect();
    offered.arrange_by_key(|&id| std::cmp::Reverse((Some(id) == program.entry, steps(id), size(id), id)));
    let label = |id| {
        let call = timeline
            .caller(id)
            .and_then(|caller| program.calls(caller).iter().find(|call| call.computation == id));
        let role = if Some(id) == program.entry {
            "entry"
        } else {
            call.map_or("not called", |call| &program.strings[call.role])
        };
        format!("{} · {role} · {}", program.computation_name(id), plural(size(id), "node"))
    };
    offered.into_iter().map(|id| (id, label(id))).collect()
}
