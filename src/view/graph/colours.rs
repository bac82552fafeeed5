//! What a box's colour means. The theme decides which colour each hue is.

use std::ops::Range;

use super::{DisplayGraph, Key};
use crate::analysis::compare::Change;
use crate::lineage::Side;
use crate::program::{Family, NodeId};
use crate::replay::{NEVER, Time};
use crate::report::compare::change_label;
use crate::view::{Colouring, Session, ViewState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hue {
    Neutral,
    Faint,
    /// One of the theme's hues. The numbers go round.
    Numbered(usize),
}

impl Hue {
    pub fn of_family(family: Family) -> Self {
        match family {
            Family::Input => Self::Neutral,
            Family::Other => Self::Faint,
            Family::Elementwise => Self::Numbered(0),
            Family::Reduction => Self::Numbered(1),
            Family::Reshaping => Self::Numbered(2),
            Family::Indexing => Self::Numbered(3),
            Family::Library => Self::Numbered(4),
            Family::Collective => Self::Numbered(5),
            Family::Control => Self::Numbered(6),
        }
    }

    pub fn of_group(group: Option<usize>) -> Self {
        group.map_or(Self::Neutral, Self::Numbered)
    }

    pub fn of_change(change: Change) -> Self {
        match change {
            Change::Same => Self::Neutral,
            Change::Changed => Self::Numbered(3),
            Change::Split => Self::Numbered(1),
            Change::Merged => Self::Numbered(2),
            Change::OnlyA => Self::Numbered(5),
            Change::OnlyB => Self::Numbered(0),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tint {
    pub hue: Hue,
    /// Fusions are drawn in stronger colour.
    pub is_strong: bool,
    /// Whether the user has picked out a group that the box is not in.
    pub is_dimmed: bool,
    /// The steps at which the box has this tint, and neither comes nor goes.
    pub steps: Range<Time>,
}

impl DisplayGraph {
    pub fn tint(&self, key: Key, step: Time) -> Tint {
        let (timeline, step) = (self.timeline(), self.step_shown(step));
        // A member is coloured as the instruction that it was before it absorbed anything.
        let (node, step) = match key {
            Key::Node(_, node) => (node, step),
            Key::Member(_, node) => (node, 0),
        };
        let (mut hue, mut is_dimmed) = (Hue::of_family(timeline.family(node, step)), false);
        if let Some(by) = self.colouring.grouping() {
            let grouping = self.stage().grouping(by);
            hue = Hue::of_group(grouping.group_at(timeline, node, step));
            is_dimmed = self.group.is_some_and(|group| !grouping.matches(timeline, node, step, group));
        } else if self.colouring == Colouring::Change {
            hue = Hue::of_change(self.change(timeline.holder(node, timeline.end())).unwrap_or(Change::Same));
        }
        match self.is_inside() {
            true => Tint { hue, is_strong: false, is_dimmed, steps: 0..NEVER },
            false => Tint {
                hue,
                is_strong: timeline.is_fusion(node, step),
                is_dimmed,
                steps: timeline.unchanged(node, step),
            },
        }
    }

    fn change(&self, node: NodeId) -> Option<Change> {
        self.session.comparison()?.change(self.side, self.contents.stage, node)
    }

    /// What the colour says in words, where the card doesn't say it already.
    pub(super) fn change_label(&self, node: NodeId) -> Option<&'static str> {
        match self.change(node) {
            Some(change) if self.colouring == Colouring::Change && change != Change::Same => {
                Some(change_label(change))
            }
            _ => None,
        }
    }
}

/// The hues of one side's graph that need explaining. Groups are listed in their own panel.
pub fn legend(session: &Session, view: &ViewState, side: Side) -> Vec<(&'static str, Hue)> {
    let pane = view.pane(side);
    if view.colouring == Colouring::Change {
        let elsewhere = if side == Side::A { Change::OnlyB } else { Change::OnlyA };
        let changes = Change::ALL.into_iter().filter(|&change| change != elsewhere);
        return changes.map(|change| (change_label(change), Hue::of_change(change))).collect();
    }
    let level = pane.level(session.side(side));
    if view.colouring != Colouring::Family && side == view.active && level.is_none() {
        return Vec::new();
    }
    let (compilation, program) = (session.side(side), pane.stage(session.side(side)).program());
    let (program, nodes) = match level {
        Some(part) => (compilation.first().program(), compilation.parts().nodes(part)),
        None => (program, pane.computation.map_or(&[][..], |id| &program.computations[id].instructions)),
    };
    let has = |&family: &Family| {
        (level.is_none() || family != Family::Input)
            && nodes.iter().any(|&node| program.family(node) == family)
    };
    Family::ALL.into_iter().filter(has).map(|family| (family.label(), Hue::of_family(family))).collect()
}
