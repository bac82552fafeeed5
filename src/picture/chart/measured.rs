//! Each kernel's measured time against what was expected of it.

use std::rc::Rc;

use plotters::element::{Circle, PathElement};
use plotters::prelude::Color;

use super::axis::{Axis, Spread};
use super::frame::{Axes, plotters_colour};
use super::{Plot, REACH};
use crate::layout::Point;
use crate::picture::{Surface, Theme};
use crate::view::measured::{Expectation, MeasuredKernel};

pub struct MeasuredChart {
    kernels: Rc<[MeasuredKernel]>,
    axes: Axes,
}

impl MeasuredChart {
    pub fn new(kernels: Rc<[MeasuredKernel]>, width: f32, height: f32) -> Self {
        let (mut xs, mut ys) = (Spread::default(), Spread::default());
        for kernel in kernels.iter() {
            (xs, ys) = (xs.with(kernel.expected), ys.with(kernel.measured));
        }
        let axes = match kernels.first().map(|kernel| kernel.kind) {
            Some(Expectation::Bytes) => {
                Axes::new(Axis::for_sizes(xs), Axis::for_times(ys, ys), width, height)
            }
            _ => Axes::new(Axis::for_times(xs, xs), Axis::for_times(ys, ys), width, height),
        };
        Self { kernels, axes }
    }
}

impl Plot for MeasuredChart {
    fn draw(&self, surface: &mut dyn Surface, theme: &Theme) {
        let all = [
            (Expectation::Estimate, "● XLA's estimate", theme.gain),
            (Expectation::Bound, "● our least time", theme.hues[4]),
            (Expectation::Bytes, "● kernels; the files estimate no times", theme.accent),
        ];
        let series: Vec<_> =
            all.into_iter().filter(|it| self.kernels.iter().any(|kernel| kernel.kind == it.0)).collect();
        let is_time = series.iter().all(|it| it.0 != Expectation::Bytes);
        let titles = (
            if is_time { "estimated, one launch" } else { "bytes moved, one launch (inferred)" },
            "measured",
        );
        let key: Vec<_> = series.iter().map(|&(_, label, colour)| (label, colour)).collect();
        self.axes.draw(surface, theme, titles, &key, &|context| {
            let ((left, right), (bottom, top)) = (self.axes.x().ends(), self.axes.y().ends());
            let (low, high) = (left.max(bottom), right.min(top));
            if is_time && low < high {
                context.draw_series([PathElement::new(
                    [(low, low), (high, high)],
                    plotters_colour(theme.edge),
                )])?;
            }
            for &(kind, _, colour) in &series {
                let (kernels, style) = (
                    self.kernels.iter().filter(|it| it.kind == kind),
                    plotters_colour(colour.faded(0.6)).filled(),
                );
                context
                    .draw_series(kernels.map(|it| Circle::new((it.expected, it.measured), 3_u32, style)))?;
            }
            Ok(())
        });
    }

    fn items(&self) -> usize {
        self.kernels.len()
    }

    fn item_at(&self, point: Point) -> Option<usize> {
        let distance = |&item: &usize| self.place(item).distance(point);
        (0..self.items())
            .filter(|item| distance(item) <= REACH)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn place(&self, item: usize) -> Point {
        self.axes.pixel((self.kernels[item].expected, self.kernels[item].measured))
    }
}
