//! What XLA launches and allocates for the final module, and what a profiler measured of it.

use serde::{Deserialize, Serialize};

use crate::program::{KernelLaunch, Measured, Memory, NodeId, Peak, Strings};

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
