//! What XLA's cost model charges for arithmetic, reads and writes on a GPU.

use super::launch::Launch;
use super::work::Read;
use crate::program::{Cores, Device};

/// The part of the shorter of computing and moving data that doesn't overlap with the longer.
pub const NOT_HIDDEN: f64 = 0.05;
/// A read that is not coalesced fetches this many bytes for each element.
const CACHE_LINE_BYTES: f64 = 64.0;
/// A block of threads reads no more than this in one cycle.
const BYTES_A_CYCLE: f64 = 32.0;
/// What XLA counts on finding in each core's L1 cache.
const L1_BYTES: f64 = 2048.0;
/// How many times faster than the memory each cache is.
const L1_SPEED: f64 = 20.0;
const L2_SPEED: f64 = 2.5;

pub struct Gpu {
    pub cores: Cores,
    /// In bytes a microsecond.
    bandwidth: f64,
}

impl Gpu {
    pub fn of(device: &Device) -> Option<Self> {
        let gpu = Self { cores: device.cores?, bandwidth: device.memory_bandwidth as f64 / 1e6 };
        (gpu.bandwidth > 0.0).then_some(gpu)
    }

    pub fn compute_micros(&self, cycles: f64, launch: Launch) -> f64 {
        let Cores { count, fpus_each, clock_ghz, .. } = self.cores;
        // XLA credits each unit with two operations a cycle.
        cycles / (2e3 * clock_ghz * launch.blocks.min(count) * launch.threads_each.min(fpus_each))
    }

    /// Those of `bytes` read from an operand that no cache supplies.
    pub fn bytes_from_memory(&self, read: &Read, bytes: f64) -> f64 {
        if read.size < self.cores.l2_cache_bytes { bytes.min(read.size) } else { bytes }
    }

    /// The time to read `bytes` from an operand, which can be more than it has.
    pub fn read_micros(&self, read: &Read, bytes: f64, launch: Launch) -> f64 {
        let most = launch.blocks * BYTES_A_CYCLE * self.cores.clock_ghz * 1e3;
        let micros = |bytes: f64, speed: f64| bytes / (self.bandwidth * speed).min(most);
        let memory = if launch.transpose.is_some() { read.element_bytes / CACHE_LINE_BYTES } else { 1.0 };
        let cache = if read.size < L1_BYTES * self.cores.count { L1_SPEED } else { L2_SPEED };
        let from_memory = self.bytes_from_memory(read, bytes);
        micros(from_memory, memory) + micros(bytes - from_memory, cache)
    }

    pub fn write_micros(&self, bytes: f64) -> f64 {
        bytes / self.bandwidth
    }
}

/// The time of a kernel that computes for so long, and moves data for so long.
pub fn overlapped(compute: f64, memory: f64) -> f64 {
    compute.max(memory) + NOT_HIDDEN * compute.min(memory)
}
