//! Values that one kernel writes to memory and another reads back: what more fusion could still save.

use foldhash::{HashMap, HashSet};

use super::{Repeat, Repeats};
use crate::analysis::verdict::Verdict;
use crate::analysis::writers::writers;
use crate::compilation::{Compilation, Kernel, Output, Stage};
use crate::program::{Device, NodeId, Total};

/// The bytes that are written to a kernel's outputs and read back from them, in one run of the program.
#[derive(Clone, Copy, Default, Hash)]
pub struct RoundTrip {
    pub on_device: Total,
    pub on_host: Total,
}

impl RoundTrip {
    fn add(&mut self, bytes: Total, is_on_host: bool) {
        let total = if is_on_host { &mut self.on_host } else { &mut self.on_device };
        *total = *total + bytes;
    }
}

pub struct Intermediate<'a> {
    pub trip: RoundTrip,
    pub verdict: Verdict<'a>,
}

impl Repeat<Intermediate<'_>> {
    pub fn bytes(&self) -> Total {
        self.for_all_nodes(self.finding.trip.on_device + self.finding.trip.on_host)
    }

    /// `None` if a bandwidth that it needs isn't stated.
    pub fn micros(&self, device: &Device) -> Option<f64> {
        let time = |bytes: Total, bandwidth: u64| match (bytes.value, bandwidth) {
            (0, _) => Some(0.0),
            (_, 0) => None,
            _ => Some(bytes.value as f64 / bandwidth as f64 * 1e6),
        };
        let RoundTrip { on_device, on_host } = self.finding.trip;
        Some(
            (time(on_device, device.memory_bandwidth)? + time(on_host, device.pcie_bandwidth)?)
                * self.nodes.len() as f64,
        )
    }
}

pub fn intermediates<'a>(compilation: &'a Compilation, stage: &Stage) -> Vec<Repeat<Intermediate<'a>>> {
    let (end, trips) = (compilation.end_of(stage.id()), round_trips(stage));
    let mut repeats = Repeats::new(compilation, end);
    for &Kernel { node, .. } in stage.kernels() {
        if let Some(&trip) = trips.get(&node) {
            let verdict = Verdict::of_node(compilation, end, node);
            repeats.add(node, (trip, verdict.cause()), Intermediate { trip, verdict });
        }
    }
    repeats.ranked(|repeat| repeat.bytes().value as f64)
}

/// For each kernel that others read, what that costs. An output that no kernel reads is left out, since it has to be
/// written however much is fused.
fn round_trips(stage: &Stage) -> HashMap<NodeId, RoundTrip> {
    let (timeline, program) = (stage.timeline(), stage.program());
    let (mut trips, mut read) = (HashMap::<_, RoundTrip>::default(), HashSet::default());
    for kernel in stage.kernels() {
        for &(operand, bytes) in kernel.traffic.reads.iter().filter(|read| read.1 > 0) {
            let all = kernel.runs.times(bytes);
            for (output, share) in writers(stage, operand) {
                read.insert(output);
                let bytes = Total { value: (all.value as f64 * share).round() as u64, ..all };
                trips
                    .entry(timeline.holder(output.node, timeline.end()))
                    .or_default()
                    .add(bytes, program.shape(operand).is_on_host);
            }
        }
    }
    let read_nodes: HashSet<_> = read.iter().map(|output| output.node).collect();
    for kernel in stage.kernels() {
        let Some(trip) = trips.get_mut(&kernel.node) else { continue };
        for write in &kernel.traffic.writes {
            let Output { node, part } = write.output;
            let is_read = read.contains(&write.output) || read.contains(&Output { node, part: None });
            if is_read || part.is_none() && read_nodes.contains(&node) {
                trip.add(kernel.runs.times(write.bytes), write.is_on_host);
            }
        }
    }
    trips
}
