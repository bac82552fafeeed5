//! What can be drawn on.

use std::borrow::Cow;

use super::Colour;
use crate::layout::{Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub colour: Colour,
    pub width: f32,
    pub dashed: bool,
}

impl Stroke {
    pub fn solid(colour: Colour, width: f32) -> Self {
        Self { colour, width, dashed: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Font {
    pub size: u8,
    pub bold: bool,
}

impl Font {
    pub const FAMILY: &str =
        "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif";
    pub const SMALL: Self = Self { size: 11, bold: false };
    pub const TITLE: Self = Self { size: 12, bold: true };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Start,
    Middle,
    End,
}

/// One line of text, centred vertically on `at`.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub at: Point,
    pub font: Font,
    pub colour: Colour,
    pub align: Align,
    /// Whether it reads from bottom to top.
    pub upright: bool,
}

impl Text {
    pub fn new(x: f32, y: f32, font: Font, colour: Colour, align: Align) -> Self {
        Self { at: Point { x, y }, font, colour, align, upright: false }
    }
}

/// Pixels that were drawn without a surface, which is far quicker for tens of thousands of tiny boxes.
#[derive(Clone, Debug, Default)]
pub struct Raster {
    pub width: usize,
    pub height: usize,
    /// RGBA, row by row.
    pub pixels: Vec<[u8; 4]>,
}

pub trait Surface {
    /// From here on, a point is drawn at `point * scale + offset`.
    fn transform(&mut self, scale: f32, offset: Point);
    fn rect(&mut self, rect: Rect, radius: f32, fill: Option<Colour>, stroke: Option<Stroke>);
    fn circle(&mut self, centre: Point, radius: f32, fill: Option<Colour>, stroke: Option<Stroke>);
    fn polygon(&mut self, points: &[Point], fill: Colour);
    fn polyline(&mut self, points: &[Point], stroke: Stroke);
    /// An edge's path, with [`crate::layout::curve`] between its points.
    fn curve(&mut self, points: &[Point], stroke: Stroke);
    fn text(&mut self, text: &str, style: Text);
    fn text_width(&self, text: &str, font: Font) -> f32;

    /// The text, with its middle left out if it is wider than `width`. Names differ most at their ends.
    fn shortened<'a>(&self, text: &'a str, font: Font, width: f32, keep_end: usize) -> Cow<'a, str> {
        /// No label has room for more.
        const MOST_CHARACTERS: usize = 80;
        if text.len() <= 4 * MOST_CHARACTERS && self.text_width(text, font) <= width {
            return text.into();
        }
        let end_start = text.char_indices().rev().take(keep_end).last().map_or(text.len(), |(at, _)| at);
        let (start, end) = text.split_at(end_start);
        let mut room = width - self.text_width(end, font) - self.text_width("…", font);
        let fits = |character: &char| {
            room -= self.text_width(character.encode_utf8(&mut [0; 4]), font);
            room >= 0.0
        };
        let start: String = start.chars().take(MOST_CHARACTERS).take_while(fits).collect();
        format!("{}…{}", start.trim_end(), end.trim_start_matches('.')).into()
    }
}

/// A surface on screen, which can also take pixels.
pub trait Screen: Surface {
    /// Draws a raster from the top left corner, `scale` of the picture's pixels to one of its own.
    fn raster(&mut self, raster: &Raster, scale: f64);
}
