//! Names, strings and lists as HLO text has them.

use std::fmt::Write;

use bstr::ByteSlice;

use crate::formats::hlo::cursor::{Cursor, is_name_byte};
use crate::limits;

/// A name with only the characters that XLA allows. One that a front end has just made up can have others.
pub fn name(raw: &str) -> String {
    let allowed = |byte| if is_name_byte(byte) { char::from(byte) } else { '_' };
    raw.bytes().take(limits::NAME_BYTES).map(allowed).collect()
}

pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        match byte {
            b'\n' | b'\r' | b'\t' | b'"' | b'\'' | b'\\' => text.extend(byte.escape_ascii().map(char::from)),
            b' '..=b'~' => text.push(char::from(byte)),
            _ => drop(write!(text, "\\{byte:03o}")),
        }
    }
    text + "\""
}

/// One group in braces stays as it is, and anything else becomes a string.
pub fn dictionary_or_quoted(bytes: &[u8]) -> String {
    let text = bytes.to_str_lossy();
    let mut cursor = Cursor::new(&text);
    let is_dictionary = text.starts_with('{') && cursor.skip_group().is_ok() && cursor.at == text.len();
    if is_dictionary { text.into_owned() } else { quoted(bytes) }
}

/// Such as `1,2,3`.
pub fn list(numbers: &[i64]) -> String {
    let mut text = String::new();
    for (index, number) in numbers.iter().enumerate() {
        let _ = write!(text, "{}{number}", if index > 0 { "," } else { "" });
    }
    text
}

/// Such as `{1,2,3}`.
pub fn braced(numbers: &[i64]) -> String {
    format!("{{{}}}", list(numbers))
}

pub fn joined<T>(items: &[T], separator: &str, print: impl FnMut(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

/// The name of an enum's value among `names`, which are in order and have spaces between them.
pub fn word(names: &'static str, value: impl TryInto<usize>) -> &'static str {
    value.try_into().ok().and_then(|index| names.split(' ').nth(index)).unwrap_or("unknown")
}
