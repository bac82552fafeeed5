//! Why something is or is not fused, and what a kernel holds. `docs/findings.md` explains the answers.

pub mod explanation;
mod expression;
pub mod findings;
mod kernels;
mod labels;
mod outcome;
mod phrases;
pub mod queue;
mod reasons;
mod refused;
pub mod scopes;
pub mod search;
pub mod story;
mod verdict;
mod wording;

pub use outcome::{Exclusion, Outcome};
pub use reasons::abridged;
pub use verdict::Verdict;
