//! Tenstorrent's `.ttnn` binaries: FlatBuffers without a schema, whose layouts change often.
//!
//! What stays the same is that they hold their own MLIR. Names and edges come from that text, and an op's name
//! then says how to read its table.

mod buffer;
mod collectives;

use foldhash::HashMap;

use self::buffer::{Buffer, Table};
use super::{Error, Position, Result, collective, mlir};
use crate::program::{Attribute, Family, Kind, NodeId, Program, Span};

/// Where the file has the offset of its root table. Its size comes before, and its identifier after.
const ROOT_OFFSET: usize = 4;

/// The slots of a `Program` table.
const NAME: usize = 0;
const INPUTS: usize = 1;
const OPERATIONS: usize = 3;
const DEBUG_INFO: usize = 5;
const MESH_SHAPE: usize = 7;
/// The slots of an `Operation` table. Slot 0 is the union tag.
const OP_TABLE: usize = 1;
const OP_TEXT: usize = 2;

/// Whether a file that starts like this is a TTNN binary.
pub fn starts_binary(head: &[u8]) -> bool {
    // The root's offset is small, which tells it from a text with these letters in the same place.
    matches!(head.get(7..12), Some(b"\0TTNN"))
}

/// One of a binary's programs, which is a function of its MLIR.
struct Function<'a> {
    name: String,
    table: Table<'a>,
    operations: Vec<Table<'a>>,
}

/// Reads a binary as one module.
pub fn read(bytes: &[u8]) -> Result<Program> {
    let buffer = Buffer::new(bytes);
    if u32::from_le_bytes(buffer.array(0)?) as usize > bytes.len().saturating_sub(ROOT_OFFSET) {
        return Err(Error::CutOff(Position::Byte(bytes.len())));
    }
    let root = buffer.table(ROOT_OFFSET)?;
    if !(4..=6).contains(&root.slots()) {
        return Err(Error::Unsupported(
            "its root table has a layout that no known version of tt-mlir writes. Open the model's .ttnn.mlir text instead.",
        ));
    }
    let mut functions = Vec::new();
    for table in root.tables(root.slots() - 1)? {
        functions.push(Function { name: table.string(NAME)?, table, operations: table.tables(OPERATIONS)? });
    }
    let embedded = mlir::parse(&embedded_text(root, &functions)?).unwrap_or_default();
    let (mut program, nodes) = match holder(embedded, &functions) {
        Some(found) => found,
        None => {
            let programs =
                mlir::parse(&text_of_ops(&functions)?).map_err(|error| Error::Embedded(error.into()))?;
            holder(programs, &functions).ok_or(Error::Unsupported(
                "it doesn't hold the MLIR of its ops, so they can't be named. Open the model's .ttnn.mlir text instead.",
            ))?
        }
    };
    for (operation, node) in functions.iter().flat_map(|function| &function.operations).zip(nodes) {
        decode_collective(&mut program, node, *operation)?;
    }
    if let Some(mesh) =
        functions.first().map(|first| first.table.inline::<8>(MESH_SHAPE)).transpose()?.flatten()
    {
        let sizes = mesh.as_chunks().0.iter().map(|&size| u32::from_le_bytes(size));
        program.annotations.mesh = collective::numbered_axes(sizes.collect());
    }
    let header = header(root, &program, functions.len())?;
    program.annotations.header.splice(0..0, header);
    Ok(program)
}

/// The whole module as MLIR; empty if the file doesn't hold it.
fn embedded_text(root: Table, functions: &[Function]) -> Result<String> {
    let mlir = match (root.slots(), functions.first()) {
        (6, _) => root.table(4)?,
        // Until February 2025, the debug information was the last slot of a shorter table.
        (_, Some(first)) => {
            match first.table.table(DEBUG_INFO - usize::from(first.table.slots() == DEBUG_INFO))? {
                Some(debug_info) => debug_info.table(0)?,
                None => None,
            }
        }
        (_, None) => None,
    };
    mlir.map_or(Ok(String::new()), |mlir| mlir.string(1))
}

/// A module made of each op's own line of MLIR. These lines don't say what a function returns.
fn text_of_ops(functions: &[Function]) -> Result<String> {
    let mut text = String::new();
    for function in functions {
        let mut lines = String::new();
        for operation in &function.operations {
            lines += &(operation.string(OP_TEXT)? + "\n");
        }
        let mut arguments = Vec::new();
        for (number, input) in function.table.tables(INPUTS)?.into_iter().enumerate() {
            let sizes: String = dimensions(input)?.iter().map(|size| format!("{size}x")).collect();
            arguments.push(format!("%arg{number}: tensor<{sizes}unknown>"));
        }
        text += &format!("func.func @\"{}\"({}) {{\n{lines}}}\n", function.name, arguments.join(", "));
    }
    Ok(text)
}

/// The module whose functions have the binary's operations one for one, and the node of each operation.
fn holder(programs: Vec<Program>, functions: &[Function]) -> Option<(Program, Vec<NodeId>)> {
    programs.into_iter().find_map(|program| {
        let named: HashMap<_, _> =
            program.computations.iter().map(|it| (&program.strings[it.name], it)).collect();
        let is_operation =
            |&&node: &&NodeId| program.opcode(node).contains('.') && program.kind(node) != Kind::Tuple;
        let mut nodes = Vec::new();
        for function in functions {
            let expected = nodes.len() + function.operations.len();
            nodes.extend(named.get(function.name.as_str())?.instructions.iter().filter(is_operation));
            if nodes.len() != expected {
                return None;
            }
        }
        Some((program, nodes))
    })
}

/// Puts the fields of a collective's table, which is what the runtime reads, in place of its text's.
fn decode_collective(program: &mut Program, node: NodeId, operation: Table) -> Result<()> {
    let Some(table) = operation.table(OP_TABLE)? else { return Ok(()) };
    if program.family(node) != Family::Collective {
        return Ok(());
    }
    let is_device = |&operand: &NodeId| program.shape_text(operand).contains(".device");
    let has_device = matches!(program.operands(node), [_, last] if is_device(last));
    let fields = collectives::fields(program.opcode(node), has_device, table)?;
    let strings = &mut program.strings;
    let decoded = fields
        .iter()
        .map(|(key, value)| Attribute { key: strings.intern(key), value: strings.intern(value) });
    let mut attributes: Vec<_> = decoded.collect();
    let is_only_in_text =
        |attribute: &&Attribute| fields.iter().all(|field| field.0 != &program.strings[attribute.key]);
    attributes.extend(program.attributes(node).iter().filter(is_only_in_text));
    program.instructions[node].attributes = Span::append(&mut program.attributes, attributes);
    Ok(())
}

/// The shape of a `TensorRef`.
fn dimensions(tensor: Table) -> Result<Vec<i32>> {
    let Some(description) = tensor.last_table()? else { return Ok(Vec::new()) };
    Ok(description.vector(0)?.iter().map(|&size| i32::from_le_bytes(size)).collect())
}

fn header(root: Table, program: &Program, programs: usize) -> Result<Vec<(String, String)>> {
    let version = root.inline(0)?.map(u64::from_le_bytes).unwrap_or_default();
    let (major, minor, patch) = (version as u16, (version >> 16) as u16, version >> 32);
    // The schema's hash was put before the commit in June 2025.
    let (schema, commit) =
        if root.slots() == 4 { (String::new(), root.string(1)?) } else { (root.string(1)?, root.string(2)?) };
    let mesh: Vec<_> = program.annotations.mesh.iter().map(|axis| axis.1.to_string()).collect();
    let fields = [
        ("TTNN version", format!("{major}.{minor}.{patch}")),
        ("Compiler commit", commit),
        ("Schema hash", schema),
        ("Programs", programs.to_string()),
        ("Device mesh", mesh.join(" × ")),
    ];
    Ok(fields
        .into_iter()
        .filter(|field| !field.1.is_empty())
        .map(|(label, value)| (label.to_owned(), value))
        .collect())
}
