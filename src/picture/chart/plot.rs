//! What plotters draws: the axes, the break-even line and the dots.

use plotters::coord::cartesian::Cartesian2d;
use plotters::element::{Circle, PathElement, Polygon};
use plotters::prelude::{ChartBuilder, ChartContext, Color, IntoDrawingArea, IntoFont, RGBAColor};

use super::axis::Axis;
use super::backend::Backend;
use super::points::Series;
use super::{BOTTOM_LABELS, Chart, KEY_HEIGHT, LEFT_LABELS, MARGIN};
use crate::analysis::compare::Side;
use crate::picture::{Align, Colour, Font, Surface, Text, Theme};
use crate::replay::Time;

/// With more updates than this, dots are smaller.
const CROWD: usize = 1000;

type Context<'a, 'b> = ChartContext<'a, Backend<'b>, Cartesian2d<Axis, Axis>>;
type Drawn = Result<(), plotters::drawing::DrawingAreaErrorKind<std::convert::Infallible>>;

fn plotters_colour(Colour([red, green, blue, alpha]): Colour) -> RGBAColor {
    RGBAColor(red, green, blue, f64::from(alpha) / 255.0)
}

fn series_colour(theme: &Theme, series: Series) -> Colour {
    match series {
        Series::Gain | Series::Fused => theme.gain,
        Series::Loss => theme.loss,
        Series::Unfused => theme.muted,
    }
}

impl Chart {
    fn radius(&self, updates: u32) -> u32 {
        match updates {
            0 => 0,
            _ if self.dots.updates.len() > CROWD => 1 + updates.ilog(8).min(2),
            _ => 2 + updates.ilog(3).min(5),
        }
    }

    /// Each dot's size at a step; 0 if its updates are all still to come. Most steps change none.
    pub fn radii(&self, time: Time) -> Vec<u32> {
        self.dots.counts(time).into_iter().map(|updates| self.radius(updates)).collect()
    }

    /// Draws all but the marks. Dots that are still to come are faint.
    pub fn draw_plot(&self, surface: &mut dyn Surface, theme: &Theme, radii: &[u32]) {
        let plot = |surface: &mut dyn Surface| -> Drawn {
            let root = Backend { surface, size: self.size }.into_drawing_area();
            let mut builder = ChartBuilder::on(&root);
            builder.margin(MARGIN).margin_top(KEY_HEIGHT).margin_bottom(MARGIN / 2);
            builder.y_label_area_size(LEFT_LABELS).x_label_area_size(BOTTOM_LABELS);
            let mut context = builder.build_cartesian_2d(self.axes.0, self.axes.1)?;
            self.draw_grid(&mut context, theme)?;
            self.draw_dots(&mut context, theme, radii)
        };
        // A surface can't fail, and the size leaves room for the labels.
        let _ = plot(surface);
        self.draw_key(surface, theme);
    }

    fn draw_grid(&self, context: &mut Context, theme: &Theme) -> Drawn {
        let labels =
            ("sans-serif", u32::from(Font::SMALL.size)).into_font().color(&plotters_colour(theme.muted));
        context
            .configure_mesh()
            .x_labels((self.area.width / 52.0) as usize)
            .y_labels((self.area.height / 26.0) as usize)
            .max_light_lines(0)
            .set_all_tick_mark_size(3)
            .bold_line_style(plotters_colour(theme.border.faded(0.7)))
            .axis_style(plotters_colour(theme.border))
            .label_style(labels.clone())
            .axis_desc_style(labels)
            .x_desc(if self.mode.by_step { "step" } else { "us_unfused" })
            .y_desc(if self.mode.by_step { "XLA's estimate" } else { "us_fused" })
            .draw()?;
        if !self.mode.by_step {
            let ((low, right), (_, top)) = (self.axes.0.ends(), self.axes.1.ends());
            let high = right.min(top);
            let gain = plotters_colour(theme.gain.faded(0.06)).filled();
            context
                .draw_series([Polygon::new([(low, low), (high, high), (right, high), (right, low)], gain)])?;
            context
                .draw_series([PathElement::new([(low, low), (high, high)], plotters_colour(theme.edge))])?;
        }
        Ok(())
    }

    fn draw_dots(&self, context: &mut Context, theme: &Theme, radii: &[u32]) -> Drawn {
        let dots = || self.dots.dots.iter().zip(radii);
        let faint = plotters_colour(theme.edge.faded(0.55)).filled();
        let to_come = dots().filter(|(_, radius)| **radius == 0);
        context.draw_series(to_come.map(|(dot, _)| Circle::new(dot.at, 1, faint)))?;
        for series in [Series::Unfused, Series::Fused, Series::Gain, Series::Loss] {
            let style = plotters_colour(series_colour(theme, series).faded(0.55)).filled();
            let reached = dots().filter(|(dot, radius)| dot.series == series && **radius > 0);
            context.draw_series(reached.map(|(dot, &radius)| Circle::new(dot.at, radius, style)))?;
        }
        let ring = plotters_colour(theme.hues[4].faded(0.6));
        context
            .draw_series(self.other.dots.iter().map(|dot| Circle::new(dot.at, self.radius(1) + 1, ring)))?;
        Ok(())
    }

    fn draw_key(&self, surface: &mut dyn Surface, theme: &Theme) {
        let series = match self.mode.by_step {
            true => [("● us_unfused", Series::Unfused), ("● us_fused", Series::Fused)],
            false => [("● fusing saves", Series::Gain), ("● fusing loses", Series::Loss)],
        };
        let other = (!self.other.dots.is_empty())
            .then_some((if self.side == Side::A { "○ B" } else { "○ A" }, theme.hues[4]));
        let entries =
            series.map(|(label, series)| (label, series_colour(theme, series))).into_iter().chain(other);
        let mut x = self.area.x;
        for (label, colour) in entries {
            surface.text(label, Text::new(x, self.area.y - 12.0, Font::SMALL, colour, Align::Start));
            x += surface.text_width(label, Font::SMALL) + 12.0;
        }
    }
}
