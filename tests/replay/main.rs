//! The replay's rules, on dumps that the tests write.
#![cfg(not(target_arch = "wasm32"))]

mod properties;
mod rules;
#[path = "../support/mod.rs"]
pub mod support;
