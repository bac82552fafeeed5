//! How an emitter would run a fusion: on how many threads, and whether their reads are coalesced.

use super::time::Gpu;
use super::work::{Work, elements};
use crate::program::NodeId;
use crate::replay::emitter::{Emitter, Extent};
use crate::replay::{Body, Replay, Source};

/// The threads of a block, for all but the reduction emitters.
const BLOCK: f64 = 128.0;
/// How many elements each thread of a loop takes once there are more than the GPU has threads.
const UNROLLING: f64 = 4.0;
/// The side of the square that a block transposes, and the threads that share a row or a column of a reduction.
const WARP: f64 = 32.0;

#[derive(Clone, Copy)]
pub struct Launch {
    pub blocks: f64,
    pub threads_each: f64,
    /// A transpose of the minor dimension without the transpose emitter. XLA then takes no read to be coalesced.
    pub transpose: Option<NodeId>,
}

impl Launch {
    /// `parts` is the work of the nodes that the body is made of.
    pub fn of(replay: &Replay, gpu: &Gpu, body: &Body, parts: &[&Work]) -> Self {
        let (program, emitter) = (&replay.program, Emitter::of(replay, body));
        let operand =
            |node, index: usize| program.operands(node).get(index).map_or(1.0, |&it| elements(program, it));
        let as_loop = |size: f64| {
            let is_unrolled = size >= gpu.cores.count * gpu.cores.threads_each;
            ((if is_unrolled { size / UNROLLING } else { size }) / BLOCK, size.min(BLOCK))
        };
        // We don't know the tiles that XLA would pick, so we take them to fill the GPU and to read it well.
        let is_tiled = parts.iter().any(|part| part.is_tiled);
        let (blocks, threads_each) = match (emitter, body.outputs.first()) {
            _ if is_tiled => (gpu.cores.count * gpu.cores.threads_each / BLOCK, BLOCK),
            (Emitter::Reduction(reduction), _) => {
                let reads = parts.iter().flat_map(|part| part.reads.values());
                for_reduction(reduction.extent, reads.map(|read| read.element_bytes).fold(8.0, f64::min))
            }
            (Emitter::Transpose(hero), _) => (elements(program, hero) / (WARP * WARP), BLOCK),
            (Emitter::Scatter(hero), _) => as_loop(operand(hero, 2)),
            (Emitter::Concatenate(hero), _) => {
                as_loop(program.operands(hero).iter().map(|&it| elements(program, it)).fold(1.0, f64::max))
            }
            (Emitter::Loop, Some(&Source::Member(index))) => match body.members[index as usize].instruction {
                root if program.opcode(root) == "dynamic-update-slice" => as_loop(operand(root, 1)),
                root => as_loop(elements(program, root)),
            },
            (Emitter::Loop, _) => as_loop(1.0),
        };
        let transpose = match emitter {
            Emitter::Transpose(_) => None,
            _ if is_tiled => None,
            _ => parts.iter().find_map(|part| part.transpose),
        };
        Self { blocks: blocks.ceil().max(1.0), threads_each: threads_each.max(1.0), transpose }
    }
}

/// The blocks, and the threads of each. `narrowest` is the bytes of the narrowest element that is read.
fn for_reduction(extent: Extent, narrowest: f64) -> (f64, f64) {
    match extent {
        Extent::Rows { rows, length } => {
            // A thread takes 16 elements of a row, and a block takes as many rows as fit into 256 threads.
            let (rows, length) = (rows as f64, length as f64);
            let a_row = ((length / 16.0 / WARP).ceil() * WARP).min(length).clamp(1.0, WARP * WARP);
            let rows_a_block = (256.0 / a_row).floor().min(rows).max(1.0);
            ((rows / rows_a_block).ceil() * (length / 16.0 / a_row).ceil(), a_row * rows_a_block)
        }
        Extent::Columns { groups, columns } => {
            // A thread reads up to eight bytes of neighbouring columns at once.
            let columns = columns as f64;
            let fits =
                |&width: &f64| width * narrowest <= 8.0 && columns % width == 0.0 && columns >= width * WARP;
            let width = [4.0, 2.0].into_iter().find(fits).unwrap_or(1.0);
            (groups as f64 * (columns / width / WARP).ceil(), WARP * WARP)
        }
    }
}
