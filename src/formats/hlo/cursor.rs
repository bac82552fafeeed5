//! Moves through HLO text: words, strings, brackets and comments.

use crate::formats::{Error, Result};

pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

pub fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut index = 0;
        while index < 256 {
            let byte = index as u8;
            table[index] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
            index += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The very next byte, even if it is white space.
    pub fn here(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Skips white space and comments, and gives the byte after them.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        match self.here() {
            Some(b' ' | b'\n' | b'\r' | b'\t' | b'/') => self.skip_space(),
            next => next,
        }
    }

    fn skip_space(&mut self) -> Option<u8> {
        loop {
            match self.here()? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                b'/' if self.skip_comment() => {}
                byte => return Some(byte),
            }
        }
    }

    fn skip_comment(&mut self) -> bool {
        let rest = self.rest();
        let length = match rest {
            [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest),
            [b'/', b'*', body @ ..] => body.windows(2).position(|pair| pair == b"*/").map(|end| end + 4),
            _ => return false,
        };
        self.at += length.unwrap_or(rest.len());
        true
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    /// The next name without its `%`; empty if there is none.
    pub fn word(&mut self) -> &'a str {
        self.eat(b'%');
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| is_name_byte(byte)).count();
        self.since(start)
    }

    pub fn name(&mut self, what: &str) -> Result<&'a str> {
        match self.word() {
            "" => Err(self.expected(what)),
            name => Ok(name),
        }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek();
        let found = (self.rest().strip_prefix(keyword.as_bytes()))
            .is_some_and(|after| after.first().is_some_and(u8::is_ascii_whitespace));
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    /// Skips `...` or `…`, and says whether there was any.
    pub fn eat_dots(&mut self) -> bool {
        let rest = self.after_space();
        let found = rest.starts_with("..") || rest.starts_with('…');
        if found {
            self.at += rest.len() - rest.trim_start_matches(['.', '…']).len();
        }
        found
    }

    /// The text from the next byte on that is no white space or comment.
    pub fn after_space(&mut self) -> &'a str {
        self.peek();
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.peek();
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.since(start)
            .parse()
            .map_err(|_| self.error_at(start, "expected a whole number that is not too large"))
    }

    /// What `look` finds ahead, without moving.
    pub fn ahead<T>(&self, look: impl FnOnce(&mut Self) -> T) -> T {
        look(&mut Self { text: self.text, at: self.at })
    }

    /// Skips the string that starts here.
    fn skip_string(&mut self) -> Result<()> {
        self.at += 1;
        while let Some(offset) = memchr::memchr2(b'"', b'\\', self.rest()) {
            self.at += offset;
            if self.here() == Some(b'"') {
                self.at += 1;
                return Ok(());
            }
            self.at += 2;
        }
        Err(self.error_at(self.text.len(), ""))
    }

    /// Skips the bracket that opens here, with all that it holds.
    pub fn skip_group(&mut self) -> Result<()> {
        let mut depth = 0usize;
        loop {
            let is_special =
                |byte: &u8| matches!(byte, b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'/');
            let rest = self.rest();
            self.at += rest.iter().position(is_special).unwrap_or(rest.len());
            match self.here() {
                None => return Err(self.expected("a closing bracket")),
                Some(b'"') => self.skip_string()?,
                Some(b'/') => self.at += usize::from(!self.skip_comment()),
                Some(b'(' | b'[' | b'{') => (depth, self.at) = (depth + 1, self.at + 1),
                Some(_) => (depth, self.at) = (depth.saturating_sub(1), self.at + 1),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// An attribute's value: everything up to a comma, space or closing bracket that is not inside brackets.
    pub fn value(&mut self) -> Result<&'a str> {
        self.peek();
        let start = self.at;
        loop {
            match self.here() {
                Some(b'"') => self.skip_string()?,
                Some(b'(' | b'[' | b'{') => self.skip_group()?,
                Some(b' ' | b',') if self.continues_mesh(start) => self.at += 1,
                None | Some(b',' | b' ' | b'\n' | b'\r' | b'\t' | b')' | b']' | b'}') => break,
                Some(_) => self.at += 1,
            }
        }
        if self.at == start { Err(self.expected("a value")) } else { Ok(self.since(start)) }
    }

    /// Replica groups over a mesh are printed in parts: `mesh['x'=2], device_ids=(1,0) {'x'}`.
    fn continues_mesh(&self, start: usize) -> bool {
        let is_mesh = |kind| self.text.as_bytes()[start..].starts_with(kind);
        [&b"mesh["[..], b"maximal_mesh[", b"single_device["].into_iter().any(is_mesh)
            && [&b" {"[..], b", device_ids=", b" device_ids="]
                .iter()
                .any(|next| self.rest().starts_with(next))
    }

    pub fn expected(&self, what: &str) -> Error {
        // These are the first bytes of a layout and of a comment, in a text that is cut off right after them.
        if matches!(self.rest(), b"{" | b"/") {
            return self.error_at(self.text.len(), "");
        }
        let found = self.text.get(self.at..).and_then(|rest| rest.chars().next()).unwrap_or(' ');
        self.error_at(self.at, format!("expected {what}, found `{}`", found.escape_debug()))
    }

    pub fn error_at(&self, offset: usize, problem: impl Into<String>) -> Error {
        Error::in_text(self.text, offset, problem)
    }
}
