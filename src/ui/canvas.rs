//! A [`Surface`] on a 2D canvas, sharp at any pixel density.

use std::cell::{Cell, RefCell};
use std::f64::consts::{FRAC_PI_2, TAU};

use foldhash::HashMap;
use js_sys::Array;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData, MouseEvent};

use super::browser;
use crate::layout::{self, Point, Rect};
use crate::picture::{Align, Colour, Font, Raster, Screen, Stroke, Surface, Text};

/// What the context is set to. Setting it again would cost a string to build, copy and parse.
#[derive(Default)]
struct Settings {
    fill: Option<Colour>,
    stroke: Option<Stroke>,
    align: Option<Align>,
}

pub struct Canvas {
    pub element: HtmlCanvasElement,
    context: CanvasRenderingContext2d,
    /// Device pixels to one of the picture's.
    density: f64,
    settings: Settings,
    font: Cell<Option<Font>>,
    widths: RefCell<HashMap<(char, Font), f32>>,
    /// Holds a raster, since only an image can be scaled onto a canvas.
    staging: Option<Box<Canvas>>,
}

/// Where a pointer is on the element that it is over.
pub fn pointer(event: &MouseEvent) -> Point {
    Point { x: event.offset_x() as f32, y: event.offset_y() as f32 }
}

impl Canvas {
    pub fn new(element: HtmlCanvasElement) -> Self {
        let context =
            element.get_context("2d").ok().flatten().expect("browsers have 2D canvases").unchecked_into();
        Self {
            element,
            context,
            density: 1.0,
            settings: Settings::default(),
            font: Cell::default(),
            widths: RefCell::default(),
            staging: None,
        }
    }

    /// The size that the page gives the element.
    pub fn size(&self) -> (f32, f32) {
        (self.element.client_width().max(1) as f32, self.element.client_height().max(1) as f32)
    }

    /// Starts a picture at the screen's density.
    pub fn begin(&mut self, size: (f32, f32), background: Colour) {
        self.begin_at(size, gloo::utils::window().device_pixel_ratio(), background);
    }

    pub fn begin_at(&mut self, (width, height): (f32, f32), density: f64, background: Colour) {
        let pixels = |size: f32| (f64::from(size) * density).round().max(1.0) as u32;
        self.resize(pixels(width), pixels(height));
        self.density = density;
        self.transform(1.0, Point::default());
        self.context.set_text_baseline("middle");
        // This also lets the browser drop an earlier picture that it hasn't rasterised yet.
        self.context.clear_rect(0.0, 0.0, f64::from(width) + 1.0, f64::from(height) + 1.0);
        let all = Rect { x: 0.0, y: 0.0, width: width + 1.0, height: height + 1.0 };
        self.rect(all, 0.0, Some(background), None);
    }

    fn resize(&mut self, width: u32, height: u32) {
        if (self.element.width(), self.element.height()) != (width, height) {
            self.element.set_width(width);
            self.element.set_height(height);
            // That has reset the context.
            self.settings = Settings::default();
            self.font.set(None);
        }
    }

    /// Draws another canvas from the top left corner, at a size.
    pub fn copy(&self, other: &Self, (width, height): (f32, f32)) {
        self.context.set_image_smoothing_enabled(false);
        let (source, width, height) = (&other.element, width.into(), height.into());
        let _ =
            self.context.draw_image_with_html_canvas_element_and_dw_and_dh(source, 0.0, 0.0, width, height);
    }

    /// Draws another canvas into a rectangle, smoothly and with an opacity.
    pub fn blend(&self, other: &Self, into: Rect, opacity: f32) {
        let [x, y, width, height] = [into.x, into.y, into.width, into.height].map(f64::from);
        self.context.set_image_smoothing_enabled(true);
        self.context.set_global_alpha(opacity.into());
        let _ = self.context.draw_image_with_html_canvas_element_and_dw_and_dh(
            &other.element,
            x,
            y,
            width,
            height,
        );
        self.context.set_global_alpha(1.0);
    }

    fn use_fill(&mut self, colour: Colour) {
        if self.settings.fill.replace(colour) != Some(colour) {
            self.context.set_fill_style_str(&colour.to_string());
        }
    }

    fn use_font(&self, font: Font) {
        if self.font.replace(Some(font)) != Some(font) {
            let weight = if font.bold { 600 } else { 400 };
            self.context.set_font(&format!("{weight} {}px {}", font.size, Font::FAMILY));
        }
    }

    /// Fills and strokes the path that has been built.
    fn paint(&mut self, fill: Option<Colour>, stroke: Option<Stroke>) {
        if let Some(fill) = fill {
            self.use_fill(fill);
            self.context.fill();
        }
        let Some(stroke) = stroke else { return };
        let previous = self.settings.stroke.replace(stroke);
        if previous != Some(stroke) {
            self.context.set_stroke_style_str(&stroke.colour.to_string());
            self.context.set_line_width(stroke.width.into());
        }
        if previous.is_some_and(|previous| previous.dashed) != stroke.dashed {
            let dashes = if stroke.dashed { Array::of2(&4.into(), &3.into()) } else { Array::new() };
            let _ = self.context.set_line_dash(&dashes);
        }
        self.context.stroke();
    }

    fn trace(&self, points: &[Point]) {
        self.context.begin_path();
        for point in points {
            self.context.line_to(point.x.into(), point.y.into());
        }
    }
}

impl Surface for Canvas {
    fn transform(&mut self, scale: f32, offset: Point) {
        let [scale, x, y] = [scale, offset.x, offset.y].map(|value| f64::from(value) * self.density);
        let _ = self.context.set_transform(scale, 0.0, 0.0, scale, x, y);
    }

    fn rect(&mut self, rect: Rect, radius: f32, fill: Option<Colour>, stroke: Option<Stroke>) {
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(f64::from);
        if let (0.0, Some(fill), None) = (radius, fill, stroke) {
            self.use_fill(fill);
            return self.context.fill_rect(x, y, width, height);
        }
        self.context.begin_path();
        let _ = self.context.round_rect_with_f64(x, y, width, height, radius.into());
        self.paint(fill, stroke);
    }

    fn circle(&mut self, centre: Point, radius: f32, fill: Option<Colour>, stroke: Option<Stroke>) {
        self.context.begin_path();
        let _ = self.context.arc(centre.x.into(), centre.y.into(), radius.into(), 0.0, TAU);
        self.paint(fill, stroke);
    }

    fn polygon(&mut self, points: &[Point], fill: Colour) {
        self.trace(points);
        self.paint(Some(fill), None);
    }

    fn polyline(&mut self, points: &[Point], stroke: Stroke) {
        self.trace(points);
        self.paint(None, Some(stroke));
    }

    fn curve(&mut self, points: &[Point], stroke: Stroke) {
        self.trace(&points[..points.len().min(1)]);
        for pair in points.windows(2) {
            let ([a, b], end) = (layout::curve(pair[0], pair[1]), pair[1]);
            let [ax, ay, bx, by, x, y] = [a.x, a.y, b.x, b.y, end.x, end.y].map(f64::from);
            self.context.bezier_curve_to(ax, ay, bx, by, x, y);
        }
        self.paint(None, Some(stroke));
    }

    fn text(&mut self, text: &str, Text { at, font, colour, align, upright }: Text) {
        if text.is_empty() {
            return;
        }
        self.use_font(font);
        self.use_fill(colour);
        if self.settings.align.replace(align) != Some(align) {
            self.context.set_text_align(["left", "center", "right"][align as usize]);
        }
        let (x, y) = (f64::from(at.x), f64::from(at.y) + 0.5);
        if !upright {
            return drop(self.context.fill_text(text, x, y));
        }
        self.context.save();
        let _ = self.context.rotate(-FRAC_PI_2).and_then(|()| self.context.fill_text(text, -y, x));
        self.context.restore();
    }

    /// The sum of its characters' widths, each measured once. Kerning only makes text narrower.
    fn text_width(&self, text: &str, font: Font) -> f32 {
        let mut widths = self.widths.borrow_mut();
        let measure = |character: char| {
            self.use_font(font);
            self.context
                .measure_text(character.encode_utf8(&mut [0; 4]))
                .map_or(0.0, |metrics| metrics.width() as f32)
        };
        text.chars()
            .map(|character| *widths.entry((character, font)).or_insert_with(|| measure(character)))
            .sum()
    }
}

impl Screen for Canvas {
    fn raster(&mut self, raster: &Raster, scale: f64) {
        let (width, height) = (raster.width as u32, raster.height as u32);
        let Ok(image) = ImageData::new_with_u8_clamped_array(Clamped(raster.pixels.as_flattened()), width)
        else {
            return;
        };
        if scale * self.density == 1.0 {
            return drop(self.context.put_image_data(&image, 0.0, 0.0));
        }
        let mut staging = self.staging.take().unwrap_or_else(|| Self::new(browser::create("canvas")).into());
        staging.resize(width, height);
        let _ = staging.context.put_image_data(&image, 0.0, 0.0);
        self.copy(&staging, (width as f32 * scale as f32, height as f32 * scale as f32));
        self.staging = Some(staging);
    }
}
