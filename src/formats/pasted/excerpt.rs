//! The lines of one module or fragment, gathered from a longer text.

use foldhash::HashSet;

use super::brackets::Brackets;
use super::lines::{has_time, is_elision};
use crate::formats::statement::{Language, Part, Statement};
use crate::formats::{HEAD_BYTES, Position, hlo, mlir};

/// The line that an excerpt has where the text says that lines were left out.
pub const DOTS: &str = "...";

/// A line without its prefix, and where in the file that starts.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: usize,
    pub offset: usize,
}

/// Code without prefixes, blank lines and other output.
pub struct Excerpt {
    pub language: Language,
    pub text: String,
    /// The offsets of the statements outside all brackets.
    pub starts: Vec<usize>,
    pub has_header: bool,
    has_entry: bool,
    pub has_instruction: bool,
    /// Lines of other output that lay inside a computation.
    pub other_lines: usize,
    pub brackets: Brackets,
    /// Whether it is a file or a Markdown block of its own. A strange line in it is then damage, and no other output.
    is_alone: bool,
    /// The number and offset in the file of each line.
    places: Vec<(u32, u32)>,
    /// How many bytes and lines are certainly its own. Those after them count only if more code follows.
    certain: (usize, usize),
    /// Lines of other output since the last line of code.
    gap: usize,
    last: Part,
    has_table: bool,
    names: HashSet<(bool, String)>,
}

impl Excerpt {
    pub fn new(language: Language, is_alone: bool) -> Self {
        Self {
            language,
            text: String::new(),
            starts: Vec::new(),
            has_header: false,
            has_entry: false,
            has_instruction: false,
            other_lines: 0,
            brackets: Brackets::default(),
            is_alone,
            places: Vec::new(),
            certain: (0, 0),
            gap: 0,
            last: Part::Header,
            has_table: false,
            names: HashSet::default(),
        }
    }

    /// Whether it says that it is a module, and so is no mere quote from one.
    pub fn is_module(&self) -> bool {
        self.has_header || self.has_entry
    }

    /// Whether nothing more has to follow.
    pub fn is_complete(&self) -> bool {
        self.brackets.is_closed()
            && if self.language == Language::Hlo { self.has_entry } else { self.has_header }
    }

    /// Whether it has only one line, whose prefix may be another than that of the rest.
    pub fn has_one_line(&self) -> bool {
        self.certain.1 == 1
    }

    /// Whether the next line lies in the middle of a statement, whatever it looks like.
    pub fn is_in_statement(&self) -> bool {
        let Brackets { open, is_in_string, is_in_comment, .. } = &self.brackets;
        let is_nested = self.language == Language::Hlo && open.len() > 1;
        *is_in_string || *is_in_comment || is_nested || open.last().is_some_and(|&bracket| bracket != b'{')
    }

    /// Whether a statement belongs to it, and doesn't start another excerpt.
    pub fn goes_on_with(&self, statement: &Statement) -> bool {
        let (is_inside, is_adjacent) = (!self.brackets.is_closed(), self.gap == 0);
        let is_repeated = || self.names.contains(&key(statement));
        match (self.language, statement.part) {
            _ if statement.language != self.language => false,
            (Language::Hlo, Part::Header) => false,
            (Language::Hlo, Part::Table) => !self.has_instruction,
            (Language::Mlir, Part::Header) if is_inside => is_adjacent,
            (_, Part::Instruction) | (Language::Mlir, _) if is_inside => true,
            // An error message often follows a module and quotes from it. In a file, a brace came too early.
            (_, Part::Instruction) if self.is_complete() => is_adjacent && self.is_alone,
            // Modules that follow one another share their aliases, until one is defined again.
            (Language::Mlir, Part::Header) if self.has_header => is_adjacent && self.has_table,
            (Language::Mlir, Part::Table) if is_repeated() => false,
            (Language::Mlir, _) => is_adjacent || !self.has_instruction,
            (_, Part::Instruction) => self.has_header || !is_repeated(),
            _ if self.has_header => is_adjacent || !self.is_complete(),
            _ if is_repeated() => is_adjacent && !self.has_entry,
            // A report may show the entry first, and then what that calls.
            _ => {
                is_adjacent
                    || !self.has_entry
                    || self.text.len() < HEAD_BYTES && self.text.contains(statement.name)
            }
        }
    }

    pub fn add_statement(&mut self, statement: &Statement, line: Line) {
        let Statement { language, part, .. } = *statement;
        if language == Language::Hlo && part != Part::Instruction {
            // The brace that closed the computation above may be among lines that were left out.
            self.brackets = Brackets::default();
        }
        if self.brackets.is_closed() {
            self.starts.push(self.text.len());
            self.names.insert(key(statement));
        }
        let is_all_in_one_line = part == Part::Header && line.text.contains(" ENTRY ");
        self.has_header |= part == Part::Header;
        self.has_table |= part == Part::Table;
        self.has_entry |= part == Part::Entry || is_all_in_one_line;
        self.has_instruction |= match part {
            Part::Instruction => true,
            Part::Computation if language == Language::Mlir => true,
            Part::Header if language == Language::Hlo => is_all_in_one_line,
            Part::Header | Part::Entry | Part::Computation => {
                line.text.ends_with('}') && line.text.contains('=')
            }
            Part::Table | Part::Block | Part::Declaration => false,
        };
        self.last = part;
        let shortened = if language == Language::Hlo { without_cut_attribute(line.text) } else { None };
        self.add_code(Line { text: shortened.as_deref().unwrap_or(line.text), ..line });
    }

    /// Adds a line that starts no statement: more of one, a sign that lines were left out, or other output.
    pub fn add_other(&mut self, line: Line) {
        if self.is_in_statement() {
            self.add_code(line);
        } else if is_elision(line.text) {
            self.mark_as_pasted();
            self.push(Line { text: DOTS, ..line });
            if self.gap == 0 && !self.is_complete() {
                self.certain = (self.text.len(), self.places.len());
            }
        } else if self.starts_like_code(line.text) || self.holds_code(line.text) {
            self.add_code(line);
        } else if !line.text.starts_with("//") && (self.has_header || !line.text.starts_with('}')) {
            // A comment is no other output, and nor is a brace that was opened above the start of a fragment.
            self.gap += 1;
            let is_within = !self.brackets.is_closed() || self.has_header && !self.is_complete();
            if self.is_alone && is_within && self.language == Language::Hlo && !has_time(line.text) {
                // If the module goes on, the parser will name this line.
                self.push(line);
            }
        }
    }

    /// Whether a line that is no statement starts as the next line of this code could.
    pub fn starts_like_code(&self, text: &str) -> bool {
        let above = self.text[..self.certain.0].trim_end();
        if self.gap == 0 && (above.ends_with([',', '=', ':']) || above.ends_with("->"))
            || text.starts_with("/*")
        {
            return true;
        }
        match (self.language, self.brackets.is_closed()) {
            (Language::Hlo, false) => hlo::lines::starts_like_code(text),
            (Language::Mlir, false) => mlir::lines::starts_like_code(text),
            (Language::Hlo, true) if self.last == Part::Table => {
                hlo::lines::is_row(text) && !above.ends_with(DOTS)
            }
            (_, true) if self.gap > 0 => false,
            (Language::Mlir, true) if text.starts_with("{-#") => true,
            (Language::Mlir, true) if !self.has_header && !text.starts_with('}') => {
                mlir::lines::starts_like_code(text) && mlir::lines::has_value(text)
            }
            // A signature or a list of attributes can go on in the next line.
            (_, true) if text.starts_with(['{', '(']) || text.starts_with("->") => {
                let has_ended =
                    above.ends_with('}') || above.rsplit('\n').next().is_some_and(|it| it.starts_with('}'));
                !has_ended && !matches!(self.last, Part::Instruction | Part::Table)
            }
            (_, true) => text.starts_with(','),
        }
    }

    fn holds_code(&self, text: &str) -> bool {
        let has_code =
            if self.language == Language::Hlo { hlo::lines::has_shape } else { mlir::lines::has_value };
        !self.brackets.is_closed() && !text.starts_with("//") && has_code(text)
    }

    /// Takes note that it is no file of its own, because it has a prefix or someone has shortened it.
    pub fn mark_as_pasted(&mut self) {
        if self.has_one_line() {
            // Blank lines with the new prefix have looked like output.
            self.gap = 0;
        }
        if std::mem::take(&mut self.is_alone) {
            self.drop_uncertain();
        }
    }

    fn add_code(&mut self, mut line: Line) {
        let was_inside = !self.brackets.is_closed();
        if was_inside && self.text.len() == self.certain.0 {
            self.other_lines += self.gap;
        }
        line.text = self.brackets.follow(line.text);
        // A string of MLIR ends with its line.
        self.brackets.is_in_string &= self.language == Language::Hlo;
        if self.language == Language::Hlo
            && self.brackets.is_closed()
            && line.text.strip_prefix('}').is_some_and(|rest| !rest.starts_with(',') && !rest.contains('}'))
        {
            // The next output can follow the last brace without a line end.
            line.text = "}";
        }
        self.push(line);
        (self.gap, self.certain) = (0, (self.text.len(), self.places.len()));
    }

    fn push(&mut self, Line { text, number, offset }: Line) {
        self.text.extend([text, "\n"]);
        self.places.push((u32::try_from(number).unwrap_or(u32::MAX), offset as u32));
    }

    pub fn drop_uncertain(&mut self) {
        self.text.truncate(self.certain.0);
        self.places.truncate(self.certain.1);
    }

    /// The place in the file of a position in the excerpt.
    pub fn in_file(&self, at: Position) -> Position {
        let Position::Text { line, column } = at else { return at };
        let (place, column) = match self.places.get(line - 1) {
            Some(place) => (Some(place), column),
            None => (self.places.last(), self.text.lines().next_back().map_or(0, str::len) + 1),
        };
        place.map_or(at, |&(line, offset)| Position::Text {
            line: line as usize,
            column: column + offset as usize,
        })
    }
}

/// Instructions and computations can share a name.
fn key(statement: &Statement) -> (bool, String) {
    (statement.part == Part::Instruction, statement.name.to_owned())
}

/// A line that someone has shortened inside an attribute, as in `metadata={op_name="jit(...`, without that attribute.
fn without_cut_attribute(line: &str) -> Option<String> {
    if !line.ends_with(DOTS) && !line.ends_with('…') {
        return None;
    }
    let mut brackets = Brackets::default();
    brackets.follow(line);
    if brackets.is_closed() { None } else { Some(format!("{}, {DOTS}", &line[..brackets.last_comma?])) }
}
