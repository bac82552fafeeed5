//! Which instructions do work when a program runs, and which only arrange it.

use super::{CompId, Family, Kind, NodeId, Program, Role};

/// Ops that only order or label other work.
const MARKERS: [&str; 4] = ["after-all", "add-dependency", "opt-barrier", "domain"];
/// Custom calls for which the runtime launches nothing.
const IDLE_TARGETS: [&str; 3] = ["AllocateBuffer", "CreateBuffer", "NopReturnToken"];
/// Custom calls that only give their operand's memory another type.
const ALIASING_TARGETS: [&str; 2] = ["Pin", "Unpin"];

impl Program {
    /// The computations whose nodes are launched: the entry, and what it reaches through loops, branches and calls.
    pub fn launched_computations(&self) -> Vec<CompId> {
        let mut is_seen = vec![false; self.computations.len()];
        let mut launched = Vec::from_iter(self.entry);
        for &entry in &launched {
            is_seen[usize::from(entry)] = true;
        }
        let mut next = 0;
        while let Some(&computation) = launched.get(next) {
            next += 1;
            let nodes = self.computations[computation].instructions.iter();
            for call in nodes.filter(|&&node| self.runs_its_body(node)).flat_map(|&node| self.calls(node)) {
                if !std::mem::replace(&mut is_seen[usize::from(call.computation)], true) {
                    launched.push(call.computation);
                }
            }
        }
        launched
    }

    /// Whether the node is a loop, a branch or a call, which does no work but that of its computations.
    pub fn runs_its_body(&self, node: NodeId) -> bool {
        let instruction = &self.instructions[node];
        instruction.kind == Kind::ControlFlow
            || instruction.family == Family::Control && self.fusion_body(node).is_none()
    }

    /// Whether the node only hands on its operand's value: a marker, a pin, or a later part of an asynchronous op.
    pub fn passes_through(&self, node: NodeId) -> bool {
        let opcode = self.opcode(node);
        opcode.ends_with("-done")
            || opcode.ends_with("-update")
            || MARKERS.contains(&opcode)
            || self.target(node).is_some_and(|target| ALIASING_TARGETS.contains(&target))
    }

    /// Whether an instruction that is in no fusion launches a kernel, a library call or a transfer of its own.
    pub fn launches_work(&self, node: NodeId) -> bool {
        self.instructions[node].kind == Kind::Other
            && !self.runs_its_body(node)
            && !self.passes_through(node)
            && !self.target(node).is_some_and(|target| IDLE_TARGETS.contains(&target))
            && self.annotations.role(node) == Role::Plain
    }

    /// Whether a copy of the instruction repeats any work. Constants, broadcasts and the like are only indexing.
    pub fn computes(&self, node: NodeId) -> bool {
        !matches!(self.instructions[node].family, Family::Input | Family::Reshaping | Family::Other)
    }
}
