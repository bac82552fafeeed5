//! Which buffers each instruction's result is made of.
//!
//! The assignment says which parts of a result are new buffers. Every other part is handed on from an operand or
//! from a called computation, as by a tuple, a bitcast or a loop that leaves a value alone.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use crate::lists::Arrange;
use crate::program::{Buffer, CompId, Kind, Memory, NodeId, Program, ShapeId, ShapeKind};

/// A result, or a part of one. A part that is handed on is shared, so large tuples cost nothing to pass around.
#[derive(Default)]
pub struct Part {
    /// A position in the memory's buffers.
    pub buffer: Option<usize>,
    /// For a tuple. Each is a lower position in the list of parts.
    pub children: Vec<PartId>,
}

pub type PartId = usize;

/// For each computation, the first instruction that runs it, and its place among that one's calls.
pub type Callers = TiVec<CompId, Option<(NodeId, usize)>>;

/// The first part, which stands for all that has no buffer.
const NOTHING: PartId = 0;

pub struct Flow<'a> {
    program: &'a Program,
    callers: &'a Callers,
    pub parts: Vec<Part>,
    pub results: TiVec<NodeId, PartId>,
    /// For each buffer, the instruction that defines it.
    pub definers: Vec<Option<NodeId>>,
}

impl<'a> Flow<'a> {
    /// `sequence` has operands before their users, and called computations before their callers.
    pub fn new(program: &'a Program, callers: &'a Callers, sequence: &[NodeId], memory: &Memory) -> Self {
        let mut by_name: HashMap<&str, Vec<(usize, &Buffer)>> = HashMap::default();
        for (position, buffer) in memory.buffers.iter().enumerate() {
            by_name.entry(&memory.strings[buffer.instruction]).or_default().push((position, buffer));
        }
        let mut flow = Self {
            program,
            callers,
            parts: vec![Part::default()],
            results: vec![NOTHING; program.instructions.len()].into(),
            definers: vec![None; memory.buffers.len()],
        };
        for &node in sequence {
            let mut defined = by_name.remove(program.name_of(node)).unwrap_or_default();
            defined.arrange_by_key(|&(_, buffer)| &buffer.index);
            let handed_on = flow.handed_on(node);
            flow.results[node] = flow.define(handed_on, program.instructions[node].shape, &defined, 0);
            for (position, _) in defined {
                flow.definers[position] = Some(node);
            }
        }
        flow
    }

    /// What the result would be if the instruction defined no buffer.
    fn handed_on(&mut self, node: NodeId) -> PartId {
        let program = self.program;
        let first = self.operand(node, 0);
        match program.opcode(node) {
            "parameter" => self.argument(node),
            "tuple" => self.operands(node),
            "get-tuple-element" => self.child(first, program.element_index(node).unwrap_or_default()),
            "bitcast" | "copy" | "domain" | "add-dependency" | "opt-barrier" | "while" | "async-update"
            | "all-reduce-done" => first,
            "call" | "conditional" => self.called_root(node),
            "send" => self.tuple(vec![first]),
            "recv-done" => self.tuple(vec![self.child(first, 0)]),
            "copy-start" => self.tuple(vec![NOTHING, first]),
            "copy-done" => self.child(first, 0),
            "all-reduce-start" => NOTHING,
            // The other asynchronous pairs hold their operands first, and then their result.
            opcode if opcode.ends_with("-start") => {
                let is_bare = matches!(opcode, "all-gather-start" | "collective-permute-start")
                    && program.operands(node).len() == 1;
                let operands = if is_bare { first } else { self.operands(node) };
                self.tuple(vec![operands, self.called_root(node)])
            }
            opcode if opcode.ends_with("-done") => self.child(first, 1),
            _ => NOTHING,
        }
    }

    /// What the caller passes for a parameter.
    fn argument(&self, parameter: NodeId) -> PartId {
        let instruction = &self.program.instructions[parameter];
        match (instruction.kind, self.callers[instruction.computation]) {
            (_, Some((caller, branch))) if self.program.opcode(caller) == "conditional" => {
                self.operand(caller, 1 + branch)
            }
            (Kind::Parameter(number), Some((caller, _))) => self.operand(caller, number as usize),
            _ => NOTHING,
        }
    }

    /// `base` with the buffers that an instruction defines, which are sorted and agree in `depth` indices.
    fn define(&mut self, base: PartId, shape: ShapeId, defined: &[(usize, &Buffer)], depth: usize) -> PartId {
        if defined.is_empty() {
            return base;
        }
        let shapes = match &self.program.shapes[shape].kind {
            ShapeKind::Tuple(shapes) => &shapes[..],
            _ => &[],
        };
        let children = (0..shapes.len()).map(|index| self.child(base, index)).collect();
        let mut part = Part { buffer: self.parts[base].buffer, children };
        for group in defined.chunk_by(|a, b| a.1.index.get(depth) == b.1.index.get(depth)) {
            match group[0].1.index.get(depth).map(|&index| index as usize) {
                None => part.buffer = Some(group[0].0),
                Some(index) if index < shapes.len() => {
                    part.children[index] = self.define(part.children[index], shapes[index], group, depth + 1);
                }
                Some(_) => {}
            }
        }
        self.add(part)
    }

    fn operand(&self, node: NodeId, index: usize) -> PartId {
        self.program.operands(node).get(index).map_or(NOTHING, |&operand| self.results[operand])
    }

    fn operands(&mut self, node: NodeId) -> PartId {
        self.tuple(self.program.operands(node).iter().map(|&operand| self.results[operand]).collect())
    }

    fn called_root(&self, node: NodeId) -> PartId {
        let root =
            self.program.calls(node).first().and_then(|it| self.program.computations[it.computation].root);
        root.map_or(NOTHING, |root| self.results[root])
    }

    fn child(&self, part: PartId, index: usize) -> PartId {
        self.parts[part].children.get(index).copied().unwrap_or(NOTHING)
    }

    fn tuple(&mut self, children: Vec<PartId>) -> PartId {
        self.add(Part { buffer: None, children })
    }

    fn add(&mut self, part: Part) -> PartId {
        self.parts.push(part);
        self.parts.len() - 1
    }
}
