//! What an instruction is by itself, as hashes that mean the same in any program. No numeric suffix enters one.

use std::hash::BuildHasher;

use crate::program::{CompId, Family, Kind, NodeId, Phase, Program, Scope, ShapeKind, Sym};

/// Stands for a fact that the file doesn't hold.
pub const UNKNOWN: u64 = 0;

/// One hash of several, in order.
pub fn mix(parts: &[u64]) -> u64 {
    /// The golden ratio, which spreads small numbers over all the bits.
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    parts.iter().fold(SPREAD, |state, part| {
        let state = (state ^ part).wrapping_mul(SPREAD);
        (state ^ state >> 29).wrapping_mul(SPREAD).rotate_left(32)
    })
}

pub fn hash(text: &str) -> u64 {
    if text.is_empty() { UNKNOWN } else { foldhash::quality::FixedState::default().hash_one(text) }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    /// What [`operation`] gives, with the members' opcodes for a fusion that wasn't opened.
    pub operation: u64,
    /// The operation with a constant's value, except that all matrix products and library calls are alike.
    pub outline: u64,
    /// Of the result, or of its first part. It survives a change of layout, rank or element type.
    pub elements: u64,
    /// The operation, shape, attributes and literal.
    pub exact: u64,
    /// The name stack.
    pub scope: u64,
    /// Whether the name stack says that it is forward work that the backward pass does again, or that it is not.
    pub recomputation: u64,
    /// The source file and line.
    pub line: u64,
    /// A parameter's name, if that says more than its number.
    pub name: u64,
    /// A parameter's number, or a tuple element's index, with how many there are.
    pub place: u64,
}

/// A library call's target, or else the opcode without an MLIR dialect.
pub fn operation(program: &Program, node: NodeId) -> &str {
    let opcode = program.opcode(node);
    let is_library = program.family(node) == Family::Library;
    if is_library && let Some(target) = program.target(node) {
        return target;
    }
    opcode.split_once('.').map_or(opcode, |(_, name)| name)
}

/// Labels the instructions of one program.
pub struct Labeller<'a> {
    program: &'a Program,
    /// By string: its hash, and what it says as a name stack. Both are filled on demand.
    texts: Vec<u64>,
    scopes: Vec<(u64, u64)>,
    /// The number of the current computation's parameters, and a hash of their shapes.
    parameters: u64,
    signature: u64,
}

impl<'a> Labeller<'a> {
    pub fn new(program: &'a Program) -> Self {
        let count = program.strings.count();
        Self {
            program,
            texts: vec![UNKNOWN; count],
            scopes: vec![(UNKNOWN, UNKNOWN); count],
            parameters: 0,
            signature: 0,
        }
    }

    /// A parameter's number only identifies it between computations that take the same parameters.
    pub fn enter(&mut self, computation: CompId) {
        let program = self.program;
        (self.parameters, self.signature) = (0, 0);
        for &node in &program.computations[computation].instructions {
            if let Kind::Parameter(number) = program.kind(node) {
                let shape = self.text(program.shape(node).text);
                self.parameters += 1;
                self.signature = self.signature.wrapping_add(mix(&[number.into(), shape]));
            }
        }
    }

    pub fn text(&mut self, text: Sym) -> u64 {
        let known = &mut self.texts[text.index()];
        if *known == UNKNOWN {
            *known = hash(&self.program.strings[text]);
        }
        *known
    }

    /// A label's `scope` and `recomputation`.
    fn scope(&mut self, op_name: Sym) -> (u64, u64) {
        let known = &mut self.scopes[op_name.index()];
        if known.0 == UNKNOWN && !op_name.is_empty() {
            let scope = Scope::parse(&self.program.strings[op_name]);
            let own = mix(&[scope.phase as u64, hash(scope.primitive)]);
            known.0 = scope.names.iter().fold(own, |all, name| mix(&[all, hash(name)]));
            known.1 = 1 + u64::from(scope.phase == Phase::Rematerialised);
        }
        *known
    }

    pub fn label(&mut self, node: NodeId) -> Label {
        let program = self.program;
        let (instruction, shape) = (&program.instructions[node], program.shape(node));
        let members =
            program.fusion_body(node).map_or(&[][..], |body| &program.computations[body].instructions);
        let operation = members.iter().fold(hash(operation(program, node)), |sum, &member| {
            sum.wrapping_add(self.text(program.instructions[member].opcode))
        });
        let literal = self.text(instruction.literal);
        let first_part = &program.shapes[program.first_result(node)];
        let (frame, (scope, recomputation)) = (program.frame(node), self.scope(instruction.origin.op_name));
        let mut label = Label {
            operation,
            outline: if instruction.family == Family::Library { 1 } else { mix(&[operation, literal]) },
            elements: first_part.elements().unwrap_or(0),
            exact: mix(&[operation, self.text(shape.text), self.attributes(node), literal]),
            scope,
            recomputation,
            line: frame.map_or(UNKNOWN, |frame| mix(&[self.text(frame.file), frame.line.into()])),
            ..Label::default()
        };
        if let Kind::Parameter(number) = instruction.kind {
            label.exact = mix(&[self.signature, number.into()]);
            label.place = mix(&[self.parameters, number.into()]);
            label.name = hash(telling_name(program.name_of(node), number));
        } else if let Some((tuple, index)) = program.selection(node)
            && let ShapeKind::Tuple(parts) = &program.shape(tuple).kind
        {
            label.place = mix(&[operation, parts.len() as u64, index as u64]);
        }
        label
    }

    /// Attributes that hold names are left out. A reducer counts by its root's opcode.
    fn attributes(&mut self, node: NodeId) -> u64 {
        let program = self.program;
        let calls = program.calls(node);
        let mut sum = 0u64;
        for attribute in program.attributes(node) {
            let holds_names = calls.iter().any(|call| call.role == attribute.key)
                || matches!(&program.strings[attribute.key], "control-predecessors" | "channel_id");
            if !holds_names {
                sum = sum.wrapping_add(mix(&[self.text(attribute.key), self.text(attribute.value)]));
            }
        }
        let roots = calls.iter().filter_map(|call| program.computations[call.computation].root);
        roots.fold(sum, |sum, root| mix(&[sum, self.text(program.instructions[root].opcode)]))
    }
}

/// A parameter's name without its suffix; empty for one such as `Arg_7` or `param.3`.
fn telling_name(name: &str, number: u32) -> &str {
    let stem = name.split('.').next().unwrap_or(name);
    let word = stem.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_numbered = stem[word.len()..].parse() == Ok(number);
    if is_numbered || matches!(word.trim_end_matches('_'), "param" | "parameter") { "" } else { stem }
}
