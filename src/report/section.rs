//! Answers in a form that the page, the terminal and the exports can each show without knowing the subject.

use super::Prose;
use crate::lists::Arrange;
use crate::program::{Certainty, Runs, Total};
use crate::units;

/// One titled part of an answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// The title of a part of a section.
    Heading(String),
    Paragraph(Prose),
    /// Labelled values.
    Fields(Vec<(String, Prose)>),
    /// Short items, one to a line.
    List(Vec<Prose>),
    /// Text to show as it is, in a fixed-width font.
    Code(String),
    Table(Table),
}

/// Rows in their natural order, most important first. The page can sort them by any column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(Prose),
    Count(i64),
    Bytes(i64),
    Micros(f64),
    Flops(u64),
    /// In bytes a second.
    Rate(f64),
    Runs(Runs),
    /// The number of nodes in a folded row. The page can open the row to list them.
    Repeats(Vec<Prose>),
    /// A number that rests on a count of runs that XLA doesn't state.
    Marked(Box<Cell>, Certainty),
    /// The value isn't known.
    Empty,
}

/// How the user has sorted a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    pub column: usize,
    pub is_descending: bool,
}

impl Section {
    pub fn new(title: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), blocks }
    }

    pub fn paragraph(title: impl Into<String>, text: Prose) -> Self {
        Self::new(title, vec![Block::Paragraph(text)])
    }

    /// Its name in a link: the title's words, in lower case.
    pub fn key(&self) -> String {
        let words = self.title.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
    }
}

impl Block {
    pub fn fields(fields: impl IntoIterator<Item = (&'static str, Prose)>) -> Self {
        Self::Fields(fields.into_iter().map(|(label, value)| (label.to_owned(), value)).collect())
    }
}

impl Table {
    /// A table without the columns that say nothing, or nothing if it has no rows.
    pub fn block(columns: &[&'static str], rows: Vec<Vec<Cell>>) -> Option<Block> {
        let mut table = Self { columns: columns.to_vec(), rows };
        for column in (0..columns.len()).rev() {
            if table.rows.iter().all(|row| row[column].says_nothing()) {
                table.columns.remove(column);
                for row in &mut table.rows {
                    row.remove(column);
                }
            }
        }
        (!table.rows.is_empty()).then_some(Block::Table(table))
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row.get(column).and_then(Cell::number).is_some())
    }

    /// The rows by a column, descending or not; without an order, as they are. Empty cells come last.
    pub fn sorted(&self, order: Option<Order>) -> Vec<&Vec<Cell>> {
        let Some(Order { column, is_descending }) = order else { return self.rows.iter().collect() };
        let key = |cell: &Cell| {
            (
                *cell == Cell::Empty,
                cell.number().unwrap_or(0.0),
                if let Cell::Text(text) = cell { text.to_string() } else { String::new() },
            )
        };
        let mut rows: Vec<_> =
            self.rows.iter().map(|row| (key(row.get(column).unwrap_or(&Cell::Empty)), row)).collect();
        rows.arrange_by(|(a, _), (b, _)| {
            let ascending = a.1.total_cmp(&b.1).then_with(|| a.2.cmp(&b.2));
            a.0.cmp(&b.0).then(if is_descending { ascending.reverse() } else { ascending })
        });
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

impl Cell {
    pub fn count(count: usize) -> Self {
        Self::Count(count as i64)
    }

    /// Empty for a size that isn't known, or that is too large to be true.
    pub fn bytes(bytes: impl Into<Option<u64>>) -> Self {
        bytes.into().and_then(|bytes| bytes.try_into().ok()).map_or(Self::Empty, Self::Bytes)
    }

    /// Bytes for one run of the program.
    pub fn total(bytes: Total) -> Self {
        Self::bytes(bytes.value).marked(bytes.certainty)
    }

    pub fn marked(self, certainty: Certainty) -> Self {
        if certainty == Certainty::Stated || self == Self::Empty {
            self
        } else {
            Self::Marked(self.into(), certainty)
        }
    }

    pub fn text(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(Prose::new(text)) }
    }

    fn says_nothing(&self) -> bool {
        matches!(self, Self::Empty | &Self::Runs(Runs::ONCE))
            || matches!(self, Self::Repeats(nodes) if nodes.len() == 1)
    }

    /// The value of a numeric cell.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(value) | Self::Bytes(value) => Some(value as f64),
            Self::Micros(value) => Some(value),
            Self::Flops(value) => Some(value as f64),
            Self::Rate(value) => Some(value),
            Self::Runs(runs) => Some(runs.weight as f64),
            Self::Repeats(ref nodes) => Some(nodes.len() as f64),
            Self::Marked(ref cell, _) => cell.number(),
            Self::Text(_) | Self::Empty => None,
        }
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sign = |value: i64| if value < 0 { "−" } else { "" };
        match self {
            Self::Text(prose) => prose.fmt(out),
            &Self::Count(value) => {
                write!(out, "{}{}", sign(value), units::count(value.unsigned_abs() as usize))
            }
            &Self::Bytes(value) => write!(out, "{}{}", sign(value), units::bytes(value.unsigned_abs())),
            &Self::Micros(value) if value > 0.0 && value < 0.001 => out.write_str("< 0.001 µs"),
            &Self::Micros(value) => out.write_str(&units::micros(value)),
            &Self::Flops(value) => out.write_str(&units::flops(value)),
            &Self::Rate(value) => write!(out, "{} GB/s", units::rounded(value / 1e9)),
            Self::Runs(runs) => {
                write!(out, "×{}{}", units::count(runs.weight as usize), mark(runs.certainty))
            }
            Self::Repeats(nodes) => out.write_str(&units::count(nodes.len())),
            Self::Marked(cell, certainty) => write!(out, "{cell}{}", mark(*certainty)),
            Self::Empty => out.write_str("–"),
        }
    }
}

/// The sign after a number that rests on a count of runs that XLA doesn't state.
pub fn mark(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Stated => "",
        Certainty::Inferred => "†",
        Certainty::Unknown => "*",
    }
}
