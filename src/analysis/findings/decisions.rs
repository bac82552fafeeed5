//! What XLA turned down: by a rule, or by its cost model.

use super::{Repeat, Repeats};
use crate::analysis::verdict::{Outcome, Verdict};
use crate::compilation::Compilation;
use crate::lists::{Ordered, ranked};
use crate::replay::{Price, Time};

/// The refusals with one reason, of producers with one opcode.
pub struct Refusals<'a> {
    pub reason: &'a str,
    pub opcode: Option<&'a str>,
    pub steps: usize,
    /// Those that are still their producer's verdict at the end.
    pub standing: usize,
    /// The first that stands, or else the first.
    pub example: Time,
}

/// The step and price by which a producer ends as not worth fusing.
pub struct NearMiss<'a> {
    pub step: Time,
    pub price: Price,
    pub verdict: Verdict<'a>,
}

pub fn refusals(compilation: &Compilation) -> Vec<Refusals<'_>> {
    let Some(replay) = compilation.replay() else { return Vec::new() };
    let (mut groups, end) = (Ordered::default(), compilation.end_of(replay.stage));
    for step in 1..=replay.end() {
        let Some(reason) = replay.reason(step) else { continue };
        let producer = replay.effect(step).producer();
        // A fusion made by the pass goes under its root, which says more than `fusion`.
        let opcode = producer.map(|producer| replay.program.opcode(producer));
        let group = groups.entry((reason, opcode)).or_insert(Refusals {
            reason,
            opcode,
            steps: 0,
            standing: 0,
            example: step,
        });
        group.steps += 1;
        if let Some(producer) = producer
            && replay.steps_as_producer(producer).last() == Some(&step)
            && let Verdict { outcome: Outcome::Refused { .. }, merged_into: None, .. } =
                Verdict::of_node(compilation, end, producer)
        {
            group.example = if group.standing == 0 { step } else { group.example };
            group.standing += 1;
        }
    }
    ranked(ranked(groups.into_values().collect(), |group| group.steps as f64), |group| group.standing as f64)
}

pub fn near_misses(compilation: &Compilation) -> Vec<Repeat<NearMiss<'_>>> {
    let Some(replay) = compilation.replay() else { return Vec::new() };
    let end = compilation.end_of(replay.stage);
    let mut repeats = Repeats::new(compilation, end);
    for node in compilation
        .first()
        .launched()
        .order
        .iter()
        .flat_map(|&computation| replay.nodes(computation, end.step))
    {
        if replay.steps_as_producer(node).last().is_some_and(|&last| replay.price(last).is_some())
            && let verdict @ Verdict {
                outcome: Outcome::NotWorthIt { step, price }, merged_into: None, ..
            } = Verdict::of_node(compilation, end, node)
        {
            repeats.add(
                node,
                [price.us_fused, price.us_unfused].map(|time| (time as f32).to_bits()),
                NearMiss { step, price, verdict },
            );
        }
    }
    // A price that is not a number goes last.
    repeats.ranked(|repeat| (repeat.finding.price.us_unfused / repeat.finding.price.us_fused).max(0.0))
}
