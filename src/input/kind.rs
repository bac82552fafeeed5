//! Tells a file's kind by its first bytes.

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::{Problem, unpack};
use crate::formats::dump::survey::Survey;
use crate::formats::{self, Content, Format, Heading, others};

/// A readable file's kind, as far as its first bytes show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Dump,
    Hlo(Heading),
    /// Any other format that holds modules.
    Modules,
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
        let mut text = decoded(source);
        let head = unpack::head_of(&mut text, formats::HEAD_BYTES)?;
        if head.trim_ascii().is_empty() && head.len() < formats::HEAD_BYTES {
            return Err(Problem::Empty);
        }
        let format = Format::of(&head).ok_or_else(|| {
            others::describe(&head).map_or_else(|| Problem::Unrelated(first_bytes(&head)), Problem::Mistaken)
        })?;
        let kind = match format {
            Format::Dump(_) => Kind::Dump,
            Format::Hlo => Kind::Hlo(Heading::of(&head)),
            _ => Kind::Modules,
        };
        Ok(Self { kind, format, content: Box::new(Cursor::new(head).chain(text)) })
    }

    /// Reads and parses the whole file.
    pub fn read(mut self) -> Result<Content, Problem> {
        Ok(self.format.read(&mut self.content)?)
    }

    /// Runs through a dump without parsing it. `None` for any other file.
    pub fn survey(mut self) -> Option<Survey> {
        let Format::Dump(encoding) = self.format else { return None };
        Some(Survey::of(&mut self.content, encoding))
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
    Ok(String::from_utf8_lossy(&unpack::head_of(&mut decoded(source), SOURCE_BYTES)?).into_owned())
}

/// UTF-8 for a text with a byte order mark, and any other bytes as they are.
fn decoded(source: &mut dyn Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}
