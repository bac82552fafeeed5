//! A window that slides over a stream, so that a large file is never held whole.

use std::io::{ErrorKind, Read};

use super::{Error, Position, Result};

/// Small enough to stay in the processor's cache between the read and the parse.
const CAPACITY: usize = 128 << 10;

pub struct Window<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    at: usize,
    end: usize,
    exhausted: bool,
    /// The position of the buffer's first byte.
    start: Position,
}

impl<'a> Window<'a> {
    pub fn new(source: &'a mut dyn Read, start: Position) -> Self {
        Self { source, buffer: vec![0; CAPACITY], at: 0, end: 0, exhausted: false, start }
    }

    /// The bytes ahead: at least `wanted` of them, which must be few, unless the stream ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> Result<&[u8]> {
        if self.end - self.at < wanted && !self.exhausted {
            self.refill(wanted)?;
        }
        Ok(&self.buffer[self.at..self.end])
    }

    /// The bytes ahead that have been read already, which may be none.
    #[inline]
    pub fn loaded(&self) -> &[u8] {
        &self.buffer[self.at..self.end]
    }

    #[cold]
    fn refill(&mut self, wanted: usize) -> Result<()> {
        self.start = self.position();
        self.buffer.copy_within(self.at..self.end, 0);
        (self.at, self.end) = (0, self.end - self.at);
        while self.end < wanted && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.exhausted = true,
                Ok(length) => self.end += length,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // A compressed stream that stops short is a file that is cut off.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.exhausted = true,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Moves past `length` of the bytes ahead, and gives them.
    #[inline]
    pub fn take(&mut self, length: usize) -> &[u8] {
        self.at += length;
        &self.buffer[self.at - length..self.at]
    }

    pub fn position(&self) -> Position {
        self.start.after(&self.buffer[..self.at])
    }

    /// A fault here. On the last line of an unfinished file it is the cut that is at fault.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        // A machine that crashes leaves zeros in place of what was not yet written.
        if self.loaded().first() == Some(&0) {
            return Error::CutOff(self.position());
        }
        if self.exhausted && !self.buffer[self.at..self.end].iter().any(u8::is_ascii_whitespace) {
            return self.cut_off();
        }
        Error::Syntax { at: self.position(), problem: problem.into() }
    }

    pub fn cut_off(&self) -> Error {
        Error::CutOff(self.start.after(&self.buffer[..self.end]))
    }
}
