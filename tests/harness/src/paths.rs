//! Where the repository's files and the reference material are.

use std::fs;
use std::path::{Path, PathBuf};

/// The reference material, which is not part of the repository.
pub fn shared() -> PathBuf {
    let path = PathBuf::from(std::env::var_os("FUSIONSCOPE_SHARED").expect("FUSIONSCOPE_SHARED is not set"));
    assert!(path.join("corpus").is_dir(), "{} has no corpus", path.display());
    path
}

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// The entries of a folder, sorted.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The corpus cases that have a dump and XLA's own modules around it.
pub fn cases() -> Vec<PathBuf> {
    let mut cases = entries(&shared().join("corpus"));
    cases.retain(|case| case.join("expected.json").exists());
    assert!(cases.len() >= 30, "the corpus is incomplete");
    cases
}

/// The file of a case whose name starts with `stem`, whatever its encoding and compression.
pub fn file_of(case: &Path, stem: &str) -> PathBuf {
    let has_stem = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with(stem);
    entries(case).into_iter().find(has_stem).unwrap_or_else(|| panic!("{} has no {stem}", case.display()))
}

pub fn json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}
