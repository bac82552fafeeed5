//! The tree while it grows. Each part starts as a list of instructions, and is divided until that is small.

use std::ops::{Index, IndexMut};

use super::flow::Flow;
use super::ops::Ops;
use super::{Part, PartKind, wording};
use crate::limits;
use crate::program::{CompId, Kind, NodeId, Phase, Program};

/// The most ops of a leaf, apart from parameters and constants.
pub const LEAF_OPS: usize = 80;
/// A part with no more ops than this is a leaf even if it has scopes of its own.
const SMALL_OPS: usize = 32;

#[derive(Default)]
pub struct Draft {
    pub part: Part,
    pub parent: usize,
    pub children: Vec<usize>,
    /// Each after its operands.
    pub nodes: Vec<NodeId>,
    /// Set if the nodes are all of this computation.
    pub computation: Option<CompId>,
    /// Whether its children take its place, if there is room for them.
    pub is_open: bool,
    pub is_in_repeat: bool,
    pub is_in_update: bool,
    /// How far below its computation's part it is.
    level: u32,
}

/// A draft's index is above its parent's, and the root's is 0.
pub struct Drafts<'a> {
    pub ops: Ops<'a>,
    pub all: Vec<Draft>,
    pub loss: Option<NodeId>,
}

impl Index<usize> for Drafts<'_> {
    type Output = Draft;

    fn index(&self, draft: usize) -> &Draft {
        &self.all[draft]
    }
}

impl IndexMut<usize> for Drafts<'_> {
    fn index_mut(&mut self, draft: usize) -> &mut Draft {
        &mut self.all[draft]
    }
}

impl<'a> Drafts<'a> {
    pub fn of(program: &'a Program) -> Self {
        let part = Part { name: limits::clipped(&program.name).to_owned(), ..Part::default() };
        let mut drafts =
            Self { ops: Ops::of(program), all: vec![Draft { part, ..Draft::default() }], loss: None };
        if let Some(entry) = program.entry {
            let whole = drafts.add_computation(0, wording::ENTRY, entry);
            drafts[whole].is_open = true;
        }
        if !drafts.ops.functions.is_empty() {
            let holder = drafts.add(0, PartKind::Scope, wording::FUNCTIONS.to_owned());
            for function in std::mem::take(&mut drafts.ops.functions) {
                drafts.add_computation(holder, limits::clipped(program.computation_name(function)), function);
            }
        }
        // Depth first, since the backward pass and the update are named after the layers of the pass before.
        let mut pending = vec![0];
        while let Some(draft) = pending.pop() {
            drafts.divide(draft);
            pending.extend(drafts[draft].children.iter().rev());
        }
        drafts
    }

    pub fn add(&mut self, parent: usize, kind: PartKind, name: String) -> usize {
        let (index, above) = (self.all.len(), &mut self.all[parent]);
        above.children.push(index);
        let is_inferred = kind == PartKind::Block;
        let draft = Draft {
            part: Part { name, kind, phase: above.part.phase, is_inferred, ..Part::default() },
            parent,
            is_in_repeat: above.is_in_repeat || above.part.kind == PartKind::Repeats,
            is_in_update: above.is_in_update,
            level: above.level + 1,
            ..Draft::default()
        };
        self.all.push(draft);
        index
    }

    /// Adds the nodes, if there are any, as a part that is named after what it holds.
    pub fn add_block(&mut self, parent: usize, nodes: Vec<NodeId>) {
        self.add_named_block(parent, "", nodes);
    }

    pub fn add_named_block(&mut self, parent: usize, name: &str, nodes: Vec<NodeId>) {
        if !nodes.is_empty() {
            let block = self.add(parent, PartKind::Block, name.to_owned());
            (self[block].nodes, self[block].is_open) = (nodes, name.is_empty());
        }
    }

    /// Adds the op among the nodes that has bodies, with the other nodes and with those bodies.
    pub fn add_loop(&mut self, parent: usize, nodes: Vec<NodeId>) {
        let program = self.ops.program;
        let Some(node) = nodes.iter().copied().find(|&node| self.ops[node].has_bodies) else { return };
        self.ops[node].has_bodies = false;
        let calls = program.calls(node);
        let size = |computation: CompId| program.computations[computation].instructions.len();
        let is_body = |role: &str| role != "condition";
        let main = calls.iter().max_by_key(|it| (is_body(&program.strings[it.role]), size(it.computation)));
        let Some(computation) = main.map(|call| call.computation) else { return };
        let holder = self.add(parent, PartKind::Loop { node, computation }, wording::control(program, node));
        let own = self.add(holder, PartKind::Plumbing, wording::control_op(program, node));
        self[own].nodes = nodes;
        let is_only_body = calls.iter().filter(|call| is_body(&program.strings[call.role])).count() == 1;
        for (index, call) in calls.iter().enumerate().filter(|(_, call)| size(call.computation) > 0) {
            let name = wording::body(&program.strings[call.role], index);
            let body = self.add_computation(holder, &name, call.computation);
            self[body].is_open = is_only_body && call.computation == computation;
        }
    }

    fn add_computation(&mut self, parent: usize, name: &str, computation: CompId) -> usize {
        let whole = self.add(parent, PartKind::Scope, name.to_owned());
        self[whole].nodes = self.ops.sorted(computation);
        (self[whole].computation, self[whole].level) = (Some(computation), 0);
        whole
    }

    /// The latest repeat of a pass whose values the nodes read.
    pub fn last_instance_read(&self, nodes: &[NodeId], phase: Phase) -> Option<usize> {
        let operands = nodes.iter().flat_map(|&node| self.ops.program.operands(node));
        let instances =
            operands.filter(|&&it| !self.ops[it].is_uniform).map(|&it| self.ops[it].instance as usize);
        let is_wanted = |it: &Draft| it.is_in_repeat && !it.is_in_update && it.part.phase == phase;
        instances.filter(|&instance| is_wanted(&self[instance])).max()
    }

    /// Gives a draft its children, unless it is to be a leaf.
    fn divide(&mut self, draft: usize) {
        let nodes = std::mem::take(&mut self[draft].nodes);
        let parent = &self[self[draft].parent];
        let is_instance = parent.part.kind == PartKind::Repeats;
        if is_instance && !parent.is_in_repeat {
            for &node in &nodes {
                if self.ops[node].instance == 0 {
                    self.ops[node].instance = draft as u32;
                }
            }
        }
        let is_whole = self[draft].computation.is_some();
        let has_loops = nodes.iter().any(|&node| self.ops[node].has_bodies);
        let is_mixed = self[draft].part.phase == Phase::Backward
            && nodes.iter().any(|&node| self.ops[node].stack.phase == Phase::Rematerialised);
        if self.ops.size(&nodes) <= self.small_ops(draft) && !has_loops && !is_mixed {
            self[draft].nodes = nodes;
            return;
        }
        let (inner, results) =
            if is_whole { self.without_results(draft, &nodes) } else { (nodes.clone(), Vec::new()) };
        let flow = Flow::as_given(&mut self.ops, inner.clone());
        let is_divided =
            is_whole && self[draft].part.phase == Phase::Plain && self.divide_into_passes(draft, &flow)
                || (is_whole || is_instance) && self.divide_off_rematerialised(draft, &flow)
                || self.divide_flow(draft, flow, has_loops);
        if !is_divided && self.ops.size(&nodes) <= LEAF_OPS {
            self[draft].nodes = nodes;
            return;
        }
        if !is_divided {
            self.add_block(draft, inner);
        }
        if !results.is_empty() {
            let last = self.add(draft, PartKind::Plumbing, wording::RESULTS.to_owned());
            self[last].nodes = results;
        }
    }

    /// Even the smallest module shows its outermost scopes.
    fn small_ops(&self, draft: usize) -> usize {
        if self[draft].parent == 0 { 1 } else { SMALL_OPS }
    }

    /// Tries the ways to divide a part, from the most telling, and says whether one worked.
    fn divide_flow(&mut self, draft: usize, flow: Flow, has_loops: bool) -> bool {
        let size = self.ops.size(&flow.nodes);
        let is_large = size > LEAF_OPS;
        if self[draft].level > limits::PART_LEVELS {
            flow.nodes.iter().for_each(|&node| self.ops[node].stack.names = 0..0);
        }
        let may_search = is_large && self[draft].level <= limits::PART_LEVELS;
        let working = flow.nodes.iter().filter(|&&node| self.ops[node].computes);
        let named = working.clone().filter(|&&node| self.ops.next_name(node).is_some()).count();
        let has_scopes = has_loops || named > 0 && size > self.small_ops(draft);
        // A few names, such as those of a library that the model uses, must not hide its layers.
        let is_named = named > 0 && 3 * named >= working.count();
        let is_light = flow.depths.iter().all(|&depth| depth == 0);
        if may_search && !has_scopes && is_light && self.divide_into_strands(draft, &flow) {
            return true;
        }
        if !is_large && !has_scopes {
            return self.divide_off_rematerialised(draft, &flow);
        }
        let flow = flow.along_spine(&mut self.ops);
        // An optimiser's long sums repeat too, but say nothing of the model.
        let is_sum = is_light && self[draft].is_in_update;
        if may_search && !is_named && !is_sum && self.divide_into_repeats(draft, &flow)
            || has_scopes && self.divide_into_scopes(draft, &flow)
            || self.divide_off_rematerialised(draft, &flow)
        {
            return true;
        }
        if is_large {
            self.divide_at_narrows(draft, &flow);
        }
        is_large
    }

    /// Takes out the tuple at a computation's root, which reads from every part, and values that only pass through.
    fn without_results(&mut self, draft: usize, nodes: &[NodeId]) -> (Vec<NodeId>, Vec<NodeId>) {
        let program = self.ops.program;
        let root = self[draft].computation.and_then(|computation| program.computations[computation].root);
        let tuple = root.filter(|&root| program.instructions[root].kind == Kind::Tuple);
        for &result in tuple.map_or(root.as_slice(), |tuple| program.operands(tuple)) {
            self.ops[result].is_result = true;
        }
        let Some(tuple) = tuple.filter(|&tuple| program.operands(tuple).len() > 1) else {
            return (nodes.to_vec(), Vec::new());
        };
        let flow = Flow::as_given(&mut self.ops, nodes.to_vec());
        let mut works = flow.marks(&|node| {
            self.ops[node].computes && !self.ops[node].is_uniform || self.ops[node].has_bodies
        });
        flow.spread_down(&mut works);
        nodes.iter().zip(&mut works).for_each(|(&node, works)| *works &= node != tuple);
        flow.spread_up(&mut works);
        let mut split = flow.split(&works.iter().map(|&works| works.into()).collect::<Vec<_>>(), 2);
        (split.swap_remove(1), split.swap_remove(0))
    }
}
