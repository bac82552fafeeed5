//! A row of the step list, in a few words.

use crate::analysis::narrate;
use crate::program::Step;
use crate::replay::{RoundKind, Time, Timeline};
use crate::units::{count, micros, plural};

/// The steps after `start`, up to and including `end`: a round, an opening batch or a single step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub start: Time,
    pub end: Time,
}

#[derive(Debug, Default, PartialEq)]
pub struct Label {
    /// `fused`, `gain`, `loss`, `refused` or `batch`.
    pub kind: &'static str,
    pub number: String,
    pub title: String,
    pub value: String,
    pub detail: String,
}

impl Row {
    pub fn label(&self, timeline: &Timeline, is_single_step: bool) -> Label {
        match (timeline.round_of(self.end), timeline.visit_of(self.end)) {
            (Some(round), _) if !is_single_step => of_round(timeline, round),
            (None, Some(visit)) if !is_single_step => Label {
                kind: "batch",
                title: timeline.program.computation_name(visit.computation).to_owned(),
                detail: format!("first prices of {}", plural((self.end - self.start) as usize, "producer")),
                ..Label::default()
            },
            _ => of_step(timeline, self.end),
        }
    }
}

fn of_round(timeline: &Timeline, index: usize) -> Label {
    let round = &timeline.rounds[index];
    let first =
        narrate::consumers(timeline, round).next().map_or("", |node| timeline.name(node, round.start));
    let others = round.fusion_steps().len() - 1;
    let price = timeline.round_price(round);
    Label {
        kind: if round.kind == RoundKind::TopOfQueue { "gain" } else { "fused" },
        number: count(index + 1),
        title: timeline.name(round.producer, round.start).to_owned(),
        value: match round.kind {
            RoundKind::TopOfQueue => price.map_or(String::new(), |price| micros(price.priority())),
            RoundKind::Bitcast => "bitcast".to_owned(),
            RoundKind::MultiOutput => "multi-output".to_owned(),
            RoundKind::Unexplained => "unexplained".to_owned(),
        },
        detail: if others == 0 {
            format!("into {first}")
        } else {
            format!("into {first} and {} more", count(others))
        },
    }
}

fn of_step(timeline: &Timeline, step: Time) -> Label {
    let strings = &timeline.log.strings;
    let logged = timeline.step(step).unwrap_or(&Step::Unknown);
    let (kind, value, detail) = match (*logged, timeline.price(step)) {
        (Step::Fusion { consumer, .. }, _) => {
            ("fused", "fused".to_owned(), format!("into {}", &strings[consumer]))
        }
        (Step::Update { .. }, Some(price)) => {
            let kind = if price.is_worth_fusing() { "gain" } else { "loss" };
            (
                kind,
                micros(price.priority()),
                format!("priced: {} → {}", micros(price.us_unfused), micros(price.us_fused)),
            )
        }
        (Step::Update { us_fused, us_unfused, .. }, None) => (
            "refused",
            "priced".to_owned(),
            format!("as logged: {} → {}", micros(us_unfused.into()), micros(us_fused.into())),
        ),
        (Step::Ineligible { reason, .. }, _) => ("refused", "refused".to_owned(), strings[reason].to_owned()),
        (Step::Unknown, _) => ("refused", String::new(), "an unknown kind of step".to_owned()),
    };
    Label { kind, number: count(step as usize), title: strings[logged.producer()].to_owned(), value, detail }
}
