//! The sizes past which input is refused, or is not kept. `docs/files.md` states them for users.

/// Bytes of one file, after unpacking.
pub const FILE_BYTES: u64 = 8 << 30;
/// Bytes by which any stretch of a file may exceed its ratio. A zstd decoder can give 128 MiB at once.
pub const UNPACKED_FREELY: u64 = 256 << 20;
/// Bytes for each one of a gzip or zip file. Real dumps reach about 40, and padding 1,030.
pub const DEFLATE_RATIO: u64 = 300;
/// The same for zstd, which finds repeats much further back. Real dumps reach about 250, and padding 32,000.
pub const ZSTD_RATIO: u64 = 4000;
/// Steps of one dump.
pub const STEPS: usize = 10_000_000;
/// Bytes of one module's text or protobuf, or of a list of its thunks or buffers. Each is held in memory while
/// it is parsed.
pub const MODULE_BYTES: usize = 1 << 30;
/// Allocations, values, moments and live ranges in one list of buffers, or launches and names in one of thunks.
pub const LIST_ITEMS: usize = 2_000_000;
/// Ops of one MLIR text, and tokens of one op. Either takes far more memory than its text.
pub const MLIR_ITEMS: usize = 2_000_000;
/// Modules and fragments in one log or report.
pub const PASTED_MODULES: usize = 10_000;
/// Bytes before the code in a line.
pub const PREFIX_BYTES: usize = 1 << 10;
/// Texts of a drop that are all read to their end in search of a module, if no file starts with one.
pub const SEARCHED_TEXTS: usize = 16;
/// Entries of one archive.
pub const ARCHIVE_ENTRIES: usize = 1_000_000;
/// Depth of brackets, shapes, messages or regions inside one another.
pub const NESTING: usize = 64;
/// Members of one fusion. Repeated copying can double them at every step.
pub const FUSION_MEMBERS: u64 = 1_000_000;
/// Members of all fusions together.
pub const ALL_MEMBERS: u64 = 50_000_000;
/// Edges over the whole replay. Five times as many would not fit in a page's memory.
pub const REPLAY_EDGES: usize = 10_000_000;
/// Operands and users that the replay looks at. Only nodes with tens of thousands of them come near.
pub const REPLAY_LOOKS: u64 = 500_000_000;
/// Bytes of a profile that are kept while it is read: its names, its embedded modules and its distinct events.
pub const PROFILE_KEPT_BYTES: usize = 1 << 30;
/// Compilations that have events on one device of a profile.
pub const PROFILE_PROGRAMS: usize = 1 << 15;
/// Sums that are kept apart for one device of a profile. Each op of each compilation takes a few.
pub const PROFILE_SUMS: usize = 1 << 20;
/// Bytes of a constant's value. Longer ones may be weights, and are dropped.
pub const LITERAL_BYTES: usize = 96;
/// Bytes of a name in a module's protobuf or in a profile, where one byte can refer to it.
pub const NAME_BYTES: usize = 1 << 10;
/// Bytes of a source file's path.
pub const PATH_BYTES: usize = 1 << 10;
/// Nodes that look alike and are weighed against each other, which keeps the work near linear.
pub const LOOK_ALIKES: usize = 128;
/// Frames of a source stack, from the innermost.
pub const STACK_FRAMES: usize = 128;
/// Names of one op's scope that divide a model into parts, from the outermost.
pub const SCOPE_NAMES: usize = 16;
/// Levels of parts in one computation. Below them a part is only cut into pieces, which keeps the work near linear.
pub const PART_LEVELS: u32 = 32;
/// Matrix products, or sibling scopes, in one turn of a repeat.
pub const REPEAT_PERIOD: usize = 64;

/// The start of a name that many other texts each hold a copy of.
pub fn clipped(name: &str) -> &str {
    const LONGEST: usize = 200;
    &name[..name.floor_char_boundary(LONGEST)]
}
