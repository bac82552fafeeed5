//! Holds unpacking to the limits.

use std::cell::Cell;
use std::io::{self, ErrorKind};

use super::Problem;
use super::meter::Listener;
use crate::{limits, units};

/// What has been unpacked from one file, at all its layers together, so that nesting can't multiply the limits.
#[derive(Default)]
pub struct Allowance {
    /// What has been read of the file itself. Its size would do too, but a refusal would then come much later.
    pub packed: Tally,
    unpacked: Tally,
    ratio: Cell<u64>,
    entries: Cell<usize>,
}

/// A number of bytes.
#[derive(Default)]
pub struct Tally(Cell<u64>);

impl Listener for Tally {
    fn passed(&self, bytes: u64) -> io::Result<()> {
        self.0.set(self.0.get() + bytes);
        Ok(())
    }
}

impl Allowance {
    /// The listener for a decoder that may give `ratio` bytes for one. The highest among the layers counts.
    pub fn at_ratio(&self, ratio: u64) -> &dyn Listener {
        self.ratio.set(self.ratio.get().max(ratio));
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
        self.unpacked.passed(bytes)?;
        match self.unpacked.0.get() {
            unpacked if unpacked > limits::FILE_BYTES => Err(ErrorKind::FileTooLarge.into()),
            unpacked if unpacked > limits::UNPACKED_FREELY + self.ratio.get() * self.packed.0.get() => {
                Err(ErrorKind::QuotaExceeded.into())
            }
            _ => Ok(()),
        }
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

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::input::meter::Metered;

    /// The problem at the byte after `allowed`, from a gzip file of `packed` bytes.
    fn problem_past(packed: u64, allowed: u64) -> Problem {
        let allowance = Allowance::default();
        let mut stream = Metered { source: io::repeat(b' '), listener: allowance.at_ratio(300) };
        allowance.packed.passed(packed).unwrap();
        allowance.passed(allowed - 4).unwrap();
        stream.read_exact(&mut [0; 4]).unwrap();
        assert!(allowance.check().is_ok());
        let problem = stream.read_exact(&mut [0]).unwrap_err().into();
        assert!(allowance.check().is_err());
        problem
    }

    #[test]
    fn a_stream_fails_at_the_first_byte_past_a_limit() {
        assert!(matches!(problem_past(1 << 30, limits::FILE_BYTES), Problem::TooLarge));
        assert!(matches!(problem_past(10, limits::UNPACKED_FREELY + 3000), Problem::TooDense));
    }
}
