//! The parts of a model in words: where a node is, what a part costs, and what is most worth a look.

use super::section::mark;
use super::{Block, Cell, Prose, Section, Table, Target, hints, stage};
use crate::analysis::findings::intermediates;
use crate::analysis::kernels::{cost, dearest, dearest_of, measured_micros};
use crate::analysis::parts::{Level, PartCost, odd_repeats};
use crate::analysis::repeats::Repeat;
use crate::compilation::{Compilation, Focus, GroupBy, Kernel, Place};
use crate::parts::{PartId, PartKind};
use crate::program::{NodeId, Runs, Total};
use crate::units::{bytes, count, micros, plural, rounded};

const WORTH_A_LOOK: &str = "Worth a look";
/// How many of the innermost parts a caption names.
const LOCATION_PARTS: usize = 3;

/// A part's name. An inferred repeat says how many there are, as in `block 3 of 32`.
pub fn name(compilation: &Compilation, part: PartId) -> String {
    let tree = compilation.parts();
    match tree.fold_of(part) {
        _ if part == tree.root() => trips(compilation, part)
            .map_or("model".to_owned(), |trips| format!("model, a loop {}", Cell::Runs(trips))),
        Some(fold)
            if tree[part].name.rsplit_once(' ').is_some_and(|(_, number)| number.parse::<u32>().is_ok()) =>
        {
            format!("{} of {}", tree[part].name, count(tree.instances(fold).len()))
        }
        _ => tree[part].name.clone(),
    }
}

/// Such as `layer_3 › attention`, with a link on each.
pub fn location_links(compilation: &Compilation, leaf: PartId) -> Prose {
    let mut prose = Prose::default();
    for (index, part) in compilation.parts().location(leaf).into_iter().take(LOCATION_PARTS).enumerate() {
        prose = prose
            .text(if index > 0 { " › " } else { "" })
            .link(name(compilation, part), Target::Focus(Focus::Part(part)));
    }
    prose
}

pub fn focus_name(compilation: &Compilation, focus: Focus) -> String {
    match focus {
        Focus::Part(part) => name(compilation, part),
        Focus::Line(group) => compilation.first().grouping(GroupBy::SourceLine).groups()[group].label.clone(),
        Focus::Kernel(stage, node) => {
            let timeline = compilation.stage(stage).timeline();
            timeline.name(node, timeline.end()).to_owned()
        }
    }
}

/// `41%`, `2.5%` or `<0.1%`.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".to_owned(),
        ..0.05 => "<0.1%".to_owned(),
        small @ ..9.95 => format!("{}%", rounded((10.0 * small).round() / 10.0)),
        large => format!("{}%", rounded(large.round())),
    }
}

/// Such as `41% of traffic`.
pub fn share(level: &Level, cost: &PartCost) -> String {
    let share = percent(level.share(cost));
    match level.measured {
        Some(_) => format!("{share} of time"),
        None => format!("{share}{} of traffic", mark(level.bytes.certainty)),
    }
}

/// How often a loop runs its body.
pub fn trips(compilation: &Compilation, part: PartId) -> Option<Runs> {
    let PartKind::Loop { node, computation } = compilation.parts()[part].kind else { return None };
    Some(compilation.first().program().runs_of_call(node, computation)).filter(|&runs| runs != Runs::ONCE)
}

/// A focus for the inspector: what it costs, its dearest kernels, and any parts under it.
pub fn sections(compilation: &Compilation, focus: Focus) -> Vec<Section> {
    let (last, focused) = (compilation.last(), compilation.focused(focus));
    let mut nodes: Vec<_> =
        last.launched().order.iter().flat_map(|&it| compilation.focus_nodes(focus, last.id(), it)).collect();
    nodes.sort_unstable();
    let repeats = dearest_of(compilation, &|kernel| nodes.binary_search(&kernel).is_ok());
    let kernels: Vec<_> = repeats.iter().flat_map(|repeat| repeat.nodes.iter().copied()).collect();
    let moved: Total = repeats.iter().map(|repeat| repeat.total(repeat.finding.traffic.moved())).sum();
    let share = percent(moved.value as f64 / last.bytes_moved().value.max(1) as f64);
    let mut fields = vec![
        ("Instructions", Prose::new(count(focused.nodes.len()))),
        (
            if last.program().is_scheduled { "Final kernels" } else { "Kernels after the pass" },
            Prose::new(count(kernels.len())),
        ),
        ("Traffic", Prose::new(format!("{}, or {share} of a run's", Cell::total(moved))).inferred()),
    ];
    fields.extend(measured_micros(compilation, &kernels).map(|time| ("Measured", Prose::new(micros(time)))));
    fields.extend(compilation.replay().map(|_| ("Rounds", Prose::new(count(focused.stops.len() - 1)))));
    let mut blocks = Vec::new();
    if let Focus::Part(part) = focus {
        blocks.extend(about(compilation, part).map(Block::Paragraph));
    }
    blocks.push(Block::fields(fields));
    let mut sections = vec![Section::new(focus_name(compilation, focus), blocks)];
    if let Focus::Part(part) = focus {
        sections.extend(children(compilation, part));
    }
    let row = |repeat: &Repeat<&Kernel>| {
        let name = Prose::default().node(last.timeline(), repeat.nodes[0], repeat.cursor.step);
        let measured = measured_micros(compilation, &repeat.nodes).map_or(Cell::Empty, Cell::Micros);
        vec![
            Cell::Text(name),
            Cell::count(repeat.total(1).value as usize),
            measured,
            Cell::total(repeat.total(repeat.finding.traffic.moved())),
        ]
    };
    let table = Table::block(&["Kernel", "Launches", "Measured", "Bytes"], repeats.iter().map(row).collect());
    sections.extend(table.map(|table| Section::new("Its dearest kernels", vec![table])));
    sections
}

fn about(compilation: &Compilation, id: PartId) -> Option<Prose> {
    let (tree, part) = (compilation.parts(), &compilation.parts()[id]);
    let mut prose = Prose::new(if part.summary.is_empty() {
        String::new()
    } else {
        format!("It holds {}. ", part.summary)
    });
    if part.is_inferred {
        prose = prose
            .text("The files don't name it, so it comes from the graph's structure")
            .inferred()
            .text(". ");
    }
    if tree.fold_of(id).is_some_and(|fold| odd_repeats(compilation, fold).contains(&id)) {
        prose = prose.text("It fused differently from most of its repeats.");
    }
    (!prose.0.is_empty()).then_some(prose)
}

/// The parts under a part, the dearest first.
pub fn children(compilation: &Compilation, parent: PartId) -> Option<Section> {
    let level = Level::of(compilation, parent);
    let row = |cost: &PartCost| {
        let name = Prose::default().link(name(compilation, cost.part), Target::Focus(Focus::Part(cost.part)));
        vec![
            Cell::Text(name),
            Cell::count(cost.kernels.len()),
            cost.measured.map_or(Cell::Empty, Cell::Micros),
            Cell::total(cost.bytes),
        ]
    };
    let parts =
        crate::lists::ranked(level.parts.iter().filter(|cost| !cost.kernels.is_empty()).collect(), |cost| {
            level.share(cost)
        });
    let table =
        Table::block(&["Part", "Kernels", "Measured", "Bytes"], parts.into_iter().map(row).collect())?;
    Some(Section::new("Its parts", vec![table]))
}

/// The three things to look at first.
pub fn worth_a_look(compilation: &Compilation) -> Option<Section> {
    let (last, mut items) = (compilation.last(), hints::top(compilation, 1));
    let named = |nodes: &[NodeId], place: &Place| {
        let others =
            if nodes.len() > 1 { format!(" and {} like it", count(nodes.len() - 1)) } else { String::new() };
        let place = Some(stage::place(place))
            .filter(|it| !it.is_empty())
            .map_or(String::new(), |it| format!(" ({it})"));
        Prose::default().node(last.timeline(), nodes[0], last.timeline().end()).text(others + &place)
    };
    if let Some(repeat) = dearest(compilation).first() {
        let all: f64 = last.kernels().iter().map(|kernel| cost(compilation, kernel)).sum();
        let own: f64 = last
            .kernels()
            .iter()
            .filter(|it| repeat.nodes.contains(&it.node))
            .map(|it| cost(compilation, it))
            .sum();
        let measure = match (&compilation.measurement, compilation.device()) {
            (Some(_), _) => "the measured time",
            (_, Some(_)) => "our bound on the time",
            _ => "the traffic",
        };
        let mark = if compilation.measurement.is_some() { "" } else { mark(last.bytes_moved().certainty) };
        let text = format!(" with {}{mark} of {measure}.", percent(own / all.max(f64::MIN_POSITIVE)));
        items.push(
            Prose::new("The dearest kernel is ")
                .then(named(&repeat.nodes, &repeat.place))
                .text(",")
                .text(text),
        );
    }
    // A hint says more than the largest value does, and is often about it.
    if items.len() < 2
        && let Some(repeat) = intermediates(compilation, last).first()
    {
        let text = format!(": {} is written and read back", Cell::total(repeat.bytes()));
        let prose = Prose::new("The most traffic between kernels is from ")
            .then(named(&repeat.nodes, &repeat.place))
            .text(text)
            .inferred();
        items.push(match repeat.finding.verdict.cell() {
            Cell::Text(why) => prose.text(". Verdict: ").then(why).text("."),
            _ => prose.text("."),
        });
    }
    if let Some((_, peak)) = compilation.allocated.as_ref().and_then(|allocated| allocated.peak_on_device()) {
        items.push(
            Prose::default()
                .link(format!("Memory peaks at {}", bytes(peak)), Target::MemoryPeak)
                .inferred()
                .text("."),
        );
    } else if compilation.final_stage().is_none() && compilation.has_pass() {
        let kernels = plural(last.kernels().len(), "kernel");
        items.push(Prose::new(format!(
            "The pass leaves {kernels}. Add the whole dump folder to see those that run, and their memory."
        )));
    }
    let footnotes = stage::footnotes(&[last]);
    let marks = (!footnotes.is_empty()).then(|| Block::Paragraph(Prose::new(footnotes.trim_start())));
    (!items.is_empty())
        .then(|| Section::new(WORTH_A_LOOK, [Block::List(items)].into_iter().chain(marks).collect()))
}

pub fn worth_a_look_later() -> Section {
    Section::paragraph(WORTH_A_LOOK, Prose::new("The other files are still being read."))
}
