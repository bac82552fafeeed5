//! How many bytes a kernel moves. All of it is inferred from shapes.
//!
//! - A kernel reads each operand at most once, and of a sliced or gathered one only the part that it takes.
//! - A `dynamic-update-slice` or `scatter` that ends a kernel works in place, and moves only the update.
//! - A multi-output fusion writes every output. A library call's scratch buffer doesn't count.
//! - Caches are ignored, and a size that isn't known counts as 0.

mod reads;

use crate::program::{Family, NodeId, Program, Shape, ShapeKind};
use crate::replay::{Body, Source, Time, Timeline};

/// What one run of a kernel moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traffic {
    /// The bytes that it takes from each operand, in no order. An extra output of a multi-output fusion goes under
    /// the node that it was.
    pub reads: Vec<(NodeId, u64)>,
    pub writes: Vec<Write>,
    /// The bytes of all the writes.
    pub written: u64,
}

/// A node's result, or one part of it. An extra output of a multi-output fusion is the result of the node that it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub node: NodeId,
    pub part: Option<usize>,
}

/// What a kernel writes to one of its outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Write {
    pub output: Output,
    pub bytes: u64,
    pub is_on_host: bool,
}

impl Traffic {
    pub(super) fn of(timeline: &Timeline, node: NodeId, time: Time) -> Self {
        let (program, body) = (&timeline.program, timeline.body(node, time));
        let writes = writes(program, node, &body);
        Self { reads: reads::reads(program, &body), written: total(writes.iter().map(|it| it.bytes)), writes }
    }

    pub fn read(&self) -> u64 {
        total(self.reads.iter().map(|&(_, bytes)| bytes))
    }

    /// Read and written together.
    pub fn moved(&self) -> u64 {
        self.read().saturating_add(self.written)
    }
}

fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

fn size(program: &Program, node: NodeId) -> u64 {
    program.shape(node).bytes.unwrap_or(0)
}

/// The index of the member that computes an output, looking through bitcasts.
fn result(program: &Program, body: &Body, output: Source) -> Option<usize> {
    match body.behind_bitcasts(program, output) {
        Source::Member(index) => Some(index as usize),
        Source::Outside(..) => None,
    }
}

/// The opcode as the rules here know it: StableHLO's as HLO's, and an asynchronous op's as the plain one's.
fn rule_opcode(program: &Program, node: NodeId) -> &str {
    let opcode = program.opcode(node);
    match opcode.strip_prefix("stablehlo.").or_else(|| opcode.strip_prefix("mhlo.")) {
        Some("dynamic_slice") => "dynamic-slice",
        Some("dynamic_update_slice") => "dynamic-update-slice",
        Some(name) => name,
        None => opcode.strip_suffix("-start").unwrap_or(opcode),
    }
}

/// For an op that can work in place: how many of its first operands it updates, and the bytes of the updates.
fn update(program: &Program, node: NodeId) -> Option<(usize, u64)> {
    let operands = program.operands(node);
    let (targets, updates) = match rule_opcode(program, node) {
        "dynamic-update-slice" => (1, operands.get(1..2)?),
        "scatter" => (operands.len() / 2, operands.get(operands.len() / 2 + 1..)?),
        _ => return None,
    };
    Some((targets, total(updates.iter().map(|&it| size(program, it))).min(result_size(program, node))))
}

fn writes(program: &Program, node: NodeId, body: &Body) -> Vec<Write> {
    let own = body.outputs.len() - body.extra_outputs.len();
    let outputs = (0..own).map(|index| Output { node, part: (own > 1).then_some(index) });
    let outputs = outputs.chain(body.extra_outputs.iter().map(|&node| Output { node, part: None }));
    let mut writes = Vec::new();
    for (output, &source) in outputs.zip(&body.outputs) {
        let Some(index) = result(program, body, source) else { continue };
        let member = body.members[index].instruction;
        let Some(shape) = result_shape(program, member) else { continue };
        let write = |output, shape: &Shape| Write {
            output,
            bytes: shape.bytes.unwrap_or(0),
            is_on_host: shape.is_on_host,
        };
        match (update(program, member), &shape.kind) {
            (Some((_, bytes)), _) => writes.push(Write { bytes, ..write(output, shape) }),
            (None, ShapeKind::Tuple(parts)) => {
                // The body that describes a library call has no scratch buffer to begin with.
                let has_scratch = member == node && has_scratch(program, node);
                for (index, &part) in parts[..parts.len() - usize::from(has_scratch)].iter().enumerate() {
                    writes.push(write(
                        Output { part: output.part.or(Some(index)), ..output },
                        &program.shapes[part],
                    ));
                }
            }
            (None, _) => writes.push(write(output, shape)),
        }
    }
    writes
}

/// Whether the last result is a library call's workspace, which XLA appends as a vector of bytes.
fn has_scratch(program: &Program, node: NodeId) -> bool {
    let Some(ShapeKind::Tuple(parts)) = result_shape(program, node).map(|shape| &shape.kind) else {
        return false;
    };
    let [_, .., last] = parts[..] else { return false };
    let ShapeKind::Array { element, dimensions, .. } = &program.shapes[last].kind else { return false };
    program.family(node) == Family::Library
        && dimensions.len() == 1
        && matches!(&program.strings[*element], "s8" | "u8")
}

/// The shape of an op's result. An asynchronous start's own shape is `(operands, result, context…)`.
fn result_shape(program: &Program, node: NodeId) -> Option<&Shape> {
    let opcode = program.opcode(node);
    match &program.shape(node).kind {
        // `all-reduce-start` has only its result, and `copy-start` has it first.
        ShapeKind::Tuple(parts) if opcode.ends_with("-start") && opcode != "all-reduce-start" => {
            Some(&program.shapes[*parts.get(usize::from(opcode != "copy-start"))?])
        }
        _ => Some(program.shape(node)),
    }
}

fn result_size(program: &Program, node: NodeId) -> u64 {
    result_shape(program, node).and_then(|shape| shape.bytes).unwrap_or(0)
}
