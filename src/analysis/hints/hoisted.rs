//! Broadcasts that are written out before a loop, though its kernels could make them for nothing.

use super::trace::definition;
use super::{SMALLEST_VALUE, Site, callers, is_loop, large, shape_of};
use crate::analysis::writers::writers;
use crate::compilation::{Output, Stage};
use crate::lists::Ordered;
use crate::program::NodeId;
use crate::replay::{rules, updated_buffers};

/// A broadcast has to make at least this many elements of each one.
const LEAST_GROWTH: u64 = 4;

pub fn sites(stage: &Stage) -> Vec<Site> {
    let (timeline, program) = (stage.timeline(), stage.program());
    // A broadcast has `None` once a reader turns up that needs it in memory.
    let mut found: Ordered<Output, Option<Site>> = Ordered::default();
    for kernel in stage.kernels().iter().filter(|kernel| callers(stage, kernel.node).next().is_some()) {
        for &(operand, bytes) in kernel.traffic.reads.iter().filter(|read| read.1 >= SMALLEST_VALUE) {
            let Some(output) = sole_writer(stage, operand) else { continue };
            let (shape, home) = (shape_of(program, output), program.computation_of(output.node));
            let outermost = callers(stage, kernel.node).find(|&it| program.computation_of(it) == home);
            let (Some(size), Some(outermost), Some(runs)) =
                (large(program, shape), outermost, stage.runs(output.node))
            else {
                continue;
            };
            if !is_loop(program, outermost) || !is_wide_broadcast(stage, output) {
                continue;
            }
            let node = timeline.holder(output.node, timeline.end());
            let new =
                Site { node, shape, reader: kernel.node, between: Some(outermost), bytes: runs.times(size) };
            let entry = found.entry(output).or_insert(Some(new));
            match entry {
                Some(site) if bytes == size && could_fuse(stage, kernel.node, operand) => {
                    site.bytes = site.bytes + kernel.runs.times(bytes);
                }
                _ => *entry = None,
            }
        }
    }
    found.into_values().flatten().collect()
}

/// The output that a node names in every trip. A loop's state has other writers after the first.
fn sole_writer(stage: &Stage, node: NodeId) -> Option<Output> {
    let all = writers(stage, node);
    let first = all.first()?.0;
    all.iter().all(|writer| writer.0 == first).then_some(first)
}

fn is_wide_broadcast(stage: &Stage, output: Output) -> bool {
    let (program, op) = (stage.program(), definition(stage.timeline(), output).node);
    let ("broadcast", &[operand]) = (program.opcode(op), program.operands(op)) else { return false };
    let sizes = program.shape(op).elements().zip(program.shape(operand).elements());
    sizes.is_some_and(|(all, distinct)| all / LEAST_GROWTH >= distinct)
}

/// Whether a kernel could take in a broadcast that stood next to it.
fn could_fuse(stage: &Stage, kernel: NodeId, operand: NodeId) -> bool {
    let (timeline, program, end) = (stage.timeline(), stage.program(), stage.timeline().end());
    (timeline.is_fusion(kernel, end) || rules::is_fusible(program, kernel))
        && !stage.only_copies(kernel, end)
        && !updated_buffers(program, &timeline.body(kernel, end)).contains(&operand)
}
