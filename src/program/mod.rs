//! The one graph model that every importer ends in, and the decision log that may come with it.

mod annotations;
mod ids;
mod instruction;
mod launches;
mod log;
mod memory;
pub mod names;
mod occupancy;
mod profile;
mod runs;
mod scope;
mod shape;
mod source;
mod strings;
mod thunks;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

pub use annotations::*;
pub use ids::{CompId, FrameId, NodeId, ShapeId, Span};
pub use instruction::{Attribute, Call, Family, FusionKind, Instruction, Kind};
pub use log::{Cores, Device, Log, Step, StepCounts, Users};
pub use memory::{Allocation, AllocationKind, Buffer, LiveRange, Memory, MemoryPart, NamedRange};
pub use occupancy::{LiveBuffer, Peak};
pub use profile::{EmbeddedModule, Measured, ModuleTimes, Profile};
pub use runs::{Certainty, Runs, Total};
pub use scope::{Phase, Scope, without_number};
pub use shape::{Layout, Shape, ShapeKind};
pub use source::{Frame, Origin, Origins, SourceText, file_name};
pub use strings::{Strings, Sym};
pub use thunks::{KernelLaunch, Launch, Thunks};

use crate::limits;

/// A module: computations of instructions, held in flat tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub name: String,
    pub strings: Strings,
    pub shapes: TiVec<ShapeId, Shape>,
    pub frames: TiVec<FrameId, Frame>,
    pub computations: TiVec<CompId, Computation>,
    pub instructions: TiVec<NodeId, Instruction>,
    /// `None` only for a program without computations.
    pub entry: Option<CompId>,
    /// Whether its instructions stand in the order in which they run, as they do only at the end of a compilation.
    pub is_scheduled: bool,
    /// The results of the entry that take over the memory of a donated parameter.
    pub aliases: Vec<Alias>,
    pub annotations: Annotations,
    /// The lists that each instruction's spans point into.
    pub operands: Vec<NodeId>,
    pub calls: Vec<Call>,
    pub attributes: Vec<Attribute>,
}

/// A result of the entry, and the parameter whose memory it takes. A path leads into a tuple, and is empty for an array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alias {
    pub result_path: Vec<u32>,
    pub parameter: u32,
    pub parameter_path: Vec<u32>,
}

/// A function, loop body, fusion body or reducer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Computation {
    pub name: Sym,
    /// In the compiler's order.
    pub instructions: Vec<NodeId>,
    pub root: Option<NodeId>,
    /// Whether it has an execution thread other than the main one, as code that is offloaded to the host does.
    pub is_offloaded: bool,
}

impl Program {
    /// The instruction's name before any fusion.
    pub fn name_of(&self, node: NodeId) -> &str {
        &self.strings[self.instructions[node].name]
    }

    pub fn opcode(&self, node: NodeId) -> &str {
        &self.strings[self.instructions[node].opcode]
    }

    pub fn kind(&self, node: NodeId) -> Kind {
        self.instructions[node].kind
    }

    pub fn family(&self, node: NodeId) -> Family {
        self.instructions[node].family
    }

    pub fn computation_of(&self, node: NodeId) -> CompId {
        self.instructions[node].computation
    }

    pub fn shape(&self, node: NodeId) -> &Shape {
        &self.shapes[self.instructions[node].shape]
    }

    /// The shape as the file prints it, which compares across programs.
    pub fn shape_text(&self, node: NodeId) -> &str {
        &self.strings[self.shape(node).text]
    }

    /// The name stack, which is empty if the file has none.
    pub fn op_name(&self, node: NodeId) -> &str {
        &self.strings[self.instructions[node].origin.op_name]
    }

    /// The operands as written, repeats included.
    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        self.instructions[node].operands.of(&self.operands)
    }

    pub fn calls(&self, node: NodeId) -> &[Call] {
        self.instructions[node].calls.of(&self.calls)
    }

    pub fn attributes(&self, node: NodeId) -> &[Attribute] {
        self.instructions[node].attributes.of(&self.attributes)
    }

    /// The text of one attribute's value, as written.
    pub fn attribute(&self, node: NodeId, key: &str) -> Option<&str> {
        let attribute = self.attributes(node).iter().find(|attribute| &self.strings[attribute.key] == key)?;
        Some(&self.strings[attribute.value])
    }

    /// The name of the function that a custom call runs.
    pub fn target(&self, node: NodeId) -> Option<&str> {
        Some(self.attribute(node, "custom_call_target")?.trim_matches('"'))
    }

    /// The tuple that a `get-tuple-element` reads, and which part it takes.
    pub fn selection(&self, node: NodeId) -> Option<(NodeId, usize)> {
        if self.instructions[node].kind != Kind::GetTupleElement {
            return None;
        }
        Some((*self.operands(node).first()?, self.attribute(node, "index")?.parse().ok()?))
    }

    pub fn element_index(&self, node: NodeId) -> Option<usize> {
        Some(self.selection(node)?.1)
    }

    /// The shape of the result, or of the first of several.
    pub fn first_result(&self, node: NodeId) -> ShapeId {
        match &self.shape(node).kind {
            ShapeKind::Tuple(parts) if !parts.is_empty() => parts[0],
            _ => self.instructions[node].shape,
        }
    }

    pub fn computation_name(&self, computation: CompId) -> &str {
        &self.strings[self.computations[computation].name]
    }

    pub fn find_computation(&self, name: &str) -> Option<CompId> {
        let name = self.strings.find(name)?;
        self.computations.position(|computation| computation.name == name)
    }

    pub fn computations_by_name(&self) -> HashMap<&str, CompId> {
        self.computations
            .keys()
            .map(|computation| (self.computation_name(computation), computation))
            .collect()
    }

    /// The body of an instruction that was a fusion from the start.
    pub fn fusion_body(&self, node: NodeId) -> Option<CompId> {
        match self.instructions[node].kind {
            Kind::Fusion(_) => Some(self.calls(node).first()?.computation),
            _ => None,
        }
    }

    pub fn is_root(&self, node: NodeId) -> bool {
        self.computations[self.instructions[node].computation].root == Some(node)
    }

    pub fn is_scalar_constant(&self, node: NodeId) -> bool {
        self.instructions[node].kind == Kind::Constant && self.shape(node).elements().is_some_and(|n| n <= 1)
    }

    /// For each computation, the first instruction that calls it.
    pub fn callers(&self) -> TiVec<CompId, Option<NodeId>> {
        let mut callers: TiVec<CompId, _> = vec![None; self.computations.len()].into();
        for node in self.instructions.keys() {
            for call in self.calls(node) {
                callers[call.computation].get_or_insert(node);
            }
        }
        callers
    }

    /// The computations that are not the body of a fusion.
    pub fn outer_computations(&self) -> Vec<CompId> {
        let callers = self.callers();
        let is_body = |id: CompId| callers[id].is_some_and(|caller| self.fusion_body(caller).is_some());
        self.computations.keys().filter(|&id| !is_body(id)).collect()
    }

    /// What the entry reaches without entering a fusion. XLA leaves dead computations in a module.
    pub fn live_computations(&self) -> TiVec<CompId, bool> {
        let mut live: TiVec<CompId, _> = vec![false; self.computations.len()].into();
        let mut pending = Vec::from_iter(self.entry);
        while let Some(computation) = pending.pop() {
            if std::mem::replace(&mut live[computation], true) {
                continue;
            }
            for &node in &self.computations[computation].instructions {
                if self.fusion_body(node).is_none() {
                    pending.extend(self.calls(node).iter().map(|call| call.computation));
                }
            }
        }
        live
    }

    /// A frame and its callers, innermost first.
    pub fn stack(&self, frame: Option<FrameId>) -> impl Iterator<Item = &Frame> {
        let get = |id: Option<FrameId>| self.frames.get(id?);
        std::iter::successors(get(frame), move |frame| get(frame.caller)).take(limits::STACK_FRAMES)
    }

    /// The innermost frame of an instruction's source stack.
    pub fn frame(&self, node: NodeId) -> Option<&Frame> {
        self.frames.get(self.instructions[node].origin.frame?)
    }

    /// Adds a source file's path. Each line of it gets a copy, so only the end of a very long one is kept.
    pub fn add_path(&mut self, path: &str) -> Sym {
        let start = path.ceil_char_boundary(path.len().saturating_sub(limits::PATH_BYTES));
        self.strings.intern(&path[start..])
    }

    /// Adds an instruction to the end of its computation.
    pub fn push(&mut self, instruction: Instruction) -> NodeId {
        let computation = instruction.computation;
        let node = self.instructions.push_and_get_key(instruction);
        self.computations[computation].instructions.push(node);
        node
    }
}
