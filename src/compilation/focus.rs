//! A piece of the program to watch on its own: its instructions, and the rounds that change them.

use std::rc::Rc;

use super::{Compilation, Cursor, GroupBy};
use crate::parts::PartId;
use crate::program::{CompId, NodeId};
use crate::replay::{Replay, Round, RoundKind, StageId, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Part(PartId),
    /// A source line, by its place among the first stage's groups.
    Line(usize),
    /// All that ends up in a node, as its stage leaves it.
    Kernel(StageId, NodeId),
}

#[derive(Debug)]
pub struct Focused {
    pub focus: Focus,
    /// Instructions of the first stage, sorted.
    pub nodes: Vec<NodeId>,
    is_inside: Vec<bool>,
    /// The start, and then the end of each of its rounds.
    pub stops: Vec<Time>,
}

impl Focused {
    pub fn has(&self, node: NodeId) -> bool {
        self.is_inside[usize::from(node)]
    }

    fn has_round(&self, replay: &Replay, round: &Round) -> bool {
        self.has(round.producer) || replay.consumers(round).any(|consumer| self.has(consumer))
    }

    /// Whether a step is about one of its instructions, or is part of one of its rounds.
    pub fn has_step(&self, replay: &Replay, step: Time) -> bool {
        replay.effect(step).producer().is_some_and(|producer| self.has(producer))
            || replay.round_at(step).is_some_and(|round| self.stops.binary_search(&round.end).is_ok())
    }

    pub fn last_stop(&self) -> Time {
        self.stops[self.stops.len() - 1]
    }
}

impl Compilation {
    pub fn focused(&self, focus: Focus) -> Rc<Focused> {
        if let Some(known) = self.derived.focused.borrow().as_ref().filter(|known| known.focus == focus) {
            return known.clone();
        }
        let mut is_inside = vec![false; self.first().program().instructions.len()];
        self.mark(focus, &mut is_inside);
        let nodes =
            self.first().program().instructions.keys().filter(|&node| is_inside[usize::from(node)]).collect();
        let mut focused = Focused { focus, nodes, is_inside, stops: vec![0] };
        if let Some(replay) = self.replay() {
            let ends: Vec<_> = replay
                .rounds
                .iter()
                .filter(|round| focused.has_round(replay, round))
                .map(|round| round.end)
                .collect();
            focused.stops.extend(ends);
        }
        self.derived.focused.borrow_mut().insert(focused.into()).clone()
    }

    fn mark(&self, focus: Focus, is_inside: &mut [bool]) {
        let (first, timeline) = (self.first(), self.first().timeline());
        let mut pending = match focus {
            Focus::Part(part) => self.parts().nodes(part).to_vec(),
            Focus::Line(group) => {
                let nodes =
                    first.launched().order.iter().flat_map(|&computation| timeline.nodes(computation, 0));
                nodes
                    .filter(|&node| first.grouping(GroupBy::SourceLine).matches(timeline, node, 0, group))
                    .collect()
            }
            Focus::Kernel(stage, node) if stage == first.id() => vec![timeline.outermost(node)],
            Focus::Kernel(stage, node) => self.follow_all(node, stage, first.id()),
        };
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_inside[usize::from(node)], true)
                && matches!(focus, Focus::Kernel(..))
            {
                pending.extend(timeline.absorptions(node, timeline.end()).iter().map(|copy| copy.producer));
            }
        }
    }

    /// A focus's nodes in one computation of any stage, in the compiler's order.
    pub fn focus_nodes(&self, focus: Focus, stage: StageId, computation: CompId) -> Vec<NodeId> {
        let (focused, first) = (self.focused(focus), self.first().id());
        let is_inside = |&node: &NodeId| match focus {
            _ if stage == first => focused.has(node),
            Focus::Part(part) => {
                self.part_of(stage, node).is_some_and(|leaf| self.parts().contains(part, leaf))
            }
            Focus::Kernel(own, kernel) if own == stage => node == kernel,
            _ => self.follow_all(node, stage, first).into_iter().any(|source| focused.has(source)),
        };
        self.stage(stage).timeline().nodes(computation, 0).filter(is_inside).collect()
    }

    /// Whether the pass made or changed the fusion that a node is or comes from.
    pub fn has_rounds(&self, stage: StageId, node: NodeId) -> bool {
        self.replay().is_some_and(|replay| {
            let sources =
                if stage == replay.stage { vec![node] } else { self.follow_all(node, stage, replay.stage) };
            let is_logged = |copy: &crate::replay::Absorption| copy.cause == crate::replay::Cause::Logged;
            sources.into_iter().any(|source| replay.absorptions(source, replay.end()).iter().any(is_logged))
        })
    }

    /// The stop that play goes to. It takes bitcast rounds that follow each other in one beat.
    pub fn beat_from(&self, cursor: Cursor, count: i32, focus: Option<Focus>) -> Cursor {
        let is_bitcast = |at: Cursor| {
            let round = self.stage(at.stage).replay().and_then(|replay| replay.round_at(at.step));
            round.is_some_and(|round| round.kind == RoundKind::Bitcast)
        };
        let mut stop = self.stop_from(cursor, count, focus);
        while is_bitcast(stop) {
            let next = self.stop_from(stop, 1, focus);
            if next == stop || !is_bitcast(next) {
                break;
            }
            stop = next;
        }
        stop
    }
}
