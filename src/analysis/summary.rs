//! A module's counts and end state, as `fusionscope summary` prints them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::why::abridged;
use super::{Block, Cell, Ordered, Prose, Section, Table, describe};
use crate::program::{CompId, NodeId, Step, StepCounts};
use crate::replay::{Contradiction, RoundKind, Timeline};
use crate::units::count;

/// What a result has to say of a log that is cut off.
pub const PARTIAL: &str = "The dump is cut off among its steps, so this is not the end of the pass.";

/// The fields are documented in `docs/command-line.md`, and scripts rely on them.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub module: &'a str,
    pub device: Option<&'a str>,
    pub instructions: usize,
    pub steps: StepCounts,
    pub rounds: RoundCounts,
    pub reasons: BTreeMap<&'a str, usize>,
    pub contradictions: &'a [Contradiction],
    /// What an importer found wrong with a file that still opens.
    pub problems: Vec<String>,
    pub fusions_after: usize,
    pub computations: Vec<EndState<'a>>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct RoundCounts {
    pub top_of_queue: usize,
    pub bitcast: usize,
    pub multi_output: usize,
    pub unexplained: usize,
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
    pub fn of(timeline: &'a Timeline) -> Self {
        let program = &timeline.program;
        let live = program.live_computations();
        let end_state = |id| EndState {
            name: program.computation_name(id),
            live: live[id],
            fusions: fusions(timeline, id),
        };
        Self {
            computations: program.outer_computations().into_iter().map(end_state).collect(),
            ..Self::counts(timeline)
        }
    }

    /// Everything but `computations`, which takes longest.
    pub fn counts(timeline: &'a Timeline) -> Self {
        let (program, log, end) = (&timeline.program, &timeline.log, timeline.end());
        let live = program.live_computations();
        let live_nodes = live.keys().filter(|&id| live[id]).flat_map(|id| timeline.nodes(id, end));
        Self {
            module: &program.name,
            device: log.device.as_ref().map(|device| device.title.as_str()),
            instructions: program.instructions.len(),
            steps: log.counts(),
            rounds: RoundCounts::of(timeline),
            reasons: reasons(timeline),
            contradictions: &timeline.contradictions,
            problems: log
                .is_partial
                .then(|| PARTIAL.to_owned())
                .into_iter()
                .chain(describe::problems(timeline))
                .collect(),
            fusions_after: live_nodes.filter(|&node| timeline.is_fusion(node, end)).count(),
            computations: Vec::new(),
        }
    }
}

impl Summary<'_> {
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
        if !self.contradictions.is_empty() {
            fields.push(("Steps that contradict the graph", count(self.contradictions.len())));
        }
        let fields = fields.into_iter().map(|(label, value)| (label.to_owned(), Prose::new(value)));
        Section::new(self.module, vec![Block::Fields(fields.collect())])
    }

    /// XLA's reasons, the commonest first, if it gave any.
    pub fn refusals(&self) -> Option<Block> {
        let mut reasons: Ordered<_, usize> = Ordered::default();
        self.reasons
            .iter()
            .for_each(|(reason, times)| *reasons.entry(abridged(reason)).or_default() += times);
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
        let row = |(reason, times): (String, _)| vec![Cell::count(times), Cell::Text(Prose::new(reason))];
        let rows: Vec<_> = reasons.into_iter().map(row).collect();
        (!rows.is_empty())
            .then(|| Block::Table(Table { columns: vec!["Logged", "XLA's reason for refusing"], rows }))
    }
}

impl RoundCounts {
    pub fn of(timeline: &Timeline) -> Self {
        let of_kind = |kind| timeline.rounds.iter().filter(|round| round.kind == kind).count();
        Self {
            top_of_queue: of_kind(RoundKind::TopOfQueue),
            bitcast: of_kind(RoundKind::Bitcast),
            multi_output: of_kind(RoundKind::MultiOutput),
            unexplained: of_kind(RoundKind::Unexplained),
        }
    }
}

fn reasons(timeline: &Timeline) -> BTreeMap<&str, usize> {
    let log = &timeline.log;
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
