//! The readers of the dump, of modules, and of what XLA and its profiler write about a final module.

mod buffers;
mod compiled;
mod dump;
mod hlo;
pub mod hlo_proto;
pub mod profile;
mod thunks;
pub mod wire;
