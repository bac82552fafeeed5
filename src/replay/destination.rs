//! Where a value goes when its user only hands it on.

use super::{Time, Timeline};
use crate::limits;
use crate::program::{Kind, NodeId};

/// Why a value has to be in memory, when its user is a tuple or control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A result of the whole module.
    Result,
    LoopResult(NodeId),
    BranchResult(NodeId),
    CallResult(NodeId),
    LoopInput(NodeId),
    BranchInput(NodeId),
    /// It decides which branch of this conditional runs.
    BranchChoice(NodeId),
    CallInput(NodeId),
    Barrier(NodeId),
    /// Some other op takes it as part of a tuple.
    Operand(NodeId),
    /// The value has several parts, and the user takes one out.
    Parts,
}

impl Destination {
    /// The loop, conditional, call or other op that takes the value.
    pub fn instruction(self) -> Option<NodeId> {
        match self {
            Self::Result | Self::Parts => None,
            Self::LoopResult(node)
            | Self::BranchResult(node)
            | Self::CallResult(node)
            | Self::LoopInput(node)
            | Self::BranchInput(node)
            | Self::BranchChoice(node)
            | Self::CallInput(node)
            | Self::Barrier(node)
            | Self::Operand(node) => Some(node),
        }
    }
}

impl Timeline {
    /// What becomes of a value in one of its users. `None` if the user works on the value itself.
    pub fn destination(&self, mut value: NodeId, mut user: NodeId, time: Time) -> Option<Destination> {
        let program = &self.program;
        for depth in 0..limits::NESTING {
            return match program.opcode(user) {
                "tuple" if program.is_root(user) => Some(self.result_destination(user)),
                "tuple" => {
                    (value, user) = (user, self.users(user, time).next()?);
                    continue;
                }
                "while" => Some(Destination::LoopInput(user)),
                "conditional" if program.operands(user).first() == Some(&value) => {
                    Some(Destination::BranchChoice(user))
                }
                "conditional" => Some(Destination::BranchInput(user)),
                "call" => Some(Destination::CallInput(user)),
                "opt-barrier" => Some(Destination::Barrier(user)),
                _ if depth > 0 => Some(Destination::Operand(user)),
                _ if program.kind(user) == Kind::GetTupleElement => Some(Destination::Parts),
                _ => None,
            };
        }
        None
    }

    /// Where the result of a node's computation goes.
    pub fn result_destination(&self, node: NodeId) -> Destination {
        let Some(caller) = self.caller(self.program.computation_of(node)) else {
            return Destination::Result;
        };
        match self.program.opcode(caller) {
            "while" => Destination::LoopResult(caller),
            "conditional" => Destination::BranchResult(caller),
            _ => Destination::CallResult(caller),
        }
    }
}
