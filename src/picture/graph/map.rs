//! A scene as pixels, for the minimap and for views with too many nodes to draw one by one.

use std::ops::Range;
use std::rc::{Rc, Weak};

use super::camera::Camera;
use super::scene::{Item, Key, Scene};
use super::tint::Look;
use crate::layout::BOX_HEIGHT;
use crate::picture::{Colour, Raster};
use crate::replay::{NEVER, Time, Timeline};

/// Keeps what it can from one picture to the next: play changes few colours, and panning none.
#[derive(Default)]
pub struct Map {
    raster: Raster,
    scene: Weak<Scene>,
    look: Option<Look>,
    camera: Option<Camera>,
    time: Option<Time>,
    /// The boxes that the camera sees.
    specks: Vec<Speck>,
    /// By slot.
    inks: Vec<Ink>,
}

struct Speck {
    slot: u32,
    columns: Range<usize>,
    rows: Range<usize>,
}

#[derive(Clone)]
struct Ink {
    colour: Colour,
    layer: Layer,
    /// The times at which it is right.
    holds: Range<Time>,
}

/// Several boxes can share a pixel, so the more telling ones go on top.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    /// Nodes that are gone, or that a filter dims.
    Faint,
    Plain,
    Fusion,
}

impl Map {
    pub(super) fn paint(
        &mut self,
        timeline: &Timeline,
        scene: &Rc<Scene>,
        time: Time,
        camera: &Camera,
        look: &Look,
    ) -> &Raster {
        if self.scene.as_ptr() != Rc::as_ptr(scene) || self.look.as_ref() != Some(look) {
            (self.scene, self.look, self.camera) = (Rc::downgrade(scene), Some(look.clone()), None);
            let unknown = Ink { colour: look.theme.canvas, layer: Layer::Faint, holds: 0..0 };
            self.inks = vec![unknown; scene.items.len()];
        }
        if self.camera.replace(*camera) != Some(*camera) {
            self.aim(scene, camera);
            self.time = None;
        }
        if self.time.replace(time) != Some(time) {
            for slot in self.specks.iter().map(|speck| speck.slot as usize) {
                if !self.inks[slot].holds.contains(&time) {
                    self.inks[slot] = Ink::of(timeline, scene, slot as u32, time, look);
                }
            }
            self.fill(look.theme.canvas);
        }
        &self.raster
    }

    fn aim(&mut self, scene: &Scene, camera: &Camera) {
        let [width, height] = [camera.width, camera.height].map(|size| size.ceil().max(1.0) as usize);
        (self.raster.width, self.raster.height) = (width, height);
        // Specks read better when they fill the gaps between them.
        let swelling = if BOX_HEIGHT * camera.zoom < 1.5 { 0.4 * BOX_HEIGHT } else { 0.0 };
        let span = |start: f32, size: f32, limit: usize| {
            // WebAssembly has an instruction for `floor`, and none for `round`.
            let first = (start + 0.5).floor();
            (first as usize).min(limit)..((first + size.ceil()) as usize).min(limit)
        };
        let speck = |slot| {
            let rect = camera.screen_from_world(scene.layout.place(slot)?.inflate(swelling));
            Some(Speck {
                slot,
                columns: span(rect.x, rect.width, width),
                rows: span(rect.y, rect.height, height),
            })
        };
        self.specks.clear();
        self.specks.extend(scene.layout.nodes_in(camera.visible()).into_iter().filter_map(speck));
    }

    fn fill(&mut self, Colour(background): Colour) {
        let Raster { width, height, pixels } = &mut self.raster;
        pixels.clear();
        pixels.resize(*width * *height, background);
        for layer in [Layer::Faint, Layer::Plain, Layer::Fusion] {
            for Speck { slot, columns, rows } in &self.specks {
                let ink = &self.inks[*slot as usize];
                if ink.layer == layer {
                    for row in rows.clone() {
                        pixels[row * *width..][columns.clone()].fill(ink.colour.0);
                    }
                }
            }
        }
    }
}

impl Ink {
    /// Fusions are in full colour, other nodes paler, and the places of nodes that are gone are faint.
    fn of(timeline: &Timeline, scene: &Scene, slot: u32, time: Time, look: &Look) -> Self {
        let Item { key, node } = scene.items[slot as usize];
        let is_present = scene.is_present(timeline, slot, time);
        let time = matches!(key, Key::Node(_)).then_some(time);
        let canvas = look.theme.canvas;
        let (colour, layer) = match is_present.then(|| look.tint(timeline, node, time)) {
            None | Some((_, true)) => (canvas.mixed(look.theme.edge, 0.22), Layer::Faint),
            Some((hue, _)) if time.is_some_and(|time| timeline.is_fusion(node, time)) => (hue, Layer::Fusion),
            Some((hue, _)) => (hue.mixed(canvas, 0.35), Layer::Plain),
        };
        Self { colour, layer, holds: time.map_or(0..NEVER, |time| timeline.unchanged(node, time)) }
    }
}
