//! What a logger, a launcher or a quote puts in front of each line.
//!
//! Nothing here knows a logger. A prefix is whatever stands before a statement, and it serves as the pattern for
//! the lines that are no statement, such as a closing brace.

use crate::formats::statement::Statement;
use crate::formats::{hlo, mlir};
use crate::limits::PREFIX_BYTES;

/// The statement of either language that a text starts with.
pub fn statement(text: &str) -> Option<Statement<'_>> {
    mlir::lines::statement(text).or_else(|| hlo::lines::statement(text))
}

/// The first wanted statement in a line, and its offset.
pub fn search<'a>(line: &'a str, is_wanted: &dyn Fn(&Statement) -> bool) -> Option<(usize, Statement<'a>)> {
    let mut is_in_word = false;
    for (at, byte) in line.bytes().enumerate().take(PREFIX_BYTES + 1) {
        let can_start = matches!(byte, b'%' | b'#' | b'!' | b'"')
            || line.as_bytes()[at..].starts_with(b"HloModule ")
            || !is_in_word && (byte.is_ascii_alphabetic() || byte == b'_');
        if can_start && let Some(found) = statement(&line[at..]).filter(is_wanted) {
            return Some((at, found));
        }
        is_in_word = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'%' | b'@');
    }
    None
}

/// The form of a prefix. Times and ranks change from line to line, but the number of delimiters stays.
#[derive(Clone, Copy)]
pub struct Prefix {
    first: char,
    /// Its last character, or a space if that is a letter or a digit.
    pub delimiter: char,
    delimiters: usize,
    bytes: usize,
}

impl Prefix {
    /// `None` for mere indentation.
    pub fn of(text: &str) -> Option<Self> {
        let text = text.trim();
        let (first, last) = (text.chars().next()?, text.chars().next_back()?);
        let (delimiter, delimiters) = if last.is_alphanumeric() {
            (' ', text.split_whitespace().count())
        } else {
            (last, text.matches(last).count())
        };
        Some(Self { first, delimiter, delimiters, bytes: text.len() })
    }

    /// The rest of a line that has a prefix of this form.
    pub fn strip(self, line: &str) -> Option<&str> {
        // Numbers and names vary in length, but a much longer start is another line's text.
        let longest = 2 * self.bytes + 7;
        let first = line.chars().next()?;
        let starts_alike = match self.first {
            '0'..='9' => first.is_ascii_hexdigit(),
            letter if letter.is_alphabetic() => first.is_alphanumeric(),
            mark => first == mark,
        };
        if !starts_alike {
            return None;
        }
        let mut rest = line;
        for _ in 0..self.delimiters {
            rest = match self.delimiter {
                ' ' if rest.is_empty() => return None,
                ' ' => rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start(),
                mark => rest.split_once(mark)?.1,
            };
        }
        (line[..line.len() - rest.len()].trim_end().len() <= longest).then(|| rest.trim_start())
    }
}
