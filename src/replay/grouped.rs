//! A list of items for each node, in one allocation.

use serde::{Deserialize, Serialize};

use crate::program::NodeId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grouped<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Grouped<T> {
    /// Groups the pairs by node, keeping their order within a group.
    pub fn new(nodes: usize, pairs: impl Iterator<Item = (NodeId, T)> + Clone) -> Self {
        // Counted two places ahead, so that after filling, `starts[node]` is where its group starts.
        let mut starts = vec![0u32; nodes + 2];
        for (node, _) in pairs.clone() {
            starts[usize::from(node) + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let total = starts[nodes + 1] as usize;
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, filler)| vec![filler; total]);
        for (node, item) in pairs {
            let next = &mut starts[usize::from(node) + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items }
    }

    fn range(&self, node: NodeId) -> std::ops::Range<usize> {
        let index = usize::from(node);
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    pub fn of(&self, node: NodeId) -> &[T] {
        &self.items[self.range(node)]
    }

    pub fn of_mut(&mut self, node: NodeId) -> &mut [T] {
        let range = self.range(node);
        &mut self.items[range]
    }
}
