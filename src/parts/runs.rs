//! Stretches of a sequence in which the same few items come again and again.

use crate::limits;
use crate::lists::ranked;

#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub start: usize,
    pub end: usize,
    pub period: usize,
}

impl Run {
    /// How many whole turns it makes, which is at least two.
    pub fn turns(self) -> usize {
        (self.end - self.start) / self.period
    }
}

/// Runs that don't overlap, in order. Where two do, the one with more items beyond its first turn is kept whole.
pub fn runs(labels: &[u64], is_wanted: &dyn Fn(Run) -> bool) -> Vec<Run> {
    let mut found = Vec::new();
    for period in 1..=limits::REPEAT_PERIOD.min(labels.len() / 2) {
        let mut start = 0;
        for end in period..=labels.len() {
            if labels.get(end) != Some(&labels[end - period]) {
                if end - start >= 2 * period {
                    found.push(Run { start, end, period });
                }
                start = end + 1 - period;
            }
        }
    }
    let (mut is_taken, mut kept) = (vec![false; labels.len()], Vec::new());
    for Run { start, end, period } in ranked(found, |run| (run.end - run.start - run.period) as f64) {
        let start = (start..end).find(|&item| !is_taken[item]).unwrap_or(end);
        let end = (start..end).find(|&item| is_taken[item]).unwrap_or(end);
        let run = Run { start, end, period };
        if run.turns() >= 2 && is_wanted(run) {
            is_taken[start..end].fill(true);
            kept.push(run);
        }
    }
    ranked(kept, |run| -(run.start as f64))
}
