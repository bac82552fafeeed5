//! Totals for each computation.

use typed_index_collections::TiVec;

use crate::compilation::{Compilation, Stage};
use crate::lists::ranked;
use crate::program::CompId;
use crate::replay::Time;

/// About a computation of the first stage.
#[derive(Clone, Default)]
pub struct ComputationTotal {
    pub computation: CompId,
    pub kernels_before: usize,
    pub kernels_after: usize,
    /// The sum of XLA's estimates for its rounds, in µs.
    pub saved: f64,
    /// The last step in it, if it has any.
    pub last_step: Option<Time>,
}

pub fn computations(compilation: &Compilation, stage: &Stage) -> Vec<ComputationTotal> {
    let (first, program) = (compilation.first(), compilation.first().program());
    let mut totals: TiVec<CompId, _> = program
        .computations
        .keys()
        .map(|computation| ComputationTotal { computation, ..ComputationTotal::default() })
        .collect();
    for node in first.kernel_nodes(0) {
        totals[program.computation_of(node)].kernels_before += 1;
    }
    for &computation in &stage.launched().order {
        if let Some(own) = compilation.follow_computation(computation, stage.id(), first.id()) {
            let (timeline, end) = (stage.timeline(), stage.timeline().end());
            totals[own].kernels_after +=
                timeline.nodes(computation, end).filter(|&node| stage.is_kernel(node, end)).count();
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
    ranked(ranked(totals.collect(), |total| total.kernels_after as f64), |total| total.saved)
}
