//! Many short lists in one allocation, and the other small containers that the passes share.

use std::ops::{Index, Range};

/// An entry of an adjacency list.
#[derive(Clone, Copy, Default)]
pub struct Link {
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
pub struct Lists {
    starts: Vec<u32>,
    links: Vec<Link>,
}

impl Lists {
    /// Lists, for each of `count` indices, where its arcs lead.
    pub fn outgoing(count: usize, arcs: &[Arc]) -> Lists {
        Lists::group(count, arcs, false)
    }

    /// Lists, for each of `count` indices, where its arcs come from.
    pub fn incoming(count: usize, arcs: &[Arc]) -> Lists {
        Lists::group(count, arcs, true)
    }

    fn group(count: usize, arcs: &[Arc], reversed: bool) -> Lists {
        let ends = |arc: &Arc| if reversed { (arc.to, arc.from) } else { (arc.from, arc.to) };
        let mut starts = vec![0; count + 1];
        for arc in arcs {
            starts[ends(arc).0 as usize] += 1;
        }
        accumulate(&mut starts);
        let mut links = vec![Link::default(); arcs.len()];
        for arc in arcs.iter().rev() {
            let (owner, to) = ends(arc);
            starts[owner as usize] -= 1;
            links[starts[owner as usize] as usize] = Link { to, weight: arc.weight };
        }
        Lists { starts, links }
    }
}

impl Index<u32> for Lists {
    type Output = [Link];

    #[inline]
    fn index(&self, index: u32) -> &[Link] {
        &self.links[span(&self.starts, index as usize)]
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

/// Packs two numbers so that they sort by the first, then the second. Every sort here is of such keys.
#[inline]
pub fn sort_key(major: u32, minor: u32) -> u64 {
    u64::from(major) << 32 | u64::from(minor)
}
