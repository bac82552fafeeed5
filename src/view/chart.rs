//! The priority updates to plot. This is all that `picture::chart` knows about a replay.

use super::{Session, ViewState};
use crate::lineage::Side;
use crate::program::Step;
use crate::replay::{Replay, Time};

/// The most updates of one producer that its trace shows.
const LONGEST_TRACE: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChartMode {
    /// Both times against the step number, and not against each other.
    pub by_step: bool,
    /// The values in the log, and not the running totals.
    pub as_logged: bool,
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

/// An update's place on the chart, in µs or steps. Against the step number, an update has two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub step: Time,
    pub at: (f64, f64),
    pub series: Series,
}

impl ChartMode {
    /// The samples of a step, if it is an update.
    pub fn samples(self, replay: &Replay, step: Time) -> impl Iterator<Item = Sample> + use<> {
        let sample = |at, series| Some(Sample { step, at, series });
        let samples = match replay.times(step, self.as_logged) {
            Some((unfused, fused)) if unfused.is_nan() || fused.is_nan() => [None, None],
            Some((unfused, fused)) if self.by_step => {
                [sample((step.into(), unfused), Series::Unfused), sample((step.into(), fused), Series::Fused)]
            }
            Some((unfused, fused)) => {
                let is_gain = replay.price(step).map_or(unfused >= fused, |price| price.is_worth_fusing());
                [sample((unfused, fused), if is_gain { Series::Gain } else { Series::Loss }), None]
            }
            None => [None, None],
        };
        samples.into_iter().flatten()
    }

    /// The samples of the step itself, or else of the update that its round's producer was picked on.
    pub fn current_samples(self, replay: &Replay, step: Time) -> Vec<Sample> {
        let is_update = matches!(replay.step(step), Some(Step::Update { .. }));
        let update =
            if is_update { Some(step) } else { replay.round_at(step).and_then(|round| round.priced_at) };
        update.into_iter().flat_map(|step| self.samples(replay, step)).collect()
    }
}

/// A box that the user drew on the chart. It picks the same updates whatever the chart's size or mode later.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChartBox {
    pub mode: ChartMode,
    pub low: (f64, f64),
    pub high: (f64, f64),
}

impl ChartBox {
    pub fn steps(self, replay: &Replay) -> impl Iterator<Item = Time> {
        let Self { mode, low, high } = self;
        let is_inside =
            move |Sample { at: (x, y), .. }| (low.0..=high.0).contains(&x) && (low.1..=high.1).contains(&y);
        (1..=replay.end()).filter(move |&step| mode.samples(replay, step).any(is_inside))
    }

    /// The box on a chart in some mode: as it was drawn, or else the least one around its updates.
    pub fn in_mode(self, mode: ChartMode, replay: &Replay) -> Option<Self> {
        if mode == self.mode {
            return Some(self);
        }
        Self::around(mode, self.steps(replay).flat_map(|step| mode.samples(replay, step)))
    }

    pub fn around(mode: ChartMode, samples: impl Iterator<Item = Sample>) -> Option<Self> {
        samples.map(|sample| Self { mode, low: sample.at, high: sample.at }).reduce(|a, b| Self {
            mode,
            low: (a.low.0.min(b.low.0), a.low.1.min(b.low.1)),
            high: (a.high.0.max(b.high.0), a.high.1.max(b.high.1)),
        })
    }
}

/// All updates of one side, and of the other side of a comparison.
pub struct ChartData {
    pub mode: ChartMode,
    pub side: Side,
    pub samples: Vec<Sample>,
    pub others: Vec<Sample>,
    /// The steps of the longer replay.
    pub steps: Time,
}

impl ChartData {
    /// A side that has a focus has only the updates of its instructions.
    pub fn of(session: &Session, view: &ViewState) -> Self {
        let (side, mode) = (view.active, view.chart);
        let samples = |side| {
            let compilation = session.side(side);
            let Some(replay) = compilation.replay().filter(|_| session.sides().contains(&side)) else {
                return Vec::new();
            };
            let focused = view.pane(side).focus.map(|focus| compilation.focused(focus));
            let is_shown = |&step: &Time| {
                focused
                    .as_ref()
                    .is_none_or(|it| replay.effect(step).producer().is_some_and(|node| it.has(node)))
            };
            (1..=replay.end()).filter(is_shown).flat_map(|step| mode.samples(replay, step)).collect()
        };
        let steps = session
            .sides()
            .iter()
            .map(|&side| session.side(side).first().timeline().end())
            .max()
            .unwrap_or(0);
        Self { mode, side, samples: samples(side), others: samples(side.other()), steps }
    }
}

/// What is drawn over the dots.
#[derive(Default)]
pub struct Marks {
    /// Dots of later updates are faint.
    pub step: Time,
    pub current: Vec<Sample>,
    /// The updates of the selected producer, in order.
    pub trace: Vec<Sample>,
}

impl Marks {
    pub fn of(session: &Session, view: &ViewState) -> Self {
        let (compilation, pane, mode) = (session.side(view.active), view.active_pane(), view.chart);
        let Some(replay) = compilation.replay() else { return Self::default() };
        let step = compilation.position(pane.cursor);
        let traced =
            pane.selected_node().and_then(|it| compilation.follow(it, pane.cursor.stage, replay.stage));
        let steps = traced.map_or(&[][..], |node| replay.steps_as_producer(node));
        let steps = steps.iter().step_by(steps.len().div_ceil(LONGEST_TRACE).max(1));
        Self {
            step,
            current: mode.current_samples(replay, step),
            trace: steps.flat_map(|&it| mode.samples(replay, it)).collect(),
        }
    }
}
