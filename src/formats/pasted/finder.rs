//! Cuts a text into excerpts, a line at a time.

use super::excerpt::{Excerpt, Line};
use super::lines::{is_elision, is_fence};
use super::prefix::{Prefix, search, statement};
use crate::formats::statement::{Language, Part, Statement};
use crate::formats::{Error, Result, SPLIT, hlo};
use crate::{limits, units};

/// The state between two lines.
#[derive(Default)]
pub struct Finder {
    found: Vec<Excerpt>,
    /// Of those found.
    bytes: usize,
    current: Option<Excerpt>,
    /// What stood before the latest statement.
    prefix: Option<Prefix>,
    /// A [`Part::Block`] with its place, until the next line shows what it is.
    block: Option<(String, usize, usize)>,
    /// Whether other output has come since the start of the file or of a Markdown block.
    follows_output: bool,
    /// Whether a line has separated modules as `hlo-opt` does.
    pub is_split: bool,
    /// Whether a module has started behind a prefix before the one above it had ended.
    pub may_be_mixed: bool,
}

impl Finder {
    pub fn add(&mut self, whole: &str, number: usize) -> Result<()> {
        let (text, found) = self.locate(whole.trim_start());
        let line = Line { text, number, offset: whole.len() - text.len() };
        let is_split = text == SPLIT && self.current.as_ref().is_none_or(|it| it.brackets.is_closed());
        if text.is_empty() || self.block.is_some() && text.starts_with("//") && !is_elision(text) {
            return Ok(());
        }
        if let Some((block, number, offset)) = self.block.take() {
            let is_computation = found
                .is_some_and(|it| it.language == Language::Hlo && it.part == Part::Instruction)
                || hlo::lines::is_assignment(text)
                || is_elision(text);
            let header = if is_computation { statement(&block) } else { None };
            self.take(Line { text: &block, number, offset }, header);
        }
        if found.is_some_and(|it| it.part == Part::Block) {
            self.block = Some((text.to_owned(), number, line.offset));
        } else if is_fence(text) || is_split {
            self.end_excerpt();
            (self.follows_output, self.prefix) = (false, None);
            self.is_split |= is_split;
        } else {
            self.take(line, found);
        }
        self.check_limits()
    }

    pub fn finish(mut self) -> Vec<Excerpt> {
        self.end_excerpt();
        self.found
    }

    /// The line without its prefix, and the statement that it then starts with.
    fn locate<'a>(&mut self, line: &'a str) -> (&'a str, Option<Statement<'a>>) {
        let current = self.current.as_ref();
        let is_wanted = |found: &Statement| match current {
            _ if found.part == Part::Header && found.language == Language::Hlo => true,
            Some(excerpt) if excerpt.is_in_statement() => false,
            Some(excerpt) if excerpt.language == found.language => true,
            Some(excerpt) if !excerpt.brackets.is_closed() => found.part == Part::Header,
            _ => found.part != Part::Declaration || !self.follows_output,
        };
        if let Some(found) = statement(line).filter(is_wanted) {
            self.prefix = None;
            return (line, Some(found));
        }
        let rest = self.prefix.and_then(|prefix| prefix.strip(line)).unwrap_or(line);
        // Slashes start a comment, unless the whole module is behind them.
        let is_behind_slashes = rest.len() == line.len() && self.prefix.is_some_and(|it| it.delimiter == '/');
        let is_comment = rest.starts_with("//") && !is_behind_slashes;
        let is_code = current.is_some_and(|it| {
            is_comment && !it.is_complete() || !it.has_one_line() && it.starts_like_code(rest)
        });
        // A form that fits by chance can take `ROOT` or `ENTRY` with it, so only a search finds the first statement.
        let found = if is_code && statement(rest).is_none() { None } else { search(line, &is_wanted) };
        // A test's comments quote instructions, as in `// CHECK: %a = …`.
        let is_quote =
            |at: usize| line[..at].split_once("// ").is_some_and(|it| it.1.contains(char::is_alphabetic));
        match found {
            Some((at, found)) if !is_quote(at) => {
                self.prefix = Prefix::of(&line[..at]);
                if let Some(excerpt) = &mut self.current {
                    excerpt.mark_as_pasted();
                }
                (&line[at..], Some(found))
            }
            _ => (rest, None),
        }
    }

    fn take(&mut self, line: Line, found: Option<Statement>) {
        match found {
            Some(found) if self.current.as_ref().is_some_and(|it| it.goes_on_with(&found)) => {}
            Some(found) if found.part != Part::Declaration || !self.follows_output => {
                let interrupts = self.current.as_ref().is_some_and(|it| it.has_header && !it.is_complete());
                self.may_be_mixed |= interrupts && found.part == Part::Header && self.prefix.is_some();
                self.end_excerpt();
                self.current =
                    Some(Excerpt::new(found.language, !self.follows_output && self.prefix.is_none()));
                self.follows_output = true;
            }
            _ => {
                self.follows_output |= !line.text.starts_with("//");
                if let Some(excerpt) = &mut self.current {
                    excerpt.add_other(line);
                }
                return;
            }
        }
        if let (Some(excerpt), Some(found)) = (&mut self.current, found) {
            excerpt.add_statement(&found, line);
        }
    }

    fn end_excerpt(&mut self) {
        if let Some(mut excerpt) = self.current.take().filter(|it| it.has_instruction) {
            excerpt.drop_uncertain();
            self.bytes += excerpt.text.len();
            self.found.push(excerpt);
        }
    }

    fn check_limits(&self) -> Result<()> {
        let Some(current) = &self.current else { return Ok(()) };
        if self.found.len() >= limits::PASTED_MODULES && current.has_instruction {
            return Err(Error::Limit(format!("{} modules in a text", units::count(limits::PASTED_MODULES))));
        }
        if self.bytes + current.text.len() > limits::MODULE_BYTES {
            Err(Error::module_too_large())
        } else {
            Ok(())
        }
    }
}
