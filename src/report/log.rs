//! The steps of a dump for scripts. `docs/findings.md` lists the fields.

use serde::Serialize;

use super::json::{Heading, Micros};
use crate::compilation::Compilation;
use crate::program::Step;
use crate::replay::{Replay, RoundKind, Time};

#[derive(Serialize)]
pub struct LogJson<'a> {
    #[serde(flatten)]
    pub heading: Heading<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Vec<StepRow<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updates: Option<Vec<UpdateRow<'a>>>,
}

#[derive(Default, Serialize)]
pub struct StepRow<'a> {
    step: Time,
    kind: &'static str,
    round: Option<usize>,
    round_kind: Option<RoundKind>,
    computation: Option<&'a str>,
    producer: Option<&'a str>,
    consumer: Option<&'a str>,
    fusion: Option<&'a str>,
    reason: Option<&'a str>,
    logged_us_fused: Option<Micros>,
    logged_us_unfused: Option<Micros>,
    priority_us: Option<Micros>,
}

#[derive(Default, Serialize)]
pub struct UpdateRow<'a> {
    step: Time,
    round: Option<usize>,
    computation: Option<&'a str>,
    producer: Option<&'a str>,
    users: u32,
    logged_us_fused: Option<Micros>,
    logged_us_unfused: Option<Micros>,
    incremental: Option<bool>,
    total_us_fused: Option<Micros>,
    total_us_unfused: Option<Micros>,
    priority_us: Option<Micros>,
}

fn numbered(compilation: &Compilation) -> impl Iterator<Item = (&Replay, &Step, Time)> {
    compilation
        .replay()
        .into_iter()
        .flat_map(|replay| replay.log.steps.iter().zip(1..).map(move |(logged, step)| (replay, logged, step)))
}

fn step_row<'a>((replay, logged, step): (&'a Replay, &Step, Time)) -> StepRow<'a> {
    let (text, program) = (|sym| Some(&replay.log.strings[sym]), &replay.program);
    let row = StepRow {
        step,
        round: replay.round_of(step).map(|round| round + 1),
        round_kind: replay.round_at(step).map(|round| round.kind),
        computation: replay
            .effect(step)
            .producer()
            .map(|it| program.computation_name(program.computation_of(it))),
        producer: text(logged.producer()),
        priority_us: replay.price(step).map(|price| Micros(price.priority())),
        ..StepRow::default()
    };
    match *logged {
        Step::Fusion { fusion, consumer, .. } => {
            StepRow { kind: "fusion", consumer: text(consumer), fusion: text(fusion), ..row }
        }
        Step::Update { us_fused, us_unfused, .. } => {
            let [logged_us_fused, logged_us_unfused] =
                [us_fused, us_unfused].map(|time| Some(Micros(time.into())));
            StepRow { kind: "update_priority", logged_us_fused, logged_us_unfused, ..row }
        }
        Step::Ineligible { reason, .. } => {
            StepRow { kind: "producer_ineligible", reason: text(reason), ..row }
        }
        Step::Unknown => StepRow { kind: "unknown", producer: None, ..row },
    }
}

pub fn steps(compilation: &Compilation) -> impl Iterator<Item = StepRow<'_>> {
    numbered(compilation).map(step_row)
}

pub fn updates(compilation: &Compilation) -> impl Iterator<Item = UpdateRow<'_>> {
    numbered(compilation).filter_map(|(replay, logged, step)| {
        let (Step::Update { users, .. }, price) = (logged, replay.price(step)) else { return None };
        let StepRow { round, computation, producer, logged_us_fused, logged_us_unfused, priority_us, .. } =
            step_row((replay, logged, step));
        Some(UpdateRow {
            step,
            round,
            computation,
            producer,
            users: users.count,
            logged_us_fused,
            logged_us_unfused,
            incremental: price.map(|price| price.incremental),
            total_us_fused: price.map(|price| Micros(price.us_fused)),
            total_us_unfused: price.map(|price| Micros(price.us_unfused)),
            priority_us,
        })
    })
}
