//! What the user gave us: kinds by content, and compression.

use std::io::{self, Cursor, Read};

use crate::formats::{self, Content, Format};

/// Why a file gives nothing to show.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it is empty. Copy it again, or let the job run until XLA has written it.")]
    Empty,
    #[error(
        "line 1 starts neither a priority-fusion dump nor an HLO module. Use the file named \
         `….priority_fusion_dump.txt` in XLA's dump folder."
    )]
    Unrelated,
    #[error(transparent)]
    Format(#[from] formats::Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Format(error.into())
    }
}

/// Reads a file of any supported kind, plain or gzipped.
pub fn read(source: &mut dyn Read) -> Result<Content, Problem> {
    let head = head_of(source)?;
    if head.starts_with(&[0x1f, 0x8b]) {
        return read_plain(&mut flate2::read::MultiGzDecoder::new(Cursor::new(head).chain(source)));
    }
    read_plain(&mut Cursor::new(head).chain(source))
}

fn read_plain(source: &mut dyn Read) -> Result<Content, Problem> {
    let head = head_of(source)?;
    if head.trim_ascii().is_empty() {
        return Err(Problem::Empty);
    }
    let format = Format::of(&head).ok_or(Problem::Unrelated)?;
    Ok(format.read(&mut Cursor::new(head).chain(source))?)
}

fn head_of(source: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    source.take(formats::HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
}
