//! The cards and wires in one part of a scene, at one step.

use std::rc::Rc;

use super::path;
use super::scene::Scene;
use crate::layout::{BOX_WIDTH, Point, Rect, Route};
use crate::replay::Time;
use crate::units::count;
use crate::view::graph::{Card, EdgeKind, Key, OPEN, Tint};

pub const PILL_HEIGHT: f32 = 16.0;
/// Two fit on each side of a card, with room for the edges between them.
pub const PILL_WIDTH: f32 = BOX_WIDTH / 2.0 - 10.0;

/// How much is drawn. Text keeps its size on screen as the view zooms out, so less of it fits on a card.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Detail {
    #[default]
    Boxes,
    Names,
    Full,
}

impl Detail {
    pub const FULL_FROM: f32 = 0.84;
    pub const NAMES_FROM: f32 = 0.34;

    pub fn at(zoom: f32) -> Self {
        match zoom {
            Self::FULL_FROM.. => Self::Full,
            Self::NAMES_FROM.. => Self::Names,
            _ => Self::Boxes,
        }
    }
}

/// A card in its place.
#[derive(Clone, Debug)]
pub struct Placed {
    pub key: Key,
    pub rect: Rect,
    pub tint: Tint,
    pub card: Rc<Card>,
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
    /// `None` when it stands for several boxes.
    pub key: Option<Key>,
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
    pub points: Vec<Point>,
    /// Whether the points are joined by curves. A wire in motion is a fine polyline.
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
    pub cards: Vec<Placed>,
    pub wires: Vec<Wire>,
    /// How many edges into the cards are drawn as chips, and as stubs.
    pub chips: usize,
    pub stubs: usize,
}

/// What is under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Card(Key),
    /// The words on a card that offer to open it.
    Opener(Key),
    /// A chip or stub that names this box.
    Pill(Key),
    Wire(Key, Key),
}

impl Frame {
    pub fn new(scene: &Scene, step: Time, area: Rect, detail: Detail) -> Self {
        let mut frame = Self { area, detail, ..Self::default() };
        // A wire through the area can end outside it.
        let reach = scene.layout().reach();
        for key in scene.keys_in(Rect { height: area.height + reach, ..area.inflate(reach.min(area.width)) })
        {
            if let Some(rect) = scene.place(key)
                && scene.graph.exists(key, step)
            {
                frame.add(scene, key, rect, step);
            }
        }
        frame
    }

    fn add(&mut self, scene: &Scene, key: Key, rect: Rect, step: Time) {
        let graph = &scene.graph;
        // The boxes at the far ends of the edges that are not drawn, and whether each is a chip.
        let mut above = Vec::new();
        for edge in graph.operands(key, step) {
            match scene.route(edge.from, key, step) {
                Route::Path(points) if Rect::around(&points).inflate(1.0).intersects(self.area) => {
                    let (ends, kind, label) = ((edge.from, key), edge.kind, edge.label);
                    self.wires.push(Wire {
                        ends,
                        points,
                        is_curved: true,
                        kind,
                        label,
                        opacity: 1.0,
                        glow: 0.0,
                    });
                }
                Route::Path(_) => {}
                other => above.push((edge.from, other == Route::Chip)),
            }
        }
        if !rect.intersects(self.area) {
            return;
        }
        let chips = above.iter().filter(|(_, is_chip)| *is_chip).count();
        (self.chips, self.stubs) = (self.chips + chips, self.stubs + above.len() - chips);
        let mut pills = Vec::new();
        if self.detail == Detail::Full {
            let mut below = graph.users(key, step);
            below.retain(|&user| !matches!(scene.route(key, user, step), Route::Path(_)));
            pills.extend(self::pills(scene, &above, false, step));
            pills.extend(self::pills(
                scene,
                &Vec::from_iter(below.into_iter().map(|it| (it, false))),
                true,
                step,
            ));
        } else if self.detail == Detail::Names && graph.contents.is_focus() {
            // There is room for one on each side, and it goes to what lies outside the picture.
            let operands: Vec<_> =
                above.iter().filter(|(_, is_chip)| !is_chip).map(|&(operand, _)| operand).collect();
            let mut users = graph.users(key, step);
            users.retain(|&user| scene.place(user).is_none());
            for (ends, is_below) in [(operands, false), (users, true)] {
                pills.extend(self::pills(
                    scene,
                    &Vec::from_iter(ends.first().map(|&it| (it, false))),
                    is_below,
                    step,
                ));
            }
        }
        self.cards.push(Placed {
            key,
            rect,
            tint: graph.tint(key, step),
            card: if self.detail == Detail::Boxes { Rc::default() } else { graph.card(key, step).into() },
            pills: pills.into(),
            opacity: 1.0,
            glow: f32::from(graph.is_lit(key, step)),
            note_opacity: 1.0,
        });
    }

    /// `reach` is how near counts as on a wire.
    pub fn hit(&self, point: Point, reach: f32) -> Option<Hit> {
        for placed in &self.cards {
            match placed.shown_pills().find(|pill| pill.rect(placed.rect, PILL_WIDTH).contains(point)) {
                Some(Pill { key: Some(key), .. }) => return Some(Hit::Pill(*key)),
                _ if placed.card.tag == OPEN
                    && Rect { x: placed.rect.right() - 60.0, width: 60.0, height: 26.0, ..placed.rect }
                        .contains(point)
                    && self.detail == Detail::Full =>
                {
                    return Some(Hit::Opener(placed.key));
                }
                pill if pill.is_some() || placed.rect.contains(point) => return Some(Hit::Card(placed.key)),
                _ => {}
            }
        }
        let wire = self.wires.iter().find(|wire| path::passes(&wire.points, point, reach))?;
        Some(Hit::Wire(wire.ends.0, wire.ends.1))
    }
}

impl Placed {
    /// A note takes the place of the pills below the card.
    pub fn shown_pills(&self) -> impl Iterator<Item = &Pill> {
        let has_note = self.card.note.is_some() && self.note_opacity > 0.0;
        self.pills.iter().filter(move |pill| !(pill.is_below && has_note))
    }
}

/// At most two pills for the edges on one side of a card. If there are more edges, the second counts the rest.
fn pills(scene: &Scene, ends: &[(Key, bool)], is_below: bool, step: Time) -> Vec<Pill> {
    let pill = |(&(key, is_chip), is_right): (&(Key, bool), bool)| {
        if is_right && ends.len() > 2 {
            let text = format!("+{} more", count(ends.len() - 1));
            return Pill { text, key: None, is_chip: false, is_below, is_right };
        }
        Pill { text: scene.graph.chip_text(key, step), key: Some(key), is_chip, is_below, is_right }
    };
    ends.iter().zip([false, true]).map(pill).collect()
}
