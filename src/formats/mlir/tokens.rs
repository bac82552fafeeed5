//! MLIR text as tokens. A type, an attribute or a location is one token, with all that its brackets hold.

use crate::formats::{Error, Result, SPLIT};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `%x` or `%x#1`.
    Value,
    /// `@name`.
    Symbol,
    /// `^bb0`.
    Label,
    /// A name or a number, with any `<…>` that touches it.
    Word,
    String,
    /// `loc(…)`.
    Location,
    Arrow,
    Mark(u8),
    /// Stands for a whole region among an op's tokens.
    Region,
    Split,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: usize,
    pub starts_line: bool,
    pub follows_space: bool,
    /// How many of its op's brackets are around it. A bracket is not around itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn is(&self, mark: u8) -> bool {
        self.kind == Kind::Mark(mark)
    }
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a str,
    at: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$') || !byte.is_ascii()
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn token(&mut self) -> Result<Token<'a>> {
        let previous_end = self.at;
        let starts_line = self.skip_space() || previous_end == 0;
        let at = self.at;
        let kind = self.kind()?;
        let text = self.text.get(at..self.at).unwrap_or_default();
        Ok(Token { kind, text, at, starts_line, follows_space: at > previous_end, depth: 0 })
    }

    /// The next token for a look ahead, in which a fault just ends the text.
    pub fn glance(&mut self) -> Token<'a> {
        let end = Token {
            kind: Kind::End,
            text: "",
            at: self.at,
            starts_line: true,
            follows_space: true,
            depth: 0,
        };
        self.token().unwrap_or(end)
    }

    /// Skips white space, comments and the resources at a file's end, and says whether a line ended.
    fn skip_space(&mut self) -> bool {
        let mut has_ended_line = false;
        loop {
            let rest = self.rest();
            self.at += match rest {
                [b'\n' | b'\r', ..] => {
                    has_ended_line = true;
                    1
                }
                [b' ' | b'\t', ..] => 1,
                [b'/', b'/', ..] if !self.is_at_split() => {
                    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
                }
                [b'{', b'-', b'#', ..] => {
                    memchr::memmem::find(rest, b"#-}").map_or(rest.len(), |end| end + 3)
                }
                _ => return has_ended_line,
            };
        }
    }

    fn is_at_split(&self) -> bool {
        self.rest()
            .strip_prefix(SPLIT.as_bytes())
            .is_some_and(|rest| matches!(rest, [] | [b'\r' | b'\n', ..]))
    }

    fn kind(&mut self) -> Result<Kind> {
        let (length, kind) = match *self.rest() {
            [] => (0, Kind::End),
            [b'/', ..] if self.is_at_split() => (SPLIT.len(), Kind::Split),
            [b'-', b'>', ..] => (2, Kind::Arrow),
            [b'"', ..] => return self.skip_string().map(|()| Kind::String),
            [b'@', b'"', ..] => {
                self.at += 1;
                return self.skip_string().map(|()| Kind::Symbol);
            }
            [b'l', b'o', b'c', b'(', ..] => {
                self.at += 3;
                return self.skip_brackets().map(|()| Kind::Location);
            }
            [b'%', ..] => (self.name_length(b"#-"), Kind::Value),
            [b'@', ..] => (self.name_length(b""), Kind::Symbol),
            [b'^', ..] => (self.name_length(b""), Kind::Label),
            [first, ..] if is_word_byte(first) || matches!(first, b'#' | b'!' | b'-') => {
                let is_number = first.is_ascii_digit() || first == b'-';
                self.at += self.name_length(if is_number { b"+-" } else { b"" });
                if self.rest().starts_with(b"<") && !is_number {
                    self.skip_brackets()?;
                }
                (0, Kind::Word)
            }
            [mark, ..] => (1, Kind::Mark(mark)),
        };
        self.at += length;
        Ok(kind)
    }

    /// The length of the name here, whatever its first byte is. It ends before an arrow.
    fn name_length(&self, also: &[u8]) -> usize {
        let rest = self.rest();
        let length =
            1 + rest.iter().skip(1).take_while(|&&byte| is_word_byte(byte) || also.contains(&byte)).count();
        length - usize::from(length > 1 && rest[length - 1..].starts_with(b"->"))
    }

    fn skip_string(&mut self) -> Result<()> {
        let start = self.at;
        self.at += 1;
        while let Some(offset) = memchr::memchr3(b'"', b'\\', b'\n', self.rest()) {
            let found = self.rest()[offset];
            self.at += offset + 1 + usize::from(found == b'\\');
            match found {
                b'"' => return Ok(()),
                b'\n' => {
                    return Err(Error::in_text(self.text, start, "this string is not closed on its line"));
                }
                _ => {}
            }
        }
        Err(self.cut_off())
    }

    /// Skips the `(…)` or `<…>` that opens here. Within other brackets, `<` and `>` can be comparisons.
    fn skip_brackets(&mut self) -> Result<()> {
        let (mut angles, mut others) = (0usize, 0usize);
        loop {
            match *self.rest() {
                [] => return Err(self.cut_off()),
                [b'"', ..] => {
                    self.skip_string()?;
                    continue;
                }
                [b'-', b'>', ..] => self.at += 1,
                [b'(' | b'[' | b'{', ..] => others += 1,
                [b')' | b']' | b'}', ..] if others == 0 => {
                    return Err(Error::in_text(self.text, self.at, "expected `>` before this bracket"));
                }
                [b')' | b']' | b'}', ..] => others -= 1,
                [b'<', ..] if others == 0 => angles += 1,
                [b'>', ..] if others == 0 => angles = angles.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
            if angles + others == 0 {
                return Ok(());
            }
        }
    }

    pub fn cut_off(&self) -> Error {
        Error::in_text(self.text, self.text.len(), "")
    }
}
