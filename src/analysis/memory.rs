//! The buffers that are live at one moment of the schedule, and why each exists.

use super::repeats::{Repeat, Repeats};
use super::verdict::Verdict;
use super::writers::writers_of_part;
use crate::compilation::{Allocated, Compilation};
use crate::lists::ranked;
use crate::program::{AllocationKind, Buffer, Kind, LiveBuffer, NodeId, Program, ShapeId, ShapeKind};

pub struct Live<'a> {
    pub buffer: &'a Buffer,
    /// Those of its bytes that no other buffer of the list counts.
    pub bytes: u64,
    pub shape: ShapeId,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Argument {
        is_donated: bool,
    },
    Constant,
    /// A tuple's table of pointers.
    Tuple,
    /// What a loop carries from trip to trip, or a branch hands on.
    State,
    Computed(Verdict<'a>),
}

impl Allocated {
    /// The bytes that XLA allocates on the device.
    pub fn on_device(&self) -> u64 {
        self.memory
            .allocations
            .iter()
            .filter(|it| !it.is_on_host())
            .fold(0, |sum, it| sum.saturating_add(it.bytes))
    }

    /// The first moment at which the device holds the most, and those bytes.
    pub fn peak_on_device(&self) -> Option<(u32, u64)> {
        (0..)
            .zip(self.live_on_device.iter().copied())
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}

/// What is live on the device at a moment, with repeats folded, the largest first.
pub fn live_at(compilation: &Compilation, moment: u32) -> Vec<Repeat<Live<'_>>> {
    let Some(Allocated { memory, nodes, .. }) = compilation.allocated.as_deref() else { return Vec::new() };
    let (stage, mut repeats) = (compilation.last(), Repeats::new(compilation, compilation.end()));
    for LiveBuffer { buffer, bytes } in memory.live_at(moment) {
        let allocation = memory.allocations[buffer.allocation as usize];
        let (Some(mut node), false) = (nodes[buffer.instruction.index()], allocation.is_on_host()) else {
            continue;
        };
        let shape = part_of_shape(stage.program(), node, &buffer.index);
        let purpose = match stage.program().kind(node) {
            Kind::Parameter(_) if allocation.parameter.is_some() => {
                Purpose::Argument { is_donated: allocation.kind() == AllocationKind::Donated }
            }
            Kind::Constant => Purpose::Constant,
            _ if matches!(stage.program().shapes[shape].kind, ShapeKind::Tuple(_)) => Purpose::Tuple,
            Kind::Parameter(_) | Kind::Tuple | Kind::ControlFlow => {
                // XLA files it under the loop, but the kernel that writes it says what it is.
                let found = ranked(writers_of_part(stage, node, &buffer.index), |writer| writer.1);
                node = found.first().map_or(node, |writer| writer.0.node);
                Purpose::State
            }
            _ => Purpose::Computed(Verdict::of_output(compilation, node, buffer.bytes)),
        };
        let cause = if let Purpose::Computed(verdict) = purpose { Some(verdict.cause()) } else { None };
        repeats.add(
            node,
            (bytes, shape, allocation.kind() == AllocationKind::Donated, cause),
            Live { buffer, bytes, shape, purpose },
        );
    }
    repeats.ranked(|repeat| repeat.finding.bytes as f64 * repeat.nodes.len() as f64)
}

fn part_of_shape(program: &Program, node: NodeId, indices: &[u32]) -> ShapeId {
    let mut shape = program.instructions[node].shape;
    for &index in indices {
        if let ShapeKind::Tuple(parts) = &program.shapes[shape].kind {
            shape = parts.get(index as usize).copied().unwrap_or(shape);
        }
    }
    shape
}
