//! Values of the forward pass that wait in memory for the backward pass while the device holds the most.

use foldhash::HashMap;

use super::{Site, callers, large, shape_of};
use crate::analysis::writers::writers;
use crate::compilation::{Compilation, Output, Stage};
use crate::lists::Ordered;
use crate::program::{NodeId, Phase, Runs, Scope, Sym};

/// A value waits if this many times its size is moved before the backward pass reads it. The logits are read at once,
/// so computing them again would free nothing.
const LEAST_WAIT: u64 = 8;

/// What a kernel is part of. Of a kernel with members of several passes, the last one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pass {
    Neither,
    Forward,
    Backward,
    /// The backward pass of a function under `jax.checkpoint`, which reads only what the user chose to keep.
    Checkpointed,
}

pub fn sites(compilation: &Compilation) -> Vec<Site> {
    let (stage, program) = (compilation.last(), compilation.last().program());
    let Some(allocated) = compilation.allocated.as_deref() else { return Vec::new() };
    let Some((peak, _)) = allocated.peak_on_device() else { return Vec::new() };
    let sequence = allocated.memory.sequence.iter().enumerate();
    let moments: HashMap<_, _> =
        sequence.filter_map(|(moment, name)| Some((allocated.nodes[name.index()]?, moment))).collect();
    let mut moved_by = vec![0u64; allocated.memory.sequence.len()];
    // For each large value, the first kernel of the backward pass that reads it, and when.
    let mut readers: Ordered<Output, (usize, NodeId, Pass)> = Ordered::default();
    let mut passes = Passes { stage, of_names: HashMap::default() };
    for kernel in stage.kernels() {
        let Some(&own) = moments.get(&kernel.node) else { continue };
        moved_by[own] = kernel.moved().value;
        let pass = passes.of(kernel.node);
        if pass < Pass::Backward {
            continue;
        }
        let operands = kernel.traffic.reads.iter().map(|read| read.0);
        let operands =
            operands.filter(|&operand| large(program, program.instructions[operand].shape).is_some());
        for (output, _) in operands.flat_map(|operand| writers(stage, operand)) {
            let moment =
                moments.get(&holder_of_read(stage, kernel.node, output.node)).copied().unwrap_or(own);
            let first = readers.entry(output).or_insert((moment, kernel.node, pass));
            if moment < first.0 {
                (first.0, first.1) = (moment, kernel.node);
            }
            first.2 = first.2.max(pass);
        }
    }
    for moment in 1..moved_by.len() {
        moved_by[moment] = moved_by[moment].saturating_add(moved_by[moment - 1]);
    }
    let mut sites = Vec::new();
    for (output, (read, reader, pass)) in readers {
        let (node, shape) = (output.node, shape_of(program, output));
        let (Some(bytes), Some(&written)) = (large(program, shape), moments.get(&node)) else { continue };
        if pass == Pass::Backward
            && (written..=read).contains(&(peak as usize))
            && written < read
            && (moved_by[read - 1] - moved_by[written]) / LEAST_WAIT >= bytes
            && passes.of(node) == Pass::Forward
        {
            sites.push(Site { node, shape, reader, between: None, bytes: Runs::ONCE.times(bytes) });
        }
    }
    sites
}

/// What needs a value until it has run: its reader, or the outermost loop around that which the writer is not in.
fn holder_of_read(stage: &Stage, reader: NodeId, writer: NodeId) -> NodeId {
    let of_writer: Vec<_> = callers(stage, writer).collect();
    callers(stage, reader).take_while(|caller| !of_writer.contains(caller)).last().unwrap_or(reader)
}

struct Passes<'a> {
    stage: &'a Stage,
    /// Most op names are those of many members.
    of_names: HashMap<Sym, Pass>,
}

impl Passes<'_> {
    fn of(&mut self, kernel: NodeId) -> Pass {
        let (program, mut last) = (self.stage.program(), Pass::Neither);
        self.stage.timeline().for_each_member(kernel, 0, |member| {
            let name = program.instructions[member].origin.op_name;
            let pass = self.of_names.entry(name).or_insert_with(|| {
                match Scope::parse(&program.strings[name]).phase {
                    Phase::Plain => Pass::Neither,
                    Phase::Forward => Pass::Forward,
                    Phase::Backward if !program.strings[name].contains("/checkpoint/") => Pass::Backward,
                    Phase::Backward | Phase::Rematerialised => Pass::Checkpointed,
                }
            });
            last = last.max(*pass);
        });
        last
    }
}
