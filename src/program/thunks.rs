//! The launches of compiled functions that XLA lists, and the instructions that they belong to.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use serde::{Deserialize, Serialize};

use super::names::function_name;
use super::{CompId, NodeId, Program, Strings, Sym};
use crate::lists::Arrange;

/// What one or more of a module's thunk files say. Copies, collectives and library calls are not listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thunks {
    pub strings: Strings,
    /// In the order of the file. A launch inside a loop is listed once.
    pub launches: Vec<Launch>,
    /// From the metadata file: a thunk's number, and the name of its instruction.
    pub names: Vec<(u32, Sym)>,
}

/// One launch of a function that XLA compiled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// The thunk's number, which the oldest versions don't give.
    pub thunk: Option<u32>,
    /// The instruction's name; empty where the files don't give it.
    pub instruction: Sym,
    /// The name that profilers show. Instructions that compile to the same code share one function.
    pub function: Sym,
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
}

/// An instruction of the final module, and a launch that it makes. A sort can make several.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelLaunch {
    pub node: NodeId,
    pub launch: Launch,
    /// Whether we worked the pair out, because the files name no instruction.
    pub is_inferred: bool,
}

impl Thunks {
    /// Combines a module's files, in any order. Its two sequence files list the same launches, so one is used.
    pub fn combine(parts: &[Self]) -> Self {
        let mut thunks = parts.iter().find(|part| !part.launches.is_empty()).cloned().unwrap_or_default();
        let mut names = HashMap::default();
        for part in parts {
            names.extend(part.names.iter().map(|&(thunk, name)| (thunk, &part.strings[name])));
        }
        for launch in thunks.launches.iter_mut().filter(|launch| launch.instruction.is_empty()) {
            if let Some(name) = launch.thunk.and_then(|thunk| names.get(&thunk)) {
                launch.instruction = thunks.strings.intern(name);
            }
        }
        thunks
    }

    /// The launches of the final module's instructions. What can't be matched with certainty is left out.
    pub fn join(&self, program: &Program) -> Vec<KernelLaunch> {
        if self.launches.iter().all(|launch| launch.instruction.is_empty()) {
            return self.infer(program);
        }
        let nodes = program.nodes_by_name();
        let stated = |&launch: &Launch| {
            let &node = nodes.get(&self.strings[launch.instruction])?;
            Some(KernelLaunch { node, launch, is_inferred: false })
        };
        self.launches.iter().filter_map(stated).collect()
    }

    /// A function is named after one fusion that runs it, and only fusions with a body like that one's can
    /// share it. So if there are just as many of those as the function has launches, they all run it.
    fn infer(&self, program: &Program) -> Vec<KernelLaunch> {
        let mut by_function: HashMap<&str, (Launch, usize)> = HashMap::default();
        for &launch in &self.launches {
            by_function.entry(&self.strings[launch.function]).or_insert((launch, 0)).1 += 1;
        }
        let mut by_name: HashMap<String, Vec<(NodeId, u64)>> = HashMap::default();
        let mut by_body: HashMap<u64, Vec<NodeId>> = HashMap::default();
        for node in program.running() {
            if let Some(body) = program.fusion_body(node) {
                let hash = body_hash(program, body);
                by_name.entry(function_name(program.name_of(node))).or_default().push((node, hash));
                by_body.entry(hash).or_default().push(node);
            }
        }
        let mut found = Vec::new();
        for (function, (launch, count)) in by_function {
            let Some(&[(namesake, hash)]) = by_name.get(function).map(Vec::as_slice) else { continue };
            let alike = &by_body[&hash];
            let nodes = if alike.len() == count { alike } else { &[namesake][..] };
            found.extend(nodes.iter().map(|&node| KernelLaunch { node, launch, is_inferred: true }));
        }
        found.arrange_by_key(|it| (it.node, it.launch.function));
        found
    }
}

/// Equal for any two bodies that can share a function, whatever the names and the order of their members.
fn body_hash(program: &Program, body: CompId) -> u64 {
    program.computations[body].instructions.iter().fold(0, |sum, &node| {
        let member = &program.instructions[node];
        let attributes = ["dimensions", "slice"].map(|key| program.attribute(node, key));
        let hash = FixedState::default().hash_one((member.opcode, member.shape, member.literal, attributes));
        sum.wrapping_add(hash)
    })
}

impl Program {
    /// The instructions that thunks and profiles can name: those of live computations, outside fusions.
    fn running(&self) -> impl Iterator<Item = NodeId> {
        let live = self.live_computations();
        self.instructions.keys().filter(move |&node| live[self.instructions[node].computation])
    }

    /// The instructions of live computations, outside fusions, by name.
    pub fn running_by_name(&self) -> HashMap<&str, NodeId> {
        self.running().map(|node| (self.name_of(node), node)).collect()
    }

    /// All instructions by name. XLA gives no name twice, but where a typed module does, one that runs has it.
    pub fn nodes_by_name(&self) -> HashMap<&str, NodeId> {
        self.instructions.keys().chain(self.running()).map(|node| (self.name_of(node), node)).collect()
    }
}
