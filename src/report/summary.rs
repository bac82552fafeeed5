//! A module's counts and end state, as `fusionscope summary` prints them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::files::partial_mark;
use super::json::Heading;
use super::verdict::abridged;
use super::{Block, Cell, Prose, Section, Table, describe, json, stage};
use crate::compilation::Compilation;
use crate::lists::{Arrange, Ordered};
use crate::program::{CompId, Log, NodeId, Runs, Step, StepCounts, Total};
use crate::replay::{Contradiction, Replay, RoundKind, Timeline};
use crate::units::{bytes, count};

/// The fields are documented in `docs/command-line.md`, and scripts rely on them.
#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    device: Option<&'a str>,
    instructions: usize,
    steps: StepCounts,
    rounds: RoundCounts,
    pub reasons: BTreeMap<&'a str, usize>,
    pub contradictions: &'a [Contradiction],
    /// What an importer found wrong with a file that still opens.
    pub problems: Vec<String>,
    fusions_after: usize,
    /// These three are of the last stage.
    kernels: usize,
    #[serde(serialize_with = "json::value")]
    launches: Total,
    allocated_bytes: Option<u64>,
    pub computations: Vec<EndState<'a>>,
    /// Whether the end state is XLA's module after the pass, if that is among the files.
    matches_xla: Option<bool>,
    pub differences: &'a [String],
}

#[derive(Debug, Default, PartialEq, Serialize)]
struct RoundCounts {
    top_of_queue: usize,
    bitcast: usize,
    multi_output: usize,
    unexplained: usize,
}

/// A computation after the pass.
#[derive(Debug, Serialize)]
pub struct EndState<'a> {
    pub name: &'a str,
    /// Whether the entry reaches it.
    pub live: bool,
    pub fusions: Vec<Fusion<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Fusion<'a> {
    pub name: String,
    pub ops: BTreeMap<&'a str, usize>,
}

impl<'a> Summary<'a> {
    pub fn of(compilation: &'a Compilation) -> Self {
        let (timeline, program) = (compilation.after_pass().timeline(), compilation.after_pass().program());
        let live = program.live_computations();
        let end_state = |id| EndState {
            name: program.computation_name(id),
            live: live[id],
            fusions: fusions(timeline, id),
        };
        Self {
            computations: program.outer_computations().into_iter().map(end_state).collect(),
            ..Self::counts(compilation)
        }
    }

    /// Everything but `computations`, which takes longest.
    pub fn counts(compilation: &'a Compilation) -> Self {
        let (first, after, replay) =
            (compilation.first().timeline(), compilation.after_pass().timeline(), compilation.replay());
        let (live, check) =
            (after.program.live_computations(), compilation.check.as_ref().map(|(_, check)| check));
        let last = compilation.last();
        let live_nodes = live.keys().filter(|&id| live[id]).flat_map(|id| after.nodes(id, after.end()));
        Self {
            heading: Heading::of(compilation),
            device: compilation.device().map(|device| device.title.as_str()),
            instructions: first.program.instructions.len(),
            steps: replay.map(|replay| replay.log.counts()).unwrap_or_default(),
            rounds: replay.map(RoundCounts::of).unwrap_or_default(),
            reasons: replay.map(|replay| reasons(&replay.log)).unwrap_or_default(),
            contradictions: replay.map_or(&[], |replay| &replay.contradictions),
            problems: partial_mark(compilation)
                .map(str::to_owned)
                .into_iter()
                .chain(describe::problems(first))
                .collect(),
            fusions_after: live_nodes.filter(|&node| after.is_fusion(node, after.end())).count(),
            kernels: last.kernel_nodes(last.timeline().end()).count(),
            launches: last.launches(),
            allocated_bytes: compilation.allocated.as_ref().map(|it| it.memory.allocated_bytes()),
            computations: Vec::new(),
            matches_xla: check.map(|check| check.differences.is_empty()),
            differences: check.map_or(&[], |check| &check.differences),
        }
    }

    /// The counts, for people to read.
    pub fn section(&self) -> Section {
        let parts = |parts: &[(usize, &str)]| {
            let named: Vec<_> = parts
                .iter()
                .filter(|part| part.0 > 0)
                .map(|&(n, what)| format!("{} {what}", count(n)))
                .collect();
            if named.is_empty() { "none".to_owned() } else { named.join(", ") }
        };
        let (steps, rounds) = (&self.steps, &self.rounds);
        let mut fields = Vec::from_iter(self.device.map(|device| ("GPU", device.to_owned())));
        fields.push(("Instructions", count(self.instructions)));
        if self.device.is_some() || *steps != StepCounts::default() {
            let steps = [
                (steps.fusion, "fused"),
                (steps.update_priority, "priced"),
                (steps.producer_ineligible, "refused"),
            ];
            let rounds = [
                (rounds.top_of_queue, "top of the queue"),
                (rounds.bitcast, "bitcast"),
                (rounds.multi_output, "multi-output"),
                (rounds.unexplained, "unexplained"),
            ];
            fields.extend([
                ("Steps", parts(&steps)),
                ("Rounds", parts(&rounds)),
                ("Fusions at the end", count(self.fusions_after)),
            ]);
        } else {
            fields.push(("Fusions", count(self.fusions_after)));
        }
        if self.kernels > 0 {
            let label = match self.heading.stage {
                "final" => "Final kernels",
                "after_pass" => "Kernels after the pass",
                _ => "Kernels",
            };
            let is_each_once = self.launches == Runs::ONCE.times(self.kernels as u64);
            let launches = if is_each_once {
                String::new()
            } else {
                format!(", in {} launches", stage::counted(self.launches))
            };
            fields.push((label, count(self.kernels) + &launches));
        }
        fields.extend(self.allocated_bytes.map(|size| ("Allocated", bytes(size))));
        if !self.contradictions.is_empty() {
            fields.push(("Steps that contradict the graph", count(self.contradictions.len())));
        }
        let fields = Block::fields(fields.into_iter().map(|(label, value)| (label, Prose::new(value))));
        Section::new(format!("{} · {}", self.heading.module, self.heading.file), vec![fields])
    }

    /// XLA's reasons, the commonest first, if it gave any.
    pub fn refusals(&self) -> Option<Block> {
        let mut reasons: Ordered<_, usize> = Ordered::default();
        for (reason, times) in &self.reasons {
            *reasons.entry(abridged(reason)).or_default() += times;
        }
        let mut reasons = Vec::from_iter(reasons);
        reasons.arrange_by_key(|&(_, times)| std::cmp::Reverse(times));
        let row = |(reason, times): (String, _)| vec![Cell::count(times), Cell::Text(Prose::new(reason))];
        Table::block(&["Logged", "XLA's reason for refusing"], reasons.into_iter().map(row).collect())
    }
}

impl RoundCounts {
    fn of(replay: &Replay) -> Self {
        let of_kind = |kind| replay.rounds.iter().filter(|round| round.kind == kind).count();
        Self {
            top_of_queue: of_kind(RoundKind::TopOfQueue),
            bitcast: of_kind(RoundKind::Bitcast),
            multi_output: of_kind(RoundKind::MultiOutput),
            unexplained: of_kind(RoundKind::Unexplained),
        }
    }
}

fn reasons(log: &Log) -> BTreeMap<&str, usize> {
    let mut counts = vec![0; log.strings.count()];
    for step in &log.steps {
        if let Step::Ineligible { reason, .. } = step {
            counts[reason.index()] += 1;
        }
    }
    log.strings
        .iter()
        .map(|(sym, text)| (text, counts[sym.index()]))
        .filter(|&(_, count)| count > 0)
        .collect()
}

fn fusions(timeline: &Timeline, computation: CompId) -> Vec<Fusion<'_>> {
    let end = timeline.end();
    let fusion = |node: NodeId| {
        let name = timeline.name(node, end);
        // No HLO name has a space, so this can't be taken for one of XLA's.
        let name =
            if timeline.is_unnamed_fusion(node, end) { format!("fusion of {name}") } else { name.to_owned() };
        Fusion { name, ops: timeline.ops(node, end) }
    };
    timeline.nodes(computation, end).filter(|&node| timeline.is_fusion(node, end)).map(fusion).collect()
}
