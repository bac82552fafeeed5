//! Values that one kernel writes to memory and another reads back: what more fusion could still save.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiVec;

use super::{Listing, Repeat, Row, fold_by_total, hash, likeness};
use crate::analysis::traffic::{self, Output, Traffic};
use crate::analysis::why::{Outcome, Verdict};
use crate::analysis::{Cell, Prose};
use crate::program::{Device, Kind, NodeId};
use crate::replay::Timeline;
use crate::units::{bytes, micros, plural, rounded};

/// The bytes that are written to a kernel's outputs and read back from them.
#[derive(Clone, Copy, Default, Hash)]
struct RoundTrip {
    on_device: u64,
    on_host: u64,
}

impl RoundTrip {
    fn add(&mut self, bytes: u64, is_on_host: bool) {
        let total = if is_on_host { &mut self.on_host } else { &mut self.on_device };
        *total = total.saturating_add(bytes);
    }

    fn bytes(self) -> u64 {
        self.on_device.saturating_add(self.on_host)
    }

    /// `None` if a bandwidth that it needs isn't stated.
    fn micros(self, device: &Device) -> Option<f64> {
        let time = |bytes: u64, bandwidth: u64| match (bytes, bandwidth) {
            (0, _) => Some(0.0),
            (_, 0) => None,
            _ => Some(bytes as f64 / bandwidth as f64 * 1e6),
        };
        Some(time(self.on_device, device.memory_bandwidth)? + time(self.on_host, device.pcie_bandwidth)?)
    }
}

pub fn intermediates(timeline: &Timeline, kernels: &[(NodeId, Traffic)]) -> Listing {
    let (end, trips) = (timeline.end(), round_trips(timeline, kernels));
    let mut values = kernels.iter().filter_map(|&(node, _)| {
        let (trip, verdict) = (trips[node]?, Verdict::of_node(timeline, node, end).brief(timeline));
        Some((node, hash((likeness(timeline, node, end), trip, verdict)), trip.bytes() as f64))
    });
    let repeats = fold_by_total(&mut values);
    let device = timeline.log.device.as_ref().filter(|device| device.memory_bandwidth > 0);
    let time = |repeat: &Repeat| Some(trips[repeat.first]?.micros(device?)? * repeat.nodes.len() as f64);
    let row = |repeat: &Repeat| {
        let verdict = Verdict::of_node(timeline, repeat.first, end);
        let subject = repeat.subject(timeline, end);
        let text = match (verdict.outcome, verdict.step(timeline)) {
            (Outcome::NoLog, _) => subject,
            (_, Some(step)) => subject.text(" · ").step(verdict.brief(timeline), step),
            (_, None) => subject.text(" · ").text(verdict.label()),
        };
        let mut cells = vec![Cell::bytes(repeat.weight as u64)];
        if device.is_some() {
            cells.push(time(repeat).map_or(Cell::Empty, Cell::Micros));
        }
        cells.extend([repeat.count(), Cell::Text(text)]);
        let record = (repeat.record(timeline, end))
            .with("total_bytes", repeat.weight as u64)
            .with("total_us", time(repeat))
            .with("verdict", verdict.key())
            .with("reason", verdict.reason(timeline))
            .with("step", verdict.step(timeline));
        Row { cells, record }
    };
    let total: f64 = repeats.iter().map(|repeat| repeat.weight).sum();
    let values = plural(repeats.iter().map(|repeat| repeat.nodes.len()).sum(), "value");
    let mut note =
        format!("Written by one kernel and read back by others: {values}, {}", bytes(total as u64));
    if let Some((time, device)) = repeats.iter().map(time).sum::<Option<f64>>().zip(device) {
        let rate = |bandwidth: u64| rounded(bandwidth as f64 / 1e9);
        note += &format!(", or {} at the GPU's {} GB/s", micros(time), rate(device.memory_bandwidth));
        if trips.iter().flatten().any(|trip| trip.on_host > 0) {
            note += &format!(" and {} GB/s to host memory", rate(device.pcie_bandwidth));
        }
    }
    Listing {
        key: "intermediates",
        title: "Still in memory",
        note: Prose::new(note).inferred().text(". A row totals its repeats."),
        columns: if device.is_some() {
            vec!["Bytes", "Time", "×", "Value"]
        } else {
            vec!["Bytes", "×", "Value"]
        },
        rows: repeats.iter().map(row).collect(),
    }
}

/// For each kernel that others read, directly or under another name, what that costs. An output that no kernel
/// reads is left out, since it has to be written however much is fused.
fn round_trips(timeline: &Timeline, kernels: &[(NodeId, Traffic)]) -> TiVec<NodeId, Option<RoundTrip>> {
    let (program, outputs) = (&timeline.program, outputs(timeline));
    let mut trips: TiVec<NodeId, Option<RoundTrip>> = vec![None; outputs.len()].into();
    let mut read_parts: HashMap<NodeId, HashSet<Option<usize>>> = HashMap::default();
    for &(operand, bytes) in kernels.iter().flat_map(|(_, traffic)| &traffic.reads) {
        let Output { node, part } = outputs[operand];
        read_parts.entry(node).or_default().insert(part);
        let writer = timeline.holder(node, timeline.end());
        trips[writer].get_or_insert_default().add(bytes, program.shape(operand).is_on_host);
    }
    for (kernel, traffic) in kernels {
        let Some(trip) = &mut trips[*kernel] else { continue };
        for write in &traffic.writes {
            let Output { node, part } = write.output;
            let is_read =
                |parts: &HashSet<_>| part.is_none() || parts.contains(&part) || parts.contains(&None);
            if read_parts.get(&node).is_some_and(is_read) {
                trip.add(write.bytes, write.is_on_host);
            }
        }
    }
    trips
}

/// For each node, the output whose memory it names. That is its own unless it is a bitcast or the like.
fn outputs(timeline: &Timeline) -> TiVec<NodeId, Output> {
    let (program, end) = (&timeline.program, timeline.end());
    let mut outputs: TiVec<NodeId, _> =
        program.instructions.keys().map(|node| Output { node, part: None }).collect();
    let computations = traffic::launched_computations(program).into_iter();
    for node in computations.flat_map(|computation| timeline.nodes(computation, end)) {
        let Some(&operand) = program.operands(node).first().filter(|_| !timeline.is_fusion(node, end)) else {
            continue;
        };
        let (whole, index) = (outputs[operand], program.element_index(node));
        outputs[node] = match program.instructions[node].kind {
            Kind::GetTupleElement if program.instructions[whole.node].kind == Kind::Tuple => {
                let Some(&part) = index.and_then(|index| program.operands(whole.node).get(index)) else {
                    continue;
                };
                outputs[part]
            }
            Kind::GetTupleElement => Output { part: whole.part.or(index), ..whole },
            Kind::Bitcast => whole,
            _ if traffic::passes_through(program, node) => whole,
            _ => continue,
        };
    }
    outputs
}
