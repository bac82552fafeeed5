//! Answers as Markdown, to paste into a bug report. Text from a file stays text, and mentions nobody.

use super::harmless;
use crate::report::summary::Summary;
use crate::report::{Block, Cell, Piece, Prose, Section, Table, Target, compare, findings, kernels, memory};
use crate::units::plural;
use crate::view::Session;

/// How many rows of each table a bug report has.
const REPORTED_ROWS: usize = 10;

/// The comparison if there is one, or else the module's summary, its dearest kernels and the top of its findings.
pub fn summary(session: &Session) -> String {
    let sections = match session.comparison() {
        Some(comparison) => compare::sections(comparison, session.both()),
        None => {
            let (first, summary) = (&session.first, Summary::counts(&session.first).section());
            let memory = Vec::from_iter(first.allocated.as_ref().map(|_| memory::allocations(first)));
            [vec![summary], kernels::sections(first), memory, findings::sections(first)].concat()
        }
    };
    let caveats: String =
        session.caveats().iter().map(|caveat| format!("**Note:** {}\n\n", escaped(caveat))).collect();
    let version = env!("CARGO_PKG_VERSION");
    format!(
        "{caveats}{}\nMade with fusionscope {version}. Times are estimates, unless they are called measured.\n",
        markdown(&sections, REPORTED_ROWS)
    )
}

/// Sections as GitHub-flavoured Markdown, with at most `most_rows` rows of each table.
pub fn markdown(sections: &[Section], most_rows: usize) -> String {
    let mut parts = Vec::new();
    for section in sections {
        parts.push(format!("### {}\n", escaped(&section.title)));
        parts.extend(section.blocks.iter().map(|it| block(it, most_rows)));
    }
    parts.join("\n")
}

fn block(block: &Block, most_rows: usize) -> String {
    match block {
        Block::Heading(text) => format!("#### {}\n", escaped(text)),
        Block::Paragraph(text) => line(text) + "\n",
        Block::Fields(fields) => fields
            .iter()
            .map(|(label, value)| format!("- **{}:** {}\n", escaped(label), line(value)))
            .collect(),
        Block::List(items) => items.iter().map(|item| format!("- {}\n", line(item))).collect(),
        Block::Code(text) => {
            let fence = fence(text, 3);
            let lines: String = text.lines().map(|line| one_line(line) + "\n").collect();
            format!("{fence}\n{lines}{fence}\n")
        }
        Block::Table(rows) => table(rows, most_rows),
    }
}

fn table(table: &Table, most_rows: usize) -> String {
    let shown = &table.rows[..table.rows.len().min(most_rows)];
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned();
    let cell = |cell: &Cell| match cell {
        // A bar ends the cell even inside a code span.
        Cell::Text(text) => inline(text).replace('|', "\\|"),
        number => escaped(&number.to_string()),
    };
    let mut out = row(table.columns.iter().map(|column| escaped(column)).collect());
    out += &row((0..table.columns.len()).map(rule).collect());
    out.extend(shown.iter().map(|cells| row(cells.iter().map(cell).collect())));
    if shown.len() < table.rows.len() {
        out += &format!("\n… and {}\n", plural(table.rows.len() - shown.len(), "more row"));
    }
    out
}

/// Prose that starts a block, where a leading `-` or `1.` would start a list.
fn line(prose: &Prose) -> String {
    let text = inline(prose);
    let text = text.trim_start();
    let (number, rest) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let is_marker = match number {
        "" => rest.starts_with(['-', '+', '=']),
        _ => rest.starts_with(". ") || rest.starts_with(") "),
    };
    format!("{number}{}{rest}", if is_marker { "\\" } else { "" })
}

fn inline(prose: &Prose) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Link(text, Target::Node(..), _) | Piece::Code(text) => code(text),
        Piece::Text(text) | Piece::Link(text, ..) => escaped(text),
        Piece::Inferred => " *(inferred)*".to_owned(),
    };
    prose.0.iter().map(piece).collect()
}

fn one_line(text: &str) -> String {
    harmless(&text.replace(char::is_control, " "))
}

/// Backslashes stop markup, but not GitHub's links from addresses, `@name`, `#123` and `GH-123`, nor its `:emoji:`.
/// A code span does.
fn escaped(text: &str) -> String {
    let word = |word: &str| {
        let has = |mark| word.to_ascii_lowercase().contains(mark);
        if ["@", "#", "://", "www.", "gh-"].into_iter().any(has) || word.matches(':').count() > 1 {
            return code(word);
        }
        let mut out = String::new();
        for character in word.chars() {
            if "\\`*_[]<>&~$".contains(character) {
                out.push('\\');
            }
            out.push(character);
        }
        out
    };
    one_line(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", one_line(text))
}

/// More backticks than the text has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
