//! The moves that change a pane.

use super::graph::Key;
use super::walk::by_saving;
use super::{Extent, Pane, Selection};
use crate::compilation::{Compilation, Cursor, Focus};
use crate::parts::{PartId, ScopeTree};
use crate::program::{CompId, NodeId};
use crate::replay::Time;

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
    /// By rounds, as play takes them.
    ByBeats(i32),
    /// Back to the instructions of the current round.
    ToRound,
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
    /// Goes out of a fusion, up a level of the model, or from a computation to its caller.
    Leave,
    /// Shows one piece of the model and keeps only its rounds, or goes back to all of the model.
    Focus(Option<Focus>),
    /// The same, from the start of the replay.
    Watch(Focus),
    /// To the focus's counterpart in a later or an earlier repeat.
    ByRepeats(i32),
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
            Self::Select(Some(Selection::Node(node))) => Self::Reveal(cursor, node),
            other => other,
        }
    }

    /// What a double click on a box does.
    pub fn opening(key: Key, cursor: Cursor) -> Self {
        match Self::selecting(key, None, cursor) {
            Self::Select(Some(Selection::Node(node))) => Self::Enter(node),
            other => other,
        }
    }
}

impl Pane {
    pub fn apply(&mut self, compilation: &Compilation, movement: Move) {
        let (stage, step, tree) = (self.stage(compilation), self.cursor.step, || compilation.parts());
        match movement {
            Move::Seek(step) => self.seek(compilation, step),
            Move::Finish => self.go_to(compilation, compilation.end()),
            Move::BySteps(steps) => {
                let position = compilation.position(self.cursor).saturating_add_signed(steps);
                self.go_to(compilation, compilation.cursor_at(position));
            }
            Move::ByRounds(rounds) => {
                self.go_to(compilation, compilation.stop_from(self.cursor, rounds, self.focus))
            }
            Move::ByBeats(beats) => {
                self.go_to(compilation, compilation.beat_from(self.cursor, beats, self.focus))
            }
            Move::BySaving { is_next } => {
                if let Some(step) = compilation.replay().and_then(|replay| by_saving(replay, step, is_next)) {
                    self.seek(compilation, step);
                }
            }
            Move::ToRound => self.return_to_round(compilation),
            Move::Select(selection) => self.selection = selection,
            // In the middle of the replay, a final kernel is looked for in the replay.
            Move::Find(cursor, node)
                if step > 0
                    && cursor.stage != stage.id()
                    && let Some(own) = compilation.namesake(node, cursor.stage, stage.id()) =>
            {
                self.apply(compilation, Move::Find(compilation.end_of(stage.id()), own));
            }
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
                self.reveal(compilation, node);
            }
            Move::Walk(walk) => {
                if let Some(level) = self.level(compilation) {
                    self.selection =
                        self.walked_card(compilation, level, walk).map(Selection::Part).or(self.selection);
                } else if let Some(node) = self.walked(compilation, walk) {
                    self.reveal(compilation, node);
                }
            }
            Move::Enter(node) => self.enter(compilation, node),
            Move::Leave => self.leave(compilation),
            Move::Focus(focus) => self.set_focus(compilation, focus),
            Move::Watch(focus) => {
                self.set_focus(compilation, Some(focus));
                self.go_to(compilation, Cursor::default());
            }
            Move::ByRepeats(count) => {
                if let Some(Focus::Part(part)) = self.focus
                    && let Some(next) = in_other_repeat(tree(), part, count)
                {
                    self.set_focus(compilation, Some(Focus::Part(next)));
                }
            }
            Move::ShowComputation(computation) => self.show_computation(computation),
            Move::SetExtent(Extent::Model) => self.set_focus(compilation, self.focus),
            Move::SetExtent(extent) => {
                (self.chosen_extent, self.inside) = (Some(extent), None);
                self.selection = self.selection.filter(|_| self.selected_node().is_some());
                self.centre = self.selected_node().or(self.centre);
            }
            Move::ShowHousekeeping(shown) => self.housekeeping = shown,
        }
    }

    /// With a focus, the end is that of its last round, and a step that has nothing to do with it ends the focus.
    fn seek(&mut self, compilation: &Compilation, mut step: Time) {
        if let (Some(focus), Some(replay)) = (self.focus, compilation.replay()) {
            let focused = compilation.focused(focus);
            if step == Time::MAX {
                step = focused.last_stop();
            } else if step > 0 && !focused.has_step(replay, step) {
                self.end_focus(compilation);
            }
        }
        self.go_to(compilation, compilation.cursor_at(step).min(compilation.end_of_pass()));
    }

    /// Shows the current round's instructions, whatever was on screen.
    fn return_to_round(&mut self, compilation: &Compilation) {
        self.inside = None;
        if self.level(compilation).is_some() {
            (self.chosen_extent, self.selection) = (None, None);
        }
        if self.cursor.stage == compilation.first().id() {
            self.seek(compilation, self.cursor.step);
        } else {
            self.centre = None;
        }
    }

    /// Goes up one level, and selects what it came out of.
    fn leave(&mut self, compilation: &Compilation) {
        let timeline = self.stage(compilation).timeline();
        if let Some(fusion) = self.inside.take() {
            return self.reveal(compilation, fusion);
        }
        match self.focus {
            _ if self.extent(compilation) != Extent::Model => {
                if let Some(caller) = self.computation.and_then(|it| timeline.caller(it)) {
                    self.reveal(compilation, caller);
                }
            }
            Some(Focus::Part(part)) => {
                self.set_focus(compilation, compilation.parts()[part].parent.map(Focus::Part));
                self.selection = Some(Selection::Part(part));
            }
            Some(_) => self.set_focus(compilation, None),
            None => {}
        }
    }

    fn enter(&mut self, compilation: &Compilation, node: NodeId) {
        let (timeline, step) = (self.stage(compilation).timeline(), self.cursor.step);
        let body = timeline.program.callee(node, "body").or(timeline
            .program
            .calls(node)
            .last()
            .map(|call| call.computation));
        if timeline.is_fusion(node, step) {
            self.reveal(compilation, node);
            (self.inside, self.centre) = (Some(timeline.holder(node, step)), None);
        } else if let Some(body) = body {
            self.show_computation(body);
        } else {
            self.reveal(compilation, node);
        }
    }
}

/// The innermost repeat that a part is or lies in, with all the repeats of its fold.
pub fn repeat_around(tree: &ScopeTree, part: PartId) -> Option<(usize, Vec<PartId>)> {
    tree.path(part).into_iter().rev().find_map(|above| {
        let repeats = tree.instances(tree.fold_of(above)?);
        Some((repeats.iter().position(|&repeat| repeat == above)?, repeats))
    })
}

/// The same part in a later or earlier repeat, as far as that has one.
fn in_other_repeat(tree: &ScopeTree, part: PartId, count: i32) -> Option<PartId> {
    let (index, repeats) = repeat_around(tree, part)?;
    let other = *repeats.get(index.checked_add_signed(count as isize)?)?;
    Some(tree.find(&(tree.key(other) + &tree.key(part)[tree.key(repeats[index]).len()..])))
}
