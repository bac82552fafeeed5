//! Splits text into ops and regions without knowing the dialects.
//!
//! This relies on each op starting a line, which printers guarantee and the language does not.

use foldhash::HashMap;

use super::forms;
use super::tokens::{Kind, Lexer, Token};
use super::tree::{Argument, Op, Region};
use crate::formats::{Error, HEAD_BYTES, Result};
use crate::{limits, units};

/// What `#name` and `!name` stand for.
pub type Aliases<'a> = HashMap<&'a str, &'a str>;

/// A file, or one of the parts that `// -----` cuts it into.
pub struct Part<'a> {
    pub ops: Vec<Op<'a>>,
    pub aliases: Aliases<'a>,
}

/// Reads a whole text.
pub fn parse(text: &str) -> Result<Vec<Part<'_>>> {
    let (mut parser, mut parts) = (Parser::new(text)?, Vec::new());
    loop {
        let mut part = Part { ops: Vec::new(), aliases: Aliases::default() };
        while !matches!(parser.next.kind, Kind::End | Kind::Split) {
            if parser.is_at_alias() {
                part.aliases.extend([parser.alias()?]);
            } else {
                part.ops.push(parser.op()?);
            }
        }
        if part.ops.is_empty() && !part.aliases.is_empty() && parser.next.kind == Kind::End {
            return Err(parser.lexer.cut_off());
        }
        parts.push(part);
        if parser.take()?.kind == Kind::End {
            return Ok(parts);
        }
    }
}

/// Whether a text that starts like this is MLIR. Stricter than the grammar, which much prose would fit.
pub fn starts_module(head: &str) -> bool {
    let mut lexer = Lexer::new(head);
    let mut tokens = std::iter::repeat_with(|| lexer.glance()).skip_while(|token| token.kind == Kind::Split);
    let [Some(first), Some(second), Some(third)] = [(); 3].map(|()| tokens.next()) else { return false };
    let names_symbol = second.kind == Kind::Symbol
        || matches!(second.text, "public" | "private" | "nested" | "mutable") && !third.starts_line;
    match first.kind {
        Kind::Word if matches!(first.text, "module" | "builtin.module") => {
            second.is(b'{') || second.kind == Kind::Symbol || second.text == "attributes"
        }
        Kind::Word if is_alias(&first) => {
            // A constant or a description of the system can outgrow the head.
            let is_long = third.kind == Kind::End && head.len() >= HEAD_BYTES;
            second.is(b'=')
                && (is_long
                    || third.kind == Kind::Location
                    || third.text.contains('<')
                    || is_alias_like(third.text))
        }
        Kind::Word => is_op_name(first.text) && names_symbol,
        Kind::String => first.text.contains('.') && second.is(b'('),
        Kind::Value => second.is(b'=') && is_op_name(third.text.trim_matches('"')),
        _ => false,
    }
}

fn is_alias_like(text: &str) -> bool {
    text.starts_with(['#', '!', '{', '['])
}

fn is_alias(token: &Token) -> bool {
    token.kind == Kind::Word && token.text.starts_with(['#', '!'])
}

pub fn is_op_name(word: &str) -> bool {
    let name = word.split('<').next().unwrap_or_default();
    matches!(name, "module" | "return" | "call")
        || name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && name.contains('.')
}

struct Parser<'a> {
    /// Stands just after `next`.
    lexer: Lexer<'a>,
    next: Token<'a>,
    depth: usize,
    ops: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self> {
        let mut lexer = Lexer::new(text);
        Ok(Self { next: lexer.token()?, lexer, depth: 0, ops: 0 })
    }

    fn take(&mut self) -> Result<Token<'a>> {
        Ok(std::mem::replace(&mut self.next, self.lexer.token()?))
    }

    fn take_into(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<()> {
        tokens.push(self.take()?);
        check_count(tokens.len(), TOKENS)
    }

    fn expected(&self, what: &str) -> Error {
        let found: String = self.next.text.chars().take(20).flat_map(char::escape_debug).collect();
        Error::in_text(self.lexer.text, self.next.at, format!("expected {what}, found `{found}`"))
    }

    fn is_at_alias(&self) -> bool {
        is_alias(&self.next) && { self.lexer }.glance().is(b'=')
    }

    /// Whether `next` can be the first token of an op.
    fn is_at_op(&self) -> bool {
        let mut ahead = self.lexer;
        match self.next.kind {
            Kind::Word => is_op_name(self.next.text),
            Kind::String => ahead.glance().is(b'('),
            Kind::Value => {
                let mut token = ahead.glance();
                while token.is(b',') || token.is(b':') {
                    ahead.glance();
                    token = ahead.glance();
                    if token.starts_line {
                        break;
                    }
                }
                token.is(b'=')
            }
            _ => false,
        }
    }

    /// Whether the `{` just taken opens a region, and not a dictionary.
    fn is_in_region(&self) -> bool {
        let after = { self.lexer }.glance();
        let is_key = self.next.kind == Kind::Word
            && (after.is(b'=')
                || after.is(b',')
                || after.is(b'}') && !after.starts_line && !self.next.starts_line);
        self.next.kind == Kind::Label || self.is_at_op() && !is_key
    }

    fn alias(&mut self) -> Result<(&'a str, &'a str)> {
        let name = self.take()?.text;
        let (tokens, _) = self.rest_of_statement()?;
        let (Some(first), Some(last)) = (tokens.get(1), tokens.last()) else {
            return Err(self.expected("a value"));
        };
        Ok((name, &self.lexer.text[first.at..last.at + last.text.len()]))
    }

    fn op(&mut self) -> Result<Op<'a>> {
        if !self.is_at_op() {
            return Err(if { self.lexer }.glance().kind == Kind::End {
                self.lexer.cut_off()
            } else {
                self.expected("an op")
            });
        }
        self.ops += 1;
        check_count(self.ops, "ops")?;
        let mut head = Vec::new();
        if self.next.kind == Kind::Value {
            while !self.next.is(b'=') && self.next.kind != Kind::End {
                self.take_into(&mut head)?;
            }
            head.push(self.take()?);
        }
        if !matches!(self.next.kind, Kind::Word | Kind::String) {
            return Err(self.expected("an op's name"));
        }
        let name = self.take()?;
        let (tokens, regions) = self.rest_of_statement()?;
        Ok(forms::interpret(&head, name, &tokens, regions))
    }

    /// Reads up to the next op, alias or block, or to the end of the region.
    fn rest_of_statement(&mut self) -> Result<(Vec<Token<'a>>, Vec<Region<'a>>)> {
        let (mut tokens, mut regions, mut open) = (Vec::new(), Vec::new(), Vec::new());
        while !(open.is_empty() && self.is_at_statement_end(tokens.last())) {
            match self.next.kind {
                Kind::Mark(b')' | b']' | b'}') if open.pop().map(Kind::Mark) == Some(self.next.kind) => {}
                Kind::Mark(b')' | b']' | b'}') | Kind::End | Kind::Split => {
                    return Err(self.expected("a matching bracket"));
                }
                _ => {}
            }
            let mut token = Token { depth: open.len(), ..self.take()? };
            match token.kind {
                Kind::Mark(b'{') if self.is_in_region() => {
                    token.kind = Kind::Region;
                    regions.push(self.region()?);
                }
                Kind::Mark(b'{') => open.push(b'}'),
                Kind::Mark(b'[') => open.push(b']'),
                Kind::Mark(b'(') => open.push(b')'),
                _ => {}
            }
            if open.len() > limits::NESTING {
                return Err(Error::too_deep());
            }
            tokens.push(token);
            check_count(tokens.len(), TOKENS)?;
        }
        if self.next.kind == Kind::End && tokens.last().is_some_and(needs_more) {
            return Err(self.lexer.cut_off());
        }
        Ok((tokens, regions))
    }

    fn is_at_statement_end(&self, last: Option<&Token>) -> bool {
        let can_start = self.next.starts_line && !last.is_some_and(needs_more);
        matches!(self.next.kind, Kind::End | Kind::Split | Kind::Mark(b'}'))
            || can_start && (self.next.kind == Kind::Label || self.is_at_op() || self.is_at_alias())
    }

    /// Reads a region after its `{`. Its blocks are taken as one.
    fn region(&mut self) -> Result<Region<'a>> {
        if self.depth == limits::NESTING {
            return Err(Error::too_deep());
        }
        self.depth += 1;
        let mut region = Region::default();
        while !self.next.is(b'}') {
            if self.next.kind == Kind::Label {
                region.has_branches |= !region.ops.is_empty();
                region.arguments.extend(self.block_header()?);
            } else {
                region.ops.push(self.op()?);
            }
        }
        self.take()?;
        self.depth -= 1;
        Ok(region)
    }

    /// Reads `^label(%x: T, …):`.
    fn block_header(&mut self) -> Result<Vec<Argument<'a>>> {
        let (mut tokens, mut depth) = (Vec::new(), 0usize);
        while depth > 0 || !self.next.is(b':') {
            match self.next.kind {
                Kind::Mark(b'(') => depth += 1,
                Kind::Mark(b')') => depth = depth.saturating_sub(1),
                Kind::End => return Err(self.lexer.cut_off()),
                _ => {}
            }
            self.take_into(&mut tokens)?;
        }
        self.take()?;
        let values = (0..tokens.len()).filter(|&index| tokens[index].kind == Kind::Value);
        Ok(values.map(|index| forms::argument(&tokens[index..])).collect())
    }
}

/// Whether no statement can end with this token.
fn needs_more(token: &Token) -> bool {
    matches!(token.kind, Kind::Arrow | Kind::Mark(b',' | b':' | b'='))
}

const TOKENS: &str = "tokens in an op";

fn check_count(count: usize, what: &str) -> Result<()> {
    let refusal = || Error::Limit(format!("{} {what} of MLIR", units::count(limits::MLIR_ITEMS)));
    if count > limits::MLIR_ITEMS { Err(refusal()) } else { Ok(()) }
}
