//! Attention that runs as a product, a softmax and another product, with the scores in memory between them.

use foldhash::{HashMap, HashSet};

use super::trace::{ancestors, is_broadcast, whole};
use super::{Site, large};
use crate::compilation::{Compilation, Kernel, Output, Stage};
use crate::formats::flops::flops;
use crate::program::{NodeId, Total};
use crate::replay::Timeline;

/// cuDNN's attention takes no wider heads.
const WIDEST_HEAD: u64 = 256;
/// How many instructions are looked at for the traffic of one set of scores.
const MOST_READERS: usize = 64;

const MOVES: [&str; 6] = ["convert", "copy", "transpose", "reshape", "slice", "pad"];
/// What normalises the weights. The gradient of a classifier's softmax has a sum here, and dropout has a select, which
/// the cure can't do.
const AFTER_EXPONENTIAL: [&str; 2] = ["divide", "multiply"];
/// What scales, biases and masks the scores. cuDNN's attention can't do more, such as capping them with `tanh`.
const BEFORE_EXPONENTIAL: [&str; 5] = ["subtract", "add", "multiply", "divide", "select"];

pub fn sites(compilation: &Compilation) -> Vec<Site> {
    let (stage, mut sites) = (compilation.last(), Vec::new());
    let (timeline, program) = (stage.timeline(), stage.program());
    if !is_for_gpu(compilation) {
        return sites;
    }
    let kernels: HashMap<_, _> = stage.kernels().iter().map(|kernel| (kernel.node, kernel)).collect();
    let mut seen = HashSet::default();
    for kernel in stage.kernels() {
        for &weights in kernel.products.iter().flat_map(|product| program.operands(product.0).iter().take(2))
        {
            let shape = program.instructions[weights].shape;
            let Some((first, exponential)) =
                large(program, shape).and_then(|_| softmax_of_product(timeline, weights))
            else {
                continue;
            };
            let [node, softmax] = [first, exponential].map(|op| timeline.representative(op, timeline.end()));
            if node != kernel.node
                && seen.insert(node)
                && let Some(bytes) = traffic(stage, &kernels, node, elements(timeline, exponential))
            {
                let shape = program.instructions[exponential].shape;
                sites.push(Site { node, shape, reader: kernel.node, between: Some(softmax), bytes });
            }
        }
    }
    sites
}

/// Without a dump, only the products tell.
fn is_for_gpu(compilation: &Compilation) -> bool {
    let (stage, program) = (compilation.last(), compilation.last().program());
    let tells = |kernel: &Kernel| {
        program.target(kernel.node).is_some_and(|target| target.starts_with("__cublas"))
            || program
                .attribute(kernel.node, "backend_config")
                .is_some_and(|config| config.contains("__triton"))
    };
    compilation.replay().is_some() || stage.kernels().iter().any(tells)
}

fn elements(timeline: &Timeline, node: NodeId) -> u64 {
    timeline.program.shapes[timeline.program.first_result(node)].elements().unwrap_or(0)
}

/// If a value is the softmax of a product of queries and keys: that product, and the softmax's exponential.
fn softmax_of_product(timeline: &Timeline, weights: NodeId) -> Option<(NodeId, NodeId)> {
    let program = &timeline.program;
    let behind = |start: NodeId, ops: &[&str]| {
        ancestors(timeline, whole(start), &|Output { node, .. }| {
            let is_followed = MOVES.iter().chain(ops).any(|&opcode| opcode == program.opcode(node));
            if is_followed { program.operands(node).iter().copied().map(whole).collect() } else { Vec::new() }
        })
    };
    // A softmax takes each row's maximum from it first.
    let is_softmax = |&op: &NodeId| {
        let ("exponential", &[shifted]) = (program.opcode(op), program.operands(op)) else { return false };
        behind(shifted, &[]).into_iter().any(|it| {
            matches!((program.opcode(it), program.operands(it)), ("subtract", &[_, most]) if behind(most, &[]).into_iter().any(|it| is_broadcast(timeline, it)))
        })
    };
    let exponential = behind(weights, &AFTER_EXPONENTIAL).into_iter().find(is_softmax)?;
    let is_scores = |&op: &NodeId| {
        let (Some(flops), scores) = (flops(program, op), elements(timeline, op)) else { return false };
        let mut inputs = program.operands(op).iter().take(2);
        scores >= elements(timeline, exponential).max(1)
            && flops / scores <= 2 * WIDEST_HEAD
            && inputs.all(|&input| elements(timeline, input) <= scores / 2)
    };
    let product =
        behind(program.operands(exponential)[0], &BEFORE_EXPONENTIAL).into_iter().find(is_scores)?;
    Some((product, exponential))
}

/// The writes and reads of the scores, and of the values as large that come from them before the next product.
/// `None` if the program returns one of those, which then has to be in memory.
fn traffic(stage: &Stage, kernels: &HashMap<NodeId, &Kernel>, first: NodeId, scores: u64) -> Option<Total> {
    let result = stage.program().entry.and_then(|entry| stage.program().computations[entry].root);
    let (timeline, end) = (stage.timeline(), stage.timeline().end());
    let (mut values, mut next, mut bytes) = (vec![first], 0, Total::default());
    while next < values.len().min(MOST_READERS) {
        let value = values[next];
        next += 1;
        if let Some(kernel) = kernels.get(&value) {
            // A kernel can write the row sums beside the weights.
            let writes = kernel.traffic.writes.iter().filter(|write| write.bytes >= scores);
            bytes = bytes + writes.map(|write| kernel.runs.times(write.bytes)).sum();
        }
        for user in timeline.users(value, end).take(MOST_READERS) {
            let kernel = kernels.get(&user);
            let is_array = stage.program().shape(value).elements().is_some();
            if Some(user) == result && kernel.is_none() && is_array {
                return None;
            }
            if let Some(kernel) = kernel {
                let read = kernel.traffic.reads.iter().find(|read| read.0 == value);
                bytes = bytes + kernel.runs.times(read.map_or(0, |read| read.1));
            }
            let is_as_large = stage.program().shape(user).bytes.is_some_and(|size| size >= scores);
            let hands_on =
                kernel.map_or(timeline.operands(user, end).nth(1).is_none(), |it| it.products.is_empty());
            if is_as_large && hands_on && !values.contains(&user) {
                values.push(user);
            }
        }
    }
    Some(bytes)
}
