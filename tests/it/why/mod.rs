//! Verdicts, the queue, stories, findings, scopes and search, and the two commands that print them.

mod commands;
mod corpus;
mod findings;
mod search;
mod traffic;
mod verdicts;

use crate::support::scripted::{dump, node, read};
use fusionscope::analysis::{Block, Section};

/// The paragraphs, list items and table rows of the section with this title, a string each.
fn lines(sections: &[Section], title: &str) -> Vec<String> {
    let section =
        sections.iter().find(|it| it.title == title).unwrap_or_else(|| panic!("no section {title}"));
    let lines = section.blocks.iter().flat_map(|block| match block {
        Block::Paragraph(prose) => vec![prose.to_string()],
        Block::List(items) => items.iter().map(ToString::to_string).collect(),
        Block::Fields(fields) => fields.iter().map(|(label, value)| format!("{label}: {value}")).collect(),
        Block::Code(text) => vec![text.clone()],
        Block::Table(table) => (table.rows.iter())
            .map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "))
            .collect(),
    });
    lines.collect()
}
