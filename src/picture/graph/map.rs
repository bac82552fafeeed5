//! A scene as pixels, for the minimap and for views with too many nodes to draw one by one.

use super::camera::Camera;
use super::scene::{Key, Scene};
use super::tint::Look;
use crate::layout::{BOX_HEIGHT, Rect};
use crate::picture::{Colour, Raster};
use crate::replay::{Time, Timeline};

impl Raster {
    fn fill(&mut self, rect: Rect, Colour(pixel): Colour) {
        let span = |start: f32, size: f32, limit: usize| {
            let first = start.round();
            (first as usize).min(limit)..((first + size.ceil()) as usize).min(limit)
        };
        let columns = span(rect.x, rect.width, self.width);
        for row in span(rect.y, rect.height, self.height) {
            self.pixels[row * self.width..][columns.clone()].fill(pixel);
        }
    }
}

/// Fusions are in full colour, other nodes paler, and the places of nodes that are gone are faint.
pub fn paint(
    raster: &mut Raster,
    timeline: &Timeline,
    scene: &Scene,
    time: Time,
    camera: &Camera,
    look: &Look,
) {
    let theme = look.theme;
    (raster.width, raster.height) =
        (camera.width.ceil().max(1.0) as usize, camera.height.ceil().max(1.0) as usize);
    raster.pixels.clear();
    raster.pixels.resize(raster.width * raster.height, theme.canvas.0);
    let faint = theme.canvas.mixed(theme.edge, 0.22);
    // Specks read better when they fill the gaps between them.
    let swelling = if BOX_HEIGHT * camera.zoom < 1.5 { 0.4 * BOX_HEIGHT } else { 0.0 };
    // Several boxes can share a pixel, so the more telling ones go on top.
    let (mut plain, mut fusions) = (Vec::new(), Vec::new());
    for slot in scene.layout.nodes_in(camera.visible()) {
        let (item, Some(place)) = (scene.items[slot as usize], scene.layout.place(slot)) else { continue };
        let rect = camera.screen_from_world(place.inflate(swelling));
        if !scene.is_present(timeline, slot, time) {
            raster.fill(rect, faint);
            continue;
        }
        let time = matches!(item.key, Key::Node(_)).then_some(time);
        match look.tint(timeline, item.node, time) {
            (_, true) => raster.fill(rect, faint),
            (hue, _) if time.is_some_and(|time| timeline.is_fusion(item.node, time)) => {
                fusions.push((rect, hue))
            }
            (hue, _) => plain.push((rect, hue.mixed(theme.canvas, 0.35))),
        }
    }
    plain.into_iter().chain(fusions).for_each(|(rect, colour)| raster.fill(rect, colour));
}
