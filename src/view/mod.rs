//! What is open and what is shown. Everything on screen is a function of a [`State`], which only
//! [`State::update`] changes. The part of it that says what is shown is a [`ViewState`], and a link holds all of that.

pub mod chart;
mod examples;
mod fragment;
pub mod graph;
pub mod measured;
pub mod model;
mod moves;
mod pane;
pub mod ribbon;
mod session;
mod state;
mod steps;
mod walk;

use std::collections::BTreeMap;

use self::chart::{ChartBox, ChartMode};
pub use self::examples::{EXAMPLES, Example};
pub use self::fragment::Link;
pub use self::moves::{Move, Walk, repeat_around};
pub use self::pane::{Extent, Pane, Selection};
pub use self::session::Session;
pub use self::state::*;
pub use self::steps::{Row, StepFilter};
use crate::compilation::{Compilation, Cursor, GroupBy};
use crate::lineage::{Both, Side};
use crate::report::{Order, Target};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewState {
    /// The second is used in a comparison.
    panes: Both<Pane>,
    /// The side that the inspector shows, and that keys act on.
    pub active: Side,
    pub tab: Tab,
    pub panel: Panel,
    /// The moment of the schedule that the memory view is at. Otherwise it is at the peak.
    pub moment: Option<u32>,
    pub chart: ChartMode,
    /// Whether the chart shows a profile's kernels, and not the pass's updates.
    pub is_chart_measured: bool,
    pub filter: StepFilter,
    pub colouring: Colouring,
    /// The scope or source line that stands out, among the groups of `colouring`.
    pub group: Option<usize>,
    /// How the user has sorted tables, by their keys.
    pub orders: BTreeMap<String, Order>,
}

/// What is in the centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Graph,
    Kernels,
    Memory,
    Findings,
}

/// What is beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    Inspect,
    Queue,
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
    ShowTab(Tab),
    ShowPanel(Panel),
    ShowMemory(Option<u32>),
    ShowMeasuredChart,
    SetChart(ChartMode),
    SetBox(Option<ChartBox>),
    FilterSteps(String),
    ListSingleSteps(bool),
    Colour(Colouring, Option<usize>),
    Sort(String, Order),
    /// Undoes one thing: the chart's box, the way down into a fusion, a loop or a part, or the selection.
    Escape,
}

impl Action {
    /// What a link in a report does.
    pub fn follow(target: Target, side: Option<Side>) -> Self {
        let movement = match target {
            Target::Node(cursor, node) => Move::Reveal(cursor, node),
            Target::Edge(producer, user) => Move::Select(Some(Selection::Edge(producer, user))),
            Target::Step(step) => Move::Seek(step),
            Target::Focus(focus) => Move::Focus(Some(focus)),
            Target::MemoryPeak => return Self::ShowMemory(None),
        };
        side.map_or(Self::Move(movement), |side| Self::MoveSide(side, movement))
    }
}

impl ViewState {
    /// The view that a session opens with: the start of the replay, or the end of a comparison. A comparison
    /// that is too small for the model view opens at its top difference.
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
        if let Some((side, node)) = comparison.top_difference()
            && view.panes[side].level(session.side(side)).is_none()
        {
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

    /// The files besides the first that a side's view is made from.
    fn companions_in_use<'a>(&self, compilation: &'a Compilation, side: Side) -> Vec<&'a str> {
        let pane = self.panes[side];
        let has_model = pane.chosen_extent == Some(Extent::Model) || pane.focus.is_some();
        let is_about_last = has_model || self.tab != Tab::Graph || self.is_chart_measured;
        let shown =
            if is_about_last { compilation.end() } else { pane.cursor.max(compilation.end_of_pass()) };
        let mut files = Vec::from_iter(compilation.before_file.as_deref().filter(|_| has_model));
        files.extend(
            compilation.stages().skip(1).filter(|it| it.id() <= shown.stage).map(|it| it.file.as_str()),
        );
        if self.tab == Tab::Memory {
            files.extend(compilation.allocated.as_ref().map(|it| it.file.as_str()));
        }
        if is_about_last {
            files.extend(compilation.measurement.as_ref().map(|it| it.file.as_str()));
        }
        files
    }

    /// A profile's chart is shown if the user chose it, or if there is no other.
    pub fn shows_measured_chart(&self, session: &Session) -> bool {
        let compilation = session.side(self.active);
        compilation.measurement.is_some()
            && (self.is_chart_measured || compilation.first().timeline().end() == 0)
    }

    pub fn apply(&mut self, session: &Session, action: Action) {
        match action {
            Action::MoveSide(side, movement) => self.move_side(session, side, movement),
            Action::Move(movement) => self.move_side(session, self.active, movement),
            Action::Activate(side) => self.active = side,
            Action::ShowTab(tab) => self.tab = tab,
            Action::ShowPanel(panel) => self.panel = panel,
            Action::ShowMemory(moment) => (self.tab, self.moment) = (Tab::Memory, moment),
            Action::ShowMeasuredChart => self.is_chart_measured = true,
            Action::SetChart(mode) => (self.chart, self.is_chart_measured) = (mode, false),
            Action::SetBox(boxed) => self.filter.boxed = boxed,
            Action::FilterSteps(text) => self.filter.text = text,
            Action::ListSingleSteps(single_steps) => self.filter.single_steps = single_steps,
            Action::Colour(colouring, group) => (self.colouring, self.group) = (colouring, group),
            Action::Sort(table, order) => {
                self.orders.insert(table, order);
            }
            Action::Escape if self.filter.boxed.is_some() => self.filter.boxed = None,
            Action::Escape
                if self.tab == Tab::Graph && self.active_pane().can_leave(session.side(self.active)) =>
            {
                self.move_side(session, self.active, Move::Leave)
            }
            Action::Escape => self.move_side(session, self.active, Move::Select(None)),
        }
    }

    /// Moves one side, and has the other side of a comparison keep up.
    fn move_side(&mut self, session: &Session, side: Side, movement: Move) {
        self.active = side;
        self.panes[side].apply(session.side(side), movement);
        match movement {
            // A table stays while its rows are inspected.
            Move::Select(_) | Move::Reveal(..) if self.tab != Tab::Graph => self.panel = Panel::Inspect,
            _ => self.tab = Tab::Graph,
        }
        let (pane, other) = (self.panes[side], self.panes[side.other()]);
        let mirrored = match movement {
            _ if session.second.is_none() => None,
            Move::Focus(_) | Move::Watch(_) | Move::ByRepeats(_) | Move::Leave
                if pane.chosen_extent == Some(Extent::Model) =>
            {
                Some(Move::Focus(pane.focus.and_then(|focus| session.partner_focus(side, focus))))
            }
            Move::Select(_) | Move::Reveal(..) | Move::Find(..) | Move::Walk(_) => {
                let partner = pane
                    .selected_node()
                    .and_then(|node| session.partner(side, pane.cursor, node, other.cursor));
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
