//! Draws a graph view as it is at one moment, or a whole scene for export.

use super::GraphView;
use crate::layout::{Point, Rect, Route};
use crate::picture::graph::draw::{Emphasis, Painter};
use crate::picture::graph::{Camera, Detail, Frame, Hit, Key, Look, Map, Scene, cast};
use crate::picture::{Raster, Stroke, Surface};
use crate::program::NodeId;
use crate::replay::{Time, Timeline};
use crate::view::{Pane, Selection};

/// The most stubs of one node that are drawn in full.
const MOST_FULL_STUBS: usize = 48;

/// What [`GraphView::draw`] leaves for its caller to put on screen.
pub enum Picture<'a> {
    Drawn,
    /// To be shown first, with [`GraphView::draw_over_map`] on top.
    Map(&'a Raster),
}

impl GraphView {
    fn emphasis(&self) -> Emphasis {
        let shown = |node| {
            if self.scene().is_inside() { node } else { self.subject.representative(node, self.pane.step) }
        };
        let mut emphasis = Emphasis::default();
        match self.pane.selection {
            Some(Selection::Node(node)) => emphasis.selected = Some(shown(node)),
            Some(Selection::Edge(producer, consumer)) => emphasis.edges[0] = Some((producer, consumer)),
            None => {}
        }
        match self.hover {
            Some(Hit::Card(_, node) | Hit::Pill(node)) => emphasis.hovered = Some(node),
            Some(Hit::Wire(producer, consumer)) => emphasis.edges[1] = Some((producer, consumer)),
            None => {}
        }
        emphasis
    }

    /// The stubs of a node as whole paths.
    fn full_stubs(&self, node: NodeId) -> Vec<Vec<Point>> {
        let (timeline, scene, time) = (self.subject.timeline(), self.scene(), self.shot.time);
        let Some(slot) = scene.slot(Key::Node(node)).filter(|&slot| scene.layout.place(slot).is_some())
        else {
            return Vec::new();
        };
        let incoming =
            scene.operands(timeline, slot, time).into_iter().filter_map(|it| Some((it.slot?, slot)));
        let outgoing = scene.users(timeline, slot, time).into_iter().filter_map(|it| Some((slot, it.slot?)));
        let stubs = incoming
            .chain(outgoing)
            .filter(|&(from, to)| matches!(scene.layout.route(from, to), Route::Stub));
        stubs.take(MOST_FULL_STUBS).map(|(from, to)| scene.layout.full_route(from, to)).collect()
    }

    pub fn draw(&mut self, surface: &mut dyn Surface, look: &Look, now: f64) -> Picture<'_> {
        let (camera, subject) = (self.camera(now), self.subject.clone());
        let timeline = subject.timeline();
        self.legs.retain(|leg| now < leg.end);
        if self.is_map(&camera) {
            return Picture::Map(self.map.paint(timeline, &self.shot.scene, self.shot.time, &camera, look));
        }
        let emphasis = self.emphasis();
        let (frame, stubs) = match self.legs.front_mut() {
            Some(leg) => (leg.frame(timeline, &camera, now).into(), Vec::new()),
            None => {
                let stubs = [emphasis.selected, emphasis.hovered]
                    .into_iter()
                    .flatten()
                    .flat_map(|node| self.full_stubs(node));
                let stubs = stubs.collect();
                (self.shot.frame(timeline, &camera), stubs)
            }
        };
        surface.transform(camera.zoom, camera.origin());
        Painter { surface, timeline, look, emphasis, zoom: camera.zoom, visible: camera.visible() }
            .frame(&frame, &stubs);
        Picture::Drawn
    }

    /// Rings around the selection and the current round, which on a map are specks.
    pub fn draw_over_map(&self, surface: &mut dyn Surface, look: &Look, camera: &Camera) {
        let emphasis = self.emphasis();
        let of_step = cast::leads(&self.subject, &Pane { focus: None, ..self.pane })
            .first()
            .copied()
            .filter(|_| self.pane.step > 0);
        for (node, colour) in [
            (of_step, look.theme.active),
            (emphasis.selected, look.theme.accent),
            (emphasis.hovered, look.theme.text),
        ] {
            if let Some(place) =
                node.and_then(|node| self.scene().locate(self.subject.timeline(), node, self.pane.step))
            {
                surface.circle(
                    camera.screen_from_world(place).center(),
                    8.0,
                    None,
                    Some(Stroke::solid(colour, 2.0)),
                );
            }
        }
    }

    /// Paints the whole scene for another camera, such as the minimap's.
    pub fn paint_map<'a>(&self, map: &'a mut Map, look: &Look, camera: &Camera) -> &'a Raster {
        map.paint(self.subject.timeline(), &self.shot.scene, self.shot.time, camera, look)
    }
}

impl Scene {
    /// Draws all of the scene at life size, for export. The surface must be as large as [`Scene::page`].
    pub fn draw_all(&self, surface: &mut dyn Surface, timeline: &Timeline, time: Time, look: &Look) {
        let page = self.page();
        surface.transform(1.0, Point { x: -page.x, y: -page.y });
        let frame = Frame::new(timeline, self, time, page, Detail::Full);
        Painter { surface, timeline, look, emphasis: Emphasis::default(), zoom: 1.0, visible: page }
            .frame(&frame, &[]);
    }

    /// The layout's bounds with a margin.
    pub fn page(&self) -> Rect {
        self.layout.bounds().inflate(28.0)
    }
}
