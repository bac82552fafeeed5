//! Bytes to a [`Program`] and a decision log. Only this module knows another program's file format.

pub mod backend_config;
pub mod collective;
pub mod dump;
mod error;
pub(crate) mod escapes;
pub mod hlo;
mod mlir;
pub mod norm;
pub mod others;
mod pasted;
mod proto;
mod proto_text;
mod ttnn;
mod window;

use std::io::Read;

pub use error::{Error, Position, Result};
pub use pasted::Heading;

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
            return (!others::is_target_config(head)).then_some(Self::Dump(encoding));
        }
        let text = pasted::text_of(head);
        let longest = |starts| pasted::longest(&pasted::modules(&text, starts)).map(|it| it.1.len());
        match (longest(mlir::starts_module), longest(hlo::starts_module)) {
            (None, None) => None,
            (mlir, hlo) => Some(if mlir >= hlo { Self::Mlir } else { Self::Hlo }),
        }
    }

    /// Reads a whole file of this format.
    pub fn read(self, source: &mut dyn Read) -> Result<Content> {
        Ok(match self {
            Self::Dump(encoding) => Content::Dump(dump::read(source, encoding)?.into()),
            Self::Hlo => Content::Programs(pasted::parse(&whole(source)?, hlo::starts_module, |text| {
                let mut program = hlo::parse(text)?;
                backend_config::add_bodies(&mut program);
                Ok(vec![program])
            })?),
            Self::Mlir => {
                Content::Programs(pasted::parse(&whole(source)?, mlir::starts_module, mlir::parse)?)
            }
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
