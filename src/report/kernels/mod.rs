//! The kernels of the last stage as one table, the dearest first. `docs/kernels.md` explains it.

mod json;

pub use self::json::KernelsJson;
use super::{Block, Cell, Prose, Section, Table, stage};
use crate::analysis::kernels::{Times, dearest, measured_micros};
use crate::compilation::{Compilation, Kernel, Measurement};
use crate::program::{Launch, Measured};
use crate::units::{bytes, count, flops, micros, plural, rounded};

pub fn sections(compilation: &Compilation) -> Vec<Section> {
    let (last, mut rows) = (compilation.last(), Vec::new());
    for repeat in dearest(compilation) {
        let (kernel, times) = (repeat.finding, Times::of_launch(compilation, repeat.finding));
        let (all, measured) = (repeat.total(1), measured_micros(compilation, &repeat.nodes));
        let time = |each: Option<f64>| {
            each.map_or(Cell::Empty, |each| Cell::Micros(each * all.value as f64).marked(all.certainty))
        };
        let launch = compilation.launches.as_ref().and_then(|launches| launches.of(kernel.node).first());
        let moved = repeat.total(kernel.traffic.moved());
        let cells = [
            measured.map_or(Cell::Empty, Cell::Micros),
            time(times.least),
            time(times.estimated),
            Cell::total(moved),
            reached_rate(moved.value, measured).map_or(Cell::Empty, Cell::Rate),
            kernel
                .flops()
                .map_or(Cell::Empty, |each| Cell::Flops(repeat.total(each).value).marked(all.certainty)),
            Cell::text(launch.map_or(String::new(), |it| {
                grid(&it.launch) + if it.is_inferred { " (inferred)" } else { "" }
            })),
        ];
        rows.push(stage::row(compilation, &repeat, cells));
    }
    let title = format!("Kernels of {}", compilation.name());
    let columns = stage::columns(
        "Kernel",
        &["Measured", "Least time", "XLA's estimate", "Bytes", "Reached", "FLOPs", "Grid × block"],
    );
    let Some(table) = Table::block(&columns, rows) else {
        let text =
            if compilation.has_graph() { "It has no kernels." } else { "The dump's module is missing." };
        return vec![Section::paragraph(title, Prose::new(text))];
    };
    let (kernels, launches) = (plural(last.kernels().len(), "kernel"), stage::counted(last.launches()));
    let noun = if last.launches().value == 1 { "launch" } else { "launches" };
    let totals =
        Prose::new(format!("{kernels}, {launches} {noun} and {} moved", Cell::total(last.bytes_moved())));
    let mut blocks = vec![Block::Paragraph(
        totals.inferred().text(". ").then(stage::note(compilation)).text(bound(compilation)),
    )];
    blocks
        .extend(compilation.measurement.as_ref().map(|measurement| Block::Paragraph(coverage(measurement))));
    blocks.push(table);
    vec![Section::new(title, blocks)]
}

/// In bytes a second.
fn reached_rate(bytes: u64, micros: Option<f64>) -> Option<f64> {
    Some(bytes as f64 / micros.filter(|&time| time > 0.0)? * 1e6)
}

/// `4,096 × 128`, or with more dimensions `(8, 64) × 128`.
fn grid(launch: &Launch) -> String {
    let extent = |sizes: [u32; 3]| match sizes {
        [x, 1, 1] => count(x as usize),
        [x, y, 1] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    };
    format!("{}\u{a0}×\u{a0}{}", extent(launch.blocks), extent(launch.threads))
}

fn bound(compilation: &Compilation) -> String {
    let Some(device) = compilation.device().filter(|device| device.memory_bandwidth > 0) else {
        return String::new();
    };
    let compute = if device.matrix_rates.is_empty() { "" } else { ", or the FLOPs at its peak rate" };
    format!(
        " The least time is our own bound: the bytes at the GPU's {} GB/s{compute}.",
        rounded(device.memory_bandwidth as f64 / 1e9)
    )
}

/// What a profile covers, and how much of it found no kernel.
pub fn coverage(measurement: &Measurement) -> Prose {
    let time = |measured: Measured| measurement.micros_a_run(measured);
    let matched: f64 = measurement.kernels.iter().map(|&(_, measured)| time(measured)).sum();
    let lost = time(measurement.unmatched) + time(measurement.command_buffers);
    let runs = rounded(measurement.executions / f64::from(measurement.devices.max(1)));
    let device =
        if measurement.is_cpu { "the CPU".to_owned() } else { plural(measurement.devices as usize, "GPU") };
    let mut prose =
        Prose::new(format!("Measured: {} of kernels a run, as the mean of {runs} runs", micros(matched)))
            .inferred()
            .text(format!(" on {device}. "));
    prose = match lost > 0.0 {
        true => prose.text(format!(
            "{}% of this module's time, {} a run, found no kernel.",
            rounded(100.0 * lost / (lost + matched)),
            micros(lost)
        )),
        false => prose.text("All of this module's events found their kernel."),
    };
    if measurement.command_buffers.events > 0 {
        prose = prose
            .text(" Those events name only a CUDA graph. Profile again with ")
            .code("--xla_gpu_enable_command_buffer=")
            .text(" in XLA_FLAGS to time each kernel.");
    }
    match measurement.others.picoseconds {
        0 => prose,
        others => prose.text(format!(
            " The profile has {} more, of other modules and of events that name none.",
            micros(others as f64 / 1e6)
        )),
    }
}

/// What one launch of a kernel of the last stage costs, for the inspector.
pub(super) fn costs(compilation: &Compilation, kernel: &Kernel) -> Vec<(&'static str, Prose)> {
    let (times, mut fields) = (Times::of_launch(compilation, kernel), Vec::new());
    if let Some(measured) = times.measured {
        let rate = reached_rate(kernel.traffic.moved(), times.measured)
            .map(|rate| format!(", or {}", Cell::Rate(rate)))
            .unwrap_or_default();
        fields.push(("Measured", Prose::new(format!("{}{rate}", micros(measured)))));
    }
    if let Some(estimate) = crate::formats::estimate::estimate(compilation.last().program(), kernel.node) {
        let model = if estimate.model.is_empty() { "default cost model" } else { &estimate.model };
        fields.push(("XLA's estimate", Prose::new(format!("{}, by its {model}", micros(estimate.micros)))));
    }
    fields.extend(
        times.least.map(|least| ("Least time", Prose::new(format!("{}, by our own bound", micros(least))))),
    );
    for launch in compilation
        .launches
        .iter()
        .flat_map(|launches| launches.of(kernel.node).iter().map(|it| (&launches.strings, it)))
    {
        let prose = Prose::default()
            .code(&launch.0[launch.1.launch.function])
            .text(format!(" on {}", grid(&launch.1.launch)));
        fields.push(("Function", if launch.1.is_inferred { prose.inferred() } else { prose }));
    }
    fields
}

/// What one launch moves and computes, in any stage.
pub(super) fn work(kernel: &Kernel) -> Prose {
    let products = kernel.flops().map(|it| format!(", and does {}", flops(it))).unwrap_or_default();
    let text = format!(
        "Reads {} and writes {}{products}",
        bytes(kernel.traffic.read()),
        bytes(kernel.traffic.written)
    );
    Prose::new(text).inferred().text(".")
}
