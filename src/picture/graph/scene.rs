//! A display graph with its layout.

use std::rc::Rc;

use foldhash::HashMap;

use super::draw::{Emphasis, Painter};
use super::frame::{Detail, Frame};
use crate::layout::{Edges, Layout, Point, Rect, Route};
use crate::picture::{Surface, Theme};
use crate::replay::Time;
use crate::view::graph::{Display, DisplayGraph, Key};

/// It is cheap to clone, and graphs with equal contents share their places.
#[derive(Clone)]
pub struct Scene {
    pub graph: DisplayGraph,
    places: Rc<Places>,
}

/// The layout knows a box by a number, here called its slot.
struct Places {
    layout: Layout,
    keys: Vec<Key>,
    slots: HashMap<Key, u32>,
}

impl Scene {
    pub fn new(graph: DisplayGraph) -> Self {
        let keys = graph.keys();
        let slots: HashMap<_, _> = keys.iter().copied().zip(0..).collect();
        let layout = Layout::new(&graph.outline(&keys, &|key| slots.get(&key).copied()), Edges::Tidy);
        Self { graph, places: Places { layout, keys, slots }.into() }
    }

    /// The same layout for a graph with equal contents, which may have other colours or names.
    pub fn with_graph(&self, graph: DisplayGraph) -> Self {
        Self { graph, places: self.places.clone() }
    }

    pub fn has_layout_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.places, &other.places)
    }

    pub fn layout(&self) -> &Layout {
        &self.places.layout
    }

    pub fn bounds(&self) -> Rect {
        self.layout().bounds()
    }

    /// The boxes, by slot.
    pub fn keys(&self) -> &[Key] {
        &self.places.keys
    }

    /// The boxes that overlap an area, in reading order, whether or not they exist at some step.
    pub fn keys_in(&self, area: Rect) -> impl Iterator<Item = Key> {
        self.layout().nodes_in(area).into_iter().map(|slot| self.keys()[slot as usize])
    }

    fn slot(&self, key: Key) -> Option<u32> {
        self.places.slots.get(&key).copied()
    }

    /// `None` for a box that the scene leaves out, or shows as a chip.
    pub fn place(&self, key: Key) -> Option<Rect> {
        self.layout().place(self.slot(key)?)
    }

    /// Where to look for a box: at its place, at the last of its copies, or for a chip at its first user.
    pub fn locate(&self, key: Key, step: Time) -> Option<Rect> {
        let last_copy = || self.keys().iter().copied().rfind(|it| it.shows(key));
        let key = if self.slot(key).is_some() { key } else { last_copy()? };
        self.place(key).or_else(|| self.graph.users(key, step).into_iter().find_map(|user| self.place(user)))
    }

    /// The rectangle around those of the boxes that the scene has.
    pub fn area_of(&self, keys: &[Key], step: Time) -> Option<Rect> {
        keys.iter().filter_map(|&key| self.locate(key, step)).reduce(Rect::union)
    }

    pub fn route(&self, from: Key, to: Key, step: Time) -> Route {
        let Some((from, to)) = self.slot(from).zip(self.slot(to)) else { return Route::Stub };
        self.layout().route_among(from, to, &|slot| self.graph.exists(self.keys()[slot as usize], step))
    }

    /// The whole paths of those of a box's edges that are otherwise drawn as stubs.
    pub fn full_stubs(&self, key: Key, step: Time) -> Vec<Vec<Point>> {
        /// A hub can have thousands.
        const MOST: usize = 48;
        let Some(slot) = self.place(key).and(self.slot(key)) else { return Vec::new() };
        let incoming =
            self.graph.operands(key, step).into_iter().filter_map(|it| Some((self.slot(it.from)?, slot)));
        let outgoing = self.graph.users(key, step).into_iter().filter_map(|it| Some((slot, self.slot(it)?)));
        self.full_routes(incoming.chain(outgoing)).take(MOST).collect()
    }

    /// The same for all the boxes of a small scene.
    pub fn all_stubs(&self, step: Time) -> Vec<Vec<Point>> {
        let mut edges = Vec::new();
        for (&key, to) in self.keys().iter().zip(0..).filter(|&(&key, _)| self.graph.exists(key, step)) {
            edges.extend(
                self.graph.operands(key, step).iter().filter_map(|it| Some((self.slot(it.from)?, to))),
            );
        }
        self.full_routes(edges.into_iter()).collect()
    }

    fn full_routes(&self, edges: impl Iterator<Item = (u32, u32)>) -> impl Iterator<Item = Vec<Point>> {
        let stubs = edges.filter(|&(from, to)| self.layout().route(from, to) == Route::Stub);
        stubs.map(|(from, to)| self.layout().full_route(from, to))
    }

    /// The layout's bounds with a margin.
    pub fn page(&self) -> Rect {
        self.bounds().inflate(28.0)
    }

    /// Draws all of the scene at life size, for export, with the corner of [`Scene::page`] at `corner`.
    pub fn draw_all(&self, surface: &mut dyn Surface, theme: &Theme, display: &Display, corner: Point) {
        let page = self.page();
        surface.transform(1.0, corner - Point { x: page.x, y: page.y });
        let frame = Frame::new(self, display.step, page, Detail::Full);
        Painter::new(surface, theme, Emphasis::new(display, None), 1.0, page).frame(&frame, &[]);
    }
}
