//! Recognises single lines of MLIR, for finding a module among other text.

use super::syntax::{is_op_name, starts_module};
use crate::formats::statement::{Language, Part, Statement};

/// The statement that a line starts with.
pub fn statement(line: &str) -> Option<Statement<'_>> {
    let (word, rest) = first_word(line);
    let part = match line.as_bytes().first()? {
        b'%' if assigns_op(line) => Part::Instruction,
        b'#' | b'!' if starts_module(line) => Part::Table,
        b'"' if line.starts_with("\"builtin.module\"(") => Part::Header,
        b'"' if is_dotted(first_word(&line[1..]).0) && starts_module(line) => Part::Instruction,
        _ if matches!(word, "module" | "builtin.module") && rest.contains('{') && starts_module(line) => {
            Part::Header
        }
        _ if is_dotted(word) && rest.starts_with(' ') && starts_module(line) => {
            let symbol = rest.split_once('@').map_or("", |it| it.1);
            if first_word(symbol).1.starts_with('(') { Part::Computation } else { Part::Declaration }
        }
        _ => return None,
    };
    let name = if part == Part::Table { line.split([' ', '=']).next()? } else { "" };
    Some(Statement { language: Language::Mlir, part, name })
}

/// Whether a line starts like `%a, %b:2 = dialect.op`.
fn assigns_op(line: &str) -> bool {
    let is_in_results = |c: char| c.is_ascii_alphanumeric() || "%_.$-:, ".contains(c);
    let op = line.trim_start_matches(is_in_results).strip_prefix('=');
    op.is_some_and(|op| is_dotted(first_word(op.trim_start_matches([' ', '"'])).0))
}

fn is_dotted(word: &str) -> bool {
    word.contains('.') && is_op_name(word)
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric() && !"_.$".contains(c)).unwrap_or(line.len()))
}

/// Whether a line inside a region starts as code does, and not as a sentence or a log's prefix.
pub fn starts_like_code(line: &str) -> bool {
    let (word, rest) = first_word(line);
    if word.is_empty() {
        return line.starts_with(['%', '}', ')', '^', ':', ',', '@'])
            || line.starts_with("->")
            || matches!(line, "(" | "{");
    }
    is_op_name(word) && matches!(rest.chars().next(), None | Some(' ' | '<'))
        || rest.starts_with('(')
        || [" {", " = ", " %"].iter().any(|next| rest.starts_with(next))
}

/// Whether a value or a tensor's type is anywhere in a line.
pub fn has_value(line: &str) -> bool {
    let starts_name = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    line.contains("tensor<") || line.split('%').skip(1).any(starts_name)
}

/// Whether a line that isn't indented belongs in a file of MLIR. Printers indent all the others.
pub fn is_outermost(line: &str) -> bool {
    match line.as_bytes() {
        [b'}'] | [b'}', b' ' | b')', ..] | [b'/', b'/', ..] | [b'^', ..] => true,
        [b'{', b'-', b'#', ..] | [b'#', b'-', b'}', ..] => true,
        [b'#' | b'!' | b'%', next, ..] => *next != b' ' && line.contains(" = "),
        _ => statement(line).is_some(),
    }
}
