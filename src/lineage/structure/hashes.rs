//! Hashes of what surrounds each op.

use crate::lineage::structure::flow::{Flow, OpId};
use crate::lineage::structure::label::mix;

/// How many edges away [`surroundings`] looks.
pub const REACH: usize = 3;

/// For each op, an exact hash of all that it is computed from.
pub fn histories(flow: &Flow) -> Vec<u64> {
    let mut histories = Vec::with_capacity(flow.ops.len());
    for op in &flow.ops {
        histories
            .push(op.operands.iter().fold(op.label.exact, |all, &operand| mix(&[all, histories[operand]])));
    }
    histories
}

/// For each op, an exact hash of its history and of all that is computed from it.
pub fn futures(flow: &Flow, histories: &[u64]) -> Vec<u64> {
    let mut futures = histories.to_vec();
    for (id, op) in flow.ops.iter().enumerate().rev() {
        for (position, &operand) in op.operands.iter().enumerate() {
            futures[operand] = futures[operand].wrapping_add(mix(&[futures[id], position as u64]));
        }
    }
    futures
}

/// Hashes of the operations within one edge of an op, within two, and so on. Shapes and glue are left out.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub above: [u64; REACH],
    pub below: [u64; REACH],
}

pub fn surroundings(flow: &Flow) -> Vec<Surroundings> {
    let mut all = vec![Surroundings::default(); flow.ops.len()];
    let mut above: Vec<_> = flow.ops.iter().map(|op| op.label.outline).collect();
    let mut below = above.clone();
    for distance in 0..REACH {
        // A sum doesn't depend on the order, and compilers swap the operands of a product.
        let widen = |nearer: &[u64], id: OpId, neighbours: &[OpId]| {
            mix(&[nearer[id], neighbours.iter().fold(0, |sum: u64, &it| sum.wrapping_add(nearer[it]))])
        };
        for (id, op) in flow.ops.iter().enumerate() {
            all[id].above[distance] = widen(&above, id, &op.inputs);
            all[id].below[distance] = widen(&below, id, &op.users);
        }
        for (id, widened) in all.iter().enumerate() {
            (above[id], below[id]) = (widened.above[distance], widened.below[distance]);
        }
    }
    all
}
