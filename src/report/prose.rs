//! Sentences with links, which the page and the command line both show.

use std::fmt;

use crate::compilation::{Cursor, Focus};
use crate::lineage::Side;
use crate::program::NodeId;
use crate::replay::{Time, Timeline};

/// Text in pieces. Build it by chaining: `Prose::new("fused ").node(timeline, producer, time)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    /// Words that lead somewhere: on a side of a comparison, or else on the one that is shown.
    Link(String, Target, Option<Side>),
    /// Text from the file that is no link: an opcode, a shape, or XLA's own words.
    Code(String),
    /// Marks what comes before it as inferred, and not logged.
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A node, and a place at which it is what the words say.
    Node(Cursor, NodeId),
    /// From a producer to a user.
    Edge(NodeId, NodeId),
    Step(Time),
    Focus(Focus),
    /// The moment of the schedule at which the most memory is live.
    MemoryPeak,
}

impl Prose {
    pub fn new(text: impl Into<String>) -> Self {
        Self::default().text(text)
    }

    fn with(mut self, piece: Piece) -> Self {
        self.0.push(piece);
        self
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        let text = text.into();
        if text.is_empty() { self } else { self.with(Piece::Text(text)) }
    }

    pub fn code(self, text: impl Into<String>) -> Self {
        self.with(Piece::Code(text.into()))
    }

    /// A link to a node, under the name that it has at `time`.
    pub fn node(self, timeline: &Timeline, node: NodeId, time: Time) -> Self {
        let cursor = Cursor { stage: timeline.stage, step: timeline.last_seen(node, time) };
        self.with(Piece::Link(timeline.name(node, time).to_owned(), Target::Node(cursor, node), None))
    }

    /// `a, b, c and 4 more`, with at most `most` names.
    pub fn nodes(mut self, timeline: &Timeline, nodes: &[NodeId], time: Time, most: usize) -> Self {
        let shown = nodes.len().min(most);
        for (index, &node) in nodes[..shown].iter().enumerate() {
            self = self.text(separator(index, nodes.len())).node(timeline, node, time);
        }
        match nodes.len() - shown {
            0 => self,
            rest => self.text(format!(" and {} more", crate::units::count(rest))),
        }
    }

    pub fn edge(self, words: impl Into<String>, producer: NodeId, user: NodeId) -> Self {
        self.with(Piece::Link(words.into(), Target::Edge(producer, user), None))
    }

    pub fn step(self, words: impl Into<String>, step: Time) -> Self {
        self.with(Piece::Link(words.into(), Target::Step(step), None))
    }

    pub fn link(self, words: impl Into<String>, target: Target) -> Self {
        self.with(Piece::Link(words.into(), target, None))
    }

    pub fn inferred(self) -> Self {
        self.with(Piece::Inferred)
    }

    /// Makes the links lead to one side of a comparison.
    pub fn on_side(mut self, side: Side) -> Self {
        for piece in &mut self.0 {
            if let Piece::Link(_, _, own) = piece {
                *own = Some(side);
            }
        }
        self
    }

    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}

/// What comes before an item in `a, b and c`.
pub(super) fn separator(index: usize, count: usize) -> &'static str {
    match index {
        0 => "",
        _ if index + 1 == count => " and ",
        _ => ", ",
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) | Piece::Link(text, ..) | Piece::Code(text) => out.write_str(text),
            Piece::Inferred => out.write_str(" (inferred)"),
        })
    }
}
