//! Steps and rounds in plain words.

use std::collections::BTreeMap;

use super::Prose;
use crate::program::{NodeId, Step};
use crate::replay::{Cause, Effect, Price, Round, RoundKind, Stage, Time, Timeline, Visit};
use crate::units::{count, micros, plural};

/// How many consumers a sentence names.
const NAMED_CONSUMERS: usize = 3;

/// What is going on at a time, in two lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// The round or phase.
    pub headline: Prose,
    /// The single step.
    pub detail: Prose,
}

impl Caption {
    pub fn at(timeline: &Timeline, time: Time) -> Self {
        let plain = |headline: &str, detail: Prose| Self { headline: Prose::new(headline), detail };
        match (timeline.stage, time) {
            (Stage::Still, _) => {
                plain("A module on its own", Prose::new("This file holds no fusion steps or costs."))
            }
            (Stage::Matched, 0) => {
                plain("Before the fusion pass", Prose::new("Press play to see what went into which fusion."))
            }
            (Stage::Matched, _) => plain(
                "After the fusion pass",
                Prose::new("The pass keeps no log; its two modules were matched.").inferred(),
            ),
            (Stage::LogOnly, _) => plain("Steps as logged, without a graph", step(timeline, time)),
            (Stage::Replayed, 0) if timeline.end() == 0 => {
                let detail = Prose::new("The dump has no steps.").then(constants(timeline, 0));
                plain("XLA had nothing to fuse", detail)
            }
            (Stage::Replayed, 0) => {
                Self { headline: Prose::new("Before the pass"), detail: outlook(timeline) }
            }
            (Stage::Replayed, _) => {
                let headline = match (timeline.round_of(time), timeline.visit_of(time)) {
                    (Some(index), _) => round(timeline, index),
                    (None, Some(visit)) => first_prices(timeline, visit),
                    (None, None) => Prose::new("No step fits the graph"),
                };
                Self { headline, detail: step(timeline, time).then(constants(timeline, time)) }
            }
        }
    }
}

fn outlook(timeline: &Timeline) -> Prose {
    let (rounds, steps) = (plural(timeline.rounds.len(), "round"), plural(timeline.end() as usize, "step"));
    let prose = Prose::new(format!("XLA logged {rounds} in {steps}"));
    match timeline.visits.first() {
        Some(first) if timeline.visits.len() > 1 => {
            prose.text(", starting in ").code(timeline.program.computation_name(first.computation)).text(".")
        }
        _ => prose.text("."),
    }
}

fn first_prices(timeline: &Timeline, visit: &Visit) -> Prose {
    let producers = plural((visit.priced - visit.start) as usize, "producer");
    Prose::new("First prices in ")
        .code(timeline.program.computation_name(visit.computation))
        .text(format!(" · {producers}, of which {} queued", count(timeline.queue(visit.priced).count())))
}

/// The nodes that a round fuses its producer into.
pub fn consumers(timeline: &Timeline, round: &Round) -> impl Iterator<Item = NodeId> {
    round.fusion_steps().filter_map(|step| match timeline.effect(step) {
        Effect::Fused { consumer, .. } => Some(consumer),
        _ => None,
    })
}

fn round(timeline: &Timeline, index: usize) -> Prose {
    let round = &timeline.rounds[index];
    let prose =
        Prose::new(format!("Round {} of {} · fused ", count(index + 1), count(timeline.rounds.len())))
            .node(timeline, round.producer, round.start)
            .text(" into ")
            .nodes(timeline, &consumers(timeline, round).collect::<Vec<_>>(), round.start, NAMED_CONSUMERS)
            .text(" · ");
    match (round.kind, timeline.round_update(round)) {
        (RoundKind::TopOfQueue, Some((step, price))) => {
            prose.step(saving(&price), step).text(" by XLA's estimate")
        }
        (RoundKind::Bitcast, _) => prose.text("bitcasts go first, without a price").inferred(),
        (RoundKind::MultiOutput, _) => {
            prose.text("as an extra output, at a price that isn't logged").inferred()
        }
        _ => prose.text("the logged prices don't explain this pick"),
    }
}

/// `saves 15.3 µs`, or `loses 2 µs`.
pub fn gain(price: &Price) -> String {
    let verb = if price.is_worth_fusing() { "saves" } else { "loses" };
    format!("{verb} {}", micros(price.priority().abs()))
}

/// `saves 15.3 µs (46.8 → 31.5)`: the time unfused, then fused.
pub fn saving(price: &Price) -> String {
    let (gain, unfused, fused) = (gain(price), micros(price.us_unfused), micros(price.us_fused));
    let unit = gain.rfind(' ').map_or("", |space| &gain[space..]);
    match unfused.strip_suffix(unit).zip(fused.strip_suffix(unit)) {
        Some((unfused, fused)) => format!("{gain} ({unfused} → {fused})"),
        None => format!("{gain} ({unfused} → {fused})"),
    }
}

/// One step in a sentence.
pub fn step(timeline: &Timeline, time: Time) -> Prose {
    let Some(logged) = timeline.step(time) else { return Prose::default() };
    let (strings, effect) = (&timeline.log.strings, timeline.effect(time));
    let prose = Prose::new(format!("Step {}: ", count(time as usize)));
    if let Some(found) = timeline.contradictions.iter().find(|found| found.step == time) {
        return prose.text(format!("contradicts the graph: {}.", found.problem));
    }
    let producer = |prose: Prose| match effect.producer() {
        Some(node) => prose.node(timeline, node, time - 1),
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
            match timeline.price(time) {
                Some(price) if price.incremental => prose
                    .text(format!(" {}", saving(&price)))
                    .inferred()
                    .text(format!(" · logged as changes: {as_logged}.")),
                Some(price) => prose.text(format!(" {}.", saving(&price))),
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
fn constants(timeline: &Timeline, time: Time) -> Prose {
    let program = &timeline.program;
    let nodes: Vec<NodeId> = match timeline.visit_of(time) {
        _ if time == timeline.end() => program.instructions.keys().collect(),
        Some(visit) if visit.end == time => program.computations[visit.computation].instructions.clone(),
        _ => Vec::new(),
    };
    let takes_one = |&node: &NodeId| {
        timeline
            .absorptions(node, time)
            .last()
            .is_some_and(|last| last.at == time && last.cause == Cause::Constant)
    };
    match nodes.into_iter().filter(takes_one).count() {
        0 => Prose::default(),
        users => Prose::new(format!(" Last, scalar constants go into {}", plural(users, "user"))).inferred(),
    }
}

/// A fusion's commonest opcodes: `add ×4, multiply ×2, tanh, …`.
pub fn ops(ops: BTreeMap<&str, usize>, most: usize) -> String {
    let mut ops = Vec::from_iter(ops);
    ops.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
    let word = |&(opcode, times): &(&str, usize)| {
        if times == 1 { opcode.to_owned() } else { format!("{opcode} ×{}", count(times)) }
    };
    ops.iter()
        .take(most)
        .map(word)
        .chain((ops.len() > most).then(|| "…".to_owned()))
        .collect::<Vec<_>>()
        .join(", ")
}
