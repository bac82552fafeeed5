//! C-style string escapes, which protobuf text and HLO text share.

use std::borrow::Cow;

/// The most bytes that one escape takes, as in `\U0001F600`.
pub const LONGEST: usize = 10;

/// Appends what the escape at the start of `text` stands for, and gives its length.
pub fn decode(text: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let number = |start: usize, most: usize, radix: u32| {
        let digits = text.iter().skip(start).take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (value, length) =
            digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1));
        (length > 0).then_some((value, start + length))
    };
    let (byte, length) = match *text.get(1)? {
        b'n' => (u32::from(b'\n'), 2),
        byte @ (b'"' | b'\'' | b'\\' | b'?') => (u32::from(byte), 2),
        b'0'..=b'7' => number(1, 3, 8)?,
        b'x' | b'X' => number(2, 2, 16)?,
        letter @ (b'u' | b'U') => {
            let (code, length) = number(2, if letter == b'u' { 4 } else { 8 }, 16)?;
            let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            return Some(length);
        }
        letter => (7 + b"abtnvfr".iter().position(|&known| known == letter)? as u32, 2),
    };
    out.push(byte as u8);
    Some(length)
}

/// The content of a quoted string. Text without quotes, and any faulty escape, stays as it is.
pub fn unquote(text: &str) -> Cow<'_, str> {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).map_or(text.into(), unescape)
}

/// The text that a string's content stands for.
pub fn unescape(content: &str) -> Cow<'_, str> {
    if !content.contains('\\') {
        return content.into();
    }
    let (mut rest, mut out) = (content.as_bytes(), Vec::new());
    while let Some(&byte) = rest.first() {
        let escape = if byte == b'\\' { decode(rest, &mut out) } else { None };
        if escape.is_none() {
            out.push(byte);
        }
        rest = &rest[escape.unwrap_or(1)..];
    }
    String::from_utf8_lossy(&out).into_owned().into()
}
