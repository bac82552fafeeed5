//! What XLA's cost model counts for one kernel. Unlike our own `Traffic`, it counts an element each time that it is used.

use foldhash::{HashMap, HashSet};

use super::cycles::{cycles, window_elements};
use super::time::Gpu;
use crate::lists::Ordered;
use crate::program::{Kind, NodeId, Program};
use crate::replay::emitter::{dimension_list, size};
use crate::replay::{Body, Member, Source, rules};

/// The most sets of indices that are handed down in one body. XLA keeps its own fusions far below this.
const MOST_STARTS: usize = 200_000;

#[derive(Default)]
pub struct Work {
    pub reads: Ordered<NodeId, Read>,
    pub written: f64,
    /// The arithmetic of all but the concatenates.
    pub cycles: f64,
    pub concatenate_cycles: f64,
    /// The costliest.
    pub concatenate: Option<NodeId>,
    /// One that moves the minor dimension.
    pub transpose: Option<NodeId>,
    /// Elementwise ops hand their indices down, and any other op starts new ones at its operand. This is how often each
    /// element is needed at each such start.
    uses_at: HashMap<Source, f64>,
    root: Option<Source>,
    /// Triton computes a tile of each value once, however many ops use it.
    pub is_tiled: bool,
}

/// How a kernel reads an operand.
pub struct Read {
    pub size: f64,
    pub element_bytes: f64,
    /// How often each element is needed, on average.
    uses: f64,
    pub bytes: f64,
    /// An op that is no fusion reads the operand once for each time that it lists it.
    pub listings: f64,
    starts: HashSet<Source>,
}

impl Work {
    pub fn of(program: &Program, gpu: &Gpu, body: &Body, is_fusion: bool, is_tiled: bool) -> Option<Self> {
        let root = *body.outputs.first()?;
        let mut work = Self {
            is_tiled,
            root: Some(root),
            uses_at: HashMap::from_iter([(root, 1.0)]),
            ..Self::default()
        };
        let mut starts: Ordered<Source, HashSet<Source>> =
            body.outputs.iter().map(|&output| (output, HashSet::from_iter([root]))).collect();
        let (mut handed_down, mut costliest) = (0, 0.0);
        for (index, member) in body.members.iter().enumerate().rev() {
            let (source, node) = (Source::Member(index as u32), member.instruction);
            let own = starts.swap_remove(&source).unwrap_or_default();
            let (uses, is_output) = (work.sum(&own), body.outputs.contains(&source));
            handed_down += own.len() * member.operands.len();
            if handed_down > MOST_STARTS {
                return None;
            }
            for (position, &operand) in member.operands.iter().enumerate() {
                if rules::keeps_indices(program, node) {
                    starts.entry(operand).or_default().extend(&own);
                } else {
                    starts.entry(operand).or_default().insert(operand);
                    *work.uses_at.entry(operand).or_default() +=
                        uses * operand_uses(program, node, position, is_output);
                }
            }
            let cycles = uses * cycles(program, gpu, node);
            if program.opcode(node) == "concatenate" {
                work.concatenate_cycles += cycles;
                if cycles > costliest {
                    (work.concatenate, costliest) = (Some(node), cycles);
                }
            } else {
                work.cycles += cycles;
            }
            if spoils_coalescing(program, body, member) {
                work.transpose = Some(node);
            }
            if is_output {
                work.written += written(program, node, is_fusion);
            }
        }
        for (source, starts) in starts {
            let Source::Outside(operand, value) = source else { continue };
            let (size, uses) = (bytes(program, value), work.sum(&starts));
            let element_bytes = f64::from(program.shape(value).bits().unwrap_or(32).div_ceil(8).max(1));
            let read = Read { size, element_bytes, uses, bytes: size * uses, listings: 1.0, starts };
            work.reads.insert(operand, read);
        }
        if let ([member], false) = (&body.members[..], is_fusion) {
            work.adjust_for_lone(program, member.instruction);
        }
        Some(work)
    }

    /// XLA has rules of its own for an op that is in no fusion.
    fn adjust_for_lone(&mut self, program: &Program, node: NodeId) {
        for (operand, read) in &mut self.reads {
            if rules::is_elementwise(program, node) {
                read.listings = program.operands(node).iter().filter(|&it| it == operand).count() as f64;
            } else if program.kind(node) == Kind::Bitcast {
                read.bytes = 0.0;
            } else if rules::scattered_operand(program, node) == Some(*operand) {
                read.bytes = self.written;
            }
        }
    }

    fn sum<'a>(&self, starts: impl IntoIterator<Item = &'a Source>) -> f64 {
        let uses: f64 = starts.into_iter().map(|start| self.uses_at[start]).sum();
        if self.is_tiled { uses.min(1.0) } else { uses }
    }

    pub fn uses(&self, operand: NodeId) -> f64 {
        self.reads.get(&operand).map_or(0.0, |read| read.uses)
    }

    pub fn bytes(&self, operand: NodeId) -> f64 {
        self.reads.get(&operand).map_or(0.0, |read| read.bytes)
    }

    /// Whether an operand is read at the indices of the result.
    pub fn is_elementwise_in(&self, operand: NodeId) -> bool {
        self.reads.get(&operand).zip(self.root).is_some_and(|(read, root)| read.starts.contains(&root))
    }

    /// How often two operands are needed at the same indices.
    pub fn common_uses(&self, a: NodeId, b: NodeId) -> f64 {
        let both = self.reads.get(&a).zip(self.reads.get(&b));
        both.map_or(0.0, |(a, b)| self.sum(a.starts.intersection(&b.starts)))
    }
}

/// The elements of a result, or of the first of several.
pub fn elements(program: &Program, node: NodeId) -> f64 {
    program.shapes[program.first_result(node)].elements().unwrap_or(0) as f64
}

fn bytes(program: &Program, node: NodeId) -> f64 {
    program.shape(node).bytes.unwrap_or(0) as f64
}

/// How often an op needs each element of an operand to compute all of its own result.
fn operand_uses(program: &Program, node: NodeId, position: usize, is_output: bool) -> f64 {
    let (operands, own) = (program.operands(node), elements(program, node));
    let of = |position: usize| operands.get(position).map_or(1.0, |&it| elements(program, it).max(1.0));
    match (program.opcode(node), position) {
        ("broadcast" | "slice" | "dynamic-slice" | "gather", 0) => own / of(0),
        ("dynamic-update-slice", 0) if is_output => 0.0,
        ("dynamic-update-slice", 0) => (1.0 - of(1) / of(0)).max(0.0),
        ("reduce-window", 0) => own * window_elements(program, node) / of(0),
        ("reduce", _) if position >= operands.len() / 2 => own,
        _ => 1.0,
    }
}

fn written(program: &Program, output: NodeId, is_fusion: bool) -> f64 {
    match (program.opcode(output), program.operands(output), is_fusion) {
        ("dynamic-update-slice", &[_, update, ..], _) | ("scatter", &[_, _, update], false) => {
            bytes(program, update)
        }
        ("bitcast", _, false) => 0.0,
        _ => bytes(program, output),
    }
}

/// Whether a member transposes the minor dimension of anything but a broadcast or an iota.
fn spoils_coalescing<'a>(program: &Program, body: &'a Body, mut member: &'a Member) -> bool {
    let ("transpose", &[input]) = (program.opcode(member.instruction), program.operands(member.instruction))
    else {
        return false;
    };
    let mut axes = dimension_list(program, member.instruction);
    axes.retain(|&axis| size(program, input, axis) > 1);
    if axes.last() == axes.iter().max() {
        return false;
    }
    while let &[source] = &member.operands[..] {
        let Source::Member(index) = source else { return true };
        member = &body.members[index as usize];
        let node = member.instruction;
        if matches!(program.opcode(node), "broadcast" | "iota") {
            return false;
        }
        if program.kind(node) != Kind::Bitcast && !rules::is_elementwise(program, node) {
            break;
        }
    }
    true
}
