//! Recognises single lines of HLO, for finding a module among other text.

use super::cursor::Cursor;
use super::metadata::TITLES;
use super::opcodes;
use crate::formats::statement::{Language, Part, Statement};

/// The statement that a line starts with. Stricter than the grammar, which much of a log would fit.
pub fn statement(line: &str) -> Option<Statement<'_>> {
    if !line.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '%' | '_')) {
        return None;
    }
    let found = |part, name| Some(Statement { language: Language::Hlo, part, name });
    let mut cursor = Cursor::new(line);
    if cursor.eat_keyword("HloModule") {
        let is_header = !cursor.word().is_empty() && can_follow_module_name(cursor.after_space());
        return if is_header { found(Part::Header, "") } else { None };
    }
    let is_entry = cursor.eat_keyword("ENTRY");
    let is_marked = cursor.eat_keyword("ROOT") || line.starts_with('%');
    let name = cursor.word();
    let part = match cursor.peek() {
        _ if name.is_empty() => return None,
        None | Some(b'(' | b'{') if is_entry => Part::Entry,
        None if TITLES.contains(&name) => Part::Table,
        Some(b'=') if starts_operation(&mut cursor, is_marked) => Part::Instruction,
        Some(b'(') if starts_signature(&mut cursor) => Part::Computation,
        Some(b'{') => {
            cursor.eat(b'{');
            match cursor.peek() {
                None => Part::Block,
                Some(_) if starts_instruction(&mut cursor) => Part::Computation,
                Some(_) => return None,
            }
        }
        _ => return None,
    };
    found(part, name)
}

fn can_follow_module_name(rest: &str) -> bool {
    match rest.strip_prefix(',').map(str::trim_start) {
        Some(attributes) => {
            attributes.is_empty() || attributes.starts_with(['.', '…']) || is_assignment(attributes)
        }
        None => matches!(rest, "" | ":") || rest.starts_with("FileNames ") || rest.contains("ENTRY "),
    }
}

/// Whether a line starts with `name =`, as instructions and attributes do.
pub fn is_assignment(line: &str) -> bool {
    eat_assignment(&mut Cursor::new(line))
}

fn eat_assignment(cursor: &mut Cursor) -> bool {
    cursor.eat_keyword("ROOT");
    !cursor.word().is_empty() && cursor.eat(b'=')
}

fn starts_instruction(cursor: &mut Cursor) -> bool {
    eat_assignment(cursor) && starts_shape(cursor)
}

/// Whether `= shape opcode(` comes next. XLA's messages leave the shape out, but then mark the name with `%`.
fn starts_operation(cursor: &mut Cursor, is_marked: bool) -> bool {
    cursor.eat(b'=');
    let has_shape = cursor.ahead(starts_shape);
    if has_shape {
        cursor.word();
        cursor.peek();
        if cursor.skip_group().is_err() || cursor.peek() == Some(b'{') && cursor.skip_group().is_err() {
            return false;
        }
    }
    let opcode = cursor.word();
    (has_shape || is_marked) && !opcode.is_empty() && !opcode.contains('.') && cursor.eat(b'(')
}

fn starts_signature(cursor: &mut Cursor) -> bool {
    cursor.eat(b'(');
    if cursor.eat(b')') {
        return cursor.eat(b'-') && cursor.eat(b'>') && starts_shape(cursor);
    }
    !cursor.word().is_empty() && cursor.eat(b':') && starts_shape(cursor)
}

fn starts_shape(cursor: &mut Cursor) -> bool {
    while cursor.eat(b'(') {
        if cursor.eat(b')') {
            return true;
        }
    }
    is_element_type(cursor.word()) && cursor.eat(b'[')
}

fn is_element_type(word: &str) -> bool {
    let letters = word.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    letters.len() < word.len()
        && matches!(letters, "f" | "bf" | "s" | "u" | "c")
        && opcodes::element_bits(word).is_some()
        || matches!(word, "pred" | "token" | "opaque")
}

/// Whether a line is a row of a stack-frame table.
pub fn is_row(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with(" \"") || rest.starts_with(" {file_"))
}

/// Whether a line inside a computation starts as code does, and not as a sentence or a log's prefix.
pub fn starts_like_code(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    let is_keyword = cursor.eat_keyword("ROOT");
    let has_word = !cursor.word().is_empty();
    is_keyword
        || line.starts_with(['%', '}', ','])
        || has_word && (matches!(cursor.here(), Some(b'(' | b',')) || cursor.eat(b'='))
}

/// Whether a shape is anywhere in a line. A damaged instruction has one, and must not pass for other output.
pub fn has_shape(line: &str) -> bool {
    line.split_inclusive('[')
        .filter_map(|part| part.strip_suffix('['))
        .any(|before| before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().is_some_and(is_element_type))
}
