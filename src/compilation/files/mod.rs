//! From files to compilations: a [`Catalog`] lists the modules in a drop, opens one, and joins its companions to it.

mod candidates;
mod catalog;
mod group;
mod join;
mod later;
mod load;
mod missing;
mod pairing;
mod problem;
mod scan;
mod search;
mod task;

pub use self::catalog::{Catalog, Module};
pub use self::pairing::Doubt;
pub use self::problem::{Failure, Problem};
pub use self::task::{Phase, Progress, Reply, Task};
