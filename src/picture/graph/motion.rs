//! The movements from one picture to the next.

use std::collections::VecDeque;
use std::rc::Rc;

use super::blend::{self, Flight};
use super::camera::Camera;
use super::frame::{Detail, Frame};
use super::scene::{Key, Scene};
use crate::layout::{Point, Rect};
use crate::replay::{Effect, Stage, Time, Timeline};
use crate::view::{Pane, Subject};

/// In milliseconds, when there is time enough.
const FUSING: f64 = 760.0;
const REARRANGING: f64 = 420.0;
/// How far a frame reaches beyond the screen, in pixels of the layout.
const OVERSCAN: f32 = 240.0;

/// A scene at a step, placed so that it lines up with the scene that the view ends on.
#[derive(Clone)]
pub struct Shot {
    pub scene: Rc<Scene>,
    pub time: Time,
    shift: Point,
    frame: Option<Rc<Frame>>,
}

/// One movement between two shots.
pub struct Leg {
    from: Shot,
    to: Shot,
    /// `None` when nodes change places and nothing fuses.
    flights: Option<Vec<Flight>>,
    start: f64,
    pub end: f64,
}

impl Shot {
    pub fn new(scene: &Rc<Scene>, time: Time, shift: Point) -> Self {
        Self { scene: scene.clone(), time, shift, frame: None }
    }

    /// The frame for a camera. It covers more than is visible, so that a short pan can use it again.
    pub fn frame(&mut self, timeline: &Timeline, camera: &Camera) -> Rc<Frame> {
        let (visible, detail) = (camera.visible(), Detail::at(camera.zoom));
        let serves = |frame: &Rc<Frame>| frame.detail == detail && frame.area.holds(visible);
        let frame = self.frame.take().filter(serves).unwrap_or_else(|| {
            let area = visible.inflate(OVERSCAN);
            let area = Rect { x: area.x - self.shift.x, y: area.y - self.shift.y, ..area };
            Frame::new(timeline, &self.scene, self.time, area, detail).shifted(self.shift).into()
        });
        self.frame.insert(frame).clone()
    }
}

/// Fusing happens within one layout. Changing to another is a movement of its own, before or after.
pub fn plan(
    subject: &Subject,
    pane: &Pane,
    old: Shot,
    new: Shot,
    now: f64,
    time_allowed: f64,
) -> VecDeque<Leg> {
    let flights = flights(subject, pane, old.time, new.time);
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
    let mut end = now;
    let timed = |(from, to, flights)| {
        let start = end;
        end += length(&flights) * pace;
        Leg { from, to, flights, start, end }
    };
    legs.into_iter().map(timed).collect()
}

impl Leg {
    pub fn frame(&mut self, timeline: &Timeline, camera: &Camera, now: f64) -> Frame {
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
