//! Finds the original of each instruction in a later stage, whatever fusion either lies in.
//!
//! Most copies are named after their originals. The rest are found by following operands from those: a pass may rename
//! what it copies, but it keeps the order of operands.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::names::is_same_op;
use super::{Evidence, Match};
use crate::limits;
use crate::program::names::stem;
use crate::program::{Kind, NodeId, Program};
use crate::replay::Timeline;

/// For each instruction of `later`, the one of `earlier` that it is a copy of, if that is known.
pub fn originals(earlier: &Timeline, later: &Timeline) -> TiVec<NodeId, Option<Match>> {
    let (old, new) = (&earlier.program, &later.program);
    let mut originals = by_names(old, new);
    let mut pending: Vec<_> =
        originals.iter_enumerated().filter_map(|(node, link)| Some((link.as_ref()?.node, node))).collect();
    let mut pair = |original: NodeId, copy: NodeId, pending: &mut Vec<_>| {
        let (original, mut copy) = (computing(earlier, original), computing(later, copy));
        // A later pass may have put a copy in between.
        if let &[operand] = new.operands(copy)
            && new.opcode(copy) == "copy"
            && old.opcode(original) != "copy"
        {
            copy = computing(later, operand);
        }
        if originals[copy].is_none() && is_same_op(old, original, new, copy) {
            originals[copy] = Some(Match { node: original, evidence: Evidence::Operands });
            pending.push((original, copy));
        }
    };
    let namesakes = old.computations_by_name();
    for computation in new.outer_computations() {
        let entry = if new.entry == Some(computation) { old.entry } else { None };
        let original = namesakes.get(new.computation_name(computation)).copied().or(entry);
        if let Some((original, copy)) =
            original.and_then(|it| old.computations[it].root).zip(new.computations[computation].root)
        {
            pair(original, copy, &mut pending);
        }
    }
    while let Some((original, copy)) = pending.pop() {
        let operands = (old.operands(original), new.operands(copy));
        if operands.0.len() == operands.1.len() && new.fusion_body(copy).is_none() {
            for (&original, &copy) in operands.0.iter().zip(operands.1) {
                pair(original, copy, &mut pending);
            }
        }
    }
    originals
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
fn computing(timeline: &Timeline, mut node: NodeId) -> NodeId {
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
