//! Binary protobuf as a stream, in which a message can be far larger than memory.

use std::io::Read;

use crate::formats::window::Window;
use crate::formats::wire::{self, Header};
use crate::formats::{Error, Position, Result};
use crate::{limits, units};

/// Fields up to this size are read where they lie in the window.
const SMALL_BYTES: u64 = 64 << 10;

pub struct Stream<'a> {
    window: Window<'a>,
    offset: u64,
    /// Where the innermost open message ends. The outermost ends with the file.
    end: Option<u64>,
    large_field: Vec<u8>,
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { window: Window::new(source, Position::Byte(0)), offset: 0, end: None, large_field: Vec::new() }
    }

    /// The number and length of the open message's next delimited field, which must then be read or skipped.
    pub fn next(&mut self) -> Result<Option<(u32, u64)>> {
        while self.end != Some(self.offset) {
            let mut ahead = self.window.ahead(wire::LONGEST_HEADER)?;
            let before = ahead.len();
            let (number, header) = match wire::header(&mut ahead) {
                Some(field) => field,
                None if before == 0 && self.end.is_none() => break,
                None if ahead.is_empty() => return Err(self.window.cut_off()),
                None => return Err(self.damaged()),
            };
            let header_length = before - ahead.len();
            self.take(header_length);
            let length = match header {
                Header::Integer(_) => 0,
                Header::Delimited(length) | Header::Fixed(length) => length,
            };
            if self.offset.checked_add(length).is_none_or(|end| end > self.end.unwrap_or(u64::MAX)) {
                return Err(self.damaged());
            }
            if header == Header::Delimited(length) {
                return Ok(Some((number, length)));
            }
            self.skip(length)?;
        }
        Ok(None)
    }

    /// Opens the field as a message, all of whose fields `read` must go through.
    pub fn message<T>(&mut self, length: u64, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.end.replace(self.offset + length);
        let result = read(self);
        self.end = outer;
        result
    }

    pub fn bytes(&mut self, length: u64) -> Result<&[u8]> {
        if length <= SMALL_BYTES {
            if self.window.ahead(length as usize)?.len() < length as usize {
                return Err(self.window.cut_off());
            }
            return Ok(self.take(length as usize));
        }
        if length > limits::PROFILE_KEPT_BYTES as u64 {
            return Err(too_much_kept());
        }
        let mut field = Vec::new();
        self.pieces(length, |piece| field.extend_from_slice(piece))?;
        self.large_field = field;
        Ok(&self.large_field)
    }

    pub fn skip(&mut self, length: u64) -> Result<()> {
        self.pieces(length, |_| {})
    }

    fn pieces(&mut self, length: u64, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let end = self.offset + length;
        while self.offset < end {
            match (self.window.ahead(1)?.len() as u64).min(end - self.offset) {
                0 => return Err(self.window.cut_off()),
                available => visit(self.take(available as usize)),
            }
        }
        Ok(())
    }

    fn take(&mut self, length: usize) -> &[u8] {
        self.offset += length as u64;
        self.window.take(length)
    }

    pub fn damaged(&self) -> Error {
        Error::Syntax { at: self.window.position(), problem: "a field of the profile is damaged".into() }
    }
}

pub fn too_much_kept() -> Error {
    let most = units::bytes(limits::PROFILE_KEPT_BYTES as u64);
    Error::Limit(format!("{most} for a profile's names, modules and distinct events"))
}
