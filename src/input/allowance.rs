//! Holds unpacking to the limits.

use std::cell::Cell;
use std::io::{self, ErrorKind};

use super::Problem;
use super::meter::Listener;
use crate::{limits, units};

/// What has been unpacked from one file, at all its layers together, so that nesting can't multiply the limits.
#[derive(Default)]
pub struct Allowance {
    pub excess: Excess,
    unpacked: Cell<u64>,
    entries: Cell<usize>,
}

/// By how many bytes unpacking is ahead of its ratio. It listens to what is read of the file itself.
///
/// It never falls below zero, or a little noise at the start of a file would pay for gigabytes of padding.
#[derive(Default)]
pub struct Excess {
    bytes: Cell<u64>,
    ratio: Cell<u64>,
}

impl Excess {
    fn is_past_limit(&self) -> bool {
        self.bytes.get() > limits::UNPACKED_FREELY
    }
}

impl Listener for Excess {
    fn passed(&self, bytes: u64) -> io::Result<()> {
        if !self.is_past_limit() {
            self.bytes.update(|excess| excess.saturating_sub(bytes * self.ratio.get()));
        }
        Ok(())
    }
}

impl Allowance {
    /// The listener for a decoder that may give `ratio` bytes for one. The highest among the layers counts.
    pub fn at_ratio(&self, ratio: u64) -> &dyn Listener {
        self.excess.ratio.update(|highest| highest.max(ratio));
        self
    }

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
        self.unpacked.update(|sum| sum + bytes);
        self.excess.bytes.update(|sum| sum + bytes);
        if self.unpacked.get() > limits::FILE_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        if self.excess.is_past_limit() { Err(ErrorKind::QuotaExceeded.into()) } else { Ok(()) }
    }
}

/// What a tar reader may read before it gives the next entry. It holds long names in memory, whatever their size.
pub struct HeaderLimit(Cell<u64>);

impl HeaderLimit {
    const HEADER_BYTES: u64 = 1 << 20;

    pub fn new() -> Self {
        Self(Cell::new(Self::HEADER_BYTES))
    }

    /// Allows an entry's content and the next header.
    pub fn allow(&self, bytes: u64) {
        self.0.set(bytes.saturating_add(Self::HEADER_BYTES));
    }
}

impl Listener for HeaderLimit {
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

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::input::meter::Metered;

    /// The problem at the byte after `allowed`, in a stream that has `packed` bytes for each of its own MiB.
    fn problem_past(packed: u64, allowed: u64) -> Problem {
        let allowance = Allowance::default();
        let mut stream = Metered { source: io::repeat(b' '), listener: allowance.at_ratio(300) };
        for _ in 1..allowed >> 20 {
            allowance.passed(1 << 20).and(allowance.excess.passed(packed)).unwrap();
        }
        stream.read_exact(&mut vec![0; 1 << 20]).unwrap();
        assert!(allowance.check().is_ok());
        let problem = stream.read_exact(&mut [0]).unwrap_err().into();
        assert!(allowance.excess.passed(1 << 20).is_ok() && allowance.check().is_err());
        problem
    }

    #[test]
    fn a_stream_fails_for_good_at_the_first_byte_past_a_limit() {
        assert!(matches!(problem_past((1 << 20) / 299, limits::FILE_BYTES), Problem::TooLarge));
        assert!(matches!(problem_past(0, limits::UNPACKED_FREELY), Problem::TooDense));
    }
}
