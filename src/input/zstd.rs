//! A whole zstd file as one stream. The library's own reader stops after one frame.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// An empty last block, and room for a checksum.
const END_OF_FRAME: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

/// Decodes frame after frame, and skips those that hold no data.
pub struct Decoder<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    frame: FrameDecoder,
    is_cut_off: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(source: Box<dyn Read + 'a>) -> Self {
        Self { source: BufReader::new(source), frame: FrameDecoder::new(), is_cut_off: false }
    }

    /// Decodes a block or a frame's header. False at the end of the file.
    fn advance(&mut self) -> io::Result<bool> {
        let frame = &mut self.frame;
        let source: &mut dyn Read = &mut self.source;
        let outcome = if !frame.is_finished() {
            frame.decode_blocks(source, BlockDecodingStrategy::UptoBlocks(1)).map(drop)
        } else if frame.get_checksum_from_data().is_some_and(|it| Some(it) != frame.get_calculated_checksum())
        {
            return Err(io::Error::other("its checksum is wrong"));
        } else if !matches!(self.source.fill_buf()?, [0x28 | 0x50..=0x5f, ..]) {
            // No frame starts here. Tar programs can pad a file with zeros.
            return Ok(false);
        } else {
            frame.reset(&mut self.source as &mut dyn Read)
        };
        match outcome {
            Ok(()) => {}
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => {
                io::copy(&mut (&mut self.source).take(length.into()), &mut io::sink())?;
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                return Err(io::Error::new(
                    ErrorKind::Unsupported,
                    "its window is past the limit of 128 MiB",
                ));
            }
            Err(_) if self.source.fill_buf()?.is_empty() => self.end_early(),
            Err(error) => return Err(io::Error::other(error.to_string())),
        }
        Ok(true)
    }

    /// The decoder holds back its window, which can be megabytes of steps, until the frame ends.
    fn end_early(&mut self) {
        self.is_cut_off = true;
        if !self.frame.is_finished() {
            let end: &mut dyn Read = &mut &END_OF_FRAME[..];
            let _ = self.frame.decode_blocks(end, BlockDecodingStrategy::All);
        }
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if self.is_cut_off {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            if !self.advance()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}
