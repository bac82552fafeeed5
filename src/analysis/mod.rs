//! Questions asked of a timeline. The page and the command line call the same ones.

pub mod companions;
pub mod compare;
pub mod describe;
pub mod narrate;
pub mod overview;
mod prose;
mod report;
pub mod summary;
pub mod why;

pub use prose::{Piece, Prose};
pub use report::{Block, Cell, Section, Table};
