//! The bytes that are live over the schedule.

use std::rc::Rc;

use plotters::element::{PathElement, Polygon};
use plotters::prelude::Color;

use super::Plot;
use super::axis::Axis;
use super::frame::{Axes, plotters_colour};
use crate::compilation::Allocated;
use crate::layout::Point;
use crate::picture::{Surface, Theme};
use crate::units::bytes;

pub struct MemoryChart {
    allocated: Rc<Allocated>,
    axes: Axes,
}

impl MemoryChart {
    pub fn new(allocated: Rc<Allocated>, width: f32, height: f32) -> Self {
        let (moments, most) = (allocated.live_on_device.len() as u32, allocated.on_device());
        Self { axes: Axes::new(Axis::for_steps(moments), Axis::for_bytes(most), width, height), allocated }
    }
}

impl Plot for MemoryChart {
    fn draw(&self, surface: &mut dyn Surface, theme: &Theme) {
        let (live, all) = (&self.allocated.live_on_device, self.allocated.on_device());
        // Where moments share a pixel, the highest of them stands for all, so that no peak is lost.
        let (stride, mut steps) = (live.len().div_ceil(self.axes.size().0 as usize).max(1), vec![(0.5, 0.0)]);
        for (index, chunk) in live.chunks(stride).enumerate() {
            let (start, most) =
                ((index * stride) as f64 + 0.5, chunk.iter().copied().max().unwrap_or(0) as f64);
            steps.extend([(start, most), (start + chunk.len() as f64, most)]);
        }
        let end = live.len() as f64 + 0.5;
        steps.push((end, 0.0));
        let peak = self.allocated.peak_on_device().map_or(0, |(_, peak)| peak);
        let (peak_label, all_label) =
            (format!("■ live, at most {} (inferred)", bytes(peak)), format!("— allocated, {}", bytes(all)));
        let key = [(peak_label.as_str(), theme.accent), (all_label.as_str(), theme.loss)];
        self.axes.draw(surface, theme, ("instruction in the schedule", ""), &key, &|context| {
            context.draw_series([Polygon::new(
                steps.clone(),
                plotters_colour(theme.accent.faded(0.2)).filled(),
            )])?;
            let line = |points: &[(f64, f64)], colour| PathElement::new(points, plotters_colour(colour));
            context.draw_series([
                line(&steps, theme.accent),
                line(&[(0.0, all as f64), (end, all as f64)], theme.loss),
            ])?;
            Ok(())
        });
    }

    fn items(&self) -> usize {
        self.allocated.live_on_device.len()
    }

    /// Of the moments within a few pixels, the one with the most bytes.
    fn item_at(&self, point: Point) -> Option<usize> {
        let last = self.items().checked_sub(1)?;
        let moment =
            |x| (self.axes.value(Point { x, ..point }).0.round() as usize).saturating_sub(1).min(last);
        (moment(point.x - 1.5)..=moment(point.x + 1.5)).max_by_key(|&it| self.allocated.live_on_device[it])
    }

    fn place(&self, item: usize) -> Point {
        self.axes.pixel((item as f64 + 1.0, self.allocated.live_on_device[item] as f64))
    }
}
