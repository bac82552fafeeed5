//! Values that one kernel writes to memory and another reads back: what more fusion could still save.

use typed_index_collections::TiVec;

use super::{Listing, Repeat, Row, fold_by_total, hash, likeness};
use crate::analysis::traffic::{self, Traffic};
use crate::analysis::why::{Outcome, Verdict};
use crate::analysis::{Cell, Prose};
use crate::program::{Kind, NodeId};
use crate::replay::Timeline;
use crate::units::{bytes, micros, plural, rounded};

pub fn intermediates(timeline: &Timeline, kernels: &[(NodeId, Traffic)]) -> Listing {
    let (end, read_back) = (timeline.end(), read_back(timeline, kernels));
    let mut values = kernels.iter().filter_map(|(node, traffic)| {
        let moved = traffic.written.saturating_add(read_back[*node]?);
        let verdict = Verdict::of_node(timeline, *node, end).brief(timeline);
        Some((*node, hash((likeness(timeline, *node, end), moved, verdict)), moved as f64))
    });
    let repeats = fold_by_total(&mut values);
    let bandwidth =
        timeline.log.device.as_ref().map(|device| device.memory_bandwidth as f64).filter(|&it| it > 0.0);
    let time = |bytes: f64| bandwidth.map(|bandwidth| bytes / bandwidth * 1e6);
    let row = |repeat: &Repeat| {
        let verdict = Verdict::of_node(timeline, repeat.first, end);
        let subject = repeat.subject(timeline, end);
        let text = match (verdict.outcome, verdict.step(timeline)) {
            (Outcome::NoLog, _) => subject,
            (_, Some(step)) => subject.text(" · ").step(verdict.brief(timeline), step),
            (_, None) => subject.text(" · ").text(verdict.label()),
        };
        let mut cells = vec![Cell::bytes(repeat.weight as u64)];
        cells.extend(
            time(repeat.weight).map(Cell::Micros).into_iter().chain([repeat.count(), Cell::Text(text)]),
        );
        let record = (repeat.record(timeline, end))
            .with("total_bytes", repeat.weight as u64)
            .with("total_us", time(repeat.weight))
            .with("verdict", verdict.key())
            .with("reason", verdict.reason(timeline))
            .with("step", verdict.step(timeline));
        Row { cells, record }
    };
    let total: f64 = repeats.iter().map(|repeat| repeat.weight).sum();
    let values = plural(repeats.iter().map(|repeat| repeat.nodes.len()).sum(), "value");
    let mut note =
        format!("Written by one kernel and read back by others: {values}, {}", bytes(total as u64));
    if let Some((time, bandwidth)) = time(total).zip(bandwidth) {
        note += &format!(", or {} at the GPU's {} GB/s", micros(time), rounded(bandwidth / 1e9));
    }
    Listing {
        key: "intermediates",
        title: "Still in memory",
        note: Prose::new(note).inferred().text(". A row totals its repeats."),
        columns: if bandwidth.is_some() {
            vec!["Bytes", "Time", "×", "Value"]
        } else {
            vec!["Bytes", "×", "Value"]
        },
        rows: repeats.iter().map(row).collect(),
    }
}

/// For each node that kernels read, directly or under another name, the bytes that they take.
fn read_back(timeline: &Timeline, kernels: &[(NodeId, Traffic)]) -> TiVec<NodeId, Option<u64>> {
    let writers = writers(timeline);
    let mut read: TiVec<NodeId, Option<u64>> = vec![None; writers.len()].into();
    for &(operand, bytes) in kernels.iter().flat_map(|(_, traffic)| &traffic.reads) {
        let total = read[writers[operand]].get_or_insert(0);
        *total = total.saturating_add(bytes);
    }
    read
}

/// For each node, the one whose memory it names. That is itself unless it is a bitcast or the like.
fn writers(timeline: &Timeline) -> TiVec<NodeId, NodeId> {
    let (program, end) = (&timeline.program, timeline.end());
    let mut writers: TiVec<NodeId, _> = program.instructions.keys().collect();
    let computations = traffic::launched_computations(program).into_iter();
    for node in computations.flat_map(|computation| timeline.nodes(computation, end)) {
        let Some(operand) = timeline.operands(node, end).next().filter(|_| !timeline.is_fusion(node, end))
        else {
            continue;
        };
        let whole = writers[operand];
        writers[node] = match program.instructions[node].kind {
            Kind::GetTupleElement if program.instructions[whole].kind == Kind::Tuple => {
                let part = program.element_index(node).and_then(|index| program.operands(whole).get(index));
                part.map_or(node, |&part| writers[timeline.holder(part, end)])
            }
            Kind::Bitcast | Kind::GetTupleElement => whole,
            _ if traffic::passes_through(program, node) => whole,
            _ => node,
        };
    }
    writers
}
