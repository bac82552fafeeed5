//! What stands out in the end state, ranked, with repeats across layers folded into one row.

mod decisions;
mod fusions;
mod memory;
mod totals;

use std::hash::{BuildHasher, Hash};

pub use self::decisions::{NearMiss, Refusals};
pub use self::fusions::{Duplicate, LargeFusion};
pub use self::memory::{Intermediate, RoundTrip};
pub use self::totals::ComputationTotal;
use crate::compilation::{Compilation, Cursor, Stage};
use crate::lists::{Ordered, ranked};
use crate::program::NodeId;

/// Every kind of finding. One that the files can't support is empty.
pub struct Findings<'a> {
    pub compilation: &'a Compilation,
    /// The stage whose kernels the findings are about.
    pub stage: &'a Stage,
    pub intermediates: Vec<Repeat<Intermediate<'a>>>,
    pub refusals: Vec<Refusals<'a>>,
    pub near_misses: Vec<Repeat<NearMiss>>,
    pub duplicated: Vec<Repeat<Duplicate>>,
    pub largest_fusions: Vec<Repeat<LargeFusion<'a>>>,
    pub computations: Vec<ComputationTotal>,
}

impl<'a> Findings<'a> {
    pub fn of(compilation: &'a Compilation) -> Self {
        let stage = compilation.after_pass();
        Self {
            compilation,
            stage,
            intermediates: memory::intermediates(compilation, stage),
            refusals: decisions::refusals(compilation),
            near_misses: decisions::near_misses(compilation),
            duplicated: fusions::duplicated(compilation, stage),
            largest_fusions: fusions::largest(compilation, stage),
            computations: totals::computations(compilation, stage),
        }
    }
}

/// Nodes that are alike, usually one in each layer.
pub struct Repeat<T> {
    /// Where the nodes are what the finding says.
    pub cursor: Cursor,
    /// There is at least one.
    pub nodes: Vec<NodeId>,
    /// What was found about the first, and holds for the rest.
    pub finding: T,
}

/// Gathers nodes that have one computation, one fingerprint and equal details.
struct Repeats<'a, T> {
    stage: &'a Stage,
    cursor: Cursor,
    found: Ordered<u64, Repeat<T>>,
}

impl<'a, T> Repeats<'a, T> {
    fn new(compilation: &'a Compilation, cursor: Cursor) -> Self {
        Self { stage: compilation.stage(cursor.stage), cursor, found: Ordered::default() }
    }

    fn add(&mut self, node: NodeId, details: impl Hash, finding: T) {
        let (timeline, cursor) = (self.stage.timeline(), self.cursor);
        let key = (timeline.program.computation_of(node), timeline.fingerprint(node, cursor.step), details);
        let key = foldhash::quality::FixedState::default().hash_one(key);
        self.found.entry(key).or_insert(Repeat { cursor, nodes: Vec::new(), finding }).nodes.push(node);
    }

    fn ranked(self, weight: impl Fn(&Repeat<T>) -> f64) -> Vec<Repeat<T>> {
        ranked(self.found.into_values().collect(), weight)
    }
}
