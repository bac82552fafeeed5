//! Tells a file's kind by its first bytes.

use std::io::{Cursor, Read};

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::unicode::decoded;
use super::{Problem, unpack};
use crate::formats::dump::survey::Survey;
use crate::formats::{self, Content, Format, Heading, Modules, RuntimeKind, others};

/// A readable file's kind, as far as its first bytes show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Dump,
    /// As text or as protobuf. Only the end of a protobuf says whether it is scheduled.
    Hlo(Heading),
    Runtime(RuntimeKind),
    /// Any other format that holds modules.
    Modules,
    /// Any other text, with its first bytes. Only [`Opened::search`] tells whether it holds modules.
    Text {
        start: String,
        mentions_code: bool,
    },
}

/// A file of a known format, of which only the head has been read.
pub struct Opened<'a> {
    pub kind: Kind,
    format: Format,
    content: Box<dyn Read + 'a>,
}

impl<'a> Opened<'a> {
    /// Reads the head of a file that isn't compressed.
    pub fn new(source: &'a mut dyn Read) -> Result<Self, Problem> {
        let mut text = decoded(source)?;
        let head = unpack::head_of(&mut text, formats::HEAD_BYTES)?;
        if head.trim_ascii().is_empty() && head.len() < formats::HEAD_BYTES {
            return Err(Problem::Empty);
        }
        let format = Format::of(&head).map_or_else(|| other_text(&head), Ok)?;
        let kind = match format {
            Format::Dump(_) => Kind::Dump,
            Format::Hlo => Kind::Hlo(Heading::of(&head)),
            Format::HloProto => {
                Kind::Hlo(Heading { module: formats::hlo::proto::name(&head), is_scheduled: false })
            }
            Format::Runtime(kind) => Kind::Runtime(kind),
            Format::Text => {
                Kind::Text { start: first_bytes(&head), mentions_code: formats::mentions_code(&head) }
            }
            _ => Kind::Modules,
        };
        Ok(Self { kind, format, content: Box::new(Cursor::new(head).chain(text)) })
    }

    /// Reads and parses the whole file.
    pub fn read(mut self) -> Result<Content, Problem> {
        match (self.format.read(&mut self.content)?, self.kind) {
            (Content::Modules(found), Kind::Text { start, .. }) if found.programs.is_empty() => {
                Err(Problem::NoModule(start))
            }
            (content, _) => Ok(content),
        }
    }

    /// The modules in the whole file. `None` if its head has said all: for one module as XLA prints it, or a file
    /// of another kind.
    pub fn search(mut self) -> Result<Option<Modules>, Problem> {
        if let Format::Runtime(_) = self.format {
            return Ok(None);
        }
        if self.format == Format::Hlo {
            return Ok(formats::read_unless_one_module(&mut self.content)?);
        }
        Ok(match self.read()? {
            Content::Modules(modules) => Some(modules),
            _ => None,
        })
    }

    /// Runs through a dump without parsing it. `None` for any other file.
    pub fn survey(mut self) -> Option<Survey> {
        let Format::Dump(encoding) = self.format else { return None };
        Some(Survey::of(&mut self.content, encoding))
    }
}

/// The format of a file that starts as none of ours, unless it is binary or another of XLA's files.
fn other_text(head: &[u8]) -> Result<Format, Problem> {
    const SNIFFED: usize = 1 << 10;
    let is_binary = head.iter().take(SNIFFED).any(|byte| matches!(byte, 0..=6 | 0x10..=0x1a));
    match others::describe(head) {
        _ if head.starts_with(b"<!doctype html>") && head.contains_str("<title>fusionscope</title>") => {
            Err(Problem::SavedPage)
        }
        _ if formats::profile::starts_json_trace(head) => Err(Problem::JsonTrace),
        Some(what) if !head.contains_str("HloModule ") => Err(Problem::Mistaken(what)),
        _ if is_binary && !formats::mentions_code(head) => Err(Problem::Unrelated(first_bytes(head))),
        _ => Ok(Format::Text),
    }
}

fn first_bytes(head: &[u8]) -> String {
    const SHOWN: usize = 24;
    let line = head.trim_ascii_start().iter().take(SHOWN).take_while(|byte| !b"\r\n`".contains(byte));
    line.flat_map(|byte| byte.escape_ascii()).map(char::from).collect()
}

/// The whole of a source file.
pub fn read_text(source: &mut dyn Read) -> Result<String, Problem> {
    /// Anything further down a file is not code that someone wrote.
    const SOURCE_BYTES: usize = 16 << 20;
    Ok(String::from_utf8_lossy(&unpack::head_of(&mut decoded(source)?, SOURCE_BYTES)?).into_owned())
}
