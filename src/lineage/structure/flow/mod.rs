//! A program as one graph of values, whatever was fused.
//!
//! Fusion bodies and calls are opened, and the copies that fusion made of an instruction become one op again. A module
//! therefore gives the same graph before and after the pass.

mod build;

use typed_index_collections::TiVec;

use super::label::Label;
use crate::program::{CompId, Family, Kind, NodeId, Program};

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
    (program.kind(tuple) == Kind::Tuple).then(|| program.operands(tuple))
}
