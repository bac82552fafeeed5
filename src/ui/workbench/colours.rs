//! What the graph's colours stand for.

use std::rc::Rc;

use crate::analysis::compare::Side;
use crate::analysis::why::scopes::{By, Grouping};
use crate::picture::graph::Tints;
use crate::view::{Colouring, Session, ViewState};

/// By side, the groups that the view last asked for. They take too long to work out for each render.
#[derive(Default)]
pub struct Colours([Option<(Colouring, Rc<Grouping>)>; 2]);

impl Colours {
    pub fn prepare(&mut self, session: &Session, view: &ViewState) {
        let by = match view.colouring {
            Colouring::Scope => By::Scope,
            Colouring::SourceLine => By::SourceLine,
            Colouring::Family | Colouring::Change => return,
        };
        let grouping = &mut self.0[view.active as usize];
        if grouping.as_ref().is_none_or(|(known, _)| *known != view.colouring) {
            *grouping =
                Some((view.colouring, Grouping::new(session.subject(view.active).timeline(), by).into()));
        }
    }

    pub fn tints(&self, session: &Session, view: &ViewState, side: Side) -> Tints {
        match (view.colouring, &self.0[side as usize], &session.second) {
            (Colouring::Change, _, Some((_, comparison))) => Tints::Change(comparison.clone(), side),
            (colouring, Some((known, grouping)), _) if colouring == *known && side == view.active => {
                Tints::Groups(grouping.clone(), view.group)
            }
            _ => Tints::Family,
        }
    }
}
