//! The rows of the step list.

use std::rc::Rc;

use super::{Row, Subject};
use crate::program::Step;
use crate::replay::Time;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepFilter {
    /// Whether every step gets a row, and not every round.
    pub single_steps: bool,
    /// Part of a name or a reason, or the kind of step.
    pub text: String,
    /// The updates inside a box on the chart, in order.
    pub boxed: Option<Rc<[Time]>>,
}

impl StepFilter {
    pub fn rows(&self, subject: &Subject) -> Vec<Row> {
        let timeline = subject.timeline();
        let text = self.text.trim().to_lowercase();
        let strings = timeline.log.strings.iter();
        let matching: Vec<_> =
            strings.map(|(_, string)| text.is_empty() || string.to_lowercase().contains(&text)).collect();
        let matches = |step: Time| {
            let (kind, names) = match timeline.step(step) {
                Some(&Step::Fusion { fusion, producer, consumer }) => ("fused", [fusion, producer, consumer]),
                Some(&Step::Update { producer, .. }) => ("priced", [producer; 3]),
                Some(&Step::Ineligible { producer, reason }) => ("refused", [producer, reason, reason]),
                _ => return text.is_empty(),
            };
            kind == text || names.iter().any(|name| matching[name.index()])
        };
        let single = |end: Time| Row { start: end - 1, end };
        match &self.boxed {
            Some(boxed) => boxed.iter().copied().filter(|&step| matches(step)).map(single).collect(),
            None if self.single_steps => {
                (1..=timeline.end()).filter(|&step| matches(step)).map(single).collect()
            }
            None => {
                // A round is known by its fusions; what it re-prices would match far too much.
                let last_shown =
                    |row: &Row| timeline.round_of(row.end).map_or(row.end, |it| timeline.rounds[it].fused);
                let rows = subject.stops.windows(2).map(|pair| Row { start: pair[0], end: pair[1] });
                rows.filter(|row| text.is_empty() || (row.start + 1..=last_shown(row)).any(matches)).collect()
            }
        }
    }
}
