//! How much of each operand a kernel reads. What is needed of each value is handed from the outputs down.

use std::hash::{BuildHasher, Hash};

use super::{result, result_size, rule_opcode, size, update};
use crate::lists::Ordered;
use crate::program::{Family, NodeId, Program};
use crate::replay::{Body, Member, Source};

/// Past this many parts of one value, they are no longer told apart.
const MOST_PARTS: usize = 32;

/// What is needed of a value.
#[derive(Clone, Default)]
struct Need {
    is_whole: bool,
    /// Otherwise its parts, each with its share of the value. A part is known by a hash of the ops that cut it out,
    /// so that two copies of one slice ask for the same part.
    parts: Vec<(u64, f64)>,
}

impl Need {
    fn share(&self) -> f64 {
        if self.is_whole { 1.0 } else { self.parts.iter().map(|part| part.1).sum::<f64>().min(1.0) }
    }

    fn add(&mut self, part: u64, share: f64) {
        if self.is_whole || self.parts.iter().any(|known| known.0 == part) {
            return;
        }
        self.parts.push((part, share));
        if self.parts.len() > MOST_PARTS {
            self.parts = vec![(self.parts.iter().fold(0, |all, part| hash((all, part.0))), self.share())];
        }
    }
}

/// How an op reads one of its operands.
enum Access {
    /// At the positions that are needed of its own value.
    Alike,
    /// At other positions, of which there are this many for each that is needed, as shares of the two values.
    Moved(f64),
    Whole,
}

fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

pub fn reads(program: &Program, body: &Body) -> Vec<(NodeId, u64)> {
    let mut needs = vec![Need::default(); body.members.len()];
    let mut is_result = vec![false; body.members.len()];
    for index in body.outputs.iter().filter_map(|&output| result(program, body, output)) {
        (needs[index].is_whole, is_result[index]) = (true, true);
    }
    // Most kernels take no parts, and never ask for this.
    let mut cuts = None;
    let mut outside: Ordered<NodeId, Need> = Ordered::default();
    for (index, member) in body.members.iter().enumerate().rev() {
        let in_place = if is_result[index] { update(program, member.instruction) } else { None };
        let own = std::mem::take(&mut needs[index]);
        for (position, &source) in member.operands.iter().enumerate() {
            let need = match source {
                Source::Member(inner) => &mut needs[inner as usize],
                Source::Outside(_, value) => outside.entry(value).or_default(),
            };
            match access(program, member.instruction, position, in_place) {
                Access::Whole => need.is_whole |= own.share() > 0.0,
                Access::Alike | Access::Moved(1.0..) if own.is_whole => need.is_whole = true,
                Access::Alike => {
                    for &(part, share) in &own.parts {
                        need.add(part, share);
                    }
                }
                Access::Moved(ratio) => {
                    let cut = cuts.get_or_insert_with(|| cut_hashes(program, body))[index];
                    for &(part, share) in if own.is_whole { &[(0, 1.0)] } else { &own.parts[..] } {
                        need.add(hash((part, cut)), share * ratio);
                    }
                }
            }
        }
    }
    let bytes = |value, need: Need| (size(program, value) as f64 * need.share()).round() as u64;
    outside.into_iter().map(|(value, need)| (value, bytes(value, need))).collect()
}

/// `in_place` is the op's [`update`], if it ends the kernel.
fn access(program: &Program, node: NodeId, position: usize, in_place: Option<(usize, u64)>) -> Access {
    let part = |bytes: u64, whole: NodeId| Access::Moved(bytes as f64 / size(program, whole).max(1) as f64);
    match (rule_opcode(program, node), in_place, program.operands(node)) {
        ("scatter", Some((targets, bytes)), _) if position < targets => part(bytes, node),
        (_, Some((targets, _)), _) if position < targets => Access::Moved(0.0),
        ("slice" | "dynamic-slice" | "gather" | "get-tuple-element", _, &[whole, ..]) if position == 0 => {
            part(result_size(program, node), whole)
        }
        ("bitcast" | "reshape" | "transpose" | "reverse", ..) => Access::Moved(1.0),
        _ if program.family(node) == Family::Elementwise => Access::Alike,
        _ => Access::Whole,
    }
}

/// For each member, a hash of all that it is apart from its first operand. For a slice, that tells which part it takes.
fn cut_hashes(program: &Program, body: &Body) -> Vec<u64> {
    let (mut cuts, mut values) = (Vec::new(), Vec::new());
    for Member { instruction, operands, .. } in &body.members {
        let value = |operand: &Source| match *operand {
            Source::Member(index) => values[index as usize],
            Source::Outside(_, value) => hash(value),
        };
        let own = &program.instructions[*instruction];
        let start = hash((own.opcode, own.shape, own.literal, program.attributes(*instruction)));
        let cut = operands.iter().skip(1).fold(start, |sum, operand| hash((sum, value(operand))));
        cuts.push(cut);
        values.push(hash((cut, operands.first().map(value))));
    }
    cuts
}
