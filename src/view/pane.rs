//! The view of one side's graph, and the moves that change it.

use super::graph::Key;
use crate::compilation::{Compilation, Cursor, Stage};
use crate::program::{CompId, NodeId};
use crate::replay::{Replay, Time, Timeline};
use crate::report::explanation::Explanation;

/// A computation with more instructions opens on a neighbourhood, since XLA's order jumps all over the graph.
const LARGEST_SHOWN_WHOLE: usize = 150;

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
    /// Goes to a step, or to the end of the pass if there are fewer.
    Seek(Time),
    /// Goes to the last stage.
    Finish,
    BySteps(i32),
    ByRounds(i32),
    /// To the priority update that saves the next most, or the other way. From any other step, to either end.
    BySaving {
        is_next: bool,
    },
    /// Selects what is on screen already.
    Select(Option<Selection>),
    /// Selects a node and brings it into view. If it has yet to become what it is at the cursor, the view goes there.
    Reveal(Cursor, NodeId),
    /// The same for a search result. The view goes to the cursor only for a fusion that is not there under that name.
    Find(Cursor, NodeId),
    Walk(Walk),
    /// Opens a fusion's inner graph, or the computation that a node calls.
    Enter(NodeId),
    /// Goes out of a fusion, or from a computation to its caller.
    Leave,
    ShowComputation(CompId),
    SetExtent(Extent),
    ShowHousekeeping(bool),
}

impl Move {
    /// What a click on a box does, or on its edge to another. A box of another stage is on its way out of the picture.
    pub fn selecting(key: Key, user: Option<Key>, cursor: Cursor) -> Self {
        Self::Select(match (key, user) {
            (Key::Node(stage, _), _) if stage != cursor.stage => None,
            (Key::Node(_, producer), Some(Key::Node(_, user))) => Some(Selection::Edge(producer, user)),
            _ => Some(Selection::Node(user.unwrap_or(key).node())),
        })
    }

    /// What a click on a chip does.
    pub fn revealing(key: Key, cursor: Cursor) -> Self {
        match Self::selecting(key, None, cursor) {
            Self::Select(Some(selection)) => Self::Reveal(cursor, selection.node()),
            other => other,
        }
    }

    /// What a double click on a box does.
    pub fn opening(key: Key, cursor: Cursor) -> Self {
        match Self::selecting(key, None, cursor) {
            Self::Select(Some(selection)) => Self::Enter(selection.node()),
            other => other,
        }
    }
}

impl Pane {
    pub fn opening(compilation: &Compilation) -> Self {
        Self { computation: compilation.first().main_computation(), ..Self::default() }
    }

    pub fn stage<'a>(&self, compilation: &'a Compilation) -> &'a Stage {
        compilation.stage(self.cursor.stage)
    }

    /// The question that the selection asks.
    pub fn explanation<'a>(&self, compilation: &'a Compilation) -> Option<Explanation<'a>> {
        let user = if let Selection::Edge(_, user) = self.selection? { Some(user) } else { None };
        Some(Explanation { compilation, cursor: self.cursor, node: self.selection?.node(), user })
    }

    /// The move to the end of the pass, or from there to the final stage.
    pub fn to_end(&self, compilation: &Compilation) -> Move {
        if self.cursor < compilation.end_of_pass() { Move::Seek(Time::MAX) } else { Move::Finish }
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

    /// Whether the user has asked for all of a large computation.
    pub fn is_overview(&self, compilation: &Compilation) -> bool {
        self.chosen_extent == Some(Extent::Whole) && self.inside.is_none() && self.is_large(compilation)
    }

    pub fn apply(&mut self, compilation: &Compilation, movement: Move) {
        let (stage, step) = (self.stage(compilation), self.cursor.step);
        let timeline = stage.timeline();
        match movement {
            Move::Seek(step) => {
                self.go_to(compilation, compilation.cursor_at(step).min(compilation.end_of_pass()))
            }
            Move::Finish => self.go_to(compilation, compilation.end()),
            Move::BySteps(steps) => {
                let position = compilation.position(self.cursor).saturating_add_signed(steps);
                self.go_to(compilation, compilation.cursor_at(position));
            }
            Move::ByRounds(rounds) => self.go_to(compilation, compilation.stop_from(self.cursor, rounds)),
            Move::BySaving { is_next } => {
                if let Some(step) = compilation.replay().and_then(|replay| by_saving(replay, step, is_next)) {
                    self.go_to(compilation, compilation.cursor_at(step));
                }
            }
            Move::Select(selection) => self.selection = selection,
            Move::Reveal(cursor, node) | Move::Find(cursor, node) => {
                let timeline = compilation.stage(cursor.stage).timeline();
                let members = |step| timeline.absorptions(node, step).len();
                let is_elsewhere = || match movement {
                    Move::Find(..) => {
                        let has_name = timeline.name(node, step) == timeline.name(node, cursor.step);
                        members(cursor.step) > 0 && !(has_name && timeline.exists(node, step))
                    }
                    _ => members(step) < members(cursor.step),
                };
                if cursor.stage != self.cursor.stage || is_elsewhere() {
                    self.go_to(compilation, cursor);
                }
                self.reveal(timeline, node);
            }
            Move::Walk(walk) => {
                if let Some(node) = self.walked(stage, walk) {
                    self.reveal(timeline, node);
                }
            }
            Move::Enter(node) => self.enter(timeline, node),
            Move::Leave => {
                if let Some(outer) =
                    self.inside.take().or(self.computation.and_then(|it| timeline.caller(it)))
                {
                    self.reveal(timeline, outer);
                }
            }
            Move::ShowComputation(computation) => self.show_computation(computation),
            Move::SetExtent(extent) => {
                (self.chosen_extent, self.inside) = (Some(extent), None);
                self.centre = self.selection.map(Selection::node).or(self.centre);
            }
            Move::ShowHousekeeping(shown) => self.housekeeping = shown,
        }
    }

    /// Goes to a cursor. The view follows into the step's computation, unless it is watching a fusion grow.
    pub(super) fn go_to(&mut self, compilation: &Compilation, cursor: Cursor) {
        let (from, stage) = (self.cursor.stage, compilation.stage(cursor.stage));
        (self.cursor, self.centre) = (cursor, None);
        if from != cursor.stage {
            let follow = |node| compilation.follow(node, from, cursor.stage);
            self.selection = self.selection.and_then(|it| follow(it.node())).map(Selection::Node);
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
    }

    pub(super) fn leave_missing_fusion(&mut self, timeline: &Timeline) {
        let step = self.cursor.step;
        self.inside = self.inside.filter(|&it| timeline.exists(it, step) && timeline.is_fusion(it, step));
    }

    fn show_computation(&mut self, computation: CompId) {
        *self = Self { computation: Some(computation), selection: None, centre: None, inside: None, ..*self };
    }

    pub(super) fn reveal(&mut self, timeline: &Timeline, node: NodeId) {
        let step = self.cursor.step;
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

    /// Where a walk leads. Without a selection, any walk starts at the step's node or the last one.
    fn walked(&self, stage: &Stage, walk: Walk) -> Option<NodeId> {
        let (timeline, step) = (stage.timeline(), self.cursor.step);
        let body = self.inside.map(|fusion| timeline.body(fusion, step));
        let mut shown: Vec<_> = match &body {
            Some(body) => body.members.iter().map(|member| member.instruction).collect(),
            None => timeline.nodes(self.computation?, step).collect(),
        };
        shown.sort_unstable();
        shown.dedup();
        let held = |node| if self.inside.is_some() { node } else { timeline.representative(node, step) };
        let place = |node| shown.binary_search(&held(node)).ok();
        let Some(at) = self.selection.and_then(|selection| place(selection.node())) else {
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

    fn enter(&mut self, timeline: &Timeline, node: NodeId) {
        let (program, step) = (&timeline.program, self.cursor.step);
        let calls = program.calls(node);
        let body = calls.iter().find(|call| &program.strings[call.role] == "body").or(calls.last());
        if timeline.is_fusion(node, step) {
            self.reveal(timeline, node);
            (self.inside, self.centre) = (Some(timeline.holder(node, step)), None);
        } else if let Some(body) = body {
            self.show_computation(body.computation);
        } else {
            self.reveal(timeline, node);
        }
    }
}

fn by_saving(replay: &Replay, step: Time, is_next: bool) -> Option<Time> {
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
