//! The bytes that live values cover at each moment. Bytes that several values share count once.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Buffer, Memory};
use crate::lists::Arrange;

/// The most bytes that are live at once, and the first moment at which they are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peak {
    pub bytes: u64,
    pub moment: u32,
}

/// A value that is live at some moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiveBuffer<'a> {
    pub buffer: &'a Buffer,
    /// Those of its bytes that no other value of the list counts.
    pub bytes: u64,
}

/// An allocation's position in the upper half, and an offset in the lower.
type Address = u128;

fn addresses(buffer: &Buffer) -> Range<Address> {
    let base = Address::from(buffer.allocation) << 64;
    base + Address::from(buffer.offset)..base + Address::from(buffer.offset.saturating_add(buffer.bytes))
}

impl Memory {
    /// For each moment, the bytes that live values cover.
    pub fn live_bytes(&self) -> Vec<u64> {
        let (mut changes, mut bounds) = (Vec::new(), Vec::new());
        for buffer in &self.buffers {
            if let Some(live) = buffer.live {
                changes.extend([(live.first, buffer, 1), (live.last.saturating_add(1), buffer, -1)]);
                bounds.extend([addresses(buffer).start, addresses(buffer).end]);
            }
        }
        changes.arrange_by_key(|change| change.0);
        let (mut cover, mut changes) = (Cover::new(bounds), changes.into_iter().peekable());
        let mut curve = Vec::with_capacity(self.sequence.len());
        for moment in 0..self.sequence.len() as u32 {
            while let Some((_, buffer, by)) = changes.next_if(|change| change.0 <= moment) {
                cover.change(&addresses(buffer), by);
            }
            curve.push(cover.bytes());
        }
        curve
    }

    /// The peak of [`Self::live_bytes`], which is not the one that XLA lists. `None` without live ranges.
    pub fn peak(&self) -> Option<Peak> {
        let moments = self.live_bytes().into_iter().zip(0..).map(|(bytes, moment)| Peak { bytes, moment });
        moments.min_by_key(|peak| Reverse(peak.bytes))
    }

    /// The values that are live at a moment, largest first. Their bytes add up to the curve's.
    ///
    /// Of values that have the same bytes, as when one is updated in place, only the newest is listed.
    pub fn live_at(&self, moment: u32) -> Vec<LiveBuffer<'_>> {
        let is_live = |it: &&Buffer| it.live.is_some_and(|live| (live.first..=live.last).contains(&moment));
        let mut buffers: Vec<_> = self.buffers.iter().filter(is_live).collect();
        buffers.arrange_by_key(|buffer| (addresses(buffer).start, Reverse((buffer.bytes, buffer.live))));
        let (mut list, mut reached) = (Vec::new(), 0);
        for buffer in buffers {
            let Range { start, end } = addresses(buffer);
            if end > start.max(reached) {
                list.push(LiveBuffer { buffer, bytes: (end - start.max(reached)) as u64 });
                reached = end;
            }
        }
        list.arrange_by_key(|live| Reverse(live.bytes));
        list
    }
}

/// The size of a union of ranges that come and go: a segment tree over the gaps between their bounds.
struct Cover {
    bounds: Vec<Address>,
    /// For each node, how many ranges hold all of it, and how many of its bytes any range holds.
    nodes: Vec<(i32, u64)>,
}

impl Cover {
    fn new(mut bounds: Vec<Address>) -> Self {
        bounds.arrange();
        bounds.dedup();
        Self { nodes: vec![(0, 0); 2 * bounds.len().next_power_of_two()], bounds }
    }

    fn bytes(&self) -> u64 {
        self.nodes[1].1
    }

    fn change(&mut self, range: &Range<Address>, by: i32) {
        self.change_node(1, (0, self.bounds.len() - 1), range, by);
    }

    /// The node spans the bounds from `low` to `high`.
    fn change_node(&mut self, node: usize, (low, high): (usize, usize), range: &Range<Address>, by: i32) {
        let (start, end) = (self.bounds[low], self.bounds[high]);
        if range.end <= start || end <= range.start {
            return;
        }
        if range.start <= start && end <= range.end {
            self.nodes[node].0 += by;
        } else {
            let middle = low.midpoint(high);
            self.change_node(2 * node, (low, middle), range, by);
            self.change_node(2 * node + 1, (middle, high), range, by);
        }
        self.nodes[node].1 = match self.nodes[node].0 {
            1.. => (end - start) as u64,
            _ if high - low == 1 => 0,
            _ => self.nodes[2 * node].1.saturating_add(self.nodes[2 * node + 1].1),
        };
    }
}
