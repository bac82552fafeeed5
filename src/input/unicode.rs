//! Text that starts with a byte order mark, as PowerShell writes it.
//!
//! `encoding_rs_io` does this too, but its tables for other encodings would be an eighth of the page's download.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::unpack::head_of;

/// UTF-8 for a text with a byte order mark, and any other bytes as they are.
pub fn decoded<'a>(source: &'a mut dyn Read) -> io::Result<Box<dyn Read + 'a>> {
    let head = head_of(source, 3)?;
    let unit = match head[..] {
        [0xef, 0xbb, 0xbf] => return Ok(Box::new(source)),
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Ok(Box::new(Cursor::new(head).chain(source))),
    };
    let source = BufReader::new(source);
    Ok(Box::new(Utf16 { source, unit, pending: head[2..].to_vec(), text: Cursor::default() }))
}

struct Utf16<'a> {
    source: BufReader<&'a mut dyn Read>,
    unit: fn([u8; 2]) -> u16,
    /// The start of a character whose rest has not been read yet.
    pending: Vec<u8>,
    text: Cursor<String>,
}

impl Read for Utf16<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.text.fill_buf()?.is_empty() {
            let more = self.source.fill_buf()?;
            let length = more.len();
            if length == 0 {
                return Ok(0);
            }
            self.pending.extend_from_slice(more);
            self.source.consume(length);
            let mut units: Vec<_> = self.pending.as_chunks().0.iter().copied().map(self.unit).collect();
            // The first half of a surrogate pair waits for the second.
            units.pop_if(|last| matches!(last, 0xd800..0xdc00));
            self.pending.drain(..2 * units.len());
            self.text = Cursor::new(String::from_utf16_lossy(&units));
        }
        self.text.read(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_may_be_split_between_two_reads() {
        let text = "aé→🦀b";
        let units = || [0xfeff].into_iter().chain(text.encode_utf16());
        let forms: [Vec<u8>; 4] = [
            units().flat_map(u16::to_le_bytes).collect(),
            units().flat_map(u16::to_be_bytes).collect(),
            format!("\u{feff}{text}").into(),
            text.into(),
        ];
        for bytes in forms {
            for split in 0..bytes.len() {
                let mut source = bytes[..split].chain(&bytes[split..]);
                assert_eq!(io::read_to_string(decoded(&mut source).unwrap()).unwrap(), text);
            }
        }
    }
}
