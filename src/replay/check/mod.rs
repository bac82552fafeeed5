//! Holds our end state against the module that XLA printed after the pass.
//!
//! This is the oracle of the replay, so it shares no matching with `lineage`.

mod members;

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::{Replay, Timeline};
use crate::limits;
use crate::program::names::{is_same_opcode, stem, without_number};
use crate::program::{CompId, FusionKind, Kind, NodeId};

/// How many operands a difference names.
const LISTED_OPERANDS: usize = 4;

/// What the check found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// A sentence for each.
    pub differences: Vec<String>,
    pub confirmed: Vec<Confirmed>,
    /// Whether XLA's module has any fusion that the log names, as one from before the pass would not.
    pub has_logged_fusion: bool,
}

/// One of our fusions that XLA has too, with the name and the kind that it has there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmed {
    pub node: NodeId,
    pub name: String,
    pub kind: FusionKind,
}

/// An instruction's result, and a hash of the indices that lead to a part of that.
type Value = (NodeId, u64);

/// One end state, in which `get-tuple-element`s are part of the edges: XLA adds some and prints others as operands.
struct EndState<'a> {
    timeline: &'a Timeline,
    values: TiVec<NodeId, Value>,
}

impl<'a> EndState<'a> {
    fn new(timeline: &'a Timeline) -> Self {
        let (program, end) = (&timeline.program, timeline.end());
        let mut values: TiVec<NodeId, Value> = program.instructions.keys().map(|node| (node, 0)).collect();
        for (node, instruction) in program.instructions.iter_enumerated() {
            if instruction.kind == Kind::GetTupleElement
                && let Some(tuple) = timeline.operands(node, end).next()
            {
                // The log doesn't say in which order a fusion's outputs come.
                let (source, path) = values[tuple];
                let path = FixedState::default().hash_one((path, program.element_index(node)));
                values[node] = (source, if timeline.is_fusion(source, end) { 0 } else { path });
            }
        }
        Self { timeline, values }
    }

    fn nodes(&self, computation: CompId) -> Vec<NodeId> {
        self.timeline
            .nodes(computation, self.timeline.end())
            .filter(|&node| self.values[node].0 == node)
            .collect()
    }

    fn name(&self, node: NodeId) -> &'a str {
        self.timeline.name(node, self.timeline.end())
    }

    fn operands(&self, node: NodeId) -> impl Iterator<Item = Value> {
        self.timeline.operands(node, self.timeline.end()).map(|operand| self.values[operand])
    }

    fn root(&self, computation: CompId) -> Option<Value> {
        let root = self.timeline.program.computations[computation].root?;
        Some(self.values[self.timeline.holder(root, self.timeline.end())])
    }

    fn is_fusion(&self, node: NodeId) -> bool {
        self.timeline.is_fusion(node, self.timeline.end())
    }
}

struct Comparer<'a> {
    replay: &'a Replay,
    ours: EndState<'a>,
    theirs: EndState<'a>,
    /// For each of our nodes, XLA's.
    partners: TiVec<NodeId, Option<NodeId>>,
    found: Check,
}

/// Compares each fusion's members, the wiring between kernels, and names where the log has them.
pub fn check(ours: &Replay, theirs: &Timeline) -> Check {
    let program = &ours.program;
    let partners = vec![None; program.instructions.len()].into();
    let mut comparer = Comparer {
        replay: ours,
        ours: EndState::new(ours),
        theirs: EndState::new(theirs),
        partners,
        found: Check::default(),
    };
    let by_name = theirs.program.computations_by_name();
    let live = program.live_computations();
    for computation in program.outer_computations() {
        let name = program.computation_name(computation);
        // One without caller or steps may be a former fusion body, which XLA leaves alone.
        let is_used =
            live[computation] || ours.caller(computation).is_some() || ours.steps_in(computation) > 0;
        match by_name.get(name) {
            Some(&partner) if is_used => comparer.computation(computation, partner),
            None if live[computation] => {
                comparer.differ(format!("XLA's output lacks the computation {name}."))
            }
            _ => {}
        }
    }
    comparer.found
}

impl<'a> Comparer<'a> {
    fn differ(&mut self, difference: String) {
        self.found.differences.push(difference);
    }

    fn computation(&mut self, ours: CompId, theirs: CompId) {
        let (our_nodes, their_nodes) = (self.ours.nodes(ours), self.theirs.nodes(theirs));
        let left = self.pair_by_name(&our_nodes, their_nodes);
        self.pair_others(&our_nodes, &left);
        for &node in &our_nodes {
            match self.partners[node] {
                Some(partner) => self.node(node, partner),
                None => self.differ(format!("XLA's output lacks {}.", self.ours.name(node))),
            }
        }
        let paired: HashSet<_> = our_nodes.iter().filter_map(|&node| self.partners[node]).collect();
        for node in left.into_iter().filter(|node| !paired.contains(node)) {
            let theirs = self.theirs.timeline;
            // XLA leaves the constants that it has fused in the module.
            if theirs.program.kind(node) != Kind::Constant || !theirs.user_links(node).is_empty() {
                self.differ(format!("Only XLA's output has {}.", self.theirs.name(node)));
            }
        }
        if self
            .ours
            .root(ours)
            .and_then(|root| self.translated(root))
            .is_some_and(|root| Some(root) != self.theirs.root(theirs))
        {
            self.differ(format!(
                "{} has another root in XLA's output.",
                self.ours.timeline.program.computation_name(ours)
            ));
        }
    }

    /// Gives XLA's nodes that are left without a partner.
    fn pair_by_name(&mut self, ours: &[NodeId], mut theirs: Vec<NodeId>) -> Vec<NodeId> {
        let timeline = self.ours.timeline;
        let mut unpaired: HashMap<_, _> = theirs.iter().map(|&node| (self.theirs.name(node), node)).collect();
        for &node in ours.iter().filter(|&&node| !timeline.is_unnamed_fusion(node, timeline.end())) {
            let name = self.ours.name(node);
            self.partners[node] = unpaired.remove(name);
            self.found.has_logged_fusion |=
                self.partners[node].is_some() && name != timeline.program.name_of(node);
        }
        theirs.retain(|&node| unpaired.contains_key(self.theirs.name(node)));
        theirs
    }

    /// Pairs nodes whose names aren't logged, such as the constant phase's fusions, by root and then by operands.
    fn pair_others(&mut self, ours: &[NodeId], theirs: &[NodeId]) {
        let timeline = self.ours.timeline;
        let (our_program, their_program) = (&timeline.program, &self.theirs.timeline.program);
        let mut by_root: HashMap<_, Vec<_>> = HashMap::default();
        for &node in theirs.iter().rev() {
            let root = their_program.fusion_body(node).and_then(|body| their_program.computations[body].root);
            by_root.entry(root_key(their_program.name_of(root.unwrap_or(node)))).or_default().push(node);
        }
        for &node in ours {
            let is_logged = !timeline.is_unnamed_fusion(node, timeline.end())
                && self.replay.log.strings.find(self.ours.name(node)).is_some();
            if is_logged || self.partners[node].is_some() {
                continue;
            }
            let Some(candidates) = by_root.get_mut(root_key(our_program.name_of(node))) else { continue };
            let fits = |&partner: &NodeId| {
                our_program.shape_text(node) == their_program.shape_text(partner)
                    && self.other_operands(node, partner).is_empty()
            };
            let fitting = candidates.iter().rev().take(limits::LOOK_ALIKES).position(fits).unwrap_or(0);
            self.partners[node] =
                candidates.len().checked_sub(fitting + 1).map(|index| candidates.remove(index));
        }
    }

    fn translated(&self, (node, element): Value) -> Option<Value> {
        Some((self.partners[node]?, element))
    }

    /// XLA's names for the values that only one of the two reads. One without a partner has a difference of its own.
    fn other_operands(&self, ours: NodeId, theirs: NodeId) -> Vec<&'a str> {
        let Some(our_operands) =
            self.ours.operands(ours).map(|it| self.translated(it)).collect::<Option<Vec<_>>>()
        else {
            return Vec::new();
        };
        let their_operands: Vec<_> = self.theirs.operands(theirs).collect();
        let mut others = Vec::new();
        for (one, other) in [(&our_operands, &their_operands), (&their_operands, &our_operands)] {
            let other: HashSet<_> = other.iter().collect();
            others.extend(
                one.iter().filter(|value| !other.contains(value)).map(|&(node, _)| self.theirs.name(node)),
            );
        }
        others
    }

    fn node(&mut self, ours: NodeId, theirs: NodeId) {
        let known = self.found.differences.len();
        let name = self.theirs.name(theirs);
        let (timeline, their_timeline, end) =
            (self.ours.timeline, self.theirs.timeline, self.ours.timeline.end());
        let (our_opcode, their_opcode) = (timeline.opcode(ours, end), their_timeline.program.opcode(theirs));
        if !is_same_opcode(our_opcode, their_opcode) {
            self.differ(format!("{name} is {their_opcode} in XLA's output, and {our_opcode} in the replay."));
        } else if self.ours.is_fusion(ours)
            && let Some(members) = members::difference([(timeline, ours), (their_timeline, theirs)])
        {
            self.differ(format!("{name} has other members: {members}."));
        }
        let (our_shape, their_shape) =
            (timeline.program.shape_text(ours), their_timeline.program.shape_text(theirs));
        if our_shape != their_shape && !timeline.has_extra_outputs(ours, end) {
            self.differ(format!("{name} is {their_shape} in XLA's output, and {our_shape} in the replay."));
        }
        let mut operands = self.other_operands(ours, theirs);
        operands.truncate(LISTED_OPERANDS);
        if !operands.is_empty() {
            self.differ(format!(
                "{name} has other operands: only one of the two reads {}.",
                operands.join(", ")
            ));
        }
        if self.found.differences.len() == known
            && let Kind::Fusion(kind) = their_timeline.program.kind(theirs)
        {
            self.found.confirmed.push(Confirmed { node: ours, name: name.to_owned(), kind });
        }
    }
}

/// What a name has in common with its copy's, also when that gets a new first number.
fn root_key(name: &str) -> &str {
    if stem(name) == name { without_number(name) } else { stem(name) }
}
