//! XLA's `-buffer-assignment.txt`, `-buffer-assignment-values.txt` and `-live-range.txt`.
//!
//! Up to JAX 0.8, the first of them holds all three texts, one after another.

mod flow;
mod liveness;

use std::io::Read;

use bstr::ByteSlice;

pub use self::liveness::infer_live_ranges;
use super::lines::{self, Expected, between};
use super::{Result, RuntimeKind};
use crate::program::{Allocation, Buffer, LiveRange, Memory, MemoryPart, NamedRange, Sym};

const ASSIGNMENT: &str = "BufferAssignment:";
const TOTAL: &str = "Total bytes used: ";
const LIVE_RANGES: &str = "HloLiveRange ";
/// Enough to hold the total, and the title below it.
const TOP_BYTES: u64 = 128;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Allocations,
    Sequence,
    Ranges,
    /// The values' uses, which the module has too, and XLA's own peak, which counts some bytes twice.
    Skipped,
}

/// Whether a file that starts like this is one of the three.
pub fn starts(head: &[u8]) -> bool {
    kind(head).is_some()
}

pub(super) fn kind(head: &[u8]) -> Option<RuntimeKind> {
    if head.starts_with(ASSIGNMENT.as_bytes()) {
        Some(RuntimeKind::Assignment)
    } else if head.starts_with(LIVE_RANGES.as_bytes()) {
        Some(RuntimeKind::LiveRanges)
    } else {
        starts_values(head).then_some(RuntimeKind::Values)
    }
}

/// Older versions start their memory usage report with a total too.
fn starts_values(head: &[u8]) -> bool {
    let top = &head[..head.len().min(TOP_BYTES as usize)];
    top.trim_ascii_start().starts_with(TOTAL.as_bytes()) && top.contains_str("Used values:")
}

/// Reads any of the files. [`Memory::combine`] puts them together.
pub fn read(source: &mut dyn Read) -> Result<MemoryPart> {
    let head = lines::whole(&mut source.take(TOP_BYTES))?;
    // XLA writes this one line, without its end, when it no longer has the live ranges.
    if head.starts_with(b"HloLiveRange not available") {
        return Ok(MemoryPart::default());
    }
    let bytes = match memchr::memrchr(b'\n', &head) {
        // The list of values is by far the largest of the files, and only the total at its top is needed.
        Some(end) if starts_values(&head) => head[..=end].to_vec(),
        _ => lines::whole(&mut head.chain(source))?,
    };
    let (mut part, mut section) = (MemoryPart::default(), Section::Skipped);
    let is_complete = |line: &str| {
        (line.ends_with(['}', ']', ')']) || line.ends_with(" bytes")) && !line.starts_with("allocation ")
    };
    lines::each(&bytes, is_complete, |line| {
        section = read_line(&mut part, section, line.trim_ascii())?;
        let Memory { allocations, buffers, sequence, .. } = &part.memory;
        Ok(allocations.len() + buffers.len() + sequence.len() + part.ranges.len())
    })?;
    if matches!(section, Section::Sequence | Section::Ranges) {
        return Err(lines::cut_off(&bytes));
    }
    Ok(part)
}

/// Gives the section that the next line is in.
fn read_line(part: &mut MemoryPart, section: Section, line: &str) -> std::result::Result<Section, Expected> {
    if let Some(total) = line.strip_prefix(TOTAL) {
        let total = total.split(' ').next().and_then(|total| total.parse().ok());
        part.memory.stated_bytes = Some(total.ok_or("expected a number of bytes")?);
        return Ok(Section::Skipped);
    }
    match section {
        _ if line == ASSIGNMENT => return Ok(Section::Allocations),
        _ if line.starts_with(LIVE_RANGES) => return Ok(Section::Sequence),
        Section::Allocations if line.starts_with("allocation ") => {
            part.memory.allocations.push(allocation(line).ok_or("expected an allocation's size")?);
        }
        // A value that borrows an allocation of another colour is listed a second time, without its place.
        Section::Allocations if line.starts_with("value: ") && !line.contains("> (color=") => {
            let buffer = buffer(part, line).ok_or("expected a value with its size and offset")?;
            part.memory.buffers.push(buffer);
        }
        Section::Sequence if line == "BufferLiveRange:" => return Ok(Section::Ranges),
        Section::Sequence if line != "InstructionSequence:" => {
            let memory = &mut part.memory;
            match line.split_once(':') {
                Some((moment, name)) if moment.parse() == Ok(memory.sequence.len()) => {
                    memory.sequence.push(memory.strings.intern(name));
                }
                _ => return Err("expected the next moment and its instruction"),
            }
        }
        Section::Ranges if line.starts_with("Live ranges at ") => return Ok(Section::Skipped),
        Section::Ranges => {
            let range = range(part, line).ok_or("expected a value, and its first and last moment")?;
            part.ranges.push(range);
        }
        _ => {}
    }
    Ok(section)
}

/// Reads `allocation 3: size 64, color 5, parameter 1, shape |f32[4,4]| at ShapeIndex {}, maybe-live-out:`.
fn allocation(line: &str) -> Option<Allocation> {
    let (mut allocation, mut bytes) = (Allocation::default(), None);
    let outside_shapes = line.split('|').step_by(2);
    for item in outside_shapes.flat_map(|text| text.split([',', ':'])).map(str::trim) {
        match item.split_once(' ').unwrap_or((item, "")) {
            ("size", number) => bytes = number.parse().ok(),
            ("color", number) => allocation.space = number.parse().ok()?,
            ("parameter", number) => allocation.parameter = Some(number.parse().ok()?),
            ("maybe-live-out", _) => allocation.is_result = true,
            ("constant", _) => allocation.is_constant = true,
            ("thread-local", _) => allocation.is_thread_local = true,
            _ => {}
        }
    }
    Some(Allocation { bytes: bytes?, ..allocation })
}

/// Reads `value: <160 while.1{0} (phi) @0> (size=64,offset=0): f32[16]{0}`.
fn buffer(part: &mut MemoryPart, line: &str) -> Option<Buffer> {
    let (instruction, index) = value(part, between(line, "<", ">")?.split(' ').nth(1)?)?;
    let (bytes, offset) = between(line, "(size=", ")")?.split_once(",offset=")?;
    Some(Buffer {
        instruction,
        index,
        allocation: part.memory.allocations.len().checked_sub(1)? as u32,
        offset: offset.parse().ok()?,
        bytes: bytes.parse().ok()?,
        live: None,
    })
}

/// Reads `while.1{0}:35-38`.
fn range(part: &mut MemoryPart, line: &str) -> Option<NamedRange> {
    let (name, moments) = line.rsplit_once(':')?;
    let (first, last) = moments.split_once('-')?;
    let live = LiveRange { first: first.parse().ok()?, last: last.parse().ok()? };
    let (instruction, index) = value(part, name)?;
    (live.first <= live.last).then_some(NamedRange { instruction, index, live })
}

/// Reads `name`, `name{}` or `name{0,1}`.
fn value(part: &mut MemoryPart, text: &str) -> Option<(Sym, Vec<u32>)> {
    let (name, index) = text.split_once('{').unwrap_or((text, "}"));
    Some((part.memory.strings.intern(name), lines::numbers(index.strip_suffix('}')?)?))
}
