//! What a fusion holds, worked out on demand from what it absorbed.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Absorption, Time, Timeline};
use crate::limits;
use crate::program::{Kind, NodeId, Program};

/// The inside of a fusion, without parameters and output tuple. Operands come before their users.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub members: Vec<Member>,
    /// The values that leave the fusion: its root's, then any extra outputs.
    pub outputs: Vec<Source>,
    /// For each of the extra outputs, the node that it was.
    pub extra_outputs: Vec<NodeId>,
}

impl Body {
    /// The instruction of each member.
    pub fn instructions(&self) -> impl Iterator<Item = NodeId> {
        self.members.iter().map(|member| member.instruction)
    }

    /// Where a value comes from, looking through the bitcasts among the members.
    pub fn behind_bitcasts(&self, program: &Program, mut value: Source) -> Source {
        while let Source::Member(index) = value
            && let member = &self.members[index as usize]
            && let (Kind::Bitcast, &[operand]) = (program.kind(member.instruction), &member.operands[..])
        {
            value = operand;
        }
        value
    }

    /// The instructions at the ends of each edge between members.
    pub fn wires(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.members.iter().flat_map(move |member| {
            member.operands.iter().filter_map(move |operand| match *operand {
                Source::Member(index) => Some((self.members[index as usize].instruction, member.instruction)),
                Source::Outside(..) => None,
            })
        })
    }
}

/// One copy of an instruction inside a fusion.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub instruction: NodeId,
    /// What brought it into this fusion; `None` for what the fusion started as.
    pub joined: Option<Absorption>,
    pub operands: Vec<Source>,
}

/// Where a member's operand comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An index into [`Body::members`].
    Member(u32),
    /// An operand of the fusion, and the instruction whose value it supplies: itself, or one of its extra outputs.
    Outside(NodeId, NodeId),
}

/// A node whose absorptions are being unfolded, latest first.
struct Unfolding<'a> {
    node: NodeId,
    left: &'a [Absorption],
    /// The length of the undo list when it started.
    undo_mark: usize,
}

impl Timeline {
    /// The absorptions that a producer had made when it was copied.
    fn absorbed_before(&self, copy: &Absorption) -> &[Absorption] {
        let earlier = self.absorptions(copy.producer, copy.at);
        &earlier[..earlier.partition_point(|absorption| absorption.order < copy.order)]
    }

    /// Calls `visit` with each member of a node, copies included. A node that is no fusion is its only member.
    pub fn for_each_member(&self, node: NodeId, time: Time, mut visit: impl FnMut(NodeId)) {
        let program = &self.program;
        let (mut first, mut pending) = (Some((node, self.absorptions(node, time))), Vec::new());
        while let Some((node, absorptions)) = first.take().or_else(|| pending.pop()) {
            match program.fusion_body(node) {
                None => visit(node),
                Some(body) => {
                    for &inner in &program.computations[body].instructions {
                        if !matches!(program.kind(inner), Kind::Parameter(_) | Kind::Tuple) {
                            visit(inner);
                        }
                    }
                }
            }
            pending.extend(absorptions.iter().map(|copy| (copy.producer, self.absorbed_before(copy))));
        }
    }

    /// A node's members counted by opcode.
    pub fn ops(&self, node: NodeId, time: Time) -> BTreeMap<&str, usize> {
        let mut by_symbol: Vec<(_, usize)> = Vec::new();
        let mut slots = HashMap::default();
        self.for_each_member(node, time, |member| {
            let opcode = self.program.instructions[member].opcode;
            let slot = *slots.entry(opcode).or_insert_with(|| {
                by_symbol.push((opcode, 0));
                by_symbol.len() - 1
            });
            by_symbol[slot].1 += 1;
        });
        by_symbol.into_iter().map(|(opcode, count)| (&self.program.strings[opcode], count)).collect()
    }

    /// A node's members and how they are wired.
    ///
    /// An operand is supplied by the next copy of it that the same fusion absorbed later, or failing that by the
    /// fusion around it. Unfolding the latest absorption first therefore has each copy ready before its users.
    pub fn body(&self, node: NodeId, time: Time) -> Body {
        let mut body = Body::default();
        let mut copies: HashMap<NodeId, Source> = HashMap::default();
        let mut undo = Vec::new();
        let mut joined = None;
        let mut stack = vec![Unfolding { node, left: self.absorptions(node, time), undo_mark: 0 }];
        loop {
            let is_outermost = stack.len() == 1;
            let Some(top) = stack.last_mut() else { return body };
            if let Some((copy, earlier)) = top.left.split_last() {
                top.left = earlier;
                if is_outermost {
                    joined = Some(*copy);
                }
                stack.push(Unfolding {
                    node: copy.producer,
                    left: self.absorbed_before(copy),
                    undo_mark: undo.len(),
                });
                continue;
            }
            let (done, undo_mark) = (top.node, top.undo_mark);
            stack.pop();
            let supplier = |operand| {
                copies
                    .get(&operand)
                    .copied()
                    .unwrap_or(Source::Outside(self.supplier(operand, time), operand))
            };
            let results =
                self.add_members(&mut body, done, if is_outermost { None } else { joined }, &supplier);
            for (producer, previous) in undo.drain(undo_mark..).rev() {
                match previous {
                    Some(previous) => copies.insert(producer, previous),
                    None => copies.remove(&producer),
                };
            }
            let Some(&result) = results.first() else { continue };
            undo.push((done, copies.insert(done, result)));
            if is_outermost {
                body.outputs.splice(0..0, results);
            } else if stack.len() == 1
                && self.output_of(done) == Some(node)
                && joined.is_some_and(|it| it.at == self.gone_at(done))
            {
                body.outputs.push(result);
                body.extra_outputs.push(done);
            }
        }
    }

    /// The node that supplies an operand's value, which multi-output fusion can change.
    fn supplier(&self, mut operand: NodeId, time: Time) -> NodeId {
        while !self.exists(operand, time)
            && let Some(fusion) = self.output_of(operand)
        {
            operand = fusion;
        }
        operand
    }

    /// Adds what `node` was before the pass, and gives its results.
    fn add_members(
        &self,
        body: &mut Body,
        node: NodeId,
        joined: Option<Absorption>,
        supplier: &dyn Fn(NodeId) -> Source,
    ) -> Vec<Source> {
        let program = &self.program;
        let outer: Vec<_> = program.operands(node).iter().map(|&operand| supplier(operand)).collect();
        let mut add = |instruction, operands| {
            body.members.push(Member { instruction, joined, operands });
            vec![Source::Member(body.members.len() as u32 - 1)]
        };
        let Some(computation) = program.fusion_body(node).map(|id| &program.computations[id]) else {
            return add(node, outer);
        };
        // A tuple stands for its parts, so it leaves no member.
        let mut values: HashMap<NodeId, Vec<Source>> = HashMap::default();
        for &inner in &computation.instructions {
            let operands = program.operands(inner).iter().filter_map(|operand| values.get(operand)).flatten();
            // Tuples of tuples could double the parts at each level. Real ones add a few.
            let operands = operands.copied().take(program.operands(inner).len() + limits::NESTING).collect();
            let value = match program.kind(inner) {
                Kind::Parameter(number) => Vec::from_iter(outer.get(number as usize).copied()),
                Kind::Tuple => operands,
                _ => add(inner, operands),
            };
            values.insert(inner, value);
        }
        computation.root.and_then(|root| values.remove(&root)).unwrap_or_default()
    }
}
