//! The readers of the dump and of HLO text.
#![cfg(not(target_arch = "wasm32"))]

mod dump;
mod hlo;
#[path = "../support/mod.rs"]
pub mod support;
