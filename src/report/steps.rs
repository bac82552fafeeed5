//! Steps and rounds in plain words.

use std::cmp::Ordering;

use super::{Cell, Prose, parts};
use crate::compilation::{Compilation, Cursor};
use crate::program::{NodeId, Runs, Step};
use crate::replay::{Cause, Price, Replay, Round, RoundKind, Time, Visit};
use crate::units::{count, micros, plural};

/// What is going on at a time, in two lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// The round or phase.
    pub headline: Prose,
    /// The single step.
    pub detail: Prose,
}

impl Caption {
    pub fn at(compilation: &Compilation, cursor: Cursor) -> Self {
        let plain = |headline: &str, detail: Prose| Self { headline: Prose::new(headline), detail };
        let (stage, time) = (compilation.stage(cursor.stage), cursor.step);
        let Some(replay) = stage.replay() else {
            return match cursor.cmp(&compilation.end_of_pass()) {
                _ if !compilation.has_pass() => {
                    plain("A module on its own", Prose::new("This file holds no fusion steps or costs."))
                }
                Ordering::Less => plain(
                    "Before the fusion pass",
                    Prose::new("Press play to see what went into which fusion."),
                ),
                Ordering::Equal => plain(
                    "After the fusion pass",
                    Prose::new("The pass keeps no log; its two modules were matched.").inferred(),
                ),
                Ordering::Greater => plain("The final module, as it runs", later_passes(compilation)),
            };
        };
        let headline = match (replay.round_of(time), replay.visit_of(time)) {
            _ if !compilation.has_graph() => {
                return plain("Steps as logged, without a graph", step(replay, time));
            }
            _ if replay.end() == 0 => {
                return plain(
                    "XLA had nothing to fuse",
                    Prose::new("The dump has no steps.").then(constants(replay, 0)),
                );
            }
            _ if time == 0 => return plain("Before the pass", outlook(replay)),
            (Some(index), _) => round(compilation, replay, index),
            (None, Some(visit)) => first_prices(replay, visit),
            (None, None) => Prose::new("No step fits the graph"),
        };
        Self { headline, detail: step(replay, time).then(constants(replay, time)) }
    }
}

fn later_passes(compilation: &Compilation) -> Prose {
    let (before, after) = (compilation.after_pass(), compilation.last());
    let (before, after) =
        (before.kernel_nodes(before.timeline().end()).count(), after.kernel_nodes(0).count());
    let counts = format!(
        "Later passes turned {} into {}, under the names that profilers show.",
        plural(before, "kernel"),
        count(after)
    );
    Prose::new(counts).text(" Which became which isn't logged").inferred().text(".")
}

fn outlook(replay: &Replay) -> Prose {
    let (rounds, steps) = (plural(replay.rounds.len(), "round"), plural(replay.end() as usize, "step"));
    let prose = Prose::new(format!("XLA logged {rounds} in {steps}"));
    match replay.visits.first() {
        Some(first) if replay.visits.len() > 1 => {
            prose.text(", starting in ").code(replay.program.computation_name(first.computation)).text(".")
        }
        _ => prose.text("."),
    }
}

fn first_prices(replay: &Replay, visit: &Visit) -> Prose {
    let producers = plural((visit.priced - visit.start) as usize, "producer");
    Prose::new("First prices in ")
        .code(replay.program.computation_name(visit.computation))
        .text(format!(" · {producers}, of which {} queued", count(replay.queue(visit.priced).count())))
}

/// A round's first consumer, under its names before and after the round: `add.17, now fusion.4, and 2 more`.
pub(super) fn consumers(replay: &Replay, round: &Round) -> Prose {
    let Some(first) = replay.consumers(round).next() else { return Prose::default() };
    let (mut prose, name) =
        (Prose::default().node(replay, first, round.start), replay.name(first, round.fused));
    let is_renamed = name != replay.name(first, round.start);
    if is_renamed {
        prose = prose.text(", now ").code(name);
    }
    match round.fusion_steps().len() - 1 {
        0 => prose,
        others => prose.text(format!("{} and {} more", if is_renamed { "," } else { "" }, count(others))),
    }
}

fn round(compilation: &Compilation, replay: &Replay, index: usize) -> Prose {
    let round = &replay.rounds[index];
    let runs = compilation.first().runs(round.producer).unwrap_or(Runs::ONCE);
    let place = compilation
        .part_of(replay.stage, round.producer)
        .map(|leaf| parts::location_links(compilation, leaf));
    let place = place.filter(|place| !place.0.is_empty()).map_or(Prose::default(), |place| place.text(" · "));
    let prose = Prose::new(format!("Round {} of {} · ", count(index + 1), count(replay.rounds.len())))
        .then(place)
        .text("fused ")
        .node(replay, round.producer, round.start)
        .text(" into ")
        .then(consumers(replay, round))
        .text(" · ");
    match (round.kind, replay.round_update(round)) {
        (RoundKind::TopOfQueue, Some((step, price))) => {
            let times = if runs == Runs::ONCE { String::new() } else { format!(" {}", Cell::Runs(runs)) };
            let prose = prose.step(saving(&price), step).text(times).text(" by XLA's estimate");
            if price.incremental { prose.inferred() } else { prose }
        }
        (RoundKind::Bitcast, _) => prose.text("bitcasts go first, without a price").inferred(),
        (RoundKind::MultiOutput, _) => {
            prose.text("as an extra output, at a price that isn't logged").inferred()
        }
        _ => prose.text("the logged prices don't explain this pick"),
    }
}

/// `saves 15.3 µs`, or `loses 2 µs`.
pub fn saving(price: &Price) -> String {
    let verb = if price.is_worth_fusing() { "saves" } else { "loses" };
    format!("{verb} {}", micros(price.priority().abs()))
}

/// `saves 15.3 µs (46.8 → 31.5)`: the time unfused, then fused.
pub fn estimate(price: &Price) -> String {
    let (gain, unfused, fused) = (saving(price), micros(price.us_unfused), micros(price.us_fused));
    let unit = gain.rfind(' ').map_or("", |space| &gain[space..]);
    match unfused.strip_suffix(unit).zip(fused.strip_suffix(unit)) {
        Some((unfused, fused)) => format!("{gain} ({unfused} → {fused})"),
        None => format!("{gain} ({unfused} → {fused})"),
    }
}

/// One step in a sentence.
pub fn step(replay: &Replay, time: Time) -> Prose {
    let Some(logged) = replay.step(time) else { return Prose::default() };
    let (strings, effect) = (&replay.log.strings, replay.effect(time));
    let prose = Prose::new(format!("Step {}: ", count(time as usize)));
    if let Some(found) = replay.contradictions.iter().find(|found| found.step == time) {
        return prose.text(format!("contradicts the graph: {}.", found.problem));
    }
    let producer = |prose: Prose| match effect.producer() {
        Some(node) => prose.node(replay, node, time - 1),
        None => prose.code(&strings[logged.producer()]),
    };
    match (*logged, effect) {
        (Step::Fusion { fusion, consumer, .. }, _) => {
            let prose = producer(prose.text("a copy of ")).text(" goes into ").code(&strings[consumer]);
            if fusion == consumer {
                prose.text(".")
            } else {
                prose.text(", now ").code(&strings[fusion]).text(".")
            }
        }
        (Step::Update { users, us_fused, us_unfused, .. }, _) => {
            let prose = producer(prose.text("fusing ")).text(match users.count {
                1 => " into its user".to_owned(),
                users => format!(" into its {} users", count(users as usize)),
            });
            let as_logged =
                format!("{} unfused, {} fused", micros(us_unfused.into()), micros(us_fused.into()));
            match replay.price(time) {
                Some(price) if price.incremental => prose
                    .text(format!(" {}", estimate(&price)))
                    .inferred()
                    .text(format!(" · logged as changes: {as_logged}.")),
                Some(price) => prose.text(format!(" {}.", estimate(&price))),
                None => prose.text(format!(" is logged as {as_logged}, which may be changes.")),
            }
        }
        (Step::Ineligible { reason, .. }, _) => {
            producer(prose).text(format!(" is refused: “{}”.", &strings[reason]))
        }
        (Step::Unknown, _) => prose.text("of a kind that this version doesn't know."),
    }
}

/// A sentence on the constants that go into their users at this time, if any do.
fn constants(replay: &Replay, time: Time) -> Prose {
    let program = &replay.program;
    let nodes: Vec<NodeId> = match replay.visit_of(time) {
        _ if time == replay.end() => program.instructions.keys().collect(),
        Some(visit) if visit.end == time => program.computations[visit.computation].instructions.clone(),
        _ => Vec::new(),
    };
    let takes_one = |&node: &NodeId| {
        replay
            .absorptions(node, time)
            .last()
            .is_some_and(|last| last.at == time && last.cause == Cause::Constant)
    };
    match nodes.into_iter().filter(takes_one).count() {
        0 => Prose::default(),
        users => Prose::new(format!(" Last, scalar constants go into {}", plural(users, "user"))).inferred(),
    }
}

/// The tooltip of a point on the chart that stands for `updates` updates: the producer's name, and then lines of text.
pub fn update_tooltip(replay: &Replay, step: Time, updates: usize) -> (&str, Vec<String>) {
    let times = |as_logged| {
        let (unfused, fused) = replay.times(step, as_logged).unwrap_or_default();
        format!("{} unfused, {} fused", micros(unfused), micros(fused))
    };
    let total = if replay.price(step).is_some_and(|price| price.incremental) {
        "Running total (inferred)"
    } else {
        "Total"
    };
    let mut lines = vec![
        format!(" · step {}", count(step as usize)),
        format!("{total}: {}", times(false)),
        format!("As logged: {}", times(true)),
    ];
    if updates > 1 {
        lines.push(format!("{} at this point", plural(updates, "update")));
    }
    (replay.step(step).map_or("", |step| &replay.log.strings[step.producer()]), lines)
}
