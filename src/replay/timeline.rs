//! Every state of a program's graph, and the questions that it answers about any of them.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::graph::{Edge, Graph};
use super::{Absorption, Cause, EdgeEnd, Ending, NEVER, Time, rules};
use crate::lists::Lists;
use crate::program::{CompId, Family, FusionKind, Kind, NodeId, Program, Strings};

/// The place of a stage in its compilation. Each stage numbers its nodes in its own way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StageId(pub u8);

/// A program, with the times at which fusion changes its nodes and edges. Without a log it has one state, at time 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The module at time 0.
    pub program: Program,
    pub stage: StageId,
    /// The names that absorptions give.
    pub fusion_names: Strings,
    end: Time,
    callers: TiVec<CompId, Option<NodeId>>,
    endings: TiVec<NodeId, Ending>,
    operands: Lists<EdgeEnd>,
    users: Lists<EdgeEnd>,
    absorptions: Lists<Absorption>,
    /// The nodes that absorb a copy of each node, with the absorption's order. The edges don't always show this, since
    /// an edge that a fusion inherits and absorbs in the same step never exists in any state.
    absorbers: Lists<(NodeId, u32)>,
    /// For each absorption, the consumer's family from then on, and whether it is a Triton fusion.
    classes: Vec<(Family, bool)>,
}

impl Timeline {
    /// A program on its own.
    pub fn new(program: Program, stage: StageId) -> Self {
        let graph = Graph::new(&program);
        Self { stage, ..Self::of_graph(program, graph, &Strings::default(), 0) }
    }

    /// The graph's absorptions have their names in `logged`.
    pub(super) fn of_graph(program: Program, mut graph: Graph, logged: &Strings, end: Time) -> Self {
        let mut fusion_names = Strings::default();
        for (_, absorption) in &mut graph.absorptions {
            absorption.name = fusion_names.intern(&logged[absorption.name]);
        }
        let nodes = program.instructions.len();
        let edges = graph.edges.iter().filter(|edge| edge.from < edge.until);
        let link = |node, edge: &Edge| EdgeEnd { node, from: edge.from, until: edge.until };
        let mut class: TiVec<NodeId, _> = (program.instructions.iter_enumerated())
            .map(|(node, instruction)| (instruction.family, rules::is_triton(&program, node)))
            .collect();
        let classes = graph.absorptions.iter().map(|&(consumer, absorption)| {
            let ((family, is_triton), absorbed) = (class[consumer], class[absorption.producer]);
            class[consumer] = (family.heavier(absorbed.0), is_triton || absorbed.1);
            class[consumer]
        });
        let copies = graph.absorptions.iter();
        Self {
            operands: Lists::new(
                nodes,
                edges.clone().map(|edge| (edge.consumer.0, link(edge.producer, edge))),
            ),
            users: Lists::new(nodes, edges.map(|edge| (edge.producer.0, link(edge.consumer, edge)))),
            absorptions: Lists::new(nodes, copies.clone().map(|&(consumer, copy)| (consumer.0, copy))),
            absorbers: Lists::new(
                nodes,
                copies.map(|&(consumer, copy)| (copy.producer.0, (consumer, copy.order))),
            ),
            classes: classes.collect(),
            callers: program.callers(),
            endings: graph.endings,
            stage: StageId::default(),
            program,
            fusion_names,
            end,
        }
    }

    /// Takes a fusion's kind, and its name if the log has none, from XLA's module after the pass.
    pub(super) fn confirm(&mut self, node: NodeId, name: &str, kind: FusionKind) {
        self.endings[node].final_kind = Some(kind);
        if self.is_unnamed_fusion(node, self.end()) {
            self.absorptions[node.0][0].name = self.fusion_names.intern(name);
        }
    }

    pub(super) fn confirmed_kind(&self, node: NodeId) -> Option<FusionKind> {
        self.endings[node].final_kind
    }

    /// The kind of an untouched fusion, or at the end, of one that XLA's module after the pass confirms.
    pub fn fusion_kind(&self, node: NodeId, time: Time) -> Option<FusionKind> {
        match (self.program.kind(node), self.absorptions(node, time).len()) {
            (Kind::Fusion(kind), 0) => Some(kind),
            (_, 0) => None,
            (_, absorbed) if absorbed == self.absorptions[node.0].len() => self.endings[node].final_kind,
            _ => None,
        }
    }

    /// The first instruction that calls a computation.
    pub fn caller(&self, computation: CompId) -> Option<NodeId> {
        self.callers[computation]
    }

    /// The fusion that has had this instruction in its body from the start.
    pub fn enclosing_fusion(&self, node: NodeId) -> Option<NodeId> {
        let caller = self.caller(self.program.computation_of(node))?;
        self.program.fusion_body(caller).map(|_| caller)
    }

    /// The node itself, or the outermost fusion that has had it in its body from the start.
    pub fn outermost(&self, node: NodeId) -> NodeId {
        let around = std::iter::successors(Some(node), |&node| self.enclosing_fusion(node));
        around.take(self.callers.len() + 1).last().unwrap_or(node)
    }

    /// The node that stands for an instruction in a computation's graph at a time.
    pub fn representative(&self, node: NodeId, time: Time) -> NodeId {
        self.holder(self.outermost(node), time)
    }

    /// The last state.
    pub fn end(&self) -> Time {
        self.end
    }

    /// When the node is fused away; [`NEVER`] if it stays.
    pub fn gone_at(&self, node: NodeId) -> Time {
        self.endings[node].gone_at
    }

    pub fn exists(&self, node: NodeId, time: Time) -> bool {
        time < self.gone_at(node)
    }

    /// `time`, or the last state that has the node if it is gone by then.
    pub fn last_seen(&self, node: NodeId, time: Time) -> Time {
        time.min(self.gone_at(node).saturating_sub(1))
    }

    /// The multi-output fusion that took over the node's users when it went.
    pub fn output_of(&self, node: NodeId) -> Option<NodeId> {
        self.endings[node].output_of
    }

    /// Whether multi-output fusion has given the node more results.
    pub fn has_extra_outputs(&self, node: NodeId, time: Time) -> bool {
        self.absorptions(node, time).iter().any(|copy| self.output_of(copy.producer) == Some(node))
    }

    /// The nodes of a computation at a time, in the compiler's order.
    pub fn nodes(&self, computation: CompId, time: Time) -> impl Iterator<Item = NodeId> {
        let all = self.program.computations[computation].instructions.iter().copied();
        all.filter(move |&node| self.exists(node, time))
    }

    /// Every edge that ever comes into the node, oldest first.
    pub fn operand_links(&self, node: NodeId) -> &[EdgeEnd] {
        &self.operands[node.0]
    }

    /// Every edge that ever leaves the node, oldest first.
    pub fn user_links(&self, node: NodeId) -> &[EdgeEnd] {
        &self.users[node.0]
    }

    /// The node's operands, each once.
    pub fn operands(&self, node: NodeId, time: Time) -> impl Iterator<Item = NodeId> {
        existing(self.operand_links(node), time)
    }

    /// The node's users, each once.
    pub fn users(&self, node: NodeId, time: Time) -> impl Iterator<Item = NodeId> {
        existing(self.user_links(node), time)
    }

    /// What the node has absorbed up to a time, in order.
    pub fn absorptions(&self, node: NodeId, time: Time) -> &[Absorption] {
        let all = &self.absorptions[node.0];
        &all[..all.partition_point(|absorption| absorption.at <= time)]
    }

    /// The times around `time` between which the node neither absorbs anything nor goes.
    pub fn unchanged(&self, node: NodeId, time: Time) -> Range<Time> {
        let (all, gone_at) = (&self.absorptions[node.0], self.gone_at(node));
        let (past, future) = all.split_at(self.absorptions(node, time).len());
        let (start, end) = (past.last().map_or(0, |it| it.at), future.first().map_or(NEVER, |it| it.at));
        if time < gone_at { start..end.min(gone_at) } else { start.max(gone_at)..end }
    }

    /// The nodes that ever absorb a copy of this one, in order, with the absorption.
    pub fn absorbers(&self, node: NodeId) -> impl DoubleEndedIterator<Item = (NodeId, &Absorption)> {
        self.absorbers[node.0].iter().map(|&(consumer, order)| {
            let all = &self.absorptions[consumer.0];
            (consumer, &all[all.partition_point(|absorption| absorption.order < order)])
        })
    }

    /// The last node to absorb a copy of this one, with the absorption.
    pub fn last_copy(&self, node: NodeId) -> Option<(NodeId, Absorption)> {
        self.absorbers(node).next_back().map(|(into, &copy)| (into, copy))
    }

    pub fn is_fusion(&self, node: NodeId, time: Time) -> bool {
        matches!(self.program.kind(node), Kind::Fusion(_)) || !self.absorptions(node, time).is_empty()
    }

    /// Whether the node is a bitcast that has absorbed nothing in any logged step. XLA fuses no producer into it.
    pub fn is_lone_bitcast(&self, node: NodeId, time: Time) -> bool {
        rules::is_free_bitcast(&self.program, node)
            && self.absorptions(node, time).iter().all(|copy| copy.cause == Cause::Constant)
    }

    /// Whether the node is a fusion that the constant phase made. The dump doesn't hold such a fusion's name.
    pub fn is_unnamed_fusion(&self, node: NodeId, time: Time) -> bool {
        self.program.fusion_body(node).is_none()
            && self.absorptions(node, time).first().is_some_and(|first| first.name.is_empty())
    }

    /// The node's name at a time. An unnamed fusion keeps the name of its root.
    pub fn name(&self, node: NodeId, time: Time) -> &str {
        let renaming =
            self.absorptions(node, time).iter().rev().find(|absorption| !absorption.name.is_empty());
        renaming.map_or(self.program.name_of(node), |absorption| &self.fusion_names[absorption.name])
    }

    pub fn opcode(&self, node: NodeId, time: Time) -> &str {
        if self.absorptions(node, time).is_empty() { self.program.opcode(node) } else { "fusion" }
    }

    /// The family of the node, or of a fusion's heaviest member.
    pub fn family(&self, node: NodeId, time: Time) -> Family {
        let latest = self.absorptions(node, time).last();
        latest.map_or(self.program.family(node), |absorption| self.classes[absorption.order as usize].0)
    }

    /// Whether the node is a Triton fusion, as it is once it has absorbed one.
    pub fn is_triton(&self, node: NodeId, time: Time) -> bool {
        match self.absorptions(node, time).last() {
            Some(absorption) => self.classes[absorption.order as usize].1,
            None => rules::is_triton(&self.program, node),
        }
    }

    /// What a node is, in the word that a reader would look for: a library call's target, or else its opcode.
    pub fn operation(&self, node: NodeId, time: Time) -> &str {
        self.program.target(node).unwrap_or(self.opcode(node, time))
    }

    /// Equal for nodes that have the same shape, and members with the same ops and shapes, in any program.
    pub fn fingerprint(&self, node: NodeId, time: Time) -> u64 {
        let hash = |operation: &str, node| {
            FixedState::default().hash_one((operation, self.program.shape_text(node)))
        };
        let mut sum = hash(self.operation(node, time), node);
        self.for_each_member(node, time, |member| {
            sum = sum.wrapping_add(hash(self.program.opcode(member), member))
        });
        sum
    }

    /// The node that has or ever had this name. One outside fusion bodies is preferred.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let program = &self.program;
        let original = program.strings.find(name).and_then(|name| {
            let outer = program.outer_computations().into_iter().rev();
            let outer =
                outer.flat_map(|computation| program.computations[computation].instructions.iter().copied());
            outer.chain(program.instructions.keys()).find(|&node| program.instructions[node].name == name)
        });
        original.or_else(|| {
            let name = self.fusion_names.find(name).filter(|name| !name.is_empty())?;
            program
                .instructions
                .keys()
                .find(|&node| self.absorptions[node.0].iter().any(|it| it.name == name))
        })
    }
}

fn existing(links: &[EdgeEnd], time: Time) -> impl Iterator<Item = NodeId> {
    links.iter().filter(move |link| link.exists_at(time)).map(|link| link.node)
}
