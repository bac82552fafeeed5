//! Shapes: `f32[8,<=64]{1,0:T(8,128)}`, tuples of them, and buffers `b(f32[])`.

use super::{Parser, opcodes};
use crate::formats::Result;
use crate::program::{Layout, ShapeId, ShapeKind};

/// The memory space that XLA gives to the host.
const HOST_SPACE: u64 = 5;

impl Parser<'_> {
    /// Whether a shape comes next, and not a name or an opcode.
    pub(super) fn at_shape(&mut self) -> bool {
        match self.cursor.peek() {
            Some(b'(') => true,
            Some(b'%') => false,
            _ => self.cursor.ahead(|cursor| {
                (cursor.word(), cursor.here()) == ("b", Some(b'(')) || cursor.peek() == Some(b'[')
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
        let layout = match kind {
            ShapeKind::Array { bits, .. } => layout(text, bits),
            _ => Layout::default(),
        };
        self.cursor.at = end;
        let sym = self.program.strings.intern(text);
        let shape = self.program.add_shape_with_layout(sym, kind, &layout);
        self.shapes.insert(text, shape);
        Ok(shape)
    }

    pub(super) fn skip_shape(&mut self) -> Result<()> {
        self.cursor.word();
        let is_array = match self.cursor.peek() {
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

/// Reads the layout in an array's text, such as `{1,0:T(8,128)(2,1)L(2)E(4)S(5)}`. `bits` is its type's width.
fn layout(shape: &str, bits: Option<u16>) -> Layout {
    let layout = shape.split_once('{').map_or("", |(_, layout)| layout);
    let (order, properties) = layout.split_once([':', '}']).unwrap_or_default();
    // `P(…)` holds a whole shape with a layout of its own, and comes after all that matters here.
    let properties = properties.split_once("P(").map_or(properties, |(before, _)| before);
    let list = |text: &str| text.split(',').map(|it| it.trim().parse().ok()).collect::<Option<Vec<u64>>>();
    // Of several tiles, only the first adds padding.
    let property = |opening| list(properties.split_once(opening)?.1.split_once(')')?.0);
    let number = |opening| property(opening)?.first().copied().filter(|&number| number > 0);
    Layout {
        // XLA packs elements of less than a byte only where the layout says so.
        element_bits: number("E(").or(bits.map(|bits| u64::from(bits).next_multiple_of(8))),
        minor_to_major: list(order).unwrap_or_default(),
        tile: property("T(").unwrap_or_default(),
        alignment: number("L("),
        is_on_host: number("S(") == Some(HOST_SPACE),
    }
}
