//! Finds a module in a text that someone has pasted it into: a bug report, a chat or a program's output.

use std::borrow::Cow;

use bstr::ByteSlice;
use memchr::memmem;

use super::{Error, Position, Result};
use crate::program::Program;
use crate::units;

/// Whether a text starts with a module of some language.
pub type Starts = fn(&str) -> bool;

/// The text, with plain spaces for the unbreakable ones that web pages indent with.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let text = bytes.to_str_lossy();
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ").into() } else { text }
}

/// Each module's offset and text: those in Markdown fences, or else the whole text, or else HLO below other lines.
pub fn modules(text: &str, starts: Starts) -> Vec<(usize, &str)> {
    let mut found: Vec<_> =
        fenced(text, "```").chain(fenced(text, "~~~")).filter(|it| starts(it.1)).collect();
    if found.is_empty() {
        found.extend([Some((0, text)), printed(text)].into_iter().flatten().find(|it| starts(it.1)));
    }
    found
}

/// Parses the longest module, since a report often quotes a part before the whole. Faults count the file's lines.
pub fn parse(bytes: &[u8], starts: Starts, parse: fn(&str) -> Result<Vec<Program>>) -> Result<Vec<Program>> {
    let text = text_of(bytes);
    let found = modules(&text, starts);
    let (offset, module) = found.iter().copied().max_by_key(|it| it.1.len()).unwrap_or((0, &text));
    let in_file = |at: Position| at.below(&text.as_bytes()[..offset]);
    let mut programs = parse(module).map_err(|error| match error {
        Error::Syntax { at, problem } => Error::Syntax { at: in_file(at), problem },
        Error::CutOff(at) => Error::CutOff(in_file(at)),
        other => other,
    })?;
    for program in programs.iter_mut().filter(|_| found.len() > 1) {
        let remark = ("Shorter modules in the file, not opened".to_owned(), units::count(found.len() - 1));
        program.annotations.header.push(remark);
    }
    Ok(programs)
}

fn fenced<'a>(text: &'a str, mark: &'static str) -> impl Iterator<Item = (usize, &'a str)> {
    let starts_line =
        |&at: &usize| matches!(text[..at].trim_end_matches([' ', '\t']).bytes().last(), None | Some(b'\n'));
    let mut fences = memmem::find_iter(text.as_bytes(), mark).filter(starts_line);
    std::iter::from_fn(move || {
        let (start, end) = (fences.next()?, fences.next().unwrap_or(text.len()));
        let block = text[start..end].split_once('\n').unwrap_or_default().1;
        Some((end - block.len(), block))
    })
}

/// From the first line that starts a module, to the last that closes a computation.
fn printed(text: &str) -> Option<(usize, &str)> {
    let start = memmem::find(text.as_bytes(), b"\nHloModule ")? + 1;
    let module = &text[start..];
    Some((start, &module[..memmem::rfind(module.as_bytes(), b"\n}").map_or(module.len(), |end| end + 2)]))
}
