//! Hints, and the causes of "not worth it".

mod corpus;
mod loss;
mod pairs;
mod wording;

use std::path::{Path, PathBuf};

use fusionscope::analysis::hints::{Hint, hints};
use fusionscope::compilation::Compilation;
use fusionscope::export::Data;
use serde_json::Value;

use crate::support::drops::{Dropped, named};
use crate::support::in_repository;

fn data(name: &str) -> PathBuf {
    in_repository("tests/it/data/hints").join(name)
}

/// An archive with all its companions.
fn open(archive: &Path) -> Compilation {
    Dropped::new(&[named("a.tar.zst", std::fs::read(archive).unwrap())]).clean(0)
}

fn sample(name: &str) -> Compilation {
    open(&data(&format!("{name}.tar.zst")))
}

fn findings(compilation: &Compilation) -> Value {
    serde_json::from_str(&Data::Findings.json(compilation)).unwrap()
}

/// Each hint's kind, its number of values, and its bytes in whole MiB.
fn listed(compilation: &Compilation) -> Vec<String> {
    let line = |hint: &Hint| {
        let values: usize = hint.sites.iter().map(|site| site.nodes.len()).sum();
        format!("{} {values} {}", hint.kind.words().key, hint.bytes().value >> 20)
    };
    hints(compilation).iter().map(line).collect()
}
