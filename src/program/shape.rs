//! The type of a value.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{NodeId, Program, ShapeId, Sym};

/// A value's type, and its size in memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// As written, layout included.
    pub text: Sym,
    pub kind: ShapeKind,
    /// With the padding and the element size that its layout states. A dynamic dimension counts at its bound.
    /// `None` when it can't be known.
    pub bytes: Option<u64>,
    /// Whether it is an array that lies in host memory. A tuple's parts each have their own place.
    pub is_on_host: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ShapeKind {
    /// `bits` is `None` for an element type that we don't know; a dimension is `None` when unbounded.
    Array {
        element: Sym,
        bits: Option<u16>,
        dimensions: Vec<Option<u64>>,
    },
    Tuple(Vec<ShapeId>),
    /// Anything else, or a shape that the text leaves out.
    #[default]
    Opaque,
}

impl Shape {
    /// The dimensions of an array; none for any other shape.
    pub fn dimensions(&self) -> &[Option<u64>] {
        match &self.kind {
            ShapeKind::Array { dimensions, .. } => dimensions,
            _ => &[],
        }
    }

    /// The number of elements of an array.
    pub fn elements(&self) -> Option<u64> {
        let ShapeKind::Array { dimensions, .. } = &self.kind else { return None };
        dimensions.iter().try_fold(1, |product: u64, &size| product.checked_mul(size?))
    }

    /// The width of an array's elements.
    pub fn bits(&self) -> Option<u16> {
        match self.kind {
            ShapeKind::Array { bits, .. } => bits,
            _ => None,
        }
    }
}

/// How an array is stored. The default is dense, in the device's memory.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The bits that an element takes, if that is not the width of its type.
    pub element_bits: Option<u64>,
    /// The dimensions from minor to major. If this is empty, the last one is the most minor.
    pub minor_to_major: Vec<u64>,
    /// The most minor dimensions are padded to multiples of these, of which the last is for the most minor.
    pub tile: Vec<u64>,
    /// The number of elements is then padded to a multiple of this.
    pub alignment: Option<u64>,
    pub is_on_host: bool,
}

impl Layout {
    fn bytes(&self, dimensions: &[Option<u64>], bits: Option<u16>) -> Option<u64> {
        let mut tile = self.tile.iter().rev();
        let mut elements: u64 = 1;
        for (place, by_default) in (0..dimensions.len()).rev().enumerate() {
            let axis = self.minor_to_major.get(place).map_or(Ok(by_default), |&axis| axis.try_into()).ok()?;
            let size = (*dimensions.get(axis)?)?;
            elements = elements.checked_mul(size.checked_next_multiple_of(*tile.next().unwrap_or(&1))?)?;
        }
        // A tile can have more dimensions than the array.
        elements = tile.try_fold(elements, |product, &size| product.checked_mul(size))?;
        elements = elements.checked_next_multiple_of(self.alignment.unwrap_or(1))?;
        let bits = self.element_bits.or(bits.map(u64::from))?;
        u64::try_from((u128::from(elements) * u128::from(bits)).div_ceil(8)).ok()
    }
}

/// How many parts of a tuple a label spells out.
const LABELLED_PARTS: usize = 4;

impl Program {
    /// Adds a shape that has the default layout.
    pub fn add_shape(&mut self, text: Sym, kind: ShapeKind) -> ShapeId {
        self.add_shape_with_layout(text, kind, &Layout::default())
    }

    /// Adds a shape and works out its size. A tuple's parts must have been added before.
    pub fn add_shape_with_layout(&mut self, text: Sym, kind: ShapeKind, layout: &Layout) -> ShapeId {
        let bytes = match &kind {
            ShapeKind::Array { bits, dimensions, .. } => layout.bytes(dimensions, *bits),
            ShapeKind::Tuple(parts) => {
                parts.iter().try_fold(0, |sum: u64, &part| sum.checked_add(self.shapes[part].bytes?))
            }
            ShapeKind::Opaque => None,
        };
        self.shapes.push_and_get_key(Shape { text, kind, bytes, is_on_host: layout.is_on_host })
    }

    /// The type of the elements of an instruction's result, such as `f32`; empty unless that is an array.
    pub fn element_type(&self, node: NodeId) -> &str {
        match self.shape(node).kind {
            ShapeKind::Array { element, .. } => &self.strings[element],
            _ => "",
        }
    }

    /// The [`Program::shape_label`] of an instruction's result.
    pub fn short_shape(&self, node: NodeId) -> String {
        self.shape_label(self.instructions[node].shape)
    }

    /// A short form without layout, such as `f32[64,256]`.
    pub fn shape_label(&self, shape: ShapeId) -> String {
        match &self.shapes[shape].kind {
            ShapeKind::Array { element, dimensions, .. } => {
                let mut label = format!("{}[", &self.strings[*element]);
                for (axis, size) in dimensions.iter().enumerate() {
                    label.push_str(if axis > 0 { "," } else { "" });
                    let _ = match size {
                        Some(size) => write!(label, "{size}"),
                        None => write!(label, "?"),
                    };
                }
                label + "]"
            }
            ShapeKind::Tuple(parts) if parts.len() > LABELLED_PARTS => format!("({} values)", parts.len()),
            ShapeKind::Tuple(parts) => {
                let parts: Vec<_> = parts.iter().map(|&part| self.shape_label(part)).collect();
                match &parts[..] {
                    [first, _, ..] if parts.iter().all(|part| part == first) => {
                        format!("({} × {first})", parts.len())
                    }
                    _ => format!("({})", parts.join(", ")),
                }
            }
            ShapeKind::Opaque => self.strings[self.shapes[shape].text].to_owned(),
        }
    }
}
