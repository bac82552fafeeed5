//! A file as the page or the command line supplies it.

use std::io::{self, Cursor, Read, Seek};

/// A file's bytes.
pub trait Stream: Read + Seek {}

impl<T: Read + Seek> Stream for T {}

/// A file that can be opened any number of times.
pub trait File {
    /// Its path from what the user dropped or named, with `/` between folders.
    fn name(&self) -> &str;
    fn size(&self) -> u64;
    fn open(&self) -> io::Result<Box<dyn Stream + '_>>;
}

/// A file whose bytes are already at hand.
#[derive(Clone, Debug)]
pub struct MemoryFile {
    name: String,
    bytes: Vec<u8>,
}

impl MemoryFile {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

impl File for MemoryFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        Ok(Box::new(Cursor::new(&self.bytes)))
    }
}
