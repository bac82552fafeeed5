//! What a list of modules needs to know about a dump, found much faster than by parsing it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Encoding;

const CHUNK_BYTES: usize = 128 << 10;
/// Enough of a module's first line to hold its name.
const HEADER_BYTES: usize = 1 << 10;
const HEADER: &str = "HloModule ";

/// A dump's number of steps, and its module's name unless it is cut off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub steps: usize,
    pub module: Option<String>,
}

impl Survey {
    /// Counts up to the end, or up to the first fault, which opening the dump will report.
    pub fn of(source: &mut dyn Read, encoding: Encoding) -> Self {
        let mut survey = Self::default();
        match encoding {
            Encoding::Text => survey.text(source),
            Encoding::Binary => {
                let mut source = BufReader::with_capacity(CHUNK_BYTES, source);
                while survey.binary_field(&mut source).is_ok() {}
            }
        }
        survey
    }

    /// Each step names one producer, however the steps are listed.
    fn text(&mut self, source: &mut dyn Read) {
        const PRODUCER: &str = "producer_name";
        let mut text = Vec::with_capacity(CHUNK_BYTES + HEADER_BYTES);
        loop {
            let is_last = !matches!(source.take(CHUNK_BYTES as u64).read_to_end(&mut text), Ok(1..));
            // What starts in the last bytes is left for the next chunk, which has the rest of it.
            let settled = if is_last { text.len() } else { text.len().saturating_sub(HEADER_BYTES) };
            self.steps += memmem::find_iter(&text, PRODUCER).take_while(|&at| at < settled).count();
            if self.module.is_none() && memmem::find(&text, HEADER.as_bytes()).is_some_and(|at| at < settled)
            {
                self.module = header(&text).map(|(name, _)| name);
            }
            if is_last {
                return;
            }
            text.drain(..settled);
        }
    }

    /// Each of the dump's own fields is a key, a length and that many bytes.
    fn binary_field(&mut self, source: &mut dyn BufRead) -> io::Result<()> {
        const STEP_KEY: u64 = 0x0a;
        const MODULE_KEY: u64 = 0x1a;
        const HAS_LENGTH: u64 = 2;
        let key = varint(source)?;
        if key & 7 != HAS_LENGTH {
            return Err(ErrorKind::InvalidData.into());
        }
        let length = varint(source)?;
        let mut content = source.take(length);
        if key == MODULE_KEY {
            let mut head = Vec::new();
            content.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut head)?;
            self.module = header(&head).map(|(name, _)| name);
        }
        while let length @ 1.. = content.fill_buf()?.len() {
            content.consume(length);
        }
        self.steps += usize::from(key == STEP_KEY && content.limit() == 0);
        Ok(())
    }
}

fn varint(source: &mut dyn BufRead) -> io::Result<u64> {
    let (mut value, mut byte) = (0, [0]);
    for shift in (0..u64::BITS).step_by(7) {
        source.read_exact(&mut byte)?;
        value |= u64::from(byte[0] & 0x7f) << shift;
        if byte[0] < 0x80 {
            break;
        }
    }
    Ok(value)
}

/// The name in a text's first module header, and whether that says that the module is scheduled.
pub fn header(text: &[u8]) -> Option<(String, bool)> {
    let rest = text[memmem::find(text, HEADER.as_bytes())? + HEADER.len()..].trim_ascii_start();
    let rest = rest.strip_prefix(b"%").unwrap_or(rest);
    let ends_name = |byte: &u8| byte.is_ascii_whitespace() || b",:\\\"".contains(byte);
    let (name, attributes) = rest.split_at(rest.iter().take(HEADER_BYTES).position(ends_name)?);
    Some((String::from_utf8_lossy(name).into_owned(), attributes.starts_with(b", is_scheduled=true")))
}
