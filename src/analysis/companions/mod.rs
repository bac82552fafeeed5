//! What the other files of a dump folder add: source positions, a check of the replay, and kernel names.

mod sources;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use sources::Sources;

use super::{Prose, Section};
use crate::program::{NodeId, Program};
use crate::replay::Timeline;

/// What has been joined to a timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Companions {
    /// The file of the module before the pass, whose origins the timeline now has.
    pub before: Option<String>,
    pub verification: Option<Verification>,
    kernels: Vec<KernelMatch>,
    source_lines: BTreeMap<String, BTreeMap<u32, String>>,
}

/// Our end state against XLA's module after the pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub differences: Vec<String>,
}

impl Verification {
    pub fn matches(&self) -> bool {
        self.differences.is_empty()
    }
}

/// A kernel of the final module, and the fusions that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelMatch {
    pub name: String,
    pub fusions: Vec<NodeId>,
    pub ambiguous: bool,
}

impl KernelMatch {
    pub fn prose(&self, timeline: &Timeline) -> Prose {
        Prose::new("Kernel ")
            .code(&self.name)
            .text(" comes from ")
            .nodes(timeline, &self.fusions, timeline.end(), 8)
            .inferred()
    }
}

impl Companions {
    pub(crate) fn join_module(&mut self, _: &mut Timeline, _: &str, _: &Program, _: bool) -> bool {
        false
    }

    pub(crate) fn has_like(&self, _: bool) -> bool {
        true
    }

    /// Keeps the lines of a source file that frames name. False if it has none of them.
    pub(crate) fn join_source(&mut self, sources: &Sources, path: &str, text: &str) -> bool {
        let lines = sources.lines(path, text);
        let has_any = !lines.is_empty();
        for (file, number, line) in lines {
            self.source_lines.entry(file).or_default().insert(number, line);
        }
        has_any
    }

    pub fn sections(&self, _: &Timeline) -> Vec<Section> {
        Vec::new()
    }

    /// The text of a frame's line, without its indentation.
    pub fn source_line(&self, file: &str, line: u32) -> Option<&str> {
        Some(self.source_lines.get(file)?.get(&line)?)
    }

    /// Drops the user's code, as before sharing a document.
    pub fn forget_source_text(&mut self) {
        self.source_lines.clear();
    }

    pub fn find_kernel(&self, name: &str) -> Option<KernelMatch> {
        self.kernels.iter().find(|kernel| kernel.name == name).cloned()
    }

    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|kernel| kernel.name.as_str())
    }

    pub fn kernels_of(&self, node: NodeId) -> Vec<&str> {
        self.kernels.iter().filter(|it| it.fusions.contains(&node)).map(|it| it.name.as_str()).collect()
    }
}
