//! What the other files of a dump folder add: source positions, a check of the replay, and kernel names.

mod kernels;
mod lineage;
mod members;
mod origins;
mod report;
mod sources;
mod verify;

use std::collections::BTreeMap;

use foldhash::HashMap;
pub use kernels::KernelMatch;
pub(crate) use lineage::{is_descendant, without_number};
use serde::{Deserialize, Serialize};
pub(crate) use sources::Sources;

use crate::input::names::{self, Moment};
use crate::program::{CompId, Kind, NodeId, Program, SourceText};
use crate::replay::{Stage, Timeline};

/// How many look-alikes are weighed against each other, which keeps the work near linear.
const MOST_ALTERNATIVES: usize = 128;

/// What has been joined to a timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Companions {
    /// The file of the module before the pass, whose origins the timeline now has.
    pub before: Option<String>,
    pub verification: Option<Verification>,
    /// The file of the final module.
    pub last: Option<String>,
    kernels: Vec<KernelMatch>,
    /// By a frame's path and line.
    source_lines: BTreeMap<String, BTreeMap<u32, SourceText>>,
}

/// Our end state against XLA's module after the pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub file: String,
    /// A sentence for each.
    pub differences: Vec<String>,
}

impl Verification {
    pub fn matches(&self) -> bool {
        self.differences.is_empty()
    }
}

/// A module that may be a companion.
pub(crate) struct Candidate<'a> {
    pub file: &'a str,
    pub module: Timeline,
    pub is_scheduled: bool,
}

impl Companions {
    /// Joins each candidate in the role that its content gives it, and leaves in the list those that have none.
    ///
    /// A replay that stops short of XLA's last step has no end state to relate to later modules.
    pub(crate) fn join_modules(
        &mut self,
        timeline: &mut Timeline,
        candidates: &mut Vec<Candidate>,
        has_all_steps: bool,
    ) {
        let is_replayed = timeline.stage == Stage::Replayed;
        let mut unchanged = Vec::new();
        for candidate in std::mem::take(candidates) {
            match origins::align(&timeline.program, &candidate.module.program) {
                None => candidates.push(candidate),
                Some(pairs) if is_replayed && self.before.is_none() => {
                    origins::copy(&mut timeline.program, &candidate.module.program, &pairs);
                    self.before = Some(candidate.file.to_owned());
                }
                Some(_) if self.before.as_deref() == Some(candidate.file) => {}
                // A pass that changes nothing leaves the same module after it.
                Some(_) => unchanged.push(candidate),
            }
        }
        if !has_all_steps {
            return;
        }
        let mut is_verified = false;
        for candidate in unchanged.iter().filter(|it| is_replayed && !it.is_scheduled) {
            is_verified = is_verified || self.verify(timeline, candidate);
        }
        candidates.retain(|candidate| {
            if !is_descendant(&timeline.program, &candidate.module.program) {
                return true;
            }
            if candidate.is_scheduled {
                self.kernels = kernels::trace(timeline, &candidate.module);
                self.last = Some(candidate.file.to_owned());
                return false;
            }
            let is_settled = is_verified && self.verification.as_ref().is_some_and(Verification::matches);
            let is_joined = is_replayed && !is_settled && self.verify(timeline, candidate);
            is_verified |= is_joined;
            !is_joined
        });
    }

    /// Compares the end state with a module, unless that is from before the pass.
    fn verify(&mut self, timeline: &mut Timeline, Candidate { file, module, .. }: &Candidate) -> bool {
        let comparison = verify::compare(timeline, module);
        // A pass that fuses nothing leaves no mark, so there the name has to decide.
        let is_after = comparison.has_logged_fusion || names::moment(file) == Moment::AfterFusion;
        if !is_after && !comparison.differences.is_empty() {
            return false;
        }
        for (ours, theirs) in comparison.agreed {
            if let Kind::Fusion(kind) = module.program.instructions[theirs].kind {
                timeline.confirm(ours, module.program.name_of(theirs), kind);
            }
        }
        self.verification =
            Some(Verification { file: (*file).to_owned(), differences: comparison.differences });
        true
    }

    /// Keeps the lines of a source file that frames name. False if it has none of them.
    pub(crate) fn join_source(&mut self, sources: &Sources, path: &str, text: &str) -> bool {
        let lines = sources.lines(path, text);
        let has_any = !lines.is_empty();
        for (file, number, line) in lines {
            self.source_lines.entry(file).or_default().insert(number, SourceText(line));
        }
        has_any
    }

    /// The text of a frame's line, without its indentation. An export without consent has emptied it.
    pub fn source_line(&self, file: &str, line: u32) -> Option<&str> {
        let SourceText(text) = self.source_lines.get(file)?.get(&line)?;
        (!text.is_empty()).then_some(text)
    }

    /// The kernel with this name, as the final module or a profiler spells it.
    pub fn find_kernel(&self, name: &str) -> Option<KernelMatch> {
        let is_spelled_alike = |it: &&KernelMatch| kernels::profiler_spelling(&it.name).eq(name.bytes());
        let exact = self.kernels.iter().filter(|it| it.name == name && !is_spelled_alike(it));
        let mut found = exact.chain(self.kernels.iter().filter(is_spelled_alike));
        let mut first = found.next()?.clone();
        for other in found {
            first.fusions.extend(&other.fusions);
            first.ambiguous = true;
        }
        Some(first)
    }

    /// The final module's kernels, as it spells them.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|kernel| kernel.name.as_str())
    }

    /// The kernels that a node of the end state is inferred to have become.
    pub fn kernels_of(&self, node: NodeId) -> Vec<&str> {
        self.kernels.iter().filter(|it| it.fusions.contains(&node)).map(|it| it.name.as_str()).collect()
    }
}

fn computations_by_name(program: &Program) -> HashMap<&str, CompId> {
    program
        .computations
        .keys()
        .map(|computation| (program.computation_name(computation), computation))
        .collect()
}

/// The dump can print `dynamic-slice-start` where the module's own file has `async-start`.
fn is_same_opcode(dumped: &str, printed: &str) -> bool {
    dumped == printed || printed.strip_prefix("async").is_some_and(|ending| dumped.ends_with(ending))
}
