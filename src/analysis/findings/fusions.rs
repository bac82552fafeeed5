//! The fusions that hold the most, and the instructions that the most fusions hold.

use super::{Repeat, Repeats};
use crate::compilation::{Compilation, Cursor, Kernel, Stage};
use crate::lists::Arrange;

/// An instruction of the first stage that several kernels each compute.
pub struct Duplicate {
    pub kernels: usize,
}

pub struct LargeFusion<'a> {
    pub kernel: &'a Kernel,
    pub members: usize,
}

pub fn duplicated(compilation: &Compilation, stage: &Stage) -> Vec<Repeat<Duplicate>> {
    let first = compilation.first().timeline();
    let mut copies = Vec::new();
    for node in compilation.first().kernel_nodes(first.end()) {
        let mut kernels = compilation.follow_all(node, first.stage, stage.id());
        // Within one stage, a producer that was copied and also kept counts as a member of the kernels that took it.
        kernels.retain(|&kernel| {
            stage.is_kernel(kernel, stage.timeline().end()) && (stage.id() != first.stage || kernel == node)
        });
        first.for_each_member(node, first.end(), |member| {
            if first.program.computes(member) {
                copies.extend(kernels.iter().map(|&kernel| (member, kernel)));
            }
        });
    }
    copies.arrange();
    copies.dedup();
    let mut repeats = Repeats::new(compilation, Cursor::default());
    for holders in copies.chunk_by(|a, b| a.0 == b.0).filter(|holders| holders.len() > 1) {
        repeats.add(holders[0].0, holders.len(), Duplicate { kernels: holders.len() });
    }
    repeats.ranked(|repeat| repeat.finding.kernels as f64)
}

pub fn largest<'a>(compilation: &'a Compilation, stage: &'a Stage) -> Vec<Repeat<LargeFusion<'a>>> {
    let (timeline, end) = (stage.timeline(), compilation.end_of(stage.id()));
    let mut repeats = Repeats::new(compilation, end);
    for kernel in stage.kernels().iter().filter(|kernel| timeline.is_fusion(kernel.node, end.step)) {
        let mut members = 0;
        timeline.for_each_member(kernel.node, end.step, |_| members += 1);
        repeats.add(kernel.node, kernel.traffic.moved(), LargeFusion { kernel, members });
    }
    repeats.ranked(|repeat| repeat.finding.members as f64)
}
