//! One movement of the picture: boxes fuse, or they and the camera change places.

use std::rc::Rc;

use super::blend;
use super::camera::Camera;
use super::frame::{Detail, Frame};
use super::path;
use super::scene::Scene;
use crate::layout::{Point, Rect};
use crate::replay::Time;
use crate::view::graph::Transition;

/// How long each kind of movement takes, in milliseconds, when there is time enough.
const FUSING: f64 = 760.0;
const MOVING: f64 = 380.0;
/// How far a frame reaches beyond the screen, in pixels of the layout.
const OVERSCAN: f32 = 240.0;

/// A scene at a step, as a camera sees it.
#[derive(Clone)]
pub struct Snapshot {
    pub scene: Scene,
    pub step: Time,
    pub camera: Camera,
    /// The text of the chip that is pinned to the top of the picture.
    pub remark: Option<String>,
    /// Moves the scene so that it lines up with another.
    shift: Point,
    frame: Option<Rc<Frame>>,
}

pub struct Animation {
    pub from: Snapshot,
    pub to: Snapshot,
    /// `None` when nothing fuses.
    transition: Option<Transition>,
    pub start: f64,
    pub end: f64,
}

impl Snapshot {
    pub fn new(scene: Scene, step: Time, camera: Camera) -> Self {
        Self { scene, step, camera, remark: None, shift: Point::default(), frame: None }
    }

    pub fn with_remark(self, remark: Option<String>) -> Self {
        Self { remark, ..self }
    }

    /// The same picture in the coordinates of a scene in which everything lies further by `shift`.
    pub fn shifted(&self, shift: Point) -> Self {
        let camera = Camera { centre: self.camera.centre + shift, ..self.camera };
        let frame = if shift == Point::default() { self.frame.clone() } else { None };
        Self { camera, shift, frame, ..self.clone() }
    }

    /// The frame for a camera. It covers more than is visible, so that a short pan can use it again.
    pub fn frame(&mut self, camera: &Camera) -> Rc<Frame> {
        let (visible, detail) = (camera.visible(), Detail::at(camera.zoom));
        let serves = |frame: &Rc<Frame>| frame.detail == detail && frame.area.holds(visible);
        let frame = self.frame.take().filter(serves).unwrap_or_else(|| {
            let area = visible.inflate(OVERSCAN);
            let area = Rect { x: area.x - self.shift.x, y: area.y - self.shift.y, ..area };
            Frame::new(&self.scene, self.step, area, detail).shifted(self.shift).into()
        });
        self.frame.insert(frame).clone()
    }
}

impl Animation {
    /// `None` if the two look the same. Both must be in the same coordinates.
    pub fn moving(from: Snapshot, to: Snapshot) -> Option<Self> {
        let is_same = from.scene.has_layout_of(&to.scene) && (from.step, from.camera) == (to.step, to.camera);
        if is_same { None } else { Some(Self { from, to, transition: None, start: 0.0, end: MOVING }) }
    }

    pub fn fusing(from: Snapshot, to: Snapshot, transition: Transition) -> Self {
        Self { from, to, transition: Some(transition), start: 0.0, end: FUSING }
    }

    pub fn is_fusing(&self) -> bool {
        self.transition.is_some()
    }

    fn progress(&self, now: f64) -> f32 {
        ((now - self.start) / (self.end - self.start)).clamp(0.0, 1.0) as f32
    }

    pub fn camera(&self, now: f64) -> Camera {
        self.from.camera.towards(self.to.camera, path::eased(self.progress(now), 0.0, 1.0))
    }

    pub fn frame(&mut self, now: f64) -> Rc<Frame> {
        let (camera, progress) = (self.camera(now), self.progress(now));
        let to = self.to.frame(&camera);
        if self.from.scene.has_layout_of(&self.to.scene) && self.from.step == self.to.step {
            return to;
        }
        let from = self.from.frame(&camera);
        Rc::new(match &self.transition {
            None => blend::rearranging(&from, &to, progress),
            Some(transition) if transition.is_backwards => {
                blend::fusing(&to, &from, transition, 1.0 - progress)
            }
            Some(transition) => blend::fusing(&from, &to, transition, progress),
        })
    }
}
