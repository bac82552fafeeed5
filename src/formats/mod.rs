//! Bytes to a [`Program`] and a decision log. Only this module knows another program's file format.

pub mod backend_config;
pub mod collective;
pub mod dump;
mod error;
mod escapes;
pub mod hlo;
mod mlir;
pub mod norm;
pub mod others;
mod proto;
mod proto_text;
mod ttnn;
mod window;

use std::io::Read;

use bstr::ByteSlice;
pub use error::{Error, Position, Result};

use crate::limits;
use crate::program::Program;

/// How many of a file's first bytes [`Format::of`] wants to see.
pub const HEAD_BYTES: usize = 64 << 10;

/// A kind of file that we can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Dump(dump::Encoding),
    Hlo,
    NormDescriptor(norm::Encoding),
    Mlir,
    /// Known only so that the message can say what to do with it.
    MlirBytecode,
    Ttnn,
}

/// What a file holds.
#[derive(Debug, PartialEq)]
pub enum Content {
    Dump(Box<dump::Dump>),
    /// One or more modules without a log.
    Programs(Vec<Program>),
}

impl Format {
    /// Tells a file's format by its first bytes.
    pub fn of(head: &[u8]) -> Option<Self> {
        if ttnn::starts_binary(head) {
            return Some(Self::Ttnn);
        }
        if head.starts_with(mlir::BYTECODE_MAGIC) {
            return Some(Self::MlirBytecode);
        }
        if let Some(encoding) = norm::Encoding::of(head) {
            return Some(Self::NormDescriptor(encoding));
        }
        if let Some(encoding) = dump::Encoding::of(head) {
            return Some(Self::Dump(encoding));
        }
        let text = String::from_utf8_lossy(head);
        let text = unfenced(&text);
        if mlir::starts_module(text) {
            Some(Self::Mlir)
        } else {
            hlo::starts_module(text).then_some(Self::Hlo)
        }
    }

    /// Reads a whole file of this format.
    pub fn read(self, source: &mut dyn Read) -> Result<Content> {
        Ok(match self {
            Self::Dump(encoding) => Content::Dump(dump::read(source, encoding)?.into()),
            Self::Hlo => {
                let mut program = hlo::parse(unfenced(&whole(source)?.to_str_lossy()))?;
                backend_config::add_bodies(&mut program);
                Content::Programs(vec![program])
            }
            Self::Mlir => Content::Programs(mlir::parse(unfenced(&whole(source)?.to_str_lossy()))?),
            Self::MlirBytecode => return Err(Error::Unsupported(mlir::BYTECODE_ADVICE)),
            Self::Ttnn => Content::Programs(vec![ttnn::read(&whole(source)?)?]),
            Self::NormDescriptor(encoding) => Content::Programs(vec![norm::read(&whole(source)?, encoding)?]),
        })
    }
}

/// All of a stream that has to be held in memory; `None` if it is past the limit for that.
pub fn read_whole(source: &mut dyn Read) -> std::io::Result<Option<Vec<u8>>> {
    // Doubling from this size passes the limit at one and a half times it, and not at twice.
    let mut bytes = Vec::with_capacity(3 << 12);
    source.take(limits::MODULE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limits::MODULE_BYTES).then_some(bytes))
}

fn whole(source: &mut dyn Read) -> Result<Vec<u8>> {
    read_whole(source)?.ok_or_else(Error::module_too_large)
}

/// The first fenced block that is a module, in a Markdown text such as a bug report; any other text as it is.
fn unfenced(text: &str) -> &str {
    let starts_line =
        |&at: &usize| matches!(text[..at].trim_end_matches(' ').bytes().last(), None | Some(b'\n'));
    let block = |mark: &str| {
        let mut fences = memchr::memmem::find_iter(text.as_bytes(), mark).filter(starts_line);
        let mut blocks = std::iter::from_fn(|| {
            let block = &text[fences.next()?..fences.next().unwrap_or(text.len())];
            Some(block.split_once('\n').unwrap_or_default().1)
        });
        blocks.find(|block| mlir::starts_module(block) || hlo::starts_module(block))
    };
    block("```").or_else(|| block("~~~")).unwrap_or(text)
}
