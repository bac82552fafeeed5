//! What findings, stories and totals all need to know about kernels and their members.

use crate::analysis::traffic::{self, Traffic};
use crate::program::{Family, NodeId, Program};
use crate::replay::Timeline;

/// The kernels of the end state, each with what it moves.
pub(super) fn at_end(timeline: &Timeline) -> Vec<(NodeId, Traffic)> {
    let end = timeline.end();
    traffic::kernels(timeline, end).map(|node| (node, Traffic::of(timeline, node, end))).collect()
}

/// Whether a copy of the instruction repeats any work. Constants, broadcasts and the like are only indexing.
pub(super) fn computes(program: &Program, node: NodeId) -> bool {
    !matches!(program.instructions[node].family, Family::Input | Family::Reshaping | Family::Other)
}

/// The items by falling key, with equal ones in their given order.
pub(super) fn ranked<T>(items: Vec<T>, key: impl Fn(&T) -> f64) -> Vec<T> {
    let order = falling_order(&items.iter().map(key).collect::<Vec<_>>());
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

/// Not generic, so that the page holds one copy of the sort.
fn falling_order(keys: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..keys.len()).collect();
    order.sort_unstable_by(|&a, &b| keys[b].total_cmp(&keys[a]).then(a.cmp(&b)));
    order
}
