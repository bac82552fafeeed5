//! Many short lists in one allocation, and the walk over a graph that such lists make.

use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

/// A list of items for each index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups the pairs by their index, which is below `count`, keeping their order within a group.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counted two places ahead, so that after filling, `starts[index]` is where its group starts.
        let mut starts = vec![0u32; count + 2];
        for (index, _) in pairs.clone() {
            starts[index as usize + 2] += 1;
        }
        accumulate(&mut starts);
        let total = starts[count + 1] as usize;
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, filler)| vec![filler; total]);
        for (index, item) in pairs {
            let next = &mut starts[index as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items }
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: u32) -> &[T] {
        &self.items[span(&self.starts, index as usize)]
    }
}

impl<T> IndexMut<u32> for Lists<T> {
    fn index_mut(&mut self, index: u32) -> &mut [T] {
        &mut self.items[span(&self.starts, index as usize)]
    }
}

/// Turns counts into running totals.
pub fn accumulate(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}

/// The `index`th of the ranges that begin at `starts`.
#[inline]
pub fn span(starts: &[u32], index: usize) -> Range<usize> {
    starts[index] as usize..starts[index + 1] as usize
}

/// What `roots` reach among `count` indices, each after those that it links to, as far as cycles allow.
pub fn post_order<Links: Iterator<Item = u32>>(
    count: usize,
    roots: &mut dyn Iterator<Item = u32>,
    links: impl Fn(u32) -> Links,
) -> Vec<u32> {
    let (mut order, mut seen, mut stack) = (Vec::with_capacity(count), vec![false; count], Vec::new());
    for root in roots {
        if !std::mem::replace(&mut seen[root as usize], true) {
            stack.push((root, links(root)));
        }
        while let Some((index, rest)) = stack.last_mut() {
            if let Some(next) = rest.find(|&next| !seen[next as usize]) {
                seen[next as usize] = true;
                stack.push((next, links(next)));
            } else {
                order.push(*index);
                stack.pop();
            }
        }
    }
    order
}

/// A map that keeps its keys in the order in which they were first seen.
pub type Ordered<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// The items by falling key, with equal ones in their given order.
pub fn ranked<T>(items: Vec<T>, key: impl Fn(&T) -> f64) -> Vec<T> {
    let order = falling_order(&items.iter().map(key).collect::<Vec<_>>());
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

/// Not generic, so that the page holds one copy of the sort.
fn falling_order(keys: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..keys.len()).collect();
    order.sort_unstable_by(|&a, &b| keys[b].total_cmp(&keys[a]).then(a.cmp(&b)));
    order
}
