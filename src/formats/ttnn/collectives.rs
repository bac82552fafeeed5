//! The tables of TTNN's collectives. An op's name chooses the layout: its union tag changes every few weeks.

use super::buffer::Table;
use crate::formats::Result;

/// How a field is stored. An absent scalar is 0 unless it is optional.
#[derive(Clone, Copy)]
enum Field {
    Tensor,
    Device,
    Signed,
    Unsigned,
    OptionalUnsigned,
    OptionalByte,
    Choice(&'static [&'static str]),
    Topology,
    List,
    Pairs,
    Memory,
}

type Slot = (&'static str, Field);

const TENSORS: [Slot; 2] = [("in", Field::Tensor), ("out", Field::Tensor)];
const DEVICE: Slot = ("device", Field::Device);
const GATHER_DIM: Slot = ("all_gather_dim", Field::Signed);
const SCATTER_DIM: Slot = ("scatter_dim", Field::Signed);
const AXIS: Slot = ("cluster_axis", Field::Unsigned);
const LINKS: Slot = ("num_links", Field::Unsigned);
const REDUCE: Slot =
    ("reduce_type", Field::Choice(&["sum", "mean", "max", "min", "std", "var", "prod", "invalid"]));
const SHARDING: [Slot; 5] = [
    DEVICE,
    ("shard_direction", Field::Choice(&["full_to_shard", "shard_to_full"])),
    ("shard_type", Field::Choice(&["identity", "replicate", "maximal", "devices"])),
    ("shard_shape", Field::List),
    ("shard_dims", Field::List),
];
/// What follows an op's own fields since the device operand went, in November 2025.
const FABRIC: [Slot; 4] = [
    ("sub_device_id", Field::OptionalByte),
    ("buffer_type", Field::Memory),
    ("num_links", Field::OptionalUnsigned),
    ("topology", Field::Topology),
];

/// The fields of a collective's table under their MLIR names; none for any other op.
pub fn fields(name: &str, has_device: bool, table: Table) -> Result<Vec<(&'static str, String)>> {
    let (own, rest): (&[Slot], &[Slot]) = match (name, has_device) {
        ("ttnn.all_gather", true) => (&[DEVICE, GATHER_DIM, AXIS, LINKS], &[]),
        ("ttnn.reduce_scatter", true) => (&[DEVICE, SCATTER_DIM, REDUCE, AXIS, LINKS], &[]),
        ("ttnn.collective_permute", true) => (&[DEVICE, ("source_target_pairs", Field::Pairs)], &[]),
        ("ttnn.mesh_shard", true) => (&SHARDING, &[]),
        ("ttnn.all_gather", false) => (&[GATHER_DIM, AXIS], &FABRIC),
        ("ttnn.reduce_scatter", false) => (&[SCATTER_DIM, REDUCE, AXIS], &FABRIC),
        ("ttnn.all_reduce", false) => (&[REDUCE, AXIS], &FABRIC),
        _ => return Ok(Vec::new()),
    };
    let mut fields = Vec::new();
    for (slot, &(key, field)) in TENSORS.iter().chain(own).chain(rest).enumerate() {
        fields.extend(read(table, slot, field)?.map(|value| (key, value)));
    }
    Ok(fields)
}

fn read(table: Table, slot: usize, field: Field) -> Result<Option<String>> {
    let id = |reference| word(reference, 0).map(Option::unwrap_or_default);
    Ok(match field {
        Field::Tensor => match table.table(slot)? {
            Some(tensor) => Some(format!("tensor {} {:?}", id(tensor)?, super::dimensions(tensor)?)),
            None => None,
        },
        Field::Device => table.table(slot)?.map(id).transpose()?.map(|id| id.to_string()),
        Field::Signed => Some((word(table, slot)?.unwrap_or_default() as i32).to_string()),
        Field::Unsigned => Some(word(table, slot)?.unwrap_or_default().to_string()),
        Field::OptionalUnsigned => word(table, slot)?.map(|number| number.to_string()),
        Field::OptionalByte => table.inline(slot)?.map(|[byte]| byte.to_string()),
        Field::Choice(names) => Some(choice(names, word(table, slot)?.unwrap_or_default())),
        Field::Topology => {
            short(table, slot)?.map(|index| choice(&["ring", "linear", "mesh", "torus"], index))
        }
        Field::List => Some(format!("{:?}", numbers(table, slot)?)),
        Field::Pairs => Some(format!("{:?}", numbers(table, slot)?.chunks(2).collect::<Vec<_>>())),
        Field::Memory => match table.table(slot)? {
            Some(memory) => Some(choice(
                &["dram", "l1", "system_memory", "l1_small", "trace"],
                short(memory, 1)?.unwrap_or_default(),
            )),
            None => None,
        },
    })
}

fn word(table: Table, slot: usize) -> Result<Option<u32>> {
    Ok(table.inline(slot)?.map(u32::from_le_bytes))
}

fn short(table: Table, slot: usize) -> Result<Option<u32>> {
    Ok(table.inline(slot)?.map(|bytes| u16::from_le_bytes(bytes).into()))
}

fn numbers(table: Table, slot: usize) -> Result<Vec<i64>> {
    Ok(table.vector(slot)?.iter().map(|&bytes| i64::from_le_bytes(bytes)).collect())
}

/// An enum's value by name, or by number if it is newer than this reader.
fn choice(names: &[&str], index: u32) -> String {
    names.get(index as usize).map_or_else(|| index.to_string(), |&name| name.to_owned())
}
