//! Questions asked of a timeline. The page and the command line call the same ones.

pub mod companions;
pub mod compare;
pub mod describe;
pub mod narrate;
pub mod overview;
mod prose;
mod record;
mod report;
pub mod summary;
pub mod traffic;
pub mod why;

pub use prose::{Piece, Prose};
pub use record::{Record, Value};
pub use report::{Block, Cell, Section, Table};

/// A map that keeps its keys in the order in which they were first seen.
type Ordered<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
