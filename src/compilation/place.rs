//! Where a node is in the model.

use super::{Compilation, Cursor, GroupBy, Stage};
use crate::program::{Kind, NodeId, Phase, Scope};
use crate::replay::Time;

/// Either text is empty if the files don't state it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// Such as `layer_3/attention`, or an argument's name.
    pub scope: String,
    /// For a node outside every named scope, the part of the model, such as `block 3 › attention`.
    pub part: String,
    pub phase: Phase,
    /// Such as `model.py:29`.
    pub line: String,
    /// The node states no place, as a copy that XLA added doesn't, so this is that of a neighbour.
    pub is_borrowed: bool,
}

/// How many neighbours are asked for their place.
const NEIGHBOURS: usize = 12;

impl Compilation {
    pub fn place(&self, cursor: Cursor, node: NodeId) -> Place {
        let (stage, tree) = (self.stage(cursor.stage), self.parts());
        let mut place = stage.place(node, cursor.step);
        let is_named =
            !Scope::parse(stage.program().op_name(node)).names.is_empty() || place.scope.contains('/');
        if !is_named
            && !matches!(stage.program().kind(node), Kind::Parameter(_))
            && let Some(leaf) = self.part_of(cursor.stage, node)
        {
            let names: Vec<_> =
                tree.location(leaf).into_iter().take(2).map(|part| tree[part].name.as_str()).collect();
            place.part = names.join(" › ");
        }
        place
    }
}

impl Stage {
    /// The place that most of a node's work comes from, or else that of the nearest node that has one.
    fn place(&self, node: NodeId, time: Time) -> Place {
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
            part: String::new(),
        }
    }
}

impl Place {
    /// Equal for the same place in different layers.
    pub fn in_any_layer(&self) -> impl std::hash::Hash {
        (
            [&self.scope, &self.part].map(|name| name.replace(|it: char| it.is_ascii_digit(), "")),
            self.phase,
            &self.line,
        )
    }

    /// Puts `N` for each number in which the same place in another layer differs.
    pub fn generalise(&mut self, other: &Self) {
        for (own, other) in [(&mut self.scope, &other.scope), (&mut self.part, &other.part)] {
            if own != other
                && let Some(general) = generalised(own, other)
            {
                *own = general;
            }
        }
    }
}

fn generalised(mut rest: &str, other: &str) -> Option<String> {
    let mut general = String::new();
    for piece in other.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let is_number = piece[0].is_ascii_digit();
        let length = match is_number {
            true if rest.starts_with('N') => 1,
            true => rest.bytes().take_while(u8::is_ascii_digit).count(),
            false => piece.len(),
        };
        let (own, after) = rest.split_at_checked(length)?;
        general += if is_number && own.as_bytes() != piece { "N" } else { own };
        rest = after;
    }
    Some(general + rest)
}
