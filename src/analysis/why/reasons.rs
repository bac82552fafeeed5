//! XLA's reasons for refusing a producer: what they mean, and which user they point to.

use foldhash::HashSet;

use super::verdict::is_lone_bitcast;
use crate::program::{FusionKind, Kind, NodeId, Program};
use crate::replay::{Time, Timeline, rules};

/// A reduce of fewer elements for each output doesn't count towards "both contain a reduce".
const SIGNIFICANT_REDUCTION: u64 = 16;
/// XLA's budget of operands and outputs for one fusion.
const BUFFER_BUDGET: usize = 96;
const UNSUPPORTED_OPCODE: &str = "Unsupported opcode ";

/// How to pick the blocking users from a refused producer's users.
#[derive(Clone, Copy, PartialEq)]
enum Blame {
    /// The producer alone is the cause.
    Nobody,
    /// Some user is, but the graph shows which only if there is just one.
    SoleUser,
    NotFusible,
    Reduces,
    ScatterTarget,
    UpdatesInPlace,
    OverBudget,
    HasTheOpcode,
    Triton,
}

struct Reason {
    /// Words that identify it. The rest varies with the release or the case.
    words: &'static str,
    short: &'static str,
    blame: Blame,
    meaning: &'static str,
}

const fn reason(words: &'static str, short: &'static str, blame: Blame, meaning: &'static str) -> Reason {
    Reason { words, short, blame, meaning }
}

#[rustfmt::skip]
const REASONS: [Reason; 21] = [
    reason("the consumer is not fusible", "user not fusible", Blame::NotFusible,
        "A user can't be part of a fusion, so the value has to be in memory anyway."),
    reason("the producer is not fusible", "not fusible", Blame::Nobody,
        "This pass leaves library calls, GEMM fusions, collectives, sorts and the like as they are."),
    reason("only bitcast users", "only bitcast users", Blame::Nobody,
        "Nothing is fused into a lone bitcast. The bitcast has to be fused into its own users first."),
    reason("would create a loop fusion", "would slow a reduce", Blame::SoleUser,
        "Fused into a user, the reduction would lose its fast emitter and run as a plain loop."),
    reason("both the producer and the consumer contain a reduce", "two reduces", Blame::Reduces,
        "XLA doesn't fuse a reduction into another when both reduce 16 or more elements for each output."),
    reason("replicates or broadcasts it", "would repeat a reduce", Blame::SoleUser,
        "A user spreads the reduction's result over a much larger output, and would compute it again for each element."),
    reason("Number of operands and output buffers", "too many operands", Blame::OverBudget,
        "The fused kernel would have more operands and outputs than XLA allows one kernel."),
    reason("overly large code duplication", "too much code", Blame::SoleUser,
        "The fused kernel would need the producer at many different indices, and the emitter repeats its code for each."),
    reason("the output of scatter", "scatter's output", Blame::Nobody,
        "A scatter writes to scattered positions of its output, so it has to be the last op of its kernel."),
    reason("into the in-place operand of scatter", "scatter's buffer", Blame::ScatterTarget,
        "A scatter updates this value in place, so all of it has to be in memory first."),
    reason("uses the in-place operand of a scatter", "reads scatter's buffer", Blame::UpdatesInPlace,
        "A scatter updates a buffer in place that the producer reads. In one kernel it could read what has already \
         been overwritten."),
    reason("multiple non-elementwise ops", "in-place update", Blame::UpdatesInPlace,
        "A user updates a buffer in place, and the producer reads that buffer through more than one op that is not \
         elementwise. XLA can't show that one kernel would be safe."),
    reason("the update shape of the dus op", "in-place update", Blame::UpdatesInPlace,
        "A user updates a buffer in place (dus is dynamic-update-slice), and the producer slices a part of another \
         shape from it. In one kernel it could read what has already been overwritten."),
    reason("DUS and DS", "in-place update", Blame::UpdatesInPlace,
        "A dynamic-update-slice (DUS) updates the buffer that the dynamic-slice (DS) reads, and XLA can't show that \
         their indices are equal."),
    reason("DS into DUS", "in-place update", Blame::UpdatesInPlace,
        "Besides the dynamic-slice (DS), another op that is not elementwise would read the buffer that the \
         dynamic-update-slice (DUS) updates in place."),
    reason(UNSUPPORTED_OPCODE, "op not in Triton", Blame::HasTheOpcode,
        "One side is a Triton fusion, and the other holds an op that XLA's Triton emitter doesn't support."),
    reason("Failed to tile", "no Triton tiling", Blame::Triton,
        "One side is a Triton fusion, and XLA found no tiling that suits both sides."),
    reason("aligned for tiling", "no Triton tiling", Blame::Triton,
        "One side is a Triton fusion, and a concatenate's operands don't divide into whole tiles."),
    reason("single bitcast as consumer", "bitcast user", Blame::Nobody, "Nothing is fused into a lone bitcast."),
    reason("output of the root instruction", "is the result", Blame::Nobody,
        "It is its computation's result, so it has to be in memory anyway."),
    reason("No users to fuse", "no users", Blame::Nobody, "Nothing in its computation reads it."),
];

fn known(reason: &str) -> Option<&'static Reason> {
    REASONS.iter().find(|known| reason.contains(known.words))
}

/// What one of XLA's reasons means; `None` for one that we don't know.
pub fn explain_reason(reason: &str) -> Option<&'static str> {
    known(reason).map(|known| known.meaning)
}

/// The reason in a few words, or as it is if we don't know it.
pub(super) fn shortened(reason: &str) -> &str {
    known(reason).map_or(reason, |known| known.short)
}

/// A reason for a table. Some end by quoting a whole instruction, which would make each a long row of its own.
pub fn abridged(reason: &str) -> String {
    reason.split_once(" for HLO ").map_or(reason.to_owned(), |(start, _)| format!("{start} …"))
}

/// The users that made XLA refuse a producer at `step`. Empty when the graph doesn't tell.
pub(super) fn blockers(timeline: &Timeline, producer: NodeId, step: Time, reason: &str) -> Vec<NodeId> {
    let program = &timeline.program;
    let blame = known(reason).map_or(Blame::Nobody, |known| known.blame);
    let holds = |node, wanted: &dyn Fn(NodeId) -> bool| {
        let mut is_found = false;
        timeline.for_each_member(node, step, |member| is_found |= wanted(member));
        is_found
    };
    // The users of a multi-output fusion are `get-tuple-element`s that the replay leaves out.
    if blame == Blame::Nobody || timeline.has_extra_outputs(producer, step) {
        return Vec::new();
    }
    let mut users: Vec<_> =
        timeline.users(producer, step).filter(|&user| !is_lone_bitcast(timeline, user, step)).collect();
    if users.len() == 1 {
        return users;
    }
    let is_triton = |node: NodeId| program.instructions[node].kind == Kind::Fusion(FusionKind::Triton);
    let opcode = reason.split_once(UNSUPPORTED_OPCODE).map_or("", |(_, opcode)| opcode.trim());
    users.retain(|&user| match blame {
        Blame::Nobody | Blame::SoleUser => false,
        Blame::NotFusible => !rules::is_fusible(program, user),
        Blame::Reduces => holds(user, &|member| is_significant_reduce(program, member)),
        Blame::ScatterTarget => rules::scattered_operand(program, user) == Some(producer),
        Blame::UpdatesInPlace => {
            holds(user, &|member| matches!(program.opcode(member), "scatter" | "dynamic-update-slice"))
        }
        Blame::OverBudget => buffers_if_fused(timeline, producer, user, step) > BUFFER_BUDGET,
        Blame::HasTheOpcode if is_triton(producer) => holds(user, &|member| program.opcode(member) == opcode),
        Blame::HasTheOpcode | Blame::Triton => !is_triton(producer) && is_triton(user),
    });
    // These tests only narrow the field, so they settle it only when one user is left.
    if users.len() > 1 && matches!(blame, Blame::UpdatesInPlace | Blame::Triton) {
        users.clear();
    }
    users
}

fn is_significant_reduce(program: &Program, node: NodeId) -> bool {
    let Some(&input) = program.operands(node).first().filter(|_| program.opcode(node) == "reduce") else {
        return false;
    };
    let output = &program.shapes[program.first_result(node)];
    let ratio =
        program.shape(input).elements().zip(output.elements()).and_then(|(all, left)| all.checked_div(left));
    ratio.is_some_and(|ratio| ratio >= SIGNIFICANT_REDUCTION)
}

/// The operands and outputs that a user would have with the producer inside it.
fn buffers_if_fused(timeline: &Timeline, producer: NodeId, user: NodeId, time: Time) -> usize {
    /// XLA counts the results of both sides.
    const RESULTS: usize = 2;
    let own: HashSet<_> = timeline.operands(user, time).collect();
    let added = timeline.operands(producer, time).filter(|operand| !own.contains(operand)).count();
    // A fusion that is over the budget may still take a producer, as long as it doesn't grow.
    if added > 1 { own.len() - 1 + added + RESULTS } else { 0 }
}
