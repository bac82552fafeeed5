//! Which nodes launch work on the device, and how many bytes they move. All of it is inferred from shapes.
//!
//! - Parameters, constants, bitcasts, tuples and `get-tuple-element` only name memory. Loops, branches and
//!   calls do nothing themselves: their bodies count, once.
//! - Nor is an op a kernel if it only frees or declares a buffer, or is dead code that a later pass removes.
//! - A kernel reads each operand at most once, and of a sliced or gathered one only the part that it takes.
//! - A `dynamic-update-slice` or `scatter` that ends a kernel works in place, and moves only the update.
//! - A multi-output fusion writes every output. A library call's scratch buffer doesn't count.
//! - An asynchronous pair is one kernel, at its start.
//! - Caches and padding are ignored, and a size that isn't known counts as 0.

use foldhash::HashMap;

use crate::analysis::describe;
use crate::program::{CompId, Family, Kind, NodeId, Program, ShapeKind};
use crate::replay::{Body, Source, Time, Timeline, rules};

/// Ops that only order or label other work.
const MARKERS: [&str; 4] = ["after-all", "add-dependency", "opt-barrier", "domain"];
/// Custom calls for which the runtime launches nothing.
const IDLE_TARGETS: [&str; 3] = ["AllocateBuffer", "CreateBuffer", "NopReturnToken"];
/// A value that reaches this many ops is taken to be used. Earlier passes only leave short dead ends.
const MOST_DEAD: usize = 16;

/// The computations whose nodes are launched: the entry, and what it reaches through loops, branches and calls.
///
/// The other functions here judge a node by itself, so totals should be taken over these.
pub fn launched_computations(program: &Program) -> Vec<CompId> {
    let mut is_seen = vec![false; program.computations.len()];
    let mut launched = Vec::from_iter(program.entry);
    launched.iter().for_each(|&entry| is_seen[usize::from(entry)] = true);
    let mut next = 0;
    while let Some(&computation) = launched.get(next) {
        next += 1;
        let nodes = program.computations[computation].instructions.iter();
        for call in nodes.filter(|&&node| runs_its_body(program, node)).flat_map(|&node| program.calls(node))
        {
            if !std::mem::replace(&mut is_seen[usize::from(call.computation)], true) {
                launched.push(call.computation);
            }
        }
    }
    launched
}

/// The kernels of all launched computations.
pub fn kernels(timeline: &Timeline, time: Time) -> impl Iterator<Item = NodeId> {
    let computations = launched_computations(&timeline.program).into_iter();
    let nodes = computations.flat_map(move |computation| timeline.nodes(computation, time));
    nodes.filter(move |&node| is_kernel(timeline, node, time))
}

fn runs_its_body(program: &Program, node: NodeId) -> bool {
    let instruction = &program.instructions[node];
    instruction.kind == Kind::ControlFlow
        || instruction.family == Family::Control && program.fusion_body(node).is_none()
}

/// Whether the node only hands on its operand's value: a marker, or a later part of an asynchronous op.
pub(crate) fn passes_through(program: &Program, node: NodeId) -> bool {
    let opcode = program.opcode(node);
    opcode.ends_with("-done") || opcode.ends_with("-update") || MARKERS.contains(&opcode)
}

/// Whether the node exists, and launches a kernel, a library call or a transfer.
pub fn is_kernel(timeline: &Timeline, node: NodeId, time: Time) -> bool {
    let program = &timeline.program;
    let is_idle_call = || program.target(node).is_some_and(|target| IDLE_TARGETS.contains(&target));
    let launches = || {
        program.instructions[node].kind == Kind::Other
            && !runs_its_body(program, node)
            && !passes_through(program, node)
            && !is_idle_call()
            && !describe::is_idle(timeline, node)
    };
    timeline.exists(node, time)
        && (timeline.is_fusion(node, time) || launches())
        && !is_dead(timeline, node, time)
}

/// Whether the value only reaches fusible ops that nothing uses. The pass fuses such ops like any other.
fn is_dead(timeline: &Timeline, node: NodeId, time: Time) -> bool {
    let (program, mut pending) = (&timeline.program, vec![node]);
    for _ in 0..MOST_DEAD {
        let Some(next) = pending.pop() else { return true };
        if program.is_root(next) || !rules::is_fusible(program, next) {
            return false;
        }
        pending.extend(timeline.users(next, time).take(MOST_DEAD));
    }
    false
}

/// What one kernel moves; nothing for any other node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traffic {
    /// The bytes that it takes from each operand, in no order. A multi-output operand can come twice.
    pub reads: Vec<(NodeId, u64)>,
    pub written: u64,
}

impl Traffic {
    pub fn of(timeline: &Timeline, node: NodeId, time: Time) -> Self {
        if !is_kernel(timeline, node, time) {
            return Self::default();
        }
        let (program, body) = (&timeline.program, timeline.body(node, time));
        let results: Vec<_> =
            body.outputs.iter().filter_map(|&output| result(program, &body, output)).collect();
        Self { reads: reads(program, &body, &results), written: written(program, node, &body, &results) }
    }

    pub fn read(&self) -> u64 {
        total(self.reads.iter().map(|&(_, bytes)| bytes))
    }

    /// Read and written together.
    pub fn moved(&self) -> u64 {
        self.read().saturating_add(self.written)
    }
}

fn total(sizes: impl Iterator<Item = u64>) -> u64 {
    sizes.fold(0, u64::saturating_add)
}

fn size(program: &Program, node: NodeId) -> u64 {
    program.shape(node).bytes.unwrap_or(0)
}

/// The index of the member that computes an output, looking through bitcasts.
fn result(program: &Program, body: &Body, output: Source) -> Option<usize> {
    let Source::Member(mut index) = output else { return None };
    loop {
        let member = body.members.get(index as usize)?;
        match (program.instructions[member.instruction].kind, &member.operands[..]) {
            (Kind::Bitcast, &[Source::Member(inner)]) => index = inner,
            _ => return Some(index as usize),
        }
    }
}

/// The opcode as the rules here know it: StableHLO's as HLO's, and an asynchronous op's as the plain one's.
fn rule_opcode(program: &Program, node: NodeId) -> &str {
    let opcode = program.opcode(node);
    match opcode.split_once('.') {
        Some(("stablehlo" | "mhlo", "dynamic_slice")) => "dynamic-slice",
        Some(("stablehlo" | "mhlo", "dynamic_update_slice")) => "dynamic-update-slice",
        Some(("stablehlo" | "mhlo", name)) => name,
        _ => opcode.trim_end_matches("-start"),
    }
}

/// For an op that can work in place: how many of its first operands it updates, and the bytes of the updates.
fn update(program: &Program, node: NodeId) -> Option<(usize, u64)> {
    let operands = program.operands(node);
    let (targets, updates) = match rule_opcode(program, node) {
        "dynamic-update-slice" => (1, operands.get(1..2)?),
        "scatter" => (operands.len() / 2, operands.get(operands.len() / 2 + 1..)?),
        _ => return None,
    };
    Some((targets, total(updates.iter().map(|&it| size(program, it))).min(result_size(program, node))))
}

/// The share of one operand that an op needs, when `needed` of its own value is. `in_place` is its [`update`].
fn share(
    program: &Program,
    node: NodeId,
    position: usize,
    needed: f64,
    in_place: Option<(usize, u64)>,
) -> f64 {
    let part = |bytes: u64, whole: NodeId| bytes as f64 / size(program, whole).max(1) as f64;
    match (rule_opcode(program, node), in_place) {
        ("scatter", Some((targets, bytes))) if position < targets => part(bytes, node),
        (_, Some((targets, _))) if position < targets => 0.0,
        ("slice" | "dynamic-slice" | "gather" | "get-tuple-element", _) if position == 0 => {
            let whole = program.operands(node).first();
            whole.map_or(0.0, |&whole| needed * part(result_size(program, node), whole))
        }
        ("bitcast" | "reshape" | "transpose" | "reverse", _) => needed,
        _ if program.instructions[node].family == Family::Elementwise => needed,
        _ => needed.ceil(),
    }
}

/// Hands the share of each value that is needed from the outputs down to the operands.
fn reads(program: &Program, body: &Body, results: &[usize]) -> Vec<(NodeId, u64)> {
    let mut needed = vec![0.0f64; body.members.len()];
    let mut is_result = vec![false; body.members.len()];
    results.iter().for_each(|&index| (needed[index], is_result[index]) = (1.0, true));
    let mut outside: HashMap<(NodeId, NodeId), f64> = HashMap::default();
    for (index, member) in body.members.iter().enumerate().rev() {
        let in_place = update(program, member.instruction).filter(|_| is_result[index]);
        for (position, &source) in member.operands.iter().enumerate() {
            let share = share(program, member.instruction, position, needed[index].min(1.0), in_place);
            match source {
                Source::Member(inner) => needed[inner as usize] += share,
                Source::Outside(node, value) => *outside.entry((node, value)).or_default() += share,
            }
        }
    }
    let bytes = |value, share: f64| (size(program, value) as f64 * share.min(1.0)).round() as u64;
    outside.into_iter().map(|((node, value), share)| (node, bytes(value, share))).collect()
}

fn written(program: &Program, node: NodeId, body: &Body, results: &[usize]) -> u64 {
    let bytes = results.iter().map(|&index| body.members[index].instruction).map(|member| {
        update(program, member).map_or_else(|| result_size(program, member), |(_, bytes)| bytes)
    });
    // The body that describes a library call has no scratch buffer to begin with.
    total(bytes).saturating_sub(if program.fusion_body(node).is_none() { scratch(program, node) } else { 0 })
}

/// The bytes of a library call's workspace, which XLA appends to its results as a vector of bytes.
fn scratch(program: &Program, node: NodeId) -> u64 {
    let ShapeKind::Tuple(parts) = &program.shape(node).kind else { return 0 };
    let [_, .., last] = parts[..] else { return 0 };
    match &program.shapes[last].kind {
        ShapeKind::Array { element, dimensions, .. }
            if program.instructions[node].family == Family::Library
                && dimensions.len() == 1
                && matches!(&program.strings[*element], "s8" | "u8") =>
        {
            program.shapes[last].bytes.unwrap_or(0)
        }
        _ => 0,
    }
}

/// The bytes of an op's result. An asynchronous start's shape is `(operands, result, context…)`.
fn result_size(program: &Program, node: NodeId) -> u64 {
    let opcode = program.opcode(node);
    match &program.shape(node).kind {
        // `all-reduce-start` has only its result, and `copy-start` has it first.
        ShapeKind::Tuple(parts) if opcode.ends_with("-start") && opcode != "all-reduce-start" => {
            let result = parts.get(usize::from(opcode != "copy-start"));
            result.and_then(|&part| program.shapes[part].bytes).unwrap_or(0)
        }
        _ => size(program, node),
    }
}
