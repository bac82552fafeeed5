//! Compares the inside of one of our fusions with that of XLA's.

use std::hash::{BuildHasher, Hash, Hasher};

use crate::program::NodeId;
use crate::replay::{Member, Source, Timeline};

/// How the two differ, in words. Each side is a node at the end of its timeline.
pub fn difference(sides: [(&Timeline, NodeId); 2]) -> Option<String> {
    let [ours, theirs] = sides.map(|(timeline, node)| digest(timeline, node));
    if ours == theirs {
        return None;
    }
    let [ours, theirs] = sides.map(|(timeline, node)| timeline.ops(node, timeline.end()));
    let opcodes = ours.keys().chain(theirs.keys().filter(|opcode| !ours.contains_key(*opcode)));
    let differing = opcodes.filter_map(|opcode| {
        let [ours, theirs] = [&ours, &theirs].map(|ops| ops.get(opcode).copied().unwrap_or(0));
        (ours != theirs).then(|| format!("{theirs} {opcode} in XLA's output, {ours} in the replay"))
    });
    Some(match differing.collect::<Vec<_>>().join("; ") {
        counts if counts.is_empty() => {
            "the opcodes agree, but not their shapes, constants or wiring".to_owned()
        }
        counts => counts,
    })
}

/// Sums a hash of each member and of all that it is computed from, since names and order differ between copies.
fn digest(timeline: &Timeline, fusion: NodeId) -> u64 {
    let program = &timeline.program;
    let mut hashes = Vec::new();
    for Member { instruction, operands, .. } in timeline.body(fusion, timeline.end()).members {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        (program.opcode(instruction), program.shape_text(instruction)).hash(&mut hasher);
        if program.is_scalar_constant(instruction) {
            program.strings[program.instructions[instruction].literal].hash(&mut hasher);
        }
        for operand in operands {
            hasher.write_u64(match operand {
                Source::Member(index) => hashes[index as usize],
                Source::Outside(..) => 0,
            });
        }
        hashes.push(hasher.finish());
    }
    hashes.into_iter().fold(0, u64::wrapping_add)
}
