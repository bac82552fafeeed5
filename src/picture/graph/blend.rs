//! The frames between two frames.

use foldhash::{HashMap, HashSet};

use super::frame::{Frame, Placed, Wire};
use super::path::{self, eased};
use crate::layout::{Point, Rect};
use crate::view::graph::{Key, Transition};

/// When the parts of a fusion happen, as shares of its time.
const LIGHT_UP: (f32, f32) = (0.0, 0.2);
const TRAVEL: (f32, f32) = (0.2, 0.78);
const FADE: (f32, f32) = (0.25, 0.6);
const NOTES: (f32, f32) = (0.8, 1.0);
/// The consumer's label changes as the copy arrives.
const ARRIVAL: f32 = 0.72;

fn during(progress: f32, (start, end): (f32, f32)) -> f32 {
    eased(progress, start, end)
}

impl Frame {
    pub fn shifted(mut self, by: Point) -> Self {
        let shift = |rect: Rect| Rect { x: rect.x + by.x, y: rect.y + by.y, ..rect };
        self.area = shift(self.area);
        for card in &mut self.cards {
            card.rect = shift(card.rect);
        }
        for point in self.wires.iter_mut().flat_map(|wire| &mut wire.points) {
            *point = *point + by;
        }
        self
    }

    fn renamed(&self, keys: &HashMap<Key, Key>) -> Self {
        let (mut frame, renamed) = (self.clone(), |key| *keys.get(&key).unwrap_or(&key));
        for card in &mut frame.cards {
            card.key = renamed(card.key);
        }
        for wire in &mut frame.wires {
            wire.ends = (renamed(wire.ends.0), renamed(wire.ends.1));
        }
        frame
    }
}

/// What both frames have moves to its new place; the rest fades out or in.
pub fn rearranging(from: &Frame, to: &Frame, progress: f32) -> Frame {
    let timing = Timing {
        moved: eased(progress, 0.0, 1.0),
        // The fades overlap, or the picture would flash empty whenever all its boxes change.
        gone: eased(progress, 0.0, 0.65),
        come: eased(progress, 0.25, 1.0),
        is_new: progress > 0.5,
    };
    blended(from, to, &timing, &HashMap::default())
}

/// The producers and consumers light up, copies travel with their edges, and then the new prices show.
pub fn fusing(from: &Frame, to: &Frame, transition: &Transition, progress: f32) -> Frame {
    let renamed = if transition.renamed.is_empty() { None } else { Some(from.renamed(&transition.renamed)) };
    let from = renamed.as_ref().unwrap_or(from);
    let travelled = during(progress, TRAVEL);
    let timing = Timing {
        moved: travelled,
        gone: during(progress, FADE),
        come: during(progress, NOTES),
        is_new: progress > ARRIVAL,
    };
    let mut producers_of: HashMap<Key, Vec<Key>> = HashMap::default();
    let cards: HashSet<Key> = from.cards.iter().map(|card| card.key).collect();
    let mut copies = transition.copies.clone();
    // A producer that is a chip or out of the picture has no card to send on its way.
    copies.retain(|(producer, _)| cards.contains(producer));
    for &(producer, consumer) in &copies {
        producers_of.entry(consumer).or_default().push(producer);
    }
    let mut frame = blended(from, to, &timing, &producers_of);

    let (lit, settled) = (during(progress, LIGHT_UP), during(progress, NOTES));
    let taking_part: HashSet<Key> =
        copies.iter().flat_map(|&(producer, consumer)| [producer, consumer]).collect();
    for card in &mut frame.cards {
        let share = if timing.is_new { settled } else { 1.0 - lit };
        let own = if taking_part.contains(&card.key) { lit * (1.0 - settled) } else { 0.0 };
        (card.glow, card.note_opacity) = ((card.glow * share + own).min(1.0), share);
    }
    let travelled_along: HashSet<_> = copies.iter().collect();
    for wire in frame.wires.iter_mut().filter(|wire| travelled_along.contains(&wire.ends)) {
        wire.glow = lit;
        // An edge stays until its copy has passed, unless the consumer moves away from its end.
        if renamed.is_none() {
            wire.opacity = 1.0 - eased(progress, 0.55, TRAVEL.1);
        }
    }
    if travelled > 0.0 && travelled < 1.0 {
        frame.cards.extend(travelling(from, &frame, &copies, travelled));
    }
    frame
}

/// The copies, on their way from their producers to where their consumers are now.
fn travelling(from: &Frame, now: &Frame, copies: &[(Key, Key)], travelled: f32) -> Vec<Placed> {
    let producers: HashMap<_, _> = from.cards.iter().map(|card| (card.key, card)).collect();
    let places: HashMap<_, _> = now.cards.iter().map(|card| (card.key, card.rect.center())).collect();
    let copy = |(producer, consumer): &(Key, Key)| {
        let producer = *producers.get(producer)?;
        let centre = producer.rect.center().towards(*places.get(consumer)?, travelled);
        Some(Placed {
            rect: Rect::centred(centre, producer.rect.width, producer.rect.height),
            pills: [].into(),
            opacity: 1.0 - eased(travelled, 0.8, 1.0),
            glow: 1.0,
            note_opacity: 0.0,
            ..producer.clone()
        })
    };
    copies.iter().filter_map(copy).collect()
}

/// How far each kind of change has come, from 0 to 1.
struct Timing {
    moved: f32,
    gone: f32,
    come: f32,
    /// Whether cards show their new labels.
    is_new: bool,
}

fn blended(from: &Frame, to: &Frame, timing: &Timing, producers_of: &HashMap<Key, Vec<Key>>) -> Frame {
    let mut frame = Frame { area: to.area, detail: to.detail, ..Frame::default() };

    let old_cards: HashMap<_, _> = from.cards.iter().map(|card| (card.key, card)).collect();
    let new_cards: HashSet<_> = to.cards.iter().map(|card| card.key).collect();
    let leaving = from.cards.iter().filter(|card| !new_cards.contains(&card.key));
    frame.cards.extend(leaving.map(|card| Placed { opacity: 1.0 - timing.gone, ..card.clone() }));
    frame.cards.extend(to.cards.iter().map(|new| match old_cards.get(&new.key) {
        None => Placed { opacity: timing.come, ..new.clone() },
        Some(&old) => {
            let centre = old.rect.center().towards(new.rect.center(), timing.moved);
            let shown = if timing.is_new { new } else { old };
            Placed { rect: Rect::centred(centre, new.rect.width, new.rect.height), ..shown.clone() }
        }
    }));

    let old_wires: HashMap<_, _> = from.wires.iter().map(|wire| (wire.ends, wire)).collect();
    let mut continued = HashSet::default();
    for new in &to.wires {
        // An edge that the consumer inherits starts out as the edge into the producer.
        let producers = producers_of.get(&new.ends.1).map_or(&[][..], Vec::as_slice);
        let inherited = || producers.iter().find_map(|&producer| old_wires.get(&(new.ends.0, producer)));
        frame.wires.push(match old_wires.get(&new.ends).or_else(inherited) {
            None => Wire { opacity: timing.come, ..new.clone() },
            Some(old) => {
                continued.insert(old.ends);
                match old.points == new.points {
                    true => new.clone(),
                    false => Wire {
                        points: path::morphed(&old.points, &new.points, timing.moved),
                        is_curved: false,
                        ..new.clone()
                    },
                }
            }
        });
    }
    let ending = from.wires.iter().filter(|wire| !continued.contains(&wire.ends));
    frame.wires.extend(ending.map(|wire| Wire { opacity: 1.0 - timing.gone, ..wire.clone() }));
    frame
}
