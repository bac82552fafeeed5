//! Many short lists in one allocation, and the walk over a graph that such lists make.

use std::cmp::Ordering;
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

    #[inline(always)]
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
#[inline(always)]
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
    let mut keyed: Vec<_> = items.into_iter().map(|item| (key(&item), item)).collect();
    keyed.arrange_by(|a, b| b.0.total_cmp(&a.0));
    keyed.into_iter().map(|(_, item)| item).collect()
}

/// Stable sorts that share their code. Each use of a slice's own sort adds 5 KB to the page, so those are kept for
/// the hottest loops.
pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|a, b| key(a).cmp(&key(b)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort `count` items.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let (mut sources, mut swaps) = (Vec::from_iter(0..count), Vec::new());
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
        // The item that was at `start` is handed along its cycle. A place that is settled is its own source.
        let mut place = start;
        while let source = std::mem::replace(&mut sources[place], place)
            && source != start
        {
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_is_arranged_as_the_standard_sort_does_it() {
        for digits in 0..4_u32.pow(6) {
            let mut ours = Vec::from_iter((0..6).map(|place| (digits >> (2 * place) & 3, place)));
            let mut standard = ours.clone();
            ours.arrange_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
