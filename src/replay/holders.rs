//! Where a node is once it has been fused.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use typed_index_collections::TiVec;

use super::{Time, Timeline};
use crate::lists::Arrange;
use crate::program::NodeId;

impl Timeline {
    /// The node that holds this one at a time: itself, or once it is gone, the fusion with its last copy.
    pub fn holder(&self, mut node: NodeId, time: Time) -> NodeId {
        while !self.exists(node, time)
            && let Some((consumer, _)) = self.last_copy(node)
        {
            node = consumer;
        }
        node
    }

    /// Every node's holder at the end. Asking for each in turn would walk a long chain again and again.
    pub fn final_holders(&self) -> TiVec<NodeId, NodeId> {
        let mut holders: TiVec<NodeId, _> = self.program.instructions.keys().collect();
        let gone = self.program.instructions.keys().filter(|&node| !self.exists(node, self.end()));
        let last_copy = |node| self.last_copy(node).map(|(into, copy)| (copy.order, node, into));
        let mut last_copies: Vec<_> = gone.filter_map(last_copy).collect();
        // A node goes only after all that it has absorbed, so its own holder is known first.
        last_copies.arrange();
        for (_, node, into) in last_copies.into_iter().rev() {
            holders[node] = holders[into];
        }
        holders
    }

    /// Every node that holds a copy of this one at a time, in the order in which they got it.
    ///
    /// The node itself comes first, if it still exists.
    pub fn holders(&self, node: NodeId, time: Time) -> Vec<NodeId> {
        let (mut holders, mut seen) = (Vec::new(), HashSet::default());
        // A holder hands the node on only in the copies that are made of it later, so the earliest arrival counts.
        let mut arrivals = BinaryHeap::from([Reverse((0, node))]);
        while let Some(Reverse((since, holder))) = arrivals.pop() {
            if !seen.insert(holder) {
                continue;
            }
            if self.exists(holder, time) {
                holders.push(holder);
            }
            let later = self.absorbers(holder).filter(|(_, copy)| since <= copy.order && copy.at <= time);
            arrivals.extend(later.map(|(consumer, copy)| Reverse((copy.order, consumer))));
        }
        holders
    }
}
