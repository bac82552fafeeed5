//! Copies op names and source stacks from the module before the pass, since the dump's own copy has none.

use foldhash::HashMap;

use super::lineage::{shape_text, without_number};
use crate::program::{CompId, Frame, FrameId, Kind, NodeId, Origin, Program};

/// Each instruction of `dumped` with its partner in `printed`, if these are two printings of one module.
pub fn align(dumped: &Program, printed: &Program) -> Option<Vec<(NodeId, NodeId)>> {
    if dumped.name != printed.name {
        return None;
    }
    let by_name = super::computations_by_name(printed);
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
    nodes.partition(|&&node| program.instructions[node].kind != Kind::GetTupleElement)
}

fn is_same(dumped: &Program, ours: NodeId, printed: &Program, theirs: NodeId) -> bool {
    let (our_name, their_name) = (dumped.name_of(ours), printed.name_of(theirs));
    let literal =
        |program: &Program, node: NodeId| program.strings[program.instructions[node].literal].to_owned();
    // In JAX 0.4 the dump holds a copy of the module, in which each name has a further or a new number.
    [our_name, without_number(our_name)]
        .iter()
        .any(|name| [their_name, without_number(their_name)].contains(name))
        && super::is_same_opcode(dumped.opcode(ours), printed.opcode(theirs))
        && shape_text(dumped, ours) == shape_text(printed, theirs)
        && dumped.operands(ours).len() == printed.operands(theirs).len()
        && (!dumped.is_scalar_constant(ours) || literal(dumped, ours) == literal(printed, theirs))
}

/// Gives each instruction its partner's origin.
pub fn copy(dumped: &mut Program, printed: &Program, pairs: &[(NodeId, NodeId)]) {
    let first_frame = dumped.frames.len() as u32;
    let moved = |frame: Option<FrameId>| frame.map(|FrameId(index)| FrameId(first_frame + index));
    let mut text = |sym| dumped.strings.intern(&printed.strings[sym]);
    for frame in &printed.frames {
        let (file, function) = (text(frame.file), text(frame.function));
        dumped.frames.push(Frame { file, function, line: frame.line, caller: moved(frame.caller) });
    }
    for &(ours, theirs) in pairs {
        let Origin { op_name, frame } = printed.instructions[theirs].origin;
        dumped.instructions[ours].origin = Origin { op_name: text(op_name), frame: moved(frame) };
    }
}
