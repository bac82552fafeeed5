//! What the user is looking at. Everything on screen is a function of a [`Session`] and a [`ViewState`].

mod fragment;
mod pane;
mod row;
mod session;
mod steps;

pub use self::fragment::Link;
pub use self::pane::{Extent, Move, Pane, Selection, Walk};
pub use self::row::Row;
pub use self::session::{Session, Subject};
pub use self::steps::StepFilter;
use crate::analysis::compare::Side;

/// All that the URL fragment holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewState {
    /// The second is used in a comparison.
    panes: [Pane; 2],
    /// The side that the inspector shows, and that keys act on.
    pub active: Side,
    pub panel: Panel,
    pub chart: ChartMode,
    pub colouring: Colouring,
    /// The scope or source line that stands out, among the groups of `colouring`.
    pub group: Option<usize>,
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
pub struct ChartMode {
    /// Both times against the step number, and not against each other.
    pub by_step: bool,
    /// The values in the log, and not the running totals.
    pub as_logged: bool,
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

/// Something that the user does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Move(Side, Move),
    Activate(Side),
    ShowPanel(Panel),
    SetChart(ChartMode),
    Colour(Colouring, Option<usize>),
}

impl From<Move> for Action {
    fn from(movement: Move) -> Self {
        Self::Move(Side::A, movement)
    }
}

impl ViewState {
    /// The view that a session opens with: the start of the replay, or a comparison's top difference.
    pub fn opening(session: &Session) -> Self {
        let mut view = Self {
            panes: [Pane::opening(&session.first), Pane::opening(session.subject(Side::B))],
            active: Side::A,
            panel: Panel::default(),
            chart: ChartMode::default(),
            colouring: Colouring::default(),
            group: None,
        };
        if let Some(comparison) = session.comparison() {
            for side in [Side::A, Side::B] {
                view.panes[side as usize].step = session.subject(side).timeline().end();
            }
            if let Some((side, node)) = comparison.focus().filter(|_| comparison.is_related()) {
                view.apply(session, Action::Move(side, Move::Reveal(node)));
            }
            (view.panel, view.colouring) = (Panel::Compare, Colouring::Change);
        }
        view
    }

    pub fn pane(&self, side: Side) -> Pane {
        self.panes[side as usize]
    }

    pub fn apply(&mut self, session: &Session, action: Action) {
        match action {
            Action::Activate(side) => self.active = side,
            Action::ShowPanel(panel) => self.panel = panel,
            Action::SetChart(mode) => self.chart = mode,
            Action::Colour(colouring, group) => (self.colouring, self.group) = (colouring, group),
            Action::Move(side, movement) => {
                self.panes[side as usize].apply(session.subject(side), movement);
                if matches!(movement, Move::Select(Some(_)) | Move::Reveal(_) | Move::Enter(_)) {
                    self.active = side;
                }
                let walked_to = self.pane(side).selection.filter(|_| matches!(movement, Move::Walk(_)));
                let movement = walked_to.map_or(movement, |selection| Move::Select(Some(selection)));
                if let Some(mirrored) = mirrored(session, side, movement) {
                    let other = side.other();
                    self.panes[other as usize].apply(session.subject(other), mirrored);
                }
            }
        }
    }
}

/// What the other side of a comparison does to keep up.
fn mirrored(session: &Session, side: Side, movement: Move) -> Option<Move> {
    let comparison = session.comparison()?;
    match movement {
        Move::Select(Some(Selection::Node(node) | Selection::Edge(node, _))) | Move::Reveal(node) => {
            Some(comparison.partner(side, node).map_or(Move::Select(None), Move::Reveal))
        }
        Move::ShowComputation(computation) => {
            comparison.partner_computation(side, computation).map(Move::ShowComputation)
        }
        Move::Select(None) | Move::SetExtent(_) => Some(movement),
        _ => None,
    }
}
