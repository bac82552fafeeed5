//! Makes a program's flow.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::{Flow, Op, OpId, Role, tuple_parts};
use crate::limits;
use crate::lineage::structure::label::{self, Label, Labeller, mix};
use crate::program::{CompId, Family, Kind, NodeId, Program};
use crate::replay::Timeline;

impl Flow {
    /// The flow of the module before the pass.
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
            is_inlined: vec![false; program.computations.len()].into(),
            known: HashMap::default(),
        };
        for call in &program.calls {
            builder.callers[call.computation] += 1;
        }
        for computation in builder.plan() {
            builder.computation(computation);
        }
        builder.flow
    }
}

/// The computation that a plain call runs. Loops, branches and asynchronous starts are no plain calls.
fn callee(program: &Program, node: NodeId) -> Option<CompId> {
    let (instruction, &[call]) = (&program.instructions[node], program.calls(node)) else { return None };
    let is_plain = instruction.family == Family::Control && instruction.kind == Kind::Other;
    (is_plain && !program.opcode(node).starts_with("async")).then_some(call.computation)
}

struct Builder<'a> {
    timeline: &'a Timeline,
    labeller: Labeller<'a>,
    flow: Flow,
    callers: TiVec<CompId, u32>,
    /// Whether a computation's ops stand in place of its only call.
    is_inlined: TiVec<CompId, bool>,
    /// The current computation's ops, by a hash of their label and operands.
    known: HashMap<u64, OpId>,
}

impl Builder<'_> {
    /// Marks the computations to inline, and gives the other launched ones, each after those that it runs.
    fn plan(&mut self) -> Vec<CompId> {
        let program = &self.timeline.program;
        let mut is_due: TiVec<CompId, _> = vec![false; program.computations.len()].into();
        for computation in program.launched_computations() {
            is_due[computation] = true;
        }
        let mut order = Vec::new();
        // A depth says how many inlined calls deep a computation is. Without one, its callees are done.
        let mut pending = Vec::from_iter(program.entry.map(|entry| (entry, Some(0))));
        while let Some((computation, depth)) = pending.pop() {
            match depth {
                None => order.push(computation),
                Some(depth) if std::mem::take(&mut is_due[computation]) => {
                    self.is_inlined[computation] = depth > 0;
                    if depth == 0 {
                        pending.push((computation, None));
                    }
                    for &node in &program.computations[computation].instructions {
                        let may_inline = callee(program, node).is_some_and(|it| self.callers[it] == 1);
                        let depth = if may_inline && depth < limits::NESTING { depth + 1 } else { 0 };
                        pending
                            .extend(program.calls(node).iter().map(|call| (call.computation, Some(depth))));
                    }
                }
                Some(_) => {}
            }
        }
        order
    }

    fn computation(&mut self, id: CompId) {
        let program = &self.timeline.program;
        let computation = &program.computations[id];
        self.labeller.enter(id);
        self.known = HashMap::default();
        self.instructions(id, None);
        if let Some(root) = computation.root {
            let operation =
                label::hash(if program.entry == Some(id) { "the entry's result" } else { "result" });
            let label = Label { operation, outline: operation, exact: operation, ..Label::default() };
            let operands = Vec::from_iter(self.flow.op_of[root]);
            self.flow.results[id] = Some(self.push(root, root, Role::Plumbing, label, operands));
        }
    }

    /// Gives each instruction of a computation its op. An inlined one has its `call`'s operands as parameters.
    fn instructions(&mut self, computation: CompId, call: Option<NodeId>) {
        let (timeline, program) = (self.timeline, &self.timeline.program);
        for &node in &program.computations[computation].instructions {
            let kind = program.kind(node);
            let is_unused = timeline.user_links(node).is_empty() && !program.is_root(node);
            self.flow.op_of[node] =
                match (kind, call, callee(program, node).filter(|&it| self.is_inlined[it])) {
                    (Kind::Parameter(number), Some(call), _) => self.operand(call, number as usize),
                    (Kind::Parameter(_), ..) => self.value(node, node, 0),
                    (.., Some(callee)) => {
                        self.instructions(callee, Some(node));
                        program.computations[callee].root.and_then(|root| self.flow.op_of[root])
                    }
                    _ if is_unused && !timeline.does_work(node, 0) => None,
                    _ => self.value(node, node, 0),
                };
            self.claim_outputs(node);
        }
    }

    fn operand(&self, node: NodeId, index: usize) -> Option<OpId> {
        self.flow.op_of[*self.timeline.program.operands(node).get(index)?]
    }

    /// The value that a `get-tuple-element` takes, where it is known what was put there.
    fn selected(&self, node: NodeId) -> Option<OpId> {
        let program = &self.timeline.program;
        let (tuple, index) = program.selection(node)?;
        let op = self.flow.op_of[tuple]?;
        match tuple_parts(program, tuple).or_else(|| tuple_parts(program, self.flow.ops[op].node)) {
            Some(parts) => self.flow.op_of[*parts.get(index)?],
            // A library call's body leaves out the scratch buffer that follows its result.
            None if index == 0 && program.fusion_body(tuple).is_some() => Some(op),
            None => None,
        }
    }

    /// A copy in another fusion may have come before the fusion that writes the value.
    fn claim_outputs(&mut self, node: NodeId) {
        let program = &self.timeline.program;
        if program.fusion_body(node).is_some() {
            for op in self.flow.outputs(program, node) {
                self.flow.ops[op].outer = node;
            }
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
                self.flow.op_of[inner] = match program.kind(inner) {
                    Kind::Parameter(number) => self.operand(node, number as usize),
                    Kind::Tuple if body.root == Some(inner) => self.operand(inner, 0),
                    _ => self.value(inner, outer, depth + 1),
                };
            }
            return self.flow.op_of[body.root?];
        }
        self.selected(node).or_else(|| Some(self.intern(node, outer)))
    }

    fn intern(&mut self, node: NodeId, outer: NodeId) -> OpId {
        let program = &self.timeline.program;
        let label = self.labeller.label(node);
        let results = program.calls(node).iter().map(|call| self.flow.results[call.computation]);
        let operands = program.operands(node).iter().map(|&operand| self.flow.op_of[operand]);
        let operands: Vec<_> = operands.chain(results).flatten().collect();
        let role = self.role(node, &operands);
        // Large constants have lost their values, so equal labels don't make them equal.
        if program.kind(node) == Kind::Constant && !program.is_scalar_constant(node) {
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
        let [family, outer_family] = [node, outer].map(|it| self.timeline.program.family(it));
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
