//! Relates two printings of one module, such as the dump's own copy and the file that has its op names.

use foldhash::HashMap;

use super::{Evidence, Lineage};
use crate::program::names::{is_same_opcode, without_number};
use crate::program::{CompId, Kind, NodeId, Program};

impl Lineage {
    /// `None` unless the two have the same instructions, one for one.
    pub fn of_reprint(dumped: &Program, printed: &Program) -> Option<Self> {
        let links = pairs(dumped, printed)?.into_iter().map(|(ours, theirs)| (ours, theirs, Evidence::Name));
        Some(Self::new(dumped, printed, &links.collect::<Vec<_>>()))
    }
}

fn pairs(dumped: &Program, printed: &Program) -> Option<Vec<(NodeId, NodeId)>> {
    if dumped.name != printed.name {
        return None;
    }
    let by_name = printed.computations_by_name();
    let mut pairs = Vec::with_capacity(dumped.instructions.len());
    for computation in dumped.computations.keys() {
        let partner = *by_name.get(dumped.computation_name(computation))?;
        let ((ours, our_elements), (theirs, their_elements)) =
            (split(dumped, computation), split(printed, partner));
        if ours.len() != theirs.len()
            || !ours.iter().zip(&theirs).all(|(&a, &b)| is_same(dumped, a, printed, b))
        {
            return None;
        }
        pairs.extend(ours.into_iter().zip(theirs));
        // Newer XLA prints most of these as part of an operand, without name or metadata.
        if their_elements.len() == our_elements.len()
            && their_elements.iter().all(|&it| !printed.name_of(it).contains('#'))
        {
            pairs.extend(our_elements.into_iter().zip(their_elements));
        } else {
            let named: HashMap<_, _> =
                their_elements.iter().map(|&node| (printed.name_of(node), node)).collect();
            pairs.extend(
                our_elements.iter().filter_map(|&node| Some((node, *named.get(dumped.name_of(node))?))),
            );
        }
    }
    Some(pairs)
}

/// A computation's other instructions, and its `get-tuple-element`s.
fn split(program: &Program, computation: CompId) -> (Vec<NodeId>, Vec<NodeId>) {
    let nodes = program.computations[computation].instructions.iter();
    nodes.partition(|&&node| program.kind(node) != Kind::GetTupleElement)
}

fn is_same(dumped: &Program, ours: NodeId, printed: &Program, theirs: NodeId) -> bool {
    let (our_name, their_name) = (dumped.name_of(ours), printed.name_of(theirs));
    let literal =
        |program: &Program, node: NodeId| program.strings[program.instructions[node].literal].to_owned();
    // In JAX 0.4 the dump holds a copy of the module, in which each name has a further or a new number.
    [our_name, without_number(our_name)]
        .iter()
        .any(|name| [their_name, without_number(their_name)].contains(name))
        && is_same_opcode(dumped.opcode(ours), printed.opcode(theirs))
        && dumped.shape_text(ours) == printed.shape_text(theirs)
        && dumped.operands(ours).len() == printed.operands(theirs).len()
        && (!dumped.is_scalar_constant(ours) || literal(dumped, ours) == literal(printed, theirs))
}
