//! The reports that XLA prints with one item on each line.

use std::io::Read;

use bstr::ByteSlice;

use super::{Error, Position, Result, pasted, read_whole};
use crate::{limits, units};

/// What a line should have held.
pub type Expected = &'static str;

pub fn whole(source: &mut dyn Read) -> Result<Vec<u8>> {
    let most = units::bytes(limits::MODULE_BYTES as u64);
    read_whole(source)?.ok_or_else(|| Error::Limit(format!("{most} for a list of thunks or buffers")))
}

/// Calls `read` with each line, which gives the number of items that it has kept so far.
///
/// XLA ends every line, so a last one without its end is cut off unless it `is_complete`.
pub fn each(
    bytes: &[u8],
    is_complete: fn(&str) -> bool,
    mut read: impl FnMut(&str) -> std::result::Result<usize, Expected>,
) -> Result<()> {
    if !bytes.ends_with(b"\n")
        && !bytes.lines().next_back().is_some_and(|last| is_complete(last.to_str_lossy().trim()))
    {
        return Err(cut_off(bytes));
    }
    for (line, text) in (1..).zip(bytes.lines()) {
        let at = Position::Text { line, column: 1 };
        let items = read(&pasted::shown(&text.to_str_lossy()));
        check_count(items.map_err(|problem| Error::Syntax { at, problem: problem.into() })?)?;
    }
    Ok(())
}

pub fn check_count(items: usize) -> Result<()> {
    if items > limits::LIST_ITEMS {
        return Err(Error::Limit(format!(
            "{} items in a list of thunks or buffers",
            units::count(limits::LIST_ITEMS)
        )));
    }
    Ok(())
}

pub fn cut_off(bytes: &[u8]) -> Error {
    Error::CutOff(Position::START.after(bytes))
}

/// The text after the first `open`, up to the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// Reads `1, 2, 3`, or nothing at all.
pub fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split_terminator(',').map(|number| number.trim().parse().ok()).collect()
}
