//! The modules in a text: a clean file, or a log, a bug report or a chat that someone has pasted them into.
//!
//! A clean file goes straight to its parser. Any other text is read a line at a time. [`lines`] takes off colours and
//! quoting, [`prefix`] finds where the code in a line starts, and the [`finder`] gathers those lines in [`excerpt`]s.
//! Each excerpt is parsed as a module, or else as a fragment.

mod brackets;
mod excerpt;
mod finder;
mod lines;
mod prefix;

use std::io::BufRead;

use bstr::ByteSlice;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use self::excerpt::{DOTS, Excerpt};
use self::finder::Finder;
pub(super) use self::lines::shown;
use super::dump::survey;
use super::statement::{Language, Part};
use super::{Error, Modules, Result, SPLIT, backend_config, hlo, mlir, others};
use crate::program::Program;
use crate::units;

/// What the start of an HLO module says of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// `None` for a text without a header.
    pub module: Option<String>,
    /// Only a final module is scheduled.
    pub is_scheduled: bool,
}

impl Heading {
    pub fn of(head: &[u8]) -> Self {
        let (module, is_scheduled) = survey::header(head).unzip();
        Self { module, is_scheduled: is_scheduled.unwrap_or_default() }
    }
}

/// Whether a text has words that make it worth a search, even among thousands of files.
pub fn mentions_code(head: &[u8]) -> bool {
    const WORDS: [&str; 6] =
        ["HloModule ", "} parameter(", "] parameter(", "} fusion(", "func.func", "module @"];
    WORDS.iter().any(|word| memmem::find(head, word.as_bytes()).is_some())
}

/// Whether a text has the outline of XLA's files: one header, an entry, and after that only computations.
pub fn is_one_module(bytes: &[u8]) -> bool {
    let Some(entry) = memmem::rfind(bytes, b"\nENTRY ") else { return false };
    let is_code = |line: &[u8]| {
        matches!(line, [] | [b' ', b' ', ..] | [b'}', ..])
            || prefix::statement(&line.to_str_lossy()).is_some_and(|it| it.language == Language::Hlo)
    };
    bytes.starts_with(b"HloModule ")
        && bytes.trim_ascii_end().ends_with(b"\n}")
        && ByteSlice::lines(&bytes[entry..]).all(is_code)
        && memmem::find(&bytes[1..], b"HloModule ").is_none()
        && !is_split(bytes)
}

/// Whether a line separates two modules. To HLO's parser it is only a comment.
fn is_split(bytes: &[u8]) -> bool {
    memmem::find_iter(bytes, SPLIT).any(|at| matches!(bytes.get(at + SPLIT.len()), Some(b'\n' | b'\r')))
}

/// Reads a text that starts as HLO.
pub fn read_hlo(bytes: &[u8]) -> Result<Modules> {
    let text = bytes.to_str_lossy();
    let as_one = || {
        let program = with_bodies(hlo::parse(&text)?);
        Ok(Modules { heading: Some(Heading::of(bytes)), ..vec![program].into() })
    };
    if is_split(bytes) {
        return search(&mut text.as_bytes())
            .and_then(|found| if found.programs.is_empty() { as_one() } else { Ok(found) });
    }
    let fault = match as_one() {
        Err(fault @ (Error::Syntax { .. } | Error::CutOff(_))) => fault,
        outcome => return outcome,
    };
    // A name that is cut off by the end of a file would pass for other output. Dead computations can follow the entry.
    let ends_in_cut_name = |found: &Modules| {
        matches!(&found.programs[..], [only] if only.annotations.fragment.is_none())
            && (!text.contains("ENTRY") || text.lines().next_back().is_some_and(|last| last.starts_with('%')))
    };
    match (search(&mut text.as_bytes()), fault) {
        (Ok(found), fault) if found.programs.is_empty() => Err(fault),
        (Ok(found), fault @ Error::CutOff(_)) if ends_in_cut_name(&found) => Err(fault),
        (Err(_), fault @ Error::CutOff(_)) => Err(fault),
        (outcome, _) => outcome,
    }
}

/// Reads a text that starts as MLIR. Its parser would take other output for more ops, so that is ruled out first.
pub fn read_mlir(bytes: &[u8]) -> Result<Modules> {
    let text = bytes.to_str_lossy();
    let is_code = |line: &str| match line.trim_ascii_start() {
        "" => true,
        code if code.len() == line.len() => mlir::lines::is_outermost(code),
        code => code.starts_with(['%', '}']) || !lines::is_elision(code),
    };
    // Two modules that JAX printed with their locations both start with `#loc1 =`.
    let first = text.lines().next().and_then(mlir::lines::statement).filter(|it| it.part == Part::Table);
    let starts_again =
        first.is_some_and(|alias| memmem::find(bytes, format!("\n{} =", alias.name).as_bytes()).is_some());
    // A text that starts indented has lost the line that opens its module.
    if starts_again
        || text.starts_with(' ')
        || text.contains('\x1b')
        || text.contains('\u{a0}')
        || !text.lines().all(is_code)
    {
        let found = search(&mut text.as_bytes())?;
        if !found.programs.is_empty() {
            return Ok(found);
        }
    }
    Ok(mlir::parse_quoted(&text, false)?.into())
}

/// Reads every module in any text, of which only the code is held in memory. There may be none.
pub fn search(source: &mut dyn BufRead) -> Result<Modules> {
    let (mut finder, mut has_steps, mut is_out_of_memory) = (Finder::default(), false, false);
    lines::for_each(source, &mut |line, number| {
        has_steps |= line.ends_with("fusion_steps {");
        is_out_of_memory = is_out_of_memory || others::reports_out_of_memory(line);
        finder.add(line, number)
    })?;
    let Finder { is_split, may_be_mixed, .. } = finder;
    let mut modules = parse_all(finder.finish(), is_split);
    if may_be_mixed && modules.faults.iter().any(|fault| matches!(fault, Error::Syntax { .. })) {
        modules.faults = vec![Error::Unsupported(others::MIXED_LINES)];
    }
    if has_steps {
        modules.faults.push(Error::Unsupported(others::QUOTED_DUMP));
    }
    match modules.faults.first() {
        Some(fault) if modules.programs.is_empty() => Err(fault.clone()),
        None if modules.programs.is_empty() && is_out_of_memory => {
            Err(Error::Unsupported(others::OUT_OF_MEMORY))
        }
        _ => Ok(modules),
    }
}

fn parse_all(mut excerpts: Vec<Excerpt>, is_split: bool) -> Modules {
    // A report or an error message often quotes a part of the module that it also holds.
    let count = excerpts.len();
    if !is_split && excerpts.iter().any(Excerpt::is_module) {
        excerpts.retain(Excerpt::is_module);
    }
    let mut modules = Modules::default();
    for excerpt in &excerpts {
        match parse(excerpt) {
            Ok(mut programs) => {
                remark(&mut programs, "Lines of other output in the module, left out", excerpt.other_lines);
                modules.programs.extend(programs);
            }
            Err(fault) => modules.faults.push(fault.moved(|at| excerpt.in_file(at))),
        }
    }
    remark(&mut modules.programs, "Fragments beside the module, not opened", count - excerpts.len());
    if let [only @ Excerpt { language: Language::Hlo, .. }] = &excerpts[..] {
        modules.heading = Some(Heading::of(only.text.as_bytes()));
    }
    modules
}

fn remark(programs: &mut [Program], label: &str, count: usize) {
    if count > 0 {
        for program in programs {
            program.annotations.header.push((label.to_owned(), units::count(count)));
        }
    }
}

fn parse(excerpt: &Excerpt) -> Result<Vec<Program>> {
    let text = &excerpt.text;
    if excerpt.language == Language::Hlo {
        let program = hlo::parse(text).or_else(|fault| hlo::parse_fragment(text, &excerpt.starts, fault))?;
        return Ok(vec![with_bodies(program)]);
    }
    let is_open_part = !excerpt.has_header && !excerpt.brackets.is_closed();
    if !is_open_part && !text.lines().any(|line| line == DOTS) {
        return mlir::parse_quoted(text, false);
    }
    let mut text =
        String::from_iter(text.lines().flat_map(|line| [if line == DOTS { "" } else { line }, "\n"]));
    // The last lines may be among those left out.
    text.extend(excerpt.brackets.open.iter().rev().map(|&open| if open == b'(' { ')' } else { '}' }));
    mlir::parse_quoted(&text, true)
}

fn with_bodies(mut program: Program) -> Program {
    backend_config::add_bodies(&mut program);
    program
}
