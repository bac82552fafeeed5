//! Sentences with links, which the page and the command line both show.

use std::fmt;

use crate::program::NodeId;
use crate::replay::{Time, Timeline};

/// Text in pieces. Build it by chaining: `Prose::new("fused ").node(timeline, producer, time)`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    /// A name that selects its node.
    Node(String, NodeId),
    /// Words that select the edge from a producer to a user.
    Edge(String, NodeId, NodeId),
    /// Words that lead to a step.
    Step(String, Time),
    /// The same two, in the second program of a comparison.
    OtherNode(String, NodeId),
    OtherStep(String, Time),
    /// Text from the file that is no link: an opcode, a shape, or XLA's own words.
    Code(String),
    /// Marks what comes before it as inferred, and not logged.
    Inferred,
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
        self.with(Piece::Text(text.into()))
    }

    pub fn code(self, text: impl Into<String>) -> Self {
        self.with(Piece::Code(text.into()))
    }

    /// A link to a node, under the name that it has at `time`.
    pub fn node(self, timeline: &Timeline, node: NodeId, time: Time) -> Self {
        self.with(Piece::Node(timeline.name(node, time).to_owned(), node))
    }

    /// `a, b, c and 4 more`, with at most `most` names.
    pub fn nodes(mut self, timeline: &Timeline, nodes: &[NodeId], time: Time, most: usize) -> Self {
        let shown = nodes.len().min(most);
        for (index, &node) in nodes[..shown].iter().enumerate() {
            if index > 0 {
                self = self.text(if index + 1 == nodes.len() { " and " } else { ", " });
            }
            self = self.node(timeline, node, time);
        }
        match nodes.len() - shown {
            0 => self,
            rest => self.text(format!(" and {} more", crate::units::count(rest))),
        }
    }

    pub fn edge(self, words: impl Into<String>, producer: NodeId, user: NodeId) -> Self {
        self.with(Piece::Edge(words.into(), producer, user))
    }

    pub fn step(self, words: impl Into<String>, step: Time) -> Self {
        self.with(Piece::Step(words.into(), step))
    }

    pub fn inferred(self) -> Self {
        self.with(Piece::Inferred)
    }

    /// Makes the links lead into the second program of a comparison.
    pub fn on_other_side(self) -> Self {
        let moved = |piece| match piece {
            Piece::Node(name, node) => Piece::OtherNode(name, node),
            Piece::Step(words, step) => Piece::OtherStep(words, step),
            other => other,
        };
        Self(self.0.into_iter().map(moved).collect())
    }

    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text)
            | Piece::OtherNode(text, _)
            | Piece::OtherStep(text, _)
            | Piece::Node(text, _)
            | Piece::Edge(text, ..)
            | Piece::Step(text, _)
            | Piece::Code(text) => out.write_str(text),
            Piece::Inferred => out.write_str(" (inferred)"),
        })
    }
}
