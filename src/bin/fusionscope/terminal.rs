//! Writes to the terminal. Names and reasons come from files, so control characters are made visible.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use fusionscope::analysis::{Block, Cell, Section, Table};
use fusionscope::units;

use crate::Result;

/// Escapes what a terminal would act on, including the marks that reorder text. `\uXXXX` is also valid in JSON.
fn harmless(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => out.push(character),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                out.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => out.push(character),
        }
    }
    out
}

/// Prints text and a line end. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout().lock(), "{}", harmless(text.trim_end_matches('\n'))) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string(value)?)
}

pub fn complain(message: &dyn Display) {
    let _ = writeln!(io::stderr(), "fusionscope: {}", harmless(&message.to_string()));
}

/// Prints sections, with at most `most_rows` rows of each table.
pub fn print_sections(sections: &[Section], most_rows: usize) -> Result<()> {
    let mut out = String::new();
    for section in sections {
        let lines = section.blocks.iter().flat_map(|block| block_lines(block, most_rows));
        out.extend([section.title.as_str(), "\n"]);
        out.extend(lines.map(|line| format!("  {}\n", line.trim_end())));
        out.push('\n');
    }
    print(&out)
}

fn block_lines(block: &Block, most_rows: usize) -> Vec<String> {
    match block {
        Block::Paragraph(prose) => vec![prose.to_string()],
        Block::Fields(fields) => {
            let rows: Vec<_> =
                fields.iter().map(|(label, value)| vec![label.clone(), value.to_string()]).collect();
            aligned(&rows, &[false, false])
        }
        Block::List(items) => items.iter().map(|item| format!("- {item}")).collect(),
        Block::Code(text) => text.lines().map(str::to_owned).collect(),
        Block::Table(table) => table_lines(table, most_rows),
    }
}

fn table_lines(table: &Table, most_rows: usize) -> Vec<String> {
    let shown = &table.rows[..table.rows.len().min(most_rows)];
    let is_numeric = |column| shown.iter().any(|row| row.get(column).and_then(Cell::number).is_some());
    let mut rows = vec![table.columns.iter().map(ToString::to_string).collect()];
    rows.extend(shown.iter().map(|row| row.iter().map(Cell::to_string).collect()));
    let mut lines = aligned(&rows, &(0..table.columns.len()).map(is_numeric).collect::<Vec<_>>());
    if shown.len() < table.rows.len() {
        lines.push(format!("… and {}", units::plural(table.rows.len() - shown.len(), "more row")));
    }
    lines
}

/// Pads cells into columns, each to the left or the right.
fn aligned(rows: &[Vec<String>], to_right: &[bool]) -> Vec<String> {
    /// A longer cell pushes the rest of its own row along.
    const WIDEST: usize = 60;
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let widths: Vec<_> = (0..to_right.len()).map(|column| width(column).unwrap_or(0).min(WIDEST)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(to_right);
        cells
            .map(
                |((cell, &width), &right)| {
                    if right { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
                },
            )
            .collect()
    };
    rows.iter().map(line).collect()
}
