//! A layout, and what each of its boxes stands for.

use foldhash::HashMap;

use super::cast::{Cast, Who};
use crate::layout::{Chip, Edges, Graph, Layout, Rect};
use crate::program::{Kind, NodeId};
use crate::replay::{Body, Source, Time, Timeline};
use crate::view::{Pane, Subject};

/// What a box stands for. It stays the same from scene to scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Node(NodeId),
    /// A copy inside a fusion, counted from the root, so that the numbers hold while the fusion grows.
    Member(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub key: Key,
    pub node: NodeId,
}

/// The far end of an edge.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub node: NodeId,
    /// `None` if the scene leaves it out.
    pub slot: Option<u32>,
}

pub struct Scene {
    pub cast: Cast,
    pub layout: Layout,
    /// By the layout's node numbers, here called slots.
    pub items: Vec<Item>,
    slots: HashMap<Key, u32>,
    /// For the inside of a fusion: its body, and each slot's operands and users.
    pub body: Body,
    inner_links: Vec<[Vec<u32>; 2]>,
}

impl Scene {
    /// The scene that a pane shows.
    pub fn of(subject: &Subject, pane: &Pane) -> Self {
        Self::new(subject.timeline(), Cast::of(subject, pane))
    }

    pub(super) fn new(timeline: &Timeline, cast: Cast) -> Self {
        let body = if let Who::Inside(fusion) = cast.who {
            timeline.body(fusion, cast.from)
        } else {
            Body::default()
        };
        let item = |node| Item { key: Key::Node(node), node };
        let is_shown = |node: &NodeId| cast.is_shown(timeline, *node);
        let items: Vec<_> = match &cast.who {
            Who::Nobody => Vec::new(),
            Who::Whole(computation) => {
                timeline.nodes(*computation, cast.from).filter(is_shown).map(item).collect()
            }
            Who::Neighbourhood(_, nodes) => nodes.iter().copied().filter(is_shown).map(item).collect(),
            Who::Inside(fusion) => {
                let members = body.members.iter().zip(0..).map(|(member, index)| Item {
                    key: key_of(&body, Source::Member(index)),
                    node: member.instruction,
                });
                timeline.operands(*fusion, cast.from).map(item).chain(members).collect()
            }
        };
        let slots: HashMap<_, _> = items.iter().zip(0..).map(|(item, slot)| (item.key, slot)).collect();
        let mut graph = Graph {
            nodes: items.iter().map(|item| chip(timeline, &cast, item)).collect(),
            ..Graph::default()
        };
        let mut inner_links = Vec::new();
        if matches!(cast.who, Who::Inside(_)) {
            graph.edges = inner_edges(&body, &slots);
            inner_links.resize(items.len(), [Vec::new(), Vec::new()]);
            for &(producer, consumer) in &graph.edges {
                inner_links[consumer as usize][0].push(producer);
                inner_links[producer as usize][1].push(consumer);
            }
        } else {
            add_outer_edges(timeline, &cast, &items, &slots, &mut graph);
        }
        Self { layout: Layout::new(&graph, Edges::Tidy), cast, items, slots, body, inner_links }
    }

    pub fn is_inside(&self) -> bool {
        matches!(self.cast.who, Who::Inside(_))
    }

    pub fn slot(&self, key: Key) -> Option<u32> {
        self.slots.get(&key).copied()
    }

    pub fn place(&self, key: Key) -> Option<Rect> {
        self.layout.place(self.slot(key)?)
    }

    /// Where a node is drawn; for a chip, where its first user is.
    pub fn locate(&self, timeline: &Timeline, node: NodeId, time: Time) -> Option<Rect> {
        let slot = match self.is_inside() {
            true => self.items.iter().rposition(|item| item.node == node)? as u32,
            false => self.slot(Key::Node(node))?,
        };
        let mut users = self.users(timeline, slot, time).into_iter();
        self.layout.place(slot).or_else(|| users.find_map(|user| self.layout.place(user.slot?)))
    }

    pub fn is_present(&self, timeline: &Timeline, slot: u32, time: Time) -> bool {
        self.is_inside() || timeline.exists(self.items[slot as usize].node, time)
    }

    pub fn operands(&self, timeline: &Timeline, slot: u32, time: Time) -> Vec<Neighbour> {
        self.neighbours(timeline, slot, 0, &mut timeline.operands(self.items[slot as usize].node, time))
    }

    pub fn users(&self, timeline: &Timeline, slot: u32, time: Time) -> Vec<Neighbour> {
        self.neighbours(timeline, slot, 1, &mut timeline.users(self.items[slot as usize].node, time))
    }

    fn neighbours(
        &self,
        timeline: &Timeline,
        slot: u32,
        end: usize,
        outer: &mut dyn Iterator<Item = NodeId>,
    ) -> Vec<Neighbour> {
        match self.inner_links.get(slot as usize) {
            Some(links) => links[end]
                .iter()
                .map(|&it| Neighbour { node: self.items[it as usize].node, slot: Some(it) })
                .collect(),
            None => {
                let shown = outer.filter(|&node| self.cast.is_shown(timeline, node));
                shown.map(|node| Neighbour { node, slot: self.slot(Key::Node(node)) }).collect()
            }
        }
    }
}

pub fn key_of(body: &Body, source: Source) -> Key {
    match source {
        Source::Member(index) => Key::Member(body.members.len() as u32 - 1 - index),
        Source::Outside(node, _) => Key::Node(node),
    }
}

fn chip(timeline: &Timeline, cast: &Cast, item: &Item) -> Chip {
    let is_parameter = matches!(timeline.program.instructions[item.node].kind, Kind::Parameter(_));
    let is_fusion_input = matches!((&cast.who, item.key), (Who::Inside(_), Key::Node(_)));
    match timeline.program.is_scalar_constant(item.node) {
        true => Chip::Always,
        false if is_parameter || is_fusion_input => Chip::WhenFar,
        false => Chip::Never,
    }
}

fn inner_edges(body: &Body, slots: &HashMap<Key, u32>) -> Vec<(u32, u32)> {
    let mut seen = foldhash::HashSet::default();
    let mut edges = Vec::new();
    for (member, index) in body.members.iter().zip(0..) {
        let slot = |source| slots.get(&key_of(body, source)).copied();
        let incoming =
            member.operands.iter().filter_map(|&operand| slot(operand).zip(slot(Source::Member(index))));
        edges.extend(incoming.filter(|&edge| seen.insert(edge)));
    }
    edges
}

fn add_outer_edges(
    timeline: &Timeline,
    cast: &Cast,
    items: &[Item],
    slots: &HashMap<Key, u32>,
    graph: &mut Graph,
) {
    // An inherited edge stands for a path that was there before, so it points down already. Only multi-output
    // fusion joins former siblings, and in a neighbourhood that path can be out of the picture.
    let needs_later_edges = !matches!(cast.who, Who::Whole(_))
        || items.iter().any(|item| timeline.output_of(item.node).is_some());
    for (item, consumer) in items.iter().zip(0..) {
        for link in timeline.operand_links(item.node) {
            let list = match link.exists_at(cast.from) {
                true => &mut graph.edges,
                false if needs_later_edges && cast.from < link.from && link.from <= cast.until => {
                    &mut graph.later_edges
                }
                false => continue,
            };
            list.extend(slots.get(&Key::Node(link.node)).map(|&producer| (producer, consumer)));
        }
    }
}
