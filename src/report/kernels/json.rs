//! The kernels for scripts. `docs/kernels.md` lists the fields.

use serde::Serialize;

use crate::analysis::kernels::{Times, cost};
use crate::analysis::verdict::{Outcome, Verdict};
use crate::compilation::{Compilation, Kernel};
use crate::lists::ranked;
use crate::program::{Certainty, Measured};
use crate::report::json::{Heading, Micros, PlaceJson};
use crate::report::memory::MemoryJson;

#[derive(Serialize)]
pub struct KernelsJson<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    launches: u64,
    bytes: u64,
    weighs_unknown_runs: bool,
    memory: Option<MemoryJson>,
    profile: Option<ProfileJson>,
    kernels: Vec<KernelJson<'a>>,
}

#[derive(Serialize)]
struct ProfileJson {
    devices: u32,
    executions: f64,
    unmatched_us: f64,
    command_buffer_us: f64,
    other_us: f64,
}

#[derive(Serialize)]
struct KernelJson<'a> {
    name: &'a str,
    runs: Option<u64>,
    from: Vec<&'a str>,
    origin: &'static str,
    bytes_read: u64,
    bytes_written: u64,
    flops: Option<u64>,
    least_us: Option<Micros>,
    estimated_us: Option<Micros>,
    measured_us: Option<f64>,
    events: Option<u64>,
    computation: &'a str,
    opcode: &'a str,
    shape: &'a str,
    #[serde(flatten)]
    place: PlaceJson,
    function: Option<&'a str>,
    grid: Option<[u32; 3]>,
    block: Option<[u32; 3]>,
}

fn micros(measured: Measured) -> f64 {
    measured.picoseconds as f64 / 1e6
}

impl<'a> KernelsJson<'a> {
    pub fn of(compilation: &'a Compilation) -> Self {
        let (last, launches) = (compilation.last(), compilation.last().launches());
        let kernels = ranked(last.kernels().iter().collect(), |kernel| cost(compilation, kernel));
        Self {
            heading: Heading::of(compilation),
            launches: launches.value,
            bytes: last.bytes_moved().value,
            weighs_unknown_runs: launches.certainty == Certainty::Unknown,
            memory: compilation.allocated.as_deref().map(MemoryJson::of),
            profile: compilation.measurement.as_ref().map(|it| ProfileJson {
                devices: it.devices,
                executions: it.executions,
                unmatched_us: micros(it.unmatched),
                command_buffer_us: micros(it.command_buffers),
                other_us: micros(it.others),
            }),
            kernels: kernels.into_iter().map(|kernel| KernelJson::of(compilation, kernel)).collect(),
        }
    }
}

impl<'a> KernelJson<'a> {
    fn of(compilation: &'a Compilation, kernel: &Kernel) -> Self {
        let (last, after, node) = (compilation.last(), compilation.after_pass(), kernel.node);
        let (timeline, program, end) = (last.timeline(), last.program(), last.timeline().end());
        let mut sources = if last.id() == after.id() {
            vec![node]
        } else {
            compilation.follow_all(node, last.id(), after.id())
        };
        sources.retain(|&source| compilation.has_pass() && after.is_kernel(source, after.timeline().end()));
        let origin = match sources
            .is_empty()
            .then(|| Verdict::of_node(compilation, compilation.end(), node).outcome)
        {
            None => "traced",
            Some(Outcome::AddedCopy | Outcome::New) => "new",
            Some(_) => "unknown",
        };
        let launch = compilation
            .launches
            .as_ref()
            .and_then(|launches| Some((&launches.strings, launches.of(node).first()?.launch)));
        // With a profile, a kernel that has no events took no time in it.
        let measured =
            compilation.measurement.as_ref().map(|measurement| measurement.of(node).unwrap_or_default());
        let times = Times::of_launch(compilation, kernel);
        Self {
            name: timeline.name(node, end),
            runs: kernel.runs.known(),
            from: sources
                .into_iter()
                .map(|source| after.timeline().name(source, after.timeline().end()))
                .collect(),
            origin,
            bytes_read: kernel.traffic.read(),
            bytes_written: kernel.traffic.written,
            flops: kernel.flops(),
            least_us: times.least.map(Micros),
            estimated_us: times.estimated.map(Micros),
            measured_us: measured.map(micros),
            events: measured.map(|measured| measured.events),
            computation: program.computation_name(program.computation_of(node)),
            opcode: timeline.operation(node, end),
            shape: program.shape_text(node),
            place: PlaceJson::of(&compilation.place(compilation.end(), node)),
            function: launch.map(|(strings, launch)| &strings[launch.function]),
            grid: launch.map(|(_, launch)| launch.blocks),
            block: launch.map(|(_, launch)| launch.threads),
        }
    }
}
