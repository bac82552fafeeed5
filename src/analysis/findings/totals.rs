//! Totals for each computation.

use typed_index_collections::TiVec;

use crate::compilation::Compilation;
use crate::lists::ranked;
use crate::program::CompId;
use crate::replay::Time;

/// About a computation of the first stage.
#[derive(Clone, Default)]
pub struct ComputationTotal {
    pub computation: CompId,
    pub kernels_before: usize,
    pub kernels_after: usize,
    pub kernels_final: usize,
    /// The sum of XLA's estimates for its rounds in µs, for one run of it.
    pub saved: f64,
    /// The last step in it, if it has any.
    pub last_step: Option<Time>,
}

pub fn computations(compilation: &Compilation) -> Vec<ComputationTotal> {
    let (first, program) = (compilation.first(), compilation.first().program());
    let mut totals: TiVec<CompId, _> = program
        .computations
        .keys()
        .map(|computation| ComputationTotal { computation, ..ComputationTotal::default() })
        .collect();
    for node in first.kernel_nodes(0) {
        totals[program.computation_of(node)].kernels_before += 1;
    }
    for stage in compilation.stages() {
        let (timeline, end) = (stage.timeline(), stage.timeline().end());
        for &computation in &stage.launched().order {
            // A later pass moves a kernel that is to run asynchronously into a computation of its own.
            let wrapper = timeline
                .caller(computation)
                .filter(|&caller| timeline.program.opcode(caller).ends_with("-start"));
            let home = match wrapper {
                Some(wrapper) if stage.id() != first.id() => timeline.program.computation_of(wrapper),
                _ => computation,
            };
            let Some(own) = compilation.follow_computation(home, stage.id(), first.id()) else { continue };
            let kernels = timeline.nodes(computation, end).filter(|&node| stage.is_kernel(node, end)).count();
            totals[own].kernels_after +=
                if stage.id() == compilation.after_pass().id() { kernels } else { 0 };
            totals[own].kernels_final += if timeline.program.is_scheduled { kernels } else { 0 };
        }
    }
    if let Some(replay) = first.replay() {
        for round in &replay.rounds {
            let saved = replay.round_price(round).map_or(0.0, |price| price.priority());
            totals[program.computation_of(round.producer)].saved += saved;
        }
        for visit in &replay.visits {
            totals[visit.computation].last_step = Some(visit.end);
        }
    }
    let totals = first
        .launched()
        .order
        .iter()
        .map(|&it| totals[it].clone())
        .filter(|it| it.kernels_before + it.kernels_after > 0);
    ranked(ranked(totals.collect(), |total| total.kernels_after as f64), |total| {
        total.saved * first.launched().runs[total.computation].map_or(0, |runs| runs.weight) as f64
    })
}
