//! The weighted edges that the passes share, and their adjacency lists.

use crate::lists;

/// An entry of an adjacency list.
#[derive(Clone, Copy, Default)]
pub struct Neighbour {
    pub to: u32,
    pub weight: u32,
}

/// A weighted edge.
#[derive(Clone, Copy)]
pub struct Arc {
    pub from: u32,
    pub to: u32,
    pub weight: u32,
}

/// One list of links for each index, in the order of the arcs that they came from.
pub type Lists = lists::Lists<Neighbour>;

impl Lists {
    /// Lists, for each of `count` indices, where its arcs lead.
    pub fn outgoing(count: usize, arcs: &[Arc]) -> Lists {
        Lists::new(count, arcs.iter().map(|&Arc { from, to, weight }| (from, Neighbour { to, weight })))
    }

    /// Lists, for each of `count` indices, where its arcs come from.
    pub fn incoming(count: usize, arcs: &[Arc]) -> Lists {
        Lists::new(count, arcs.iter().map(|&Arc { from, to, weight }| (to, Neighbour { to: from, weight })))
    }
}

/// See [`lists::post_order`].
pub fn post_order(links: &Lists, count: usize, roots: &mut dyn Iterator<Item = u32>) -> Vec<u32> {
    lists::post_order(count, roots, |index| links[index].iter().map(|link| link.to))
}

/// Packs two numbers so that they sort by the first, then the second. Every sort here is of such keys.
#[inline]
pub fn sort_key(major: u32, minor: u32) -> u64 {
    u64::from(major) << 32 | u64::from(minor)
}
