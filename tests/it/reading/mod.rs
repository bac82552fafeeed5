//! The readers of the dump, of modules, and of what XLA and its profiler write about a final module.

mod buffers;
mod compiled;
mod dump;
mod hlo;
mod hlo_proto;
mod profile;
mod thunks;
mod wire;
