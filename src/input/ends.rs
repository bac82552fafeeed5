//! Tells an archive that is cut off from a whole one.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use super::unpack::{TAR_BLOCK_BYTES, TAR_SIGNATURE};
use super::{Stream, names};
use crate::formats::Format;

/// A tar's bytes. A tar marks its own end, so a reader that meets the end of the stream has found a cut.
///
/// The tar library takes that for the archive's end between two entries, and for the entry's end inside one.
pub struct TarBytes<R>(pub R);

impl<R: Read> Read for TarBytes<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
            length => Ok(length),
        }
    }
}

impl<R: Seek> Seek for TarBytes<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// Reads the second of the two empty blocks that end a tar. The library stops after the first.
pub fn read_tar_end(rest: &mut dyn Read) -> io::Result<()> {
    rest.read_exact(&mut [0; TAR_BLOCK_BYTES])
}

/// Whether a zip ends in the whole record that points to its list of entries.
pub fn has_zip_end(stream: &mut dyn Stream) -> io::Result<bool> {
    /// The last two of these bytes give the length of a comment that follows.
    const RECORD_BYTES: usize = 22;
    let length = stream.seek(SeekFrom::End(0))?;
    stream.seek(SeekFrom::Start(length.saturating_sub(RECORD_BYTES as u64 + u64::from(u16::MAX))))?;
    let mut tail = Vec::new();
    stream.read_to_end(&mut tail)?;
    let record = memchr::memmem::rfind(&tail, b"PK\x05\x06").map(|start| &tail[start..]);
    Ok(match record.and_then(|record| record.split_first_chunk::<RECORD_BYTES>()) {
        Some((&[.., low, high], comment)) => comment.len() >= u16::from_le_bytes([low, high]).into(),
        None => false,
    })
}

/// Whether a file is the start of an archive that ends before its first header does. `head` is its first block.
///
/// A tar's signature comes only after 257 bytes, so before that the file's name has to tell.
pub fn is_archive_stub(name: &str, head: &[u8]) -> bool {
    if head.len() >= TAR_BLOCK_BYTES {
        return false;
    }
    let name = names::split(name).1.trim_end_matches(".gz").trim_end_matches(".zst");
    let has_name = [".tar", ".tgz", ".tzst", ".zip"].iter().any(|ending| name.ends_with(ending));
    let has_signature = head.get(TAR_SIGNATURE) == Some(b"ustar") && head.contains(&0);
    (has_signature || has_name) && Format::of(head).is_none()
}
