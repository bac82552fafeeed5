//! One run of the pass: its log, and what each step of that did.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::check::Confirmed;
use super::graph::Graph;
use super::run::{self, Applied};
use super::{Contradiction, Effect, Price, Round, Time, Timeline, TooLarge, Visit, constants};
use crate::lists::Lists;
use crate::program::{CompId, Log, NodeId, Origins, Program, Step};

/// A timeline, with the decisions that made it. All methods of [`Timeline`] can be called on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub(super) timeline: Timeline,
    pub log: Log,
    pub rounds: Vec<Round>,
    pub visits: Vec<Visit>,
    pub contradictions: Vec<Contradiction>,
    /// The times at which play and the arrow keys stop: the start, each batch of first prices, each round, the end.
    pub stops: Vec<Time>,
    effects: Vec<Effect>,
    step_counts: TiVec<CompId, Time>,
    steps_as_producer: Lists<Time>,
}

impl Deref for Replay {
    type Target = Timeline;

    fn deref(&self) -> &Timeline {
        &self.timeline
    }
}

impl Replay {
    /// Replays a dump. Steps that don't fit the graph are listed in `contradictions`.
    pub fn new(program: Program, log: Log) -> Result<Self, TooLarge> {
        let mut applied = run::run(&program, &log)?;
        constants::fuse_constants(&program, &mut applied.graph, &applied.visits, &log)?;
        applied.graph.check_members()?;
        Ok(Self::index(program, log, applied))
    }

    /// The steps of a dump that has lost its module. Its program is empty, and no step has an effect.
    pub fn without_module(log: Log) -> Self {
        let (program, effects) = (Program::default(), vec![Effect::None; log.steps.len()]);
        let applied = Applied {
            graph: Graph::new(&program),
            effects,
            rounds: vec![],
            visits: vec![],
            contradictions: vec![],
        };
        Self::index(program, log, applied)
    }

    fn index(program: Program, log: Log, applied: Applied) -> Self {
        let Applied { graph, effects, rounds, visits, contradictions } = applied;
        let end = effects.len() as Time;
        let producers =
            effects.iter().zip(1..).filter_map(|(effect, step)| Some((effect.producer()?.0, step)));
        let mut step_counts: TiVec<CompId, _> = vec![0; program.computations.len()].into();
        let mut round_ends = rounds.iter().map(|round| round.end).peekable();
        // Without a graph there are no rounds, and every step is a stop.
        let mut stops = Vec::from_iter(if visits.is_empty() { 0..end } else { 0..1 });
        for visit in &visits {
            step_counts[visit.computation] += visit.end - visit.start;
            stops.push(visit.priced);
            stops.extend(std::iter::from_fn(|| round_ends.next_if(|&end| end <= visit.end)));
        }
        stops.push(end);
        stops.dedup();
        let steps_as_producer = Lists::new(program.instructions.len(), producers);
        let timeline = Timeline::of_graph(program, graph, &log.strings, end);
        Self { timeline, log, rounds, visits, contradictions, stops, effects, step_counts, steps_as_producer }
    }

    /// Takes in what XLA's modules before and after the pass say about it.
    pub fn complete(&mut self, origins: Option<&Origins>, confirmed: &[Confirmed]) {
        if let Some(origins) = origins {
            origins.give_to(&mut self.timeline.program);
        }
        for Confirmed { node, name, kind } in confirmed {
            self.timeline.confirm(*node, name, *kind);
        }
    }

    /// Step number `step` as logged. There is no step 0.
    pub fn step(&self, step: Time) -> Option<&Step> {
        self.log.steps.get((step as usize).checked_sub(1)?)
    }

    /// XLA's reason, if the step is a refusal.
    pub fn reason(&self, step: Time) -> Option<&str> {
        match self.step(step)? {
            Step::Ineligible { reason, .. } => Some(&self.log.strings[*reason]),
            _ => None,
        }
    }

    pub fn effect(&self, step: Time) -> Effect {
        (step as usize)
            .checked_sub(1)
            .and_then(|index| self.effects.get(index))
            .map_or(Effect::None, |&it| it)
    }

    /// The price that an update step gave.
    pub fn price(&self, step: Time) -> Option<Price> {
        match self.effect(step) {
            Effect::Priced { price, .. } => Some(price),
            _ => None,
        }
    }

    /// The price that a round's producer was queued with.
    pub fn round_price(&self, round: &Round) -> Option<Price> {
        self.price(round.priced_at?)
    }

    /// The same, with the update step that gave it.
    pub fn round_update(&self, round: &Round) -> Option<(Time, Price)> {
        round.priced_at.zip(self.round_price(round))
    }

    /// How many steps XLA took in a computation.
    pub fn steps_in(&self, computation: CompId) -> usize {
        self.step_counts[computation] as usize
    }

    /// The index in `rounds` of the round that a step belongs to.
    pub fn round_of(&self, step: Time) -> Option<usize> {
        let index = self.rounds.partition_point(|round| round.end < step);
        self.rounds.get(index).is_some_and(|round| round.start < step).then_some(index)
    }

    /// The visit that a step belongs to; for step 0, the first one.
    pub fn visit_of(&self, step: Time) -> Option<&Visit> {
        self.visits.get(self.visits.partition_point(|visit| visit.end < step))
    }

    /// The steps that have the node as their producer, in order.
    pub fn steps_as_producer(&self, node: NodeId) -> &[Time] {
        &self.steps_as_producer[node.0]
    }

    /// The producers in the queue at a time, each with its update step and price. Bitcasts have no logged entry.
    pub fn queue(&self, time: Time) -> impl Iterator<Item = (NodeId, Time, Price)> {
        let first = self.visit_of(time).map_or(time, |visit| visit.start) + 1;
        (first..=time).filter_map(move |step| match self.effect(step) {
            Effect::Priced { producer, price } if time < price.queued_until => Some((producer, step, price)),
            _ => None,
        })
    }

    /// The node's steps as a producer up to a time, and after it.
    pub fn steps_around(&self, node: NodeId, time: Time) -> (&[Time], &[Time]) {
        let steps = self.steps_as_producer(node);
        steps.split_at(steps.partition_point(|&step| step <= time))
    }

    pub fn round_at(&self, step: Time) -> Option<&Round> {
        Some(&self.rounds[self.round_of(step)?])
    }

    /// The nodes that a round fuses its producer into.
    pub fn consumers(&self, round: &Round) -> impl Iterator<Item = NodeId> {
        round.fusion_steps().filter_map(|step| match self.effect(step) {
            Effect::Fused { consumer, .. } => Some(consumer),
            _ => None,
        })
    }

    pub fn is_stop(&self, time: Time) -> bool {
        self.stops.binary_search(&time).is_ok()
    }

    /// An update's times unfused and fused, in µs: as logged, or as running totals where those are known.
    pub fn times(&self, step: Time, as_logged: bool) -> Option<(f64, f64)> {
        match (self.step(step)?, self.price(step)) {
            (_, Some(price)) if !as_logged => Some((price.us_unfused, price.us_fused)),
            (&Step::Update { us_fused, us_unfused, .. }, _) => Some((us_unfused.into(), us_fused.into())),
            _ => None,
        }
    }
}
