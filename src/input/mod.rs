//! What the user gave us: files, compression, archives, and each file's kind by its content.

mod allowance;
mod ends;
mod file;
mod gzip;
mod kind;
mod meter;
pub mod names;
mod problem;
mod unicode;
mod unpack;
mod walk;
mod zstd;

use std::io::Read;

pub use file::{File, MemoryFile, Stream};
pub use kind::{Kind, Opened, read_text};
pub use problem::Problem;
pub use walk::{Entry, walk};

use crate::formats::Content;

/// Reads one file of any supported kind, plain or compressed.
pub fn read(source: &mut dyn Read) -> Result<Content, Problem> {
    let allowance = allowance::Allowance::default();
    let mut source = meter::Metered { source, listener: &allowance.excess };
    Opened::new(&mut unpack::unpack(&mut source, &allowance)?.content)?.read()
}
