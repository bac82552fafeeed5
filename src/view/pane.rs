//! The view of one side's graph.

use super::Move;
use crate::compilation::{Compilation, Cursor, Focus, Stage};
use crate::parts::PartId;
use crate::program::{CompId, NodeId};
use crate::replay::{Time, Timeline};
use crate::report::explanation::Explanation;

/// A module with more instructions opens on its parts. Of a computation with more, only a neighbourhood is shown,
/// since XLA's order jumps all over the graph.
pub(super) const LARGEST_SHOWN_WHOLE: usize = 150;

/// The ids in a pane are those of its cursor's stage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pane {
    pub cursor: Cursor,
    /// `None` when there is no graph.
    pub computation: Option<CompId>,
    pub selection: Option<Selection>,
    /// The node that the graph is centred on. Without one it follows the step.
    pub centre: Option<NodeId>,
    /// The fusion whose inner graph is shown. It exists at the cursor.
    pub inside: Option<NodeId>,
    /// The user's choice. Otherwise the computation's size decides.
    pub chosen_extent: Option<Extent>,
    /// What the rounds are limited to. It is never the root part.
    pub focus: Option<Focus>,
    /// Whether ops such as deallocations are drawn.
    pub housekeeping: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Node(NodeId),
    /// From a producer to a consumer.
    Edge(NodeId, NodeId),
    /// A card of the model view.
    Part(PartId),
}

/// How much is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The parts under the focus as cards, or else just the focus's instructions.
    Model,
    Whole,
    Neighbourhood,
}

impl Pane {
    pub fn opening(compilation: &Compilation) -> Self {
        Self {
            computation: compilation.first().main_computation(),
            chosen_extent: Self::is_large_model(compilation).then_some(Extent::Model),
            ..Self::default()
        }
    }

    /// Whether the module falls into parts, and is too large to take in without them.
    pub fn is_large_model(compilation: &Compilation) -> bool {
        let (first, program) = (compilation.first(), compilation.first().program());
        let size: usize =
            first.launched().order.iter().map(|&id| program.computations[id].instructions.len()).sum();
        size > LARGEST_SHOWN_WHOLE && Self::has_model(compilation)
    }

    /// Whether the module falls into parts.
    pub fn has_model(compilation: &Compilation) -> bool {
        !compilation.parts()[PartId::default()].children.is_empty()
    }

    /// The part whose children are shown as cards, if that is what is on screen.
    pub fn level(&self, compilation: &Compilation) -> Option<PartId> {
        let part = match self.focus {
            _ if self.chosen_extent != Some(Extent::Model) || self.inside.is_some() => return None,
            None => PartId::default(),
            Some(Focus::Part(part)) => part,
            Some(_) => return None,
        };
        (!compilation.parts()[part].children.is_empty()).then_some(part)
    }

    /// The selected node, or the selected edge's producer.
    pub fn selected_node(&self) -> Option<NodeId> {
        match self.selection? {
            Selection::Node(node) | Selection::Edge(node, _) => Some(node),
            Selection::Part(_) => None,
        }
    }

    /// The producer of the current round, or of the current step.
    pub fn current_node(&self, compilation: &Compilation) -> Option<NodeId> {
        let (replay, step) = (self.stage(compilation).replay()?, self.cursor.step);
        match replay.round_at(step) {
            Some(round) => Some(round.producer),
            None => replay.effect(step).producer().filter(|_| !replay.is_stop(step)),
        }
    }

    /// Whether there is a level above what is shown.
    pub fn can_leave(&self, compilation: &Compilation) -> bool {
        self.inside.is_some()
            || match self.extent(compilation) {
                Extent::Model => self.focus.is_some(),
                _ => {
                    self.computation.is_some_and(|it| self.stage(compilation).timeline().caller(it).is_some())
                }
            }
    }

    pub fn is_at_end(&self, compilation: &Compilation) -> bool {
        compilation.stop_from(self.cursor, 1, self.focus) == self.cursor
    }

    pub fn stage<'a>(&self, compilation: &'a Compilation) -> &'a Stage {
        compilation.stage(self.cursor.stage)
    }

    /// The question that the selection asks.
    pub fn explanation<'a>(&self, compilation: &'a Compilation) -> Option<Explanation<'a>> {
        let user = if let Selection::Edge(_, user) = self.selection? { Some(user) } else { None };
        Some(Explanation { compilation, cursor: self.cursor, node: self.selected_node()?, user })
    }

    /// The move to the end of the pass, or from there to the final stage.
    pub fn to_end(&self, compilation: &Compilation) -> Move {
        let mut at_end = *self;
        at_end.apply(compilation, Move::Seek(Time::MAX));
        if self.cursor < at_end.cursor { Move::Seek(Time::MAX) } else { Move::Finish }
    }

    fn is_large(&self, compilation: &Compilation) -> bool {
        let program = self.stage(compilation).program();
        self.computation.is_some_and(|id| program.computations[id].instructions.len() > LARGEST_SHOWN_WHOLE)
    }

    pub fn extent(&self, compilation: &Compilation) -> Extent {
        self.chosen_extent.unwrap_or(if self.is_large(compilation) {
            Extent::Neighbourhood
        } else {
            Extent::Whole
        })
    }

    /// Whether the user has asked to see all of the computation.
    pub fn is_overview(&self) -> bool {
        self.chosen_extent == Some(Extent::Whole) && self.inside.is_none()
    }

    /// Goes to a cursor. The view follows into the step's computation, unless it is watching a fusion grow.
    pub(super) fn go_to(&mut self, compilation: &Compilation, cursor: Cursor) {
        let (from, stage) = (self.cursor.stage, compilation.stage(cursor.stage));
        (self.cursor, self.centre) = (cursor, None);
        if from != cursor.stage {
            let follow = |node| compilation.follow(node, from, cursor.stage);
            if let Some(node) = self.selected_node() {
                self.selection = follow(node).map(Selection::Node);
            }
            self.inside = self.inside.and_then(follow);
            let shown =
                self.computation.and_then(|it| compilation.follow_computation(it, from, cursor.stage));
            self.computation = shown.or(stage.main_computation());
        }
        self.leave_missing_fusion(stage.timeline());
        if let Some(replay) = stage.replay()
            && self.inside.is_none()
            && !replay.visits.is_empty()
        {
            let visit = if cursor.step > 0 { replay.visit_of(cursor.step) } else { None };
            self.computation = visit.map(|visit| visit.computation).or(stage.main_computation());
        }
        self.stay_with_focus(compilation);
    }

    /// Keeps to a computation in which the focus has instructions.
    pub(super) fn stay_with_focus(&mut self, compilation: &Compilation) {
        let (Some(focus), None, None) = (self.focus, self.inside, self.level(compilation)) else { return };
        let has_nodes = |&id: &CompId| !compilation.focus_nodes(focus, self.cursor.stage, id).is_empty();
        let order = &self.stage(compilation).launched().order;
        self.computation = self.computation.iter().chain(order).copied().find(has_nodes).or(self.computation);
    }

    pub(super) fn set_focus(&mut self, compilation: &Compilation, focus: Option<Focus>) {
        let focus = focus.filter(|&focus| focus != Focus::Part(PartId::default()));
        let chosen_extent = (focus.is_some() || Self::has_model(compilation)).then_some(Extent::Model);
        *self = Self { focus, chosen_extent, selection: None, centre: None, inside: None, ..*self };
        self.stay_with_focus(compilation);
    }

    /// Goes on among all rounds, with cards if those were on screen and otherwise with instructions.
    pub(super) fn end_focus(&mut self, compilation: &Compilation) {
        if self.level(compilation).is_none() {
            self.chosen_extent = self.chosen_extent.filter(|&extent| extent != Extent::Model);
        }
        self.focus = None;
        self.selection = self.selection.filter(|_| self.selected_node().is_some());
    }

    pub(super) fn leave_missing_fusion(&mut self, timeline: &Timeline) {
        let step = self.cursor.step;
        self.inside = self.inside.filter(|&it| timeline.exists(it, step) && timeline.is_fusion(it, step));
    }

    pub(super) fn show_computation(&mut self, computation: CompId) {
        let chosen_extent = self.chosen_extent.filter(|&extent| extent != Extent::Model);
        *self = Self {
            computation: Some(computation),
            selection: None,
            centre: None,
            inside: None,
            focus: None,
            chosen_extent,
            ..*self
        };
    }

    /// Selects a node, and shows instructions that it is among.
    pub(super) fn reveal(&mut self, compilation: &Compilation, node: NodeId) {
        let (timeline, step) = (self.stage(compilation).timeline(), self.cursor.step);
        let shown = timeline.representative(node, step);
        let has_it = |focus| {
            compilation
                .focus_nodes(focus, timeline.stage, timeline.program.computation_of(shown))
                .contains(&shown)
        };
        if self.level(compilation).is_some() || self.focus.is_some_and(|focus| !has_it(focus)) {
            self.focus = None;
            self.chosen_extent = self.chosen_extent.filter(|&extent| extent != Extent::Model);
        }
        let mut is_in_open_fusion = false;
        if let Some(fusion) = self.inside.filter(|&fusion| fusion != node) {
            timeline.for_each_member(fusion, step, |member| is_in_open_fusion |= member == node);
        }
        if !is_in_open_fusion {
            self.inside = timeline.enclosing_fusion(node).map(|fusion| timeline.holder(fusion, step));
            self.computation =
                Some(timeline.program.instructions[timeline.representative(node, step)].computation);
        }
        (self.selection, self.centre) = (Some(Selection::Node(node)), Some(node));
    }
}
