//! Pass 5: picks the links that will be vertical, which join vertices into blocks.

use super::layers::Layers;

/// A straight block pushes its neighbours aside along its whole length, and down a long ribbon those
/// pushes add up to a staircase. So no block runs past a seam, and seams are about this many ranks apart.
const BAND_RANKS: usize = 40;

/// For each vertex, the block that it is in. Blocks are numbered from 0, and never cross each other.
pub fn blocks(layers: &Layers, order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    let mut blocks = vec![u32::MAX; order.len()];
    let mut count = 0;
    let mut seams = super::fold::cuts(layers, layers.depth().div_ceil(BAND_RANKS)).into_iter().peekable();
    let mut matcher = Matcher::default();
    for rank in 0..layers.depth() {
        let row = &order[layers.rank(rank)];
        if seams.next_if_eq(&rank).is_none() {
            let mut chosen = matcher.heaviest(layers, row, &places, layers.rank(rank - 1).len());
            while let Some(choice) = matcher.choices.get(chosen.last) {
                blocks[choice.lower as usize] = blocks[choice.upper as usize];
                chosen = choice.before;
            }
        }
        for (place, &vertex) in row.iter().enumerate() {
            places[vertex as usize] = place as u32;
            if blocks[vertex as usize] == u32::MAX {
                blocks[vertex as usize] = count;
                count += 1;
            }
        }
    }
    blocks
}

/// How much it is worth to have this link vertical.
fn worth(layers: &Layers, upper: u32, lower: u32) -> u32 {
    let is_only_link = layers.below[upper].len() == 1 && layers.above[lower].len() == 1;
    let continues = u32::from(!layers.above[upper].is_empty()) + u32::from(!layers.below[lower].is_empty());
    match (layers.is_box(upper), layers.is_box(lower)) {
        (false, false) => 24,
        (true, true) => 4 + 2 * continues + 8 * u32::from(is_only_link),
        _ => 1 + 4 * u32::from(is_only_link),
    }
}

/// A set of links between two ranks that neither cross nor meet.
#[derive(Clone, Copy)]
struct Matching {
    worth: u32,
    /// Its rightmost link, as an index of `Matcher::choices`.
    last: usize,
}

const EMPTY: Matching = Matching { worth: 0, last: usize::MAX };

/// A link, and the best matching to its left.
struct Choice {
    upper: u32,
    lower: u32,
    before: Matching,
}

#[derive(Default)]
struct Matcher {
    choices: Vec<Choice>,
    /// A Fenwick tree over the upper rank's places, of the best matching that ends at each.
    tree: Vec<Matching>,
}

impl Matcher {
    /// The matching of most worth between `row` and the `width` vertices above it.
    fn heaviest(&mut self, layers: &Layers, row: &[u32], places: &[u32], width: usize) -> Matching {
        self.choices.clear();
        self.tree.clear();
        self.tree.resize(width + 1, EMPTY);
        for &lower in row {
            let first = self.choices.len();
            for link in &layers.above[lower] {
                let before = self.best_left_of(places[link.to as usize] as usize);
                self.choices.push(Choice { upper: link.to, lower, before });
            }
            for last in first..self.choices.len() {
                let Choice { upper, before, .. } = self.choices[last];
                let matching = Matching { worth: before.worth + worth(layers, upper, lower), last };
                self.offer(places[upper as usize] as usize, matching);
            }
        }
        self.best_left_of(width)
    }

    fn best_left_of(&self, mut place: usize) -> Matching {
        let mut best = EMPTY;
        while place > 0 {
            if self.tree[place].worth > best.worth {
                best = self.tree[place];
            }
            place &= place - 1;
        }
        best
    }

    fn offer(&mut self, place: usize, matching: Matching) {
        let mut index = place + 1;
        while let Some(entry) = self.tree.get_mut(index) {
            if matching.worth > entry.worth {
                *entry = matching;
            }
            index += index & index.wrapping_neg();
        }
    }
}
