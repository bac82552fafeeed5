//! Questions asked of a compilation, with typed answers. `report` puts those into words.

pub mod compare;
pub mod findings;
pub mod hints;
pub mod kernels;
pub mod loss;
pub mod memory;
pub mod parts;
pub mod progress;
pub mod repeats;
pub mod search;
pub mod verdict;
pub mod writers;
