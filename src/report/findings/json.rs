//! The findings for scripts. `docs/findings.md` lists the fields.

use serde::Serialize;

use super::{device, used_groups};
use crate::analysis::findings::Findings;
use crate::analysis::hints;
use crate::analysis::loss::Cause;
use crate::analysis::repeats::Repeat;
use crate::compilation::{Compilation, Group, GroupBy};
use crate::program::Certainty;
use crate::replay::Time;
use crate::report::json::{Heading, Micros, PlaceJson, stated};

#[derive(Serialize)]
pub struct FindingsJson<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    hints: Vec<Hint<'a>>,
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
struct Hint<'a> {
    kind: &'static str,
    count: usize,
    /// The name and the place are those of its largest value.
    name: &'a str,
    #[serde(flatten)]
    place: PlaceJson,
    total_bytes: u64,
    weighs_unknown_runs: bool,
    bytes_of: &'static str,
    text: String,
    advice: &'static str,
    code: &'static str,
    untested: Option<&'static str>,
    evidence: Vec<Folded<'a, Evidence>>,
}

#[derive(Serialize)]
struct Evidence {
    total_bytes: u64,
    text: String,
}

#[derive(Serialize)]
struct Intermediate<'a> {
    total_bytes: u64,
    weighs_unknown_runs: bool,
    total_us: Option<Micros>,
    verdict: &'static str,
    reason: Option<&'a str>,
    step: Option<Time>,
    inferred_cause: Option<&'static str>,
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
    inferred_cause: Option<&'static str>,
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

impl<'a> Hint<'a> {
    fn of(compilation: &'a Compilation, hint: &hints::Hint) -> Self {
        let evidence = folded(compilation, &hint.sites, |site| Evidence {
            total_bytes: site.bytes().value,
            text: hint.evidence(compilation, site).to_string(),
        });
        let words = hint.kind.words();
        Self {
            kind: words.key,
            count: evidence.iter().map(|site| site.count).sum(),
            name: evidence[0].name,
            place: PlaceJson::of(&hint.sites[0].place),
            total_bytes: hint.bytes().value,
            weighs_unknown_runs: hint.bytes().certainty == Certainty::Unknown,
            bytes_of: if hint.kind.saves_memory() { "memory" } else { "traffic" },
            text: hint.headline(compilation).to_string(),
            advice: words.advice,
            code: words.code,
            untested: words.untested,
            evidence,
        }
    }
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
            hints: findings.hints.iter().map(|hint| Hint::of(compilation, hint)).collect(),
            intermediates: folded(compilation, &findings.intermediates, |repeat| Intermediate {
                total_bytes: repeat.bytes().value,
                weighs_unknown_runs: repeat.bytes().certainty == Certainty::Unknown,
                total_us: device(compilation).and_then(|device| repeat.micros(device)).map(Micros),
                verdict: repeat.finding.verdict.key(),
                reason: repeat.finding.verdict.reason(),
                step: repeat.finding.verdict.step(),
                inferred_cause: repeat.finding.verdict.main_cause().map(Cause::key),
            }),
            refusals: refusals.collect(),
            near_misses: folded(compilation, &findings.near_misses, |Repeat { finding, .. }| NearMiss {
                step: finding.step,
                priority_us: Micros(finding.price.priority()),
                total_us_fused: Micros(finding.price.us_fused),
                total_us_unfused: Micros(finding.price.us_unfused),
                inferred_cause: finding.verdict.main_cause().map(Cause::key),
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
