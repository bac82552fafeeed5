//! Ways through the graph and the chart for the keyboard.

use super::{Pane, Selection, Walk};
use crate::compilation::Compilation;
use crate::lists::Arrange;
use crate::parts::PartId;
use crate::program::NodeId;
use crate::replay::{Replay, Time};

impl Pane {
    /// The card before or after the selected one. Without a selection, any walk starts at the first.
    pub(super) fn walked_card(&self, compilation: &Compilation, level: PartId, walk: Walk) -> Option<PartId> {
        let cards = super::model::cards(compilation, level);
        match (cards.iter().position(|&card| self.selection == Some(Selection::Part(card))), walk) {
            (None, _) => cards.first().copied(),
            (Some(at), Walk::Operand | Walk::Previous) => cards.get(at.checked_sub(1)?).copied(),
            (Some(at), Walk::User | Walk::Next) => cards.get(at + 1).copied(),
        }
    }

    /// Where a walk leads. Without a selection, any walk starts at the step's node or the last one.
    pub(super) fn walked(&self, compilation: &Compilation, walk: Walk) -> Option<NodeId> {
        let stage = self.stage(compilation);
        let (timeline, step) = (stage.timeline(), self.cursor.step);
        let body = self.inside.map(|fusion| timeline.body(fusion, step));
        let mut shown: Vec<_> = match &body {
            Some(body) => body.members.iter().map(|member| member.instruction).collect(),
            None => timeline.nodes(self.computation?, step).collect(),
        };
        if let (Some(focus), None) = (self.focus, self.inside) {
            shown = compilation.focus_nodes(focus, stage.id(), self.computation?);
            shown.retain(|&node| timeline.exists(node, step));
        }
        shown.arrange();
        shown.dedup();
        let held = |node| if self.inside.is_some() { node } else { timeline.representative(node, step) };
        let place = |node| shown.binary_search(&held(node)).ok();
        let Some(at) = self.selected_node().and_then(place) else {
            let of_step = stage.replay().and_then(|replay| replay.effect(step).producer()).and_then(place);
            return of_step.map(|at| shown[at]).or(shown.last().copied());
        };
        let is_box = |&node: &NodeId| place(node).is_some() && !timeline.program.is_scalar_constant(node);
        match (walk, &body) {
            (Walk::Operand, None) => timeline.operands(shown[at], step).filter(is_box).max(),
            (Walk::User, None) => timeline.users(shown[at], step).filter(is_box).min(),
            (Walk::Operand, Some(body)) => {
                body.wires().filter(|it| it.1 == shown[at]).map(|it| it.0).filter(is_box).max()
            }
            (Walk::User, Some(body)) => body.wires().filter(|it| it.0 == shown[at]).map(|it| it.1).min(),
            (Walk::Previous, _) => shown.get(at.checked_sub(1)?).copied(),
            (Walk::Next, _) => shown.get(at + 1).copied(),
        }
    }
}

pub(super) fn by_saving(replay: &Replay, step: Time, is_next: bool) -> Option<Time> {
    let rank = |step| replay.price(step).map(|price| (price.priority(), step));
    let order = |a: &(f64, Time), b: &(f64, Time)| {
        let falling = b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if is_next { falling } else { falling.reverse() }
    };
    let here = rank(step);
    let beyond =
        (1..=replay.end()).filter_map(rank).filter(|it| here.is_none_or(|here| order(it, &here).is_gt()));
    beyond.min_by(order).map(|(_, step)| step)
}
