//! The sizes past which input is refused. `docs/files.md` states them for users.

/// Bytes of one file, after unpacking.
pub const FILE_BYTES: u64 = 8 << 30;
/// Bytes of one module's text, which is held in memory while it is parsed.
pub const MODULE_BYTES: usize = 1 << 30;
/// Entries of one archive.
pub const ARCHIVE_ENTRIES: usize = 1_000_000;
/// Depth of brackets, shapes, messages or regions inside one another.
pub const NESTING: usize = 64;
/// Members of one fusion. Repeated copying can double them at every step.
pub const FUSION_MEMBERS: u64 = 1_000_000;
/// Members of all fusions together, and likewise edges over the whole replay.
pub const REPLAY_ITEMS: u64 = 50_000_000;
