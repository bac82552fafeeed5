//! The rule for one string. It looks inside quotes and JSON, and leaves them well formed.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;
use serde_json::Value;

use super::{Role, Rule, data};
use crate::formats::escapes;
use crate::limits::LITERAL_BYTES;

/// Bytes of a string that has no right to be long. The text that we keep of an MLIR op fits.
const LONGEST: usize = 8 << 10;
/// Bytes between quotes. Longer strings are a kernel's code or its data.
const LONGEST_QUOTED: usize = 1 << 10;
/// Quotes inside quotes.
const DEEPEST: usize = 4;

/// Whether the text is too short for data, and has nothing that paths or bytecode have. Nearly all names are.
pub fn is_plainly_harmless(text: &str) -> bool {
    let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'/' | b'\\' | b'%');
    text.len() <= LITERAL_BYTES && text.bytes().all(is_plain)
}

/// Numbers what is left out, so that strings that differ only there stay different.
#[derive(Default)]
pub struct Omissions(RefCell<HashMap<String, usize>>);

impl Omissions {
    pub fn mark(&self, omitted: &str) -> String {
        let mut numbers = self.0.borrow_mut();
        let next = numbers.len() + 1;
        format!("<omitted #{}>", numbers.entry(omitted.to_owned()).or_insert(next))
    }

    /// The text with a mark for each of the ranges, which are in order.
    fn replace(&self, text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
        let (mut out, mut done) = (String::new(), 0);
        for range in ranges {
            out += &text[done..range.start];
            done = range.end;
            out += &self.mark(&text[range]);
        }
        out + &text[done..]
    }
}

impl Rule<'_> {
    pub(super) fn clean(&self, text: &str, role: Role) -> String {
        if role == Role::File && !self.consent.directories {
            return self.clean_within(&self.paths.short_name(text), Role::Unknown, LONGEST, 0);
        }
        self.clean_within(text, role, LONGEST, 0)
    }

    /// `depth` counts the quotes around the text.
    fn clean_within(&self, text: &str, role: Role, longest: usize, depth: usize) -> String {
        if is_plainly_harmless(text) {
            return text.to_owned();
        }
        if depth > DEEPEST || data::is_binary(text) {
            return self.omissions.mark(text);
        }
        let cleaned = self.without_lists(&self.clean_parts(text, role, depth), role);
        if cleaned == text && text.len() <= longest {
            return cleaned;
        }
        // A mark in the place of some numbers would leave a config that the viewer can't decode.
        if let Ok(mut config @ Value::Object(_)) = serde_json::from_str(text) {
            self.clean_json(&mut config, depth);
            return config.to_string();
        }
        match role {
            _ if cleaned.len() <= longest => cleaned,
            Role::Shape | Role::Indices => cleaned,
            // A reason can end by quoting a huge instruction, and its start still says what it means.
            Role::Words => self
                .omissions
                .replace(&cleaned, Some(cleaned.floor_char_boundary(LONGEST_QUOTED)..cleaned.len())),
            Role::Unknown | Role::File => self.omissions.mark(text),
        }
    }

    /// Cleans the text between quoted strings, and each of those by its content.
    fn clean_parts(&self, mut text: &str, role: Role, depth: usize) -> String {
        let mut out = String::with_capacity(text.len());
        while let Some(quotes) = first_quoted(text) {
            let (before, quoted) = (&text[..quotes.start], &text[quotes.clone()]);
            out += &self.clean_unquoted(before, role);
            let content = unescaped(&quoted[1..quoted.len() - 1]);
            let role = if before.ends_with("op_name=") { Role::Words } else { Role::Unknown };
            let cleaned = self.clean_within(&content, role, LONGEST_QUOTED, depth + 1);
            out += &if cleaned == content { quoted.to_owned() } else { Value::String(cleaned).to_string() };
            text = &text[quotes.end..];
        }
        out + &self.clean_unquoted(text, role)
    }

    fn clean_unquoted(&self, text: &str, role: Role) -> String {
        if data::is_escaped_binary(text) {
            return self.omissions.mark(text);
        }
        let text = self.omissions.replace(text, data::blobs(text));
        if self.consent.directories { text } else { self.paths.shorten(&text, role, &self.omissions) }
    }

    fn without_lists(&self, text: &str, role: Role) -> String {
        let text = self.omissions.replace(text, data::lists(text, role == Role::Indices));
        self.omissions.replace(&text, data::scattered_fractions(&text))
    }

    /// Replaces the smallest values that break the rule.
    fn clean_json(&self, value: &mut Value, depth: usize) {
        let clean = |text: &str| self.clean_within(text, Role::Unknown, LONGEST_QUOTED, depth + 1);
        match value {
            Value::String(text) => return *text = clean(text),
            Value::Array(items) => {
                for item in items {
                    self.clean_json(item, depth);
                }
            }
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    self.clean_json(&mut field, depth);
                    fields.insert(clean(&key), field);
                }
            }
            _ => return,
        }
        let text = value.to_string();
        if text.len() > LONGEST || self.without_lists(&text, Role::Unknown) != text {
            *value = self.omissions.mark(&text).into();
        }
    }
}

/// The first string in double quotes, with them.
fn first_quoted(text: &str) -> Option<Range<usize>> {
    let start = text.find('"')?;
    let mut at = start + 1;
    loop {
        match text.as_bytes().get(at)? {
            b'"' => return Some(start..at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The content of a string in the spelling of C, JSON or MLIR. A faulty escape stays as it is.
fn unescaped(text: &str) -> String {
    // `\227` is one byte in C, and a quote and a 7 in MLIR. C's escapes all have three octal digits.
    let is_hexadecimal = |after: &str| {
        matches!(after.as_bytes(), [b'0'..=b'9' | b'A'..=b'F', ..])
            && !matches!(after.as_bytes(), [b'0'..=b'3', b'0'..=b'7', b'0'..=b'7', ..])
    };
    let is_mlir = text.split(r"\\").any(|part| part.split('\\').skip(1).any(is_hexadecimal));
    let (mut rest, mut out) = (text.as_bytes(), Vec::new());
    while let Some(&first) = rest.first() {
        let digit = |byte: u8| b"0123456789ABCDEF".iter().position(|&it| it == byte);
        let (byte, length) = match *rest {
            [b'\\', b'/', ..] => (Some(b'/'), 2),
            [b'\\', high, low, ..] if is_mlir && let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                (Some((high * 16 + low) as u8), 3)
            }
            [b'\\', ..] if let Some(length) = escapes::decode(rest, &mut out) => (None, length),
            _ => (Some(first), 1),
        };
        out.extend(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&out).into_owned()
}
