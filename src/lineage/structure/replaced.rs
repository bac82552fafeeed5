//! A library op does the work of many: a norm, a softmax, a matrix product with its bias and activation.

use super::Matching;
use crate::lineage::Side;
use crate::lineage::structure::flow::{OpId, Role};
use crate::lists::Arrange;
use crate::program::Family;

/// A larger stretch of ops without partners is a rewrite, and no library op's work.
const MOST_REPLACED: usize = 128;
/// How many of a library op's users are followed.
const MOST_USERS: usize = 16;

/// Gives ops of `side` their stand-ins.
pub fn find_stand_ins(matching: &mut Matching, side: Side) {
    let other = side.other();
    for library in 0..matching.partners[other].len() {
        let op = matching.op(other, library);
        let is_unpaired = matching.partners[other][library].is_none();
        let is_library = op.family == Family::Library || op.is_library && is_unpaired;
        if op.role != Role::Work || !(is_library || op.family == Family::Reduction && is_unpaired) {
            continue;
        }
        claim_added_operands(matching, side, library);
        let replaced = replaced_by(matching, side, library).unwrap_or_default();
        // Some compilers have a norm or softmax as one op. It stands for a reduction and the ops around that.
        if is_library || replaced.len() > 1 && replaced.iter().any(|&op| is_reduction(matching, side, op)) {
            for op in replaced {
                matching.stand_ins[side][op] = Some(library);
            }
        }
    }
    claim_stages(matching, side);
}

fn is_reduction(matching: &Matching, side: Side, op: OpId) -> bool {
    matching.op(side, op).family == Family::Reduction
}

fn is_open(matching: &Matching, side: Side, op: OpId) -> bool {
    matching.op(side, op).role == Role::Work && matching.counterpart(side, op).is_none()
}

/// Whether the other side hands this value to the library op.
fn is_input(matching: &Matching, side: Side, op: OpId, library: OpId) -> bool {
    matching.op(side, op).role != Role::Literal
        && matching.counterpart(side, op).is_some_and(|it| matching.flows[side.other()].feeds(it, library))
}

/// Follows a product through the ops that bring in what its partner has as extra operands: a bias, a residual.
fn claim_added_operands(matching: &mut Matching, side: Side, library: OpId) {
    let mut last = matching.partners[side.other()][library];
    while let Some(op) = last {
        last = matching.op(side, op).users.iter().take(MOST_USERS).copied().find(|&user| {
            let mut inputs = matching.op(side, user).inputs.iter().take(MOST_REPLACED);
            is_open(matching, side, user) && inputs.any(|&input| is_input(matching, side, input, library))
        });
        if let Some(user) = last {
            matching.stand_ins[side][user] = Some(library);
        }
    }
}

/// Compilers split a long reduction into stages. Only the last has a partner, which does the work of all.
fn claim_stages(matching: &mut Matching, side: Side) {
    for op in (0..matching.partners[side].len()).rev() {
        if let [next] = matching.op(side, op).users[..]
            && is_open(matching, side, op)
            && is_reduction(matching, side, op)
            && is_reduction(matching, side, next)
        {
            matching.stand_ins[side][op] = matching.counterpart(side, next);
        }
    }
}

/// The ops without partners that lie between the library op's users and its inputs, as `side` has them.
fn replaced_by(matching: &Matching, side: Side, library: OpId) -> Option<Vec<OpId>> {
    let (other, op) = (side.other(), matching.op(side.other(), library));
    let partner = |&op: &OpId| matching.partners[other][op];
    // A product that has a partner can only have gained what comes after it.
    let is_start =
        |op| partner(&library).map_or_else(|| is_input(matching, side, op, library), |it| it == op);

    // With a parameter that the other side lacks, it computes something else.
    if op
        .inputs
        .iter()
        .any(|input| matching.op(other, *input).role == Role::Parameter && partner(input).is_none())
    {
        return None;
    }

    let mut region = Vec::new();
    let mut pending = Vec::new();
    for user in op.users.iter().take(MOST_USERS).filter_map(partner) {
        pending.extend(matching.op(side, user).inputs.iter().take(MOST_REPLACED));
    }
    while let Some(next) = pending.pop() {
        if is_open(matching, side, next) && !region.contains(&next) {
            region.push(next);
            pending.extend(matching.op(side, next).inputs.iter().take(MOST_REPLACED));
        }
        if region.len() > MOST_REPLACED {
            return None;
        }
    }
    region.arrange();
    let mut replaced = Vec::new();
    for op in region {
        let mut inputs = matching.op(side, op).inputs.iter().take(MOST_REPLACED);
        if inputs.any(|input| {
            is_start(*input) || replaced.contains(input) || matching.stand_ins[side][*input] == Some(library)
        }) {
            replaced.push(op);
        }
    }
    Some(replaced)
}

/// Glue on a replaced op is replaced with it, unless it has found a partner.
pub fn extend_to_glue(matching: &mut Matching, side: Side) {
    for (id, op) in matching.flows[side].ops.iter().enumerate() {
        if matching.partners[side][id].is_none() {
            matching.stand_ins[side][id] = matching.stand_ins[side][op.source];
        }
    }
}
