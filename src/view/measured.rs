//! The kernels of a profile, to plot against what was expected of them.

use crate::analysis::kernels::Times;
use crate::compilation::{Compilation, Kernel};
use crate::program::NodeId;
use crate::report::{Cell, stage};
use crate::units::{bytes, micros};

/// What a kernel's time is held against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expectation {
    Estimate,
    /// Our least time, where XLA states no estimate.
    Bound,
    /// The bytes that it moves, if no kernel has either.
    Bytes,
}

/// The figures are for one launch, and positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeasuredKernel {
    pub node: NodeId,
    pub measured: f64,
    pub expected: f64,
    pub kind: Expectation,
}

/// The slowest first.
pub fn kernels(compilation: &Compilation) -> Vec<MeasuredKernel> {
    let of_kernel = |kernel: &Kernel| {
        let times = Times::of_launch(compilation, kernel);
        let estimate = times.estimated.map(|time| (time, Expectation::Estimate));
        let bytes = (kernel.traffic.moved() as f64, Expectation::Bytes);
        let (expected, kind) =
            estimate.or(times.least.map(|time| (time, Expectation::Bound))).unwrap_or(bytes);
        Some(MeasuredKernel { node: kernel.node, measured: times.measured?, expected, kind })
            .filter(|it| it.measured > 0.0 && expected > 0.0)
    };
    let mut all: Vec<_> = compilation.last().kernels().iter().filter_map(of_kernel).collect();
    if all.iter().any(|kernel| kernel.kind != Expectation::Bytes) {
        all.retain(|kernel| kernel.kind != Expectation::Bytes);
    }
    crate::lists::ranked(all, |kernel| kernel.measured)
}

impl MeasuredKernel {
    /// A title and lines of facts.
    pub fn tooltip(&self, compilation: &Compilation) -> Vec<String> {
        let last = compilation.last();
        let expected = match self.kind {
            Expectation::Estimate => format!("XLA estimated {}", micros(self.expected)),
            Expectation::Bound => format!("our least time is {}", Cell::Micros(self.expected)),
            Expectation::Bytes => format!("it moves {}", bytes(self.expected as u64)),
        };
        let facts = format!("Measured {}, and {expected}", micros(self.measured));
        vec![
            last.program().name_of(self.node).to_owned(),
            facts,
            stage::place(&compilation.place(compilation.end(), self.node)),
        ]
    }
}
