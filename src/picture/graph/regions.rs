//! Names the parts of the model on a graph that is seen from too far to read its boxes.

use super::camera::Camera;
use super::scene::Scene;
use crate::layout::{Point, Rect};
use crate::picture::{Align, Font, Stroke, Surface, Text, Theme};
use crate::view::graph::Region;

/// The labels of the last scene, each at the middle one of its boxes. Those of the largest regions come first.
#[derive(Default)]
pub struct Regions(Option<(Scene, Vec<Label>)>);

type Label = (String, Point, Font);

impl Regions {
    pub fn draw(&mut self, surface: &mut dyn Surface, theme: &Theme, scene: &Scene, camera: &Camera) {
        self.0.take_if(|(old, _)| !old.has_layout_of(scene) || !old.graph.has_colours_of(&scene.graph));
        let (_, labels) = self.0.get_or_insert_with(|| {
            let label = |Region { name, is_main, slots }| {
                let place = slots[slots.len() / 2..].iter().find_map(|&slot| scene.layout().place(slot))?;
                Some((name, place.center(), if is_main { Font::TITLE } else { Font::SMALL }))
            };
            let regions =
                crate::lists::ranked(scene.graph.regions(scene.keys()), |region| region.slots.len() as f64);
            (scene.clone(), regions.into_iter().filter_map(label).collect())
        });
        surface.transform(1.0, Point::default());
        let mut taken: Vec<Rect> = Vec::new();
        for (name, place, font) in labels.iter().filter(|label| camera.visible().contains(label.1)) {
            let (at, width) = (
                camera.screen_from_world(Rect::centred(*place, 0.0, 0.0)),
                surface.text_width(name, *font) + 12.0,
            );
            let at = Point { x: at.x.min(camera.width - width / 2.0 - 2.0).max(width / 2.0 + 2.0), y: at.y };
            let rect = Rect::centred(at, width, 18.0);
            if taken.iter().all(|other| !other.intersects(rect.inflate(6.0))) {
                surface.rect(
                    rect,
                    9.0,
                    Some(theme.surface.faded(0.92)),
                    Some(Stroke::solid(theme.edge, 1.0)),
                );
                surface.text(
                    name,
                    Text::new(
                        at.x,
                        at.y,
                        *font,
                        if font.bold { theme.text } else { theme.muted },
                        Align::Middle,
                    ),
                );
                taken.push(rect);
            }
        }
    }
}
