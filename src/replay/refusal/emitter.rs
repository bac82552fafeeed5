//! Which emitter XLA would pick for a fusion. It goes by the *hero*: the op that the result comes from, apart from
//! cheap ops after it. By this pass, XLA has given all ops the default layout.

use super::checks::{Answer, Pair};
use crate::formats::collective::numbers;
use crate::program::{NodeId, Program};
use crate::replay::{Body, Member, Replay, Source, rules};

/// The concatenate emitter takes no more operands.
const CONCATENATE_OPERANDS: usize = 4;

/// A reduce that suits the reduction emitter.
#[derive(Clone, Copy)]
pub struct Reduction {
    /// Whether one block of threads finishes each output. Only then can more ops follow it in that emitter.
    is_race_free: bool,
    pub extent: Extent,
}

/// A reduce's input, with neighbouring dimensions merged.
#[derive(Clone, Copy)]
pub enum Extent {
    /// The minor dimension is reduced.
    Rows { rows: u64, length: u64 },
    /// The minor dimension is kept. It holds `columns`, and there are `groups` of those.
    Columns { groups: u64, columns: u64 },
}

/// What compiles a fusion that is not Triton's. Some have their hero.
#[derive(Clone, Copy)]
pub enum Emitter {
    Reduction(Reduction),
    Scatter(NodeId),
    Transpose(NodeId),
    Concatenate(NodeId),
    Loop,
}

impl Emitter {
    pub fn of(replay: &Replay, body: &Body) -> Self {
        let program = &replay.program;
        let &[root] = &body.outputs[..] else { return Self::Loop };
        let Source::Member(start) = behind_unary_ops(program, body, root) else { return Self::Loop };
        let hero = |wanted: &dyn Fn(NodeId) -> bool| sole_hero(program, body, start as usize, wanted);
        let last = body.members[start as usize].instruction;
        if let Some(reduction) = reduction(replay, body) {
            return Self::Reduction(reduction);
        }
        if program.opcode(last) == "scatter" {
            return Self::Scatter(last);
        }
        if let Some(transpose) = hero(&|it| is_tiled_transpose(program, it)) {
            return Self::Transpose(transpose.instruction);
        }
        match hero(&|it| program.opcode(it) == "concatenate") {
            Some(it) if it.operands.len() <= CONCATENATE_OPERANDS => Self::Concatenate(it.instruction),
            _ => Self::Loop,
        }
    }
}

/// The numbers in an instruction's `dimensions`.
pub fn dimension_list(program: &Program, node: NodeId) -> Vec<usize> {
    let text = program.attribute(node, "dimensions").unwrap_or_default();
    numbers(text).into_iter().map(|axis| axis as usize).collect()
}

/// The size of one dimension of an instruction's result; 1 if it isn't known.
pub fn size(program: &Program, node: NodeId, axis: usize) -> u64 {
    program.shape(node).dimensions().get(axis).copied().flatten().unwrap_or(1)
}

/// The hero of a fusion that the reduction emitter compiles.
pub fn reduction(replay: &Replay, body: &Body) -> Option<Reduction> {
    let &[root] = &body.outputs[..] else { return None };
    let hero = behind_unary_ops(&replay.program, body, root);
    let Source::Member(index) = hero else { return None };
    let reduction = Reduction::of(replay, body.members[index as usize].instruction)?;
    (hero == root || reduction.is_race_free).then_some(reduction)
}

/// Whether the producer has the reduction emitter, and would have the loop emitter together with the user.
pub fn falls_to_loop(pair: &Pair) -> Answer {
    let (program, body) = (&pair.replay.program, &pair.user.body);
    let &[root] = &body.outputs[..] else { return Answer::Maybe };
    let has_own_emitter = match behind_unary_ops(program, body, root) {
        // The user is a chain of unary ops, which has no operand but the producer.
        Source::Outside(..) => pair.producer.reduction.is_some_and(|it| it.is_race_free),
        Source::Member(_) => !matches!(Emitter::of(pair.replay, body), Emitter::Loop),
    };
    match pair.producer.reduction {
        Some(_) => Answer::yes_if(!has_own_emitter),
        None => Answer::maybe_if(!has_own_emitter),
    }
}

/// Whether an op can stand between a hero and the result.
fn is_cheap(program: &Program, node: NodeId) -> bool {
    match (program.opcode(node), program.operands(node)) {
        ("bitcast" | "reshape", _) => true,
        ("copy", &[operand]) => program.instructions[operand].shape == program.instructions[node].shape,
        (_, operands) => operands.len() <= 3 && rules::is_elementwise(program, node),
    }
}

fn behind_unary_ops(program: &Program, body: &Body, mut value: Source) -> Source {
    while let Source::Member(index) = value
        && let Member { instruction, operands, .. } = &body.members[index as usize]
        && let &[operand] = &operands[..]
        && is_cheap(program, *instruction)
    {
        value = operand;
    }
    value
}

/// The one wanted member that `start` reaches through cheap ops, provided that only cheap ops depend on it.
fn sole_hero<'a>(
    program: &Program,
    body: &'a Body,
    start: usize,
    wanted: &dyn Fn(NodeId) -> bool,
) -> Option<&'a Member> {
    let (mut is_reached, mut feeds_costly_op) = (vec![false; start + 1], vec![false; start + 1]);
    is_reached[start] = true;
    let mut heroes = Vec::new();
    for (index, member) in body.members[..=start].iter().enumerate().rev() {
        if is_reached[index] && wanted(member.instruction) {
            heroes.push(index);
        }
        let is_cheap = is_cheap(program, member.instruction);
        for &operand in &member.operands {
            if let Source::Member(inner) = operand {
                is_reached[inner as usize] |= is_reached[index] && is_cheap;
                feeds_costly_op[inner as usize] |= feeds_costly_op[index] || !is_cheap;
            }
        }
    }
    match heroes[..] {
        [hero] if !feeds_costly_op[hero] => Some(&body.members[hero]),
        _ => None,
    }
}

impl Reduction {
    fn of(replay: &Replay, node: NodeId) -> Option<Self> {
        let program = &replay.program;
        let ("reduce", &[input, ..]) = (program.opcode(node), program.operands(node)) else { return None };
        let mut is_reduced = vec![false; program.shape(input).dimensions().len()];
        for axis in dimension_list(program, node) {
            *is_reduced.get_mut(axis)? = true;
        }
        // Neighbouring dimensions that are both reduced or both kept act as one.
        let mut runs: Vec<(bool, u64)> = Vec::new();
        for (axis, is_reduced) in is_reduced.into_iter().enumerate() {
            match (size(program, input, axis), runs.last_mut()) {
                (1, _) => {}
                (size, Some(run)) if run.0 == is_reduced => run.1 = run.1.saturating_mul(size),
                (size, _) => runs.push((is_reduced, size)),
            }
        }
        let stated = replay.log.device.as_ref().map(|device| u64::from(device.threads_per_warp));
        let warp = stated.filter(|&threads| threads > 0).unwrap_or(32);
        match runs[..] {
            [(true, row)] => Self::of_rows(1, 1, row, warp),
            [(_, rows), (true, row)] => Self::of_rows(1, rows, row, warp),
            [(_, batch), (_, rows), (true, row)] => Self::of_rows(batch, rows, row, warp),
            [(true, column), (_, kept)] => Self::of_columns(1, column, kept, warp),
            [(_, groups), (true, column), (_, kept)] => Self::of_columns(groups, column, kept, warp),
            _ => None,
        }
    }

    fn of_rows(batch: u64, rows: u64, row: u64, warp: u64) -> Option<Self> {
        let is_race_free = batch <= 8 && row <= 16 * 1024;
        (row >= warp || warp.is_multiple_of(row))
            .then_some(Self { is_race_free, extent: Extent::Rows { rows, length: row } })
    }

    fn of_columns(groups: u64, column: u64, kept: u64, warp: u64) -> Option<Self> {
        // The fewer columns there are, the longer they must be to beat a loop.
        let warps = match kept {
            ..3 => 8,
            3..8 => 4,
            _ if kept < warp => 2,
            _ => 1,
        };
        let extent = Extent::Columns { groups, columns: kept };
        (column >= warps * warp).then_some(Self { is_race_free: column <= 128 * warp, extent })
    }
}

/// Whether the transpose emitter takes an op, as it does if the dimensions that change places fill its tiles.
fn is_tiled_transpose(program: &Program, node: NodeId) -> bool {
    let ("transpose", &[input]) = (program.opcode(node), program.operands(node)) else { return false };
    // Dimensions that stay neighbours act as one. Each run has its last axis in the input, and its size.
    let mut runs: Vec<(usize, u64)> = Vec::new();
    for axis in dimension_list(program, node) {
        let is_next = |last: usize| last < axis && (last + 1..axis).all(|it| size(program, input, it) == 1);
        match (size(program, input, axis), runs.last_mut()) {
            (1, _) => {}
            (size, Some(run)) if is_next(run.0) => *run = (axis, run.1.saturating_mul(size)),
            (size, _) => runs.push((axis, size)),
        }
    }
    let minor_sizes = |runs: &[(usize, u64)]| Some((runs.iter().max()?.1, runs.last()?.1));
    let Some((&last, others)) = runs.split_last() else { return false };
    if others.iter().all(|&run| run < last) {
        // The minor dimension stays in place, so it has to be narrow enough to pass for one element.
        let bits = last.1.saturating_mul(program.shape(node).bits().unwrap_or(0).into());
        return minor_sizes(others)
            .is_some_and(|(read, written)| bits <= 64 && bits.saturating_mul(read.min(written)) >= 128);
    }
    minor_sizes(&runs).is_some_and(|(read, written)| {
        read.min(written) >= 16 || read.min(written) >= 8 && read.saturating_mul(written) >= 64 * 128
    })
}
