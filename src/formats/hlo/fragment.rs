//! A part of a module, as bug reports quote it: loose instructions, computations in any order, and `...`.

use foldhash::HashMap;

use super::{Cursor, Parser, lines};
use crate::formats::statement::Part;
use crate::formats::{Error, Result};
use crate::limits::clipped;
use crate::program::{
    CompId, Family, Fragment, Instruction, Kind, NodeId, Program, ShapeId, ShapeKind, Span,
};

/// The name of the computation that holds the instructions outside any braces.
const LOOSE: &str = "fragment";
const STAND_IN: &str = "stand-in";

/// What the parser keeps while it reads a fragment.
#[derive(Default)]
pub(super) struct State<'a> {
    text: &'a str,
    /// Where each statement outside braces starts, until it is read, and where it ends.
    unread: HashMap<usize, usize>,
    /// The starts of the computations and loose instructions.
    starts: HashMap<(Part, &'a str), usize>,
    loose: Option<CompId>,
    fragment: Fragment,
    has_dots: bool,
    has_open_computation: bool,
    lacks_operand: bool,
}

/// Parses a text that [`super::parse`] refused with `fault`. `starts` has the offsets of its statements outside braces.
///
/// The fault stands if nothing shows that the text is only a part: a whole module that lacks an operand is damaged.
pub fn parse_fragment(text: &str, starts: &[usize], fault: Error) -> Result<Program> {
    let mut state = State { text, ..State::default() };
    for (index, &start) in starts.iter().enumerate() {
        let end = starts.get(index + 1).copied().unwrap_or(text.len());
        state.unread.insert(start, end);
        if let Some(statement) = text[start..end].lines().next().and_then(lines::statement) {
            let part = if statement.part == Part::Instruction { statement.part } else { Part::Computation };
            state.starts.entry((part, statement.name)).or_insert(start);
        }
    }
    let mut parser = Parser { fragment: Some(state), ..Parser::new(text) };
    let outcome = starts.iter().try_for_each(|&start| parser.statement_at(start));
    let (mut program, state) = (parser.program, parser.fragment.unwrap_or_default());
    let is_part = state.has_dots
        || match (program.name.is_empty(), program.entry) {
            (false, None) => state.loose.is_some(),
            (false, Some(_)) => false,
            (true, None) => true,
            (true, Some(_)) => state.has_open_computation || state.loose.is_some() || !state.lacks_operand,
        };
    if !is_part {
        return Err(fault);
    }
    outcome?;
    let callers = program.callers();
    let outermost = program.computations.keys().rfind(|&id| callers[id].is_none());
    let entry = program.entry.or(state.loose).or(outermost).ok_or(fault)?;
    program.entry = Some(entry);
    if program.name.is_empty() {
        program.name = program.computation_name(entry).to_owned();
    }
    take_shapes_from_bodies(&mut program, &state.fragment);
    program.annotations.fragment = Some(state.fragment);
    Ok(program)
}

/// A fusion's body states the shapes of operands that the text only names.
fn take_shapes_from_bodies(program: &mut Program, fragment: &Fragment) {
    for fusion in (0..program.instructions.len()).map(NodeId::from) {
        let Some(body) = program.fusion_body(fusion) else { continue };
        for &member in &program.computations[body].instructions {
            if let Kind::Parameter(number) = program.kind(member)
                && let Some(&operand) = program.operands(fusion).get(number as usize)
                && fragment.stand_ins.contains(&operand)
                && program.shape(operand).kind == ShapeKind::Opaque
            {
                program.instructions[operand].shape = program.instructions[member].shape;
            }
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads the statement that starts there, unless it has been read, and comes back.
    fn statement_at(&mut self, start: usize) -> Result<()> {
        let Some(state) = &mut self.fragment else { return Ok(()) };
        let Some(end) = state.unread.remove(&start) else { return Ok(()) };
        let first_line = state.text[start..end].lines().next().unwrap_or_default();
        let outer = std::mem::replace(&mut self.cursor, Cursor::new(&state.text[..end]));
        self.cursor.at = start;
        if lines::statement(first_line).is_some_and(|it| it.part == Part::Instruction) {
            self.loose_instruction()?;
        } else {
            self.header()?;
            self.computations()?;
        }
        self.cursor = outer;
        Ok(())
    }

    /// Whatever follows the instruction is ignored, since it can be the rest of a sentence.
    fn loose_instruction(&mut self) -> Result<()> {
        let known = self.fragment.as_ref().and_then(|state| state.loose);
        let computation = known.unwrap_or_else(|| self.add_computation(LOOSE));
        if let Some(state) = &mut self.fragment {
            state.loose = Some(computation);
        }
        self.cursor.eat_keyword("ROOT");
        self.program.computations[computation].root = Some(self.instruction(computation)?);
        self.eat_dots();
        Ok(())
    }

    /// Reads a computation or a loose instruction that is used above its definition, if there is one.
    fn read_ahead(&mut self, part: Part, name: &'a str) -> Result<()> {
        match self.fragment.as_ref().and_then(|state| state.starts.get(&(part, name)).copied()) {
            Some(start) => self.nested(|parser| parser.statement_at(start)),
            None => Ok(()),
        }
    }

    /// Passes over `...` in a fragment, and says whether there was any.
    pub(super) fn eat_dots(&mut self) -> bool {
        let Some(state) = &mut self.fragment else { return false };
        let found = self.cursor.eat_dots();
        state.has_dots |= found;
        found
    }

    /// Whether a fragment ends inside a computation.
    pub(super) fn ends_early(&mut self) -> bool {
        let Some(state) = &mut self.fragment else { return false };
        let ends = self.cursor.peek().is_none();
        state.has_open_computation |= ends;
        ends
    }

    /// Whether two roots are to be expected, because dots may stand for the border between two computations.
    pub(super) fn has_passed_dots(&self) -> bool {
        self.fragment.as_ref().is_some_and(|state| state.has_dots)
    }

    pub(super) fn is_stand_in(&self, node: NodeId) -> bool {
        self.fragment.as_ref().is_some_and(|state| state.fragment.stand_ins.contains(&node))
    }

    /// An operand of a fragment that is not defined above its use. Its text, with any shape, is at `start`.
    pub(super) fn missing_operand(
        &mut self,
        computation: CompId,
        name: &'a str,
        start: usize,
    ) -> Result<NodeId> {
        if self.fragment.as_ref().is_some_and(|state| state.loose == Some(computation)) {
            self.read_ahead(Part::Instruction, name)?;
        }
        let sym = self.program.strings.intern(name);
        if let Some(node) = self.nodes.get(computation, sym) {
            return Ok(node);
        }
        let end = std::mem::replace(&mut self.cursor.at, start);
        let shape = if self.at_shape() { self.shape()? } else { self.unstated_shape() };
        self.cursor.at = end;
        let node = self.add_stand_in(name, computation, shape, Kind::Other, Vec::new());
        self.nodes.insert(computation, sym, node);
        if let Some(state) = &mut self.fragment {
            state.lacks_operand = true;
        }
        Ok(node)
    }

    /// A computation that a fragment calls and has not defined above. A fusion's stand-in reads all its operands.
    pub(super) fn missing_callee(&mut self, name: &'a str, caller: &Instruction) -> Result<CompId> {
        self.read_ahead(Part::Computation, name)?;
        if let Some(&computation) = self.computations.get(name) {
            return Ok(computation);
        }
        let computation = self.add_computation(name);
        let mut parameters = Vec::new();
        if matches!(caller.kind, Kind::Fusion(_)) {
            for (number, operand) in (0..).zip(caller.operands.of(&self.program.operands).to_vec()) {
                let (shape, kind) = (self.program.instructions[operand].shape, Kind::Parameter(number));
                let name = format!("{}/param_{number}", clipped(name));
                parameters.push(self.add_stand_in(&name, computation, shape, kind, Vec::new()));
            }
        }
        let shape = if parameters.is_empty() { self.unstated_shape() } else { caller.shape };
        let root = self.add_stand_in(name, computation, shape, Kind::Other, parameters);
        self.program.computations[computation].root = Some(root);
        self.computations.insert(name, computation);
        Ok(computation)
    }

    fn add_stand_in(
        &mut self,
        name: &str,
        computation: CompId,
        shape: ShapeId,
        kind: Kind,
        operands: Vec<NodeId>,
    ) -> NodeId {
        let program = &mut self.program;
        let instruction = Instruction {
            name: program.strings.intern(name),
            opcode: program.strings.intern(if kind == Kind::Other { STAND_IN } else { "parameter" }),
            kind,
            family: Family::Other,
            shape,
            computation,
            operands: Span::append(&mut program.operands, operands),
            ..Instruction::default()
        };
        let node = program.push(instruction);
        if let Some(state) = &mut self.fragment {
            state.fragment.stand_ins.insert(node);
        }
        node
    }
}
