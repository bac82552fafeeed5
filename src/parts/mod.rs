//! The parts of a model, as a tree: its name scopes, loops, passes and repeats, or blocks inferred from the graph.
//!
//! `draft` divides the entry's instructions again and again. Each time it asks `training`, `scopes`, `strands` or
//! `blocks`, which all see the instructions as a `flow`. `finish` then tidies the levels and numbers the parts.
//! `docs/model.md` describes the method.

mod blocks;
mod draft;
mod finish;
mod flow;
mod landmarks;
mod ops;
mod runs;
mod scopes;
mod strands;
mod training;
mod wording;

use std::ops::{Index, Range};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::program::{CompId, NodeId, Phase, Program};

/// A part. Parts are numbered in pre-order, so a part's id is below those of all that it holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PartId(pub u32);

/// It has either children or instructions. A leaf's instructions lie in one computation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    /// What it holds, such as `norm, attention, 7 matmuls`. Empty if the name says as much.
    pub summary: String,
    pub kind: PartKind,
    /// The pass of a training step that it is in, or `Plain`.
    pub phase: Phase,
    /// Whether we found it in the graph's structure. Otherwise the file states it.
    pub is_inferred: bool,
    pub parent: Option<PartId>,
    /// In the order of the data's flow.
    pub children: Vec<PartId>,
    /// The id after those of all that it holds.
    end: u32,
    nodes: Range<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartKind {
    /// The whole module. One that is nothing but a loop or repeats has that kind instead.
    #[default]
    Root,
    /// A name scope.
    Scope,
    /// The work of one pass, which [`Part::phase`] names.
    Phase,
    /// A loop, a conditional or a call: the instruction, and the computations that it runs, such as this body.
    Loop { node: NodeId, computation: CompId },
    /// Parts that are alike, such as `layer_N ×12`. See [`ScopeTree::instances`].
    Repeats,
    /// Neighbours on a level that would have too many parts, such as `layer_0 … layer_31`.
    Range,
    /// Instructions that belong together by the graph's structure.
    Block,
    /// Instructions that only hand values on: a loop's own instruction with its tuples, or a computation's results.
    Plumbing,
}

/// The same program gives the same tree on every platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScopeTree {
    parts: Vec<Part>,
    /// Leaf by leaf, in the order of the parts.
    nodes: Vec<NodeId>,
    /// For each instruction of the program.
    leaves: Vec<Option<PartId>>,
}

impl Index<PartId> for ScopeTree {
    type Output = Part;

    fn index(&self, part: PartId) -> &Part {
        &self.parts[part.0 as usize]
    }
}

impl ScopeTree {
    pub fn of(program: &Program) -> Self {
        finish::finish(draft::Drafts::of(program))
    }

    pub fn root(&self) -> PartId {
        PartId(0)
    }

    /// All parts, each before those that it holds.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = PartId> + ExactSizeIterator + use<> {
        (0..self.parts.len() as u32).map(PartId)
    }

    /// The leaf that holds an instruction. Only those of the launched computations have one.
    pub fn part_of(&self, node: NodeId) -> Option<PartId> {
        *self.leaves.get(usize::from(node))?
    }

    /// A part contains itself.
    pub fn contains(&self, part: PartId, descendant: PartId) -> bool {
        (part.0..self[part].end).contains(&descendant.0)
    }

    /// The child of `part` that contains `descendant`.
    pub fn child_towards(&self, part: PartId, descendant: PartId) -> Option<PartId> {
        let children = &self[part].children;
        let child = *children[..children.partition_point(|&child| child <= descendant)].last()?;
        self.contains(child, descendant).then_some(child)
    }

    /// All instructions under a part.
    pub fn nodes(&self, part: PartId) -> &[NodeId] {
        let Range { start, end } = self[part].nodes;
        &self.nodes[start as usize..end as usize]
    }

    /// From the root down to the part itself.
    pub fn path(&self, part: PartId) -> Vec<PartId> {
        let mut path: Vec<_> = std::iter::successors(Some(part), |&part| self[part].parent).collect();
        path.reverse();
        path
    }

    /// The parts that say where a leaf is: those below the root, without the folds and ranges around repeats.
    pub fn location(&self, leaf: PartId) -> Vec<PartId> {
        let mut path = self.path(leaf).split_off(1);
        path.retain(|&part| !matches!(self[part].kind, PartKind::Repeats | PartKind::Range));
        // The backward pass of a loop in the backward pass is named once.
        let mut names = HashSet::default();
        path.retain(|&part| self[part].name.split(" › ").filter(|&name| names.insert(name)).count() > 0);
        path
    }

    /// The children of a fold in order, seen through its ranges. Any other part has none.
    pub fn instances(&self, fold: PartId) -> Vec<PartId> {
        let mut instances = Vec::new();
        if self[fold].kind == PartKind::Repeats {
            let mut next = PartId(fold.0 + 1);
            while self.contains(fold, next) {
                if self[next].kind == PartKind::Range {
                    next.0 += 1;
                } else {
                    instances.push(next);
                    next.0 = self[next].end;
                }
            }
        }
        instances
    }

    /// The fold of which a part is an instance.
    pub fn fold_of(&self, part: PartId) -> Option<PartId> {
        let mut line = std::iter::successors(Some(part), |&part| self[part].parent);
        let holder = line.by_ref().skip(1).find(|&above| self[above].kind != PartKind::Range)?;
        (self[holder].kind == PartKind::Repeats && self[part].kind != PartKind::Range).then_some(holder)
    }

    /// Such as `layer_N/layer_3/attention`, in characters that a URL leaves alone. The root's is empty.
    pub fn key(&self, part: PartId) -> String {
        let steps: Vec<_> = self.path(part).windows(2).map(|pair| self.step(pair[0], pair[1])).collect();
        steps.join("/")
    }

    /// The part that has this key, or else the longest start of it. Keys change when names join a dump.
    pub fn find(&self, key: &str) -> PartId {
        let mut part = self.root();
        for step in key.split_terminator('/') {
            let Some(&child) = self[part].children.iter().find(|&&child| self.step(part, child) == step)
            else {
                break;
            };
            part = child;
        }
        part
    }

    /// A child's piece of a key. The second of two namesakes ends in `~2`.
    fn step(&self, parent: PartId, child: PartId) -> String {
        let step = slug(&self[child].name);
        let earlier = self[parent].children.iter().take_while(|&&sibling| sibling != child);
        match earlier.filter(|&&sibling| slug(&self[sibling].name) == step).count() {
            0 => step,
            namesakes => format!("{step}~{}", namesakes + 1),
        }
    }
}

fn slug(name: &str) -> String {
    let name = name.split(wording::TIMES).next().unwrap_or_default();
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_' && letter != '.');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "part".to_owned() } else { words.join("-") }
}
