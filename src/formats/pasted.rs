//! Finds a module in a text that someone has pasted it into: a bug report, a chat or a program's output.

use std::borrow::Cow;

use bstr::ByteSlice;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::dump::survey;
use super::{Error, Position, Result, hlo};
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
    let mut found = in_fences(text, starts);
    if found.is_empty() {
        found.extend(if starts(text) { Some((0, text)) } else { printed(text).filter(|it| starts(it.1)) });
    }
    found
}

/// A report often quotes a part before the whole.
pub fn longest<'a>(modules: &[(usize, &'a str)]) -> Option<(usize, &'a str)> {
    modules.iter().copied().max_by_key(|it| it.1.len())
}

/// Parses the longest module. Faults count the file's lines.
pub fn parse(bytes: &[u8], starts: Starts, parse: fn(&str) -> Result<Vec<Program>>) -> Result<Vec<Program>> {
    let text = text_of(bytes);
    let found = modules(&text, starts);
    let (offset, module) = longest(&found).unwrap_or((0, &text));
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

fn in_fences(text: &str, starts: Starts) -> Vec<(usize, &str)> {
    fenced(text, "```").chain(fenced(text, "~~~")).filter(|it| starts(it.1)).collect()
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

/// From the first line that starts a module to the end of its entry, which XLA prints last.
fn printed(text: &str) -> Option<(usize, &str)> {
    let start = text.find("\nHloModule ")? + 1;
    let module = &text[start..];
    let end = module.find("\nENTRY ").and_then(|entry| Some(entry + module[entry..].find("\n}")? + 2));
    Some((start, &module[..end.unwrap_or(module.len())]))
}

/// What the start of an HLO file says of the module in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// `None` for a text without a header.
    pub module: Option<String>,
    /// Only a final module is scheduled.
    pub is_scheduled: bool,
    /// Whether it only lies among other lines, which may as well be a log or a test's source.
    pub is_quoted: bool,
}

impl Heading {
    pub fn of(head: &[u8]) -> Self {
        let text = text_of(head);
        let (offset, module) = longest(&modules(&text, hlo::starts_module)).unwrap_or_default();
        let (module, is_scheduled) = survey::header(module.as_bytes()).unzip();
        let is_quoted = offset > 0 && in_fences(&text, hlo::starts_module).is_empty();
        Self { module, is_scheduled: is_scheduled.unwrap_or_default(), is_quoted }
    }
}
