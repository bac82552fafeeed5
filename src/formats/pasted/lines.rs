//! A text's lines as a terminal would show them: without colours, and with quoted strings spelled out.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use bstr::ByteSlice;

use super::prefix::search;
use crate::formats::{Error, Result, escapes};
use crate::limits;

const ESCAPE: char = '\x1b';
/// What becomes of the escape character in an editor or on a web page.
const SHOWN_ESCAPES: [&str; 3] = ["\u{fffd}", "\u{241b}", "^["];
/// A notebook file holds a Python string inside a JSON string.
const STRING_LAYERS: usize = 2;
const QUOTES: [char; 2] = ['"', '\''];

/// Calls `visit` with each line, and the number of the file's line that it is in.
pub fn for_each(source: &mut dyn BufRead, visit: &mut dyn FnMut(&str, usize) -> Result<()>) -> Result<()> {
    let (mut bytes, mut was_string) = (Vec::with_capacity(crate::formats::FIRST_CAPACITY), false);
    let mut pieces = String::new();
    for number in 1.. {
        bytes.clear();
        match source.take(limits::MODULE_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? {
            0 => break,
            length if length > limits::MODULE_BYTES => return Err(Error::module_too_large()),
            _ => {}
        }
        let mut text = bytes.to_str_lossy();
        if let Some(piece) = unfinished_string(&text)
            && pieces.len() < limits::MODULE_BYTES
        {
            pieces.push_str(piece);
            continue;
        }
        if !pieces.is_empty() {
            let last = text.trim_start();
            text = ["'", &std::mem::take(&mut pieces), last.strip_prefix(QUOTES).unwrap_or(last)]
                .concat()
                .into();
        }
        // A notebook or a JSON log has a string for each line, and a brace alone doesn't show what it is.
        was_string = was_string && (text.contains("\\n\"") || text.contains("\\n'")) || is_string(&text);
        if was_string {
            visit_string(&text, STRING_LAYERS, &mut |line| visit(line, number))?;
        } else {
            for line in text.split('\r') {
                visit(shown(line).trim_end(), number)?;
            }
        }
    }
    Ok(())
}

/// The content of a line that is one of the strings into which Python's `pprint` breaks a long line, after a space.
fn unfinished_string(line: &str) -> Option<&str> {
    let literal = line.trim().trim_start_matches('(');
    literal.strip_prefix(QUOTES)?.strip_suffix(QUOTES).filter(|content| content.ends_with(' '))
}

/// Whether code lies in a quoted string here, with `\n` for its line ends. Code can also hold such a string.
fn is_string(line: &str) -> bool {
    let Some((first, _)) = line.split_once("\\n") else { return false };
    if let Some((start, _)) = search(first, &|_| true) {
        let code = &first[start..];
        return (code.matches('"').count() - code.matches("\\\"").count()).is_multiple_of(2);
    }
    let content = (0..STRING_LAYERS).fold(line.to_owned(), |text, _| escapes::unescape(&text).into_owned());
    content.lines().any(|line| search(&shown(line), &|_| true).is_some())
}

fn visit_string(line: &str, layers: usize, visit: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let content = escapes::unescape(line.trim_end());
    let content = match content.rsplit_once('\n') {
        Some((lines, closing)) if closing.starts_with(QUOTES) => lines,
        _ => &content,
    };
    for line in content.split(['\n', '\r']) {
        if layers > 1 && is_string(line) {
            visit_string(line, layers - 1, visit)?;
        } else {
            visit(shown(line).trim_end())?;
        }
    }
    Ok(())
}

/// The line without a terminal's codes, and with plain spaces for the unbreakable ones that web pages indent with.
pub fn shown(line: &str) -> Cow<'_, str> {
    if line.is_ascii() && !line.contains(ESCAPE) && !line.contains("^[") {
        return line.into();
    }
    let mut line = line.replace('\u{a0}', " ").replace(['\u{feff}', '\u{200b}'], "");
    for escape in SHOWN_ESCAPES {
        line = line.replace(&format!("{escape}["), "\x1b[");
    }
    let mut pieces = line.split(ESCAPE);
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // A code is a bracket, then numbers and marks, and then one letter.
        let code = piece.strip_prefix('[').unwrap_or(piece).trim_start_matches(|c| (' '..='?').contains(&c));
        shown.extend(code.chars().skip(1));
    }
    shown.into()
}

/// Whether a line has a time of day, which no damage to a module would give it.
pub fn has_time(line: &str) -> bool {
    line.as_bytes()
        .windows(8)
        .any(|it| it[2] == b':' && it[5] == b':' && [1, 3, 4, 6].iter().all(|&at| it[at].is_ascii_digit()))
}

/// Whether the line opens or closes a Markdown block.
pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// Whether the line stands for others that were left out, as `...`, `// ...` and `<40 lines omitted>` do.
pub fn is_elision(line: &str) -> bool {
    const WORDS: [&str; 6] = ["snip", "omitted", "truncated", "elided", "skipped", "more lines"];
    let inner = line.trim_start_matches(['/', '*', '#', '[', '<', '(', '-', ' ']);
    let is_set_off = inner.len() < line.len() && line.ends_with([']', '>', ')', '-', '.']) && line.len() < 80;
    inner.starts_with("...")
        || inner.starts_with(['…', '⋮'])
        || is_set_off && WORDS.iter().any(|it| inner.contains(it))
}
