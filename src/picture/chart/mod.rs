//! The plotters chart of `us_fused` against `us_unfused`, or of both against the step number.

mod axis;
mod backend;
mod points;

use plotters::coord::cartesian::Cartesian2d;
use plotters::element::{Circle, PathElement, Polygon};
use plotters::prelude::{ChartBuilder, ChartContext, Color, IntoDrawingArea, IntoFont, RGBAColor};

use self::axis::{Axis, Spread};
use self::backend::Backend;
pub use self::points::Times;
use self::points::{Dots, Series};
use super::{Align, Colour, Font, Surface, Text, Theme};
use crate::analysis::compare::Side;
use crate::layout::{Point, Rect};
use crate::program::NodeId;
use crate::replay::{Time, Timeline};
use crate::view::{ChartMode, Session};

const MARGIN: u32 = 12;
const KEY_HEIGHT: u32 = 26;
const LEFT_LABELS: u32 = 58;
const BOTTOM_LABELS: u32 = 32;
/// How near to a dot counts as on it, in pixels.
const REACH: f32 = 9.0;
/// The most updates of one producer that its trace shows.
const LONGEST_TRACE: usize = 400;

type Context<'a, 'b> = ChartContext<'a, Backend<'b>, Cartesian2d<Axis, Axis>>;
type Drawn = Result<(), plotters::drawing::DrawingAreaErrorKind<std::convert::Infallible>>;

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

fn plotters_colour(Colour([red, green, blue, alpha]): Colour) -> RGBAColor {
    RGBAColor(red, green, blue, f64::from(alpha) / 255.0)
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

    /// Draws the updates up to `time`, with the later ones faint, and the history of `traced`.
    pub fn draw(
        &self,
        surface: &mut dyn Surface,
        theme: &Theme,
        timeline: &Timeline,
        time: Time,
        traced: Option<NodeId>,
    ) {
        let plot = |surface: &mut dyn Surface| -> Drawn {
            let root = Backend { surface, size: self.size }.into_drawing_area();
            let mut builder = ChartBuilder::on(&root);
            builder.margin(MARGIN).margin_top(KEY_HEIGHT).margin_bottom(MARGIN / 2);
            builder.y_label_area_size(LEFT_LABELS).x_label_area_size(BOTTOM_LABELS);
            let mut context = builder.build_cartesian_2d(self.axes.0, self.axes.1)?;
            self.draw_grid(&mut context, theme)?;
            self.draw_dots(&mut context, theme, time)?;
            self.draw_marks(&mut context, theme, timeline, time, traced)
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

    fn draw_dots(&self, context: &mut Context, theme: &Theme, time: Time) -> Drawn {
        let counts = self.dots.counts(time);
        let is_crowded = self.dots.updates.len() > 1000;
        let radius =
            |count: u32| if is_crowded { 1 + count.ilog(8).min(2) } else { 2 + count.ilog(3).min(5) };
        let dots = || self.dots.dots.iter().zip(&counts);
        let faint = plotters_colour(theme.edge.faded(0.55)).filled();
        context.draw_series(
            dots().filter(|(_, count)| **count == 0).map(|(dot, _)| Circle::new(dot.at, 1, faint)),
        )?;
        for series in [Series::Unfused, Series::Fused, Series::Gain, Series::Loss] {
            let style = plotters_colour(series_colour(theme, series).faded(0.55)).filled();
            let reached = dots().filter(|(dot, count)| dot.series == series && **count > 0);
            context.draw_series(reached.map(|(dot, &count)| Circle::new(dot.at, radius(count), style)))?;
        }
        let ring = plotters_colour(theme.hues[4].faded(0.75));
        context.draw_series(self.other.dots.iter().map(|dot| Circle::new(dot.at, radius(1) + 1, ring)))?;
        Ok(())
    }

    /// The traced producer's updates, joined in order, and a ring on the update that matters now.
    fn draw_marks(
        &self,
        context: &mut Context,
        theme: &Theme,
        timeline: &Timeline,
        time: Time,
        traced: Option<NodeId>,
    ) -> Drawn {
        let positions = |step| points::positions(timeline, step, self.mode);
        let history = traced.map_or(&[][..], |node| timeline.steps_as_producer(node));
        let history = history.iter().step_by(history.len().div_ceil(LONGEST_TRACE).max(1));
        let history: Vec<_> = history.flat_map(|&step| positions(step)).collect();
        let accent = plotters_colour(theme.accent);
        for is_unfused in [false, true] {
            let line: Vec<_> =
                history.iter().filter(|it| (it.1 == Series::Unfused) == is_unfused).map(|it| it.0).collect();
            context.draw_series([PathElement::new(line.clone(), accent)])?;
            context.draw_series(line.into_iter().map(|at| Circle::new(at, 2, accent.filled())))?;
        }
        let ring = plotters_colour(theme.active).stroke_width(2);
        context.draw_series(
            current_update(timeline, time)
                .into_iter()
                .flat_map(positions)
                .map(|(at, _)| Circle::new(at, 6, ring)),
        )?;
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

    pub fn hit(&self, point: Point, time: Time) -> Option<Spot> {
        let distances = self.dots.dots.iter().map(|dot| (dot.pixel.x - point.x).hypot(dot.pixel.y - point.y));
        let (_, nearest) = distances
            .zip(0..)
            .filter(|&(distance, _)| distance <= REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let steps: Vec<_> = self.dots.updates.iter().filter(|it| it.1 == nearest).map(|it| it.0).collect();
        let step = *steps.get(steps.partition_point(|&step| step <= time).saturating_sub(1))?;
        Some(Spot { step, updates: steps.len(), pixel: self.dots.dots[nearest as usize].pixel })
    }

    /// The updates that lie in a box on the chart, in order.
    pub fn steps_in(&self, timeline: &Timeline, area: Rect) -> Vec<Time> {
        let is_inside = |&step: &Time| {
            points::positions(timeline, step, self.mode)
                .any(|(at, _)| area.contains(points::pixel(self.area, self.axes, at)))
        };
        (1..=timeline.end()).filter(is_inside).collect()
    }
}

fn series_colour(theme: &Theme, series: Series) -> Colour {
    match series {
        Series::Gain | Series::Fused => theme.gain,
        Series::Loss => theme.loss,
        Series::Unfused => theme.muted,
    }
}

/// The step itself if it is an update; otherwise the update that its round's producer was picked on.
fn current_update(timeline: &Timeline, time: Time) -> Option<Time> {
    let of_round = || timeline.rounds[timeline.round_of(time)?].priced_at;
    Times::of(timeline, time, true).map(|_| time).or_else(of_round)
}
