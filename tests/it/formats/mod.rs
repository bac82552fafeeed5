//! The importers other than the dump's, and what `describe` says about their programs.

mod collectives;
mod cpu;
mod damage;
mod mlir;
mod mlir_corpus;
mod norm;
mod passes;
mod samples;
mod ttnn;

use crate::support;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::support::scripted::node;
use fusionscope::analysis::{Block, Section};
use fusionscope::document::Document;
use fusionscope::program::NodeId;
use fusionscope::replay::Timeline;
use serde_json::Value;

/// A folder or file among the shared samples.
fn samples(path: &str) -> PathBuf {
    support::shared().join("formats").join(path)
}

/// The shared samples in a folder whose names end like this.
fn samples_ending(folder: &str, end: &str) -> Vec<PathBuf> {
    let mut paths = support::entries(&samples(folder));
    paths.retain(|path| path.to_string_lossy().ends_with(end));
    assert!(!paths.is_empty(), "{folder} has no {end}");
    paths
}

/// The unpacked bytes of a sample in the repository: an example such as `cpu/after.hlo`, or a bare name.
fn own_bytes(name: &str) -> Vec<u8> {
    let folder = if name.contains('/') { "static/examples" } else { "tests/it/formats/samples" };
    let file = fs::File::open(support::in_repository(&format!("{folder}/{name}.gz"))).unwrap();
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

fn own(name: &str) -> Timeline {
    one(own_bytes(name))
}

/// The modules in a file's content, or the message for it.
fn open(content: impl AsRef<[u8]>) -> Result<Vec<Timeline>, String> {
    let documents = Document::read("file", &mut content.as_ref()).map_err(|failure| failure.to_string())?;
    Ok(documents.into_iter().map(|document| document.timeline).collect())
}

fn one(content: impl AsRef<[u8]>) -> Timeline {
    let [only] = open(content).unwrap().try_into().unwrap();
    only
}

fn operand_names(timeline: &Timeline, node: NodeId) -> Vec<&str> {
    timeline.program.operands(node).iter().map(|&operand| timeline.program.name_of(operand)).collect()
}

/// Sections as lines: titles, paragraphs, `label: value`, and rows with ` | ` between their cells.
fn lines(sections: &[Section]) -> Vec<String> {
    let mut lines = Vec::new();
    for section in sections {
        lines.push(section.title.clone());
        for block in &section.blocks {
            match block {
                Block::Paragraph(prose) => lines.push(prose.to_string()),
                Block::Code(text) => lines.push(text.clone()),
                Block::List(items) => lines.extend(items.iter().map(ToString::to_string)),
                Block::Fields(fields) => {
                    lines.extend(fields.iter().map(|(label, value)| format!("{label}: {value}")))
                }
                Block::Table(table) => lines.extend(
                    table
                        .rows
                        .iter()
                        .map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ")),
                ),
            }
        }
    }
    lines
}

#[track_caller]
fn assert_shows(sections: &[Section], wanted: &[&str]) {
    let lines = lines(sections);
    for line in wanted {
        assert!(lines.iter().any(|shown| shown == line), "`{line}` is not in {lines:#?}");
    }
}

/// The `expected.json` beside a sample whose name is that of the file without `end`.
fn expected(sample: &Path, end: &str) -> Value {
    support::json(Path::new(&format!(
        "{}.expected.json",
        sample.to_string_lossy().strip_suffix(end).unwrap()
    )))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap()
}
