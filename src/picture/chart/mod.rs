//! The plotters charts. The main one has `us_fused` against `us_unfused`, or both against the step number.

mod axis;
mod backend;
mod frame;
mod measured;
mod memory;
mod plot;
mod points;

use self::axis::{Axis, Spread};
use self::frame::Axes;
pub use self::measured::MeasuredChart;
pub use self::memory::MemoryChart;
use self::points::Dots;
use super::{Stroke, Surface, Theme};
use crate::layout::{Point, Rect};
use crate::lineage::Side;
use crate::replay::Time;
use crate::view::chart::{ChartBox, ChartData, ChartMode, Marks, Series};

/// How near to a dot counts as on it, in pixels.
const REACH: f32 = 9.0;

/// A chart of one size whose items can be picked, each by its index.
pub trait Plot {
    fn draw(&self, surface: &mut dyn Surface, theme: &Theme);
    fn items(&self) -> usize;
    fn item_at(&self, point: Point) -> Option<usize>;
    fn place(&self, item: usize) -> Point;
}

/// A chart of one size, for one or two runs. Making it visits every update, and drawing it only every dot.
pub struct Chart {
    side: Side,
    mode: ChartMode,
    axes: Axes,
    dots: Dots,
    /// The second run of a comparison, which is drawn in full as rings.
    other: Dots,
}

/// The dot under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Its latest update so far, or its first if all are still to come.
    pub step: Time,
    pub updates: usize,
    pub pixel: Point,
}

impl Chart {
    pub fn new(data: &ChartData, width: f32, height: f32) -> Self {
        let (mut xs, mut ys) = (Spread::default(), Spread::default());
        for sample in data.samples.iter().chain(&data.others) {
            (xs, ys) = (xs.with(sample.at.0), ys.with(sample.at.1));
        }
        let axes = match data.mode.by_step {
            true => Axes::new(Axis::for_steps(data.steps), Axis::for_times(ys, ys), width, height),
            false => Axes::new(Axis::for_times(xs, ys), Axis::for_times(ys, xs), width, height),
        };
        let dots = |samples| Dots::new(samples, |at| axes.pixel(at));
        Self { side: data.side, mode: data.mode, dots: dots(&data.samples), other: dots(&data.others), axes }
    }

    pub fn size(&self) -> (f32, f32) {
        self.axes.size()
    }

    /// Draws the selected producer's updates, joined in order, and a ring on the update that matters now.
    pub fn draw_marks(&self, surface: &mut dyn Surface, theme: &Theme, marks: &Marks) {
        for is_unfused in [false, true] {
            let samples = marks.trace.iter().filter(|it| (it.series == Series::Unfused) == is_unfused);
            let line: Vec<_> = samples.map(|it| self.axes.pixel(it.at)).collect();
            if line.len() > 1 {
                surface.polyline(&line, Stroke::solid(theme.accent, 1.0));
            }
            for at in line {
                surface.circle(at, 2.5, Some(theme.accent), None);
            }
        }
        for sample in &marks.current {
            surface.circle(self.axes.pixel(sample.at), 6.5, None, Some(Stroke::solid(theme.active, 2.0)));
        }
    }

    pub fn draw_box(&self, surface: &mut dyn Surface, theme: &Theme, area: Rect) {
        surface.rect(area, 2.0, Some(theme.accent.faded(0.1)), Some(Stroke::solid(theme.accent, 1.0)));
    }

    pub fn hit(&self, point: Point, time: Time) -> Option<Spot> {
        let distances = self.dots.dots.iter().map(|dot| dot.pixel.distance(point)).zip(0..);
        let (_, nearest) =
            distances.filter(|&(distance, _)| distance <= REACH).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let steps: Vec<_> = self.dots.updates.iter().filter(|it| it.1 == nearest).map(|it| it.0).collect();
        let step = *steps.get(steps.partition_point(|&step| step <= time).saturating_sub(1))?;
        Some(Spot { step, updates: steps.len(), pixel: self.dots.dots[nearest as usize].pixel })
    }

    /// Where a box is on screen. One that is no larger than a dot is grown, so that it shows.
    pub fn area_of(&self, boxed: ChartBox) -> Rect {
        let area = Rect::around(&[self.axes.pixel(boxed.low), self.axes.pixel(boxed.high)]);
        Rect::centred(area.center(), area.width.max(REACH), area.height.max(REACH))
    }

    /// The box that covers an area of the screen.
    pub fn box_at(&self, area: Rect) -> ChartBox {
        let low = self.axes.value(Point { x: area.x, y: area.bottom() });
        ChartBox { mode: self.mode, low, high: self.axes.value(Point { x: area.right(), y: area.y }) }
    }

    /// The box with room around it for the dots at its corners.
    pub fn widened(&self, boxed: ChartBox) -> ChartBox {
        self.box_at(self.area_of(boxed).inflate(REACH / 2.0))
    }
}
