//! The importers other than the dump's, and what `describe` says about their programs.
#![cfg(not(target_arch = "wasm32"))]

mod passes;
#[path = "../support/mod.rs"]
pub mod support;

use std::path::PathBuf;

fn samples(folder: &str) -> PathBuf {
    support::shared().join("formats").join(folder)
}
