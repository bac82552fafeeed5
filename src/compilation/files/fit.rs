//! Whether a list of buffers or thunks, or a module in a profile, is about a final module.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use crate::limits;
use crate::program::names::function_name;
use crate::program::{Buffer, Family, FusionKind, Kind, Memory, NodeId, Program, ShapeKind, Thunks};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Misfit {
    /// It names what the module lacks, or gives it another size or place.
    Foreign,
    /// It lacks what the module has.
    Incomplete,
}

pub type Fit = Result<(), Misfit>;

fn require(holds: bool, misfit: Misfit) -> Fit {
    if holds { Ok(()) } else { Err(misfit) }
}

/// Each buffer is an instruction's result by name and size, and each fusion has a buffer.
pub fn assignment(memory: &Memory, program: &Program) -> Fit {
    let (nodes, mut unknown) = (program.nodes_by_name(), HashSet::default());
    for buffer in &memory.buffers {
        match nodes.get(&memory.strings[buffer.instruction]) {
            Some(&node) => require(has_size_of(buffer, program, node), Misfit::Foreign)?,
            None => drop(unknown.insert(buffer.instruction)),
        }
    }
    // A module's text can abbreviate an asynchronous op, and then leaves out the computation that it wraps.
    let starts = nodes.values().filter(|&&node| program.opcode(node).ends_with("-start"));
    let abbreviated = starts.filter(|&&node| program.opcode(node) != "async-start");
    let hidden: usize = abbreviated.map(|&node| program.operands(node).len() + 1).sum();
    require(unknown.len() <= hidden, Misfit::Foreign)?;
    let defined: HashSet<_> = memory.buffers.iter().map(|it| &memory.strings[it.instruction]).collect();
    require(fusions(program).all(|node| defined.contains(program.name_of(node))), Misfit::Incomplete)
}

fn has_size_of(buffer: &Buffer, program: &Program, node: NodeId) -> bool {
    let mut shape = program.shape(node);
    for &index in &buffer.index {
        match &shape.kind {
            ShapeKind::Tuple(parts) if let Some(&part) = parts.get(index as usize) => {
                shape = &program.shapes[part]
            }
            _ => return false,
        }
    }
    // Backends differ in how they pack small elements, and where they keep the size of a dynamic dimension.
    let is_plain = shape.bits().is_some_and(|bits| bits >= 8) && !program.strings[shape.text].contains("<=");
    !is_plain || shape.bytes.is_none_or(|bytes| bytes == buffer.bytes)
}

/// The sequence has each fusion, and each computation's instructions in the module's order.
pub fn sequence(memory: &Memory, program: &Program) -> Fit {
    let (nodes, mut seen, mut latest) = (program.running_by_name(), HashSet::default(), HashMap::default());
    // Newer text has no `get-tuple-element`s of its own, so some names are unknown.
    for &node in memory.sequence.iter().filter_map(|&name| nodes.get(&memory.strings[name])) {
        require(latest.insert(program.computation_of(node), node) < Some(node), Misfit::Foreign)?;
        seen.insert(node);
    }
    require(fusions(program).all(|node| seen.contains(&node)), Misfit::Foreign)
}

/// The instructions and functions that the thunks name are the module's, and no kernel is without a launch.
pub fn thunks(thunks: &Thunks, program: &Program) -> Fit {
    let nodes = program.nodes_by_name();
    let named: HashSet<_> = thunks.launches.iter().map(|it| &thunks.strings[it.instruction]).collect();
    if named.iter().any(|name| !name.is_empty()) {
        require(named.iter().all(|name| name.is_empty() || nodes.contains_key(name)), Misfit::Foreign)?;
        let mut kernels = compiled_fusions(program);
        return require(kernels.all(|node| named.contains(program.name_of(node))), Misfit::Incomplete);
    }
    // Without the instructions' names, only a function that XLA named after a fusion says anything.
    let functions: HashSet<_> = nodes.keys().map(|name| function_name(name)).collect();
    let mut listed = thunks.launches.iter().map(|launch| &thunks.strings[launch.function]);
    let is_of_fusion = |function: &str| function.contains("fusion") || function.starts_with("wrapped_");
    require(listed.all(|function| !is_of_fusion(function) || functions.contains(function)), Misfit::Foreign)
}

/// Equal for one final module as text and as protobuf, whichever version of XLA has printed it.
///
/// It covers names, ops, sizes, operands and trip counts. Versions differ in how they print all the rest, in which
/// `get-tuple-element`s they print, and in whether they print the computation of an asynchronous op.
pub fn signature(program: &Program) -> u64 {
    let (callers, mut sum) = (program.callers(), 0_u64);
    let behind_selections = |node: NodeId| {
        let chain = std::iter::successors(Some(node), |&it| Some(program.selection(it)?.0));
        program.name_of(chain.take(limits::NESTING).last().unwrap_or(node))
    };
    for (node, instruction) in program.instructions.iter_enumerated() {
        let is_wrapped =
            callers[instruction.computation].is_some_and(|it| program.opcode(it) == "async-start");
        if is_wrapped || instruction.kind == Kind::GetTupleElement {
            continue;
        }
        let opcode = program.opcode(node);
        let opcode =
            ["-start", "-update", "-done"].into_iter().find(|it| opcode.ends_with(it)).unwrap_or(opcode);
        let shape = (program.element_type(node), program.shape(node).dimensions());
        let operands = Vec::from_iter(program.operands(node).iter().map(|&it| behind_selections(it)));
        let trips = (instruction.kind == Kind::ControlFlow).then(|| program.trip_count(node));
        sum = sum.wrapping_add(FixedState::default().hash_one((
            program.name_of(node),
            opcode,
            shape,
            operands,
            trips,
        )));
    }
    sum
}

/// The fusions that XLA must compile to a function. One that only copies a slice can become a transfer instead.
fn compiled_fusions(program: &Program) -> impl Iterator<Item = NodeId> {
    let computes = |&member: &NodeId| {
        matches!(program.family(member), Family::Elementwise | Family::Reduction)
            && program.opcode(member) != "copy"
            && program.shape(member).elements() > Some(1)
    };
    fusions(program).filter(move |&node| {
        let mut members =
            program.fusion_body(node).into_iter().flat_map(|it| &program.computations[it].instructions);
        matches!(program.kind(node), Kind::Fusion(FusionKind::Loop | FusionKind::Input))
            && members.any(computes)
    })
}

/// The fusions that run on the device.
fn fusions(program: &Program) -> impl Iterator<Item = NodeId> {
    let computations = program.launched_computations().into_iter().map(|it| &program.computations[it]);
    let nodes = computations.filter(|it| !it.is_offloaded).flat_map(|it| it.instructions.iter().copied());
    nodes.filter(|&node| program.fusion_body(node).is_some())
}
