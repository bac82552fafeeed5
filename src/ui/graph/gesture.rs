//! Mouse, trackpad and touch, as one set of gestures.

use web_sys::{Element, PointerEvent, WheelEvent};

use crate::layout::Point;
use crate::ui::canvas::pointer;

/// How far, in pixels, a click may slide, and may miss its target.
pub const MOUSE_REACH: f32 = 5.0;
const FINGER_REACH: f32 = 12.0;
const LINE_HEIGHT: f32 = 18.0;

#[derive(Clone, Copy)]
pub enum Gesture {
    Hover(Option<Point>),
    Click { at: Point, reach: f32 },
    Move { by: Point, zoom: f32, about: Point },
}

/// Scrolling pans. A trackpad's pinch comes as scrolling with Ctrl.
pub fn of_wheel(event: &WheelEvent) -> Gesture {
    let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { LINE_HEIGHT };
    let (x, y, about) = (-event.delta_x() as f32 * unit, -event.delta_y() as f32 * unit, pointer(event));
    if event.ctrl_key() || event.meta_key() {
        // A mouse wheel's notch is ten times a pinch's step.
        return Gesture::Move { by: Point::default(), zoom: (y.clamp(-30.0, 30.0) / 100.0).exp(), about };
    }
    let by = if event.shift_key() && x == 0.0 { Point { x: y, y: 0.0 } } else { Point { x, y } };
    Gesture::Move { by, zoom: 1.0, about }
}

/// The pointers that are down.
#[derive(Default)]
pub struct Pointers {
    down: Vec<(i32, Point)>,
    has_moved: bool,
}

impl Pointers {
    /// Their middle, and how far apart the first two are.
    fn spread(&self) -> (Point, f32) {
        match self.down[..] {
            [(_, a), (_, b), ..] => (a.towards(b, 0.5), a.distance(b).max(1.0)),
            [(_, only)] => (only, 1.0),
            [] => (Point::default(), 1.0),
        }
    }

    pub fn take(&mut self, event: &PointerEvent, element: &Element) -> Option<Gesture> {
        let (id, at) = (event.pointer_id(), pointer(event));
        let reach = if event.pointer_type() == "touch" { FINGER_REACH } else { MOUSE_REACH };
        let known = self.down.iter().position(|&(other, _)| other == id);
        match (event.type_().as_str(), known) {
            ("pointerdown", None) if event.button() <= 1 => {
                let _ = element.set_pointer_capture(id);
                self.has_moved = !self.down.is_empty();
                self.down.push((id, at));
                None
            }
            ("pointermove", None) => Some(Gesture::Hover(Some(at))),
            ("pointermove", Some(index)) => {
                let (from, gap) = self.spread();
                self.has_moved |= from.distance(at) > reach;
                self.has_moved.then(|| {
                    self.down[index].1 = at;
                    let (to, new_gap) = self.spread();
                    Gesture::Move { by: to - from, zoom: new_gap / gap, about: from }
                })
            }
            (kind @ ("pointerup" | "pointercancel"), Some(index)) => {
                self.down.remove(index);
                (kind == "pointerup" && !self.has_moved).then_some(Gesture::Click { at, reach })
            }
            _ => Some(Gesture::Hover(None)),
        }
    }
}
