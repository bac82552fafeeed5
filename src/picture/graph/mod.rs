//! Draws a [`crate::view::graph::DisplayGraph`].
//!
//! A [`Scene`] says where its boxes are, a [`Frame`] holds the cards and wires of a part of that at one step, and a
//! [`GraphView`] has the camera and moves from frame to frame.

mod animation;
mod blend;
mod camera;
mod draw;
mod frame;
mod map;
mod path;
mod regions;
mod scene;
mod view;

pub use camera::Camera;
pub use frame::{Detail, Frame, Hit};
pub use map::Map;
pub use path::eased;
pub use scene::Scene;
pub use view::GraphView;
