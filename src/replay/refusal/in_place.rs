//! XLA's checks of a user that updates a buffer in place, which must not overwrite what the producer has yet to read.

use super::InPlace;
use super::checks::{Answer, Pair};
use crate::program::{Kind, NodeId, Program};
use crate::replay::{Body, Member, Source, rules};

/// Whether an op reads other positions than it writes.
pub fn moves_elements(program: &Program, node: NodeId) -> bool {
    !matches!(program.kind(node), Kind::Bitcast | Kind::Constant) && !rules::is_elementwise(program, node)
}

/// The members that compute an output by updating an operand of the fusion, each with its index and that operand.
fn updates<'a>(program: &'a Program, body: &'a Body) -> impl Iterator<Item = (usize, NodeId)> {
    body.outputs.iter().filter_map(|&output| {
        let Source::Member(index) = body.behind_bitcasts(program, output) else { return None };
        let Member { instruction, operands, .. } = &body.members[index as usize];
        match (program.opcode(*instruction), body.behind_bitcasts(program, *operands.first()?)) {
            ("dynamic-update-slice" | "scatter", Source::Outside(buffer, _)) => {
                Some((index as usize, buffer))
            }
            _ => None,
        }
    })
}

/// The operands that a node updates in place.
pub fn buffers(program: &Program, body: &Body) -> Vec<NodeId> {
    updates(program, body).map(|(_, buffer)| buffer).collect()
}

/// Whether the producer's value reaches a member of the user that moves elements, apart from member `except`.
pub fn reaches_moving_op(pair: &Pair, except: Option<usize>) -> bool {
    let mut is_reached = Vec::new();
    for (index, member) in pair.user.body.members.iter().enumerate() {
        is_reached.push(member.operands.iter().any(|&operand| match operand {
            Source::Member(inner) => is_reached[inner as usize],
            Source::Outside(node, _) => node == pair.producer.node,
        }));
        if is_reached[index]
            && Some(index) != except
            && moves_elements(&pair.replay.program, member.instruction)
        {
            return true;
        }
    }
    false
}

pub fn fails(pair: &Pair, case: InPlace) -> Answer {
    let (program, producer, user) = (&pair.replay.program, pair.producer, pair.user);
    let Some((first, buffer)) = updates(program, &user.body).next() else { return Answer::No };
    // A fusion lists each operand once.
    let uses = user.body.members[first]
        .operands
        .iter()
        .filter(|it| matches!(it, Source::Outside(node, _) if *node == buffer));
    if user.body.members.len() == 1 && uses.count() > 1 {
        return Answer::yes_if(case == InPlace::BufferTwice);
    }
    let is_shared = |&(_, buffer): &_| buffer == producer.node || producer.operands.contains(&buffer);
    let Some((update, _)) = updates(program, &user.body).find(is_shared) else { return Answer::No };
    let slice_updates = user.moving_ops.iter().filter(|&&it| program.opcode(it) == "dynamic-update-slice");
    let failure = match (&producer.moving_ops[..], slice_updates.count()) {
        ([], _) if reaches_moving_op(pair, Some(update)) => InPlace::ReadInUser,
        ([], _) | ([_], 0) => return Answer::No,
        ([_, _, ..], _) => InPlace::SeveralOps,
        (_, 2..) => InPlace::SeveralUpdates,
        (&[op], _) if !matches!(program.opcode(op), "slice" | "dynamic-slice") => InPlace::OtherOp,
        // We don't compare the indices, which tell these two from each other and from success.
        _ => return Answer::maybe_if(matches!(case, InPlace::OtherPart | InPlace::SliceReadInUser)),
    };
    Answer::yes_if(failure == case)
}
