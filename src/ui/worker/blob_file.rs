//! A dropped file, read in slices from inside the worker.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom};

use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, FileReaderSync};

use crate::input::{File, Stream};

/// Slices start small, since often only a file's head is wanted, and grow while it is read straight through.
/// Each costs a round trip to the browser's own process.
const SMALLEST_SLICE: u64 = 128 << 10;
const LARGEST_SLICE: u64 = 32 << 20;

/// The most files whose heads are read at once.
const LARGEST_BATCH: usize = 256;

/// The files of one request.
pub struct Blobs {
    all: Vec<Blob>,
    /// The index of a file, and the heads of it and of those that follow it.
    batch: RefCell<(usize, Vec<Uint8Array>)>,
}

pub struct BlobFile<'a> {
    pub name: String,
    pub blobs: &'a Blobs,
    pub index: usize,
}

struct Slices<'a> {
    blob: &'a Blob,
    size: u64,
    position: u64,
    /// The latest slice, which stays outside WebAssembly's memory, and its place in the file.
    slice: Uint8Array,
    held: std::ops::Range<u64>,
}

fn read(blob: &Blob) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(blob)?.into()))
}

/// The first slice of each file, in one round trip. It fails if any of them can't be read.
fn read_heads(blobs: &[Blob]) -> Result<Vec<Uint8Array>, JsValue> {
    let (parts, limit) = (Array::new(), SMALLEST_SLICE as f64);
    for blob in blobs {
        parts.push(&*if blob.size() > limit {
            blob.slice_with_f64_and_f64(0.0, limit)?
        } else {
            blob.clone()
        });
    }
    let (bytes, mut end) = (read(&Blob::new_with_blob_sequence(&parts)?)?, 0);
    let head = |blob: &Blob| {
        let start = end;
        end += blob.size().min(limit) as u32;
        bytes.subarray(start, end)
    };
    Ok(blobs.iter().map(head).collect())
}

impl Blobs {
    pub fn new(all: Vec<Blob>) -> Self {
        Self { all, batch: RefCell::default() }
    }

    /// Batches grow while the files are opened in order, as a scan does.
    fn head(&self, index: usize) -> Option<Uint8Array> {
        let (first, heads) = &mut *self.batch.borrow_mut();
        let end = *first + heads.len();
        if !(*first..end).contains(&index) {
            let count = if index == end { (4 * heads.len()).clamp(1, LARGEST_BATCH) } else { 1 };
            let blobs = &self.all[index..self.all.len().min(index + count)];
            (*first, *heads) = (index, read_heads(blobs).unwrap_or_default());
        }
        heads.get(index - *first).cloned()
    }
}

impl File for BlobFile<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.blobs.all[self.index].size() as u64
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        let slice = self.blobs.head(self.index).unwrap_or_else(|| Uint8Array::new_with_length(0));
        let (blob, held) = (&self.blobs.all[self.index], 0..slice.length().into());
        Ok(Box::new(Slices { blob, size: self.size(), position: 0, slice, held }))
    }
}

impl Slices<'_> {
    fn load(&mut self) -> io::Result<()> {
        let last_length = if self.position == self.held.end { self.held.end - self.held.start } else { 0 };
        let end = self.position + (last_length * 16).clamp(SMALLEST_SLICE, LARGEST_SLICE);
        let part = self.blob.slice_with_f64_and_f64(self.position as f64, end as f64);
        self.slice = part.and_then(|part| read(&part)).map_err(|error| {
            match error.is_instance_of::<js_sys::RangeError>() {
                true => io::ErrorKind::OutOfMemory.into(),
                false => io::Error::other("it was changed or moved after it was chosen"),
            }
        })?;
        self.held = self.position..self.position + u64::from(self.slice.length());
        Ok(())
    }
}

impl Read for Slices<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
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
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
