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

use std::path::{Path, PathBuf};

use fusionscope::compilation::Compilation;
use fusionscope::program::NodeId;
use fusionscope::replay::Timeline;
use fusionscope::report::{Section, describe};
use serde_json::Value;

use crate::support::drops::unzipped;
use crate::support::scripted::node;
use crate::support::{self, lines_of};

/// What is said of a library call, with its backend config.
fn call_sections(timeline: &Timeline, node: NodeId) -> Vec<Section> {
    let mut sections = describe::node_sections(timeline, node);
    sections.extend(describe::config_section(&timeline.program, node));
    sections
}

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
    unzipped(&support::in_repository(&format!("{folder}/{name}.gz")))
}

fn own(name: &str) -> Timeline {
    one(own_bytes(name))
}

/// The modules in a file's content, or the message for it.
fn compilations(content: impl AsRef<[u8]>) -> Result<Vec<Compilation>, String> {
    Compilation::read("file", &mut content.as_ref()).map_err(|failure| failure.to_string())
}

fn open(content: impl AsRef<[u8]>) -> Result<Vec<Timeline>, String> {
    Ok(compilations(content)?.iter().map(|compilation| compilation.first().timeline().clone()).collect())
}

fn one(content: impl AsRef<[u8]>) -> Timeline {
    let [only] = open(content).unwrap().try_into().unwrap();
    only
}

fn operand_names(timeline: &Timeline, node: NodeId) -> Vec<&str> {
    timeline.program.operands(node).iter().map(|&operand| timeline.program.name_of(operand)).collect()
}

/// Sections as lines, each after its title.
fn lines(sections: &[Section]) -> Vec<String> {
    sections.iter().flat_map(|section| [vec![section.title.clone()], lines_of(section)].concat()).collect()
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
