//! A graph on screen: its camera, and its movement from one display to the next.
//!
//! A round takes up to three movements. The picture first goes to where the producer and its consumers can all be
//! read, then they fuse under a still camera, and last the gaps close if a new layout is due.

use std::collections::VecDeque;
use std::rc::Rc;

use super::animation::{Animation, Snapshot};
use super::camera::Camera;
use super::draw::{Emphasis, Painter};
use super::frame::{Detail, Frame, Hit};
use super::map::Map;
use super::regions::Regions;
use super::scene::Scene;
use crate::layout::{Point, Rect};
use crate::picture::{Screen, Stroke, Theme};
use crate::view::graph::{Boxes, Display, DisplayGraph, Transition};

/// A movement with less time than this, in milliseconds, is left out.
const SHORTEST: f64 = 90.0;
/// With more boxes in view, the graph is drawn as a map.
const MOST_CARDS: usize = 1800;
/// How many layouts are kept for going back and forth. Those of whole computations take long to make, so they are kept apart.
const KEPT_SCENES: usize = 8;
/// A whole computation zooms out this far, at which names still read, before a round is laid out apart from it.
const LEAST_WHOLE_ZOOM: f32 = 0.62;
/// A focus stays in full view if that takes no less zoom than this.
const LEAST_STILL_ZOOM: f32 = Detail::NAMES_FROM;
const APART: &str = "Brought together for this round";

pub struct GraphView {
    display: Display,
    /// The picture once all movement is over.
    rest: Snapshot,
    animations: VecDeque<Animation>,
    /// The zoom that the user chose. The camera leaves it only to get what must be shown into view.
    zoom: f32,
    /// Whether the camera keeps all of the graph in view.
    is_fitted: bool,
    /// Whether the user has moved the camera since the picture came to this place.
    is_steered: bool,
    hover: Option<Hit>,
    /// Layouts of parts and of whole computations, the newest first.
    kept: [VecDeque<Scene>; 2],
    whole_layouts: usize,
    map: Map,
    regions: Regions,
}

impl GraphView {
    pub fn new(display: Display, width: f32, height: f32) -> Self {
        let smallest = Scene::new(display.graphs[display.graphs.len() - 1].clone());
        let mut view = Self {
            rest: Snapshot::new(smallest.clone(), display.step, Camera::new(width, height)),
            is_fitted: display.is_overview,
            display,
            animations: VecDeque::new(),
            zoom: 1.0,
            hover: None,
            kept: Default::default(),
            whole_layouts: 0,
            map: Map::default(),
            regions: Regions::default(),
            is_steered: false,
        };
        view.rest = view.snapshot(&view.display.clone(), None).0;
        view
    }

    /// How many times a whole computation has had to be laid out.
    pub fn whole_layouts(&self) -> usize {
        self.whole_layouts
    }

    pub fn scene(&self) -> &Scene {
        &self.rest.scene
    }

    pub fn display(&self) -> &Display {
        &self.display
    }

    /// Takes new colours, names or a new selection, and stays where it is.
    pub fn restyle(&mut self, display: Display) {
        let contents = &self.rest.scene.graph.contents;
        if let Some(graph) = display.graphs.iter().find(|graph| graph.contents == *contents) {
            let restyled =
                Snapshot::new(self.rest.scene.with_graph(graph.clone()), display.step, self.rest.camera);
            self.rest = restyled.with_remark(self.rest.remark.take());
        }
        self.display = display;
    }

    /// Moves to another display, within `time_allowed` milliseconds from `now`.
    pub fn show(&mut self, display: Display, transition: Option<Transition>, now: f64, time_allowed: f64) {
        let mut at = match self.animation(now) {
            Some(current) => Snapshot::new(current.to.scene.clone(), current.to.step, current.camera(now)),
            None => self.rest.clone(),
        };
        let is_same_place =
            |a: &Display, b: &Display| a.graphs[0].contents.is_same_place(&b.graphs[0].contents);
        let is_new_centre = display.selected.is_some_and(|key| display.must_show == [key]);
        if display.is_overview != self.display.is_overview
            || transition.is_none() && !is_same_place(&display, &self.display)
        {
            (self.zoom, self.is_fitted, self.is_steered) = (1.0, display.is_overview, false);
        } else if is_new_centre && (self.is_fitted || Detail::at(self.zoom) < Detail::Full) {
            (self.zoom, self.is_fitted) = (1.0, false);
        }
        let mut animations = Vec::new();
        if let Some(transition) = transition {
            let Transition { before, after, is_backwards, .. } = &transition;
            let (start, end) = if *is_backwards { (after, before) } else { (before, after) };
            let (first, approach) = self.snapshot(start, Some(&at));
            animations.extend(approach.and_then(|from| Animation::moving(from, first.clone())));
            // In one layout the camera holds still. Between two stages, it moves with the boxes.
            let (from, last) = if start.graphs[0].contents.stage == end.graphs[0].contents.stage {
                let last = Snapshot::new(first.scene.clone(), end.step, first.camera)
                    .with_remark(first.remark.clone());
                (first, last)
            } else {
                let last = self.snapshot(end, None).0;
                let middle = |it: &Snapshot, display: &Display| {
                    it.scene.area_of(&display.must_show, it.step).map_or(it.camera.centre, Rect::center)
                };
                (first.shifted(middle(&last, end) - middle(&first, start)), last)
            };
            animations.push(Animation::fusing(from, last.clone(), transition));
            at = last;
        }
        let (rest, from) = self.snapshot(&display, Some(&at));
        animations.extend(from.and_then(|from| Animation::moving(from, rest.clone())));
        (self.display, self.rest, self.hover) = (display, rest, None);
        self.schedule(animations, now, time_allowed);
    }

    /// Forgets how the user has moved the camera, so that the next display is shown at a size that can be read.
    pub fn release(&mut self) {
        (self.zoom, self.is_fitted, self.is_steered) = (1.0, false, false);
    }

    /// Runs the movements one after the other, faster if there is not time enough for all.
    fn schedule(&mut self, animations: Vec<Animation>, mut now: f64, time_allowed: f64) {
        let pace = (time_allowed / animations.iter().map(|it| it.end).sum::<f64>()).min(1.0);
        self.animations = if time_allowed < SHORTEST { VecDeque::new() } else { animations.into() };
        for animation in &mut self.animations {
            (animation.start, animation.end) = (now, now + animation.end * pace);
            now = animation.end;
        }
    }

    /// The picture for a display. With it comes `previous`, lined up with it, if that shows the same place.
    fn snapshot(&mut self, display: &Display, previous: Option<&Snapshot>) -> (Snapshot, Option<Snapshot>) {
        let scene = self.readable_scene(display);
        let (area, bounds) = (scene.area_of(&display.must_show, display.step), scene.bounds());
        let previous = previous.filter(|it| it.scene.graph.contents.is_same_place(&scene.graph.contents));
        let previous = previous.map(|it| it.shifted(alignment(it, &scene, display, area)));
        let mut camera = match &previous {
            Some(previous) => previous.camera,
            None => {
                let top = scene.keys_in(Rect { height: 1.0, ..bounds }).find_map(|key| scene.place(key));
                let centre = area.or(top).unwrap_or(bounds).center();
                Camera { centre, zoom: self.zoom, ..self.rest.camera }.settled(bounds)
            }
        };
        camera.allows_minimap = has_minimap(&scene);
        let is_still = display.is_still && !self.is_steered && camera.fitted(bounds).zoom >= LEAST_STILL_ZOOM;
        camera = match area {
            _ if self.is_fitted || is_still => camera.fitted(bounds),
            Some(area) => camera.framing(area, bounds, self.zoom),
            None => Camera { zoom: self.zoom, ..camera }.settled(bounds),
        };
        let is_apart = display.graphs[0].contents.is_whole() && !scene.graph.contents.is_whole();
        let remark = match &display.more {
            _ if display.is_still => None,
            Some(more) if is_apart => Some(format!("{APART} · {more}")),
            None if is_apart => Some(APART.to_owned()),
            more => more.clone(),
        };
        (Snapshot::new(scene, display.step, camera).with_remark(remark), previous)
    }

    /// The fullest of a display's graphs in which all that must be shown can be read in full, or else the most readable.
    fn readable_scene(&mut self, display: &Display) -> Scene {
        let mut best: Option<(f32, Scene)> = None;
        for graph in &display.graphs {
            let scene = self.scene_for(graph);
            let least = if graph.contents.is_whole() { LEAST_WHOLE_ZOOM } else { Detail::FULL_FROM };
            let zoom = scene.area_of(&display.must_show, display.step).map_or(1.0, |area| {
                Camera { allows_minimap: has_minimap(&scene), ..self.rest.camera }
                    .zoom_for(area, scene.bounds())
            });
            if self.is_fitted || zoom >= least.min(self.zoom) {
                return scene;
            }
            if best.as_ref().is_none_or(|best| best.0 < zoom) {
                best = Some((zoom, scene));
            }
        }
        best.expect("a display has a graph").1
    }

    fn scene_for(&mut self, graph: &DisplayGraph) -> Scene {
        let kept = &mut self.kept[usize::from(graph.contents.is_whole())];
        if let Some(known) =
            kept.iter().chain([&self.rest.scene]).find(|it| it.graph.contents == graph.contents)
        {
            return known.with_graph(graph.clone());
        }
        self.whole_layouts += usize::from(graph.contents.is_whole());
        kept.truncate(KEPT_SCENES - 1);
        kept.push_front(Scene::new(graph.clone()));
        kept[0].clone()
    }

    /// Takes a new size of the screen, on which another graph may be the one to show.
    pub fn resize(&mut self, width: f32, height: f32) {
        if (width, height) != (self.rest.camera.width, self.rest.camera.height) {
            (self.rest.camera.width, self.rest.camera.height) = (width, height);
            self.animations.clear();
            self.show(self.display.clone(), None, 0.0, 0.0);
        }
    }

    /// Moves the camera as the user asks, within `time_allowed` milliseconds. `change` also gets the layout's bounds.
    pub fn steer(&mut self, now: f64, time_allowed: f64, change: impl FnOnce(Camera, Rect) -> Camera) {
        let is_in_scene = |it: &Animation| it.to.scene.has_layout_of(&self.rest.scene);
        let mut from = self.rest.clone();
        if self.animations.iter().all(is_in_scene) {
            from.camera = self.camera(now);
        }
        // A movement adds to those that are under way, and a drag starts from what is on screen.
        let start = if time_allowed < SHORTEST { from.camera } else { self.rest.camera };
        let camera = change(start, self.scene().bounds());
        if camera.zoom != start.zoom || self.is_fitted {
            self.zoom = camera.zoom;
        }
        (self.rest.camera, self.is_fitted, self.is_steered) = (camera, false, true);
        // A fusion that is under way goes on under the user's camera.
        self.animations
            .retain(|it| it.is_fusing() && it.from.scene.has_layout_of(&self.rest.scene) && now < it.end);
        match self.animations.front_mut() {
            Some(fusing) => (fusing.from.camera, fusing.to.camera) = (camera, camera),
            None => {
                self.schedule(Vec::from_iter(Animation::moving(from, self.rest.clone())), now, time_allowed)
            }
        }
    }

    /// Shows all of the graph, and goes on doing so.
    pub fn fit(&mut self, now: f64, time_allowed: f64) {
        self.steer(now, time_allowed, Camera::fitted);
        self.is_fitted = true;
    }

    /// Goes to life size. What the display is about stays in view, if it is now.
    pub fn life_size(&mut self, now: f64, time_allowed: f64) {
        let (keys, camera) = (&self.display.must_show[..], self.rest.camera);
        let area = |keys| self.scene().area_of(keys, self.display.step);
        let area = area(keys)
            .filter(|&all| camera.zoom_for(all, self.scene().bounds()) >= 1.0)
            .or_else(|| area(keys.get(..1)?));
        self.steer(now, time_allowed, |camera, _| match area {
            Some(area) if camera.visible().intersects(area) => Camera { zoom: 1.0, ..camera }.showing(area),
            _ => Camera { zoom: 1.0, ..camera },
        });
    }

    fn animation(&self, now: f64) -> Option<&Animation> {
        self.animations.iter().find(|it| now < it.end)
    }

    pub fn camera(&self, now: f64) -> Camera {
        self.animation(now).map_or(self.rest.camera, |it| it.camera(now))
    }

    /// The scene that the camera is in at a time.
    pub fn scene_at(&self, now: f64) -> &Scene {
        self.animation(now).map_or(self.scene(), |it| &it.to.scene)
    }

    pub fn is_moving(&self, now: f64) -> bool {
        self.animation(now).is_some()
    }

    /// When the producer lights up and when its copies have landed, if that is under way or to come.
    pub fn fusing_times(&self) -> Option<(f64, f64)> {
        self.animations.iter().find(|it| it.is_fusing()).map(|it| (it.start, it.end))
    }

    pub fn frame(&mut self, now: f64) -> Rc<Frame> {
        match self.animations.iter_mut().find(|it| now < it.end) {
            Some(animation) => animation.frame(now),
            None => self.rest.frame(&self.rest.camera.clone()),
        }
    }

    fn is_map(&self, now: f64) -> bool {
        let scene = self.scene_at(now);
        scene.keys().len() > MOST_CARDS
            && scene.layout().nodes_in(self.camera(now).visible()).len() > MOST_CARDS
    }

    /// What is at a point on screen, or within `reach` pixels of it.
    pub fn hit(&mut self, point: Point, reach: f32, now: f64) -> Option<Hit> {
        let camera = self.camera(now);
        let (point, reach) = (camera.world_from_screen(point), reach / camera.zoom);
        if !self.is_map(now) {
            return self.frame(now).hit(point, reach);
        }
        let scene = self.scene_at(now);
        let mut near = scene.keys_in(Rect::centred(point, reach, reach));
        near.find(|&key| scene.graph.exists(key, self.rest.step)).map(Hit::Card)
    }

    pub fn set_hover(&mut self, hover: Option<Hit>) {
        self.hover = hover;
    }

    pub fn draw(&mut self, surface: &mut dyn Screen, theme: &'static Theme, now: f64) {
        let (camera, scene, step) = (self.camera(now), self.scene_at(now).clone(), self.rest.step);
        let emphasis = Emphasis::new(&self.display, self.hover);
        if self.is_map(now) {
            surface.raster(self.map.paint(&scene, step, &camera, theme), 1.0);
            // On a map a box is a few pixels, so rings mark the ones that matter.
            let current = self.display.current;
            self.regions.draw(surface, theme, &scene, &camera);
            for (key, colour) in
                [(current, theme.active), (emphasis.selected, theme.accent), (emphasis.hovered, theme.text)]
            {
                if let Some(place) = key.and_then(|key| scene.locate(key, step)) {
                    let centre = camera.screen_from_world(place).center();
                    surface.circle(centre, 8.0, None, Some(Stroke::solid(colour, 2.0)));
                }
            }
            return;
        }
        let mut stubs = Vec::new();
        if !self.is_moving(now) {
            for key in [emphasis.selected, emphasis.hovered].into_iter().flatten() {
                stubs.extend(scene.full_stubs(key, step));
            }
        }
        surface.transform(camera.zoom, camera.origin());
        let mut painter = Painter::new(surface, theme, emphasis, camera.zoom, camera.visible());
        // The columns of a focus are one graph, which would otherwise look like several.
        if scene.graph.contents.is_focus() {
            painter.dashed(&scene.all_stubs(step), theme.edge.faded(0.45));
        }
        painter.frame(&self.frame(now), &stubs);
        if let Some(remark) = &self.animation(now).map_or(&self.rest, |it| &it.to).remark {
            painter.remark(remark, camera.width);
        }
        if Detail::at(camera.zoom) == Detail::Boxes && scene.graph.contents.is_whole() {
            self.regions.draw(surface, theme, &scene, &camera);
        }
    }
}

/// How far to shift an old picture so that one box stays put: the selection, or the one nearest to the action.
fn alignment(old: &Snapshot, scene: &Scene, display: &Display, action: Option<Rect>) -> Point {
    if old.scene.has_layout_of(scene) {
        return Point::default();
    }
    let shared = old.scene.keys_in(old.camera.visible()).take(MOST_CARDS).filter_map(|key| {
        let (before, after) = (old.scene.place(key)?.center(), scene.place(key)?.center());
        let distance =
            action.map_or(before.distance(old.camera.centre), |action| after.distance(action.center()));
        Some((if display.selected == Some(key) { -1.0 } else { distance }, after - before))
    });
    match shared.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, shift)) => shift,
        // With nothing in common, the new scene fades in where the camera will rest.
        None => {
            let centre = action.unwrap_or(scene.bounds()).center();
            Camera { centre, ..old.camera }.settled(scene.bounds()).centre - old.camera.centre
        }
    }
}

/// A piece of a computation has the ribbon in place of a minimap.
fn has_minimap(scene: &Scene) -> bool {
    matches!(scene.graph.contents.boxes, Boxes::Whole(_) | Boxes::Members(_))
}
