//! Gives a profile's times to the kernels of a final module.

use std::collections::BTreeMap;

use crate::compilation::{Measurement, Stage};
use crate::lists::Arrange;
use crate::program::{FusionKind, Kind, Measured, ModuleTimes, NodeId, Profile, Program};

impl Measurement {
    pub(super) fn new(file: &str, profile: &Profile, times: &ModuleTimes, last: &Stage) -> Self {
        let mut measurement = Self {
            file: file.to_owned(),
            is_cpu: profile.is_cpu,
            devices: times.devices,
            command_buffers: times.command_buffers,
            others: profile.untagged,
            ..Self::default()
        };
        for other in profile.modules.iter().filter(|&other| !std::ptr::eq(other, times)) {
            measurement.others.add(other.total());
        }
        let mut kernels: BTreeMap<NodeId, Measured> = BTreeMap::new();
        for (node, time) in profile.join(times, last.program()) {
            match node.and_then(|node| last.kernel_for(node)) {
                Some(kernel) => kernels.entry(kernel).or_default().add(time),
                None if node.is_some_and(|it| is_command_buffer(last.program(), it)) => {
                    measurement.command_buffers.add(time)
                }
                None => measurement.unmatched.add(time),
            }
        }
        measurement.kernels = kernels.into_iter().collect();
        measurement.executions =
            executions(&measurement.kernels, last).unwrap_or(times.devices.max(1).into());
        measurement
    }
}

/// Up to JAX 0.6, a CUDA graph is a call in the final module.
fn is_command_buffer(program: &Program, node: NodeId) -> bool {
    program
        .calls(node)
        .iter()
        .any(|call| program.computation_name(call.computation).starts_with("command_buffer"))
}

/// How many runs of the program the kernels' events add up to.
///
/// A recording can start or stop in the middle of a run, and can lose events, so the middle one of the kernels that
/// tell is taken. Any other kernel can only have more events than launches, so failing those, the least is.
fn executions(kernels: &[(NodeId, Measured)], last: &Stage) -> Option<f64> {
    let (mut exact, mut known, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    for &(node, time) in kernels {
        let Some(runs) = last.runs(node).filter(|runs| runs.weight > 0 && time.events > 0) else { continue };
        let list = match runs.known() {
            Some(_) if makes_one_event(last, node) => &mut exact,
            Some(_) => &mut known,
            None => &mut unknown,
        };
        list.push(time.events as f64 / runs.weight as f64);
    }
    exact.arrange_by(f64::total_cmp);
    let least = |list: Vec<f64>| list.into_iter().min_by(f64::total_cmp);
    exact.get(exact.len() / 2).copied().or(least(known)).or(least(unknown))
}

/// Whether the kernel is one compiled function. A library launches what it likes, a sort takes several launches, and
/// the wait for an asynchronous op can be an event too.
fn makes_one_event(last: &Stage, node: NodeId) -> bool {
    let (program, timeline) = (last.program(), last.timeline());
    let is_asynchronous =
        timeline.caller(program.computation_of(node)).is_some_and(|it| program.opcode(it) == "async-start");
    matches!(program.kind(node), Kind::Fusion(kind) if kind != FusionKind::Custom)
        && !is_asynchronous
        && !timeline.ops(node, 0).contains_key("sort")
}
