//! Where a node is in the model.

use super::{GroupBy, Stage};
use crate::program::{Kind, NodeId, Phase, Scope};
use crate::replay::Time;

/// Either text is empty if the files don't state it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// Such as `layer_3/attention`, or an argument's name.
    pub scope: String,
    pub phase: Phase,
    /// Such as `model.py:29`.
    pub line: String,
    /// The node states no place, as a copy that XLA added doesn't, so this is that of a neighbour.
    pub is_borrowed: bool,
}

/// How many neighbours are asked for their place.
const NEIGHBOURS: usize = 12;

impl Stage {
    /// The place that most of a node's work comes from, or else that of the nearest node that has one.
    pub fn place(&self, node: NodeId, time: Time) -> Place {
        let (timeline, mut nodes, mut next) = (self.timeline(), vec![node], 0);
        while let Some(&near) = nodes.get(next).filter(|_| next <= NEIGHBOURS) {
            let place = self.own_place(near, time);
            if !place.scope.is_empty()
                || !place.line.is_empty()
                || self.grouping(GroupBy::Scope).groups().is_empty()
            {
                return Place { is_borrowed: near != node, ..place };
            }
            // A tuple has all of a loop's values as its neighbours.
            if near == node || !matches!(self.program().kind(near), Kind::Tuple | Kind::Parameter(_)) {
                nodes.extend(timeline.users(near, time).take(2).chain(timeline.operands(near, time).take(2)));
            }
            next += 1;
        }
        Place::default()
    }

    fn own_place(&self, node: NodeId, time: Time) -> Place {
        let (timeline, program, scopes) = (self.timeline(), self.program(), self.grouping(GroupBy::Scope));
        let (scope, lines) = (scopes.group_at(timeline, node, time), self.grouping(GroupBy::SourceLine));
        let mut heaviest = node;
        timeline.for_each_member(node, time, |member| {
            let rank = |it| {
                (scopes.group_of(it) == scope, lines.group_of(it).is_some(), program.family(it).weight())
            };
            if rank(member) > rank(heaviest)
                || program.fusion_body(heaviest).is_some() && rank(member) == rank(heaviest)
            {
                heaviest = member;
            }
        });
        let argument =
            if matches!(program.kind(node), Kind::Parameter(_)) { program.op_name(node) } else { "" };
        Place {
            scope: scope.map_or(argument, |group| &scopes.groups()[group].label).to_owned(),
            phase: Scope::parse(program.op_name(heaviest)).phase,
            line: lines.group_of(heaviest).map_or("", |group| &lines.groups()[group].label).to_owned(),
            is_borrowed: false,
        }
    }
}

impl Place {
    /// Equal for the same place in different layers.
    pub fn in_any_layer(&self) -> impl std::hash::Hash {
        (self.scope.replace(|it: char| it.is_ascii_digit(), ""), self.phase, &self.line)
    }

    /// Puts `N` for each number in which the same place in another layer differs.
    pub fn generalise(&mut self, other: &Self) {
        let pieces = |scope: &str| -> Vec<String> {
            let chunks = scope.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            chunks.map(|chunk| String::from_utf8_lossy(chunk).into_owned()).collect()
        };
        if self.scope == other.scope {
            return;
        }
        let (mut rest, mut general) = (self.scope.as_str(), String::new());
        for piece in pieces(&other.scope) {
            let is_number = piece.starts_with(|it: char| it.is_ascii_digit());
            let length = match is_number {
                true if rest.starts_with('N') => 1,
                true => rest.len() - rest.trim_start_matches(|it: char| it.is_ascii_digit()).len(),
                false => piece.len(),
            };
            let Some((own, after)) = rest.split_at_checked(length) else { return };
            general += if is_number && own != piece { "N" } else { own };
            rest = after;
        }
        self.scope = general + rest;
    }
}
