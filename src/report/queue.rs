//! XLA's priority queue at a step. The log says which producer is next; the rest is rebuilt from the updates.

use super::phrases::{LISTED_NAMES, round_link, step_link};
use super::{Block, Cell, Prose, Section, Table};
use crate::compilation::{Compilation, Cursor};
use crate::program::NodeId;
use crate::replay::rules::ties_with;
use crate::replay::{Replay, Round, RoundKind, Time};
use crate::units::{count, micros, plural};

/// How many entries the table has.
const SHOWN_ENTRIES: usize = 12;

/// Where a queued producer with this priority stands: `number 2 of 9 in the queue, tied with 1 other`.
pub(super) fn rank(replay: &Replay, priority: f64, time: Time) -> String {
    let (mut ahead, mut level, mut length) = (0, 0, 0);
    for other in replay.queue(time).map(|(_, _, price)| price.priority()) {
        let is_tie = ties_with(other.min(priority), other.max(priority));
        ahead += usize::from(!is_tie && other > priority);
        level += usize::from(is_tie);
        length += 1;
    }
    format!("number {} of {} in the queue{}", count(ahead + 1), count(length), ties(level))
}

#[derive(Clone, Copy)]
struct Entry {
    node: NodeId,
    step: Time,
    priority: f64,
}

fn entries(replay: &Replay, time: Time) -> Vec<Entry> {
    replay.queue(time).map(|(node, step, price)| Entry { node, step, priority: price.priority() }).collect()
}

/// The best entries, best first. `favourite` goes before those that it ties with.
fn best(entries: &[Entry], favourite: Option<NodeId>) -> Vec<Entry> {
    let mut top: Vec<Entry> = Vec::new();
    for &entry in entries {
        if top.get(SHOWN_ENTRIES - 1).is_none_or(|last| last.priority < entry.priority) {
            top.insert(top.partition_point(|other| other.priority >= entry.priority), entry);
            top.truncate(SHOWN_ENTRIES);
        }
    }
    if let Some(&entry) = entries.iter().find(|entry| Some(entry.node) == favourite)
        && top.first().is_some_and(|first| ties_with(entry.priority, first.priority))
    {
        top.retain(|other| other.node != entry.node);
        top.insert(0, entry);
        top.truncate(SHOWN_ENTRIES);
    }
    top
}

/// The next producer, the runner-up and its margin, and then the top of the queue.
pub fn sections(compilation: &Compilation, cursor: Cursor) -> Vec<Section> {
    let only = |text: &str| vec![Section::paragraph("Queue", Prose::new(text))];
    let Some(replay) = compilation.replay() else {
        return only("This file holds no fusion decisions, so there is no queue.");
    };
    if !compilation.has_graph() {
        return only("The queue can't be rebuilt without the dump's module.");
    }
    let time = compilation.position(cursor).min(replay.end());
    let index = replay.rounds.partition_point(|round| round.start < time);
    let (round, now) = (replay.rounds.get(index), entries(replay, time));
    let next = match round {
        None => vec![Block::Paragraph(Prose::new("No rounds are left."))],
        Some(round) if round.start == time => next_round(replay, index, time, &now),
        Some(round) => next_round(replay, index, time, &entries(replay, round.start)),
    };
    let queue = table(replay, time, &now, round.map(|round| round.producer));
    vec![Section::new("Next", next), Section::new("Queue", queue)]
}

/// The pick of round `index`, against the queue that it was picked from.
fn next_round(replay: &Replay, index: usize, time: Time, queue: &[Entry]) -> Vec<Block> {
    let round = &replay.rounds[index];
    let mut pick = Prose::default()
        .node(replay, round.producer, round.start)
        .text(" is fused in ")
        .then(round_link(replay, index));
    let computation = replay.program.computation_of(round.producer);
    if replay.visit_of(time).is_some_and(|visit| visit.computation != computation) {
        pick = pick.text(", in ").code(replay.program.computation_name(computation));
    }
    let priority = replay.round_price(round).map(|price| price.priority());
    pick = match (round.kind, priority) {
        (RoundKind::Bitcast, _) => pick.text(". Bitcasts go before everything in the queue."),
        (RoundKind::MultiOutput, _) => {
            pick.text(", as an extra output").inferred().text(". Its priority isn't logged.")
        }
        (_, Some(priority)) => pick.text(format!(", for an estimated saving of {}.", micros(priority))),
        (_, None) => pick.text(". The log has no price for it."),
    };
    let contest = if round.kind == RoundKind::Bitcast {
        None
    } else {
        priority.map(|it| contest(replay, round, it, queue))
    };
    [pick].into_iter().chain(contest).map(Block::Paragraph).collect()
}

/// How a round's pick, with this priority, compares with the best of the rest.
fn contest(replay: &Replay, round: &Round, priority: f64, queue: &[Entry]) -> Prose {
    let others = || queue.iter().filter(|entry| entry.node != round.producer);
    let Some(rival) = others().reduce(|best, next| if next.priority > best.priority { next } else { best })
    else {
        return Prose::new("Nothing else is in the queue by then.");
    };
    let level_with = |priority| others().filter(move |it| ties_with(it.priority, priority)).map(|it| it.node);
    let (name, margin) =
        (Prose::default().node(replay, rival.node, round.start), micros((priority - rival.priority).abs()));
    if round.kind == RoundKind::Unexplained {
        let prose = name.text(format!(" was ahead by {margin}")).inferred();
        return prose.text(". The log doesn't say why XLA passed it over.");
    }
    let tied: Vec<_> = level_with(priority).collect();
    if !tied.is_empty() {
        let prose = Prose::new("It ties with ").nodes(replay, &tied, round.start, LISTED_NAMES).inferred();
        return prose.text(". XLA breaks ties by an id that the dump doesn't hold.");
    }
    let place = format!(
        " with {}, {margin} behind{}",
        micros(rival.priority),
        ties(level_with(rival.priority).count())
    );
    Prose::new("Second is ").then(name).text(place).inferred().text(".")
}

/// What to add about an entry whose priority this many have, itself included.
fn ties(level: usize) -> String {
    if level > 1 { format!(", tied with {}", plural(level - 1, "other")) } else { String::new() }
}

fn table(replay: &Replay, time: Time, queue: &[Entry], next: Option<NodeId>) -> Vec<Block> {
    if queue.is_empty() {
        return vec![Block::Paragraph(Prose::new("No priced producer is waiting."))];
    }
    let mut note = Prose::new(format!("{} waiting", plural(queue.len(), "producer"))).inferred().text(".");
    let batch_end = match replay.round_of(time) {
        Some(round) => Some(replay.rounds[round].end),
        None => replay.visit_of(time).map(|visit| visit.priced),
    };
    if let Some(end) = batch_end.filter(|&end| end > time) {
        note = note.text(" Pricing goes on until ").then(step_link(end)).text(".");
    }
    let mut leader = (0, f64::NAN);
    let row = |(entry, place): (Entry, i64)| {
        // Tied entries share the rank of the first of them.
        if !ties_with(entry.priority, leader.1) {
            leader = (place, entry.priority);
        }
        let name = Prose::default().node(replay, entry.node, time).text(" · ").then(step_link(entry.step));
        vec![Cell::Count(leader.0), Cell::Micros(entry.priority), Cell::Text(name)]
    };
    let rows = best(queue, next).into_iter().zip(1..).map(row).collect();
    vec![Block::Paragraph(note), Block::Table(Table { columns: vec!["Rank", "Saves", "Producer"], rows })]
}
