//! Regular expressions for search. The engine is small but slow, so it is spared most strings.

use std::cell::RefCell;

use foldhash::HashMap;
use regex_lite::{Regex, RegexBuilder};

/// The characters that have a special meaning.
pub const REGEX_CHARACTERS: [char; 12] = ['\\', '.', '+', '*', '?', '(', ')', '|', '[', '{', '^', '$'];
/// Bytes of a compiled regular expression. Matching takes time in proportion.
const REGEX_SIZE: usize = 1 << 16;

/// An expression that ignores case.
///
/// Most of a module's names differ only in their digits. Those that the expression can't tell apart share one
/// run of the engine.
pub struct Expression {
    regex: Regex,
    /// For each digit, the lowest one that the expression treats alike.
    stand_ins: [char; 10],
    known: RefCell<HashMap<String, bool>>,
}

impl Expression {
    pub fn new(expression: &str) -> Result<Self, regex_lite::Error> {
        let regex = RegexBuilder::new(expression).case_insensitive(true).size_limit(REGEX_SIZE).build()?;
        let has_codes = ["\\x", "\\u", "\\U"].iter().any(|escape| expression.contains(escape));
        let is_named = |digit: char| has_codes || expression.contains(digit);
        // A range can end only at a digit that is named, so each run of other digits is alike.
        let mut stand_ins = ['0', '1', '2', '3', '4', '5', '6', '7', '8', '9'];
        for next in 1..stand_ins.len() {
            if !is_named(stand_ins[next - 1]) && !is_named(stand_ins[next]) {
                stand_ins[next] = stand_ins[next - 1];
            }
        }
        Ok(Self { regex, stand_ins, known: RefCell::default() })
    }

    pub fn is_match(&self, text: &str) -> bool {
        let mut alike = String::with_capacity(text.len());
        alike.extend(
            text.chars().map(|it| it.to_digit(10).map_or(it, |digit| self.stand_ins[digit as usize])),
        );
        *self.known.borrow_mut().entry(alike).or_insert_with(|| self.regex.is_match(text))
    }
}

/// Plain text that every match of an expression contains.
pub fn required_text(expression: &str) -> &str {
    let rest = expression.trim_start_matches('^').trim_start_matches(".*");
    let (plain, after) = rest.split_at(rest.find(REGEX_CHARACTERS).unwrap_or(rest.len()));
    match after.chars().next() {
        _ if expression.contains('|') => "",
        // These can make the last character optional.
        Some('?' | '*' | '{') => &plain[..plain.char_indices().last().map_or(0, |(at, _)| at)],
        _ => plain,
    }
}
