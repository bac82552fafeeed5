//! Counts bytes as they pass.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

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

/// Reports the bytes done and their total, about once a megabyte.
pub struct ProgressCounter<'a> {
    total: u64,
    done: Cell<u64>,
    report: &'a dyn Fn(u64, u64),
}

impl<'a> ProgressCounter<'a> {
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

impl Listener for ProgressCounter<'_> {
    fn passed(&self, bytes: u64) -> io::Result<()> {
        self.reach(self.done.get().saturating_add(bytes));
        Ok(())
    }
}
