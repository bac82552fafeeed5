//! Updates in place whose buffer has to be copied first, because its old value is read afterwards.

use foldhash::HashSet;

use super::trace::is_broadcast;
use super::{SMALLEST_VALUE, Site, large};
use crate::compilation::{Kernel, Stage};
use crate::program::{Kind, NodeId, Total};
use crate::replay::updated_buffers;

/// How many copies and bitcasts are followed back from an update, and how many of its descendants are looked at.
const LONGEST_CHAIN: usize = 8;
const MOST_DESCENDANTS: usize = 500;

pub fn sites(stage: &Stage) -> Vec<Site> {
    let (timeline, program, mut sites) = (stage.timeline(), stage.program(), Vec::new());
    for kernel in stage.kernels() {
        // An update in place writes less than its result.
        let size = program.shape(kernel.node).bytes.unwrap_or(0);
        if size >= SMALLEST_VALUE && kernel.traffic.written < size {
            let buffers = updated_buffers(program, &timeline.body(kernel.node, timeline.end()));
            sites.extend(buffers.into_iter().filter_map(|buffer| site(stage, kernel, buffer)));
        }
    }
    sites
}

fn site(stage: &Stage, update: &Kernel, buffer: NodeId) -> Option<Site> {
    let (timeline, program, end) = (stage.timeline(), stage.program(), stage.timeline().end());
    let shape = program.instructions[buffer].shape;
    let size = large(program, shape)?;
    // These all have the old value: the buffer, and what it is a copy or a bitcast of.
    let (mut old, mut source) = (vec![buffer], buffer);
    while old.len() < LONGEST_CHAIN && stage.only_copies(source, end) {
        source = timeline.operands(source, end).next()?;
        old.push(source);
    }
    // XLA makes a broadcast again instead of copying it, and has to copy an argument that is not donated in any case.
    let is_lent = match program.kind(source) {
        Kind::Parameter(number) => !program.aliases.iter().any(|alias| alias.parameter == number),
        kind => kind == Kind::Constant,
    };
    if is_lent || is_broadcast(timeline, source) {
        return None;
    }
    let copies: Vec<_> = old.iter().copied().filter(|&it| it != source && stage.is_kernel(it, end)).collect();
    if program.is_scheduled && copies.is_empty() {
        return None;
    }
    let reader = later_reader(stage, update.node, &old)?;
    let bytes: Total = update.runs.times(size.saturating_mul(2 * copies.len().max(1) as u64));
    Some(Site { node: update.node, shape, reader, between: copies.first().copied(), bytes })
}

/// A kernel that reads the old value and can't run before the update. That can be the update itself.
fn later_reader(stage: &Stage, update: NodeId, old: &[NodeId]) -> Option<NodeId> {
    let (timeline, end) = (stage.timeline(), stage.timeline().end());
    let mut readers = HashSet::default();
    for &value in old {
        for user in timeline.users(value, end).take(MOST_DESCENDANTS) {
            match stage.program().kind(user) {
                _ if old.contains(&user) || user == update && value == old[0] => {}
                Kind::Bitcast if !timeline.is_fusion(user, end) => {
                    readers.extend(timeline.users(user, end).take(MOST_DESCENDANTS))
                }
                _ => readers.extend([user]),
            }
        }
    }
    let (mut pending, mut seen) = (vec![update], HashSet::default());
    while !readers.is_empty() && seen.len() < MOST_DESCENDANTS {
        let node = pending.pop()?;
        if readers.contains(&node) && stage.is_kernel(node, end) {
            return Some(node);
        }
        pending.extend(timeline.users(node, end).take(MOST_DESCENDANTS).filter(|&user| seen.insert(user)));
    }
    None
}
