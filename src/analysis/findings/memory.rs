//! Values that one kernel writes to memory and another reads back: what more fusion could still save.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiVec;

use super::{Repeat, Repeats};
use crate::analysis::verdict::Verdict;
use crate::compilation::{Compilation, Kernel, Output, Stage};
use crate::program::{Device, Kind, NodeId};

/// The bytes that are written to a kernel's outputs and read back from them.
#[derive(Clone, Copy, Default, Hash)]
pub struct RoundTrip {
    on_device: u64,
    pub on_host: u64,
}

impl RoundTrip {
    fn add(&mut self, bytes: u64, is_on_host: bool) {
        let total = if is_on_host { &mut self.on_host } else { &mut self.on_device };
        *total = total.saturating_add(bytes);
    }

    pub fn bytes(self) -> u64 {
        self.on_device.saturating_add(self.on_host)
    }

    /// `None` if a bandwidth that it needs isn't stated.
    pub fn micros(self, device: &Device) -> Option<f64> {
        let time = |bytes: u64, bandwidth: u64| match (bytes, bandwidth) {
            (0, _) => Some(0.0),
            (_, 0) => None,
            _ => Some(bytes as f64 / bandwidth as f64 * 1e6),
        };
        Some(time(self.on_device, device.memory_bandwidth)? + time(self.on_host, device.pcie_bandwidth)?)
    }
}

pub struct Intermediate<'a> {
    pub trip: RoundTrip,
    pub verdict: Verdict<'a>,
}

impl Repeat<Intermediate<'_>> {
    pub fn bytes(&self) -> u64 {
        self.finding.trip.bytes().saturating_mul(self.nodes.len() as u64)
    }

    pub fn micros(&self, device: &Device) -> Option<f64> {
        Some(self.finding.trip.micros(device)? * self.nodes.len() as f64)
    }
}

pub fn intermediates<'a>(compilation: &'a Compilation, stage: &Stage) -> Vec<Repeat<Intermediate<'a>>> {
    let (end, trips) = (compilation.end_of(stage.id()), round_trips(stage));
    let mut repeats = Repeats::new(compilation, end);
    for &Kernel { node, .. } in stage.kernels() {
        if let Some(trip) = trips[node] {
            let verdict = Verdict::of_node(compilation, end, node);
            repeats.add(node, (trip, verdict.cause()), Intermediate { trip, verdict });
        }
    }
    repeats.ranked(|repeat| repeat.bytes() as f64)
}

/// For each kernel that others read, directly or under another name, what that costs. An output that no kernel
/// reads is left out, since it has to be written however much is fused.
fn round_trips(stage: &Stage) -> TiVec<NodeId, Option<RoundTrip>> {
    let (timeline, program, kernels, outputs) =
        (stage.timeline(), stage.program(), stage.kernels(), outputs(stage));
    let mut trips: TiVec<NodeId, Option<RoundTrip>> = vec![None; outputs.len()].into();
    let mut read_parts: HashMap<NodeId, HashSet<Option<usize>>> = HashMap::default();
    for &(operand, bytes) in kernels.iter().flat_map(|kernel| &kernel.traffic.reads) {
        let Output { node, part } = outputs[operand];
        read_parts.entry(node).or_default().insert(part);
        let writer = timeline.holder(node, timeline.end());
        trips[writer].get_or_insert_default().add(bytes, program.shape(operand).is_on_host);
    }
    for Kernel { node: kernel, traffic } in kernels {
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
fn outputs(stage: &Stage) -> TiVec<NodeId, Output> {
    let (timeline, program, end) = (stage.timeline(), stage.program(), stage.timeline().end());
    let mut outputs: TiVec<NodeId, _> =
        program.instructions.keys().map(|node| Output { node, part: None }).collect();
    for node in stage.launched().order.iter().flat_map(|&computation| timeline.nodes(computation, end)) {
        let Some(&operand) = program.operands(node).first() else { continue };
        if timeline.is_fusion(node, end) {
            continue;
        }
        let (whole, index) = (outputs[operand], program.element_index(node));
        outputs[node] = match program.kind(node) {
            Kind::GetTupleElement if program.kind(whole.node) == Kind::Tuple => {
                let Some(&part) = index.and_then(|index| program.operands(whole.node).get(index)) else {
                    continue;
                };
                outputs[part]
            }
            Kind::GetTupleElement => Output { part: whole.part.or(index), ..whole },
            Kind::Bitcast => whole,
            _ if program.passes_through(node) => whole,
            _ => continue,
        };
    }
    outputs
}
