//! Reads FlatBuffers tables by slot number. Every offset is checked against the file.

use std::cell::Cell;

use crate::formats::{Error, Position, Result};

/// Offsets can share their target, so a small file could stand for a huge one. Reading stops at this ratio.
const MOST_READ_PER_BYTE: usize = 8;

/// A whole file.
pub struct Buffer<'a> {
    bytes: &'a [u8],
    /// How many more bytes of strings and vectors may be read.
    allowance: Cell<usize>,
}

/// A table in a buffer.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    buffer: &'a Buffer<'a>,
    at: usize,
    /// For each slot, the field's offset within the table.
    vtable: &'a [[u8; 2]],
}

fn outside(at: usize) -> Error {
    Error::Syntax { at: Position::Byte(at), problem: "an offset points outside the file".to_owned() }
}

impl<'a> Buffer<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, allowance: bytes.len().saturating_mul(MOST_READ_PER_BYTE).into() }
    }

    pub fn array<const N: usize>(&self, at: usize) -> Result<[u8; N]> {
        self.bytes.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or_else(|| outside(at))
    }

    fn slice(&self, at: usize, length: usize) -> Result<&'a [u8]> {
        self.bytes.get(at..).and_then(|rest| rest.get(..length)).ok_or_else(|| outside(at))
    }

    /// Where the offset at a position leads.
    fn follow(&self, at: usize) -> Result<usize> {
        let target = at.checked_add(u32::from_le_bytes(self.array(at)?) as usize);
        target.filter(|&target| target < self.bytes.len()).ok_or_else(|| outside(at))
    }

    /// The table that the offset at a position leads to.
    pub fn table(&'a self, offset_at: usize) -> Result<Table<'a>> {
        let at = self.follow(offset_at)?;
        let start =
            at.checked_sub_signed(i32::from_le_bytes(self.array(at)?) as isize).ok_or_else(|| outside(at))?;
        // The first two entries are the vtable's own size and the table's.
        let entries = self.slice(start, u16::from_le_bytes(self.array(start)?).into())?.as_chunks().0;
        Ok(Table { buffer: self, at, vtable: entries.get(2..).unwrap_or_default() })
    }
}

impl<'a> Table<'a> {
    /// The number of slots, up to the last field that is present.
    pub fn slots(&self) -> usize {
        self.vtable.len()
    }

    fn field(&self, slot: usize) -> Option<usize> {
        let offset = u16::from_le_bytes(*self.vtable.get(slot)?);
        (offset > 0).then(|| self.at + usize::from(offset))
    }

    /// The bytes of a scalar or a struct.
    pub fn inline<const N: usize>(&self, slot: usize) -> Result<Option<[u8; N]>> {
        self.field(slot).map(|at| self.buffer.array(at)).transpose()
    }

    pub fn table(&self, slot: usize) -> Result<Option<Self>> {
        self.field(slot).map(|at| self.buffer.table(at)).transpose()
    }

    /// The table in the last slot, for a field that others were inserted before.
    pub fn last_table(&self) -> Result<Option<Self>> {
        self.table(self.slots().saturating_sub(1))
    }

    /// Where a vector's items start, and their bytes.
    fn items(&self, slot: usize, size: usize) -> Result<(usize, &'a [u8])> {
        let Some(field) = self.field(slot) else { return Ok((0, &[])) };
        let at = self.buffer.follow(field)?;
        let count = u32::from_le_bytes(self.buffer.array(at)?) as usize;
        let bytes = self.buffer.slice(at + 4, count.saturating_mul(size))?;
        let left = self.buffer.allowance.get().checked_sub(bytes.len());
        let refusal =
            || Error::Limit(format!("{MOST_READ_PER_BYTE} bytes of content for each byte of a FlatBuffer"));
        self.buffer.allowance.set(left.ok_or_else(refusal)?);
        Ok((at + 4, bytes))
    }

    /// The items of a vector of scalars; none if it is absent.
    pub fn vector<const N: usize>(&self, slot: usize) -> Result<&'a [[u8; N]]> {
        Ok(self.items(slot, N)?.1.as_chunks().0)
    }

    /// A string; empty if it is absent.
    pub fn string(&self, slot: usize) -> Result<String> {
        Ok(String::from_utf8_lossy(self.items(slot, 1)?.1).into_owned())
    }

    /// The items of a vector of tables.
    pub fn tables(&self, slot: usize) -> Result<Vec<Self>> {
        let (start, offsets) = self.items(slot, 4)?;
        (start..start + offsets.len()).step_by(4).map(|at| self.buffer.table(at)).collect()
    }
}
