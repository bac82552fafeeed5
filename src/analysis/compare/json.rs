//! A comparison as `fusionscope diff --json` prints it. The fields are documented in `docs/compare.md`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::difference::Difference;
use super::sections::device_differences;
use super::side::{Both, Side};
use super::{Change, Comparison};
use crate::analysis::Value;
use crate::analysis::why::Verdict;
use crate::program::NodeId;
use crate::replay::Timeline;

/// A comparison with names in place of ids. Scripts rely on its fields.
#[derive(Debug, Serialize)]
pub struct Report<'a> {
    module: Both<&'a str>,
    related: bool,
    matched: Both<Option<f32>>,
    kernels: Both<u64>,
    bytes: Both<u64>,
    fusions: Counts,
    first_decision: Option<Both<Option<Producer<'a>>>>,
    differing_decisions: usize,
    differences: Vec<Entry<'a>>,
    device: BTreeMap<&'a str, Both<Option<&'a str>>>,
}

#[derive(Debug, Serialize)]
struct Counts {
    same: usize,
    changed: usize,
    split: usize,
    merged: usize,
    only_a: usize,
    only_b: usize,
}

/// One side of the first decision that differs.
#[derive(Debug, Serialize)]
struct Producer<'a> {
    name: &'a str,
    opcode: &'a str,
    op_name: &'a str,
    verdict: &'static str,
    step: Option<u32>,
    reason: Option<&'a str>,
    us_fused: Option<Value>,
    us_unfused: Option<Value>,
    explanation: String,
}

#[derive(Debug, Serialize)]
struct Entry<'a> {
    change: Change,
    growth: i64,
    bytes: Both<u64>,
    ops: BTreeMap<&'a str, i32>,
    scope: Option<String>,
    source: Option<String>,
    occurrences: Vec<Both<Vec<&'a str>>>,
}

impl<'a> Report<'a> {
    /// `a` and `b` are the timelines that the comparison was made from.
    pub fn new(comparison: &'a Comparison, a: &'a Timeline, b: &'a Timeline) -> Self {
        let timelines = Both { a, b };
        let [same, changed, split, merged, only_a, only_b] = Change::ALL.map(|it| comparison.count(it));
        Self {
            module: Both::from_fn(|side| timelines[side].program.name.as_str()),
            related: comparison.is_related(),
            matched: comparison.shared_work,
            kernels: comparison.kernels,
            bytes: comparison.bytes,
            fusions: Counts { same, changed, split, merged, only_a, only_b },
            first_decision: comparison
                .decision
                .map(|it| Both::from_fn(|side| Some(Producer::new(timelines[side], it.producers[side]?)))),
            differing_decisions: comparison.decision.map_or(0, |decision| decision.count),
            differences: comparison.differences.iter().map(|it| Entry::new(it, timelines)).collect(),
            device: device_differences(timelines).into_iter().collect(),
        }
    }
}

impl<'a> Producer<'a> {
    fn new(timeline: &'a Timeline, node: NodeId) -> Self {
        let (program, verdict) = (&timeline.program, Verdict::of_node(timeline, node, timeline.end()));
        let step = verdict.step(timeline);
        let priced_at = match timeline.round_of(timeline.gone_at(node)) {
            Some(round) => timeline.rounds[round].priced_at,
            None => step,
        };
        let price = priced_at.and_then(|step| timeline.price(step));
        Self {
            name: timeline.name(node, timeline.end()),
            opcode: program.opcode(node),
            op_name: &program.strings[program.instructions[node].origin.op_name],
            verdict: verdict.key(),
            step,
            reason: verdict.reason(timeline),
            us_fused: price.map(|price| Value::micros(price.us_fused)),
            us_unfused: price.map(|price| Value::micros(price.us_unfused)),
            explanation: verdict.prose(timeline).to_string(),
        }
    }
}

impl<'a> Entry<'a> {
    fn new(difference: &'a Difference, timelines: Both<&'a Timeline>) -> Self {
        let names = |kernels: &Both<Vec<NodeId>>| {
            let name = |side: Side, node| timelines[side].name(node, timelines[side].end());
            Both::from_fn(|side| kernels[side].iter().map(|&node| name(side, node)).collect())
        };
        Self {
            change: difference.change,
            growth: difference.growth(),
            bytes: difference.bytes,
            ops: difference.ops.iter().map(|(name, more)| (name.as_str(), *more)).collect(),
            scope: difference.scope(timelines),
            source: difference.source(timelines),
            occurrences: difference.occurrences.iter().map(names).collect(),
        }
    }
}
