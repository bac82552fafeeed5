//! What plotters draws: the axes, the break-even line and the dots.

use plotters::element::{Circle, PathElement, Polygon};
use plotters::prelude::Color;

use super::Chart;
use super::frame::{Context, Drawn, plotters_colour};
use crate::lineage::Side;
use crate::picture::{Colour, Surface, Theme};
use crate::replay::Time;
use crate::view::chart::Series;

/// With more updates than this, dots are smaller.
const CROWD: usize = 1000;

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
        let (titles, series) = match self.mode.by_step {
            true => (
                ("step", "XLA's estimate"),
                [("● us_unfused", Series::Unfused), ("● us_fused", Series::Fused)],
            ),
            false => (
                ("us_unfused", "us_fused"),
                [("● fusing saves", Series::Gain), ("● fusing loses", Series::Loss)],
            ),
        };
        let mut key = series.map(|(label, series)| (label, series_colour(theme, series))).to_vec();
        if !self.other.dots.is_empty() {
            key.push((if self.side == Side::A { "○ B" } else { "○ A" }, theme.hues[4]));
        }
        self.axes.draw(surface, theme, titles, &key, &|context| {
            self.draw_break_even(context, theme)?;
            self.draw_dots(context, theme, radii)
        });
    }

    fn draw_break_even(&self, context: &mut Context, theme: &Theme) -> Drawn {
        if !self.mode.by_step {
            let ((low, right), (_, top)) = (self.axes.x().ends(), self.axes.y().ends());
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
        context.draw_series(to_come.map(|(dot, _)| Circle::new(dot.sample.at, 1, faint)))?;
        for series in [Series::Unfused, Series::Fused, Series::Gain, Series::Loss] {
            let style = plotters_colour(series_colour(theme, series).faded(0.55)).filled();
            let reached = dots().filter(|(dot, radius)| dot.sample.series == series && **radius > 0);
            context.draw_series(reached.map(|(dot, &radius)| Circle::new(dot.sample.at, radius, style)))?;
        }
        let ring = plotters_colour(theme.hues[4].faded(0.6));
        context.draw_series(
            self.other.dots.iter().map(|dot| Circle::new(dot.sample.at, self.radius(1) + 1, ring)),
        )?;
        Ok(())
    }
}
