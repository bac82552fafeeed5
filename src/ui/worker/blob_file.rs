//! A dropped file, read in slices from inside the worker.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use wasm_bindgen::JsCast;
use web_sys::{Blob, FileReaderSync};

use crate::input::{File, Stream};

/// Slices start small, since often only a file's head is wanted, and grow while it is read straight through.
/// Each costs a round trip to the browser's own process.
const SMALLEST_SLICE: u64 = 128 << 10;
const LARGEST_SLICE: u64 = 32 << 20;

pub struct BlobFile {
    pub name: String,
    pub blob: Blob,
}

struct Slices<'a> {
    file: &'a BlobFile,
    position: u64,
    /// The latest slice, which stays outside WebAssembly's memory, and its place in the file.
    slice: Uint8Array,
    held: std::ops::Range<u64>,
}

impl File for BlobFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.blob.size() as u64
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        Ok(Box::new(Slices { file: self, position: 0, slice: Uint8Array::new_with_length(0), held: 0..0 }))
    }
}

impl Slices<'_> {
    fn load(&mut self) -> io::Result<()> {
        let last_length = if self.position == self.held.end { self.held.end - self.held.start } else { 0 };
        let end = self.position + (last_length * 16).clamp(SMALLEST_SLICE, LARGEST_SLICE);
        let part = self.file.blob.slice_with_f64_and_f64(self.position as f64, end as f64);
        let buffer = part.and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part));
        let buffer = buffer.map_err(|error| match error.is_instance_of::<js_sys::RangeError>() {
            true => io::ErrorKind::OutOfMemory.into(),
            false => io::Error::other("it was changed or moved after it was chosen"),
        })?;
        self.slice = Uint8Array::new(&buffer);
        self.held = self.position..self.position + u64::from(self.slice.length());
        Ok(())
    }
}

impl Read for Slices<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.file.size() {
            return Ok(0);
        }
        if !self.held.contains(&self.position) {
            self.load()?;
        }
        let length = out.len().min((self.held.end - self.position) as usize);
        let start = (self.position - self.held.start) as u32;
        self.slice.subarray(start, start + length as u32).copy_to(&mut out[..length]);
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Slices<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
