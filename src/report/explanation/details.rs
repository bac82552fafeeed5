//! What lies behind a node's verdict: its bytes, its source, its steps, and for a fusion how it came to be.

use super::Explanation;
use crate::compilation::{Compilation, NO_SOURCE, Stage};
use crate::lists::{Ordered, ranked};
use crate::program::{Frame, NodeId};
use crate::replay::{Absorption, Body, Cause, Effect, Refusal, Replay, RoundKind, Time, Timeline};
use crate::report::phrases::{LISTED_NAMES, described, step_link};
use crate::report::verdict::short_form;
use crate::report::{Block, Cell, Prose, Section, Table};
use crate::units::{bytes, count};

impl Explanation<'_> {
    /// The sections after the verdict, some of which may be empty. A node that is fused away is described as it last was.
    pub(super) fn details(&self) -> Vec<Section> {
        let Self { compilation, cursor, node, .. } = *self;
        let (timeline, replay, last, body) =
            (self.timeline(), self.stage().replay(), self.last(), self.body());
        let sections = [
            (
                if last < cursor.step { "Memory before it was fused" } else { "Memory" },
                Vec::from_iter(memory(self.stage(), node, last)),
            ),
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
}

fn memory(stage: &Stage, node: NodeId, time: Time) -> Option<Block> {
    let traffic = stage.kernel(node, time)?.traffic;
    let text = format!("Reads {} and writes {}", bytes(traffic.read()), bytes(traffic.written));
    Some(Block::Paragraph(Prose::new(text).inferred().text(".")))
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
        let round = if copy.cause == Cause::Logged { replay.round_of(copy.at) } else { None };
        let price = round.and_then(|round| replay.round_price(&replay.rounds[round]));
        let saving = price.map_or(Cell::Empty, |price| Cell::Micros(price.priority()));
        rows.push(vec![Cell::count(members), saving, Cell::Text(arrival(replay, copy, round))]);
    }
    Table::block(&["Members", "Round saves", "Event"], rows)
}

fn arrival(replay: &Replay, copy: &Absorption, round: Option<usize>) -> Prose {
    let producer = described(replay, &[copy.producer], copy.at.saturating_sub(1));
    let Some(round) = round else { return Prose::new("took ").then(producer).inferred() };
    let prose =
        Prose::default().step(format!("round {}", count(round + 1)), copy.at).text(": took ").then(producer);
    match replay.rounds[round].kind {
        RoundKind::MultiOutput => prose.text(" as an extra output").inferred(),
        _ => prose,
    }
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
