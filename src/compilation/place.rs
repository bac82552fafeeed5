//! Where a node is in the model.

use super::{Compilation, Cursor, GroupBy, Stage};
use crate::program::{Family, Kind, NodeId, Origin, Phase, Scope};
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
        if cursor != self.end_of(cursor.stage) {
            return self.find_place(cursor, node);
        }
        let mut known = self.derived.places.borrow_mut();
        known.entry((cursor.stage, node)).or_insert_with(|| self.find_place(cursor, node)).clone()
    }

    fn find_place(&self, cursor: Cursor, node: NodeId) -> Place {
        let (stage, tree) = (self.stage(cursor.stage), self.parts());
        let mut place = stage.place(node, cursor.step);
        let (_, has_names) = stage.scope(node);
        let is_named = has_names || place.scope.contains('/');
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
    /// An instruction's phase, and whether it is in a named scope. Thousands of kernels share a few op names.
    fn scope(&self, node: NodeId) -> (Phase, bool) {
        let op_name = self.program().instructions[node].origin.op_name;
        *self.derived.scopes.borrow_mut().entry(op_name).or_insert_with(|| {
            let scope = Scope::parse(&self.program().strings[op_name]);
            (scope.phase, !scope.names.is_empty())
        })
    }

    /// The place that most of a node's work comes from, or else that of the nearest node that has one.
    fn place(&self, node: NodeId, time: Time) -> Place {
        let any_origin = || self.program().instructions.iter().any(|it| it.origin != Origin::default());
        if !self.derived.has_origins.get_or_init(any_origin) {
            return Place::default();
        }
        let (timeline, mut nodes, mut next) = (self.timeline(), vec![node], 0);
        while let Some(&near) = nodes.get(next).filter(|_| next <= NEIGHBOURS) {
            let place = self.own_place(near, time);
            if !place.scope.is_empty() || !place.line.is_empty() {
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
        let lines = self.grouping(GroupBy::SourceLine);
        let (scope, line) = (scopes.group_at(timeline, node, time), lines.group_at(timeline, node, time));
        let argument =
            if matches!(program.kind(node), Kind::Parameter(_)) { program.op_name(node) } else { "" };
        Place {
            scope: scope.map_or(argument, |group| &scopes.groups()[group].label).to_owned(),
            phase: self.phase(node, time, scope),
            line: line.map_or("", |group| &lines.groups()[group].label).to_owned(),
            is_borrowed: false,
            part: String::new(),
        }
    }

    /// The pass of a node's product, if it has one. Otherwise it is the latest pass of the ops in its scope, since the
    /// backward pass takes in copies of forward ops, and never the other way round.
    fn phase(&self, node: NodeId, time: Time, scope: Option<usize>) -> Phase {
        let (program, scopes) = (self.program(), self.grouping(GroupBy::Scope));
        let mut best = (false, false, self.scope(node).0);
        self.timeline().for_each_member(node, time, |member| {
            if scopes.group_of(member) == scope {
                let is_product = program.family(member) == Family::Library;
                best = best.max((is_product, program.computes(member), self.scope(member).0));
            }
        });
        best.2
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
