//! What lies behind a node's verdict: its bytes, its source, its steps, and for a fusion how it came to be.

use super::kernels::{computes, ranked};
use super::phrases::{LISTED_NAMES, described, step_link};
use super::reasons::short_form;
use super::scopes::NO_SOURCE;
use super::verdict::steps_around;
use crate::analysis::traffic::{self, Traffic};
use crate::analysis::{Block, Cell, Ordered, Prose, Section, Table};
use crate::program::{Frame, NodeId};
use crate::replay::{Absorption, Body, Cause, Effect, Refusal, RoundKind, Time, Timeline};
use crate::units::{bytes, count};

/// Gives the text of a line of a source file, if the user has supplied that file.
pub type SourceLine<'a> = &'a dyn Fn(&str, u32) -> Option<String>;

/// The parts of a node's story that have something to say. One that is fused away is told as it last was.
pub fn sections(timeline: &Timeline, node: NodeId, time: Time, source_line: SourceLine) -> Vec<Section> {
    let last = timeline.last_seen(node, time);
    let body = if timeline.is_fusion(node, last) { timeline.body(node, last) } else { Body::default() };

    let sections = [
        (if last < time { "Memory before it was fused" } else { "Memory" }, memory(timeline, node, last)),
        ("Source", source(timeline, node, source_line)),
        ("Source lines of its members", source_lines(timeline, &body, source_line)),
        ("How it grew", growth(timeline, node, last, &body)),
        ("Also computed elsewhere", duplicates(timeline, node, last, &body)),
        ("Its steps as a producer", history(timeline, node, time)),
    ];
    let told = sections.into_iter().filter(|(_, blocks)| !blocks.is_empty());
    told.map(|(title, blocks)| Section::new(title, blocks)).collect()
}

/// A table without its empty columns, or nothing if it has no rows.
pub(super) fn table(columns: &[&'static str], rows: Vec<Vec<Cell>>) -> Vec<Block> {
    let mut table = Table { columns: columns.to_vec(), rows };
    for column in (0..columns.len()).rev() {
        if table.rows.iter().all(|row| row[column] == Cell::Empty) {
            table.columns.remove(column);
            table.rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    Vec::from_iter((!table.rows.is_empty()).then_some(Block::Table(table)))
}

/// Whether the node is a kernel of its own, and not part of a fusion, a reducer or dead code.
pub(super) fn is_launched(timeline: &Timeline, node: NodeId, time: Time) -> bool {
    let computation = timeline.program.instructions[node].computation;
    traffic::is_kernel(timeline, node, time)
        && traffic::launched_computations(&timeline.program).contains(&computation)
}

fn memory(timeline: &Timeline, node: NodeId, time: Time) -> Vec<Block> {
    if !is_launched(timeline, node, time) {
        return Vec::new();
    }
    let traffic = Traffic::of(timeline, node, time);
    let text = format!("Reads {} and writes {}", bytes(traffic.read()), bytes(traffic.written));
    vec![Block::Paragraph(Prose::new(text).inferred().text("."))]
}

/// `model.py:42 in attention`, and then the line itself if we have it.
fn position(timeline: &Timeline, frame: &Frame, source_line: SourceLine) -> Prose {
    let strings = &timeline.program.strings;
    let mut prose = Prose::new(frame.label(&timeline.program.strings));
    if !frame.function.is_empty() {
        prose = prose.text(format!(" in {}", &strings[frame.function]));
    }
    match source_line(&strings[frame.file], frame.line) {
        Some(line) => prose.text(": ").code(line.trim()),
        None => prose,
    }
}

fn source(timeline: &Timeline, node: NodeId, source_line: SourceLine) -> Vec<Block> {
    let program = &timeline.program;
    let origin = program.instructions[node].origin;
    let mut blocks = Vec::new();
    let file = program.stack(origin.frame).next().map(|frame| frame.file).unwrap_or_default();
    let fields =
        [("op_name", origin.op_name), ("File", file)].into_iter().filter(|(_, text)| !text.is_empty());
    let fields: Vec<_> = fields
        .map(|(label, text)| (label.to_owned(), Prose::default().code(&program.strings[text])))
        .collect();
    if !fields.is_empty() {
        blocks.push(Block::Fields(fields));
    }
    if origin.frame.is_some() {
        let frames = program.stack(origin.frame).map(|frame| position(timeline, frame, source_line));
        blocks.push(Block::List(frames.collect()));
    }
    blocks
}

fn source_lines(timeline: &Timeline, body: &Body, source_line: SourceLine) -> Vec<Block> {
    let program = &timeline.program;
    let mut lines = Ordered::default();
    for member in &body.members {
        let frame = program.stack(program.instructions[member.instruction].origin.frame).next();
        lines.entry(frame.map(|frame| (frame.file, frame.line))).or_insert((frame, 0)).1 += 1;
    }
    let lines: Vec<_> = lines.into_values().collect();
    if lines.iter().all(|(frame, _)| frame.is_none()) {
        return Vec::new();
    }
    let row = |(frame, members): (Option<&Frame>, usize)| {
        let text = frame.map_or(Prose::new(NO_SOURCE), |it| position(timeline, it, source_line));
        vec![Cell::count(members), Cell::Text(text)]
    };
    let lines = ranked(lines, |&(frame, members)| frame.map_or(0.0, |_| members as f64));
    table(&["Members", "Line"], lines.into_iter().map(row).collect())
}

fn growth(timeline: &Timeline, node: NodeId, time: Time, body: &Body) -> Vec<Block> {
    let copies = timeline.absorptions(node, time);
    if copies.is_empty() {
        return Vec::new();
    }
    // Entry 0 is what it started as.
    let mut joined = vec![0; copies.len() + 1];
    for member in &body.members {
        joined[member.joined.map_or(0, |it| copies.partition_point(|copy| copy.order <= it.order))] += 1;
    }
    let mut members = joined[0];
    let start = Prose::new("began as ").then(described(timeline, &[node], 0));
    let mut rows = vec![vec![Cell::count(members), Cell::Empty, Cell::Text(start)]];
    for (copy, added) in copies.iter().zip(&joined[1..]) {
        members += added;
        let round = timeline.round_of(copy.at).filter(|_| copy.cause == Cause::Logged);
        let price = round.and_then(|round| timeline.round_price(&timeline.rounds[round]));
        let saving = price.map_or(Cell::Empty, |price| Cell::Micros(price.priority()));
        rows.push(vec![Cell::count(members), saving, Cell::Text(arrival(timeline, copy, round))]);
    }
    table(&["Members", "Round saves", "Event"], rows)
}

fn arrival(timeline: &Timeline, copy: &Absorption, round: Option<usize>) -> Prose {
    let producer = described(timeline, &[copy.producer], copy.at.saturating_sub(1));
    let Some(round) = round else { return Prose::new("took ").then(producer).inferred() };
    let prose =
        Prose::default().step(format!("round {}", count(round + 1)), copy.at).text(": took ").then(producer);
    match timeline.rounds[round].kind {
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
    for member in body.members.iter().map(|member| member.instruction).filter(|&it| computes(program, it)) {
        places[usize::from(member)].get_or_insert_with(|| {
            members.push((member, Vec::new()));
            members.len() - 1
        });
    }
    let others = timeline.nodes(program.instructions[node].computation, time).filter(|&other| other != node);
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

fn duplicates(timeline: &Timeline, node: NodeId, time: Time, body: &Body) -> Vec<Block> {
    if body.members.is_empty() {
        return Vec::new();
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
    table(&["Others", "Member"], other_holders(timeline, node, time, body).into_iter().map(row).collect())
}

/// Latest first, since that is the one that holds.
fn history(timeline: &Timeline, node: NodeId, time: Time) -> Vec<Block> {
    // A hub can be refused thousands of times for one reason, and a short form looks at all its users.
    let mut short_forms = Ordered::default();
    let row = |&step: &Time| {
        let event = step_link(step).text(": ");
        let event = match timeline.effect(step) {
            Effect::Fused { consumer, .. } => event.text("fused into ").node(timeline, consumer, step),
            Effect::Priced { price, .. } => {
                let event = event.text(if price.is_worth_fusing() { "queued" } else { "not worth it" });
                if price.incremental { event.text(", by running totals").inferred() } else { event }
            }
            _ => {
                let short = || Refusal::at(timeline, step).map_or("", |it| short_form(timeline, &it));
                event.text("refused, ").text(*short_forms.entry(timeline.reason(step)).or_insert_with(short))
            }
        };
        vec![
            timeline.price(step).map_or(Cell::Empty, |price| Cell::Micros(price.priority())),
            Cell::Text(event),
        ]
    };
    table(&["Priority", "Event"], steps_around(timeline, node, time).0.iter().rev().map(row).collect())
}
