//! What lies behind a node's verdict: its bytes, its source, its steps, and for a fusion how it came to be.

use super::Explanation;
use crate::analysis::writers::writers;
use crate::compilation::{Compilation, Kernel, NO_SOURCE};
use crate::lists::{Arrange, Ordered, ranked};
use crate::program::{Frame, NodeId, Runs};
use crate::replay::{Absorption, Body, Cause, Effect, Refusal, Replay, RoundKind, Time, Timeline};
use crate::report::phrases::{LISTED_NAMES, described, step_link};
use crate::report::verdict::short_form;
use crate::report::{Block, Cell, Prose, Section, Table, kernels, stage};
use crate::units::count;

impl Explanation<'_> {
    /// The sections after the verdict, some of which may be empty. A node that is fused away is described as it last was.
    pub(super) fn details(&self) -> Vec<Section> {
        let Self { compilation, cursor, node, .. } = *self;
        let (timeline, replay, last, body) =
            (self.timeline(), self.stage().replay(), self.last(), self.body());
        let sections = [
            (if last < cursor.step { "Cost before it was fused" } else { "Cost" }, self.cost()),
            ("Rounds that built it", self.rounds()),
            ("Source", source(timeline, node, compilation)),
            ("Source lines of its members", Vec::from_iter(source_lines(timeline, &body, compilation))),
            ("How it grew", Vec::from_iter(replay.and_then(|replay| growth(replay, node, last, &body)))),
            ("Also computed elsewhere", Vec::from_iter(duplicates(timeline, node, last, &body))),
            (
                "Its steps as a producer",
                Vec::from_iter(replay.and_then(|replay| history(replay, node, cursor.step))),
            ),
        ];
        sections.into_iter().map(|(title, blocks)| Section::new(title, blocks)).collect()
    }

    /// What one launch does, and how often it runs.
    fn cost(&self) -> Vec<Block> {
        let (stage, compilation) = (self.stage(), self.compilation);
        let Some(kernel) = stage.kernel(self.node, self.last()) else { return Vec::new() };
        let mut fields = Vec::new();
        if kernel.runs != Runs::ONCE {
            let text = format!(
                "{}, for {} in all.{}",
                Cell::Runs(kernel.runs),
                Cell::total(kernel.moved()),
                stage::footnote(kernel.runs.certainty)
            );
            fields.push(("Runs", Prose::new(text)));
        }
        if stage.id() == compilation.last().id() {
            fields.extend(self.distant_writers(&kernel).map(|writers| ("Reads from", writers)));
            fields.extend(kernels::costs(compilation, &kernel));
        }
        let fields = (!fields.is_empty()).then(|| Block::fields(fields));
        [Block::Paragraph(kernels::work(&kernel))].into_iter().chain(fields).collect()
    }

    /// The kernels that write what this one reads, if a loop's state or a tuple hides any of them. The largest come first.
    fn distant_writers(&self, kernel: &Kernel) -> Option<Prose> {
        let (stage, mut found) = (self.stage(), Ordered::<NodeId, f64>::default());
        if self.last() < stage.timeline().end() {
            return None;
        }
        for &(operand, bytes) in &kernel.traffic.reads {
            for (output, share) in writers(stage, operand) {
                *found.entry(output.node).or_default() += share * bytes as f64;
            }
        }
        let nodes: Vec<_> =
            ranked(found.into_iter().collect(), |it| it.1).into_iter().map(|it| it.0).collect();
        let is_hidden = nodes.iter().any(|&node| kernel.traffic.reads.iter().all(|read| read.0 != node));
        is_hidden
            .then(|| Prose::default().nodes(stage.timeline(), &nodes, self.last(), LISTED_NAMES).inferred())
    }

    /// For a final kernel, how each of the fusions that it comes from grew.
    fn rounds(&self) -> Vec<Block> {
        let Some(replay) = self.compilation.replay().filter(|replay| replay.stage < self.cursor.stage) else {
            return Vec::new();
        };
        let sources = self.compilation.follow_all(self.node, self.cursor.stage, replay.stage);
        let mut copies: Vec<_> = sources
            .iter()
            .flat_map(|&it| replay.absorptions(it, replay.end()).iter().map(move |copy| (it, copy)))
            .collect();
        copies.arrange_by_key(|(_, copy)| copy.order);
        let row = |(fusion, copy): (NodeId, &Absorption)| {
            let (saving, event) = arrival(replay, copy);
            vec![
                saving,
                Cell::Text(if sources.len() > 1 {
                    event.text(" into ").node(replay, fusion, copy.at)
                } else {
                    event
                }),
            ]
        };
        Vec::from_iter(Table::block(&["Round saves", "Event"], copies.into_iter().map(row).collect()))
    }
}

/// `model.py:42 in attention`, and then the line itself if we have it.
fn position(timeline: &Timeline, frame: &Frame, compilation: &Compilation) -> Prose {
    let strings = &timeline.program.strings;
    let mut prose = Prose::new(frame.label(strings));
    if !frame.function.is_empty() {
        prose = prose.text(format!(" in {}", &strings[frame.function]));
    }
    match compilation.source_line(&strings[frame.file], frame.line) {
        Some(line) => prose.text(": ").code(line.trim()),
        None => prose,
    }
}

fn source(timeline: &Timeline, node: NodeId, compilation: &Compilation) -> Vec<Block> {
    let program = &timeline.program;
    let origin = program.instructions[node].origin;
    let mut blocks = Vec::new();
    let file = program.frame(node).map(|frame| frame.file).unwrap_or_default();
    let fields =
        [("op_name", origin.op_name), ("File", file)].into_iter().filter(|(_, text)| !text.is_empty());
    let fields: Vec<_> = fields
        .map(|(label, text)| (label.to_owned(), Prose::default().code(&program.strings[text])))
        .collect();
    if !fields.is_empty() {
        blocks.push(Block::Fields(fields));
    }
    if origin.frame.is_some() {
        let frames = program.stack(origin.frame).map(|frame| position(timeline, frame, compilation));
        blocks.push(Block::List(frames.collect()));
    }
    blocks
}

fn source_lines(timeline: &Timeline, body: &Body, compilation: &Compilation) -> Option<Block> {
    let program = &timeline.program;
    let mut lines = Ordered::default();
    for member in &body.members {
        let frame = program.frame(member.instruction);
        lines.entry(frame.map(|frame| (frame.file, frame.line))).or_insert((frame, 0)).1 += 1;
    }
    let lines: Vec<_> = lines.into_values().collect();
    if lines.iter().all(|(frame, _)| frame.is_none()) {
        return None;
    }
    let row = |(frame, members): (Option<&Frame>, usize)| {
        let text = frame.map_or(Prose::new(NO_SOURCE), |it| position(timeline, it, compilation));
        vec![Cell::count(members), Cell::Text(text)]
    };
    let lines = ranked(lines, |&(frame, members)| frame.map_or(0.0, |_| members as f64));
    Table::block(&["Members", "Line"], lines.into_iter().map(row).collect())
}

fn growth(replay: &Replay, node: NodeId, time: Time, body: &Body) -> Option<Block> {
    let copies = replay.absorptions(node, time);
    if copies.is_empty() {
        return None;
    }
    // Entry 0 is what it started as.
    let mut joined = vec![0; copies.len() + 1];
    for member in &body.members {
        joined[member.joined.map_or(0, |it| copies.partition_point(|copy| copy.order <= it.order))] += 1;
    }
    let mut members = joined[0];
    let start = Prose::new("began as ").then(described(replay, &[node], 0));
    let mut rows = vec![vec![Cell::count(members), Cell::Empty, Cell::Text(start)]];
    for (copy, added) in copies.iter().zip(&joined[1..]) {
        members += added;
        let (saving, event) = arrival(replay, copy);
        rows.push(vec![Cell::count(members), saving, Cell::Text(event)]);
    }
    Table::block(&["Members", "Round saves", "Event"], rows)
}

/// What the round that made a copy saves, and the event in words.
fn arrival(replay: &Replay, copy: &Absorption) -> (Cell, Prose) {
    let producer = described(replay, &[copy.producer], copy.at.saturating_sub(1));
    let Some(index) = replay.round_of(copy.at).filter(|_| copy.cause == Cause::Logged) else {
        return (Cell::Empty, Prose::new("took ").then(producer).inferred());
    };
    let round = &replay.rounds[index];
    let prose =
        Prose::default().step(format!("round {}", count(index + 1)), copy.at).text(": took ").then(producer);
    let event = if round.kind == RoundKind::MultiOutput {
        prose.text(" as an extra output").inferred()
    } else {
        prose
    };
    (replay.round_price(round).map_or(Cell::Empty, |price| Cell::Micros(price.priority())), event)
}

/// For each member that does some work, the other nodes of the computation that hold a copy of it.
pub(super) fn other_holders(
    timeline: &Timeline,
    node: NodeId,
    time: Time,
    body: &Body,
) -> Vec<(NodeId, Vec<NodeId>)> {
    let program = &timeline.program;
    let mut members: Vec<(NodeId, Vec<NodeId>)> = Vec::new();
    let mut places = vec![None; program.instructions.len()];
    for member in body.members.iter().map(|member| member.instruction).filter(|&it| program.computes(it)) {
        places[usize::from(member)].get_or_insert_with(|| {
            members.push((member, Vec::new()));
            members.len() - 1
        });
    }
    let others = timeline.nodes(program.computation_of(node), time).filter(|&other| other != node);
    for other in others {
        timeline.for_each_member(other, time, |member| {
            if let Some(place) = places[usize::from(member)]
                && members[place].1.last() != Some(&other)
            {
                members[place].1.push(other);
            }
        });
    }
    members.retain(|(_, holders)| !holders.is_empty());
    ranked(members, |(_, holders)| holders.len() as f64)
}

fn duplicates(timeline: &Timeline, node: NodeId, time: Time, body: &Body) -> Option<Block> {
    if body.members.is_empty() {
        return None;
    }
    let row = |(member, holders): (NodeId, Vec<NodeId>)| {
        let text = Prose::default().node(timeline, member, 0).text(" in ").nodes(
            timeline,
            &holders,
            time,
            LISTED_NAMES,
        );
        vec![Cell::count(holders.len()), Cell::Text(text)]
    };
    Table::block(
        &["Others", "Member"],
        other_holders(timeline, node, time, body).into_iter().map(row).collect(),
    )
}

/// Latest first, since that is the one that holds.
fn history(replay: &Replay, node: NodeId, time: Time) -> Option<Block> {
    // A hub can be refused thousands of times for one reason, and a short form looks at all its users.
    let mut short_forms = Ordered::default();
    let row = |&step: &Time| {
        let event = step_link(step).text(": ");
        let event = match replay.effect(step) {
            Effect::Fused { consumer, .. } => event.text("fused into ").node(replay, consumer, step),
            Effect::Priced { price, .. } => {
                let event = event.text(if price.is_worth_fusing() { "queued" } else { "not worth it" });
                if price.incremental { event.text(", by running totals").inferred() } else { event }
            }
            _ => {
                let short = || Refusal::at(replay, step).map_or("", |it| short_form(replay, &it));
                event.text("refused, ").text(*short_forms.entry(replay.reason(step)).or_insert_with(short))
            }
        };
        vec![
            replay.price(step).map_or(Cell::Empty, |price| Cell::Micros(price.priority())),
            Cell::Text(event),
        ]
    };
    Table::block(&["Priority", "Event"], replay.steps_around(node, time).0.iter().rev().map(row).collect())
}
