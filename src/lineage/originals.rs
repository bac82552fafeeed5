//! Finds the original of each instruction in a later stage, whatever fusion either lies in.
//!
//! Most copies are named after their originals. The rest are found by following operands from those: a pass may rename
//! what it copies, but it keeps the order of operands.

use std::collections::BTreeSet;

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::combined::Combined;
use super::names::is_same_op;
use super::{Evidence, Match};
use crate::limits;
use crate::program::names::stem;
use crate::program::{Kind, NodeId, Program};
use crate::replay::Timeline;

/// What the instructions of a later stage come from, as far as that is known.
pub struct Originals {
    /// For each, the one of the earlier stage that it is a copy of.
    pub copied: TiVec<NodeId, Option<Match>>,
    /// The collectives that are no copies.
    pub combined: BTreeSet<Combined>,
}

impl Originals {
    pub fn new(earlier: &Timeline, later: &Timeline) -> Self {
        let (old, new) = (&earlier.program, &later.program);
        let mut originals = Self { copied: by_names(old, new), combined: BTreeSet::new() };
        // Each is a value before and after.
        let mut pending = Vec::new();
        for (copy, link) in originals.copied.iter_enumerated() {
            pending.extend(link.iter().flat_map(|link| operands(old, link.node, new, copy)));
        }
        let namesakes = old.computations_by_name();
        for computation in new.outer_computations() {
            let entry = if new.entry == Some(computation) { old.entry } else { None };
            let original = namesakes.get(new.computation_name(computation)).copied().or(entry);
            pending.extend(
                original.and_then(|it| old.computations[it].root).zip(new.computations[computation].root),
            );
        }
        while let Some((original, copy)) = pending.pop() {
            let (original, mut copy) = (computing(earlier, original), computing(later, copy));
            // A later pass may have put a copy in between.
            if let &[operand] = new.operands(copy)
                && new.opcode(copy) == "copy"
                && old.opcode(original) != "copy"
            {
                copy = computing(later, operand);
            }
            if originals.copied[copy].is_none() && is_same_op(old, original, new, copy) {
                originals.copied[copy] = Some(Match { node: original, evidence: Evidence::Operands });
                pending.extend(operands(old, original, new, copy));
            }
            if let Some(found) = Combined::behind(earlier, original, later, copy)
                && !is_same_op(old, found.part, new, found.whole)
                && originals.combined.insert(found)
                && let (&[operand], Some(index)) = (old.operands(found.part), found.index)
            {
                pending.extend(new.operands(found.whole).get(index).map(|&copy| (operand, copy)));
            }
        }
        originals
    }
}

/// The operands of an instruction, each with the one that its copy has in the same place.
fn operands<'a>(
    old: &'a Program,
    original: NodeId,
    new: &'a Program,
    copy: NodeId,
) -> impl Iterator<Item = (NodeId, NodeId)> + 'a {
    let (before, after) = (old.operands(original), new.operands(copy));
    let is_kept = before.len() == after.len() && new.fusion_body(copy).is_none();
    before.iter().copied().zip(after.iter().copied()).take(if is_kept { before.len() } else { 0 })
}

/// The originals that the names give: the instruction of the same name, or else the only one with the same stem.
fn by_names(old: &Program, new: &Program) -> TiVec<NodeId, Option<Match>> {
    let is_named = |program: &Program, node: NodeId| {
        let instruction = &program.instructions[node];
        // A fusion's parameters are numbered anew, and its constants too.
        !matches!(instruction.kind, Kind::Constant) && !program.name_of(node).starts_with("param_")
    };
    let mut by_stem: HashMap<&str, Vec<NodeId>> = HashMap::default();
    for node in old.instructions.keys().filter(|&node| is_named(old, node)) {
        by_stem.entry(stem(old.name_of(node))).or_default().push(node);
    }
    let original = |copy: NodeId| {
        let name = new.name_of(copy);
        let candidates =
            by_stem.get(stem(name)).filter(|it| it.len() <= limits::LOOK_ALIKES && is_named(new, copy))?;
        let mut alike = candidates.iter().copied().filter(|&it| is_same_op(old, it, new, copy));
        let namesake = alike.clone().find(|&it| old.name_of(it) == name);
        let only = if alike.clone().count() == 1 { alike.next() } else { None };
        Some(Match { node: namesake.or(only)?, evidence: Evidence::Name })
    };
    new.instructions.keys().map(original).collect()
}

/// The instruction that computes a value: inside the wrapper that gives it, or outside the one that it is passed to.
/// A wrapper is a fusion or an asynchronous call.
pub fn computing(timeline: &Timeline, mut node: NodeId) -> NodeId {
    let program = &timeline.program;
    let is_wrapper =
        |&node: &NodeId| program.fusion_body(node).is_some() || program.opcode(node) == "async-start";
    let root =
        |node| program.computations[program.calls(Some(node).filter(is_wrapper)?).first()?.computation].root;
    for _ in 0..limits::NESTING {
        let next = match program.kind(node) {
            Kind::Parameter(number) => timeline
                .caller(program.computation_of(node))
                .filter(is_wrapper)
                .and_then(|wrapper| program.operands(wrapper).get(number as usize).copied()),
            Kind::GetTupleElement => program.selection(node).and_then(|(fusion, index)| {
                let tuple = root(fusion).filter(|&root| program.kind(root) == Kind::Tuple)?;
                program.operands(tuple).get(index).copied()
            }),
            _ if program.opcode(node) == "async-done" => program.operands(node).first().copied(),
            _ => root(node),
        };
        let Some(next) = next else { break };
        node = next;
    }
    node
}
