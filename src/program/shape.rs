//! The type of a value.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{Program, ShapeId, Sym};

/// A value's type, and its size in memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// As written, layout included.
    pub text: Sym,
    pub kind: ShapeKind,
    /// Without padding; a dynamic dimension counts at its bound. `None` when it can't be known.
    pub bytes: Option<u64>,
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

/// How many parts of a tuple a label spells out.
const LABELLED_PARTS: usize = 4;

impl Program {
    /// Adds a shape and works out its size. A tuple's parts must have been added before.
    pub fn add_shape(&mut self, text: Sym, kind: ShapeKind) -> ShapeId {
        let mut shape = Shape { text, kind, bytes: None };
        shape.bytes = match &shape.kind {
            ShapeKind::Tuple(parts) => {
                parts.iter().try_fold(0, |sum: u64, &part| sum.checked_add(self.shapes[part].bytes?))
            }
            _ => shape.elements().zip(shape.bits()).and_then(|(elements, bits)| {
                u64::try_from((u128::from(elements) * u128::from(bits)).div_ceil(8)).ok()
            }),
        };
        self.shapes.push_and_get_key(shape)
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
                format!("({})", parts.join(", "))
            }
            ShapeKind::Opaque => self.strings[self.shapes[shape].text].to_owned(),
        }
    }
}
