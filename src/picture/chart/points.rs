//! The priority updates as dots. Updates that fall on the same spot share one, which counts them.

use foldhash::HashMap;

use super::axis::Axis;
use crate::layout::{Point, Rect};
use crate::program::Step;
use crate::replay::{Time, Timeline};
use crate::view::ChartMode;

/// The side of the square, in pixels, within which updates share a dot.
const CELL: f32 = 4.0;

/// The two times of an update, in µs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Times {
    pub fused: f64,
    pub unfused: f64,
}

impl Times {
    /// Running totals, unless `as_logged` or there is no replay to give them.
    pub fn of(timeline: &Timeline, step: Time, as_logged: bool) -> Option<Self> {
        let Step::Update { us_fused, us_unfused, .. } = *timeline.step(step)? else { return None };
        Some(match timeline.price(step).filter(|_| !as_logged) {
            Some(price) => Self { fused: price.us_fused, unfused: price.us_unfused },
            None => Self { fused: us_fused.into(), unfused: us_unfused.into() },
        })
    }
}

/// What a dot's colour says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Series {
    /// XLA queued the producer.
    Gain,
    Loss,
    Fused,
    Unfused,
}

#[derive(Clone, Copy, Debug)]
pub struct Dot {
    /// The chart's coordinates of the first update here.
    pub at: (f64, f64),
    pub pixel: Point,
    pub series: Series,
}

#[derive(Default)]
pub struct Dots {
    pub dots: Vec<Dot>,
    /// Each update's step and dot, in order. Against the step number, an update has two.
    pub updates: Vec<(Time, u32)>,
}

/// Where an update goes on the chart.
pub fn positions(
    timeline: &Timeline,
    step: Time,
    mode: ChartMode,
) -> impl Iterator<Item = ((f64, f64), Series)> {
    let times =
        Times::of(timeline, step, mode.as_logged).filter(|it| !it.fused.is_nan() && !it.unfused.is_nan());
    let both = times.map(|Times { fused, unfused }| {
        if mode.by_step {
            return [
                Some(((step.into(), unfused), Series::Unfused)),
                Some(((step.into(), fused), Series::Fused)),
            ];
        }
        let is_gain = timeline.price(step).map_or(unfused >= fused, |price| price.is_worth_fusing());
        [Some(((unfused, fused), if is_gain { Series::Gain } else { Series::Loss })), None]
    });
    both.into_iter().flatten().flatten()
}

/// Where plotters puts a point: in the middle of a pixel.
pub fn pixel(area: Rect, (x_axis, y_axis): (Axis, Axis), (x, y): (f64, f64)) -> Point {
    Point {
        x: area.x + 0.5 + (x_axis.share(x) as f32 * area.width).round(),
        y: area.bottom() + 0.5 - (y_axis.share(y) as f32 * area.height).round(),
    }
}

impl Dots {
    pub fn new(timeline: &Timeline, mode: ChartMode, axes: (Axis, Axis), area: Rect) -> Self {
        let (mut dots, mut cells) = (Self::default(), HashMap::default());
        for step in 1..=timeline.log.steps.len() as Time {
            for (at, series) in positions(timeline, step, mode) {
                let pixel = pixel(area, axes, at);
                let dot = *cells
                    .entry(((pixel.x / CELL) as u16, (pixel.y / CELL) as u16, series))
                    .or_insert_with(|| {
                        dots.dots.push(Dot { at, pixel, series });
                        dots.dots.len() as u32 - 1
                    });
                dots.updates.push((step, dot));
            }
        }
        dots
    }

    /// How many updates each dot has had by a step.
    pub fn counts(&self, time: Time) -> Vec<u32> {
        let mut counts = vec![0; self.dots.len()];
        for &(_, dot) in &self.updates[..self.updates.partition_point(|&(step, _)| step <= time)] {
            counts[dot as usize] += 1;
        }
        counts
    }
}
