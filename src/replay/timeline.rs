//! The result of a replay, and the questions that it answers about any moment.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::run::Outcome;
use super::{Absorption, Cause, Contradiction, Effect, Fate, Link, NEVER, Price, Round, Time, Visit, rules};
use crate::lists::Lists;
use crate::program::{CompId, Family, FusionKind, Kind, Log, NodeId, Program, Step};

/// What a timeline was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// A whole dump.
    Replayed,
    /// A module alone.
    Still,
    /// A dump that is cut off before its module: there are steps, but no graph.
    LogOnly,
    /// The modules before and after a pass that keeps no log: two states, and no steps.
    Matched,
}

/// Every state of a program during fusion. Once its companion files are joined, it never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The module before the pass.
    pub program: Program,
    pub log: Log,
    pub stage: Stage,
    pub rounds: Vec<Round>,
    pub visits: Vec<Visit>,
    pub contradictions: Vec<Contradiction>,
    effects: Vec<Effect>,
    callers: TiVec<CompId, Option<NodeId>>,
    step_counts: TiVec<CompId, Time>,
    fates: TiVec<NodeId, Fate>,
    operands: Lists<Link>,
    users: Lists<Link>,
    absorptions: Lists<Absorption>,
    /// Each with the absorption's order. Edges can't tell: one that is inherited and fused at one time never exists.
    absorbers: Lists<(NodeId, u32)>,
    steps_as_producer: Lists<Time>,
    /// With each absorption's order, the consumer's family from then on, and whether it is a Triton fusion.
    natures: Vec<(Family, bool)>,
}

impl Timeline {
    pub(super) fn new(program: Program, log: Log, stage: Stage, outcome: Outcome) -> Self {
        let Outcome { graph, effects, rounds, visits, contradictions } = outcome;
        let nodes = program.instructions.len();
        let edges = graph.edges.iter().filter(|edge| edge.from < edge.until);
        let link = |node, edge: &super::graph::Edge| Link { node, from: edge.from, until: edge.until };
        let producers =
            effects.iter().zip(1..).filter_map(|(effect, step)| Some((effect.producer()?.0, step)));
        let mut nature: TiVec<NodeId, _> = (program.instructions.iter_enumerated())
            .map(|(node, instruction)| (instruction.family, rules::is_triton(&program, node)))
            .collect();
        let natures = graph.absorptions.iter().map(|&(consumer, absorption)| {
            let ((family, is_triton), absorbed) = (nature[consumer], nature[absorption.producer]);
            nature[consumer] = (family.heavier(absorbed.0), is_triton || absorbed.1);
            nature[consumer]
        });
        let mut step_counts: TiVec<CompId, _> = vec![0; program.computations.len()].into();
        visits.iter().for_each(|visit| step_counts[visit.computation] += visit.end - visit.start);
        let copies = graph.absorptions.iter();
        Self {
            operands: Lists::new(
                nodes,
                edges.clone().map(|edge| (edge.consumer.0, link(edge.producer, edge))),
            ),
            users: Lists::new(nodes, edges.map(|edge| (edge.producer.0, link(edge.consumer, edge)))),
            absorptions: Lists::new(nodes, copies.clone().map(|&(consumer, copy)| (consumer.0, copy))),
            absorbers: Lists::new(
                nodes,
                copies.map(|&(consumer, copy)| (copy.producer.0, (consumer, copy.order))),
            ),
            steps_as_producer: Lists::new(nodes, producers),
            natures: natures.collect(),
            callers: program.callers(),
            step_counts,
            fates: graph.fates,
            program,
            log,
            stage,
            rounds,
            visits,
            contradictions,
            effects,
        }
    }

    /// Takes a fusion's kind, and its name if the log has none, from XLA's module after the pass.
    pub fn confirm(&mut self, node: NodeId, name: &str, kind: FusionKind) {
        self.fates[node].final_kind = Some(kind);
        if self.is_unnamed_fusion(node, self.end()) {
            self.absorptions[node.0][0].name = self.log.strings.intern(name);
        }
    }

    pub(super) fn confirmed_kind(&self, node: NodeId) -> Option<FusionKind> {
        self.fates[node].final_kind
    }

    /// The kind of an untouched fusion, or at the end, of one that XLA's module after the pass confirms.
    pub fn fusion_kind(&self, node: NodeId, time: Time) -> Option<FusionKind> {
        match (self.program.instructions[node].kind, self.absorptions(node, time).len()) {
            (Kind::Fusion(kind), 0) => Some(kind),
            (_, 0) => None,
            (_, absorbed) => {
                self.fates[node].final_kind.filter(|_| absorbed == self.absorptions[node.0].len())
            }
        }
    }

    /// The first instruction that calls a computation.
    pub fn caller(&self, computation: CompId) -> Option<NodeId> {
        self.callers[computation]
    }

    /// The last state.
    pub fn end(&self) -> Time {
        if self.stage == Stage::Matched { 1 } else { self.effects.len() as Time }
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

    /// When the node is fused away; [`NEVER`] if it stays.
    pub fn gone_at(&self, node: NodeId) -> Time {
        self.fates[node].gone_at
    }

    pub fn exists(&self, node: NodeId, time: Time) -> bool {
        time < self.gone_at(node)
    }

    /// `time`, or the last state that has the node if it is gone by then.
    pub fn last_seen(&self, node: NodeId, time: Time) -> Time {
        time.min(self.gone_at(node).saturating_sub(1))
    }

    /// The multi-output fusion that took over the node's users when it went.
    pub fn output_of(&self, node: NodeId) -> Option<NodeId> {
        self.fates[node].output_of
    }

    /// Whether multi-output fusion has given the node more results.
    pub fn has_extra_outputs(&self, node: NodeId, time: Time) -> bool {
        self.absorptions(node, time).iter().any(|copy| self.output_of(copy.producer) == Some(node))
    }

    /// The nodes of a computation at a time, in the compiler's order.
    pub fn nodes(&self, computation: CompId, time: Time) -> impl Iterator<Item = NodeId> {
        let all = self.program.computations[computation].instructions.iter().copied();
        all.filter(move |&node| self.exists(node, time))
    }

    /// Every edge that ever comes into the node, oldest first.
    pub fn operand_links(&self, node: NodeId) -> &[Link] {
        &self.operands[node.0]
    }

    /// Every edge that ever leaves the node, oldest first.
    pub fn user_links(&self, node: NodeId) -> &[Link] {
        &self.users[node.0]
    }

    /// The node's operands, each once.
    pub fn operands(&self, node: NodeId, time: Time) -> impl Iterator<Item = NodeId> {
        existing(self.operand_links(node), time)
    }

    /// The node's users, each once.
    pub fn users(&self, node: NodeId, time: Time) -> impl Iterator<Item = NodeId> {
        existing(self.user_links(node), time)
    }

    /// What the node has absorbed up to a time, in order.
    pub fn absorptions(&self, node: NodeId, time: Time) -> &[Absorption] {
        let all = &self.absorptions[node.0];
        &all[..all.partition_point(|absorption| absorption.at <= time)]
    }

    /// The times around `time` between which the node neither absorbs anything nor goes.
    pub fn unchanged(&self, node: NodeId, time: Time) -> Range<Time> {
        let (all, gone_at) = (&self.absorptions[node.0], self.gone_at(node));
        let (past, future) = all.split_at(self.absorptions(node, time).len());
        let (start, end) = (past.last().map_or(0, |it| it.at), future.first().map_or(NEVER, |it| it.at));
        if time < gone_at { start..end.min(gone_at) } else { start.max(gone_at)..end }
    }

    /// The nodes that ever absorb a copy of this one, in order, with the absorption.
    pub fn absorbers(&self, node: NodeId) -> impl DoubleEndedIterator<Item = (NodeId, &Absorption)> {
        self.absorbers[node.0].iter().map(|&(consumer, order)| {
            let all = &self.absorptions[consumer.0];
            (consumer, &all[all.partition_point(|absorption| absorption.order < order)])
        })
    }

    /// The last node to absorb a copy of this one, with the absorption.
    pub fn last_copy(&self, node: NodeId) -> Option<(NodeId, Absorption)> {
        self.absorbers(node).next_back().map(|(into, &copy)| (into, copy))
    }

    /// The steps that have the node as their producer, in order.
    pub fn steps_as_producer(&self, node: NodeId) -> &[Time] {
        &self.steps_as_producer[node.0]
    }

    pub fn is_fusion(&self, node: NodeId, time: Time) -> bool {
        matches!(self.program.instructions[node].kind, Kind::Fusion(_))
            || !self.absorptions(node, time).is_empty()
    }

    /// Whether the node is a bitcast that has absorbed nothing in any logged step. XLA fuses no producer into it.
    pub fn is_lone_bitcast(&self, node: NodeId, time: Time) -> bool {
        rules::is_free_bitcast(&self.program, node)
            && self.absorptions(node, time).iter().all(|copy| copy.cause == Cause::Constant)
    }

    /// Whether the node is a fusion that the constant phase made. The dump doesn't hold such a fusion's name.
    pub fn is_unnamed_fusion(&self, node: NodeId, time: Time) -> bool {
        self.program.fusion_body(node).is_none()
            && self.absorptions(node, time).first().is_some_and(|first| first.name.is_empty())
    }

    /// The node's name at a time. An unnamed fusion keeps the name of its root.
    pub fn name(&self, node: NodeId, time: Time) -> &str {
        let renaming =
            self.absorptions(node, time).iter().rev().find(|absorption| !absorption.name.is_empty());
        renaming.map_or(self.program.name_of(node), |absorption| &self.log.strings[absorption.name])
    }

    pub fn opcode(&self, node: NodeId, time: Time) -> &str {
        if self.absorptions(node, time).is_empty() { self.program.opcode(node) } else { "fusion" }
    }

    /// The family of the node, or of a fusion's heaviest member.
    pub fn family(&self, node: NodeId, time: Time) -> Family {
        let latest = self.absorptions(node, time).last();
        latest.map_or(self.program.instructions[node].family, |absorption| {
            self.natures[absorption.order as usize].0
        })
    }

    /// Whether the node is a Triton fusion, as it is once it has absorbed one.
    pub fn is_triton(&self, node: NodeId, time: Time) -> bool {
        match self.absorptions(node, time).last() {
            Some(absorption) => self.natures[absorption.order as usize].1,
            None => rules::is_triton(&self.program, node),
        }
    }

    /// The node that has or ever had this name. One outside fusion bodies is preferred.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let program = &self.program;
        let original = program.strings.find(name).and_then(|name| {
            let outer = program.outer_computations().into_iter().rev();
            let outer =
                outer.flat_map(|computation| program.computations[computation].instructions.iter().copied());
            outer.chain(program.instructions.keys()).find(|&node| program.instructions[node].name == name)
        });
        original.or_else(|| {
            let name = self.log.strings.find(name).filter(|name| !name.is_empty())?;
            program
                .instructions
                .keys()
                .find(|&node| self.absorptions[node.0].iter().any(|it| it.name == name))
        })
    }

    /// The producers in the queue at a time, each with its update step and price. Bitcasts have no logged entry.
    pub fn queue(&self, time: Time) -> impl Iterator<Item = (NodeId, Time, Price)> {
        let first = self.visit_of(time).map_or(time, |visit| visit.start) + 1;
        (first..=time).filter_map(move |step| match self.effect(step) {
            Effect::Priced { producer, price } if time < price.queued_until => Some((producer, step, price)),
            _ => None,
        })
    }
}

fn existing(links: &[Link], time: Time) -> impl Iterator<Item = NodeId> {
    links.iter().filter(move |link| link.exists_at(time)).map(|link| link.node)
}
