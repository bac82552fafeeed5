//! What XLA allocates, and what is live at one moment. `docs/kernels.md` explains it.

use serde::Serialize;

use super::{Block, Cell, Prose, Section, Table, stage};
use crate::analysis::memory::{Purpose, live_at};
use crate::compilation::{Allocated, Compilation};
use crate::program::{Allocation, AllocationKind};
use crate::units::{bytes, count, rounded};

const KINDS: [(AllocationKind, &str); 6] = [
    (AllocationKind::Parameter, "Arguments"),
    (AllocationKind::Donated, "Donated arguments, which results reuse"),
    (AllocationKind::Result, "Results"),
    (AllocationKind::Temporary, "Temporaries"),
    (AllocationKind::Constant, "Constants"),
    (AllocationKind::ThreadLocal, "Thread-local"),
];

fn bytes_where(allocated: &Allocated, is_counted: impl Fn(&Allocation) -> bool) -> u64 {
    allocated
        .memory
        .allocations
        .iter()
        .filter(|it| is_counted(it))
        .fold(0, |sum, it| sum.saturating_add(it.bytes))
}

/// What XLA allocates, by kind, or else which files would show that.
pub fn allocations(compilation: &Compilation) -> Section {
    let Some(allocated) = compilation.allocated.as_deref() else {
        let files = if compilation.final_stage().is_some() { "" } else { ", with the final module" };
        let text = Prose::new("XLA's buffer files are not among the files. Add ")
            .code("…_after_optimizations-buffer-assignment.txt");
        return Section::paragraph(
            "Memory",
            text.text(" and ")
                .code("…-live-range.txt")
                .text(format!("{files}, or open the whole dump folder.")),
        );
    };
    let on_host = bytes_where(allocated, Allocation::is_on_host);
    let on_device = allocated.on_device();
    let mut text = format!("XLA allocates {} on the device", bytes(on_device));
    if let Some(device) = compilation.device().filter(|device| device.memory_bytes > 0) {
        text += &format!(
            ", or {}% of its {}",
            rounded(100.0 * on_device as f64 / device.memory_bytes as f64),
            bytes(device.memory_bytes)
        );
    }
    if on_host > 0 {
        text += &format!(", and {} on the host", bytes(on_host));
    }
    let mut prose = Prose::new(text + ".");
    if let Some((_, peak)) = allocated.peak_on_device() {
        prose = prose
            .text(format!(" At most {} of the device's memory is in use at once", bytes(peak)))
            .inferred()
            .text(".");
    }
    let sizes = KINDS
        .map(|(kind, label)| (label, bytes_where(allocated, |it| it.kind() == kind && !it.is_on_host())));
    let fields =
        sizes.into_iter().filter(|size| size.1 > 0).map(|(label, size)| (label, Prose::new(bytes(size))));
    Section::new(
        format!("Memory of {}", compilation.name()),
        vec![Block::Paragraph(prose), Block::fields(fields)],
    )
}

/// The instruction that runs at a moment, as a link.
pub fn moment_name(compilation: &Compilation, moment: u32) -> Prose {
    let name =
        compilation.allocated.as_ref().and_then(|it| Some((it, *it.memory.sequence.get(moment as usize)?)));
    match name.map(|(allocated, name)| (allocated.nodes[name.index()], &allocated.memory.strings[name])) {
        Some((Some(node), _)) => Prose::default().node(compilation.last().timeline(), node, 0),
        Some((None, name)) => Prose::default().code(name),
        None => Prose::new("the end"),
    }
}

/// The buffers that are live on the device at a moment, or else at the peak.
pub fn live(compilation: &Compilation, moment: Option<u32>) -> Option<Section> {
    let allocated = compilation.allocated.as_deref()?;
    let (peak, last) = (allocated.peak_on_device()?.0, allocated.live_on_device.len() as u32 - 1);
    let (moment, mut rows) = (moment.unwrap_or(peak).min(last), Vec::new());
    for repeat in live_at(compilation, moment) {
        let why = match repeat.finding.purpose {
            Purpose::Argument { is_donated: true } => Cell::text("a donated argument".into()),
            Purpose::Argument { is_donated: false } => Cell::text("an argument".into()),
            Purpose::Constant => Cell::text("a constant".into()),
            Purpose::Tuple => Cell::text("a tuple's pointers".into()),
            Purpose::State => Cell::text("a loop or a branch carries it".into()),
            Purpose::Computed(verdict) => verdict.cell(),
        };
        let until = repeat
            .finding
            .buffer
            .live
            .map_or(Cell::Empty, |live| Cell::Text(moment_name(compilation, live.last)));
        let mut row = stage::row(
            compilation,
            &repeat,
            [Cell::bytes(repeat.finding.bytes.saturating_mul(repeat.nodes.len() as u64)), why, until],
        );
        // Its kernel may have other outputs.
        let (last, shape) = (compilation.last(), repeat.finding.shape);
        let name = Prose::default().node(last.timeline(), repeat.nodes[0], repeat.cursor.step);
        row[1] = Cell::Text(name.text(" ").code(last.program().shape_label(shape)));
        // A buffer takes its room once, however often it is written.
        row[3] = Cell::Empty;
        rows.push(row);
    }
    let place = format!(
        "{} is live at instruction {} of {}, ",
        bytes(allocated.live_on_device[moment as usize]),
        count(moment as usize + 1),
        count(last as usize + 1)
    );
    let mut note = Prose::new(place).then(moment_name(compilation, moment)).text(if moment == peak {
        ", which is the peak"
    } else {
        ""
    });
    note = if allocated.memory.is_liveness_inferred { note.inferred() } else { note }
        .text(". A row totals its repeats.");
    let table = Table::block(&stage::columns("Buffer", &["Bytes", "Why it exists", "Needed until"]), rows);
    Some(Section::new("Live buffers", [Block::Paragraph(note)].into_iter().chain(table).collect()))
}

#[derive(Serialize)]
pub struct MemoryJson {
    allocated_bytes: u64,
    peak_bytes: Option<u64>,
    host_bytes: u64,
    device_peak_bytes: Option<u64>,
    parameter_bytes: u64,
    donated_bytes: u64,
    result_bytes: u64,
    temporary_bytes: u64,
    constant_bytes: u64,
    thread_local_bytes: u64,
}

impl MemoryJson {
    pub fn of(allocated: &Allocated) -> Self {
        let [
            parameter_bytes,
            donated_bytes,
            result_bytes,
            temporary_bytes,
            constant_bytes,
            thread_local_bytes,
        ] = KINDS.map(|(kind, _)| allocated.memory.bytes_of(kind));
        Self {
            allocated_bytes: allocated.memory.allocated_bytes(),
            peak_bytes: allocated.peak.map(|peak| peak.bytes),
            host_bytes: bytes_where(allocated, Allocation::is_on_host),
            device_peak_bytes: allocated.peak_on_device().map(|(_, bytes)| bytes),
            parameter_bytes,
            donated_bytes,
            result_bytes,
            temporary_bytes,
            constant_bytes,
            thread_local_bytes,
        }
    }
}
