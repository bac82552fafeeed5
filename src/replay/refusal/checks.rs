//! XLA's checks of a producer against one user, in XLA's order.

use foldhash::HashSet;

use super::emitter::{self, Reduction};
use super::{Rule, code_size, in_place, triton};
use crate::program::{NodeId, Program, ShapeKind};
use crate::replay::{Body, Replay, Time, rules};

/// A reduce of fewer elements for each output doesn't count towards "both contain a reduce".
const SIGNIFICANT_REDUCTION: u64 = 16;
/// XLA's budget of operands and outputs for one fusion.
const BUFFER_BUDGET: usize = 96;

/// The checks of a pair without a Triton fusion. Those of in-place updates come last.
const ORDER: [Rule; 9] = [
    Rule::ScatterBuffer,
    Rule::ReadsScatterBuffer,
    Rule::TwoReduces,
    Rule::SlowerReduce,
    Rule::RepeatedReduce,
    Rule::SharedMemory,
    Rule::ManyReduces,
    Rule::ManyOperands,
    Rule::CodeSize,
];

/// Whether a user fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    Maybe,
    Yes,
}

impl Answer {
    pub fn yes_if(condition: bool) -> Self {
        if condition { Self::Yes } else { Self::No }
    }

    pub fn maybe_if(condition: bool) -> Self {
        if condition { Self::Maybe } else { Self::No }
    }
}

/// A producer or a user, with what the checks ask about it. It is worked out once, since a producer can have thousands of users.
pub struct NodeFacts {
    pub node: NodeId,
    pub body: Body,
    pub operands: HashSet<NodeId>,
    pub is_triton: bool,
    pub lacks_triton_support: Answer,
    has_significant_reduce: bool,
    /// What it computes with the reduction emitter.
    pub reduction: Option<Reduction>,
    pub code: code_size::Code,
    pub moving_ops: Vec<NodeId>,
}

impl NodeFacts {
    pub fn new(replay: &Replay, node: NodeId, time: Time) -> Self {
        let (program, body) = (&replay.program, replay.body(node, time));
        let has_significant_reduce = body.instructions().any(|it| is_significant_reduce(program, it));
        Self {
            node,
            operands: replay.operands(node, time).collect(),
            is_triton: replay.is_triton(node, time),
            lacks_triton_support: triton::lacks_support(program, &body),
            has_significant_reduce,
            reduction: emitter::reduction(replay, &body),
            code: code_size::Code::of(program, &body, replay.is_fusion(node, time)),
            moving_ops: body.instructions().filter(|&it| in_place::moves_elements(program, it)).collect(),
            body,
        }
    }
}

pub struct Pair<'a> {
    pub replay: &'a Replay,
    pub producer: &'a NodeFacts,
    pub user: &'a NodeFacts,
}

impl Pair<'_> {
    fn has_triton(&self) -> bool {
        self.producer.is_triton || self.user.is_triton
    }

    /// Whether `rule` is the first that the pair fails, and so the one that XLA would log for it.
    pub fn fails_first(&self, rule: Option<Rule>) -> Answer {
        let Some(rule) = rule else { return Answer::Maybe };
        if self.has_triton() {
            let is_supported = self.user.is_triton || self.user.lacks_triton_support != Answer::Yes;
            return match rule {
                Rule::ManyOperands | Rule::TritonTiling if is_supported => self.fails(rule),
                _ => Answer::No,
            };
        }
        let mut earlier = ORDER.into_iter().take_while(|&other| other != rule);
        match rule {
            Rule::TritonTiling => Answer::No,
            Rule::Scan | Rule::BitcastConsumer => Answer::Maybe,
            _ if earlier.any(|other| self.fails(other) == Answer::Yes) => Answer::No,
            _ => self.fails(rule),
        }
    }

    fn fails(&self, rule: Rule) -> Answer {
        let (program, producer, user) = (&self.replay.program, self.producer, self.user);
        let scattered = || rules::scattered_operand(program, user.node);
        let holds = |opcode| user.body.instructions().any(|member| program.opcode(member) == opcode);
        match rule {
            Rule::ScatterBuffer => Answer::yes_if(scattered() == Some(producer.node)),
            Rule::ReadsScatterBuffer => {
                Answer::yes_if(scattered().is_some_and(|buffer| producer.operands.contains(&buffer)))
            }
            Rule::TwoReduces => {
                Answer::yes_if(producer.has_significant_reduce && user.has_significant_reduce)
            }
            Rule::SlowerReduce => emitter::falls_to_loop(self),
            // Elementwise ops read each element once.
            Rule::RepeatedReduce => Answer::maybe_if(in_place::reaches_moving_op(self, None)),
            Rule::SharedMemory => Answer::maybe_if(holds("reduce") || holds("transpose")),
            Rule::ManyReduces => Answer::maybe_if(holds("reduce")),
            Rule::ManyOperands => Answer::yes_if(self.has_too_many_operands()),
            Rule::CodeSize => Answer::yes_if(user.code.is_too_large_with(producer.node, &producer.code)),
            Rule::InPlace(case) => in_place::fails(self, case),
            _ => Answer::Maybe,
        }
    }

    fn has_too_many_operands(&self) -> bool {
        let (producer, user) = (self.producer, self.user);
        let shared = user.operands.iter().filter(|operand| producer.operands.contains(operand)).count();
        let operands = user.operands.len() + producer.operands.len() - shared - 1;
        // XLA counts the results of both sides, and a tuple as one more than its parts.
        let results = |side: &NodeFacts| match &self.replay.program.shape(side.node).kind {
            ShapeKind::Tuple(parts) => parts.len() + 1,
            _ => 1,
        };
        // A fusion that is over the budget may still take a producer, as long as it doesn't grow.
        operands > user.operands.len() && operands + results(producer) + results(user) > BUFFER_BUDGET
    }
}

/// A reduce with several results doesn't count.
fn is_significant_reduce(program: &Program, node: NodeId) -> bool {
    let ("reduce", &[input, _]) = (program.opcode(node), program.operands(node)) else { return false };
    let sizes = program.shape(input).elements().zip(program.shape(node).elements());
    sizes.and_then(|(all, left)| all.checked_div(left)).is_some_and(|ratio| ratio >= SIGNIFICANT_REDUCTION)
}
