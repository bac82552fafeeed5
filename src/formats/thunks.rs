//! `thunk_sequence.txt` and its `thunk_metadata`: the functions that a compiled module launches.
//!
//! A launch's line holds one of these, for JAX 0.8 and older, for 0.10 and for 0.12. Only 0.10 needs the metadata.
//!
//! ```text
//! kernel = NAME, launch dimensions = blocks: {8, 1, 1}, threads/block: {32, 1, 1}
//! NAME grid: [8, 1, 1] threads: [32, 1, 1]
//! kernel=NAME, profile_annotation=INSTRUCTION, launch dimensions=blocks: {8, 1, 1}, threads/block: {32, 1, 1}
//! ```

use std::io::Read;

use prost::Message;

use super::lines::{self, between};
use super::proto::messages::xla::thunks::{ThunkMetadata, ThunkMetadataList};
use super::proto::tables;
use super::{Error, Position, Result, RuntimeKind, proto_text, wire};
use crate::program::{Launch, Strings, Thunks};

const TEXT_METADATA: &[u8] = b"thunk_metadata {";

/// Whether a file that starts like this is a thunk sequence, or the metadata of one as text or binary.
pub fn starts(head: &[u8]) -> bool {
    kind(head).is_some()
}

pub(super) fn kind(head: &[u8]) -> Option<RuntimeKind> {
    if head.starts_with(TEXT_METADATA) || starts_binary_metadata(head) {
        return Some(RuntimeKind::ThunkNames);
    }
    let start = String::from_utf8_lossy(&head[..head.len().min(80)]);
    let (_, rest) = thunk(&start)?;
    rest.trim_start_matches(' ').starts_with(['\t', '[']).then_some(RuntimeKind::Thunks)
}

fn starts_binary_metadata(mut head: &[u8]) -> bool {
    let Some((1, wire::Value::Delimited(first))) = wire::field(&mut head) else { return false };
    ThunkMetadata::decode(first).is_ok_and(|it| is_kind(&it.thunk_kind) && it.thunk_info.is_some())
}

/// Reads any of the files. [`Thunks::combine`] puts them together.
pub fn read(source: &mut dyn Read) -> Result<Thunks> {
    let bytes = lines::whole(source)?;
    let mut thunks = Thunks::default();
    let mut add = |metadata: ThunkMetadata| {
        if let Some(info) = metadata.thunk_info.filter(|info| info.thunk_id != 0) {
            thunks.names.push((info.thunk_id, thunks.strings.intern(&info.profile_annotation)));
        }
        lines::check_count(thunks.names.len())
    };
    if bytes.starts_with(TEXT_METADATA) {
        proto_text::Reader::new(&mut &bytes[..]).document(&tables::ThunkMetadataList, |reader, _| {
            reader.decode(&tables::ThunkMetadata).and_then(&mut add)
        })?;
    } else if starts_binary_metadata(&bytes) {
        let damaged =
            |error: prost::DecodeError| Error::Syntax { at: Position::Byte(0), problem: error.to_string() };
        lines::check_count(wire::delimited(&bytes).count())?;
        for metadata in ThunkMetadataList::decode(&bytes[..]).map_err(damaged)?.thunk_metadata {
            add(metadata)?;
        }
    } else {
        return sequence(&bytes);
    }
    Ok(thunks)
}

fn sequence(bytes: &[u8]) -> Result<Thunks> {
    let mut thunks = Thunks::default();
    let is_complete = |line: &str| {
        let has_threads =
            between(line, "threads/block: {", "}").or(between(line, " threads: [", "]")).is_some();
        has_threads || line.contains("| sink") && !line.contains("Kernel")
    };
    lines::each(bytes, is_complete, |line| {
        if let Some((number, rest)) = thunk(line)
            && (rest.contains("launch dimensions") || rest.contains(" grid: ["))
        {
            let launch = launch(number, rest, &mut thunks.strings);
            thunks.launches.push(launch.ok_or("expected a function's name, its blocks and its threads")?);
        }
        Ok(thunks.launches.len())
    })?;
    Ok(thunks)
}

/// For a line that starts like `007: kCopy` or `kCopy`, the number and what follows the kind.
fn thunk(line: &str) -> Option<(Option<u32>, &str)> {
    let line = line.trim_start_matches(' ');
    let numbered = line.split_once(": ").and_then(|(number, rest)| Some((number.parse().ok()?, rest)));
    let (number, kind) = numbered.map_or((None, line), |(number, rest)| (Some(number), rest));
    is_kind(kind).then(|| (number, kind.trim_start_matches(|c: char| c.is_ascii_alphanumeric())))
}

fn is_kind(text: &str) -> bool {
    matches!(text.as_bytes(), [b'k', b'A'..=b'Z', ..])
}

fn launch(thunk: Option<u32>, text: &str, strings: &mut Strings) -> Option<Launch> {
    let (function, blocks, threads) = match text.split_once(" grid: [") {
        Some((before, _)) => (
            before.split_whitespace().next_back()?,
            between(text, " grid: [", "]")?,
            between(text, " threads: [", "]")?,
        ),
        None => (
            between(text, "kernel=", ",").or_else(|| between(text, "kernel = ", ","))?,
            between(text, "blocks: {", "}")?,
            between(text, "threads/block: {", "}")?,
        ),
    };
    Some(Launch {
        thunk,
        instruction: strings.intern(between(text, "profile_annotation=", ",").unwrap_or_default()),
        function: strings.intern(function),
        blocks: lines::numbers(blocks)?.try_into().ok()?,
        threads: lines::numbers(threads)?.try_into().ok()?,
    })
}
