//! XLA's priority queue, rebuilt from the updates.

use std::collections::BinaryHeap;

use typed_index_collections::TiVec;

use super::{Effect, NEVER, Price, Time};
use crate::program::NodeId;

/// Holds the effects too, since a queue entry is the `Priced` effect that made it.
pub struct Queue {
    /// One for each step so far.
    pub effects: Vec<Effect>,
    /// The update that each node is queued with.
    entries: TiVec<NodeId, Option<Time>>,
    /// Priorities as bits, which order like the numbers since none is negative. Stale entries are skipped.
    heap: BinaryHeap<(u64, Time, NodeId)>,
}

impl Queue {
    pub fn new(nodes: usize, steps: usize) -> Self {
        Self {
            effects: Vec::with_capacity(steps),
            entries: vec![None; nodes].into(),
            heap: BinaryHeap::new(),
        }
    }

    /// The update that the node is queued with, and its price.
    pub fn entry(&self, node: NodeId) -> Option<(Time, Price)> {
        let step = self.entries[node]?;
        match self.effects[step as usize - 1] {
            Effect::Priced { price, .. } => Some((step, price)),
            _ => None,
        }
    }

    pub fn remove(&mut self, node: NodeId, time: Time) {
        if let Some(step) = self.entries[node].take()
            && let Effect::Priced { price, .. } = &mut self.effects[step as usize - 1]
        {
            price.queued_until = time;
        }
    }

    /// Applies the update at `step`. `is_delta` says that, if the producer is queued, the times add to its price.
    pub fn update(
        &mut self,
        producer: NodeId,
        step: Time,
        us_fused: f32,
        us_unfused: f32,
        is_delta: bool,
    ) -> Price {
        let previous = if is_delta { self.entry(producer).map(|(_, price)| price) } else { None };
        let mut price = Price {
            us_fused: f64::from(us_fused) + previous.map_or(0.0, |price| price.us_fused),
            us_unfused: f64::from(us_unfused) + previous.map_or(0.0, |price| price.us_unfused),
            incremental: previous.is_some(),
            queued_until: step,
        };
        self.remove(producer, step);
        if price.is_worth_fusing() {
            price.queued_until = NEVER;
            self.entries[producer] = Some(step);
            self.heap.push((price.priority().abs().to_bits(), step, producer));
        }
        price
    }

    /// The highest priority in the queue.
    pub fn best(&mut self) -> Option<f64> {
        loop {
            let &(bits, step, node) = self.heap.peek()?;
            if self.entries[node] == Some(step) {
                return Some(f64::from_bits(bits));
            }
            self.heap.pop();
        }
    }

    pub fn clear(&mut self, time: Time) {
        for (_, _, node) in std::mem::take(&mut self.heap) {
            self.remove(node, time);
        }
    }
}
