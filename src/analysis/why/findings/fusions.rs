//! The fusions that hold the most, and the instructions that the most fusions hold.

use typed_index_collections::TiVec;

use super::{Listing, Repeat, Row, fold_by_each, hash, likeness};
use crate::analysis::traffic::Traffic;
use crate::analysis::why::kernels::computes;
use crate::analysis::why::phrases::round_link;
use crate::analysis::{Cell, Prose, narrate};
use crate::program::NodeId;
use crate::replay::Timeline;

/// How many of a fusion's commonest ops its row names.
const NAMED_OPS: usize = 3;

pub fn duplicated(timeline: &Timeline, kernels: &[(NodeId, Traffic)]) -> Listing {
    let program = &timeline.program;
    // With the last kernel that was counted, since one kernel can hold several copies.
    let mut holders: TiVec<NodeId, (usize, Option<NodeId>)> =
        vec![(0, None); program.instructions.len()].into();
    for &(kernel, _) in kernels {
        timeline.for_each_member(kernel, timeline.end(), |member| {
            let (count, last) = &mut holders[member];
            *count += usize::from(last.replace(kernel) != Some(kernel));
        });
    }
    let repeated =
        holders.iter_enumerated().filter(|&(node, holders)| holders.0 > 1 && computes(program, node));
    let mut repeated =
        repeated.map(|(node, &(count, _))| (node, hash((likeness(timeline, node, 0), count)), count as f64));
    let row = |repeat: &Repeat| {
        let kernels = holders[repeat.first].0;
        let step = timeline.absorbers(repeat.first).map(|(_, copy)| copy.at).min();
        let mut text = repeat.subject(timeline, 0);
        if let Some(round) = step.and_then(|step| timeline.round_of(step)) {
            text = text.text(" · ").then(round_link(timeline, round));
        }
        let record = repeat.record(timeline, 0).with("kernels", kernels);
        Row { cells: vec![Cell::count(kernels), repeat.count(), Cell::Text(text)], record }
    };
    Listing {
        key: "duplicated",
        title: "Most duplicated",
        note: Prose::new(
            "Instructions that several kernels each compute for themselves. Constants, broadcasts and changes \
             of shape are left out.",
        ),
        columns: vec!["Kernels", "×", "Instruction"],
        rows: fold_by_each(&mut repeated).iter().map(row).collect(),
    }
}

pub fn largest(timeline: &Timeline, kernels: &[(NodeId, Traffic)]) -> Listing {
    let end = timeline.end();
    let mut fusions =
        kernels.iter().filter(|(node, _)| timeline.is_fusion(*node, end)).map(|(node, traffic)| {
            let mut members = 0.0;
            timeline.for_each_member(*node, end, |_| members += 1.0);
            (*node, hash((likeness(timeline, *node, end), traffic.moved())), members)
        });
    let row = |repeat: &Repeat| {
        let ops = timeline.ops(repeat.first, end);
        let members: usize = ops.values().sum();
        let text = repeat.subject(timeline, end).text(" · ").text(narrate::ops(ops, NAMED_OPS));
        let traffic = Traffic::of(timeline, repeat.first, end);
        let record = (repeat.record(timeline, end))
            .with("members", members)
            .with("bytes_read", traffic.read())
            .with("bytes_written", traffic.written);
        Row {
            cells: vec![Cell::count(members), Cell::bytes(traffic.moved()), repeat.count(), Cell::Text(text)],
            record,
        }
    };
    Listing {
        key: "largest_fusions",
        title: "Largest fusions",
        note: Prose::new("By members, with the bytes that one repeat reads and writes").inferred().text("."),
        columns: vec!["Members", "Bytes", "×", "Fusion"],
        rows: fold_by_each(&mut fusions).iter().map(row).collect(),
    }
}
