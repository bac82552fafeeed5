//! What is open: one compilation, or two and their comparison.

use std::rc::Rc;

use crate::analysis::compare::Comparison;
use crate::compilation::{Compilation, Cursor, Focus};
use crate::lineage::{Both, Side};
use crate::program::{CompId, NodeId};
use crate::report::files;

#[derive(Clone, Debug)]
pub struct Session {
    pub first: Rc<Compilation>,
    pub second: Option<(Rc<Compilation>, Rc<Comparison>)>,
}

/// Compilations are large and never change, so here one equals only itself.
impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        Side::BOTH.into_iter().all(|side| Rc::ptr_eq(self.side(side), other.side(side)))
    }
}

impl Session {
    pub fn new(first: impl Into<Rc<Compilation>>) -> Self {
        Self { first: first.into(), second: None }
    }

    pub fn comparing(first: Rc<Compilation>, second: Rc<Compilation>) -> Self {
        let comparison = Comparison::new(Both { a: &first, b: &second });
        Self { first, second: Some((second, comparison.into())) }
    }

    /// Without a comparison, both sides are the one compilation.
    pub fn side(&self, side: Side) -> &Rc<Compilation> {
        match (side, &self.second) {
            (Side::B, Some((second, _))) => second,
            _ => &self.first,
        }
    }

    pub fn both(&self) -> Both<&Compilation> {
        Both::from_fn(|side| &**self.side(side))
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        self.second.as_ref().map(|(_, comparison)| &**comparison)
    }

    /// What the user has to know before trusting any number, for each side.
    pub fn caveats(&self) -> Vec<String> {
        let mut all = Vec::new();
        for &side in self.sides() {
            let prefix = if self.second.is_some() { format!("{}, ", side.label()) } else { String::new() };
            all.extend(files::caveats(self.side(side)).into_iter().map(|caveat| format!("{prefix}{caveat}")));
        }
        all
    }

    pub fn sides(&self) -> &'static [Side] {
        if self.second.is_some() { &Side::BOTH } else { &[Side::A] }
    }

    /// What on the other side, at `to`, matches a node of one side at `from`.
    pub(super) fn partner(&self, side: Side, from: Cursor, node: NodeId, to: Cursor) -> Option<NodeId> {
        let comparison = self.comparison()?;
        let compared = self.side(side).follow(node, from.stage, comparison.stages[side])?;
        let partner = comparison.partner(side, compared)?;
        self.side(side.other()).follow(partner, comparison.stages[side.other()], to.stage)
    }

    /// The same part or kernel on the other side, as far as that has one.
    pub(super) fn partner_focus(&self, side: Side, focus: Focus) -> Option<Focus> {
        let (own, other) = (self.side(side), self.side(side.other()));
        match focus {
            Focus::Part(part) => Some(Focus::Part(other.parts().find(&own.parts().key(part)))),
            Focus::Kernel(stage, node) => Some(Focus::Kernel(
                other.last().id(),
                self.partner(side, own.end_of(stage), node, other.end())?,
            )),
            Focus::Line(_) => None,
        }
    }

    pub(super) fn partner_computation(
        &self,
        side: Side,
        from: Cursor,
        shown: CompId,
        to: Cursor,
    ) -> Option<CompId> {
        let comparison = self.comparison()?;
        let compared = self.side(side).follow_computation(shown, from.stage, comparison.stages[side])?;
        let partner = comparison.partner_computation(side, compared)?;
        self.side(side.other()).follow_computation(partner, comparison.stages[side.other()], to.stage)
    }
}
