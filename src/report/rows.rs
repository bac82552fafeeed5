//! The rows of the step list, in a few words each.

use super::steps::consumers;
use crate::program::Step;
use crate::replay::{Replay, RoundKind, Time};
use crate::units::{count, micros, plural};

#[derive(Debug, Default, PartialEq)]
pub struct RowLabel {
    /// `fused`, `gain`, `loss`, `refused` or `batch`.
    pub kind: &'static str,
    pub number: String,
    pub title: String,
    pub value: String,
    /// Whether the value is a running total, which XLA didn't log as such.
    pub is_inferred: bool,
    pub detail: String,
}

impl RowLabel {
    /// The round or the batch of first prices that ends at a stop.
    pub fn of_stop(replay: &Replay, stop: Time, as_logged: bool) -> Self {
        let Some(index) = replay.round_of(stop) else {
            let Some(visit) = replay.visit_of(stop) else { return Self::of_step(replay, stop, as_logged) };
            let title = replay.program.computation_name(visit.computation).to_owned();
            let detail =
                format!("first prices of {}", plural((visit.priced - visit.start) as usize, "producer"));
            return Self { kind: "batch", title, detail, ..Self::default() };
        };
        let round = &replay.rounds[index];
        let unpriced = |value: &str| Self { kind: "fused", value: value.to_owned(), ..Self::default() };
        let priced = match (round.kind, round.priced_at) {
            (RoundKind::TopOfQueue, Some(update)) => Self::of_step(replay, update, as_logged),
            (RoundKind::Bitcast, _) => unpriced("bitcast"),
            (RoundKind::MultiOutput, _) => unpriced("multi-output"),
            _ => unpriced("unexplained"),
        };
        let (title, detail) = (
            replay.name(round.producer, round.start).to_owned(),
            format!("into {}", consumers(replay, round)),
        );
        Self { number: count(index + 1), title, detail, ..priced }
    }

    pub fn of_step(replay: &Replay, step: Time, as_logged: bool) -> Self {
        let (strings, logged, price) =
            (&replay.log.strings, replay.step(step).unwrap_or(&Step::Unknown), replay.price(step));
        let is_inferred = !as_logged && price.is_some_and(|price| price.incremental);
        let (kind, value, detail) = match (*logged, replay.times(step, as_logged)) {
            (Step::Fusion { consumer, fusion, .. }, _) => {
                let renamed =
                    if fusion == consumer { String::new() } else { format!(", now {}", &strings[fusion]) };
                ("fused", "fused".to_owned(), format!("into {}{renamed}", &strings[consumer]))
            }
            (Step::Ineligible { reason, .. }, _) => {
                ("refused", "refused".to_owned(), strings[reason].to_owned())
            }
            (_, Some((unfused, fused))) => {
                let kind =
                    price.map_or("refused", |price| if price.is_worth_fusing() { "gain" } else { "loss" });
                let lead = match price {
                    _ if is_inferred => "inferred total",
                    Some(price) if price.incremental => "logged change",
                    Some(_) => "priced",
                    None => "as logged",
                };
                (kind, micros(unfused - fused), format!("{lead}: {} → {}", micros(unfused), micros(fused)))
            }
            (_, None) => ("refused", String::new(), "an unknown kind of step".to_owned()),
        };
        Self {
            kind,
            number: count(step as usize),
            title: strings[logged.producer()].to_owned(),
            value,
            is_inferred,
            detail,
        }
    }
}
