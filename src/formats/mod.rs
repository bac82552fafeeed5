//! Bytes to a [`Program`] and a decision log. Only this module knows another program's file format.

pub mod backend_config;
pub mod buffers;
pub mod collective;
pub mod dump;
mod error;
pub(crate) mod escapes;
pub mod estimate;
pub mod flags;
pub mod flops;
pub mod hlo;
mod lines;
mod mlir;
pub mod norm;
pub mod others;
mod pasted;
pub mod profile;
mod proto;
mod proto_text;
mod runtime;
mod statement;
pub mod thunks;
mod ttnn;
mod window;
mod wire;

use std::io::{BufReader, Read};
use std::rc::Rc;

use bstr::ByteSlice;
pub use error::{Error, Position, Result};
pub use pasted::{Heading, mentions_code};
pub use runtime::RuntimeKind;

use crate::limits;
use crate::program::{Memory, MemoryPart, Program, Thunks};

/// How many of a file's first bytes [`Format::of`] wants to see.
pub const HEAD_BYTES: usize = 64 << 10;
/// Doubling from this size passes the limit for a module's text at one and a half times it, and not at twice.
const FIRST_CAPACITY: usize = 3 << 12;
/// A line that separates independent modules in a test file.
const SPLIT: &str = "// -----";

/// A kind of file that we can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Dump(dump::Encoding),
    Hlo,
    HloProto,
    NormDescriptor(norm::Encoding),
    Mlir,
    /// Known only so that the message can say what to do with it.
    MlirBytecode,
    Ttnn,
    Runtime(RuntimeKind),
    /// Any other text, which may hold modules or none. [`Format::of`] never gives it.
    Text,
}

/// What a file holds.
#[derive(Debug)]
pub enum Content {
    Dump(Box<dump::Dump>),
    Modules(Modules),
    Buffers(Box<MemoryPart>),
    Thunks(Box<Thunks>),
    Profile(Rc<profile::ProfileFile>),
}

/// A file's modules, without a log.
#[derive(Debug, Default)]
pub struct Modules {
    pub programs: Vec<Program>,
    /// Why further modules in it can't be read.
    pub faults: Vec<Error>,
    /// Of a text that holds one HLO module.
    pub heading: Option<Heading>,
    /// The buffer assignment that a final module's protobuf holds.
    pub memory: Option<Box<Memory>>,
}

impl From<Vec<Program>> for Modules {
    fn from(programs: Vec<Program>) -> Self {
        Self { programs, ..Self::default() }
    }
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
        if let Some(kind) = RuntimeKind::of(head) {
            return Some(Self::Runtime(kind));
        }
        if hlo::proto::starts(head) {
            return Some(Self::HloProto);
        }
        let text = head.to_str_lossy();
        if mlir::starts_module(&text) {
            return Some(Self::Mlir);
        }
        hlo::starts_module(&text).then_some(Self::Hlo)
    }

    /// Reads a whole file of this format.
    pub fn read(self, source: &mut dyn Read) -> Result<Content> {
        Ok(Content::Modules(match self {
            Self::Dump(encoding) => return Ok(Content::Dump(dump::read(source, encoding)?.into())),
            Self::Runtime(kind) => return kind.read(source),
            Self::HloProto => {
                let hlo::proto::Module { program, memory, .. } = hlo::proto::read(source)?;
                let heading =
                    Heading { module: Some(program.name.clone()), is_scheduled: program.is_scheduled };
                Modules { heading: Some(heading), memory: memory.map(Box::new), ..vec![program].into() }
            }
            Self::Hlo => pasted::read_hlo(&whole(source)?)?,
            Self::Mlir => pasted::read_mlir(&whole(source)?)?,
            Self::Text => pasted::search(&mut BufReader::with_capacity(HEAD_BYTES, source))?,
            Self::MlirBytecode => return Err(Error::Unsupported(mlir::BYTECODE_ADVICE)),
            Self::Ttnn => vec![ttnn::read(&whole(source)?)?].into(),
            Self::NormDescriptor(encoding) => vec![norm::read(&whole(source)?, encoding)?].into(),
        }))
    }
}

/// Reads a text that starts as HLO. `None` if its outline shows one module, which takes no parsing.
pub fn read_unless_one_module(source: &mut dyn Read) -> Result<Option<Modules>> {
    let bytes = whole(source)?;
    if pasted::is_one_module(&bytes) { Ok(None) } else { pasted::read_hlo(&bytes).map(Some) }
}

/// All of a stream that has to be held in memory; `None` if it is past the limit for that.
pub fn read_whole(source: &mut dyn Read) -> std::io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(FIRST_CAPACITY);
    source.take(limits::MODULE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limits::MODULE_BYTES).then_some(bytes))
}

fn whole(source: &mut dyn Read) -> Result<Vec<u8>> {
    read_whole(source)?.ok_or_else(Error::module_too_large)
}
