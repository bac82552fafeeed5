//! What became of a producer, or of one of its edges, as of some time.

mod later;
mod outcome;

use std::hash::Hash;
use std::mem::discriminant;

pub use self::outcome::{Exclusion, Outcome};
use crate::compilation::{Compilation, Cursor};
use crate::program::{Kind, NodeId};
use crate::replay::{
    Absorption, Cause, EdgeEnd, Effect, Price, Refusal, Replay, Rule, Time, Timeline, rules,
};

/// The answer to "why is this fused, or not?".
#[derive(Clone, Copy)]
pub struct Verdict<'a> {
    pub compilation: &'a Compilation,
    pub cursor: Cursor,
    pub producer: NodeId,
    /// For an edge, its consumer, or the fusion that has taken the edge over.
    pub consumer: Option<NodeId>,
    pub outcome: Outcome,
    /// The final kernel in which a later pass has joined the producer with its users, whatever the outcome was.
    pub merged_into: Option<NodeId>,
}

impl<'a> Verdict<'a> {
    /// The verdict on a node as a producer: was it fused into its users?
    pub fn of_node(compilation: &'a Compilation, cursor: Cursor, node: NodeId) -> Self {
        let verdict = Self {
            compilation,
            cursor,
            producer: node,
            consumer: None,
            outcome: Outcome::NoLog,
            merged_into: None,
        };
        let (Some(replay), time) = (verdict.replay(), cursor.step) else { return verdict.without_log() };
        let outcome = match replay.last_copy(node) {
            Some((into, copy)) if !replay.exists(node, time) => Outcome::Fused { into, copy },
            _ => {
                let next_copy = || replay.absorbers(node).map(|it| it.1.at).filter(|&at| at > time).min();
                standing(replay, node, time, replay.users(node, time).next().is_some(), &next_copy)
            }
        };
        Self { outcome, ..verdict }.with_later_passes()
    }

    /// The verdict on an edge that exists at the cursor, or existed earlier in its stage.
    pub fn of_edge(compilation: &'a Compilation, cursor: Cursor, producer: NodeId, consumer: NodeId) -> Self {
        let (timeline, time) = (compilation.stage(cursor.stage).timeline(), cursor.step);
        let (consumer, copy) = follow(timeline, producer, consumer, time);
        let verdict = Self {
            compilation,
            cursor,
            producer,
            consumer: Some(consumer),
            outcome: Outcome::NoLog,
            merged_into: None,
        };
        let link = timeline.operand_links(consumer).iter().find(|it| it.node == producer && it.from <= time);
        let outcome = match (copy, link, verdict.replay()) {
            (Some(copy), ..) => Outcome::Fused { into: consumer, copy },
            (None, None, _) => Outcome::NoEdge,
            (None, Some(_), None) => return verdict.without_log(),
            _ if !timeline.exists(producer, time) => Self::of_node(compilation, cursor, producer).outcome,
            (None, Some(link), Some(replay)) => {
                let next_copy = || follow(timeline, producer, consumer, timeline.end()).1.map(|it| it.at);
                // A hub has too many edges to search them all again for each one.
                let is_used = link.exists_at(time) || timeline.users(producer, time).next().is_some();
                standing(replay, producer, time, is_used, &next_copy)
            }
        };
        Self { outcome, ..verdict }.with_later_passes()
    }

    fn without_log(self) -> Self {
        let after = self.compilation.after_pass().id();
        if self.cursor.stage > after && self.timeline().enclosing_fusion(self.producer).is_none() {
            return self.of_final(None);
        }
        let holders = |node| self.compilation.follow_all(node, self.cursor.stage, after);
        let is_fused = || {
            let users = self
                .consumer
                .map_or_else(|| self.timeline().users(self.producer, 0).collect(), |it| vec![it]);
            let of_users: foldhash::HashSet<_> = users.into_iter().flat_map(holders).collect();
            let (own, is_shared) = (holders(self.producer), |holder| of_users.contains(holder));
            own.iter().any(is_shared) && (self.consumer.is_some() || own.iter().all(is_shared))
        };
        let outcome = match self.timeline().enclosing_fusion(self.producer) {
            Some(fusion) => Outcome::AlreadyFused { fusion },
            None if self.cursor.stage < after && is_fused() => Outcome::FusedWithoutLog,
            None => Outcome::NoLog,
        };
        Self { outcome, ..self }.with_later_passes()
    }

    pub fn timeline(&self) -> &'a Timeline {
        self.compilation.stage(self.cursor.stage).timeline()
    }

    pub fn replay(&self) -> Option<&'a Replay> {
        self.compilation.stage(self.cursor.stage).replay()
    }

    /// The logged step that the verdict rests on.
    pub fn step(&self) -> Option<Time> {
        match self.outcome {
            Outcome::Fused { copy, .. } if copy.cause == Cause::Logged => Some(copy.at),
            Outcome::BeingFused { round } | Outcome::KeptForBitcast { round } => {
                Some(self.replay()?.rounds.get(round)?.start + 1)
            }
            Outcome::Waiting { step, .. } | Outcome::NotWorthIt { step, .. } | Outcome::Refused { step } => {
                Some(step)
            }
            _ => None,
        }
    }

    /// The index of the round that fused the producer.
    pub fn round(&self) -> Option<usize> {
        match self.outcome {
            Outcome::Fused { .. } => self.replay()?.round_of(self.step()?),
            Outcome::BeingFused { round } | Outcome::KeptForBitcast { round } => Some(round),
            _ => None,
        }
    }

    /// The price that XLA went by.
    pub fn price(&self) -> Option<Price> {
        let replay = self.replay()?;
        replay.price(self.round().map_or(self.step(), |round| replay.rounds[round].priced_at)?)
    }

    /// The refusal that the verdict rests on.
    pub fn refusal(&self) -> Option<Refusal<'a>> {
        Refusal::at(self.replay()?, self.step()?)
    }

    /// XLA's own words for a refusal.
    pub fn reason(&self) -> Option<&'a str> {
        self.replay()?.reason(self.step()?)
    }

    /// Equal for verdicts that have the same cause.
    pub fn cause(&self) -> impl Hash + use<'a> {
        let refusal = self.refusal().zip(self.replay()).map(|(refusal, replay)| {
            (refusal.rule.ok_or(refusal.reason), refusal.destination(replay).map(|it| discriminant(&it)))
        });
        (discriminant(&self.outcome), refusal, self.merged_into.is_some())
    }

    /// For a refusal, the users that caused it, as far as that can be inferred. They are as of the refusal's step.
    pub fn blockers(&self) -> Vec<NodeId> {
        self.refusal().zip(self.replay()).map_or(Vec::new(), |(refusal, replay)| refusal.blockers(replay))
    }

    /// The blockers, unless XLA would have refused the producer for any user.
    pub fn blamed_users(&self) -> Vec<NodeId> {
        let is_about_producer =
            self.refusal().and_then(|refusal| refusal.rule).is_some_and(Rule::is_about_producer);
        if is_about_producer { Vec::new() } else { self.blockers() }
    }

    /// The fusions that hold a copy of the producer, or of an edge that is fused, and the cursor at which they do.
    pub fn holders(&self) -> (Cursor, Vec<NodeId>) {
        let first = match self.outcome {
            Outcome::Fused { into, .. } if self.consumer.is_some() => into,
            Outcome::AlreadyFused { fusion } => fusion,
            Outcome::FusedWithoutLog => {
                let after = self.compilation.end_of_pass();
                let holders = |node| self.compilation.follow_all(node, self.cursor.stage, after.stage);
                let (mut own, of_consumer) = (holders(self.producer), self.consumer.map(holders));
                own.retain(|holder| of_consumer.as_ref().is_none_or(|it| it.contains(holder)));
                return (after, own);
            }
            _ => self.producer,
        };
        let mut holders = self.timeline().holders(first, self.cursor.step);
        holders.retain(|&holder| holder != self.producer);
        (self.cursor, holders)
    }
}

/// Follows an edge through the fusions that take over its consumer, until one has absorbed the producer.
fn follow(
    timeline: &Timeline,
    producer: NodeId,
    mut consumer: NodeId,
    time: Time,
) -> (NodeId, Option<Absorption>) {
    loop {
        let reads = |link: &EdgeEnd| link.node == producer && link.exists_at(time);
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
    replay: &Replay,
    node: NodeId,
    time: Time,
    is_used: bool,
    next_copy: &dyn Fn() -> Option<Time>,
) -> Outcome {
    let program = &replay.program;
    let instruction = &program.instructions[node];
    // Some releases work on computations that others leave out, such as those of a `call`.
    let is_visited = || replay.steps_in(instruction.computation) > 0;
    let caller = replay.caller(instruction.computation);
    let unpriced = |otherwise| next_copy().map_or(otherwise, |until| Outcome::WaitingUnpriced { until });
    let exclusion = match (instruction.kind, caller) {
        (Kind::Parameter(_), _) => Exclusion::Parameter,
        (_, Some(fusion)) if program.fusion_body(fusion).is_some() => {
            return Outcome::AlreadyFused { fusion };
        }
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
        _ if replay.is_lone_bitcast(node, time) => return unpriced(Outcome::BitcastLeft),
        _ => return logged(replay, node, time),
    };
    Outcome::NeverCandidate(exclusion)
}

/// The outcome by the producer's latest step.
fn logged(replay: &Replay, node: NodeId, time: Time) -> Outcome {
    let (past, future) = replay.steps_around(node, time);
    let undecided = match future.first().map(|&step| (step, replay.effect(step))) {
        Some((step, Effect::Priced { .. } | Effect::Refused { .. })) => Outcome::NotPricedYet { step },
        None if !rules::is_fusible(&replay.program, node) => Outcome::NeverCandidate(Exclusion::NotFusible),
        _ => Outcome::Unexplained,
    };
    let Some(&step) = past.last() else { return undecided };
    // XLA's last word was about less than the node now holds.
    let has_grown = replay.absorptions(node, time).iter().rfind(|copy| copy.cause == Cause::Logged);
    let has_grown = has_grown.is_some_and(|copy| copy.at > step);
    match (replay.effect(step), replay.round_of(step)) {
        (Effect::Priced { price, .. }, _) if time < price.queued_until => Outcome::Waiting { step, price },
        _ if has_grown => undecided,
        (Effect::Priced { price, .. }, _) if !price.is_worth_fusing() => Outcome::NotWorthIt { step, price },
        (Effect::Refused { .. }, _) => Outcome::Refused { step },
        (Effect::Fused { .. }, Some(round)) if time < replay.rounds[round].fused => {
            Outcome::BeingFused { round }
        }
        (Effect::Fused { .. }, Some(round))
            if replay.users(node, step).all(|user| replay.is_lone_bitcast(user, step)) =>
        {
            Outcome::KeptForBitcast { round }
        }
        _ => undecided,
    }
}
