//! What a list of modules needs to know about a dump, found much faster than by parsing it.

use std::io::Read;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{Encoding, binary};
use crate::formats::Position;
use crate::formats::window::Window;
use crate::limits;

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
            Encoding::Binary => survey.binary(source),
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
            if is_last || self.steps > limits::STEPS {
                return;
            }
            text.drain(..settled);
        }
    }

    fn binary(&mut self, source: &mut dyn Read) {
        let (mut window, mut content) = (Window::new(source, Position::Byte(0)), Vec::new());
        while self.steps <= limits::STEPS
            && let Ok(Some(field)) = binary::next_field(&mut window, &mut content)
        {
            self.steps += usize::from(field == binary::STEPS);
            if field == binary::MODULE {
                self.module = header(&content).map(|(name, _)| name);
            }
        }
        // A module that is cut off still has its name.
        if content.starts_with(HEADER.as_bytes()) {
            self.module = header(&content).map(|(name, _)| name);
        }
    }
}

/// The name in a text's first module header, and whether that says that the module is scheduled.
pub fn header(text: &[u8]) -> Option<(String, bool)> {
    let rest = text[memmem::find(text, HEADER.as_bytes())? + HEADER.len()..].trim_ascii_start();
    let rest = rest.strip_prefix(b"%").unwrap_or(rest);
    let ends_name = |byte: &u8| byte.is_ascii_whitespace() || b",:\\\"".contains(byte);
    let (name, attributes) = rest.split_at(rest.iter().take(HEADER_BYTES).position(ends_name)?);
    Some((String::from_utf8_lossy(name).into_owned(), attributes.starts_with(b", is_scheduled=true")))
}
