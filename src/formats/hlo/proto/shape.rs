//! A shape's text, with its layout.

use super::File;
use super::text::{joined, list, word};
use crate::formats::proto::messages::hlo::{Layout, Shape};
use crate::formats::{Error, Result, wire};
use crate::limits;

const TUPLE_SHAPES: u32 = 4;
/// XLA's `PrimitiveType`, by number.
const ELEMENTS: &str = "invalid pred s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64 tuple opaque c64 bf16 token c128 \
    f8e5m2 f8e4m3fn s4 u4 f8e4m3b11fnuz f8e5m2fnuz f8e4m3fnuz s2 u2 f8e4m3 f8e3m4 s1 u1 f4e2m1fn f8e8m0fnu buffer \
    f6e3m2fn f6e2m3fn";
/// XLA numbers every fifth element of a tuple in a comment.
const NUMBERED_EVERY: usize = 5;

pub fn element(shape: &Shape) -> &'static str {
    word(ELEMENTS, shape.element_type)
}

pub fn print(file: File, bytes: &[u8], depth: usize) -> Result<String> {
    if depth == limits::NESTING {
        return Err(Error::too_deep());
    }
    let shape: Shape = file.decode(bytes)?;
    let mut text = match element(&shape) {
        "tuple" => "(".to_owned(),
        "buffer" => "b(".to_owned(),
        _ => return Ok(array(&shape)),
    };
    for (index, part) in wire::all(bytes, TUPLE_SHAPES).enumerate() {
        if index > 0 {
            text += ", ";
            if index % NUMBERED_EVERY == 0 {
                text += &format!("/*index={index}*/");
            }
        }
        text += &print(file, part, depth + 1)?;
    }
    Ok(text + ")")
}

fn array(shape: &Shape) -> String {
    let mut is_dynamic = shape.is_dynamic_dimension.iter();
    let dimensions = joined(&shape.dimensions, ",", |&size| match is_dynamic.next() {
        _ if size < 0 => "?".to_owned(),
        Some(true) => format!("<={size}"),
        _ => size.to_string(),
    });
    let layout = shape.layout.as_ref().map(layout).filter(|text| text != "{}").unwrap_or_default();
    format!("{}[{dimensions}]{layout}", element(shape))
}

fn layout(layout: &Layout) -> String {
    let mut details = joined(&layout.tiles, "", |tile| format!("({})", list(&tile.values)));
    if !details.is_empty() {
        details.insert(0, 'T');
    }
    let numbers = [
        ('L', layout.tail_padding_alignment_in_elements, 1),
        ('E', layout.element_size_in_bits, 0),
        ('S', layout.memory_space, 0),
    ];
    for (letter, value, usual) in numbers {
        if value > usual {
            details += &format!("{letter}({value})");
        }
    }
    format!("{{{}{}{details}}}", list(&layout.minor_to_major), if details.is_empty() { "" } else { ":" })
}
