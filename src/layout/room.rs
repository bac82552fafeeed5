//! Finds the first rank that has room for another box.
//!
//! A new branch needs an emptier rank than one that is under way. So parallel branches, such as an
//! optimiser's updates, queue up whole instead of being shuffled into each other.

/// What a place is wanted for.
#[derive(Clone, Copy)]
pub enum Claim {
    NewBranch,
    Continuation,
}

/// The places taken in each rank.
pub struct Room {
    /// For each kind of claim, the number of boxes at which a rank is full.
    capacity: [u32; 2],
    taken: Vec<u32>,
    /// For each rank and kind of claim: a later rank to try if it is full, otherwise itself.
    next: Vec<[u32; 2]>,
}

impl Room {
    /// Any number of empty ranks.
    pub fn new(capacity: [u32; 2]) -> Room {
        Room { capacity, taken: Vec::new(), next: Vec::new() }
    }

    /// Takes a place in the first rank from `wanted` on that has one.
    pub fn take(&mut self, wanted: u32, claim: Claim) -> u32 {
        let (mut rank, kind) = (wanted as usize, claim as usize);
        self.extend_to(rank);
        while self.next[rank][kind] as usize != rank {
            self.next[rank][kind] = self.next[self.next[rank][kind] as usize][kind];
            rank = self.next[rank][kind] as usize;
        }
        self.taken[rank] += 1;
        self.extend_to(rank + 1);
        for (next, capacity) in self.next[rank].iter_mut().zip(self.capacity) {
            *next += u32::from(self.taken[rank] == capacity);
        }
        rank as u32
    }

    fn extend_to(&mut self, rank: usize) {
        self.next.extend((self.next.len() as u32..=rank as u32).map(|rank| [rank; 2]));
        self.taken.resize(self.next.len(), 0);
    }
}
