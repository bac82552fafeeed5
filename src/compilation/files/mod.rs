//! From files to compilations: a [`Catalog`] lists the modules in a drop, opens one, and joins its companions to it.

mod candidates;
mod catalog;
mod companions;
mod fit;
mod group;
mod join;
mod later;
mod lists;
mod load;
mod measure;
mod missing;
mod offers;
mod pairing;
mod problem;
mod profiles;
mod recording;
mod scan;
mod search;
mod task;

pub use self::catalog::{Catalog, Module};
pub use self::pairing::Doubt;
pub use self::problem::{Failure, Problem};
pub use self::task::{Phase, Progress, Reply, Task};
