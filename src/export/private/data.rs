//! Finds what may be weights or code in a text, by its looks and not by the syntax around it.
//!
//! The measure for all of it is the size of the largest constant that is kept.

use std::ops::Range;

use crate::limits::LITERAL_BYTES;

/// A stray control character can be in any name, but this many are bytes that were never text.
const BINARY_BYTES: usize = 8;
/// What comes before a list of devices inside an op's text, by its letters alone.
const DEVICE_LISTS: [&str; 4] = ["devices", "deviceids", "replicagroups", "sourcetargetpairs"];

pub fn is_binary(text: &str) -> bool {
    let is_odd =
        |&it: &char| it == char::REPLACEMENT_CHARACTER || it.is_control() && !it.is_ascii_whitespace();
    text.chars().filter(is_odd).count() >= BINARY_BYTES
}

/// The same for escapes that are in no double quotes, as in Python's `b'\x00\x01'`.
pub fn is_escaped_binary(text: &str) -> bool {
    let is_byte = |after: &&str| match after.trim_start_matches(['x', 'u']).as_bytes() {
        [high, low, ..] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
        _ => false,
    };
    text.split('\\').skip(1).filter(is_byte).count() >= BINARY_BYTES
}

/// Long runs of hexadecimal, base64 and the like.
pub fn blobs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_blob = |run: &str| {
        run.split(|it: char| !it.is_ascii_alphanumeric()).any(|word| word.len() > LITERAL_BYTES)
            || run.as_bytes().chunks_exact(LITERAL_BYTES + 1).any(|part| !is_readable(part))
    };
    let runs = runs(text, |byte| byte.is_ascii_alphanumeric() || b"+/=_-\\\r\n".contains(&byte));
    runs.filter(move |run| run.len() > LITERAL_BYTES && is_blob(&text[run.clone()]))
}

/// Whether it reads as names do. In base64, about 15% of the characters are in runs of three small letters or
/// more, and at most 2% are underscores. A library's kernel can have few words, but then has many underscores.
fn is_readable(text: &[u8]) -> bool {
    let words = text.split(|byte| !byte.is_ascii_lowercase()).map(<[u8]>::len).filter(|&length| length >= 3);
    words.sum::<usize>() * 5 >= text.len() * 2
        || text.iter().filter(|&&it| it == b'_').count() * 12 >= text.len()
}

/// Numbers in a row, with only punctuation between them, or the same words each time, as in `1 : i8, 2 : i8`.
#[derive(Default)]
struct List {
    range: Range<usize>,
    /// Its length if it were written as `1, 2`.
    bytes: usize,
    has_fraction: bool,
    is_of_devices: bool,
}

/// The long lists of numbers. Those of whole numbers are harmless in a text that is known to hold indices.
pub fn lists(text: &str, holds_indices: bool) -> Vec<Range<usize>> {
    let (mut found, mut list) = (Vec::new(), List::default());
    let mut close = |list: List| {
        let is_harmless = !list.has_fraction && (holds_indices || list.is_of_devices);
        if list.bytes.min(list.range.len()) > LITERAL_BYTES && !is_harmless {
            found.push(list.range);
        }
    };
    // The letters since the last number, and the last few that stood between two numbers, as a record's keys do.
    let (mut letters, mut earlier_letters) = (String::new(), <[String; 3]>::default());
    let mut shape_end = 0;
    for word in words(text) {
        // `d0` is a dimension in an affine map and a byte in a hex dump, so it neither makes nor breaks a list.
        if word.start < shape_end || matches!(text[word.clone()].as_bytes(), [b'd', b'0'..=b'9']) {
            continue;
        }
        if let Some(end) = end_of_shape(text, &word) {
            shape_end = end;
            // In `s32[] 1, s32[] 2`, the shapes are the types of a list's numbers.
            if !text[..end].ends_with("[]") {
                close(std::mem::take(&mut list));
            }
        } else if !is_number(text, &word) {
            letters.extend(text[word].chars().filter(char::is_ascii_alphabetic));
        } else {
            if list.bytes == 0 || !letters.is_empty() && !earlier_letters.contains(&letters) {
                let is_of_devices =
                    DEVICE_LISTS.iter().any(|it| letters.trim_end_matches("dense").ends_with(it));
                let next = List { range: word.clone(), is_of_devices, ..List::default() };
                close(std::mem::replace(&mut list, next));
            }
            if !letters.is_empty() {
                earlier_letters.rotate_right(1);
                earlier_letters[0] = std::mem::take(&mut letters);
            }
            list.range.end = word.end;
            list.bytes += word.len() + ", ".len();
            list.has_fraction |= text[word].contains('.');
        }
    }
    close(list);
    found
}

/// From the first fraction to the last, if there are more than settings have, whatever stands between them.
pub fn scattered_fractions(text: &str) -> Option<Range<usize>> {
    let is_fraction = |word: &Range<usize>| text[word.clone()].contains('.') && is_number(text, word);
    let fractions = Vec::from_iter(words(text).filter(is_fraction));
    let bytes: usize = fractions.iter().map(|word| word.len() + ", ".len()).sum();
    (bytes > 2 * LITERAL_BYTES).then(|| fractions[0].start..fractions[fractions.len() - 1].end)
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs(text, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

/// The longest stretches of ASCII bytes that pass a test.
fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| belongs(byte))?;
        end = start + bytes[start..].iter().take_while(|&&byte| belongs(byte)).count();
        Some(start..end)
    })
}

/// Such as `7`, `1.5f`, `.5`, `0x3F80`, `3f`, `DEADBEEF` and `nan`, but not `%7`, `4x8xf32` or `bf16`.
fn is_number(text: &str, word: &Range<usize>) -> bool {
    let before = &text[..word.start];
    if before.ends_with(['%', '#', '^', '\\']) || before.ends_with("/*index=") {
        return false;
    }
    let word = text[word.clone()].trim_start_matches('.');
    match word.as_bytes() {
        [b'0'..=b'9', ..] => !word.trim_start_matches("0x").contains('x'),
        [] | b"bf16" => false,
        digits if digits.len() % 2 == 0 && digits.iter().all(u8::is_ascii_hexdigit) => true,
        _ => ["nan", "inf", "true", "false"].iter().any(|it| word.eq_ignore_ascii_case(it)),
    }
}

/// Where an HLO shape such as `f32[8,128]{1,0:T(8,128)}` ends, if the word starts one.
fn end_of_shape(text: &str, word: &Range<usize>) -> Option<usize> {
    let is_type = matches!(
        text[word.clone()].as_bytes(),
        b"pred" | b"bf16" | [b's' | b'u' | b'f' | b'c', b'1'..=b'9', ..]
    );
    let after = &text[word.end..text.floor_char_boundary(word.end + 2 * LITERAL_BYTES)];
    if !is_type || !after.starts_with('[') {
        return None;
    }
    let (dimensions, rest) = after.split_at(after.find(']')? + 1);
    let layout = if rest.starts_with('{') { rest.find('}')? + 1 } else { 0 };
    let is_small = dimensions.len().max(layout) <= LITERAL_BYTES;
    let end = word.end + dimensions.len() + layout;
    (is_small && !text[word.end..end].contains('.')).then_some(end)
}
