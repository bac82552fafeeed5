//! A module as binary protobuf: an `HloModuleProto`, an `HloProto` with its buffers, or a snapshot around that.
//!
//! It is printed as HLO text, and then parsed like any other, so that both forms give the same program.

mod attributes;
mod buffers;
mod dimensions;
mod literal;
mod module;
mod shape;
mod text;

use std::io::Read;

use prost::Message;

use self::module::Printer;
use crate::formats::buffers::infer_live_ranges;
use crate::formats::wire::{self, Header, Value};
use crate::formats::{Error, Position, Result, backend_config, read_whole};
use crate::program::{Memory, Program};

/// The field in which an `HloProto` holds the module, and a snapshot the `HloProto`. A module has its name there.
const INNER: u32 = 1;
const ENTRY_NAME: u32 = 2;
const BUFFER_ASSIGNMENT: u32 = 3;
const MOST_WRAPPERS: usize = 2;

/// What a module's protobuf holds.
#[derive(Debug, PartialEq)]
pub struct Module {
    pub program: Program,
    /// The id in the names of its dumped files, and in a profile.
    pub id: u64,
    /// Whether the instructions are in the order in which they run, as in a final module.
    pub is_scheduled: bool,
    /// Only a final module has it. The protobuf has no live ranges, so they are inferred.
    pub memory: Option<Memory>,
}

/// Whether a file that starts like this is a module's protobuf.
pub fn starts(head: &[u8]) -> bool {
    opening(head).is_some()
}

/// The name of the module in a file that starts like this.
pub fn name(head: &[u8]) -> Option<String> {
    opening(head).map(|(_, name)| text::name(name))
}

/// How many messages wrap the module, and its name. A module starts with that, and then with its entry's name.
fn opening(mut head: &[u8]) -> Option<(usize, &str)> {
    for wrappers in 0..=MOST_WRAPPERS {
        let mut rest = head;
        if let Some((INNER, Value::Delimited(name))) = wire::field(&mut rest)
            && let Some((ENTRY_NAME, Header::Delimited(_))) = wire::header(&mut rest)
            && let Ok(name) = str::from_utf8(name)
            && !name.is_empty()
            && !name.contains(char::is_control)
        {
            return Some((wrappers, name));
        }
        let (INNER, Header::Delimited(_)) = wire::header(&mut head)? else { return None };
    }
    None
}

pub fn read(source: &mut dyn Read) -> Result<Module> {
    parse(&read_whole(source)?.ok_or_else(Error::module_too_large)?)
}

/// Reads a whole file, or the bytes of a module that a profile holds.
pub fn parse(bytes: &[u8]) -> Result<Module> {
    let file = File(bytes);
    let (module, assignment) = file.parts()?;
    let printed = Printer::print(file, module)?;
    let mut program = super::parse(&printed.text).map_err(|error| Error::Embedded(error.into()))?;
    let mut memory = assignment.map(|bytes| buffers::read(file, bytes, &printed.names)).transpose()?;
    if let (Some(memory), true) = (&mut memory, printed.is_scheduled) {
        infer_live_ranges(memory, &program);
    }
    backend_config::add_bodies(&mut program);
    Ok(Module { program, id: printed.id, is_scheduled: printed.is_scheduled, memory })
}

/// The module as HLO text, with all that [`parse`] takes from it.
pub fn print(bytes: &[u8]) -> Result<String> {
    let file = File(bytes);
    Ok(Printer::print(file, file.parts()?.0)?.text)
}

/// All of the input, so that an error can say where one of its messages lies.
#[derive(Clone, Copy)]
struct File<'a>(&'a [u8]);

impl<'a> File<'a> {
    /// The module, and its buffer assignment.
    fn parts(self) -> Result<(&'a [u8], Option<&'a [u8]>)> {
        let (wrappers, _) = opening(self.0).ok_or_else(|| self.error(self.0, "expected a module's name"))?;
        let (mut message, mut assignment) = (self.0, None);
        self.check_fields(message)?;
        for _ in 0..wrappers {
            assignment = wire::all(message, BUFFER_ASSIGNMENT).next();
            message = wire::all(message, INNER).next().unwrap_or_default();
            self.check_fields(message)?;
        }
        Ok((message, assignment.filter(|bytes| !bytes.is_empty())))
    }

    /// Makes sure that a walk over the fields of a message that prost doesn't decode will see them all.
    fn check_fields(self, message: &[u8]) -> Result<()> {
        let mut rest = message;
        while !rest.is_empty() {
            let mut field = rest;
            if wire::field(&mut rest).is_none() {
                let start = field;
                let runs_past_end = wire::header(&mut field).is_some() || field.is_empty();
                return Err(if runs_past_end && message.len() == self.0.len() {
                    Error::CutOff(Position::Byte(message.len()))
                } else {
                    self.error(start, "no field starts here")
                });
            }
        }
        Ok(())
    }

    fn decode<M: Message + Default>(self, message: &[u8]) -> Result<M> {
        M::decode(message).map_err(|error| self.error(message, &error.to_string()))
    }

    fn error(self, message: &[u8], problem: &str) -> Error {
        let at = Position::Byte(message.first().and_then(|first| self.0.element_offset(first)).unwrap_or(0));
        Error::Syntax { at, problem: problem.to_owned() }
    }
}
