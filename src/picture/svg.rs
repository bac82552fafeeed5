//! A surface that writes SVG.

use std::fmt::Write;

use super::{Align, Colour, Font, Stroke, Surface, Text};
use crate::layout::{self, Point, Rect};

pub struct Svg(String);

impl Svg {
    pub fn new(width: f32, height: f32, background: Colour) -> Self {
        let (width, height) = (width.ceil(), height.ceil());
        let mut svg = Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"{}\">\n<g>\n",
            Font::FAMILY
        ));
        svg.rect(Rect { x: 0.0, y: 0.0, width, height }, 0.0, Some(background), None);
        svg
    }

    pub fn finish(self) -> String {
        self.0 + "</g>\n</svg>\n"
    }

    /// Writes an element from its name and geometry on.
    fn shape(&mut self, start: std::fmt::Arguments, fill: Option<Colour>, stroke: Option<Stroke>) {
        let _ = write!(self.0, "<{start}");
        match fill {
            Some(fill) => self.paint("fill", fill),
            None => self.0.push_str(" fill=\"none\""),
        }
        if let Some(Stroke { colour, width, dashed }) = stroke {
            self.paint("stroke", colour);
            let _ = write!(
                self.0,
                " stroke-width=\"{width}\"{}",
                if dashed { " stroke-dasharray=\"4 3\"" } else { "" }
            );
        }
        self.0.push_str("/>\n");
    }

    /// Opacity is its own attribute, since many SVG editors don't read it from a colour.
    fn paint(&mut self, property: &str, Colour([red, green, blue, alpha]): Colour) {
        let _ = write!(self.0, " {property}=\"{}\"", Colour([red, green, blue, u8::MAX]));
        if alpha < u8::MAX {
            let _ = write!(self.0, " {property}-opacity=\"{:.2}\"", f32::from(alpha) / 255.0);
        }
    }
}

fn coordinates(points: &[Point]) -> String {
    points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
}

impl Surface for Svg {
    fn transform(&mut self, scale: f32, offset: Point) {
        let _ =
            writeln!(self.0, "</g>\n<g transform=\"translate({}) scale({scale})\">", coordinates(&[offset]));
    }

    fn rect(
        &mut self,
        Rect { x, y, width, height }: Rect,
        radius: f32,
        fill: Option<Colour>,
        stroke: Option<Stroke>,
    ) {
        let start = format_args!(
            "rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\""
        );
        self.shape(start, fill, stroke);
    }

    fn circle(&mut self, Point { x, y }: Point, radius: f32, fill: Option<Colour>, stroke: Option<Stroke>) {
        self.shape(format_args!("circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\""), fill, stroke);
    }

    fn polygon(&mut self, points: &[Point], fill: Colour) {
        self.shape(format_args!("polygon points=\"{}\"", coordinates(points)), Some(fill), None);
    }

    fn polyline(&mut self, points: &[Point], stroke: Stroke) {
        self.shape(format_args!("polyline points=\"{}\"", coordinates(points)), None, Some(stroke));
    }

    fn curve(&mut self, points: &[Point], stroke: Stroke) {
        let mut path = format!("M{}", coordinates(&points[..points.len().min(1)]));
        for pair in points.windows(2) {
            let [first, second] = layout::curve(pair[0], pair[1]);
            let _ = write!(path, "C{}", coordinates(&[first, second, pair[1]]));
        }
        self.shape(format_args!("path d=\"{path}\""), None, Some(stroke));
    }

    fn text(&mut self, text: &str, Text { at: Point { x, y }, font, colour, align, upright }: Text) {
        let _ = write!(self.0, "<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" font-size=\"{}\"", font.size);
        self.paint("fill", colour);
        self.0.push_str(if font.bold { " font-weight=\"600\"" } else { "" });
        self.0.push_str(match align {
            Align::Start => "",
            Align::Middle => " text-anchor=\"middle\"",
            Align::End => " text-anchor=\"end\"",
        });
        if upright {
            let _ = write!(self.0, " transform=\"rotate(-90 {x:.1} {y:.1})\"");
        }
        // XML has no way to write most control characters.
        let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
        let _ = writeln!(self.0, ">{}</text>", html_escape::encode_text(&text));
    }

    /// An estimate for Helvetica, since the reader's font isn't known.
    fn text_width(&self, text: &str, font: Font) -> f32 {
        let width = |character: char| match character {
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | '.' | ',' | ' ' | '[' | ']' | '(' | ')' | '-' | ':' => 0.3,
            'm' | 'w' | 'A'..='Z' => 0.78,
            '\0'..='\u{ff}' => 0.56,
            _ => 1.0,
        };
        text.chars().map(width).sum::<f32>() * f32::from(font.size) * if font.bold { 1.08 } else { 1.0 }
    }
}
