//! Folds nodes that are alike, as those of a model's layers are, into one row.

use std::hash::{BuildHasher, Hash};

use crate::compilation::{Compilation, Cursor, Place};
use crate::lists::{Ordered, ranked};
use crate::program::{NodeId, Runs, Total};

pub struct Repeat<T> {
    /// Where the nodes are what the finding says.
    pub cursor: Cursor,
    /// There is at least one.
    pub nodes: Vec<NodeId>,
    pub place: Place,
    /// How often each of the nodes runs.
    pub runs: Runs,
    /// What was found about the first, and holds for the rest.
    pub finding: T,
}

impl<T> Repeat<T> {
    /// An amount for one run of one node, as the amount for all runs of all.
    pub fn total(&self, amount: u64) -> Total {
        self.runs.times(amount.saturating_mul(self.nodes.len() as u64))
    }

    /// An amount for all runs of one node, as the amount for all nodes.
    pub fn for_all_nodes(&self, each: Total) -> Total {
        Total { value: each.value.saturating_mul(self.nodes.len() as u64), ..each }
    }
}

/// Gathers nodes that have one fingerprint, one place in their layers, equally many runs and equal details.
pub(super) struct Repeats<'a, T> {
    compilation: &'a Compilation,
    cursor: Cursor,
    found: Ordered<u64, Repeat<T>>,
}

impl<'a, T> Repeats<'a, T> {
    pub fn new(compilation: &'a Compilation, cursor: Cursor) -> Self {
        Self { compilation, cursor, found: Ordered::default() }
    }

    pub fn add(&mut self, node: NodeId, details: impl Hash, finding: T) {
        let (stage, cursor) = (self.compilation.stage(self.cursor.stage), self.cursor);
        let (place, runs) = (self.compilation.place(cursor, node), stage.runs(node).unwrap_or(Runs::ONCE));
        let key = (stage.fingerprint(node, cursor.step), place.in_any_layer(), runs, details);
        let key = foldhash::quality::FixedState::default().hash_one(key);
        let repeat = self.found.entry(key).or_insert_with(|| Repeat {
            cursor,
            nodes: Vec::new(),
            place: place.clone(),
            runs,
            finding,
        });
        repeat.place.generalise(&place);
        repeat.nodes.push(node);
    }

    pub fn ranked(self, weight: impl Fn(&Repeat<T>) -> f64) -> Vec<Repeat<T>> {
        ranked(self.found.into_values().collect(), weight)
    }
}
