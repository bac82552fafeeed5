//! A program as one graph of values, whatever was fused.
//!
//! Fusion bodies are opened, and the copies that fusion made of an instruction become one op again. A module
//! therefore gives the same graph before and after the pass.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::label::{self, Label, Labeller, mix};
use crate::analysis::why::traffic;
use crate::limits;
use crate::program::{CompId, Family, Kind, NodeId, Program};
use crate::replay::Timeline;

/// An index into [`Flow::ops`].
pub type OpId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Parameter,
    /// A constant, an iota or another op without operands. Much shares one, so it says little about its users.
    Literal,
    /// Only moves, reshapes or converts one value. Compiler versions differ most in these, so edges skip them.
    Glue,
    /// Makes or takes apart a tuple, or stands for what a computation returns.
    Plumbing,
    Work,
}

#[derive(Debug)]
pub struct Op {
    /// The first instruction that computes it.
    pub node: NodeId,
    /// The instruction outside fusion bodies whose result it is, or else the first that holds it.
    pub outer: NodeId,
    pub role: Role,
    pub family: Family,
    /// Whether it is a matrix product or a library call, or part of one.
    pub is_library: bool,
    pub label: Label,
    /// The operands as written, then the results of the computations that it runs.
    pub operands: Vec<OpId>,
    /// The operands' sources.
    pub inputs: Vec<OpId>,
    /// The ops other than glue that have this one as an input, sorted.
    pub users: Vec<OpId>,
    /// The op itself, or for glue the nearest op above that is none.
    pub source: OpId,
    /// A hash of the glue from the source down to here.
    pub path: u64,
}

/// The ops of every launched computation, operands first.
#[derive(Debug)]
pub struct Flow {
    pub ops: Vec<Op>,
    /// The value of each instruction. For a fusion with several outputs, the first.
    pub op_of: TiVec<NodeId, Option<OpId>>,
    /// What each computation returns.
    pub results: TiVec<CompId, Option<OpId>>,
}

impl Flow {
    pub fn of(timeline: &Timeline) -> Self {
        let program = &timeline.program;
        let mut builder = Builder {
            timeline,
            labeller: Labeller::new(program),
            flow: Self {
                ops: Vec::with_capacity(program.instructions.len()),
                op_of: vec![None; program.instructions.len()].into(),
                results: vec![None; program.computations.len()].into(),
            },
            callers: vec![0; program.computations.len()].into(),
            known: HashMap::default(),
        };
        program.calls.iter().for_each(|call| builder.callers[call.computation] += 1);
        callees_first(program).into_iter().for_each(|computation| builder.computation(computation));
        builder.flow
    }

    /// Whether `user` has `input` among its inputs.
    pub fn feeds(&self, input: OpId, user: OpId) -> bool {
        self.ops[input].users.binary_search(&user).is_ok()
    }

    /// The instruction's values: one, or each output of a fusion.
    pub fn outputs(&self, program: &Program, node: NodeId) -> Vec<OpId> {
        let parts = tuple_parts(program, node).unwrap_or_default().iter();
        parts.chain([&node]).filter_map(|&part| self.op_of[part]).collect()
    }
}

/// The operands of a tuple, or of the tuple that a fusion ends in.
fn tuple_parts(program: &Program, node: NodeId) -> Option<&[NodeId]> {
    let tuple = program.fusion_body(node).map_or(Some(node), |body| program.computations[body].root)?;
    (program.instructions[tuple].kind == Kind::Tuple).then(|| program.operands(tuple))
}

/// The launched computations, each after those that it runs.
fn callees_first(program: &Program) -> Vec<CompId> {
    let mut is_due: TiVec<CompId, _> = vec![false; program.computations.len()].into();
    traffic::launched_computations(program).into_iter().for_each(|computation| is_due[computation] = true);
    let mut order = Vec::new();
    let mut pending = Vec::from_iter(program.entry.map(|entry| (entry, false)));
    while let Some((computation, has_callees_done)) = pending.pop() {
        if has_callees_done {
            order.push(computation);
        } else if std::mem::take(&mut is_due[computation]) {
            pending.push((computation, true));
            let calls =
                program.computations[computation].instructions.iter().flat_map(|&node| program.calls(node));
            pending.extend(calls.map(|call| (call.computation, false)));
        }
    }
    order
}

struct Builder<'a> {
    timeline: &'a Timeline,
    labeller: Labeller<'a>,
    flow: Flow,
    callers: TiVec<CompId, u32>,
    /// The current computation's ops, by a hash of their label and operands.
    known: HashMap<u64, OpId>,
}

impl Builder<'_> {
    fn computation(&mut self, id: CompId) {
        let (timeline, program) = (self.timeline, &self.timeline.program);
        let computation = &program.computations[id];
        self.labeller.enter(id);
        self.known = HashMap::default();
        for &node in &computation.instructions {
            let matters = !timeline.user_links(node).is_empty()
                || program.is_root(node)
                || matches!(program.instructions[node].kind, Kind::Parameter(_))
                || traffic::is_kernel(timeline, node, 0);
            if matters {
                self.flow.op_of[node] = self.value(node, node, 0);
                self.claim_outputs(node);
            }
        }
        if let Some(root) = computation.root {
            let operation =
                label::hash(if program.entry == Some(id) { "the entry's result" } else { "result" });
            let label = Label { operation, outline: operation, exact: operation, ..Label::default() };
            let operands = Vec::from_iter(self.flow.op_of[root]);
            self.flow.results[id] = Some(self.push(root, root, Role::Plumbing, label, operands));
        }
    }

    /// A copy in another fusion may have come before the fusion that writes the value.
    fn claim_outputs(&mut self, node: NodeId) {
        let program = &self.timeline.program;
        if program.fusion_body(node).is_some() {
            self.flow.outputs(program, node).into_iter().for_each(|op| self.flow.ops[op].outer = node);
        }
    }

    /// The op for an instruction that is `depth` fusions deep in `outer`.
    fn value(&mut self, node: NodeId, outer: NodeId, depth: usize) -> Option<OpId> {
        let program = &self.timeline.program;
        // Opening bodies that are shared could double the graph at each level.
        let body =
            program.fusion_body(node).filter(|&body| self.callers[body] == 1 && depth < limits::NESTING);
        if let Some(body) = body.map(|body| &program.computations[body]) {
            for &inner in &body.instructions {
                let operand =
                    |of, index| program.operands(of).get(index).and_then(|&it: &NodeId| self.flow.op_of[it]);
                self.flow.op_of[inner] = match program.instructions[inner].kind {
                    Kind::Parameter(number) => operand(node, number as usize),
                    Kind::Tuple if body.root == Some(inner) => operand(inner, 0),
                    _ => self.value(inner, outer, depth + 1),
                };
            }
            return self.flow.op_of[body.root?];
        }
        let selected =
            label::selection(program, node).and_then(|(tuple, index)| match tuple_parts(program, tuple) {
                Some(parts) => self.flow.op_of[*parts.get(index)?],
                // A library call's body leaves out the scratch buffer that follows its result.
                None => program.fusion_body(tuple).filter(|_| index == 0).and(self.flow.op_of[tuple]),
            });
        selected.or_else(|| Some(self.intern(node, outer)))
    }

    fn intern(&mut self, node: NodeId, outer: NodeId) -> OpId {
        let program = &self.timeline.program;
        let label = self.labeller.label(node);
        let results = program.calls(node).iter().map(|call| self.flow.results[call.computation]);
        let operands = program.operands(node).iter().map(|&operand| self.flow.op_of[operand]);
        let operands: Vec<_> = operands.chain(results).flatten().collect();
        let role = self.role(node, &operands);
        // Large constants have lost their values, so equal labels don't make them equal.
        if program.instructions[node].kind == Kind::Constant && !program.is_scalar_constant(node) {
            return self.push(node, outer, role, label, operands);
        }
        let key = operands.iter().fold(label.exact, |key, &operand| mix(&[key, operand as u64]));
        let op = *self.known.entry(key).or_insert(self.flow.ops.len());
        if op == self.flow.ops.len() { self.push(node, outer, role, label, operands) } else { op }
    }

    fn role(&self, node: NodeId, operands: &[OpId]) -> Role {
        let program = &self.timeline.program;
        let instruction = &program.instructions[node];
        let Some(first) = operands.first().map(|&operand| &self.flow.ops[operand]) else {
            return if matches!(instruction.kind, Kind::Parameter(_)) {
                Role::Parameter
            } else {
                Role::Literal
            };
        };
        match instruction.kind {
            // A library call returns a tuple where the op that it replaces returns an array.
            Kind::GetTupleElement if first.family == Family::Library => Role::Glue,
            Kind::GetTupleElement | Kind::Tuple => Role::Plumbing,
            Kind::Fusion(_) => Role::Work,
            _ if instruction.family == Family::Reshaping => Role::Glue,
            _ if matches!(label::operation(program, node), "convert" | "copy" | "typecast") => Role::Glue,
            _ => Role::Work,
        }
    }

    fn push(&mut self, node: NodeId, outer: NodeId, role: Role, label: Label, operands: Vec<OpId>) -> OpId {
        let ops = &mut self.flow.ops;
        let id = ops.len();
        let (source, path, inputs) = match operands.first().filter(|_| role == Role::Glue) {
            Some(&operand) => (ops[operand].source, mix(&[ops[operand].path, label.exact]), Vec::new()),
            None => (id, 0, operands.iter().map(|&operand| ops[operand].source).collect()),
        };
        for &input in &inputs {
            if ops[input].users.last() != Some(&id) {
                ops[input].users.push(id);
            }
        }
        let [family, outer_family] = [node, outer].map(|it| self.timeline.program.instructions[it].family);
        let is_library = outer_family == Family::Library;
        ops.push(Op {
            node,
            outer,
            role,
            family,
            is_library,
            label,
            operands,
            inputs,
            users: Vec::new(),
            source,
            path,
        });
        id
    }
}
