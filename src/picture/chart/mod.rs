//! The plotters chart of `us_fused` against `us_unfused`, or of both against the step number.

mod axis;
mod backend;
mod plot;
mod points;

use self::axis::{Axis, Spread};
pub use self::points::Times;
use self::points::{Dots, Series};
use super::{Stroke, Surface, Theme};
use crate::analysis::compare::Side;
use crate::layout::{Point, Rect};
use crate::program::NodeId;
use crate::replay::{Time, Timeline};
use crate::view::{ChartMode, Session};

const MARGIN: u32 = 12;
const KEY_HEIGHT: u32 = 26;
const LEFT_LABELS: u32 = 63;
const BOTTOM_LABELS: u32 = 32;
/// How near to a dot counts as on it, in pixels.
const REACH: f32 = 9.0;
/// The most updates of one producer that its trace shows.
const LONGEST_TRACE: usize = 400;

/// A chart of one size, for one or two runs. Making it visits every update; drawing it only every dot.
pub struct Chart {
    side: Side,
    mode: ChartMode,
    size: (u32, u32),
    area: Rect,
    axes: (Axis, Axis),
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
    pub fn new(session: &Session, side: Side, mode: ChartMode, width: f32, height: f32) -> Self {
        let timeline = session.subject(side).timeline();
        let other = session.second.as_ref().map(|_| session.subject(side.other()).timeline());
        let size = (width.max(160.0) as u32, height.max(100.0) as u32);
        let runs = || [timeline].into_iter().chain(other);
        let times = runs()
            .flat_map(|run| (1..=run.end()).filter_map(move |step| Times::of(run, step, mode.as_logged)));
        let (fused, unfused) =
            times.fold((Spread::default(), Spread::default()), |(fused, unfused), times| {
                let fused = fused.with(times.fused);
                (if mode.by_step { fused.with(times.unfused) } else { fused }, unfused.with(times.unfused))
            });
        let step_axis = Axis::for_steps(runs().map(Timeline::end).max().unwrap_or(0));
        let axes = (
            if mode.by_step { step_axis } else { Axis::for_times(unfused, fused) },
            Axis::for_times(fused, unfused),
        );
        let area = Rect {
            x: (MARGIN + LEFT_LABELS) as f32,
            y: KEY_HEIGHT as f32,
            width: (size.0 - 2 * MARGIN - LEFT_LABELS - 1) as f32,
            height: (size.1 - KEY_HEIGHT - MARGIN / 2 - BOTTOM_LABELS - 1) as f32,
        };
        let dots = |run| Dots::new(run, mode, axes, area);
        Self {
            side,
            mode,
            size,
            area,
            axes,
            dots: dots(timeline),
            other: other.map(dots).unwrap_or_default(),
        }
    }

    pub fn size(&self) -> (f32, f32) {
        (self.size.0 as f32, self.size.1 as f32)
    }

    /// The pixels at which a step is drawn, if it is an update.
    fn places(&self, timeline: &Timeline, step: Time) -> impl Iterator<Item = (Point, Series)> {
        let positions = points::positions(timeline, step, self.mode);
        positions.map(|(at, series)| (points::pixel(self.area, self.axes, at), series))
    }

    /// Draws the traced producer's updates, joined in order, and a ring on the update that matters at `time`.
    pub fn draw_marks(
        &self,
        surface: &mut dyn Surface,
        theme: &Theme,
        timeline: &Timeline,
        time: Time,
        traced: Option<NodeId>,
    ) {
        let places = |step| self.places(timeline, step);
        let history = traced.map_or(&[][..], |node| timeline.steps_as_producer(node));
        let history = history.iter().step_by(history.len().div_ceil(LONGEST_TRACE).max(1));
        let history: Vec<_> = history.flat_map(|&step| places(step)).collect();
        for is_unfused in [false, true] {
            let line: Vec<_> =
                history.iter().filter(|it| (it.1 == Series::Unfused) == is_unfused).map(|it| it.0).collect();
            if line.len() > 1 {
                surface.polyline(&line, Stroke::solid(theme.accent, 1.0));
            }
            line.into_iter().for_each(|at| surface.circle(at, 2.5, Some(theme.accent), None));
        }
        for (at, _) in current_update(timeline, time).into_iter().flat_map(places) {
            surface.circle(at, 6.5, None, Some(Stroke::solid(theme.active, 2.0)));
        }
    }

    pub fn hit(&self, point: Point, time: Time) -> Option<Spot> {
        let distances = self.dots.dots.iter().map(|dot| dot.pixel.distance(point));
        let (_, nearest) = distances
            .zip(0..)
            .filter(|&(distance, _)| distance <= REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let steps: Vec<_> = self.dots.updates.iter().filter(|it| it.1 == nearest).map(|it| it.0).collect();
        let step = *steps.get(steps.partition_point(|&step| step <= time).saturating_sub(1))?;
        Some(Spot { step, updates: steps.len(), pixel: self.dots.dots[nearest as usize].pixel })
    }

    /// The box whose corners are the updates that are ringed at two times.
    pub fn box_between(&self, timeline: &Timeline, times: [Time; 2]) -> Option<Rect> {
        let updates = times.into_iter().filter_map(|time| current_update(timeline, time));
        let corners: Vec<_> =
            updates.flat_map(|step| self.places(timeline, step)).map(|(at, _)| at).collect();
        (!corners.is_empty()).then(|| Rect::around(&corners).inflate(REACH))
    }

    /// The updates that lie in a box on the chart, in order.
    pub fn steps_in(&self, timeline: &Timeline, area: Rect) -> Vec<Time> {
        let is_inside = |&step: &Time| self.places(timeline, step).any(|(at, _)| area.contains(at));
        (1..=timeline.end()).filter(is_inside).collect()
    }
}

/// The step itself if it is an update; otherwise the update that its round's producer was picked on.
fn current_update(timeline: &Timeline, time: Time) -> Option<Time> {
    let of_round = || timeline.rounds[timeline.round_of(time)?].priced_at;
    Times::of(timeline, time, true).map(|_| time).or_else(of_round)
}
