//! A graph on screen: its camera, and its movement from one pane to the next.

use std::collections::VecDeque;
use std::rc::Rc;

use super::blend::{self, Flight};
use super::camera::Camera;
use super::cast::{self, Cast, Who};
use super::draw::{Emphasis, Painter};
use super::frame::{Detail, Frame, Hit};
use super::scene::{Key, Scene};
use super::tint::Look;
use super::{map, path};
use crate::layout::{Edges, Point, Rect, Route};
use crate::picture::{Raster, Stroke, Surface};
use crate::program::NodeId;
use crate::replay::{Effect, Stage, Time, Timeline};
use crate::view::{Pane, Selection, Subject};

/// In milliseconds, when there is time enough.
const FUSING: f64 = 760.0;
const REARRANGING: f64 = 420.0;
const GLIDING: f64 = 380.0;
/// A movement with less time than this is left out.
const SHORTEST: f64 = 90.0;
/// With more nodes in view, the graph is drawn as a map.
const MOST_CARDS: usize = 1800;
const MOST_FULL_STUBS: usize = 48;
const KEPT_SCENES: usize = 8;

/// A scene at a step, placed so that it lines up with the scene that the view ends on.
#[derive(Clone)]
struct Shot {
    scene: Rc<Scene>,
    time: Time,
    shift: Point,
    frame: Option<Rc<Frame>>,
}

/// One movement between two shots.
struct Leg {
    from: Shot,
    to: Shot,
    /// `None` when nodes change places and nothing fuses.
    flights: Option<Vec<Flight>>,
    start: f64,
    end: f64,
}

/// What [`GraphView::draw`] leaves for its caller to put on screen.
pub enum Picture<'a> {
    Drawn,
    /// To be shown first, with [`GraphView::draw_over_map`] on top.
    Map(&'a Raster),
}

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
    raster: Raster,
}

impl Shot {
    fn new(scene: &Rc<Scene>, time: Time, shift: Point) -> Self {
        Self { scene: scene.clone(), time, shift, frame: None }
    }

    /// The frame for a camera. It covers more than is visible, so that a short pan can use it again.
    fn frame(&mut self, timeline: &Timeline, camera: &Camera) -> Rc<Frame> {
        let (visible, detail) = (camera.visible(), Detail::at(camera.zoom));
        let serves = |frame: &Rc<Frame>| frame.detail == detail && frame.area.holds(visible);
        let frame = self.frame.take().filter(serves).unwrap_or_else(|| {
            let area = visible.inflate(240.0);
            let area = Rect { x: area.x - self.shift.x, y: area.y - self.shift.y, ..area };
            Frame::new(timeline, &self.scene, self.time, area, detail).shifted(self.shift).into()
        });
        self.frame.insert(frame).clone()
    }
}

impl GraphView {
    pub fn new(subject: Rc<Subject>, pane: Pane, width: f32, height: f32) -> Self {
        let scene = Rc::new(Scene::of(&subject, &pane, Edges::Tidy));
        let mut view = Self {
            shot: Shot::new(&scene, pane.step, Point::default()),
            kept: VecDeque::from([scene]),
            subject,
            pane,
            legs: VecDeque::new(),
            goal: Camera::new(width, height),
            glide: None,
            hover: None,
            raster: Raster::default(),
        };
        view.goal = view.opening_camera();
        view
    }

    pub fn subject(&self) -> &Rc<Subject> {
        &self.subject
    }

    /// Takes the same document with its companions joined, and stays where it is.
    pub fn enrich(&mut self, subject: Rc<Subject>) {
        (self.subject, self.shot.frame) = (subject, None);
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
        camera.centre = path::shifted(camera.centre, shift);
        self.goal = camera;
        if pane.focus.is_some() && pane.focus != previous.focus && Detail::at(camera.zoom) < Detail::Full {
            self.goal = self.opening_camera();
        } else if let Some(lead) = lead {
            self.goal = camera.showing(lead);
        }
        if self.goal != camera || !is_same_scene {
            self.goal = self.goal.settled(scene.layout.bounds());
        }
        if time_allowed >= SHORTEST {
            self.glide = Some((camera, now, now + GLIDING.min(time_allowed / 2.0)));
            self.plan(Shot::new(&old.scene, old.time, shift), now, time_allowed);
        }
    }

    fn scene_for(&mut self, cast: Cast) -> Rc<Scene> {
        if let Some(known) = self.kept.iter().chain([&self.shot.scene]).find(|scene| scene.cast == cast) {
            return known.clone();
        }
        let scene = Rc::new(Scene::new(self.subject.timeline(), cast, Edges::Tidy));
        if matches!(scene.cast.who, Who::Whole(_)) {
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
            let distance = lead
                .map_or(path::distance(before, camera.centre), |lead| path::distance(after, lead.center()));
            Some((if is_selected { -1.0 } else { distance }, path::offset(before, after)))
        });
        let nearest = shared.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shift)| shift);
        // With nothing in common, the new scene fades in where the camera will rest.
        nearest.unwrap_or_else(|| {
            let bounds = scene.layout.bounds();
            path::offset(
                camera.centre,
                Camera { centre: lead.unwrap_or(bounds).center(), ..*camera }.settled(bounds).centre,
            )
        })
    }

    /// Fusing happens within one layout. Changing to another is a movement of its own, before or after.
    fn plan(&mut self, old: Shot, now: f64, time_allowed: f64) {
        let new = self.shot.clone();
        let flights = flights(&self.subject, &self.pane, old.time, new.time);
        let rearranges = !Rc::ptr_eq(&old.scene, &new.scene);
        let legs = match flights {
            Some(_) if !rearranges => vec![(old, new, flights)],
            Some(_) if old.scene.cast.covers(new.time) => {
                let between = Shot::new(&old.scene, new.time, old.shift);
                vec![(old, between.clone(), flights), (between, new, None)]
            }
            Some(_) if new.scene.cast.covers(old.time) => {
                let between = Shot::new(&new.scene, old.time, new.shift);
                vec![(old, between.clone(), None), (between, new, flights)]
            }
            _ if rearranges || old.time != new.time => vec![(old, new, None)],
            _ => Vec::new(),
        };
        let length = |flights: &Option<Vec<Flight>>| {
            if flights.as_ref().is_some_and(|it| !it.is_empty()) { FUSING } else { REARRANGING }
        };
        let pace = (time_allowed / legs.iter().map(|leg| length(&leg.2)).sum::<f64>()).min(1.0);
        let mut start = now;
        for (from, to, flights) in legs {
            let end = start + length(&flights) * pace;
            self.legs.push_back(Leg { from, to, flights, start, end });
            start = end;
        }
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

    /// Moves the camera smoothly, within `time_allowed` milliseconds.
    pub fn glide(&mut self, now: f64, time_allowed: f64, change: impl FnOnce(Camera, Rect) -> Camera) {
        self.glide = Some((self.camera(now), now, now + GLIDING.min(time_allowed)));
        self.goal = change(self.goal, self.scene().layout.bounds());
    }

    pub fn is_moving(&self, now: f64) -> bool {
        self.legs.back().is_some_and(|leg| now < leg.end) || self.glide.is_some_and(|(_, _, end)| now < end)
    }

    fn is_map(&self, camera: &Camera) -> bool {
        self.scene().items.len() > MOST_CARDS
            && self.scene().layout.nodes_in(camera.visible()).len() > MOST_CARDS
    }

    /// What is at a point on screen.
    pub fn hit(&mut self, point: Point, now: f64) -> Option<Hit> {
        const REACH: f32 = 5.0;
        let (camera, timeline) = (self.camera(now), self.subject.timeline());
        let point = camera.world_from_screen(point);
        if !self.is_map(&camera) {
            return self.shot.frame(timeline, &camera).hit(point, REACH / camera.zoom);
        }
        let scene = self.scene();
        let near = scene.layout.nodes_in(path::centred(point, REACH / camera.zoom, REACH / camera.zoom));
        let item = scene.items
            [near.into_iter().find(|&slot| scene.is_present(timeline, slot, self.shot.time))? as usize];
        Some(Hit::Card(item.key, item.node))
    }

    /// Says whether that changed anything.
    pub fn set_hover(&mut self, hover: Option<Hit>) -> bool {
        std::mem::replace(&mut self.hover, hover) != hover
    }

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
            map::paint(&mut self.raster, timeline, &self.shot.scene, self.shot.time, &camera, look);
            return Picture::Map(&self.raster);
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
    pub fn paint_map(&self, raster: &mut Raster, look: &Look, camera: &Camera) {
        map::paint(raster, self.subject.timeline(), self.scene(), self.shot.time, camera, look);
    }
}

impl Leg {
    fn frame(&mut self, timeline: &Timeline, camera: &Camera, now: f64) -> Frame {
        let progress = ((now - self.start) / (self.end - self.start)).clamp(0.0, 1.0) as f32;
        let (from, to) = (self.from.frame(timeline, camera), self.to.frame(timeline, camera));
        match &self.flights {
            None => blend::rearranging(&from, &to, progress),
            Some(flights) if self.from.time < self.to.time => blend::fusing(&from, &to, flights, progress),
            Some(flights) => blend::fusing(&to, &from, flights, 1.0 - progress),
        }
    }
}

/// The copies that are made between two times, if those are no more than a round apart.
fn flights(subject: &Subject, pane: &Pane, from: Time, to: Time) -> Option<Vec<Flight>> {
    let (timeline, (early, late)) = (subject.timeline(), (from.min(to), from.max(to)));
    let next_stop = subject.stops.get(subject.stops.partition_point(|&stop| stop <= early));
    if pane.inside.is_some() || from == to || next_stop.is_none_or(|&stop| stop < late) {
        return None;
    }
    let flight = |producer, consumer| (Key::Node(producer), Key::Node(consumer));
    if timeline.stage == Stage::Matched {
        let absorbed =
            |fusion| timeline.absorptions(fusion, late).iter().map(move |it| flight(it.producer, fusion));
        return Some(timeline.nodes(pane.computation?, late).flat_map(absorbed).collect());
    }
    let logged = (early + 1..=late).filter_map(|step| match timeline.effect(step) {
        Effect::Fused { producer, consumer } => Some(flight(producer, consumer)),
        _ => None,
    });
    Some(logged.collect())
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
