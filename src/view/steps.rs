//! The rows of the step list.

use super::chart::ChartBox;
use crate::compilation::Focused;
use crate::program::Step;
use crate::replay::{Replay, Time};

/// The steps after `start`, up to and including `end`: a round, a batch of first prices or a single step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub start: Time,
    pub end: Time,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepFilter {
    /// Whether every step gets a row, and not every round.
    pub single_steps: bool,
    /// Part of a name or a reason, or the kind of step.
    pub text: String,
    /// Only the updates in this box get a row.
    pub boxed: Option<ChartBox>,
}

impl StepFilter {
    pub fn has_single_steps(&self) -> bool {
        self.single_steps || self.boxed.is_some()
    }

    pub fn rows(&self, replay: &Replay, focused: Option<&Focused>) -> Vec<Row> {
        let mut rows = self.matching_rows(replay);
        match focused {
            Some(focused) if self.has_single_steps() => rows.retain(|row| focused.has_step(replay, row.end)),
            Some(focused) => rows.retain(|row| focused.stops.binary_search(&row.end).is_ok()),
            None => {}
        }
        rows
    }

    fn matching_rows(&self, replay: &Replay) -> Vec<Row> {
        let text = self.text.trim().to_lowercase();
        let strings = replay.log.strings.iter();
        let matching: Vec<_> =
            strings.map(|(_, string)| text.is_empty() || string.to_lowercase().contains(&text)).collect();
        let matches = |step: Time| {
            let (kind, names) = match replay.step(step) {
                Some(&Step::Fusion { fusion, producer, consumer }) => ("fused", [fusion, producer, consumer]),
                Some(&Step::Update { producer, .. }) => ("priced", [producer; 3]),
                Some(&Step::Ineligible { producer, reason }) => ("refused", [producer, reason, reason]),
                _ => return text.is_empty(),
            };
            kind == text || names.iter().any(|name| matching[name.index()])
        };
        let single = |end: Time| Row { start: end - 1, end };
        match self.boxed {
            Some(boxed) => boxed.steps(replay).filter(|&step| matches(step)).map(single).collect(),
            None if self.single_steps => {
                (1..=replay.end()).filter(|&step| matches(step)).map(single).collect()
            }
            None => {
                // A round is known by its fusions. What it prices again would match far too much.
                let last_shown = |row: &Row| replay.round_at(row.end).map_or(row.end, |round| round.fused);
                let rows = replay.stops.windows(2).map(|pair| Row { start: pair[0], end: pair[1] });
                rows.filter(|row| text.is_empty() || (row.start + 1..=last_shown(row)).any(matches)).collect()
            }
        }
    }
}
