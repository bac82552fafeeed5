//! Verdicts, the queue, stories, findings, scopes and search, and the two commands that print them.

mod blockers;
mod commands;
mod corpus;
mod findings;
mod search;
mod traffic;
mod verdicts;

use std::path::PathBuf;

use fusionscope::analysis::{Block, Section};
use fusionscope::replay::Timeline;

use crate::support::drops::{Dropped, folder};
use crate::support::in_repository;
use crate::support::scripted::{dump, node, read};

/// One of the small inputs for XLA's rules.
fn xla(name: &str) -> PathBuf {
    in_repository("tests/it/data/xla").join(name)
}

/// A folder of those, which has to open without a complaint, and to match XLA's module after the pass if it has that.
fn xla_case(name: &str) -> Timeline {
    let files = folder(&xla(name));
    let document = Dropped::new(&files).clean(0);
    assert_eq!(document.companions.verification.is_some_and(|it| it.matches()), files.len() > 1, "{name}");
    document.timeline
}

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
