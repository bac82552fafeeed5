//! Answers in words and tables, and their forms for scripts. The page and the command line show the same ones.

pub mod compare;
pub mod describe;
pub mod explanation;
pub mod files;
pub mod findings;
pub mod hints;
pub mod json;
pub mod kernels;
pub mod log;
pub mod memory;
pub mod overview;
pub mod parts;
mod phrases;
mod prose;
pub mod queue;
pub mod rows;
pub mod search;
mod section;
pub mod stage;
pub mod steps;
pub mod summary;
pub mod verdict;

pub use self::prose::{Piece, Prose, Target};
pub use self::section::{Block, Cell, Order, Section, Table};
