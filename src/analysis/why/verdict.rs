//! What became of a producer, or of one of its edges, as of some time.

use super::{Exclusion, Outcome};
use crate::program::{Kind, NodeId};
use crate::replay::{Absorption, Cause, Effect, Link, Refusal, Stage, Time, Timeline, rules};

/// The answer to "why is this fused, or not?".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub producer: NodeId,
    /// For an edge, its consumer, or the fusion that has taken the edge over.
    pub consumer: Option<NodeId>,
    pub time: Time,
    pub outcome: Outcome,
}

impl Verdict {
    /// The verdict on a node as a producer: was it fused into its users?
    pub fn of_node(timeline: &Timeline, node: NodeId, time: Time) -> Self {
        let outcome = match timeline.last_copy(node).filter(|_| !timeline.exists(node, time)) {
            Some((into, copy)) => Outcome::Fused { into, copy },
            None => {
                let next_copy = || timeline.absorbers(node).map(|it| it.1.at).filter(|&at| at > time).min();
                standing(timeline, node, time, timeline.users(node, time).next().is_some(), &next_copy)
            }
        };
        Self { producer: node, consumer: None, time, outcome }
    }

    /// The verdict on an edge that exists at `time`, or existed earlier.
    pub fn of_edge(timeline: &Timeline, producer: NodeId, consumer: NodeId, time: Time) -> Self {
        let (consumer, copy) = follow(timeline, producer, consumer, time);
        let link = timeline.operand_links(consumer).iter().find(|it| it.node == producer && it.from <= time);
        let outcome = match copy {
            Some(copy) => Outcome::Fused { into: consumer, copy },
            None if link.is_none() => Outcome::NoEdge,
            None if !timeline.exists(producer, time) => Self::of_node(timeline, producer, time).outcome,
            None => {
                let next_copy = || follow(timeline, producer, consumer, timeline.end()).1.map(|it| it.at);
                // A hub has too many edges to search them all again for each one.
                let is_used = link.is_some_and(|it| it.exists_at(time))
                    || timeline.users(producer, time).next().is_some();
                standing(timeline, producer, time, is_used, &next_copy)
            }
        };
        Self { producer, consumer: Some(consumer), time, outcome }
    }

    /// The logged step that the verdict rests on.
    pub fn step(&self, timeline: &Timeline) -> Option<Time> {
        match self.outcome {
            Outcome::Fused { copy, .. } if copy.cause == Cause::Logged => Some(copy.at),
            Outcome::BeingFused { round } | Outcome::KeptForBitcast { round } => {
                Some(timeline.rounds.get(round)?.start + 1)
            }
            Outcome::Waiting { step, .. } | Outcome::NotWorthIt { step, .. } | Outcome::Refused { step } => {
                Some(step)
            }
            _ => None,
        }
    }

    /// The refusal that the verdict rests on.
    pub fn refusal<'a>(&self, timeline: &'a Timeline) -> Option<Refusal<'a>> {
        Refusal::at(timeline, self.step(timeline)?)
    }

    /// XLA's own words for a refusal.
    pub fn reason<'a>(&self, timeline: &'a Timeline) -> Option<&'a str> {
        timeline.reason(self.step(timeline)?)
    }

    /// For a refusal, the users that caused it, as far as that can be inferred. They are as of the refusal's step.
    pub fn blockers(&self, timeline: &Timeline) -> Vec<NodeId> {
        self.refusal(timeline).map_or(Vec::new(), |refusal| refusal.blockers(timeline))
    }

    /// The fusions that hold a copy of the producer. For an edge that is fused, those that hold the edge's copy.
    pub fn holders(&self, timeline: &Timeline) -> Vec<NodeId> {
        let first = match self.outcome {
            Outcome::Fused { into, .. } if self.consumer.is_some() => into,
            Outcome::AlreadyFused { fusion } => fusion,
            _ => self.producer,
        };
        let mut holders = timeline.holders(first, self.time);
        holders.retain(|&holder| holder != self.producer);
        holders
    }
}

/// The node's steps as a producer up to a time, and after it.
pub(super) fn steps_around(timeline: &Timeline, node: NodeId, time: Time) -> (&[Time], &[Time]) {
    let steps = timeline.steps_as_producer(node);
    steps.split_at(steps.partition_point(|&step| step <= time))
}

/// Follows an edge through the fusions that take over its consumer, until one has absorbed the producer.
fn follow(
    timeline: &Timeline,
    producer: NodeId,
    mut consumer: NodeId,
    time: Time,
) -> (NodeId, Option<Absorption>) {
    loop {
        let reads = |link: &Link| link.node == producer && link.exists_at(time);
        if timeline.operand_links(consumer).iter().any(reads) {
            return (consumer, None);
        }
        let copy = timeline.absorptions(consumer, time).iter().rfind(|copy| copy.producer == producer);
        match timeline.last_copy(consumer) {
            Some((next, _)) if copy.is_none() && !timeline.exists(consumer, time) => consumer = next,
            _ => return (consumer, copy.copied()),
        }
    }
}

/// The outcome for a producer that exists. `next_copy` gives the time at which it is next fused, if ever.
fn standing(
    timeline: &Timeline,
    node: NodeId,
    time: Time,
    is_used: bool,
    next_copy: &dyn Fn() -> Option<Time>,
) -> Outcome {
    let program = &timeline.program;
    let instruction = &program.instructions[node];
    // Some releases work on computations that others leave out, such as those of a `call`.
    let is_visited = || timeline.steps_in(instruction.computation) > 0;
    let caller = timeline.caller(instruction.computation);
    let unpriced = |otherwise| next_copy().map_or(otherwise, |until| Outcome::WaitingUnpriced { until });
    let exclusion = match (instruction.kind, caller) {
        (Kind::Parameter(_), _) if timeline.stage == Stage::Replayed => Exclusion::Parameter,
        (_, Some(fusion)) if program.fusion_body(fusion).is_some() => {
            return Outcome::AlreadyFused { fusion };
        }
        _ if timeline.stage != Stage::Replayed => return Outcome::NoLog,
        _ if program.computations[instruction.computation].is_offloaded && !is_visited() => {
            Exclusion::Offloaded
        }
        (_, Some(caller)) if !rules::enters_callees(program, caller) && !is_visited() => {
            Exclusion::Embedded(caller)
        }
        (_, None) if program.entry != Some(instruction.computation) && !is_visited() => Exclusion::DeadCode,
        _ if program.is_root(node) => Exclusion::Result,
        _ if !is_used => Exclusion::Unused,
        (Kind::Tuple | Kind::GetTupleElement, _) => Exclusion::Tuple,
        (Kind::Constant, _) if program.is_scalar_constant(node) => {
            return unpriced(Outcome::NeverCandidate(Exclusion::ConstantLeft));
        }
        (Kind::Constant, _) => Exclusion::LargeConstant,
        _ if timeline.is_lone_bitcast(node, time) => return unpriced(Outcome::BitcastLeft),
        _ => return logged(timeline, node, time),
    };
    Outcome::NeverCandidate(exclusion)
}

/// The outcome by the producer's latest step.
fn logged(timeline: &Timeline, node: NodeId, time: Time) -> Outcome {
    let (past, future) = steps_around(timeline, node, time);
    let undecided = match future.first().map(|&step| (step, timeline.effect(step))) {
        Some((step, Effect::Priced { .. } | Effect::Refused { .. })) => Outcome::NotPricedYet { step },
        None if !rules::is_fusible(&timeline.program, node) => Outcome::NeverCandidate(Exclusion::NotFusible),
        _ => Outcome::Unexplained,
    };
    let Some(&step) = past.last() else { return undecided };
    // XLA's last word was about less than the node now holds.
    let has_grown = timeline.absorptions(node, time).iter().rfind(|copy| copy.cause == Cause::Logged);
    let has_grown = has_grown.is_some_and(|copy| copy.at > step);
    match (timeline.effect(step), timeline.round_of(step)) {
        (Effect::Priced { price, .. }, _) if time < price.queued_until => Outcome::Waiting { step, price },
        _ if has_grown => undecided,
        (Effect::Priced { price, .. }, _) if !price.is_worth_fusing() => Outcome::NotWorthIt { step, price },
        (Effect::Refused { .. }, _) => Outcome::Refused { step },
        (Effect::Fused { .. }, Some(round)) if time < timeline.rounds[round].fused => {
            Outcome::BeingFused { round }
        }
        (Effect::Fused { .. }, Some(round))
            if timeline.users(node, step).all(|user| timeline.is_lone_bitcast(user, step)) =>
        {
            Outcome::KeptForBitcast { round }
        }
        _ => undecided,
    }
}
