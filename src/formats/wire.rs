//! Protobuf's binary encoding, one field at a time, for what is too large or too frequent to decode whole.

use prost::encoding::decode_varint;

/// The most bytes that a field takes before its content: a key, and a length or a number.
pub const LONGEST_HEADER: usize = 20;

/// The start of a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Integer(u64),
    /// A text, bytes, a packed list or a message of this length follows.
    Delimited(u64),
    /// A number of this length follows.
    Fixed(u64),
}

/// A field's content.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Integer(u64),
    Delimited(&'a [u8]),
    Fixed,
}

/// Most numbers are one byte. A build for size would call the library even for those.
#[inline(always)]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let [byte @ 0..0x80, ref rest @ ..] = **bytes else { return decode_varint(bytes).ok() };
    *bytes = rest;
    Some(byte.into())
}

/// Reads a field's number and header.
#[inline(always)]
pub fn header(bytes: &mut &[u8]) -> Option<(u32, Header)> {
    let key = u32::try_from(varint(bytes)?).ok()?;
    let header = match (key >> 3, key & 7) {
        (1.., 0) => Header::Integer(varint(bytes)?),
        (1.., 1) => Header::Fixed(8),
        (1.., 2) => Header::Delimited(varint(bytes)?),
        (1.., 5) => Header::Fixed(4),
        _ => return None,
    };
    Some((key >> 3, header))
}

/// Reads a whole field. `None` if it is damaged, or if the bytes end first.
#[inline(always)]
pub fn field<'a>(bytes: &mut &'a [u8]) -> Option<(u32, Value<'a>)> {
    let (number, header) = header(bytes)?;
    let mut take = |length| bytes.split_off(..usize::try_from(length).ok()?);
    let value = match header {
        Header::Integer(value) => Value::Integer(value),
        Header::Delimited(length) => Value::Delimited(take(length)?),
        Header::Fixed(length) => take(length).map(|_| Value::Fixed)?,
    };
    Some((number, value))
}

/// The number and content of each delimited field, up to the first fault. Nothing is copied.
pub fn delimited(mut message: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        loop {
            if let (number, Value::Delimited(content)) = field(&mut message)? {
                return Some((number, content));
            }
        }
    })
}

/// The contents of the delimited fields with one number.
pub fn all(message: &[u8], number: u32) -> impl Iterator<Item = &[u8]> {
    delimited(message).filter(move |field| field.0 == number).map(|field| field.1)
}
