//! The boxes and edges to draw. This is all that `picture::graph` knows about a program.
//!
//! A [`DisplayGraph`] answers for any step in its span, and works out a box's text and colour only when it is asked.
//! A graph of 35,000 boxes therefore costs no more to draw than the few that are on screen.

mod card;
mod colours;
mod contents;
mod display;
mod members;
mod regions;

use std::rc::Rc;

pub use self::card::{Card, OPEN, Tone};
pub use self::colours::{Hue, Tint, legend};
pub use self::contents::{Boxes, Contents};
pub use self::display::{Display, Transition};
use self::members::Members;
pub use self::regions::Region;
use super::{Colouring, Session, ViewState};
use crate::compilation::Stage;
use crate::layout::{self, Chip};
use crate::lineage::Side;
use crate::program::{Kind, NodeId, Role};
use crate::replay::{StageId, Time, Timeline};
use crate::report::describe;

/// What a box stands for. A box keeps its key from one layout to the next, so that it can move there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Node(StageId, NodeId),
    /// A copy of an instruction inside a fusion. Copies are numbered from the root, which holds as the fusion grows.
    Member(u32, NodeId),
}

impl Key {
    pub fn node(self) -> NodeId {
        let (Self::Node(_, node) | Self::Member(_, node)) = self;
        node
    }

    /// Whether this is the other box, or a copy of the instruction that the other stands for.
    pub fn shows(self, other: Self) -> bool {
        self == other || matches!(self, Self::Member(..)) && self.node() == other.node()
    }
}

/// An edge into a box.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// This may be a box that the graph leaves out.
    pub from: Key,
    pub kind: EdgeKind,
    pub label: Option<&'static str>,
}

/// What flows along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Data,
    /// Only an order of execution.
    Token,
    /// The content of a global.
    State,
}

#[derive(Clone)]
pub struct DisplayGraph {
    pub contents: Contents,
    session: Session,
    side: Side,
    colouring: Colouring,
    /// The group of the colouring that stands out.
    group: Option<usize>,
    /// Empty unless the contents are the inside of a fusion.
    members: Rc<Members>,
}

impl DisplayGraph {
    fn new(session: &Session, view: &ViewState, side: Side, contents: Contents) -> Self {
        let members = match contents.boxes {
            Boxes::Members(fusion) => {
                Members::of(session.side(side).stage(contents.stage).timeline(), fusion, contents.from)
            }
            _ => Members::default(),
        };
        let is_active = side == view.active;
        Self {
            contents,
            session: session.clone(),
            side,
            // Each side numbers its groups in its own way, so one legend could not serve both.
            colouring: if is_active || view.colouring == Colouring::Change {
                view.colouring
            } else {
                Colouring::Family
            },
            group: view.group,
            members: members.into(),
        }
    }

    fn stage(&self) -> &Stage {
        self.session.side(self.side).stage(self.contents.stage)
    }

    fn timeline(&self) -> &Timeline {
        self.stage().timeline()
    }

    fn key(&self, node: NodeId) -> Key {
        Key::Node(self.contents.stage, node)
    }

    fn is_inside(&self) -> bool {
        matches!(self.contents.boxes, Boxes::Members(_))
    }

    fn is_shown(&self, node: NodeId) -> bool {
        self.contents.housekeeping || self.timeline().program.annotations.role(node) != Role::Housekeeping
    }

    /// Whether the other graph gives each box the same colour.
    pub fn has_colours_of(&self, other: &Self) -> bool {
        (&self.session, self.colouring, self.group) == (&other.session, other.colouring, other.group)
    }

    /// The boxes that exist at the start of the span, in the compiler's order.
    pub fn keys(&self) -> Vec<Key> {
        let nodes = match &self.contents.boxes {
            Boxes::None => Vec::new(),
            Boxes::Whole(computation) => self.timeline().nodes(*computation, self.contents.from).collect(),
            Boxes::Some(_, nodes) => nodes.clone(),
            Boxes::Focus(_, nodes) => {
                let nodes =
                    nodes.iter().copied().filter(|&node| self.timeline().exists(node, self.contents.from));
                contents::with_constants(self.timeline(), nodes.collect(), self.contents.from)
            }
            Boxes::Members(_) => return self.members.keys.clone(),
        };
        nodes.into_iter().filter(|&node| self.is_shown(node)).map(|node| self.key(node)).collect()
    }

    /// What to lay out. `slot` gives a box's place in `keys`.
    pub fn outline(&self, keys: &[Key], slot: &dyn Fn(Key) -> Option<u32>) -> layout::Graph {
        let (timeline, contents) = (self.timeline(), &self.contents);
        let mut graph = layout::Graph {
            nodes: keys.iter().map(|&key| self.chip(key)).collect(),
            most_abreast: contents.most_abreast,
            is_seen_at_once: contents.is_focus(),
            ..layout::Graph::default()
        };
        // An inherited edge stands for a path that was there before, so it points down already. Only multi-output
        // fusion joins former siblings, and in a part of a computation that path can be out of the picture.
        let needs_later_edges = !matches!(contents.boxes, Boxes::Whole(_))
            || keys.iter().any(|key| timeline.output_of(key.node()).is_some());
        for (&key, consumer) in keys.iter().zip(0..) {
            if self.is_inside() {
                let producers = self.members.operands(key).iter().filter_map(|&it| slot(it));
                graph.edges.extend(producers.map(|producer| (producer, consumer)));
                continue;
            }
            for link in timeline.operand_links(key.node()) {
                let edge = slot(self.key(link.node)).map(|producer| (producer, consumer));
                if link.exists_at(contents.from) {
                    graph.edges.extend(edge);
                } else if needs_later_edges && contents.from < link.from && link.from <= contents.until {
                    graph.later_edges.extend(edge);
                }
            }
        }
        graph
    }

    fn chip(&self, key: Key) -> Chip {
        let (program, node) = (&self.timeline().program, key.node());
        let is_fusion_input = self.is_inside() && matches!(key, Key::Node(..));
        if program.is_scalar_constant(node) {
            Chip::Always
        } else if is_fusion_input || matches!(program.instructions[node].kind, Kind::Parameter(_)) {
            Chip::WhenFar
        } else {
            Chip::Never
        }
    }

    pub fn exists(&self, key: Key, step: Time) -> bool {
        self.is_inside() || self.timeline().exists(key.node(), step)
    }

    pub fn operands(&self, key: Key, step: Time) -> Vec<Edge> {
        let (timeline, consumer) = (self.timeline(), key.node());
        let producers = match self.is_inside() {
            true => self.members.operands(key).to_vec(),
            false => self.shown(timeline.operands(consumer, step)),
        };
        let edge = |from: Key| {
            let label = describe::edge_label(timeline, from.node(), consumer);
            Edge { from, kind: edge_kind(timeline, from.node(), consumer), label }
        };
        producers.into_iter().map(edge).collect()
    }

    pub fn users(&self, key: Key, step: Time) -> Vec<Key> {
        match self.is_inside() {
            true => self.members.users(key).to_vec(),
            false => self.shown(self.timeline().users(key.node(), step)),
        }
    }

    fn shown(&self, nodes: impl Iterator<Item = NodeId>) -> Vec<Key> {
        nodes.filter(|&node| self.is_shown(node)).map(|node| self.key(node)).collect()
    }

    /// The inside of a fusion is shown as it was at its last change, whatever the step.
    fn step_shown(&self, step: Time) -> Time {
        if self.is_inside() { self.contents.from } else { step }
    }
}

fn edge_kind(timeline: &Timeline, producer: NodeId, consumer: NodeId) -> EdgeKind {
    let program = &timeline.program;
    let is_state = |node| matches!(program.annotations.role(node), Role::State(_));
    let is_token = |node| program.shape(node).bits() == Some(0);
    if is_state(producer) || is_state(consumer) {
        EdgeKind::State
    } else if is_token(producer)
        || program.instructions[consumer].kind == Kind::GetTupleElement && is_token(consumer)
    {
        EdgeKind::Token
    } else {
        EdgeKind::Data
    }
}
