//! Graphs and charts, drawn on any [`Surface`]: the page's canvas, or SVG.

pub mod chart;
pub mod graph;
pub mod model;
pub mod ribbon;
mod surface;
mod svg;
mod theme;

pub use surface::{Align, Font, Raster, Screen, Stroke, Surface, Text};
pub use svg::Svg;
pub use theme::{Colour, Theme};
