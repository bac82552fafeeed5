//! Reads XLA's priority-fusion dumps, replays them and draws the result.
//!
//! Data flows down the list of modules in `docs/architecture.md`; a module uses only those above it.

pub mod layout;
