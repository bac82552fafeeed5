//! Turns pairs of ops back into pairs of instructions and computations.

use typed_index_collections::TiVec;

use super::pairing::Counterparts;
use super::work::Work;
use crate::lineage::structure::Matching;
use crate::lineage::structure::flow::OpId;
use crate::lineage::{Both, Side};
use crate::program::{CompId, NodeId};
use crate::replay::Timeline;

/// For each instruction, the one to select on the other side.
pub fn partners(
    timelines: Both<&Timeline>,
    matching: &Matching,
    kernels: &Both<Vec<Work>>,
    counterparts: &Counterparts,
    side: Side,
) -> TiVec<NodeId, Option<NodeId>> {
    let (flow, other) = (&matching.flows[side], timelines[side.other()]);
    let replaced = matching.last_replaced(side);
    let partner = |&op: &Option<OpId>| {
        let counterpart = matching.counterpart(side, op?).or(replaced[op?])?;
        Some(matching.op(side.other(), counterpart).outer)
    };
    let mut partners: TiVec<NodeId, _> = flow.op_of.iter().map(partner).collect();
    for (kernel, counterpart) in kernels[side].iter().zip(&counterparts[side]) {
        let partner = &mut partners[kernel.node];
        // A partner that was fused away is the more exact answer, and leads to its fusion anyway.
        if partner.is_none_or(|partner| other.exists(partner, other.end())) {
            *partner = counterpart.map(|counterpart| kernels[side.other()][counterpart].node).or(*partner);
        }
    }
    partners
}

/// For each computation, the one that holds most of its ops' partners.
pub fn computations(
    timelines: Both<&Timeline>,
    matching: &Matching,
    side: Side,
) -> TiVec<CompId, Option<CompId>> {
    let program = &timelines[side].program;
    let computation =
        |side, op| timelines[side].program.instructions[matching.op(side, op).outer].computation;
    // Boyer and Moore's majority vote: the leading candidate, and its lead.
    let mut votes: TiVec<CompId, (Option<CompId>, usize)> =
        vec![(None, 0); program.computations.len()].into();
    for (op, partner) in matching.partners[side].iter().enumerate() {
        let Some(partner) = *partner else { continue };
        let (leader, lead) = &mut votes[computation(side, op)];
        let candidate = Some(computation(side.other(), partner));
        if *lead == 0 {
            *leader = candidate;
        }
        *lead = if *leader == candidate { *lead + 1 } else { *lead - 1 };
    }
    let mut partners: TiVec<CompId, _> = votes.into_iter().map(|(leader, _)| leader).collect();
    if let Some(entry) = program.entry {
        partners[entry] = timelines[side.other()].program.entry;
    }
    partners
}
