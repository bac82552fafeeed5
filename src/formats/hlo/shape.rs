//! Shapes: `f32[8,<=64]{1,0:T(8,128)}`, tuples of them, and buffers `b(f32[])`.

use super::{Parser, opcodes};
use crate::formats::Result;
use crate::program::{ShapeId, ShapeKind};

impl Parser<'_> {
    /// Whether a shape comes next, and not a name or an opcode.
    pub(super) fn at_shape(&mut self) -> bool {
        match self.cursor.peek() {
            Some(b'(') => true,
            Some(b'%') => false,
            _ => self.cursor.ahead(|cursor| {
                matches!((cursor.word(), cursor.here()), (_, Some(b'[')) | ("b", Some(b'(')))
            }),
        }
    }

    /// Reads a shape. Most repeat, so the text is looked up before it is taken apart.
    pub(super) fn shape(&mut self) -> Result<ShapeId> {
        self.cursor.peek();
        let start = self.cursor.at;
        self.skip_shape()?;
        let (text, end) = (self.cursor.since(start), self.cursor.at);
        if let Some(&known) = self.shapes.get(text) {
            return Ok(known);
        }
        self.cursor.at = start;
        let kind = self.nested(Self::shape_kind)?;
        self.cursor.at = end;
        let sym = self.program.strings.intern(text);
        let shape = self.program.add_shape(sym, kind);
        self.shapes.insert(text, shape);
        Ok(shape)
    }

    pub(super) fn skip_shape(&mut self) -> Result<()> {
        self.cursor.word();
        let is_array = match self.cursor.here() {
            Some(bracket @ (b'(' | b'[')) => bracket == b'[',
            _ => return Err(self.cursor.expected("a shape")),
        };
        self.cursor.skip_group()?;
        // A brace after a computation's signature opens its body; a layout starts with a number, `:` or `}`.
        let has_layout = self
            .cursor
            .ahead(|cursor| cursor.eat(b'{') && matches!(cursor.peek(), Some(b'0'..=b'9' | b':' | b'}')));
        if is_array && has_layout {
            self.cursor.peek();
            self.cursor.skip_group()?;
        }
        Ok(())
    }

    fn shape_kind(&mut self) -> Result<ShapeKind> {
        let element = self.cursor.word();
        if self.cursor.eat(b'[') {
            let mut dimensions = Vec::new();
            self.list(b']', |parser| {
                dimensions.push(parser.dimension()?);
                Ok(())
            })?;
            let bits = opcodes::element_bits(element);
            return Ok(ShapeKind::Array { element: self.program.strings.intern(element), bits, dimensions });
        }
        self.cursor.expect(b'(')?;
        let mut parts = Vec::new();
        self.list(b')', |parser| {
            parts.push(parser.shape()?);
            Ok(())
        })?;
        Ok(match (element, &parts[..]) {
            ("b", &[content]) => self.program.shapes[content].kind.clone(),
            _ => ShapeKind::Tuple(parts),
        })
    }

    fn dimension(&mut self) -> Result<Option<u64>> {
        if self.cursor.eat(b'?') {
            return Ok(None);
        }
        if self.cursor.eat(b'<') {
            self.cursor.expect(b'=')?;
        }
        self.cursor.number().map(Some)
    }

    /// The shape of an instruction whose text gives none.
    pub(super) fn unstated_shape(&mut self) -> ShapeId {
        *self
            .shapes
            .entry("")
            .or_insert_with(|| self.program.add_shape(Default::default(), ShapeKind::Opaque))
    }
}
