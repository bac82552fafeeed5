//! What is open and what is shown. Everything on screen is a function of a [`State`], which only
//! [`State::update`] changes. The part of it that says what is shown is a [`ViewState`], and a link holds all of that.

pub mod chart;
mod examples;
mod fragment;
pub mod graph;
mod pane;
mod session;
mod state;
mod steps;

use std::collections::BTreeMap;

use self::chart::{ChartBox, ChartMode};
pub use self::examples::{EXAMPLES, Example};
pub use self::fragment::Link;
pub use self::pane::{Extent, Move, Pane, Selection, Walk};
pub use self::session::Session;
pub use self::state::*;
pub use self::steps::{Row, StepFilter};
use crate::compilation::{Cursor, GroupBy};
use crate::lineage::{Both, Side};
use crate::report::{Order, Target};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewState {
    /// The second is used in a comparison.
    panes: Both<Pane>,
    /// The side that the inspector shows, and that keys act on.
    pub active: Side,
    pub panel: Panel,
    pub chart: ChartMode,
    pub filter: StepFilter,
    pub colouring: Colouring,
    /// The scope or source line that stands out, among the groups of `colouring`.
    pub group: Option<usize>,
    /// How the user has sorted tables, by their keys.
    pub orders: BTreeMap<String, Order>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    Inspect,
    Queue,
    Findings,
    Source,
    Compare,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Family,
    Scope,
    SourceLine,
    /// How a comparison sorted the node.
    Change,
}

impl Colouring {
    pub fn grouping(self) -> Option<GroupBy> {
        match self {
            Self::Scope => Some(GroupBy::Scope),
            Self::SourceLine => Some(GroupBy::SourceLine),
            Self::Family | Self::Change => None,
        }
    }
}

/// Something that the user does to the view.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A move of one side, which becomes the active one.
    MoveSide(Side, Move),
    /// A move of the active side.
    Move(Move),
    Activate(Side),
    ShowPanel(Panel),
    SetChart(ChartMode),
    SetBox(Option<ChartBox>),
    FilterSteps(String),
    ListSingleSteps(bool),
    Colour(Colouring, Option<usize>),
    Sort(String, Order),
    /// Undoes one thing: the chart's box, the selection, or the way into a fusion.
    Escape,
}

impl Action {
    /// What a link in a report does.
    pub fn follow(target: Target, side: Option<Side>) -> Self {
        let movement = match target {
            Target::Node(cursor, node) => Move::Reveal(cursor, node),
            Target::Edge(producer, user) => Move::Select(Some(Selection::Edge(producer, user))),
            Target::Step(step) => Move::Seek(step),
        };
        side.map_or(Self::Move(movement), |side| Self::MoveSide(side, movement))
    }
}

impl ViewState {
    /// The view that a session opens with: the start of the replay, or a comparison's top difference.
    pub fn opening(session: &Session) -> Self {
        let mut view =
            Self { panes: Both::from_fn(|side| Pane::opening(session.side(side))), ..Self::default() };
        let Some(comparison) = session.comparison() else { return view };
        let end = |side| session.side(side).end_of(comparison.stages[side]);
        for side in Side::BOTH {
            let computation = view.panes[side].computation;
            view.panes[side].go_to(session.side(side), end(side));
            if end(side).stage == Cursor::default().stage {
                view.panes[side].computation = computation;
            }
        }
        if let Some((side, node)) = comparison.top_difference() {
            view.apply(session, Action::MoveSide(side, Move::Reveal(end(side), node)));
        }
        Self { panel: Panel::Compare, colouring: Colouring::Change, ..view }
    }

    pub fn pane(&self, side: Side) -> Pane {
        self.panes[side]
    }

    pub fn active_pane(&self) -> Pane {
        self.panes[self.active]
    }

    pub fn apply(&mut self, session: &Session, action: Action) {
        match action {
            Action::MoveSide(side, movement) => self.move_side(session, side, movement),
            Action::Move(movement) => self.move_side(session, self.active, movement),
            Action::Activate(side) => self.active = side,
            Action::ShowPanel(panel) => self.panel = panel,
            Action::SetChart(mode) => self.chart = mode,
            Action::SetBox(boxed) => self.filter.boxed = boxed,
            Action::FilterSteps(text) => self.filter.text = text,
            Action::ListSingleSteps(single_steps) => self.filter.single_steps = single_steps,
            Action::Colour(colouring, group) => (self.colouring, self.group) = (colouring, group),
            Action::Sort(table, order) => {
                self.orders.insert(table, order);
            }
            Action::Escape if self.filter.boxed.is_some() => self.filter.boxed = None,
            Action::Escape if self.active_pane().inside.is_some() => {
                self.move_side(session, self.active, Move::Leave)
            }
            Action::Escape => self.move_side(session, self.active, Move::Select(None)),
        }
    }

    /// Moves one side, and has the other side of a comparison keep up.
    fn move_side(&mut self, session: &Session, side: Side, movement: Move) {
        self.active = side;
        self.panes[side].apply(session.side(side), movement);
        let (pane, other) = (self.panes[side], self.panes[side.other()]);
        let mirrored = match movement {
            _ if session.second.is_none() => None,
            Move::Select(_) | Move::Reveal(..) | Move::Find(..) | Move::Walk(_) => {
                let partner =
                    pane.selection.and_then(|it| session.partner(side, pane.cursor, it.node(), other.cursor));
                Some(partner.map_or(Move::Select(None), |partner| Move::Reveal(other.cursor, partner)))
            }
            Move::ShowComputation(computation) => session
                .partner_computation(side, pane.cursor, computation, other.cursor)
                .map(Move::ShowComputation),
            Move::SetExtent(_) => Some(movement),
            _ => None,
        };
        if let Some(mirrored) = mirrored {
            self.panes[side.other()].apply(session.side(side.other()), mirrored);
        }
    }
}
