//! What several tests need.

pub mod drops;
pub mod exercise;
pub mod legibility;
pub mod scripted;

use std::fs::File;
use std::path::Path;

use fusionscope::compilation::Compilation;
use fusionscope::replay::{Replay, Timeline};
use fusionscope::report::{Block, Section};
pub use harness::{cases, entries, file_of, in_repository, json, shared};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

/// A file that holds one module.
pub fn compilation(path: &Path) -> Compilation {
    Compilation::read(&path.to_string_lossy(), &mut File::open(path).unwrap()).unwrap().remove(0)
}

pub fn timeline(path: &Path) -> Timeline {
    compilation(path).first().timeline().clone()
}

pub fn replay(path: &Path) -> Replay {
    compilation(path).replay().expect("the file is a dump").clone()
}

/// A section as lines: paragraphs, list items, `label: value`, and rows with ` | ` between their cells.
pub fn lines_of(section: &Section) -> Vec<String> {
    let lines = section.blocks.iter().flat_map(|block| match block {
        Block::Paragraph(prose) => vec![prose.to_string()],
        Block::List(items) => items.iter().map(ToString::to_string).collect(),
        Block::Fields(fields) => fields.iter().map(|(label, value)| format!("{label}: {value}")).collect(),
        Block::Heading(text) | Block::Code(text) => vec![text.clone()],
        Block::Table(table) => (table.rows.iter())
            .map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "))
            .collect(),
    });
    lines.collect()
}

/// Settings for a property test that runs the same cases every time.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
