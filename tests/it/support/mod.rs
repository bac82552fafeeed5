//! What several tests need.

pub mod drops;
pub mod exercise;
pub mod legibility;
pub mod scripted;

use std::fs::File;
use std::path::Path;

use fusionscope::document::Document;
use fusionscope::replay::Timeline;
pub use harness::{cases, entries, file_of, in_repository, json, shared};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

/// A file that holds one module.
pub fn document(path: &Path) -> Document {
    Document::read(&path.to_string_lossy(), &mut File::open(path).unwrap()).unwrap().remove(0)
}

pub fn timeline(path: &Path) -> Timeline {
    document(path).timeline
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
