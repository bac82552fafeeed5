//! The readers of the dump and of HLO text.

mod dump;
mod hlo;
