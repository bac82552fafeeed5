//! MLIR's types as shapes.

use crate::formats::hlo::opcodes;
use crate::program::{ShapeKind, Strings};

/// The type of a value that only orders loads and stores.
pub const TOKEN: &str = "!ml_program.token";

/// Whether a word of a custom form is a type, and not a keyword such as `to` or `cond`.
pub fn is_type(word: &str) -> bool {
    word.starts_with('!') || word.ends_with('>') && !word.starts_with('#') || bits(word).is_some()
}

/// The element type of a tensor; any other type as it is.
pub fn element(text: &str) -> &str {
    array(text).map_or(text, |(_, element)| element)
}

/// The shape of a type whose aliases are spelled out.
pub fn shape(text: &str, strings: &mut Strings) -> ShapeKind {
    let (dimensions, element) = match array(text) {
        Some(array) => array,
        None if text.starts_with('!') && text.ends_with(".token") => (Vec::new(), "token"),
        None if bits(text).is_some() => (Vec::new(), text),
        None => return ShapeKind::Opaque,
    };
    ShapeKind::Array { element: strings.intern(element), bits: bits(element), dimensions }
}

/// Reads `tensor<4x?xf32, #layout>` and the like, and `!torch.vtensor<[4,?],f32>`.
fn array(text: &str) -> Option<(Vec<Option<u64>>, &str)> {
    let (container, inside) = text.strip_suffix('>')?.split_once('<')?;
    if container == "!torch.vtensor" {
        let (sizes, element) = inside.strip_prefix('[')?.split_once("],")?;
        return Some((
            sizes.split_terminator(',').map(|size| size.trim().parse().ok()).collect(),
            element.trim(),
        ));
    }
    if !matches!(container, "tensor" | "memref" | "vector") {
        return None;
    }
    let (mut dimensions, mut rest) = (Vec::new(), inside.trim_start());
    while rest.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '?' | '*' | '[')) {
        let size;
        (size, rest) = rest.split_once('x')?;
        dimensions.push(size.trim().parse().ok());
        rest = rest.trim_start();
    }
    let mut depth = 0;
    let ends_element = |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        letter == ',' && depth == 0
    };
    Some((dimensions, rest.split(ends_element).next()?.trim_end()))
}

/// The bits that an element takes in memory.
fn bits(element: &str) -> Option<u16> {
    let prefix = element.split(|letter: char| letter.is_ascii_digit()).next()?;
    match (element, prefix) {
        ("i1", _) => Some(8),
        ("index", _) => Some(64),
        ("token", _) | (_, "i" | "si" | "ui" | "f" | "bf" | "tf") => opcodes::element_bits(element),
        (_, "complex<f") => opcodes::element_bits(&element["complex<".len()..])?.checked_mul(2),
        _ => None,
    }
}
