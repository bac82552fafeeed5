//! Traces the kernels of the final module, which profilers show, back to the fusions of our end state.
//!
//! Later passes merge and rename fusions, so this goes by members, and all of it is inferred.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::MOST_ALTERNATIVES;
use super::lineage::{lineage, shape_text};
use crate::analysis::Prose;
use crate::program::{Family, Kind, NodeId, Program};
use crate::replay::Timeline;

/// How many fusions a sentence names.
const NAMED_FUSIONS: usize = 8;

/// A kernel of the final module, and where it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelMatch {
    /// As the final module spells it.
    pub name: String,
    /// Nodes of the end state, which can also be single instructions. None if a later pass made the kernel.
    pub fusions: Vec<NodeId>,
    /// Whether `fusions` holds alternatives that can't be told apart.
    pub ambiguous: bool,
}

impl KernelMatch {
    /// The match as a sentence.
    pub fn prose(&self, timeline: &Timeline) -> Prose {
        let verdict = match (self.fusions.len(), self.ambiguous) {
            (0, _) => " matches nothing that the fusion pass left, so a later pass made it",
            (_, true) => " has an ambiguous match: it comes from one or more of ",
            (1, false) => " comes from ",
            (_, false) => " was merged by a later pass from ",
        };
        let prose = Prose::new("The kernel ").code(&self.name).text(verdict);
        prose.nodes(timeline, &self.fusions, timeline.end(), NAMED_FUSIONS).inferred().text(".")
    }
}

/// A name as profilers spell it.
pub fn profiler_spelling(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| if matches!(byte, b'.' | b'-') { b'_' } else { byte })
}

/// Every kernel of the final module, in the module's order.
pub fn trace(timeline: &Timeline, last: &Timeline) -> Vec<KernelMatch> {
    let (index, program) = (Index::new(timeline), &last.program);
    let live = program.live_computations();
    let is_kernel = |&node: &NodeId| {
        let instruction = &program.instructions[node];
        live[instruction.computation]
            && (matches!(instruction.kind, Kind::Fusion(_))
                || matches!(instruction.family, Family::Library | Family::Collective)
                || program.opcode(node) == "sort")
    };
    program.instructions.keys().filter(is_kernel).map(|kernel| index.trace(last, kernel)).collect()
}

/// The hash of some of an instruction's traits, which compares across programs.
type Key = u64;

fn key(program: &Program, node: NodeId, detail: &str) -> Key {
    foldhash::quality::FixedState::default().hash_one((
        program.opcode(node),
        shape_text(program, node),
        detail,
    ))
}

/// What stays the same when an instruction is copied.
fn copy_key(program: &Program, node: NodeId) -> Key {
    key(program, node, lineage(program.name_of(node)))
}

fn members(timeline: &Timeline, node: NodeId) -> Vec<NodeId> {
    let mut members = Vec::new();
    timeline.for_each_member(node, timeline.end(), |member| members.push(member));
    members
}

/// One key for a set of members, whatever their names.
fn content_key(program: &Program, members: &[NodeId]) -> Key {
    let distinct: HashSet<_> = members.iter().map(|&member| key(program, member, "")).collect();
    distinct.into_iter().fold(0, Key::wrapping_add)
}

/// The nodes of the end state, by what can identify them.
struct Index<'a> {
    timeline: &'a Timeline,
    by_name: HashMap<&'a str, NodeId>,
    /// A root is in no other fusion, unless a bitcast kept it, so its copy shows where the fusion went.
    by_root: HashMap<Key, Vec<NodeId>>,
    by_content: HashMap<Key, Vec<NodeId>>,
}

impl<'a> Index<'a> {
    fn new(timeline: &'a Timeline) -> Self {
        let (program, end) = (&timeline.program, timeline.end());
        let mut index = Self {
            timeline,
            by_name: HashMap::default(),
            by_root: HashMap::default(),
            by_content: HashMap::default(),
        };
        let live = program.live_computations();
        let computations = program.computations.keys().filter(|&computation| live[computation]);
        for node in computations.flat_map(|computation| timeline.nodes(computation, end)) {
            index.by_name.insert(timeline.name(node, end), node);
            if timeline.is_fusion(node, end) || program.instructions[node].kind == Kind::Other {
                let root = program.fusion_body(node).and_then(|body| program.computations[body].root);
                index.by_root.entry(copy_key(program, root.unwrap_or(node))).or_default().push(node);
                index
                    .by_content
                    .entry(content_key(program, &members(timeline, node)))
                    .or_default()
                    .push(node);
            }
        }
        index
    }

    fn trace(&self, last: &Timeline, kernel: NodeId) -> KernelMatch {
        let (program, name) = (&last.program, last.program.name_of(kernel));
        let inside = members(last, kernel);
        let mut copies: HashMap<Key, usize> = HashMap::default();
        for &member in &inside {
            *copies.entry(copy_key(program, member)).or_default() += 1;
        }
        let namesake = self.by_name.get(name).copied();
        let (mut fusions, mut ambiguous) = (Vec::from_iter(namesake), false);
        for (root, &count) in &copies {
            let Some(all) = self.by_root.get(root) else { continue };
            if !all.iter().any(|&node| Some(node) == namesake) {
                let likeliest = self
                    .likeliest(all, |member| copies.contains_key(&copy_key(&self.timeline.program, member)));
                ambiguous |= likeliest.len() > count;
                fusions.extend(likeliest);
            }
        }
        // Members of a fusion from an earlier pass get new names when they are copied.
        if let (true, Some(all)) = (fusions.is_empty(), self.by_content.get(&content_key(program, &inside))) {
            let op_names: HashSet<_> = inside.iter().map(|&member| op_name(program, member)).collect();
            fusions =
                self.likeliest(all, |member| op_names.contains(op_name(&self.timeline.program, member)));
            ambiguous = fusions.len() > 1;
        }
        KernelMatch { name: name.to_owned(), fusions: self.outermost(fusions), ambiguous }
    }

    /// The candidates with the fewest members that the kernel lacks.
    fn likeliest(&self, candidates: &[NodeId], is_in_kernel: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        if candidates.len() == 1 || candidates.len() > MOST_ALTERNATIVES {
            return candidates.iter().copied().take(MOST_ALTERNATIVES).collect();
        }
        let lacking =
            |&node: &NodeId| members(self.timeline, node).into_iter().filter(|&it| !is_in_kernel(it)).count();
        let counts: Vec<_> = candidates.iter().map(lacking).collect();
        let fewest = counts.iter().min();
        candidates
            .iter()
            .zip(&counts)
            .filter(|&(_, count)| Some(count) == fewest)
            .map(|(&node, _)| node)
            .collect()
    }

    /// Leaves out the nodes that are in the kernel only as a copy inside another.
    fn outermost(&self, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
        nodes.sort_unstable();
        nodes.dedup();
        let inner =
            |&node: &NodeId| members(self.timeline, node).into_iter().filter(move |&member| member != node);
        let copied: HashSet<_> = nodes.iter().flat_map(inner).collect();
        nodes.retain(|node| !copied.contains(node));
        nodes
    }
}

fn op_name(program: &Program, node: NodeId) -> &str {
    &program.strings[program.instructions[node].origin.op_name]
}
