//! What XLA launches and allocates for the final module, and what a profiler measured of it.

use serde::{Deserialize, Serialize};

use super::Stage;
use crate::formats::buffers::infer_live_ranges;
use crate::limits;
use crate::lists::Arrange;
use crate::program::{KernelLaunch, Kind, Measured, Memory, NodeId, Peak, Program, Strings, Thunks};

/// From the thunk files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Launches {
    pub file: String,
    /// Holds the names of the compiled functions.
    pub strings: Strings,
    /// Sorted by node.
    pub launches: Vec<KernelLaunch>,
}

impl Launches {
    pub(super) fn new(file: &str, thunks: &Thunks, last: &Stage) -> Self {
        let mut launches = thunks.join(last.program());
        for launch in &mut launches {
            launch.node = last.kernel_for(launch.node).unwrap_or(launch.node);
        }
        launches.arrange_by_key(|launch| launch.node);
        Self { file: file.to_owned(), strings: thunks.strings.clone(), launches }
    }

    /// Whether the files name no instructions, so that the launches were matched to them by their functions.
    pub fn is_inferred(&self) -> bool {
        self.launches.iter().any(|launch| launch.is_inferred)
    }

    /// A sort makes several. A copy, a collective or a library call has none that is listed.
    pub fn of(&self, node: NodeId) -> &[KernelLaunch] {
        let rest = &self.launches[self.launches.partition_point(|it| it.node < node)..];
        &rest[..rest.partition_point(|it| it.node == node)]
    }
}

/// From the buffer files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Allocated {
    pub file: String,
    pub memory: Memory,
    /// For each of `memory.strings`, the instruction of the final module that has this name.
    pub nodes: Vec<Option<NodeId>>,
    /// The most bytes that are live at once, those on the host included.
    pub peak: Option<Peak>,
    /// For each moment of the schedule, the bytes that are live on the device.
    pub live_on_device: Vec<u64>,
}

impl Allocated {
    /// If the memory has no live ranges, they are inferred from the final module.
    pub(super) fn new(file: &str, mut memory: Memory, program: &Program) -> Self {
        if memory.sequence.is_empty() {
            infer_live_ranges(&mut memory, program);
        }
        let by_name = program.nodes_by_name();
        Self {
            file: file.to_owned(),
            nodes: memory.strings.iter().map(|(_, name)| by_name.get(name).copied()).collect(),
            peak: memory.peak(),
            live_on_device: memory.on_device().live_bytes(),
            memory,
        }
    }
}

/// From a profile. The times are sums over all its devices, and over all the runs that it covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub file: String,
    pub is_cpu: bool,
    pub devices: u32,
    /// How many runs of the whole program the events add up to, each device's counted. It is inferred, and positive.
    pub executions: f64,
    /// For each kernel that has events, sorted by node.
    pub kernels: Vec<(NodeId, Measured)>,
    /// Events of this module that name no kernel of it.
    pub unmatched: Measured,
    /// Events of this module that name only the CUDA graph that they ran in.
    pub command_buffers: Measured,
    /// Events of the devices that name another module, or none.
    pub others: Measured,
}

impl Measurement {
    pub fn of(&self, node: NodeId) -> Option<Measured> {
        Some(self.kernels[self.kernels.binary_search_by_key(&node, |it| it.0).ok()?].1)
    }

    /// The time that events take in one run of the program on one device, in µs.
    pub fn micros_a_run(&self, measured: Measured) -> f64 {
        measured.picoseconds as f64 / 1e6 / self.executions
    }
}

impl Stage {
    /// The kernel whose work an instruction stands for: itself, the fusion around it, the start of the asynchronous op
    /// that it ends, or the only kernel that it wraps.
    pub fn kernel_for(&self, node: NodeId) -> Option<NodeId> {
        let (program, end) = (self.program(), self.timeline().end());
        let mut node = self.timeline().outermost(node);
        for _ in 0..limits::NESTING {
            if self.is_kernel(node, end) {
                return Some(node);
            }
            if ["-done", "-update"].iter().any(|ending| program.opcode(node).ends_with(ending)) {
                node = *program.operands(node).first()?;
                continue;
            }
            if !program.runs_its_body(node) || program.kind(node) == Kind::ControlFlow {
                return None;
            }
            let body = program.calls(node).first()?.computation;
            let works = |&&it: &&NodeId| self.is_kernel(it, end) || !program.calls(it).is_empty();
            let mut inner = program.computations[body].instructions.iter().filter(works);
            let (Some(&only), None) = (inner.next(), inner.next()) else { return None };
            node = only;
        }
        None
    }
}
