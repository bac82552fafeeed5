//! The two curves behind the scrubber.

use crate::compilation::Focused;
use crate::replay::{NEVER, Replay, Time};

/// How many pieces each curve has.
pub const SAMPLES: usize = 400;

#[derive(Debug, PartialEq)]
pub struct Curves {
    /// At even spaces from the first step to the last, in all computations that have steps.
    pub nodes_left: Vec<f64>,
    /// Likewise the sum of XLA's estimates for the rounds so far, in µs for one run of the program.
    pub time_saved: Vec<f64>,
    /// Both, after each step.
    exact: Vec<(i32, f64)>,
}

impl Curves {
    /// With a focus they count only its nodes and rounds, and its rounds are evenly spaced.
    pub fn of(replay: &Replay, focused: Option<&Focused>) -> Self {
        let end = replay.end() as usize;
        let mut exact = vec![(0, 0.0); end + 1];
        let mut is_counted = vec![false; replay.program.computations.len()];
        let first_visits = replay
            .visits
            .iter()
            .filter(|it| !std::mem::replace(&mut is_counted[usize::from(it.computation)], true));
        for node in first_visits
            .flat_map(|visit| replay.nodes(visit.computation, 0))
            .filter(|&node| focused.is_none_or(|it| it.has(node)))
        {
            exact[0].0 += 1;
            if replay.gone_at(node) != NEVER {
                exact[replay.gone_at(node) as usize].0 -= 1;
            }
        }
        let runs = replay.program.runs();
        for round in
            replay.rounds.iter().filter(|round| focused.is_none_or(|it| it.has_step(replay, round.end)))
        {
            let weight = runs[replay.program.computation_of(round.producer)].map_or(1, |runs| runs.weight);
            let priority = replay.round_price(round).map(|price| price.priority());
            exact[round.fused as usize].1 +=
                priority.filter(|priority| priority.is_finite()).unwrap_or(0.0) * weight as f64;
        }
        for step in 1..=end {
            exact[step] = (exact[step].0 + exact[step - 1].0, exact[step].1 + exact[step - 1].1);
        }
        let part_of = |whole: usize, sample: usize| (sample as u64 * whole as u64 / SAMPLES as u64) as usize;
        let step = |sample| {
            focused.map_or(part_of(end, sample), |it| it.stops[part_of(it.stops.len() - 1, sample)] as usize)
        };
        let samples = (0..=SAMPLES).map(|sample| exact[step(sample)]);
        let (nodes_left, time_saved) = samples.map(|(nodes, saved)| (f64::from(nodes), saved)).unzip();
        Self { nodes_left, time_saved, exact }
    }

    /// The nodes left and the time saved after a step.
    pub fn at(&self, step: Time) -> (usize, f64) {
        self.exact.get(step as usize).map_or((0, 0.0), |&(nodes, saved)| (nodes as usize, saved))
    }
}
