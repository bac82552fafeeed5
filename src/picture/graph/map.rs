//! A scene as pixels, for the minimap and for views with too many boxes to draw one by one.

use std::ops::Range;

use super::camera::Camera;
use super::scene::Scene;
use crate::layout::BOX_HEIGHT;
use crate::picture::{Colour, Raster, Theme};
use crate::replay::Time;
use crate::view::graph::Key;

/// Keeps what it can from one picture to the next: play changes few colours, and panning none.
#[derive(Default)]
pub struct Map {
    raster: Raster,
    /// What the last picture was made from.
    scene: Option<(Scene, &'static Theme)>,
    camera: Option<Camera>,
    step: Option<Time>,
    /// The boxes that the camera sees.
    boxes: Vec<PixelBox>,
    /// By slot.
    fills: Vec<Fill>,
}

struct PixelBox {
    slot: usize,
    columns: Range<usize>,
    rows: Range<usize>,
}

#[derive(Clone)]
struct Fill {
    colour: Colour,
    layer: Layer,
    /// The steps at which it is right.
    steps: Range<Time>,
}

/// Several boxes can share a pixel, so fusions go on top.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    /// Boxes that are gone, or that a filter dims.
    Faint,
    Plain,
    Strong,
}

impl Map {
    pub fn paint(&mut self, scene: &Scene, step: Time, camera: &Camera, theme: &'static Theme) -> &Raster {
        let is_same = |(old, old_theme): &(Scene, &Theme)| {
            old.has_layout_of(scene) && old.graph.has_colours_of(&scene.graph) && *old_theme == theme
        };
        if !self.scene.as_ref().is_some_and(is_same) {
            (self.scene, self.camera) = (Some((scene.clone(), theme)), None);
            self.fills =
                vec![Fill { colour: theme.canvas, layer: Layer::Faint, steps: 0..0 }; scene.keys().len()];
        }
        if self.camera.replace(*camera) != Some(*camera) {
            self.place_boxes(scene, camera);
            self.step = None;
        }
        if self.step.replace(step) != Some(step) {
            for &PixelBox { slot, .. } in &self.boxes {
                if !self.fills[slot].steps.contains(&step) {
                    self.fills[slot] = Fill::of(scene, scene.keys()[slot], step, theme);
                }
            }
            self.fill(theme.canvas);
        }
        &self.raster
    }

    fn place_boxes(&mut self, scene: &Scene, camera: &Camera) {
        let [width, height] = [camera.width, camera.height].map(|size| size.ceil().max(1.0) as usize);
        (self.raster.width, self.raster.height) = (width, height);
        // Boxes of less than a pixel read better when they fill the gaps between them.
        let margin = if BOX_HEIGHT * camera.zoom < 1.5 { 0.4 * BOX_HEIGHT } else { 0.0 };
        let span = |start: f32, size: f32, limit: usize| {
            // WebAssembly has an instruction for `floor`, and none for `round`.
            let first = (start + 0.5).floor();
            (first as usize).min(limit)..((first + size.ceil()) as usize).min(limit)
        };
        let pixels = |slot| {
            let rect = camera.screen_from_world(scene.layout().place(slot)?.inflate(margin));
            let (columns, rows) = (span(rect.x, rect.width, width), span(rect.y, rect.height, height));
            Some(PixelBox { slot: slot as usize, columns, rows })
        };
        self.boxes.clear();
        self.boxes.extend(scene.layout().nodes_in(camera.visible()).into_iter().filter_map(pixels));
    }

    fn fill(&mut self, Colour(background): Colour) {
        let Raster { width, height, pixels } = &mut self.raster;
        pixels.clear();
        pixels.resize(*width * *height, background);
        for layer in [Layer::Faint, Layer::Plain, Layer::Strong] {
            for PixelBox { slot, columns, rows } in
                self.boxes.iter().filter(|it| self.fills[it.slot].layer == layer)
            {
                for row in rows.clone() {
                    pixels[row * *width..][columns.clone()].fill(self.fills[*slot].colour.0);
                }
            }
        }
    }
}

impl Fill {
    /// Fusions are in full colour, other boxes paler, and the places of boxes that are gone are faint.
    fn of(scene: &Scene, key: Key, step: Time, theme: &Theme) -> Self {
        let tint = scene.graph.tint(key, step);
        let (colour, layer) = if tint.is_dimmed || !scene.graph.exists(key, step) {
            (theme.canvas.mixed(theme.edge, 0.22), Layer::Faint)
        } else if tint.is_strong {
            (theme.hue(tint.hue), Layer::Strong)
        } else {
            (theme.hue(tint.hue).mixed(theme.canvas, 0.35), Layer::Plain)
        };
        Self { colour, layer, steps: tint.steps }
    }
}
