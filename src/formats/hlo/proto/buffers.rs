//! The buffer assignment that comes with a final module.

use foldhash::HashMap;

use super::module::Names;
use super::{File, text};
use crate::formats::proto::messages::hlo::{self, LogicalBuffer};
use crate::formats::{Result, lines, wire};
use crate::program::{Allocation, Buffer, Memory};

const LOGICAL_BUFFERS: u32 = 1;
const ALLOCATIONS: u32 = 3;

/// `names` are those of the module's instructions.
pub fn read(file: File, assignment: &[u8], names: &Names) -> Result<Memory> {
    file.check_fields(assignment)?;
    lines::check_count(
        wire::all(assignment, LOGICAL_BUFFERS).chain(wire::all(assignment, ALLOCATIONS)).count(),
    )?;
    let mut memory = Memory::default();
    let mut values = HashMap::default();
    for bytes in wire::all(assignment, LOGICAL_BUFFERS) {
        let LogicalBuffer { id, defined_at } = file.decode(bytes)?;
        let place = defined_at.unwrap_or_default();
        let name = match names.get(&place.instruction_id) {
            _ if !place.instruction_name.is_empty() => &text::name(&place.instruction_name),
            Some(name) => name,
            None => return Err(file.error(bytes, "a buffer's instruction is missing")),
        };
        values.insert(id, (memory.strings.intern(name), place.shape_index));
    }
    for bytes in wire::all(assignment, ALLOCATIONS) {
        let it: hlo::Allocation = file.decode(bytes)?;
        for assigned in it.assigned {
            let (Some((instruction, index)), Ok(offset), Ok(size)) =
                (values.remove(&assigned.first), assigned.second.try_into(), assigned.third.try_into())
            else {
                return Err(
                    file.error(bytes, "an allocation holds an unknown buffer, or one of a negative size")
                );
            };
            let allocation = memory.allocations.len() as u32;
            memory.buffers.push(Buffer { instruction, index, allocation, offset, bytes: size, live: None });
        }
        memory.allocations.push(Allocation {
            bytes: it.size,
            parameter: it.is_entry_computation_parameter.then_some(it.parameter_number),
            is_result: it.maybe_live_out,
            is_constant: it.is_constant,
            is_thread_local: it.is_thread_local,
            space: it.color,
        });
    }
    Ok(memory)
}
