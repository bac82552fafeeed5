//! A graph on screen: its camera, and its movement from one pane to the next.

mod painting;

use std::collections::VecDeque;
use std::rc::Rc;

pub use self::painting::Picture;
use super::camera::Camera;
use super::cast::{self, Cast, Who};
use super::frame::{Detail, Hit};
use super::map::Map;
use super::motion::{self, Leg, Shot};
use super::path;
use super::scene::Scene;
use crate::layout::{Point, Rect};
use crate::view::{Pane, Subject};

/// In milliseconds, when there is time enough.
const GLIDING: f64 = 380.0;
/// A movement with less time than this is left out.
const SHORTEST: f64 = 90.0;
/// With more nodes in view, the graph is drawn as a map.
const MOST_CARDS: usize = 1800;
const KEPT_SCENES: usize = 8;

pub struct GraphView {
    subject: Rc<Subject>,
    pane: Pane,
    shot: Shot,
    legs: VecDeque<Leg>,
    /// Where the camera is, or is gliding to.
    goal: Camera,
    /// Where a glide began, when, and when it ends.
    glide: Option<(Camera, f64, f64)>,
    hover: Option<Hit>,
    /// Layouts of whole computations, newest first.
    kept: VecDeque<Rc<Scene>>,
    whole_layouts: usize,
    map: Map,
}

impl GraphView {
    pub fn new(subject: Rc<Subject>, pane: Pane, width: f32, height: f32) -> Self {
        let scene = Rc::new(Scene::of(&subject, &pane));
        let mut view = Self {
            shot: Shot::new(&scene, pane.step, Point::default()),
            kept: VecDeque::from([scene]),
            subject,
            pane,
            legs: VecDeque::new(),
            goal: Camera::new(width, height),
            glide: None,
            hover: None,
            whole_layouts: 0,
            map: Map::default(),
        };
        view.goal = view.opening_camera();
        view
    }

    /// How many times a move has had to lay out a whole computation.
    pub fn whole_layouts(&self) -> usize {
        self.whole_layouts
    }

    /// Takes the same document with its companions joined, and stays where it is.
    pub fn enrich(&mut self, subject: Rc<Subject>) {
        self.subject = subject;
        self.shot = Shot::new(&self.shot.scene, self.shot.time, Point::default());
        self.legs.clear();
    }

    pub fn scene(&self) -> &Scene {
        &self.shot.scene
    }

    /// Moves to another pane, within `time_allowed` milliseconds from `now`.
    pub fn show(&mut self, pane: Pane, now: f64, time_allowed: f64) {
        let previous = std::mem::replace(&mut self.pane, pane);
        let scene = self.scene_for(Cast::of(&self.subject, &pane));
        let is_same_scene = Rc::ptr_eq(&scene, &self.shot.scene);
        if is_same_scene && (pane.step, pane.focus) == (previous.step, previous.focus) {
            return;
        }
        let mut camera = self.camera(now);
        let old = std::mem::replace(&mut self.shot, Shot::new(&scene, pane.step, Point::default()));
        (self.legs, self.glide, self.hover) = (VecDeque::new(), None, None);
        let is_same_graph = match (&old.scene.cast.who, &scene.cast.who) {
            (Who::Whole(a), Who::Whole(b)) | (Who::Neighbourhood(a, _), Who::Neighbourhood(b, _)) => a == b,
            (a, b) => a == b,
        };
        if !is_same_graph {
            self.goal = self.opening_camera();
            return;
        }

        let lead = self.lead_area(&camera);
        let shift = if is_same_scene { Point::default() } else { self.alignment(&old, &camera, lead) };
        camera.centre = camera.centre + shift;
        self.goal = camera;
        if pane.focus.is_some() && pane.focus != previous.focus && Detail::at(camera.zoom) < Detail::Full {
            self.goal = self.opening_camera();
        } else if let Some(lead) = lead {
            self.goal = camera.showing(lead);
        }
        if self.goal != camera || !is_same_scene {
            self.goal = self.goal.settled(scene.layout.bounds());
        }
        if let Some(lead) = lead.filter(|_| !self.goal.visible().holds(scene.layout.bounds())) {
            self.goal = self.goal.clear_of_minimap(lead);
        }
        if time_allowed >= SHORTEST {
            self.glide =
                (self.goal != camera).then_some((camera, now, now + GLIDING.min(time_allowed / 2.0)));
            let old = Shot::new(&old.scene, old.time, shift);
            self.legs = motion::plan(&self.subject, &pane, old, self.shot.clone(), now, time_allowed);
        }
    }

    fn scene_for(&mut self, cast: Cast) -> Rc<Scene> {
        if let Some(known) = self.kept.iter().chain([&self.shot.scene]).find(|scene| scene.cast == cast) {
            return known.clone();
        }
        let scene = Rc::new(Scene::new(self.subject.timeline(), cast));
        if matches!(scene.cast.who, Who::Whole(_)) {
            self.whole_layouts += 1;
            self.kept.push_front(scene.clone());
            self.kept.truncate(KEPT_SCENES);
        }
        scene
    }

    /// Life size on what matters now; or all of a large computation that the user asked to see whole.
    fn opening_camera(&self) -> Camera {
        let (bounds, camera) = (self.scene().layout.bounds(), Camera { zoom: 1.0, ..self.goal });
        let is_asked_whole = self.pane.extent(&self.subject)
            != Pane { chosen_extent: None, ..self.pane }.extent(&self.subject);
        if is_asked_whole && matches!(self.scene().cast.who, Who::Whole(_)) && self.pane.focus.is_none() {
            return camera.fitted(bounds);
        }
        let top = self
            .scene()
            .layout
            .nodes_in(Rect { height: 1.0, ..bounds })
            .first()
            .and_then(|&slot| self.scene().layout.place(slot));
        Camera { centre: self.lead_area(&camera).or(top).unwrap_or(bounds).center(), ..camera }
            .settled(bounds)
    }

    /// The camera at life size. What the pane is about stays in view, if it is now.
    pub fn life_size(&self) -> Camera {
        let camera = Camera { zoom: 1.0, ..self.goal };
        let lead = self.lead_area(&camera).filter(|&lead| self.goal.visible().intersects(lead));
        lead.map_or(camera, |lead| camera.showing(lead))
    }

    /// The boxes that the pane is about: as many as the camera can frame.
    fn lead_area(&self, camera: &Camera) -> Option<Rect> {
        let (timeline, scene) = (self.subject.timeline(), self.scene());
        let leads = match (scene.is_inside(), self.pane.focus) {
            (true, focus) => Vec::from_iter(focus.or(scene.items.last().map(|root| root.node))),
            (false, None) if timeline.visits.is_empty() && matches!(scene.cast.who, Who::Whole(_)) => {
                Vec::new()
            }
            (false, _) => cast::leads(&self.subject, &self.pane),
        };
        let places = leads.into_iter().filter_map(|node| scene.locate(timeline, node, self.pane.step));
        places.reduce(|all, next| Some(all.union(next)).filter(|&both| camera.can_frame(both)).unwrap_or(all))
    }

    /// How to shift the old scene so that one node stays put: the selection, or the one nearest to the action.
    fn alignment(&self, old: &Shot, camera: &Camera, lead: Option<Rect>) -> Point {
        let scene = self.scene();
        let on_screen = old.scene.layout.nodes_in(camera.visible()).into_iter().take(MOST_CARDS);
        let shared = on_screen.filter_map(|slot| {
            let item = old.scene.items[slot as usize];
            let (before, after) = (old.scene.layout.place(slot)?.center(), scene.place(item.key)?.center());
            let is_selected = self.pane.selection.is_some_and(|selection| selection.node() == item.node);
            let distance = lead.map_or(before.distance(camera.centre), |lead| after.distance(lead.center()));
            Some((if is_selected { -1.0 } else { distance }, after - before))
        });
        let nearest = shared.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shift)| shift);
        // With nothing in common, the new scene fades in where the camera will rest.
        nearest.unwrap_or_else(|| {
            let bounds = scene.layout.bounds();
            Camera { centre: lead.unwrap_or(bounds).center(), ..*camera }.settled(bounds).centre
                - camera.centre
        })
    }

    pub fn camera(&self, now: f64) -> Camera {
        match self.glide {
            Some((from, start, end)) if now < end => {
                from.towards(self.goal, path::eased(((now - start) / (end - start)) as f32, 0.0, 1.0))
            }
            _ => self.goal,
        }
    }

    /// Moves the camera at once. `change` also gets the layout's bounds.
    pub fn steer(&mut self, now: f64, change: impl FnOnce(Camera, Rect) -> Camera) {
        self.goal = change(self.camera(now), self.scene().layout.bounds());
        self.glide = None;
    }

    /// Moves the camera smoothly, within `time_allowed` milliseconds. `change` also gets the view and its bounds.
    pub fn glide(&mut self, now: f64, time_allowed: f64, change: impl FnOnce(&Self, Camera, Rect) -> Camera) {
        self.glide = Some((self.camera(now), now, now + GLIDING.min(time_allowed)));
        self.goal = change(self, self.goal, self.scene().layout.bounds());
    }

    pub fn is_moving(&self, now: f64) -> bool {
        self.legs.back().is_some_and(|leg| now < leg.end) || self.glide.is_some_and(|(_, _, end)| now < end)
    }

    fn is_map(&self, camera: &Camera) -> bool {
        self.scene().items.len() > MOST_CARDS
            && self.scene().layout.nodes_in(camera.visible()).len() > MOST_CARDS
    }

    /// What is at a point on screen, or within `reach` pixels of it.
    pub fn hit(&mut self, point: Point, reach: f32, now: f64) -> Option<Hit> {
        let (camera, timeline) = (self.camera(now), self.subject.timeline());
        let point = camera.world_from_screen(point);
        if !self.is_map(&camera) {
            return self.shot.frame(timeline, &camera).hit(point, reach / camera.zoom);
        }
        let scene = self.scene();
        let near = scene.layout.nodes_in(Rect::centred(point, reach / camera.zoom, reach / camera.zoom));
        let item = scene.items
            [near.into_iter().find(|&slot| scene.is_present(timeline, slot, self.shot.time))? as usize];
        Some(Hit::Card(item.key, item.node))
    }

    /// Says whether that changed anything.
    pub fn set_hover(&mut self, hover: Option<Hit>) -> bool {
        std::mem::replace(&mut self.hover, hover) != hover
    }
}
