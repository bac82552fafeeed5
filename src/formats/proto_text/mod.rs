//! Protobuf's text format, read as a stream against the field tables from `proto/`.
//!
//! Unknown fields and enum values are skipped, since XLA adds some with most releases.

mod tokens;
mod wire;

use std::io::Read;

use super::proto::{Field, Schema};
use super::window::Window;
use super::{Error, Position, Result};
use crate::limits;

pub struct Reader<'a> {
    window: Window<'a>,
    depth: usize,
    /// The last string value.
    text: Vec<u8>,
}

/// Called with the reader at the start of each value of a known field, which it must read.
pub trait Visit<'a>: FnMut(&mut Reader<'a>, &'static Field) -> Result<()> {}

impl<'a, F: FnMut(&mut Reader<'a>, &'static Field) -> Result<()>> Visit<'a> for F {}

impl<'a> Reader<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { window: Window::new(source, Position::START), depth: 0, text: Vec::new() }
    }

    pub fn position(&self) -> Position {
        self.window.position()
    }

    /// Reads the outermost message, which has no brackets.
    pub fn document(&mut self, schema: &Schema, visit: impl Visit<'a>) -> Result<()> {
        self.skip_debug_marker()?;
        self.fields(schema, None, visit)
    }

    /// Reads a message in `{}` or `<>`.
    pub fn message(&mut self, schema: &Schema, visit: impl Visit<'a>) -> Result<()> {
        let close = match self.peek()? {
            Some(b'{') => b'}',
            Some(b'<') => b'>',
            _ => return Err(self.window.error("expected `{`")),
        };
        if self.depth == limits::NESTING {
            return Err(Error::too_deep());
        }
        self.window.take(1);
        self.depth += 1;
        self.fields(schema, Some(close), visit)?;
        self.depth -= 1;
        Ok(())
    }

    fn fields(&mut self, schema: &Schema, close: Option<u8>, mut visit: impl Visit<'a>) -> Result<()> {
        loop {
            if let Some(field) = self.plain_field_name(schema) {
                visit(self, field)?;
                continue;
            }
            match self.peek()? {
                next if next == close => {
                    self.window.take(usize::from(next.is_some()));
                    return Ok(());
                }
                Some(b',' | b';') => {
                    self.window.take(1);
                    continue;
                }
                _ => {}
            }
            let field = self.field_name(schema)?;
            self.eat(b':')?;
            let is_list = self.eat(b'[')?;
            while !(is_list && self.eat(b']')?) {
                match field {
                    Some(field) => visit(self, field)?,
                    None => self.skip_value()?,
                }
                if !is_list {
                    break;
                }
                self.eat(b',')?;
            }
        }
    }

    /// The shortcut for a known field as XLA prints it: `name: value` or `name {`. It stops at the value.
    #[inline]
    fn plain_field_name(&mut self, schema: &Schema) -> Option<&'static Field> {
        let ahead = self.window.loaded();
        let text = ahead.trim_ascii_start();
        let (field, value) = schema.0.iter().find_map(|field| {
            let (name, rest) = text.split_at_checked(field.name.len())?;
            let value = match rest {
                [b':', b' ', b'"' | b'-' | b'0'..=b'9', ..] => &rest[2..],
                [b' ', b'{', ..] => &rest[1..],
                _ => return None,
            };
            (name == field.name.as_bytes()).then_some((field, value))
        })?;
        self.window.take(ahead.len() - value.len());
        Some(field)
    }

    fn field_name(&mut self, schema: &Schema) -> Result<Option<&'static Field>> {
        // An extension's name is in square brackets.
        let is_extension = self.eat(b'[')?;
        let name = self.word("a field's name")?;
        let field = schema.0.iter().find(|field| field.name.as_bytes() == name);
        if is_extension && !self.eat(b']')? {
            return Err(self.window.error("expected `]`"));
        }
        Ok(if is_extension { None } else { field })
    }

    fn skip_value(&mut self) -> Result<()> {
        fn no_field(_: &mut Reader, _: &'static Field) -> Result<()> {
            Ok(())
        }
        match self.peek()? {
            Some(b'{' | b'<') => self.message(&Schema(&[]), no_field),
            Some(b'"' | b'\'') => self.string().map(drop),
            _ => self.word("a value").map(drop),
        }
    }

    /// Protobuf's debug printer starts its output with a link, to discourage parsing it.
    fn skip_debug_marker(&mut self) -> Result<()> {
        const MARKER: &[u8] = b"goo.gle/debug";
        self.peek()?;
        if self.window.ahead(MARKER.len())?.starts_with(MARKER) {
            self.word("a link")?;
        }
        Ok(())
    }
}
