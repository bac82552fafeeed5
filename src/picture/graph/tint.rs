//! What a node's colour means.

use std::rc::Rc;

use crate::analysis::compare::{Change, Comparison, Side};
use crate::analysis::why::scopes::Grouping;
use crate::picture::{Colour, Theme};
use crate::program::{Family, NodeId};
use crate::replay::{Time, Timeline};

#[derive(Clone, Default)]
pub enum Tints {
    #[default]
    Family,
    /// By scope or source line, perhaps with one group picked out.
    Groups(Rc<Grouping>, Option<usize>),
    Change(Rc<Comparison>, Side),
}

impl PartialEq for Tints {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Family, Self::Family) => true,
            (Self::Groups(a, group), Self::Groups(b, other_group)) => {
                Rc::ptr_eq(a, b) && group == other_group
            }
            (Self::Change(a, side), Self::Change(b, other_side)) => Rc::ptr_eq(a, b) && side == other_side,
            _ => false,
        }
    }
}

/// Everything about a graph's appearance that is not its content.
#[derive(Clone, PartialEq)]
pub struct Look {
    pub theme: &'static Theme,
    pub tints: Tints,
}

impl Look {
    pub fn plain(theme: &'static Theme) -> Self {
        Self { theme, tints: Tints::Family }
    }

    /// A node's colour, and whether a filter dims it. Without a time, it is the instruction on its own.
    pub(super) fn tint(&self, timeline: &Timeline, node: NodeId, time: Option<Time>) -> (Colour, bool) {
        match &self.tints {
            Tints::Family => {
                let family = time
                    .map_or(timeline.program.instructions[node].family, |time| timeline.family(node, time));
                (self.theme.family(family), false)
            }
            Tints::Groups(grouping, picked) => {
                let group =
                    time.map_or(grouping.group_of(node), |time| grouping.group_at(timeline, node, time));
                let is_dimmed =
                    picked.is_some_and(|picked| !grouping.matches(timeline, node, time.unwrap_or(0), picked));
                (self.group_colour(group), is_dimmed)
            }
            Tints::Change(comparison, side) => {
                let change = comparison.change(*side, timeline.holder(node, timeline.end()));
                (self.change_colour(change.unwrap_or(Change::Same)), false)
            }
        }
    }

    /// What the colour says in words, where the card doesn't say it already.
    pub(super) fn tag(&self, node: NodeId) -> Option<&'static str> {
        let Tints::Change(comparison, side) = &self.tints else { return None };
        comparison.change(*side, node).filter(|&change| change != Change::Same).map(Change::label)
    }

    /// Groups are ranked, and the hues go round.
    pub fn group_colour(&self, group: Option<usize>) -> Colour {
        group.map_or(self.theme.neutral, |group| self.theme.hues[group % self.theme.hues.len()])
    }

    fn change_colour(&self, change: Change) -> Colour {
        match change {
            Change::Same => self.theme.neutral,
            Change::Changed => self.theme.hues[3],
            Change::Split => self.theme.hues[1],
            Change::Merged => self.theme.hues[2],
            Change::OnlyA => self.theme.hues[5],
            Change::OnlyB => self.theme.hues[0],
        }
    }

    /// The colours to explain, given the families that the graph has. Groups are listed in their own panel.
    pub fn legend(&self, families: &[Family]) -> Vec<(&'static str, Colour)> {
        match self.tints {
            Tints::Family => {
                families.iter().map(|&family| (family.label(), self.theme.family(family))).collect()
            }
            Tints::Change(_, side) => {
                let elsewhere = if side == Side::A { Change::OnlyB } else { Change::OnlyA };
                Change::ALL
                    .into_iter()
                    .filter(|&it| it != elsewhere)
                    .map(|it| (it.label(), self.change_colour(it)))
                    .collect()
            }
            Tints::Groups(..) => Vec::new(),
        }
    }
}
