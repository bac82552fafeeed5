//! Pass 5: picks the links that will be vertical, which join vertices into blocks.

use super::BOX_WIDTH;
use super::layers::Layers;
use super::position::{BOX_GAP, distance};

/// A straight block pushes its neighbours aside along its whole length, and down a ribbon those pushes add
/// up to a staircase. So a link stays slanted if straightening it needs more width than the fullest rank
/// within `NEARBY_RANKS`, plus `SLACK`, or twice that for a lane.
const NEARBY_RANKS: usize = 10;
const SLACK: u32 = BOX_WIDTH as u32 + BOX_GAP;
/// Among links of equal worth, the most central wins, in up to this many grades.
const TIE_BREAKS: u32 = 16;
/// This much width is always allowed.
const FREE_WIDTH: u32 = 5 * SLACK;

/// For each vertex, the block that it is in. Blocks are numbered from 0, and never cross each other.
pub fn blocks(layers: &Layers, order: &[u32]) -> Vec<u32> {
    let rows = || (0..layers.depth()).map(|rank| &order[layers.rank(rank)]);
    let mut needs = vec![Needs::default(); order.len()];
    rows().for_each(|row| pass_sideways(layers, row, &mut needs));
    let widths: Vec<u32> = rows().map(|row| needs[row[0] as usize].right).collect();

    let mut places = vec![0; order.len()];
    let mut blocks = vec![u32::MAX; order.len()];
    let (mut count, mut count_above) = (0, 0);
    let mut matcher = Matcher::default();
    for (rank, row) in rows().enumerate() {
        let nearby = &widths[rank.saturating_sub(NEARBY_RANKS)..widths.len().min(rank + NEARBY_RANKS)];
        let allowed = nearby.iter().fold(FREE_WIDTH, |allowed, &width| allowed.max(width + SLACK));
        let worth_if_fits = |upper: u32, lower: u32| {
            let Needs { left, right } = needs[upper as usize].max(needs[lower as usize]);
            let centred = TIE_BREAKS.saturating_sub(left.abs_diff(right) / SLACK + 1);
            let is_lane = !layers.is_box(upper) && !layers.is_box(lower);
            (left + right <= allowed + if is_lane { SLACK } else { 0 })
                .then(|| worth(layers, upper, lower) * TIE_BREAKS + centred)
        };
        let mut chosen = matcher.heaviest(layers, row, &places, count_above, &worth_if_fits);
        while let Some(&Choice { upper, lower, before, .. }) = matcher.choices.get(chosen.last) {
            blocks[lower as usize] = blocks[upper as usize];
            needs[lower as usize] = needs[lower as usize].max(needs[upper as usize]);
            chosen = before;
        }
        pass_sideways(layers, row, &mut needs);
        for (place, &vertex) in (0..).zip(row) {
            places[vertex as usize] = place;
            if blocks[vertex as usize] == u32::MAX {
                blocks[vertex as usize] = count;
                count += 1;
            }
        }
        count_above = row.len();
    }
    blocks
}

/// The room that a vertex needs on each side, for its rank and for the blocks that come down into it.
#[derive(Clone, Copy, Default)]
struct Needs {
    left: u32,
    right: u32,
}

impl Needs {
    fn max(self, other: Needs) -> Needs {
        Needs { left: self.left.max(other.left), right: self.right.max(other.right) }
    }
}

/// Adds what each vertex of a rank needs to what its neighbours do.
fn pass_sideways(layers: &Layers, row: &[u32], needs: &mut [Needs]) {
    for (rightwards, leftwards) in row.windows(2).zip(row.windows(2).rev()) {
        let left = needs[rightwards[0] as usize].left + distance(layers, rightwards[0], rightwards[1]);
        let next = &mut needs[rightwards[1] as usize];
        next.left = next.left.max(left);
        let right = needs[leftwards[1] as usize].right + distance(layers, leftwards[0], leftwards[1]);
        let next = &mut needs[leftwards[0] as usize];
        next.right = next.right.max(right);
    }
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
    worth: u32,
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
    fn heaviest(
        &mut self,
        layers: &Layers,
        row: &[u32],
        places: &[u32],
        width: usize,
        worth: &dyn Fn(u32, u32) -> Option<u32>,
    ) -> Matching {
        self.choices.clear();
        self.tree.clear();
        self.tree.resize(width + 1, EMPTY);
        for &lower in row {
            let first = self.choices.len();
            for link in &layers.above[lower] {
                if let Some(worth) = worth(link.to, lower) {
                    let before = self.best_left_of(places[link.to as usize] as usize);
                    self.choices.push(Choice { upper: link.to, lower, worth, before });
                }
            }
            for last in first..self.choices.len() {
                let Choice { upper, worth, before, .. } = self.choices[last];
                let matching = Matching { worth: before.worth + worth, last };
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
