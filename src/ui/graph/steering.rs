//! Moving the camera by keys and buttons.

use crate::layout::Point;
use crate::picture::graph::GraphView;
use crate::ui::browser;

const ZOOM_STEP: f32 = 1.5;
const PAN_STEP: f32 = 160.0;

/// An order to the camera from a key or button.
#[derive(Clone, Copy, PartialEq)]
pub enum Steering {
    Pan(f32, f32),
    ZoomIn,
    ZoomOut,
    Fit,
    LifeSize,
}

pub fn steer(view: &mut GraphView, steering: Steering) {
    view.glide(browser::now(), browser::motion_allowed(), |view, camera, bounds| {
        let middle = Point { x: camera.width / 2.0, y: camera.height / 2.0 };
        match steering {
            Steering::Pan(x, y) => camera.panned(Point { x: x * PAN_STEP, y: y * PAN_STEP }, bounds),
            Steering::ZoomIn => camera.zoomed(ZOOM_STEP, middle, bounds),
            Steering::ZoomOut => camera.zoomed(1.0 / ZOOM_STEP, middle, bounds),
            Steering::Fit => camera.fitted(bounds),
            Steering::LifeSize => view.life_size(),
        }
    });
}
