//! The words, numbers and strings of protobuf text.

use super::Reader;
use crate::formats::{Error, Result, escapes};
use crate::limits;

/// Names and numbers are shorter than this.
const LONGEST_WORD: usize = 512;

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'+' | b'/')
}

impl Reader<'_> {
    /// Skips white space and comments, and gives the byte after them.
    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let ahead = self.window.ahead(1)?;
            let blanks = ahead.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            let (next, at_end) = (ahead.get(blanks).copied(), ahead.is_empty());
            self.window.take(blanks);
            match next {
                Some(b'#') => self.skip_line()?,
                None if !at_end => {}
                _ => return Ok(next),
            }
        }
    }

    #[cold]
    fn skip_line(&mut self) -> Result<()> {
        loop {
            let ahead = self.window.ahead(1)?;
            let length = memchr::memchr2(b'\n', b'\r', ahead).unwrap_or(ahead.len());
            if self.window.take(length).is_empty() {
                return Ok(());
            }
        }
    }

    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> Result<bool> {
        let found = self.peek()? == Some(byte);
        self.window.take(usize::from(found));
        Ok(found)
    }

    /// A name, number or enum value.
    #[inline]
    pub(super) fn word(&mut self, what: &str) -> Result<&[u8]> {
        self.peek()?;
        let ahead = self.window.ahead(LONGEST_WORD)?;
        match ahead.iter().take(LONGEST_WORD).take_while(|&&byte| is_word_byte(byte)).count() {
            0 | LONGEST_WORD => Err(self.window.error(format!("expected {what}"))),
            length => Ok(self.window.take(length)),
        }
    }

    /// Reads a word and converts it.
    pub(super) fn parsed<T>(&mut self, what: &str, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        parse(self.word(what)?).ok_or_else(|| self.window.error(format!("expected {what} before this")))
    }

    /// A floating-point number, which may be `inf` or `nan`, or end in `f`.
    pub fn float<T: fast_float2::FastFloat>(&mut self) -> Result<T> {
        self.parsed("a number", |word| match fast_float2::parse_partial(word) {
            Ok((value, length)) if matches!(word[length..], [] | [b'f' | b'F']) => Some(value),
            _ => None,
        })
    }

    /// A string value. Adjacent strings are one value.
    #[inline]
    pub fn string(&mut self) -> Result<&[u8]> {
        match plain_string(self.window.loaded()).map(|(string, rest)| (string.len(), rest.len())) {
            Some((length, left)) => Ok(&self.window.take(self.window.loaded().len() - left)[1..=length]),
            None => self.any_string(),
        }
    }

    fn any_string(&mut self) -> Result<&[u8]> {
        self.text.clear();
        if !matches!(self.peek()?, Some(b'"' | b'\'')) {
            return Err(self.window.error("expected a string"));
        }
        while let Some(quote @ (b'"' | b'\'')) = self.peek()? {
            self.window.take(1);
            self.string_content(quote)?;
        }
        Ok(&self.text)
    }

    /// A long string value, without a copy.
    pub fn owned_string(&mut self) -> Result<Vec<u8>> {
        self.any_string()?;
        Ok(std::mem::take(&mut self.text))
    }

    fn string_content(&mut self, quote: u8) -> Result<()> {
        loop {
            let ahead = self.window.ahead(1)?;
            let plain = memchr::memchr3(quote, b'\\', b'\n', ahead).unwrap_or(ahead.len());
            if self.text.len() + plain > limits::MODULE_BYTES {
                return Err(Error::module_too_large());
            }
            self.text.extend_from_slice(self.window.take(plain));
            let ahead = self.window.ahead(escapes::LONGEST)?;
            let length = match ahead.first() {
                None => return Err(self.window.cut_off()),
                Some(&byte) if byte == quote => {
                    self.window.take(1);
                    return Ok(());
                }
                Some(b'\n') => return Err(self.window.error("the string is not closed on its line")),
                Some(b'\\') => escapes::decode(ahead, &mut self.text),
                Some(_) => Some(0),
            };
            let length = length.ok_or_else(|| self.window.error("the string has an unknown escape"))?;
            self.window.take(length);
        }
    }

    /// After a value of a repeated string field, reads on while plain strings follow, each after `name`.
    #[inline]
    pub fn more_strings<const N: usize>(&mut self, name: &[u8; N], mut each: impl FnMut(&[u8])) {
        let mut text = self.window.loaded();
        while let Some((_, value)) = text.split_first_chunk::<N>().filter(|(start, _)| *start == name)
            && let Some((string, rest)) = plain_string(value)
        {
            each(string);
            text = rest;
        }
        self.window.take(self.window.loaded().len() - text.len());
    }
}

/// The shortcut for a string without escapes that no other string continues. Gives it and the next token on.
#[inline(always)]
fn plain_string(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let body = text.strip_prefix(b"\"")?;
    let (string, after) = body.split_at(memchr::memchr3(b'"', b'\\', b'\n', body)?);
    // Nearly always, the next field is on the next line.
    let rest = after.strip_prefix(b"\"\n    ").or_else(|| after.strip_prefix(b"\""))?.trim_ascii_start();
    matches!(rest.first()?, b'a'..=b'z' | b'}').then_some((string, rest))
}
