//! A small constant's value, digit for digit as XLA prints it.

use prost::Message;
use prost::encoding::decode_varint;

use super::shape;
use crate::formats::hlo::opcodes::element_bits;
use crate::formats::proto::messages::hlo::Shape;
use crate::formats::wire;

const SHAPE: u32 = 1;
/// XLA leaves out the values of a larger array.
const MOST_ELEMENTS: i64 = 10;
/// With more dimensions, XLA adds comments that make the text too long to keep.
const MOST_DIMENSIONS: usize = 3;

/// `None` for a literal that is not kept. Of a large one, only the shape is read.
pub fn print(literal: &[u8]) -> Option<String> {
    let shape = Shape::decode(wire::all(literal, SHAPE).next()?).ok()?;
    let count = shape.dimensions.iter().try_fold(1, |count: i64, &size| {
        (0..=MOST_ELEMENTS).contains(&size).then_some(count * size).filter(|&count| count <= MOST_ELEMENTS)
    })?;
    let is_row_major = shape.layout.as_ref().is_none_or(|it| it.minor_to_major.iter().rev().is_sorted());
    if shape.dimensions.len() > MOST_DIMENSIONS || count > 1 && !is_row_major {
        return None;
    }
    // Each element type has a field of its own, and only that one is there.
    let mut data = wire::delimited(literal).find(|field| field.0 != SHAPE).map_or(&[][..], |field| field.1);
    let is_scalar = shape.dimensions.is_empty();
    nest(&shape.dimensions, shape.dimensions.len(), &mut || match shape::element(&shape) {
        "pred" if is_scalar => Some((decode_varint(&mut data).ok()? != 0).to_string()),
        "c64" => Some(format!("({}, {})", number("f32", &mut data)?, number("f32", &mut data)?)),
        "c128" => Some(format!("({}, {})", number("f64", &mut data)?, number("f64", &mut data)?)),
        element => number(element, &mut data),
    })
}

fn nest(dimensions: &[i64], rank: usize, next: &mut dyn FnMut() -> Option<String>) -> Option<String> {
    let Some((&size, inner)) = dimensions.split_first() else { return next() };
    let items = (0..size).map(|_| nest(inner, rank, next)).collect::<Option<Vec<_>>>()?;
    let space = if !inner.is_empty() || rank > 1 && size > 1 { " " } else { "" };
    Some(format!("{{{space}{}{space}}}", items.join(", ")))
}

/// Takes one number from the front of `data`.
fn number(element: &str, data: &mut &[u8]) -> Option<String> {
    let width = u32::from(element_bits(element).filter(|&width| width > 0)?);
    let bits = if matches!(element, "pred" | "s32" | "s64" | "u32" | "u64") {
        decode_varint(data).ok()?
    } else {
        let bytes = data.split_off(..width.div_ceil(8) as usize)?;
        bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    };
    let at_top = bits << (64 - width);
    Some(match element {
        _ if element.starts_with('s') => (at_top as i64 >> (64 - width)).to_string(),
        _ if element.starts_with(['u', 'p']) => (at_top >> (64 - width)).to_string(),
        // XLA gives the longer form where the shorter would read back as another number.
        "f32" => {
            let value = f32::from_bits(bits as u32);
            let short = general(value.into(), 6);
            if fast_float2::parse(&short) == Ok(value) { short } else { general(value.into(), 9) }
        }
        "f64" => {
            let value = f64::from_bits(bits);
            let short = general(value, 15);
            if fast_float2::parse(&short) == Ok(value) { short } else { general(value, 17) }
        }
        _ => narrow_float(element, width, bits as u32)?,
    })
}

/// A float of up to 16 bits. A name like `f8e4m3fn` gives the bits of exponent and mantissa, and what is special.
fn narrow_float(element: &str, width: u32, bits: u32) -> Option<String> {
    let digit_after = |letter| element.split_once(letter)?.1.chars().next()?.to_digit(10);
    let (exponent_bits, mantissa_bits) = match element {
        "f16" => (5, 10),
        "bf16" => (8, 7),
        _ => (digit_after('e')?, digit_after('m')?),
    };
    let (top_exponent, top_mantissa) = ((1 << exponent_bits) - 1, (1 << mantissa_bits) - 1);
    let (exponent, mantissa) = (bits >> mantissa_bits & top_exponent, bits & top_mantissa);
    let is_negative = bits >> (exponent_bits + mantissa_bits) & 1 == 1;
    let (is_finite_only, has_one_zero) = (element.contains("fn"), element.ends_with("uz"));
    let bias = if element.contains("b11") { 11 } else { top_exponent / 2 + u32::from(has_one_zero) };
    let scale = |exponent: u32| 2f64.powi(exponent as i32 - (bias + mantissa_bits) as i32);
    let size = match (exponent, mantissa) {
        (0, 0) if has_one_zero && is_negative => f64::NAN,
        _ if !is_finite_only && exponent == top_exponent => {
            if mantissa == 0 {
                f64::INFINITY
            } else {
                f64::NAN
            }
        }
        _ if width == 8 && !has_one_zero && (exponent, mantissa) == (top_exponent, top_mantissa) => f64::NAN,
        (0, _) if mantissa_bits > 0 => f64::from(mantissa) * scale(1),
        _ => f64::from(top_mantissa + 1 + mantissa) * scale(exponent),
    };
    // This many digits tell any two values of the type apart.
    let digits = 2 + (mantissa_bits as usize + 1) * 301 / 1000;
    Some(general(if is_negative { -size } else { size }, digits))
}

/// What C prints for `%.*g`.
fn general(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
    }
    let trimmed = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    let scientific = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().unwrap_or_default() {
        exponent if (-4..digits as i32).contains(&exponent) => {
            trimmed(&format!("{value:.*}", (digits as i32 - 1 - exponent) as usize))
        }
        exponent => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}
