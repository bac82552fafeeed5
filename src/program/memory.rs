//! What XLA allocates for a module, and where and when each value lies in it.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Strings, Sym};

/// A module's buffer assignment.
///
/// A moment is a position in `sequence`. A loop's condition and body stand there once, before the loop itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub strings: Strings,
    pub allocations: Vec<Allocation>,
    /// In the order of their allocations.
    pub buffers: Vec<Buffer>,
    /// The names of the instructions in the order in which they run. Empty without live ranges.
    pub sequence: Vec<Sym>,
    /// Whether we worked the sequence and the live ranges out from the module, because no file states them.
    pub is_liveness_inferred: bool,
    /// The total that XLA printed. If the allocations don't add up to it, their file is cut off or is another's.
    pub stated_bytes: Option<u64>,
}

/// A block of memory that is held for the whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    pub bytes: u64,
    /// The number of the entry's parameter that it holds.
    pub parameter: Option<u32>,
    pub is_result: bool,
    pub is_constant: bool,
    pub is_thread_local: bool,
    /// XLA's colour, which is 0 for the device's ordinary memory.
    pub space: u32,
}

/// What an allocation is for. XLA also puts short-lived values into one that is for a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AllocationKind {
    Parameter,
    /// A parameter whose memory a result takes over.
    Donated,
    Result,
    Constant,
    ThreadLocal,
    Temporary,
}

/// A value, and its place in an allocation. Values can share bytes, even at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// The name of the instruction that defines it.
    pub instruction: Sym,
    /// The path into that instruction's tuple. With none, it is the array, or the tuple's table of pointers.
    pub index: Vec<u32>,
    /// A position in the list of allocations.
    pub allocation: u32,
    pub offset: u64,
    pub bytes: u64,
    /// `None` for a value outside the sequence, such as a reducer's.
    pub live: Option<LiveRange>,
}

/// The first and the last moment at which a value is needed. A result's last lies past the sequence's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LiveRange {
    pub first: u32,
    pub last: u32,
}

/// What one of a module's buffer files holds. Old versions write everything into one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemoryPart {
    /// All but the buffers' live ranges, which can come without the buffers.
    pub memory: Memory,
    pub ranges: Vec<NamedRange>,
}

/// The live range of the buffer that has this instruction and index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedRange {
    pub instruction: Sym,
    pub index: Vec<u32>,
    pub live: LiveRange,
}

impl AllocationKind {
    pub const ALL: [Self; 6] =
        [Self::Parameter, Self::Donated, Self::Result, Self::Constant, Self::ThreadLocal, Self::Temporary];
}

impl Allocation {
    const HOST_SPACE: u32 = 5;

    pub fn kind(&self) -> AllocationKind {
        match self.parameter {
            Some(_) if self.is_result => AllocationKind::Donated,
            Some(_) => AllocationKind::Parameter,
            None if self.is_constant => AllocationKind::Constant,
            None if self.is_thread_local => AllocationKind::ThreadLocal,
            None if self.is_result => AllocationKind::Result,
            None => AllocationKind::Temporary,
        }
    }

    /// Whether it holds what a device has offloaded to its host.
    pub fn is_on_host(&self) -> bool {
        self.space == Self::HOST_SPACE
    }
}

impl Memory {
    /// Combines a module's files, in any order. `None` until the one with the allocations is among them.
    pub fn combine(parts: &[MemoryPart]) -> Option<Self> {
        let mut memory = parts.iter().find(|part| !part.memory.allocations.is_empty())?.memory.clone();
        memory.stated_bytes = parts.iter().find_map(|part| part.memory.stated_bytes);
        if let Some(part) = parts.iter().find(|part| !part.memory.sequence.is_empty()) {
            memory.set_live_ranges(part);
        }
        Some(memory)
    }

    /// Takes the sequence and the live ranges that a file states.
    pub fn set_live_ranges(&mut self, part: &MemoryPart) {
        let (from, to) = (&part.memory.strings, &mut self.strings);
        self.sequence = part.memory.sequence.iter().map(|&name| to.intern(&from[name])).collect();
        let ranges: HashMap<_, _> =
            part.ranges.iter().map(|it| ((&from[it.instruction], &it.index[..]), it.live)).collect();
        for buffer in &mut self.buffers {
            buffer.live = ranges.get(&(&to[buffer.instruction], &buffer.index[..])).copied();
        }
        self.is_liveness_inferred = false;
    }

    /// All that XLA allocates, on the host too.
    pub fn allocated_bytes(&self) -> u64 {
        total(self.allocations.iter())
    }

    /// The kinds add up to [`Self::allocated_bytes`].
    pub fn bytes_of(&self, kind: AllocationKind) -> u64 {
        total(self.allocations.iter().filter(|allocation| allocation.kind() == kind))
    }

    /// The same without what is offloaded to the host.
    pub fn on_device(&self) -> Self {
        let (mut memory, mut positions) = (Self { stated_bytes: None, ..self.clone() }, Vec::new());
        memory.allocations.clear();
        for allocation in &self.allocations {
            positions.push(memory.allocations.len() as u32);
            if !allocation.is_on_host() {
                memory.allocations.push(*allocation);
            }
        }
        memory.buffers.retain(|buffer| !self.allocations[buffer.allocation as usize].is_on_host());
        for buffer in &mut memory.buffers {
            buffer.allocation = positions[buffer.allocation as usize];
        }
        memory
    }
}

fn total<'a>(allocations: impl Iterator<Item = &'a Allocation>) -> u64 {
    allocations.fold(0, |sum, allocation| sum.saturating_add(allocation.bytes))
}
