//! A comparison as `fusionscope diff --json` prints it. The fields are documented in `docs/compare.md`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::devices;
use crate::analysis::compare::{Change, Comparison, Difference};
use crate::analysis::verdict::Verdict;
use crate::compilation::Compilation;
use crate::lineage::{Both, Side};
use crate::program::{Certainty, NodeId};
use crate::replay::Timeline;
use crate::report::files::caveats;
use crate::report::json::Micros;
use crate::report::stage;

/// A comparison with names in place of ids. Scripts rely on its fields.
#[derive(Serialize)]
pub struct ComparisonJson<'a> {
    module: Both<&'a str>,
    file: Both<&'a str>,
    label: &'a Both<String>,
    partial: Both<bool>,
    caveats: Both<Vec<String>>,
    related: bool,
    matched: Both<Option<f32>>,
    stage: Both<&'static str>,
    kernels: Both<u64>,
    launches: Both<u64>,
    bytes: Both<u64>,
    runs_known: Both<bool>,
    allocated_bytes: Option<Both<u64>>,
    measured_us: Option<Both<Micros>>,
    fusions: Counts,
    first_decision: Option<Both<Option<Producer<'a>>>>,
    differing_decisions: usize,
    differences: Vec<Entry<'a>>,
    device: BTreeMap<&'a str, Both<Option<&'a str>>>,
}

#[derive(Serialize)]
struct Counts {
    same: usize,
    changed: usize,
    split: usize,
    merged: usize,
    only_a: usize,
    only_b: usize,
}

/// One side of the first decision that differs.
#[derive(Serialize)]
struct Producer<'a> {
    name: &'a str,
    opcode: &'a str,
    op_name: &'a str,
    verdict: &'static str,
    step: Option<u32>,
    reason: Option<&'a str>,
    us_fused: Option<Micros>,
    us_unfused: Option<Micros>,
    explanation: String,
}

#[derive(Serialize)]
struct Entry<'a> {
    change: Change,
    growth: i64,
    bytes: Both<u64>,
    launches: Both<u64>,
    measured_us: Option<Both<Micros>>,
    ops: BTreeMap<&'a str, i32>,
    scope: Option<String>,
    source: Option<String>,
    occurrences: Vec<Both<Vec<&'a str>>>,
}

impl<'a> ComparisonJson<'a> {
    pub fn new(comparison: &'a Comparison, sides: Both<&'a Compilation>) -> Self {
        let timelines = comparison.timelines(sides);
        let [same, changed, split, merged, only_a, only_b] = Change::ALL.map(|it| comparison.count(it));
        Self {
            module: Both::from_fn(|side| timelines[side].program.name.as_str()),
            file: Both::from_fn(|side| sides[side].file()),
            label: &comparison.labels,
            partial: Both::from_fn(|side| sides[side].is_partial()),
            caveats: Both::from_fn(|side| caveats(sides[side])),
            related: comparison.is_related(),
            matched: comparison.shared_work,
            kernels: comparison.kernels,
            stage: Both::from_fn(|side| stage::key(sides[side], sides[side].stage(comparison.stages[side]))),
            launches: comparison.launches.values(),
            bytes: comparison.bytes.values(),
            runs_known: Both::from_fn(|side| comparison.launches[side].certainty != Certainty::Unknown),
            allocated_bytes: comparison.allocated,
            measured_us: comparison.measured.map(micros),
            fusions: Counts { same, changed, split, merged, only_a, only_b },
            first_decision: comparison
                .decision
                .map(|it| Both::from_fn(|side| Some(Producer::new(sides[side], it.producers[side]?)))),
            differing_decisions: comparison.decision.map_or(0, |decision| decision.count),
            differences: comparison.differences.iter().map(|it| Entry::new(it, timelines)).collect(),
            device: devices::differences(sides).into_iter().collect(),
        }
    }
}

impl<'a> Producer<'a> {
    fn new(compilation: &'a Compilation, node: NodeId) -> Self {
        let (timeline, verdict) =
            (compilation.first().timeline(), Verdict::of_node(compilation, compilation.end_of_pass(), node));
        let (program, step, price) = (&timeline.program, verdict.step(), verdict.price());
        Self {
            name: timeline.name(node, timeline.end()),
            opcode: program.opcode(node),
            op_name: program.op_name(node),
            verdict: verdict.key(),
            step,
            reason: verdict.reason(),
            us_fused: price.map(|price| Micros(price.us_fused)),
            us_unfused: price.map(|price| Micros(price.us_unfused)),
            explanation: verdict.prose().to_string(),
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
            bytes: difference.bytes.values(),
            launches: difference.launches.values(),
            measured_us: difference.measured.map(micros),
            ops: difference.ops.iter().map(|(name, more)| (name.as_str(), *more)).collect(),
            scope: difference.scope(timelines).label(),
            source: difference.source(timelines),
            occurrences: difference.occurrences.iter().map(names).collect(),
        }
    }
}

fn micros(times: Both<f64>) -> Both<Micros> {
    Both::from_fn(|side| Micros(times[side]))
}
