//! Lets plotters draw on a [`Surface`], so that charts share the graph's fonts, sharpness and exports.

use std::convert::Infallible;

use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    FontTransform,
};

use crate::layout::{Point, Rect};
use crate::picture::{Align, Colour, Font, Stroke, Surface, Text};

pub struct Backend<'a> {
    pub surface: &'a mut dyn Surface,
    pub size: (u32, u32),
}

type Drawn<T = ()> = Result<T, DrawingErrorKind<Infallible>>;

/// The middle of a pixel, where a thin line is sharp.
pub fn point((x, y): BackendCoord) -> Point {
    Point { x: x as f32 + 0.5, y: y as f32 + 0.5 }
}

fn colour(BackendColor { rgb: (red, green, blue), alpha }: BackendColor) -> Colour {
    Colour([red, green, blue, u8::MAX]).faded(alpha as f32)
}

/// The fill or the stroke.
fn paint(style: &impl BackendStyle, is_filled: bool) -> (Option<Colour>, Option<Stroke>) {
    let colour = colour(style.color());
    (is_filled.then_some(colour), (!is_filled).then_some(Stroke::solid(colour, style.stroke_width() as f32)))
}

fn font(style: &impl BackendTextStyle) -> Font {
    Font { size: style.size() as u8, bold: false }
}

impl DrawingBackend for Backend<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, at: BackendCoord, color: BackendColor) -> Drawn {
        self.draw_rect(at, (at.0 + 1, at.1 + 1), &color, true)
    }

    fn draw_line<S: BackendStyle>(&mut self, from: BackendCoord, to: BackendCoord, style: &S) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        let points: Vec<_> = path.into_iter().map(point).collect();
        self.surface.polyline(&points, Stroke::solid(colour(style.color()), style.stroke_width() as f32));
        Ok(())
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
        fill: bool,
    ) -> Drawn {
        let rect = Rect {
            x: from.0 as f32,
            y: from.1 as f32,
            width: (to.0 - from.0) as f32,
            height: (to.1 - from.1) as f32,
        };
        let (fill, stroke) = paint(style, fill);
        self.surface.rect(rect, 0.0, fill, stroke);
        Ok(())
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Drawn {
        let (fill, stroke) = paint(style, fill);
        self.surface.circle(point(centre), radius as f32 + 0.5, fill, stroke);
        Ok(())
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Drawn {
        self.surface.polygon(&corners.into_iter().map(point).collect::<Vec<_>>(), colour(style.color()));
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let (font, anchor, mut at) = (font(style), style.anchor(), point(at));
        let upright = matches!(style.transform(), FontTransform::Rotate270);
        let across = if upright { &mut at.x } else { &mut at.y };
        *across += f32::from(font.size)
            * match anchor.v_pos {
                VPos::Top => 0.5,
                VPos::Center => 0.0,
                VPos::Bottom => -0.5,
            };
        let align = match anchor.h_pos {
            HPos::Left => Align::Start,
            HPos::Center => Align::Middle,
            HPos::Right => Align::End,
        };
        self.surface.text(text, Text { at, font, colour: colour(style.color()), align, upright });
        Ok(())
    }

    fn estimate_text_size<S: BackendTextStyle>(&self, text: &str, style: &S) -> Drawn<(u32, u32)> {
        Ok((self.surface.text_width(text, font(style)).ceil() as u32, style.size() as u32))
    }
}
