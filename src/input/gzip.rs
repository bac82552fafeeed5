//! A whole gzip file as one stream. The library's own reader fails at the zeros that tar programs pad it with.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

/// Decodes member after member, and like `gzip` ignores what follows the last.
pub struct Decoder<'a>(GzDecoder<Box<dyn BufRead + 'a>>);

impl<'a> Decoder<'a> {
    pub fn new(source: Box<dyn Read + 'a>) -> Self {
        Self(GzDecoder::new(Box::new(BufReader::with_capacity(32 << 10, source))))
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            if length > 0 || buffer.is_empty() || !self.0.get_mut().fill_buf()?.starts_with(&[0x1f]) {
                return Ok(length);
            }
            let source = std::mem::replace(self.0.get_mut(), Box::new(io::empty()));
            self.0.reset(source);
        }
    }
}
