//! Counts bytes as they pass: for progress, and against the limits.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use super::Problem;
use crate::{limits, units};

/// A stream that tells how many bytes each read gave, and fails if the listener does.
pub struct Metered<'a, R> {
    pub source: R,
    pub listener: &'a dyn Listener,
}

/// Hears of the bytes that a [`Metered`] stream gives.
pub trait Listener {
    fn passed(&self, bytes: u64) -> io::Result<()>;
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.listener.passed(length as u64)?;
        Ok(length)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.source.seek(to)
    }
}

/// What has been unpacked from one file, at all its layers together, so that nesting can't multiply the limits.
#[derive(Default)]
pub struct Allowance {
    bytes: Cell<u64>,
    entries: Cell<usize>,
}

impl Allowance {
    pub fn take_entries(&self, count: usize) -> Result<(), Problem> {
        self.entries.set(self.entries.get().saturating_add(count));
        self.check()
    }

    /// Fails once a limit has been passed, after which no further entry is worth trying.
    pub fn check(&self) -> Result<(), Problem> {
        if self.entries.get() > limits::ARCHIVE_ENTRIES {
            return Err(Problem::TooManyEntries);
        }
        Ok(self.passed(0)?)
    }
}

impl Listener for Allowance {
    fn passed(&self, bytes: u64) -> io::Result<()> {
        self.bytes.set(self.bytes.get() + bytes);
        if self.bytes.get() > limits::FILE_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(()) }
    }
}

/// What a tar reader may read before it gives the next entry. It holds long names in memory, whatever their size.
pub struct Leash(Cell<u64>);

impl Leash {
    const HEADER_BYTES: u64 = 1 << 20;

    pub fn new() -> Self {
        Self(Cell::new(Self::HEADER_BYTES))
    }

    /// Allows an entry's content and the next header.
    pub fn allow(&self, bytes: u64) {
        self.0.set(bytes.saturating_add(Self::HEADER_BYTES));
    }
}

impl Listener for Leash {
    fn passed(&self, bytes: u64) -> io::Result<()> {
        let past = || {
            io::Error::other(format!(
                "an entry's header is past the limit of {}",
                units::bytes(Self::HEADER_BYTES)
            ))
        };
        self.0.set(self.0.get().checked_sub(bytes).ok_or_else(past)?);
        Ok(())
    }
}

/// Reports the bytes done and their total, about once a megabyte.
pub struct Gauge<'a> {
    total: u64,
    done: Cell<u64>,
    report: &'a dyn Fn(u64, u64),
}

impl<'a> Gauge<'a> {
    const INTERVAL: u64 = 1 << 20;

    pub fn new(total: u64, report: &'a dyn Fn(u64, u64)) -> Self {
        report(0, total);
        Self { total, done: Cell::new(0), report }
    }

    /// Moves on to `done`, but never back.
    pub fn reach(&self, done: u64) {
        let done = done.clamp(self.done.get(), self.total);
        if self.done.replace(done) / Self::INTERVAL < done / Self::INTERVAL {
            (self.report)(done, self.total);
        }
    }
}

impl Listener for Gauge<'_> {
    fn passed(&self, bytes: u64) -> io::Result<()> {
        self.reach(self.done.get().saturating_add(bytes));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_fails_at_the_first_byte_past_the_limit() {
        let allowance = Allowance::default();
        allowance.passed(limits::FILE_BYTES - 4).unwrap();
        let mut stream = Metered { source: io::repeat(b' '), listener: &allowance };
        stream.read_exact(&mut [0; 4]).unwrap();
        assert!(allowance.check().is_ok());
        assert!(matches!(stream.read_exact(&mut [0]).unwrap_err().into(), Problem::TooLarge));
        assert!(allowance.check().is_err());
    }
}
