//! The times that a profiler measured, summed for each op.

use std::iter::Sum;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{NodeId, Program, Strings, Sym};

/// The sums of a profile's events, over all its devices and all the runs that it covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub strings: Strings,
    /// Whether the times are XLA:CPU's. They are when no GPU has events.
    pub is_cpu: bool,
    /// The GPUs that have events. All of a host's processors count as one device.
    pub devices: u32,
    /// Sorted by name, and then by id.
    pub modules: Vec<ModuleTimes>,
    /// A GPU's events that name no op, such as transfers. The host's other events are not counted.
    pub untagged: Measured,
}

/// The times of one compilation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleTimes {
    pub name: Sym,
    /// The id in the names of its dumped files. Only this tells two compilations of one function apart.
    pub id: Option<u64>,
    /// The devices on which it has events.
    pub devices: u32,
    /// By instruction name, and sorted by it. On a CPU, the time of a loop, branch or call includes its body's.
    pub ops: Vec<(Sym, Measured)>,
    /// Events that name only the CUDA graph that they ran in, and no instruction.
    pub command_buffers: Measured,
}

/// Some events, and the sum of their durations. One run of a library call can be several events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub events: u64,
    pub picoseconds: u64,
}

/// A final module that a profile holds. Its bytes hold weights and paths, so they must never be exported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EmbeddedModule {
    pub name: String,
    pub id: Option<u64>,
    /// The module and its buffer assignment, still encoded.
    pub bytes: Vec<u8>,
}

impl Measured {
    pub fn add(&mut self, other: Self) {
        self.events = self.events.saturating_add(other.events);
        self.picoseconds = self.picoseconds.saturating_add(other.picoseconds);
    }
}

impl Sum for Measured {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum.add(part);
        }
        sum
    }
}

impl ModuleTimes {
    /// All its events. On a CPU, that counts what runs inside a loop twice.
    pub fn total(&self) -> Measured {
        self.ops.iter().map(|op| op.1).chain([self.command_buffers]).sum()
    }
}

impl Profile {
    /// The times of one compilation, if it ran.
    pub fn find(&self, name: &str, id: Option<u64>) -> Option<&ModuleTimes> {
        let position = self.modules.binary_search_by_key(&(name, id), |it| (&self.strings[it.name], it.id));
        Some(&self.modules[position.ok()?])
    }

    /// Each op's time with its instruction in the final module, or `None` if that has no such name.
    ///
    /// A CPU's loop, branch or call is left out if its body has events, so that these times can be added up.
    /// A small one is compiled as a whole, and only has an event of its own.
    pub fn join(&self, times: &ModuleTimes, program: &Program) -> Vec<(Option<NodeId>, Measured)> {
        let nodes = program.nodes_by_name();
        let mut joined: Vec<_> =
            times.ops.iter().map(|&(op, time)| (nodes.get(&self.strings[op]).copied(), time)).collect();
        if self.is_cpu {
            let timed: HashSet<_> =
                joined.iter().filter_map(|op| Some(program.instructions[op.0?].computation)).collect();
            let is_span = |node| {
                program.runs_its_body(node)
                    && program.calls(node).iter().any(|call| timed.contains(&call.computation))
            };
            joined.retain(|(node, _)| !node.is_some_and(is_span));
        }
        joined
    }
}
