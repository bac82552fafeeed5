//! What dividing a model needs to know of each instruction, worked out once.

use std::ops::{Index, IndexMut, Range};

use super::landmarks::{Landmark, Landmarks};
use super::wording::GATHER;
use crate::limits;
use crate::lists::{Ordered, post_order};
use crate::program::{CompId, Family, Kind, NodeId, Phase, Program, Scope, ShapeKind, Sym, without_number};

/// A called function with no more instructions than this is not worth cutting its caller's part in three.
const SMALL_FUNCTION: usize = 24;

#[derive(Clone, Debug, Default)]
pub struct Op {
    /// Whether it counts towards a part's size, as all but parameters and constants do.
    pub counts: bool,
    pub computes: bool,
    /// A matrix product, a convolution or a library call, or a loop that holds one.
    pub is_heavy: bool,
    /// Whether it is made from the result of a heavy op or a lookup. The others prepare inputs, weights and masks.
    pub is_activation: bool,
    /// A scalar, or made of scalars alone as a broadcast of one is.
    pub is_uniform: bool,
    pub is_tuple: bool,
    /// Whether it takes an element from another op's result, and so belongs with that op.
    pub is_element: bool,
    /// Whether the computations that it runs are shown inside its part.
    pub has_bodies: bool,
    /// Whether its computation returns it. This is known once that has been divided.
    pub is_result: bool,
    pub landmark: Landmark,
    pub stack: Stack,
    /// The draft of the outermost repeat that holds it, or 0 while none does.
    pub instance: u32,
}

/// What an op's name stack says.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub is_known: bool,
    pub phase: Phase,
    /// Those of its scope's names that no part stands for yet, as places in `Ops::scopes`.
    pub names: Range<u32>,
}

pub struct Ops<'a> {
    pub program: &'a Program,
    ops: Vec<Op>,
    /// The names of each scope in turn, as indices of `names`.
    scopes: Vec<u32>,
    names: Ordered<&'a str, ()>,
    /// The launched computations that no op shows inside its part, apart from the entry.
    pub functions: Vec<CompId>,
    /// Whether any name stack tells of a backward pass.
    pub names_backward: bool,
    /// Where each node is in the list that is being read, and otherwise `u32::MAX`.
    pub places: Vec<u32>,
}

impl Index<NodeId> for Ops<'_> {
    type Output = Op;

    fn index(&self, node: NodeId) -> &Op {
        &self.ops[usize::from(node)]
    }
}

impl IndexMut<NodeId> for Ops<'_> {
    fn index_mut(&mut self, node: NodeId) -> &mut Op {
        &mut self.ops[usize::from(node)]
    }
}

impl<'a> Ops<'a> {
    pub fn of(program: &'a Program) -> Self {
        let count = program.instructions.len();
        let mut ops = Self {
            program,
            ops: vec![Op::default(); count],
            scopes: Vec::new(),
            names: Ordered::default(),
            functions: Vec::new(),
            names_backward: false,
            places: vec![u32::MAX; count],
        };
        let launched = program.launched_computations();
        let callers = ops.find_bodies(&launched);
        let mut landmarks = Landmarks::new(program);
        let mut stacks = vec![None; program.strings.count()];
        let mut is_heavy = vec![false; program.computations.len()];
        // Callees come first, so that a loop knows whether its body is heavy.
        for &computation in launched.iter().rev() {
            for &node in &program.computations[computation].instructions {
                let op_name = op_name(program, node);
                let stack = stacks[op_name.index()].get_or_insert_with(|| ops.stack(op_name)).clone();
                ops.describe(node, stack, landmarks.of(node), &is_heavy);
                is_heavy[usize::from(computation)] |= ops[node].is_heavy;
            }
        }
        for &computation in launched.iter().rev() {
            if let Some(caller) = callers[usize::from(computation)] {
                ops.drop_callers_names(computation, caller);
            }
        }
        ops
    }

    /// Chooses the ops that show their computations, and gives that op for each computation.
    fn find_bodies(&mut self, launched: &[CompId]) -> Vec<Option<NodeId>> {
        let program = self.program;
        let nodes = || launched.iter().flat_map(|&it| &program.computations[it].instructions);
        let runners: Vec<_> = nodes().copied().filter(|&node| program.runs_its_body(node)).collect();
        let mut uses = vec![0u32; program.computations.len()];
        let calls = runners.iter().flat_map(|&node| program.calls(node)).map(|call| call.computation);
        calls.chain(program.entry).for_each(|computation| uses[usize::from(computation)] += 1);
        let mut callers = vec![None; uses.len()];
        for node in runners {
            let bodies = || program.calls(node).iter().map(|call| call.computation);
            let size: usize = bodies().map(|body| program.computations[body].instructions.len()).sum();
            let least = if program.instructions[node].kind == Kind::ControlFlow { 0 } else { SMALL_FUNCTION };
            if size > least && bodies().all(|body| uses[usize::from(body)] == 1) {
                self[node].has_bodies = true;
                bodies().for_each(|body| callers[usize::from(body)] = Some(node));
            }
        }
        let is_apart = |&it: &CompId| {
            callers[usize::from(it)].is_none() && !program.computations[it].instructions.is_empty()
        };
        self.functions = launched.iter().copied().skip(1).filter(is_apart).collect();
        callers
    }

    fn stack(&mut self, op_name: Sym) -> Stack {
        let text = &self.program.strings[op_name];
        if !text.contains('/') {
            return Stack::default();
        }
        let Scope { names, phase, .. } = Scope::parse(text);
        let start = self.scopes.len() as u32;
        for &name in names.iter().take(limits::SCOPE_NAMES) {
            self.scopes.push(self.names.insert_full(name, ()).0 as u32);
        }
        self.names_backward |= phase == Phase::Backward;
        Stack { is_known: true, phase, names: start..self.scopes.len() as u32 }
    }

    fn describe(&mut self, node: NodeId, stack: Stack, landmark: Landmark, is_body_heavy: &[bool]) {
        let program = self.program;
        let (instruction, operands) = (&program.instructions[node], program.operands(node));
        let is_parameter = matches!(instruction.kind, Kind::Parameter(_));
        let shape = program.shape(node);
        let is_scalar = shape.elements().is_some_and(|elements| elements <= 1);
        let source = match (instruction.kind, operands) {
            (Kind::GetTupleElement, &[tuple]) if self[tuple].counts => Some(tuple),
            _ => None,
        };
        let is_heavy = if program.runs_its_body(node) {
            program.calls(node).iter().any(|call| is_body_heavy[usize::from(call.computation)])
        } else {
            instruction.family == Family::Library && !self.only_marks(node)
        };
        self[node] = Op {
            counts: !is_parameter && instruction.kind != Kind::Constant,
            computes: program.computes(node),
            is_heavy,
            is_activation: is_heavy
                || landmark == Some(GATHER)
                || operands.iter().any(|&it| self[it].is_activation),
            is_uniform: is_scalar
                || !is_parameter && operands.iter().all(|&operand| self[operand].is_uniform),
            is_tuple: matches!(shape.kind, ShapeKind::Tuple(_)),
            is_element: source.is_some(),
            landmark: if is_scalar && shape.dimensions().is_empty() { None } else { landmark },
            stack: match source {
                Some(source) => self[source].stack.clone(),
                None if is_parameter => Stack::default(),
                None => stack,
            },
            ..self[node]
        };
    }

    /// Whether it is a custom call that allocates, moves or annotates a value, as `Sharding` and `MoveToHost` do.
    fn only_marks(&self, node: NodeId) -> bool {
        let program = self.program;
        match program.operands(node) {
            [] => true,
            &[only] => program.target(node).is_some() && self.elements(only) == self.elements(node),
            _ => false,
        }
    }

    /// A body's ops repeat the scope of their loop, which the parts around the loop stand for. Layers can share one
    /// traced body, whose ops then have the number of one of them.
    fn drop_callers_names(&mut self, body: CompId, caller: NodeId) {
        for &node in &self.program.computations[body].instructions {
            let stem = |place: u32| without_number(self.name(self.scopes[place as usize]));
            let pairs = self[node].stack.names.clone().zip(self[caller].stack.names.clone());
            let shared = pairs.take_while(|&(own, callers)| stem(own) == stem(callers)).count();
            self[node].stack.names.start += shared as u32;
        }
    }

    /// The outermost of an op's names that no part stands for yet.
    pub fn next_name(&self, node: NodeId) -> Option<u32> {
        self[node].stack.names.clone().next().map(|place| self.scopes[place as usize])
    }

    pub fn name(&self, name: u32) -> &'a str {
        self.names.get_index(name as usize).map_or("", |(&text, ())| text)
    }

    /// Of the result, or of the first of several.
    pub fn elements(&self, node: NodeId) -> Option<u64> {
        self.program.shapes[self.program.first_result(node)].elements()
    }

    pub fn size(&self, nodes: &[NodeId]) -> usize {
        nodes.iter().filter(|&&node| self[node].counts).count()
    }

    /// A computation's instructions, each after its operands.
    pub fn sorted(&mut self, computation: CompId) -> Vec<NodeId> {
        let (program, places) = (self.program, &mut self.places);
        let nodes = &program.computations[computation].instructions;
        nodes.iter().zip(0..).for_each(|(&node, place)| places[usize::from(node)] = place);
        let operands = |place: u32| {
            let operands = program.operands(nodes[place as usize]).iter();
            operands.map(|&operand| places[usize::from(operand)]).filter(|&place| place != u32::MAX)
        };
        let order = post_order(nodes.len(), &mut (0..nodes.len() as u32), operands);
        nodes.iter().for_each(|&node| places[usize::from(node)] = u32::MAX);
        order.into_iter().map(|place| nodes[place as usize]).collect()
    }
}

/// A fusion without a name stack takes that of its last member that has one.
fn op_name(program: &Program, node: NodeId) -> Sym {
    let own = program.instructions[node].origin.op_name;
    let (true, Some(body)) = (own.is_empty(), program.fusion_body(node)) else { return own };
    let members = program.computations[body].instructions.iter().rev();
    let mut names = members.map(|&member| program.instructions[member].origin.op_name);
    names.find(|&name| program.strings[name].contains('/')).unwrap_or(own)
}
