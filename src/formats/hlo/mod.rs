//! HLO text, as every XLA since JAX 0.4 prints it and as people type it.
//!
//! Opcodes, element types and attributes that we don't know are kept as text.

mod cursor;
mod entry;
mod fragment;
mod instruction;
pub(super) mod lines;
mod metadata;
mod nodes;
pub mod opcodes;
mod print;
pub mod proto;
mod shape;

use foldhash::HashMap;

use self::cursor::Cursor;
pub(super) use self::fragment::parse_fragment;
pub use self::print::print_instruction;
use super::{Error, Result};
use crate::limits;
use crate::program::{Attribute, CompId, Computation, Family, FusionKind, NodeId, Program, ShapeId, Sym};

/// Parses a module. Without `ENTRY`, the last computation is the entry.
pub fn parse(text: &str) -> Result<Program> {
    /// XLA's lines are longer than this, and a text of empty ones must not claim memory.
    const SHORTEST_LINE: usize = 64;
    let mut parser = Parser::new(text);
    // Most lines bring a name. Growing the table step by step would hash them all again and again.
    parser
        .program
        .strings
        .reserve(memchr::memchr_iter(b'\n', text.as_bytes()).count().min(text.len() / SHORTEST_LINE));
    parser.module()?;
    Ok(parser.program)
}

/// Whether a text that starts like this is HLO.
pub fn starts_module(head: &str) -> bool {
    let mut parser = Parser::new(head);
    parser.cursor.eat_keyword("HloModule")
        || parser.cursor.eat_keyword(metadata::TITLES[0])
        || parser.computation_header().is_ok() && {
            let cursor = &mut parser.cursor;
            cursor.eat(b'{') && (cursor.eat_keyword("ROOT") || !cursor.word().is_empty() && cursor.eat(b'='))
        }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    program: Program,
    depth: usize,
    /// Of all fusions so far.
    members: u64,
    shapes: HashMap<&'a str, ShapeId>,
    computations: HashMap<&'a str, CompId>,
    nodes: nodes::Nodes,
    custom_kinds: HashMap<Sym, FusionKind>,
    body_families: HashMap<CompId, Family>,
    tables: metadata::Tables,
    /// Stacks, since an operand or attribute can hold whole instructions.
    pending_operands: Vec<NodeId>,
    pending_attributes: Vec<Attribute>,
    /// Only for a text that is no whole module.
    fragment: Option<fragment::State<'a>>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            cursor: Cursor::new(text),
            program: Program::default(),
            depth: 0,
            members: 0,
            shapes: HashMap::default(),
            computations: HashMap::default(),
            nodes: nodes::Nodes::default(),
            custom_kinds: HashMap::default(),
            body_families: HashMap::default(),
            tables: metadata::Tables::default(),
            pending_operands: Vec::new(),
            pending_attributes: Vec::new(),
            fragment: None,
        }
    }

    fn module(&mut self) -> Result<()> {
        let layout = self.header()?;
        let last = self.computations()?;
        let can_be_entry =
            |&last: &_| layout.is_none_or(|it| entry::is_unmarked_entry(&self.program, last, it));
        let Some(entry) = self.program.entry.or_else(|| last.filter(can_be_entry)) else {
            return Err(self.cursor.expected("the entry computation"));
        };
        self.program.entry = Some(entry);
        if self.program.name.is_empty() {
            self.program.name = self.program.computation_name(entry).to_owned();
        }
        Ok(())
    }

    /// Reads the module's first line if it comes next, and gives the entry's layout if that states it.
    fn header(&mut self) -> Result<Option<&'a str>> {
        if !self.cursor.eat_keyword("HloModule") {
            return Ok(None);
        }
        self.program.name = self.cursor.name("the module's name")?.to_owned();
        self.cursor.eat(b':');
        let [is_scheduled, layout, aliases] =
            self.some_attributes(["is_scheduled", "entry_computation_layout", "input_output_alias"])?;
        self.program.aliases = aliases.map(entry::aliases).unwrap_or_default();
        self.program.is_scheduled = is_scheduled == Some("true");
        Ok(layout)
    }

    /// Reads tables and computations up to the end, and gives the last computation.
    fn computations(&mut self) -> Result<Option<CompId>> {
        let mut last = None;
        while self.cursor.peek().is_some() {
            if !self.eat_dots() && !self.table()? {
                last = Some(self.computation()?);
            }
        }
        Ok(last)
    }

    fn computation(&mut self) -> Result<CompId> {
        let start = self.cursor.at;
        let (name, is_entry) = self.computation_header()?;
        let computation = self.body(name)?;
        let [thread] = self.some_attributes(["execution_thread"])?;
        self.program.computations[computation].is_offloaded = thread.is_some_and(|name| name != "\"main\"");
        if let Some(other) = self.computations.insert(name, computation) {
            let problem = match self.program.computations[other].root {
                Some(root) if self.is_stand_in(root) => format!("the computation `{name}` calls itself"),
                _ => format!("two computations are named `{name}`"),
            };
            return Err(self.cursor.error_at(start, problem));
        }
        if is_entry && self.program.entry.replace(computation).is_some() {
            return Err(self.cursor.error_at(start, "a second computation is marked `ENTRY`"));
        }
        Ok(computation)
    }

    /// Reads `ENTRY name (parameters) -> shape`, and gives the name and whether it is the entry.
    fn computation_header(&mut self) -> Result<(&'a str, bool)> {
        let is_entry = self.cursor.eat_keyword("ENTRY");
        let name = self.cursor.name("a computation's name")?;
        if self.cursor.peek() == Some(b'(') {
            self.cursor.skip_group()?;
            self.cursor.expect(b'-')?;
            self.cursor.expect(b'>')?;
            self.skip_shape()?;
        }
        Ok((name, is_entry))
    }

    /// Reads `{ instructions }`. Without `ROOT`, the last instruction is the root.
    fn body(&mut self, name: &str) -> Result<CompId> {
        self.cursor.expect(b'{')?;
        let computation = self.add_computation(name);
        let (mut root, mut last) = (None, None);
        while !self.cursor.eat(b'}') && !self.ends_early() {
            if self.eat_dots() {
                continue;
            }
            let is_root = self.cursor.eat_keyword("ROOT");
            if is_root && root.is_some() && !self.has_passed_dots() {
                return Err(self.cursor.error_at(self.cursor.at, "a second instruction is marked `ROOT`"));
            }
            last = Some(self.instruction(computation)?);
            root = if is_root { last } else { root };
        }
        self.program.computations[computation].root = root.or(last);
        Ok(computation)
    }

    fn add_computation(&mut self, name: &str) -> CompId {
        let name = self.program.strings.intern(name);
        self.program.computations.push_and_get_key(Computation { name, ..Default::default() })
    }

    /// Moves to the name of the next attribute, if there is one.
    fn eat_attribute_comma(&mut self) -> bool {
        while self.cursor.eat(b',') {
            // In a fragment, a comma can also come before dots, or before the rest of a sentence.
            if !self.eat_dots() {
                return self.fragment.is_none() || lines::is_assignment(self.cursor.after_space());
            }
        }
        false
    }

    /// Reads the attributes of a module or a computation, and gives the values of those that are wanted.
    fn some_attributes<const N: usize>(&mut self, wanted: [&str; N]) -> Result<[Option<&'a str>; N]> {
        let mut values = [None; N];
        while self.eat_attribute_comma() {
            let name = self.cursor.name("an attribute's name")?;
            self.cursor.expect(b'=')?;
            let value = self.cursor.value()?;
            if let Some(index) = wanted.iter().position(|&it| it == name) {
                values[index] = Some(value);
            }
        }
        Ok(values)
    }

    /// Reads items with commas between them, up to and including `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.cursor.eat(close) {
            item(self)?;
            if !self.cursor.eat(b',') {
                return self.cursor.expect(close);
            }
        }
        Ok(())
    }

    /// Runs a part of the grammar that can hold itself.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Error::too_deep());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
