//! Writes to the terminal. Names and reasons come from files, so control characters are made visible.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use fusionscope::compilation::Compilation;
use fusionscope::export::harmless;
use fusionscope::report::files::partial_mark;
use fusionscope::report::{Block, Section, Table};
use fusionscope::units;
use unicode_width::UnicodeWidthStr;

use crate::Result;

/// Prints text and a line end.
pub fn print(text: &str) -> Result<()> {
    write(&(harmless(text.trim_end_matches('\n')) + "\n"))
}

/// Prints text as it is. A reader that has seen enough, such as `head`, is no error.
pub fn write(text: &str) -> Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Keeps a file's text from starting lines of its own, which could pass for ours.
fn one_line(text: &dyn Display) -> String {
    harmless(&text.to_string()).replace('\n', "\\n").replace('\t', "\\t")
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string(value)?)
}

/// Prints a message on standard error, unless it is empty.
pub fn complain(message: &dyn Display) {
    let message = harmless(&message.to_string()).replace('\n', "\n  ");
    if !message.is_empty() {
        let _ = writeln!(io::stderr(), "fusionscope: {message}");
    }
}

/// Prints an answer about a compilation, under its mark if it is only partly known.
pub fn print_answer(compilation: &Compilation, sections: &[Section], most_rows: usize) -> Result<()> {
    if let Some(mark) = partial_mark(compilation) {
        write(&format!("{mark}\n\n"))?;
    }
    print_sections(sections, most_rows)
}

/// Prints sections, with at most `most_rows` rows of each table.
pub fn print_sections(sections: &[Section], most_rows: usize) -> Result<()> {
    let mut out = String::new();
    for section in sections {
        let lines = section.blocks.iter().flat_map(|block| block_lines(block, most_rows));
        out.extend([&one_line(&section.title), "\n"]);
        out.extend(lines.map(|line| format!("  {}\n", line.trim_end())));
        out.push('\n');
    }
    print(&out)
}

fn block_lines(block: &Block, most_rows: usize) -> Vec<String> {
    match block {
        Block::Heading(text) => vec![String::new(), one_line(text)],
        Block::Paragraph(prose) => vec![one_line(prose)],
        Block::Fields(fields) => {
            let rows: Vec<_> =
                fields.iter().map(|(label, value)| vec![one_line(label), one_line(value)]).collect();
            aligned(&rows, &[false, false])
        }
        Block::List(items) => items.iter().map(|item| format!("- {}", one_line(item))).collect(),
        Block::Code(text) => text.lines().map(str::to_owned).collect(),
        Block::Table(table) => table_lines(table, most_rows),
    }
}

fn table_lines(table: &Table, most_rows: usize) -> Vec<String> {
    let shown = &table.rows[..table.rows.len().min(most_rows)];
    let mut rows = vec![table.columns.iter().map(ToString::to_string).collect()];
    rows.extend(shown.iter().map(|row| row.iter().map(|cell| one_line(cell)).collect()));
    let mut lines =
        aligned(&rows, &(0..table.columns.len()).map(|it| table.is_numeric(it)).collect::<Vec<_>>());
    if shown.len() < table.rows.len() {
        lines.push(format!("… and {}", units::plural(table.rows.len() - shown.len(), "more row")));
    }
    lines
}

/// Pads cells into columns, each to the left or the right.
fn aligned(rows: &[Vec<String>], to_right: &[bool]) -> Vec<String> {
    /// A longer cell pushes the rest of its own row along.
    const WIDEST: usize = 96;
    let width =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
    let widths: Vec<_> = (0..to_right.len()).map(|column| width(column).unwrap_or(0).min(WIDEST)).collect();
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for ((cell, &width), &is_right) in row.iter().zip(&widths).zip(to_right) {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            line.extend(if is_right { [&padding, cell, "  "] } else { [cell, &padding, "  "] });
        }
        line
    };
    rows.iter().map(line).collect()
}
