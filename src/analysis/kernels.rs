//! What each kernel of the last stage costs in one run of the program.

use super::repeats::{Repeat, Repeats};
use crate::compilation::{Compilation, Kernel};
use crate::formats::estimate::estimate;
use crate::program::NodeId;

/// Times in µs, each if the files give it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Times {
    /// Our bound, from the GPU's peak rates.
    pub least: Option<f64>,
    pub estimated: Option<f64>,
    pub measured: Option<f64>,
}

impl Times {
    /// For one launch. A kernel whose runs aren't known is taken to make one event a launch.
    pub fn of_launch(compilation: &Compilation, kernel: &Kernel) -> Self {
        let program = compilation.last().program();
        let measured = compilation.measurement.as_ref().and_then(|measurement| {
            let events = measurement.of(kernel.node)?;
            let launches =
                kernel.runs.known().map_or(events.events as f64 / measurement.executions, |runs| runs as f64);
            (launches > 0.0).then(|| measurement.micros_a_run(events) / launches)
        });
        Self {
            least: compilation.device().and_then(|device| kernel.least_micros(program, device)),
            estimated: estimate(program, kernel.node).map(|estimate| estimate.micros),
            measured,
        }
    }
}

/// The time that some kernels were measured to take in one run of the program, in µs.
pub fn measured_micros(compilation: &Compilation, kernels: &[NodeId]) -> Option<f64> {
    let measurement = compilation.measurement.as_ref()?;
    kernels
        .iter()
        .filter_map(|&kernel| Some(measurement.micros_a_run(measurement.of(kernel)?)))
        .reduce(|a, b| a + b)
}

/// The best measure of a kernel's cost in one run that the files allow: measured time, our least time, or bytes.
pub fn cost(compilation: &Compilation, kernel: &Kernel) -> f64 {
    if compilation.measurement.is_some() {
        return measured_micros(compilation, &[kernel.node]).unwrap_or(0.0);
    }
    let least =
        compilation.device().and_then(|device| kernel.least_micros(compilation.last().program(), device));
    least.unwrap_or(kernel.traffic.moved() as f64) * kernel.runs.weight as f64
}

/// The kernels with their repeats folded, the dearest first.
pub fn dearest(compilation: &Compilation) -> Vec<Repeat<&Kernel>> {
    dearest_of(compilation, &|_| true)
}

pub fn dearest_of<'a>(
    compilation: &'a Compilation,
    is_wanted: &dyn Fn(NodeId) -> bool,
) -> Vec<Repeat<&'a Kernel>> {
    let (mut repeats, mut costs) =
        (Repeats::new(compilation, compilation.end()), foldhash::HashMap::default());
    for kernel in compilation.last().kernels().iter().filter(|kernel| is_wanted(kernel.node)) {
        costs.insert(kernel.node, cost(compilation, kernel));
        repeats.add(kernel.node, (kernel.traffic.moved(), kernel.flops()), kernel);
    }
    repeats.ranked(|repeat| repeat.nodes.iter().map(|node| costs[node]).sum())
}
