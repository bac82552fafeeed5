//! What stands out in the last stage, ranked, with repeats across layers folded into one row.

mod decisions;
mod fusions;
mod memory;
mod totals;

pub use self::decisions::{NearMiss, Refusals};
pub use self::fusions::{Duplicate, LargeFusion};
pub use self::memory::{Intermediate, RoundTrip, intermediates};
pub use self::totals::ComputationTotal;
use super::hints::{Hint, hints};
use super::repeats::{Repeat, Repeats};
use crate::compilation::{Compilation, Stage};

/// Every kind of finding. One that the files can't support is empty.
pub struct Findings<'a> {
    pub compilation: &'a Compilation,
    /// The stage whose kernels the findings are about.
    pub stage: &'a Stage,
    pub hints: Vec<Hint>,
    pub intermediates: Vec<Repeat<Intermediate<'a>>>,
    pub refusals: Vec<Refusals<'a>>,
    pub near_misses: Vec<Repeat<NearMiss<'a>>>,
    pub duplicated: Vec<Repeat<Duplicate>>,
    pub largest_fusions: Vec<Repeat<LargeFusion<'a>>>,
    pub computations: Vec<ComputationTotal>,
}

impl<'a> Findings<'a> {
    pub fn of(compilation: &'a Compilation) -> Self {
        let stage = compilation.last();
        Self {
            compilation,
            stage,
            hints: hints(compilation),
            intermediates: memory::intermediates(compilation, stage),
            refusals: decisions::refusals(compilation),
            near_misses: decisions::near_misses(compilation),
            duplicated: fusions::duplicated(compilation, stage),
            largest_fusions: fusions::largest(compilation, stage),
            computations: totals::computations(compilation),
        }
    }
}
