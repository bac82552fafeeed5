//! How much speaks for two ops being the same one. Only the weights' sizes beside each other matter.

use super::Matching;
use super::hashes::Surroundings;
use crate::lineage::structure::flow::{Op, OpId, Role};
use crate::lineage::structure::label::UNKNOWN;
use crate::lineage::{Both, Side};
use crate::program::Family;

/// The least score of a pair.
pub const ENOUGH: i32 = 7;
/// For two ops that are the same operand of a pair.
pub const SAME_POSITION: i32 = 2;

/// What a fact adds when both ops agree on it, and when they don't.
struct Weight(i32, i32);

const OPERATION: Weight = Weight(2, -1);
const ELEMENTS: Weight = Weight(3, -4);
const EXACT: Weight = Weight(2, 0);
const SCOPE: Weight = Weight(4, -2);
/// An op and its recomputed copy look alike, and the copy has more of its users.
const RECOMPUTATION: Weight = Weight(0, -8);
const LINE: Weight = Weight(1, 0);
const NAME: Weight = Weight(8, -2);
const PLACE: Weight = Weight(5, 0);

/// For a neighbour whose partner is the other op's neighbour: any, a literal, and one with no other such neighbour.
const SHARED: i32 = 4;
const SHARED_LITERAL: i32 = 1;
const SHARED_ALONE: i32 = 6;
/// For an input, and for a user, whose partner is not the other op's.
const STRAY_INPUT: i32 = -2;
const STRAY_USER: i32 = -1;
/// How many of a hub's neighbours are looked at.
const SAMPLE: usize = 8;

impl Weight {
    fn of(&self, a: u64, b: u64) -> i32 {
        if a == b { self.0 } else { self.1 }
    }

    fn if_known(&self, a: u64, b: u64) -> i32 {
        if a == UNKNOWN || b == UNKNOWN { 0 } else { self.of(a, b) }
    }
}

/// A matrix product may have become a library call. Any other op stays what it is.
pub fn may_pair(a: &Op, b: &Op) -> bool {
    a.role == b.role
        && (a.label.operation == b.label.operation
            || a.family == Family::Library && b.family == Family::Library)
}

pub fn score(matching: &Matching, surroundings: &Both<Vec<Surroundings>>, pair: Both<OpId>) -> i32 {
    let (a, b) = (&matching.op(Side::A, pair.a).label, &matching.op(Side::B, pair.b).label);
    let is_same_operation = a.operation == b.operation;
    // A library call takes the name stack of the last op that it absorbs.
    let scope = SCOPE.if_known(a.scope, b.scope).max(if is_same_operation { i32::MIN } else { 0 });
    let own = OPERATION.of(a.operation, b.operation)
        + ELEMENTS.of(a.elements, b.elements)
        + EXACT.of(a.exact, b.exact)
        + scope
        + RECOMPUTATION.if_known(a.recomputation, b.recomputation)
        + LINE.if_known(a.line, b.line)
        + NAME.if_known(a.name, b.name)
        + PLACE.if_known(a.place, b.place);
    own + likeness(matching, surroundings, pair) + support(matching, pair, is_same_operation)
}

/// A point for each distance up to which the same operations lie above the two ops, and likewise below.
fn likeness(matching: &Matching, surroundings: &Both<Vec<Surroundings>>, pair: Both<OpId>) -> i32 {
    let (a, b) = (&surroundings.a[pair.a], &surroundings.b[pair.b]);
    let op = matching.op(Side::A, pair.a);
    let points = |a: &[u64], b: &[u64], neighbours: &[OpId]| {
        if neighbours.is_empty() { 0 } else { a.iter().zip(b).filter(|(a, b)| a == b).count() as i32 }
    };
    points(&a.above, &b.above, &op.inputs) + points(&a.below, &b.below, &op.users)
}

/// What the neighbours that already have partners say. A library call has inputs that a product lacks.
fn support(matching: &Matching, pair: Both<OpId>, expects_same_inputs: bool) -> i32 {
    let mut twice_shared = 0;
    let mut strays = 0;
    for side in Side::BOTH {
        let (op, twin, other) =
            (matching.op(side, pair[side]), pair[side.other()], &matching.flows[side.other()]);
        for &input in op.inputs.iter().take(SAMPLE) {
            let Some(partner) = matching.partners[side][input] else { continue };
            let input = matching.op(side, input);
            match (other.feeds(partner, twin), input.role) {
                (true, Role::Literal) => twice_shared += SHARED_LITERAL,
                (true, _) => twice_shared += if input.users.len() == 1 { SHARED_ALONE } else { SHARED },
                (false, Role::Literal) => {}
                (false, _) => strays += if expects_same_inputs { STRAY_INPUT } else { 0 },
            }
        }
        for &user in op.users.iter().take(SAMPLE) {
            let Some(partner) = matching.partners[side][user] else { continue };
            match (other.feeds(twin, partner), matching.op(side, user).inputs.len()) {
                (true, 1) => twice_shared += SHARED_ALONE,
                (true, _) => twice_shared += SHARED,
                (false, _) => strays += STRAY_USER,
            }
        }
    }
    twice_shared / 2 + strays
}
