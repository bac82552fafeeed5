//! The cards and wires in one part of a scene, at one step.

use std::rc::Rc;

use super::face::{self, Face};
use super::path;
use super::scene::{Key, Neighbour, Scene};
use crate::analysis::describe::{self, EdgeKind};
use crate::layout::{BOX_WIDTH, Point, Rect, Route};
use crate::program::NodeId;
use crate::replay::{Cause, Time, Timeline};
use crate::units::count;

pub const PILL_HEIGHT: f32 = 16.0;
/// Two fit on each side of a card, with room for the edges between them.
pub const PILL_WIDTH: f32 = BOX_WIDTH / 2.0 - 10.0;

/// How much is drawn, which depends on the zoom: labels are left out before they get too small to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Detail {
    #[default]
    Boxes,
    Names,
    Full,
}

impl Detail {
    pub fn at(zoom: f32) -> Self {
        match zoom {
            0.85.. => Self::Full,
            0.34.. => Self::Names,
            _ => Self::Boxes,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Card {
    pub key: Key,
    pub node: NodeId,
    /// The time to colour it by; `None` for a member, which keeps its own colour.
    pub time: Option<Time>,
    pub rect: Rect,
    pub is_fusion: bool,
    pub face: Rc<Face>,
    pub pills: Rc<[Pill]>,
    pub opacity: f32,
    /// How strongly it is lit as a part of the current round.
    pub glow: f32,
    pub note_opacity: f32,
}

/// A chip or a stub on a card's border.
#[derive(Clone, Debug)]
pub struct Pill {
    pub text: String,
    /// `None` when it stands for several.
    pub node: Option<NodeId>,
    /// Whether it is the value itself, and not the end of an edge from a box elsewhere.
    pub is_chip: bool,
    pub is_below: bool,
    pub is_right: bool,
}

impl Pill {
    /// Its place when it is `width` wide. It grows from the card's corner.
    pub fn rect(&self, card: Rect, width: f32) -> Rect {
        let x = if self.is_right { card.right() - 3.0 - width } else { card.x + 3.0 };
        let y = if self.is_below { card.bottom() - 5.0 } else { card.y + 5.0 - PILL_HEIGHT };
        Rect { x, y, width, height: PILL_HEIGHT }
    }
}

#[derive(Clone, Debug)]
pub struct Wire {
    pub ends: (Key, Key),
    pub nodes: (NodeId, NodeId),
    pub points: Vec<Point>,
    /// Whether the points are joined by curves; a wire in motion is a fine polyline.
    pub is_curved: bool,
    pub kind: EdgeKind,
    pub label: Option<&'static str>,
    pub opacity: f32,
    pub glow: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub area: Rect,
    pub detail: Detail,
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    /// How many edges into the cards are drawn as chips, and as stubs.
    pub chips: usize,
    pub stubs: usize,
}

/// What is under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Card(Key, NodeId),
    /// A chip or stub that names this node.
    Pill(NodeId),
    Wire(NodeId, NodeId),
}

impl Frame {
    pub fn new(timeline: &Timeline, scene: &Scene, time: Time, area: Rect, detail: Detail) -> Self {
        let mut frame = Self { area, detail, ..Self::default() };
        // A wire through the area can end outside it.
        let reach = scene.layout.reach();
        for slot in
            scene.layout.nodes_in(Rect { height: area.height + reach, ..area.inflate(reach.min(area.width)) })
        {
            if scene.is_present(timeline, slot, time) {
                frame.add(timeline, scene, slot, time);
            }
        }
        frame
    }

    fn add(&mut self, timeline: &Timeline, scene: &Scene, slot: u32, time: Time) {
        let (item, Some(rect)) = (scene.items[slot as usize], scene.layout.place(slot)) else { return };
        let route = |from: Option<u32>, to: Option<u32>| match from.zip(to) {
            Some((from, to)) => {
                scene.layout.route_among(from, to, &|slot| scene.is_present(timeline, slot, time))
            }
            None => Route::Stub,
        };
        let mut above = Vec::new();
        for operand in scene.operands(timeline, slot, time) {
            match (route(operand.slot, Some(slot)), operand.slot) {
                (Route::Path(points), Some(from))
                    if Rect::around(&points).inflate(1.0).intersects(self.area) =>
                {
                    self.wires.push(Wire {
                        ends: (scene.items[from as usize].key, item.key),
                        nodes: (operand.node, item.node),
                        points,
                        is_curved: true,
                        kind: describe::edge_kind(timeline, operand.node, item.node),
                        label: describe::edge_label(timeline, operand.node, item.node),
                        opacity: 1.0,
                        glow: 0.0,
                    });
                }
                (Route::Path(_), _) => {}
                (other, _) => above.push((operand, matches!(other, Route::Chip))),
            }
        }
        if !rect.intersects(self.area) {
            return;
        }
        let chips = above.iter().filter(|(_, is_chip)| *is_chip).count();
        (self.chips, self.stubs) = (self.chips + chips, self.stubs + above.len() - chips);

        let is_member = matches!(item.key, Key::Member(_));
        let name_time = if scene.is_inside() { scene.cast.from } else { time };
        let face = match self.detail {
            Detail::Boxes => Face::default(),
            _ if scene.is_inside() => Face::of_inner(timeline, scene, slot),
            _ => Face::of_node(timeline, item.node, time),
        };
        let mut pills = Vec::new();
        if self.detail == Detail::Full {
            let users = scene.users(timeline, slot, time).into_iter();
            let below: Vec<_> = users
                .filter(|user| !matches!(route(Some(slot), user.slot), Route::Path(_)))
                .map(|user| (user, false))
                .collect();
            pills.extend(self::pills(timeline, &above, false, name_time));
            pills.extend(self::pills(timeline, &below, true, name_time));
        }
        self.cards.push(Card {
            key: item.key,
            node: item.node,
            time: (!is_member).then_some(name_time),
            rect,
            is_fusion: !scene.is_inside() && timeline.is_fusion(item.node, time),
            face: face.into(),
            pills: pills.into(),
            opacity: 1.0,
            glow: f32::from(!scene.is_inside() && is_lit(timeline, item.node, time)),
            note_opacity: 1.0,
        });
    }

    /// `reach` is how near counts as on a wire.
    pub fn hit(&self, point: Point, reach: f32) -> Option<Hit> {
        let on_card = |card: &Card| {
            let mut shown = card.pills.iter().filter(|pill| !pill.is_below || card.face.note.is_none());
            let pill = shown.find(|pill| pill.rect(card.rect, PILL_WIDTH).contains(point));
            match pill.and_then(|pill| pill.node) {
                Some(node) => Some(Hit::Pill(node)),
                None => {
                    (pill.is_some() || card.rect.contains(point)).then_some(Hit::Card(card.key, card.node))
                }
            }
        };
        let on_wire = || self.wires.iter().find(|wire| path::passes(&wire.points, point, reach));
        self.cards
            .iter()
            .find_map(on_card)
            .or_else(|| on_wire().map(|wire| Hit::Wire(wire.nodes.0, wire.nodes.1)))
    }
}

/// Whether a node has taken in the current round's producer, or is what the current single step is about.
pub fn is_lit(timeline: &Timeline, node: NodeId, time: Time) -> bool {
    let round = timeline.round_of(time).map(|index| &timeline.rounds[index]);
    let is_at_stop =
        round.map_or(timeline.visit_of(time).is_some_and(|it| it.priced == time), |it| it.end == time);
    let latest = timeline.absorptions(node, time).iter().rev().find(|it| it.cause == Cause::Logged);
    !is_at_stop && timeline.effect(time).producer() == Some(node)
        || round.zip(latest).is_some_and(|(round, latest)| latest.at > round.start)
}

/// At most two pills for the edges on one side of a card; the second counts the rest.
fn pills(timeline: &Timeline, ends: &[(Neighbour, bool)], is_below: bool, time: Time) -> Vec<Pill> {
    let pill = |(&(end, is_chip), is_right): (&(Neighbour, bool), bool)| {
        if is_right && ends.len() > 2 {
            return Pill {
                text: format!("+{} more", count(ends.len() - 1)),
                node: None,
                is_chip: false,
                is_below,
                is_right,
            };
        }
        Pill {
            text: face::pill_text(timeline, end.node, time),
            node: Some(end.node),
            is_chip,
            is_below,
            is_right,
        }
    };
    ends.iter().zip([false, true]).map(pill).collect()
}
