//! The view of one graph, and the moves that change it.

use super::Subject;
use crate::program::{CompId, NodeId};
use crate::replay::Time;

/// A computation with more instructions opens on a neighbourhood, since XLA's order jumps all over the graph.
const LARGEST_SHOWN_WHOLE: usize = 150;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pane {
    pub step: Time,
    /// `None` when there is no graph.
    pub computation: Option<CompId>,
    pub selection: Option<Selection>,
    /// The node that the view is centred on. Without one it follows the step.
    pub focus: Option<NodeId>,
    /// The fusion whose inner graph is shown.
    pub inside: Option<NodeId>,
    /// The user's choice; otherwise the computation's size decides.
    pub chosen_extent: Option<Extent>,
    /// Whether ops such as deallocations are drawn.
    pub housekeeping: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Node(NodeId),
    /// From a producer to a consumer.
    Edge(NodeId, NodeId),
}

impl Selection {
    /// The node, or the edge's producer.
    pub fn node(self) -> NodeId {
        let (Self::Node(node) | Self::Edge(node, _)) = self;
        node
    }
}

/// How much of a computation is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    Neighbourhood,
}

/// A way from the selection to another node, for the keyboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walk {
    Operand,
    User,
    /// In the compiler's order, which reaches every node.
    Previous,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// Goes to a step, or to the end if there are fewer.
    Seek(Time),
    BySteps(i32),
    ByRounds(i32),
    /// To the priority update that saves the next most, or the other way. From any other step, to either end.
    BySaving {
        is_next: bool,
    },
    /// Selects what is on screen already.
    Select(Option<Selection>),
    /// Selects a node and brings it into view.
    Reveal(NodeId),
    Walk(Walk),
    /// Opens a fusion's inner graph, or the computation that a node calls.
    Enter(NodeId),
    /// Goes out of a fusion, or from a computation to its caller.
    Leave,
    ShowComputation(CompId),
    SetExtent(Extent),
    ShowHousekeeping(bool),
}

impl Pane {
    pub fn opening(subject: &Subject) -> Self {
        Self { computation: subject.main_computation(), ..Self::default() }
    }

    pub fn extent(&self, subject: &Subject) -> Extent {
        let timeline = subject.timeline();
        let size = self.computation.map_or(0, |id| timeline.program.computations[id].instructions.len());
        self.chosen_extent.unwrap_or(if size > LARGEST_SHOWN_WHOLE {
            Extent::Neighbourhood
        } else {
            Extent::Whole
        })
    }

    pub fn apply(&mut self, subject: &Subject, movement: Move) {
        match movement {
            Move::Seek(step) => self.seek(subject, step),
            Move::BySteps(steps) => self.seek(subject, self.step.saturating_add_signed(steps)),
            Move::ByRounds(rounds) => {
                let stops = &subject.stops;
                // From between two stops, one move goes to the nearest in that direction.
                let index = match stops.binary_search(&self.step) {
                    Err(next) if rounds > 0 => next - 1,
                    Ok(index) | Err(index) => index,
                };
                self.seek(subject, stops[index.saturating_add_signed(rounds as isize).min(stops.len() - 1)]);
            }
            Move::BySaving { is_next } => {
                self.seek(subject, self.by_saving(subject, is_next).unwrap_or(self.step))
            }
            Move::Select(selection) => self.selection = selection,
            Move::Reveal(node) => self.reveal(subject, node),
            Move::Walk(walk) => {
                self.walked(subject, walk).into_iter().for_each(|node| self.reveal(subject, node))
            }
            Move::Enter(node) => self.enter(subject, node),
            Move::Leave => match self.inside.take() {
                Some(fusion) => self.reveal(subject, fusion),
                None => {
                    let caller =
                        self.computation.and_then(|computation| subject.timeline().caller(computation));
                    caller.into_iter().for_each(|caller| self.reveal(subject, caller));
                }
            },
            Move::ShowComputation(computation) => {
                *self = Self {
                    computation: Some(computation),
                    selection: None,
                    focus: None,
                    inside: None,
                    ..*self
                };
            }
            Move::SetExtent(extent) => {
                (self.chosen_extent, self.inside) = (Some(extent), None);
                self.focus = self.selection.map(Selection::node).or(self.focus);
            }
            Move::ShowHousekeeping(shown) => self.housekeeping = shown,
        }
    }

    /// Goes to a step. The view follows into the step's computation, unless it is watching a fusion grow.
    fn seek(&mut self, subject: &Subject, step: Time) {
        let timeline = subject.timeline();
        (self.step, self.focus) = (step.min(timeline.end()), None);
        let visit = timeline.visit_of(self.step).filter(|_| self.step > 0);
        if self.inside.is_none() && !timeline.visits.is_empty() {
            self.computation = visit.map(|visit| visit.computation).or(subject.main_computation());
        }
    }

    fn by_saving(&self, subject: &Subject, is_next: bool) -> Option<Time> {
        let timeline = subject.timeline();
        let rank = |step| timeline.price(step).map(|price| (price.priority(), step));
        let order = |a: &(f64, Time), b: &(f64, Time)| {
            let falling = b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
            if is_next { falling } else { falling.reverse() }
        };
        let here = rank(self.step);
        let beyond = (1..=timeline.end())
            .filter_map(rank)
            .filter(|it| here.is_none_or(|here| order(it, &here).is_gt()));
        beyond.min_by(order).map(|(_, step)| step)
    }

    fn reveal(&mut self, subject: &Subject, node: NodeId) {
        let shown = subject.representative(node, self.step);
        let is_in_open_fusion = self.inside.is_some_and(|fusion| {
            let mut is_member = false;
            subject.timeline().for_each_member(fusion, self.step, |member| is_member |= member == node);
            is_member && fusion != node
        });
        if !is_in_open_fusion {
            self.inside = subject.enclosing_fusion(node);
            self.computation = Some(subject.timeline().program.instructions[shown].computation);
        }
        (self.selection, self.focus) = (Some(Selection::Node(node)), Some(node));
    }

    /// Where a walk leads. Without a selection, any walk starts at the step's node or the last one.
    fn walked(&self, subject: &Subject, walk: Walk) -> Option<NodeId> {
        let timeline = subject.timeline();
        let time = self.step;
        let body = self.inside.map(|fusion| timeline.body(fusion, timeline.last_seen(fusion, time)));
        let mut shown: Vec<_> = match &body {
            Some(body) => body.members.iter().map(|member| member.instruction).collect(),
            None => timeline.nodes(self.computation?, time).collect(),
        };
        shown.sort_unstable();
        shown.dedup();
        let held = |node| if self.inside.is_some() { node } else { subject.representative(node, time) };
        let place = |node| shown.binary_search(&held(node)).ok();
        let Some(at) = self.selection.and_then(|selection| place(selection.node())) else {
            return timeline
                .effect(self.step)
                .producer()
                .and_then(place)
                .map(|at| shown[at])
                .or(shown.last().copied());
        };
        let is_box = |&node: &NodeId| place(node).is_some() && !timeline.program.is_scalar_constant(node);
        match (walk, &body) {
            (Walk::Operand, None) => timeline.operands(shown[at], time).filter(is_box).max(),
            (Walk::User, None) => timeline.users(shown[at], time).filter(is_box).min(),
            (Walk::Operand, Some(body)) => {
                body.wires().filter(|it| it.1 == shown[at]).map(|it| it.0).filter(is_box).max()
            }
            (Walk::User, Some(body)) => body.wires().filter(|it| it.0 == shown[at]).map(|it| it.1).min(),
            (Walk::Previous, _) => shown.get(at.checked_sub(1)?).copied(),
            (Walk::Next, _) => shown.get(at + 1).copied(),
        }
    }

    fn enter(&mut self, subject: &Subject, node: NodeId) {
        let timeline = subject.timeline();
        if timeline.is_fusion(node, self.step) {
            self.reveal(subject, node);
            (self.inside, self.focus) = (Some(node), None);
            return;
        }
        let calls = timeline.program.calls(node);
        let body = calls.iter().find(|call| &timeline.program.strings[call.role] == "body");
        match body.or(calls.last()).map(|call| call.computation) {
            Some(computation) => self.apply(subject, Move::ShowComputation(computation)),
            None => self.reveal(subject, node),
        }
    }
}
