//! Relates the nodes of a stage's end state to those of the next stage.
//!
//! Later passes merge and rename fusions, so a fusion's own name says little. But some instructions are in one fusion
//! only, or are its root, and wherever their copies turn up, that fusion has gone.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiVec;

use super::originals::Originals;
use super::{Evidence, Lineage};
use crate::limits;
use crate::lists::Arrange;
use crate::program::{Kind, NodeId, Program};
use crate::replay::Timeline;

/// The nodes of the computations that run, at the end.
fn running_nodes(timeline: &Timeline) -> Vec<NodeId> {
    let live = timeline.program.live_computations();
    live.keys().filter(|&it| live[it]).flat_map(|it| timeline.nodes(it, timeline.end())).collect()
}

/// A node itself, and its members at any depth.
fn contents(timeline: &Timeline, node: NodeId) -> Vec<NodeId> {
    let (mut contents, mut next) = (vec![node], 1);
    timeline.for_each_member(node, timeline.end(), |member| {
        if member != node {
            contents.push(member)
        }
    });
    while next < contents.len().min(limits::FUSION_MEMBERS as usize) {
        let member = contents[next];
        next += 1;
        if timeline.program.fusion_body(member).is_some() {
            timeline.for_each_member(member, 0, |inner| contents.push(inner));
        }
    }
    contents
}

/// For each instruction that marks one node of the end state, that node: it is the node's root, or only the node holds it.
fn markers(timeline: &Timeline, nodes: &[NodeId]) -> TiVec<NodeId, Option<NodeId>> {
    let mut markers: TiVec<NodeId, _> = vec![None; timeline.program.instructions.len()].into();
    let mut is_shared: TiVec<NodeId, _> = vec![false; markers.len()].into();
    for &node in nodes {
        for member in contents(timeline, node) {
            is_shared[member] |= markers[member].replace(node).is_some_and(|other| other != node);
        }
    }
    for (marker, is_shared) in markers.iter_mut().zip(is_shared) {
        if is_shared {
            *marker = None;
        }
    }
    for &node in nodes {
        let body = timeline.program.fusion_body(node);
        markers[node] = Some(node);
        markers[body.and_then(|body| timeline.program.computations[body].root).unwrap_or(node)] = Some(node);
    }
    markers
}

/// The members that give a multi-output fusion's results.
fn results(program: &Program, node: NodeId) -> &[NodeId] {
    match program.fusion_body(node).and_then(|body| program.computations[body].root) {
        Some(root) if program.kind(root) == Kind::Tuple => program.operands(root),
        _ => &[],
    }
}

/// The dump prints an asynchronous op as one instruction, which does the work. Later modules print a wrapper around it.
fn in_place_of(old: &Program, source: NodeId, new: &Program, node: NodeId) -> NodeId {
    if new.opcode(node) != "async-start" || old.opcode(source) == "async-start" {
        return node;
    }
    new.calls(node).first().and_then(|call| new.computations[call.computation].root).unwrap_or(node)
}

impl Lineage {
    /// The lineage from a stage's end state to the next stage, for the nodes outside fusions.
    pub fn between_stages(earlier: &Timeline, later: &Timeline) -> Self {
        let (old_nodes, new_nodes) = (running_nodes(earlier), running_nodes(later));
        let (originals, markers) = (Originals::new(earlier, later), markers(earlier, &old_nodes));
        let mut links = Vec::new();
        for &node in &new_nodes {
            let copies = contents(later, node).into_iter().filter_map(|member| originals.copied[member]);
            let mut sources: Vec<_> =
                copies.filter_map(|it| Some((markers[it.node]?, it.evidence))).collect();
            sources.sort_unstable();
            sources.dedup_by_key(|source| source.0);
            if sources.len() > 1 {
                // A node that was copied into another and also kept is here only as a part of that other.
                let inner = sources.iter().flat_map(|it| contents(earlier, it.0).into_iter().skip(1));
                let inner: HashSet<_> = inner.collect();
                // But if it has become one of the results, the one that was kept has been merged too.
                let results = results(&later.program, node).iter().filter_map(|&it| originals.copied[it]);
                let results: HashSet<_> = results.map(|it| it.node).collect();
                sources.retain(|source| !inner.contains(&source.0) || results.contains(&source.0));
            }
            for (source, evidence) in sources {
                links.push((source, in_place_of(&earlier.program, source, &later.program, node), evidence));
            }
        }
        for it in &originals.combined {
            links.extend(
                markers[it.part].map(|source| (source, later.outermost(it.whole), Evidence::Operands)),
            );
        }
        let mut seen = HashSet::default();
        links.retain(|link| seen.insert((link.0, link.1)));
        let by_members = Self::new(&earlier.program, &later.program, &links);
        links.extend(by_members.equal_leftovers((earlier, &old_nodes), (later, &new_nodes)));
        Self::new(&earlier.program, &later.program, &links)
    }

    /// Pairs fusions that have no link yet, if they alone have one fingerprint. A clone has only new names.
    fn equal_leftovers(
        &self,
        earlier: (&Timeline, &[NodeId]),
        later: (&Timeline, &[NodeId]),
    ) -> Vec<(NodeId, NodeId, Evidence)> {
        let mut alike: HashMap<u64, [Vec<NodeId>; 2]> = HashMap::default();
        for (index, (timeline, nodes)) in [earlier, later].into_iter().enumerate() {
            for &node in nodes {
                let links = if index == 0 { self.successors(node) } else { self.sources(node) };
                let is_work =
                    timeline.is_fusion(node, timeline.end()) || timeline.program.kind(node) == Kind::Other;
                if links.is_empty() && is_work {
                    alike.entry(timeline.fingerprint(node, timeline.end())).or_default()[index].push(node);
                }
            }
        }
        let only = |[old, new]: [Vec<NodeId>; 2]| match (&old[..], &new[..]) {
            (&[old], &[new]) => Some((old, new, Evidence::Structure)),
            _ => None,
        };
        let mut links: Vec<_> = alike.into_values().filter_map(only).collect();
        links.arrange();
        links
    }
}
