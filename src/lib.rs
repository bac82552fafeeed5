//! Reads XLA's priority-fusion dumps, replays them and draws the result.
//!
//! Data flows down the list of modules in `docs/architecture.md`; a module uses only those above it.

pub mod analysis;
pub mod compilation;
pub mod export;
pub mod formats;
pub mod input;
pub mod layout;
pub mod limits;
pub mod lineage;
pub mod lists;
pub mod parts;
pub mod picture;
pub mod program;
pub mod replay;
pub mod report;
#[cfg(target_arch = "wasm32")]
pub mod ui;
pub mod units;
pub mod view;
