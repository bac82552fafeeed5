//! The graph. A [`Scene`] says where nodes are, a [`Frame`] what they look like at one step, and a
//! [`GraphView`] moves from frame to frame.

mod blend;
mod camera;
mod cast;
mod draw;
mod face;
mod frame;
mod map;
mod motion;
mod path;
mod scene;
mod tint;
mod view;

pub use camera::Camera;
pub use frame::{Detail, Frame, Hit};
pub use map::Map;
pub use scene::{Key, Scene};
pub use tint::{Look, Tints};
pub use view::{GraphView, Picture};
