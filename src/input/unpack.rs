//! Takes the compression off a stream, and tells archives by their signatures.

use std::io::{self, Cursor, ErrorKind, Read};

use super::allowance::Allowance;
use super::meter::Metered;
use super::{Problem, gzip, zstd};
use crate::limits;

/// How often a file can be compressed again, and how deep archives can lie in one another.
pub const LAYERS: usize = 4;

pub const TAR_BLOCK_BYTES: usize = 512;
pub const TAR_SIGNATURE: std::ops::Range<usize> = 257..262;

/// What a stream holds, once it is no longer compressed.
#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Zip,
    Tar,
    None,
}

/// A stream without its compression.
pub struct Unpacked<'a> {
    pub content: Box<dyn Read + 'a>,
    pub container: Container,
    pub was_compressed: bool,
    /// A copy of the start of `content`, up to a tar's block.
    pub head: Vec<u8>,
}

/// Removes each layer of gzip or zstd.
pub fn unpack<'a>(source: &'a mut dyn Read, allowance: &'a Allowance) -> Result<Unpacked<'a>, Problem> {
    let mut content: Box<dyn Read + 'a> = Box::new(source);
    for layer in 0..=LAYERS {
        let head = head_of(&mut content, TAR_BLOCK_BYTES)?;
        content = Box::new(Cursor::new(head.clone()).chain(content));
        let done = |content, container| {
            Ok(Unpacked { content, container, was_compressed: layer > 0, head: head.clone() })
        };
        let (source, ratio): (Box<dyn Read>, _) = match head[..] {
            [0x1f, 0x8b, ..] => (Box::new(gzip::Decoder::new(content)), limits::DEFLATE_RATIO),
            // The second is a frame without data, which `pzstd` writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                (Box::new(zstd::Decoder::new(content)), limits::ZSTD_RATIO)
            }
            [0xfd, b'7', b'z', b'X', b'Z', ..] => return Err(Problem::Packed("compressed with xz")),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => return Err(Problem::Packed("compressed with bzip2")),
            [b'7', b'z', 0xbc, 0xaf, ..] => return Err(Problem::Packed("a 7z archive")),
            [b'R', b'a', b'r', b'!', ..] => return Err(Problem::Packed("a RAR archive")),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => return done(content, Container::Zip),
            _ if is_tar(&head) => return done(content, Container::Tar),
            _ => return done(content, Container::None),
        };
        content = Box::new(Metered { source, listener: allowance.at_ratio(ratio) });
    }
    Err(Problem::TooManyLayers)
}

/// The signature alone could be part of a name in a text, but the header's padding could not.
fn is_tar(head: &[u8]) -> bool {
    head.get(TAR_SIGNATURE) == Some(b"ustar") && head.get(TAR_BLOCK_BYTES - 1) == Some(&0)
}

/// The first bytes of a stream. One that is cut off gives what it has, unless that is nothing.
pub fn head_of(source: &mut dyn Read, length: usize) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(length.min(crate::formats::HEAD_BYTES));
    match source.take(length as u64).read_to_end(&mut head) {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof || head.is_empty() => Err(error),
        _ => Ok(head),
    }
}
