//! The fusion pass's decisions, exactly as XLA logged them.

use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};

use super::{Strings, Sym};

/// The steps of a priority-fusion dump, and the GPU that they were priced for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    /// The names and reasons in `steps`. This is not the program's table.
    pub strings: Strings,
    pub steps: Vec<Step>,
    pub device: Option<Device>,
    /// Whether the dump is cut off among its steps, so that XLA may have taken more.
    pub is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Fusion {
        fusion: Sym,
        producer: Sym,
        consumer: Sym,
    },
    /// The times can be deltas: see `replay::Price`.
    Update {
        producer: Sym,
        users: Users,
        us_fused: f32,
        us_unfused: f32,
    },
    Ineligible {
        producer: Sym,
        reason: Sym,
    },
    /// A kind of step from a newer XLA. It is kept so that step numbers hold.
    Unknown,
}

impl Step {
    pub fn producer(&self) -> Sym {
        match *self {
            Self::Fusion { producer, .. }
            | Self::Update { producer, .. }
            | Self::Ineligible { producer, .. } => producer,
            Self::Unknown => Sym::default(),
        }
    }
}

/// The set of names in an update's `consumer_names`, reduced to what is needed to check it.
///
/// These lists are nine tenths of a large dump, and only repeat what the graph already says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Users {
    pub count: u32,
    /// The sum of the names' hashes, which doesn't depend on their order.
    pub digest: u32,
    pub first: Sym,
}

impl Users {
    /// A set of which only the size is kept.
    pub fn unchecked(count: u32) -> Self {
        Self { count, ..Self::default() }
    }

    /// One name's share of the digest.
    pub fn hash(name: &[u8]) -> u32 {
        foldhash::quality::FixedState::default().hash_one(name) as u32
    }

    #[inline(always)]
    pub fn add(&mut self, name: &[u8], strings: &mut Strings) {
        if self.count == 0 {
            self.first = strings.intern_bytes(name);
        }
        self.count = self.count.saturating_add(1);
        self.digest = self.digest.wrapping_add(Self::hash(name));
    }
}

/// How many steps there are of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct StepCounts {
    pub fusion: usize,
    pub update_priority: usize,
    pub producer_ineligible: usize,
}

impl Log {
    pub fn counts(&self) -> StepCounts {
        let mut counts = StepCounts::default();
        for step in &self.steps {
            match step {
                Step::Fusion { .. } => counts.fusion += 1,
                Step::Update { .. } => counts.update_priority += 1,
                Step::Ineligible { .. } => counts.producer_ineligible += 1,
                Step::Unknown => {}
            }
        }
        counts
    }
}

/// The GPU that XLA compiled for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// Its name, or failing that its architecture.
    pub title: String,
    /// In bytes a second; 0 when not stated.
    pub memory_bandwidth: u64,
    /// The same for the link to host memory.
    pub pcie_bandwidth: u64,
    /// 0 when not stated.
    pub threads_per_warp: u32,
    /// The peak rate of its matrix units for each element type, in operations a second. Older dumps state none.
    pub matrix_rates: Vec<(String, f64)>,
    /// 0 when not stated.
    pub memory_bytes: u64,
    /// `None` unless the dump states all of it.
    pub cores: Option<Cores>,
    /// Every stated field as a label and a value, ready to show.
    pub fields: Vec<(String, String)>,
}

/// What XLA's cost model needs to know of a GPU besides its bandwidth. All numbers but the last are positive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cores {
    pub count: f64,
    pub fpus_each: f64,
    pub threads_each: f64,
    pub clock_ghz: f64,
    pub l2_cache_bytes: f64,
    /// Such as 90 for `sm_90`, and 0 for a GPU that is not NVIDIA's.
    pub compute_capability: u32,
}
