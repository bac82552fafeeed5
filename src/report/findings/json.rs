//! The findings for scripts. `docs/findings.md` lists the fields.

use serde::Serialize;

use super::{device, used_groups};
use crate::analysis::findings::Findings;
use crate::analysis::repeats::Repeat;
use crate::compilation::{Compilation, Group, GroupBy};
use crate::program::Certainty;
use crate::replay::Time;
use crate::report::json::{Heading, Micros, PlaceJson, stated};

#[derive(Serialize)]
pub struct FindingsJson<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    intermediates: Vec<Folded<'a, Intermediate<'a>>>,
    refusals: Vec<Refusals<'a>>,
    near_misses: Vec<Folded<'a, NearMiss>>,
    duplicated: Vec<Folded<'a, Duplicate>>,
    largest_fusions: Vec<Folded<'a, LargeFusion>>,
    computations: Vec<Computation<'a>>,
    scopes: Vec<Scope<'a>>,
    source_lines: Vec<SourceLine<'a>>,
}

/// The fields that all folded rows start with.
#[derive(Serialize)]
struct Folded<'a, T> {
    count: usize,
    name: &'a str,
    computation: &'a str,
    opcode: &'a str,
    shape: &'a str,
    op_name: Option<&'a str>,
    names: Vec<&'a str>,
    #[serde(flatten)]
    place: PlaceJson,
    runs: Option<u64>,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize)]
struct Intermediate<'a> {
    total_bytes: u64,
    weighs_unknown_runs: bool,
    total_us: Option<Micros>,
    verdict: &'static str,
    reason: Option<&'a str>,
    step: Option<Time>,
}

#[derive(Serialize)]
struct Refusals<'a> {
    count: Option<usize>,
    name: Option<&'a str>,
    opcode: Option<&'a str>,
    reason: &'a str,
    step: Time,
    logged: usize,
}

#[derive(Serialize)]
struct NearMiss {
    step: Time,
    priority_us: Micros,
    total_us_fused: Micros,
    total_us_unfused: Micros,
}

#[derive(Serialize)]
struct Duplicate {
    kernels: usize,
}

#[derive(Serialize)]
struct LargeFusion {
    members: usize,
    bytes_read: u64,
    bytes_written: u64,
}

#[derive(Serialize)]
struct Computation<'a> {
    computation: &'a str,
    kernels_before: Option<usize>,
    kernels_after: usize,
    kernels_final: Option<usize>,
    runs: Option<u64>,
    saved_us: Option<Micros>,
}

#[derive(Serialize)]
struct Scope<'a> {
    scope: &'a str,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize)]
struct SourceLine<'a> {
    file: &'a str,
    line: Option<u32>,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize)]
struct Totals {
    instructions: usize,
    kernels_after: usize,
    total_bytes: u64,
    weighs_unknown_runs: bool,
}

fn folded<'a, F, T>(
    compilation: &'a Compilation,
    repeats: &[Repeat<F>],
    rest: impl Fn(&Repeat<F>) -> T,
) -> Vec<Folded<'a, T>> {
    let row = |repeat: &Repeat<F>| {
        let (timeline, first, time) =
            (compilation.stage(repeat.cursor.stage).timeline(), repeat.nodes[0], repeat.cursor.step);
        let program = &timeline.program;
        Folded {
            count: repeat.nodes.len(),
            name: timeline.name(first, time),
            computation: program.computation_name(program.computation_of(first)),
            opcode: timeline.opcode(first, time),
            shape: program.shape_text(first),
            op_name: stated(program.op_name(first)),
            names: repeat.nodes.iter().map(|&node| timeline.name(node, time)).collect(),
            place: PlaceJson::of(&repeat.place),
            runs: repeat.runs.known(),
            rest: rest(repeat),
        }
    };
    repeats.iter().map(row).collect()
}

impl<'a> FindingsJson<'a> {
    pub fn of(compilation: &'a Compilation) -> Self {
        let (findings, replay) = (Findings::of(compilation), compilation.replay());
        let refusals = findings.refusals.iter().map(|group| {
            let name = replay.and_then(|replay| {
                Some(replay.name(replay.effect(group.example).producer()?, group.example))
            });
            let count = name.map(|_| group.standing);
            Refusals {
                count,
                name,
                opcode: group.opcode,
                reason: group.reason,
                step: group.example,
                logged: group.steps,
            }
        });
        let runs = |computation: crate::program::CompId| compilation.first().launched().runs[computation];
        let computations = findings.computations.iter().map(|total| Computation {
            computation: compilation.first().program().computation_name(total.computation),
            kernels_before: compilation.has_pass().then_some(total.kernels_before),
            kernels_after: total.kernels_after,
            kernels_final: compilation.final_stage().map(|_| total.kernels_final),
            runs: runs(total.computation).and_then(|runs| runs.known()),
            saved_us: replay
                .map(|_| Micros(total.saved * runs(total.computation).map_or(0, |runs| runs.weight) as f64)),
        });
        let totals = |it: &Group| Totals {
            instructions: it.instructions,
            kernels_after: it.kernels_after,
            total_bytes: it.bytes_after.value,
            weighs_unknown_runs: it.bytes_after.certainty == Certainty::Unknown,
        };
        let source_line = |group: &'a Group| match &group.position {
            Some((file, line)) => SourceLine { file, line: Some(*line), totals: totals(group) },
            None => SourceLine { file: &group.label, line: None, totals: totals(group) },
        };
        Self {
            heading: Heading::of(compilation),
            intermediates: folded(compilation, &findings.intermediates, |repeat| Intermediate {
                total_bytes: repeat.bytes().value,
                weighs_unknown_runs: repeat.bytes().certainty == Certainty::Unknown,
                total_us: device(compilation).and_then(|device| repeat.micros(device)).map(Micros),
                verdict: repeat.finding.verdict.key(),
                reason: repeat.finding.verdict.reason(),
                step: repeat.finding.verdict.step(),
            }),
            refusals: refusals.collect(),
            near_misses: folded(compilation, &findings.near_misses, |Repeat { finding, .. }| NearMiss {
                step: finding.step,
                priority_us: Micros(finding.price.priority()),
                total_us_fused: Micros(finding.price.us_fused),
                total_us_unfused: Micros(finding.price.us_unfused),
            }),
            duplicated: folded(compilation, &findings.duplicated, |repeat| Duplicate {
                kernels: repeat.finding.kernels,
            }),
            largest_fusions: folded(compilation, &findings.largest_fusions, |Repeat { finding, .. }| {
                LargeFusion {
                    members: finding.members,
                    bytes_read: finding.kernel.traffic.read(),
                    bytes_written: finding.kernel.traffic.written,
                }
            }),
            computations: computations.collect(),
            scopes: used_groups(findings.stage, GroupBy::Scope)
                .map(|it| Scope { scope: &it.label, totals: totals(it) })
                .collect(),
            source_lines: used_groups(findings.stage, GroupBy::SourceLine).map(source_line).collect(),
        }
    }
}
