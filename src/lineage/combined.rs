//! Finds the collective that another has been combined into, from a user of its result.
//!
//! A combined op has a result for each part. Or, if XLA has concatenated the parts' operands, it has one result,
//! and each part's users read a new slice of that.

use super::originals::computing;
use crate::limits;
use crate::program::{Family, Kind, NodeId, Program};
use crate::replay::Timeline;

/// A collective of the earlier module, and the one of the later module that does its work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Combined {
    pub part: NodeId,
    pub whole: NodeId,
    /// Which of the whole's results is the part's, if it has several.
    pub index: Option<usize>,
}

impl Combined {
    /// `original` and `copy` are what one user reads, before and after.
    pub fn behind(earlier: &Timeline, original: NodeId, later: &Timeline, copy: NodeId) -> Option<Self> {
        let (old, new) = (&earlier.program, &later.program);
        let (part, _) = collective(earlier, original, &["bitcast"])?;
        let (whole, index) = collective(later, copy, &["bitcast", "copy", "slice"])?;
        let is_alike = operation(old, part) == operation(new, whole)
            && old.shape(original).bytes == new.shape(copy).bytes
            && old.element_type(original) == new.element_type(copy);
        is_alike.then_some(Self { part, whole, index })
    }
}

/// Older versions make a collective asynchronous by changing its opcode.
fn operation(program: &Program, node: NodeId) -> &str {
    program.opcode(node).trim_end_matches("-start")
}

/// The collective that a value comes from, through any ops of these kinds, and the index of its result.
fn collective(timeline: &Timeline, mut node: NodeId, through: &[&str]) -> Option<(NodeId, Option<usize>)> {
    let (program, mut index) = (&timeline.program, None);
    for _ in 0..limits::NESTING {
        let opcode = program.opcode(node);
        if program.kind(node) == Kind::GetTupleElement {
            index = program.element_index(node);
        } else if !through.contains(&opcode) && !opcode.ends_with("-done") {
            return (program.family(node) == Family::Collective).then_some((node, index));
        }
        node = computing(timeline, *program.operands(node).first()?);
    }
    None
}
