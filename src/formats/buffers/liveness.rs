//! Live ranges by XLA's rules, for a buffer assignment that comes without them.

use typed_index_collections::TiVec;

use super::flow::{Callers, Flow};
use crate::lists::{Arrange, post_order};
use crate::program::{AllocationKind, Buffer, Call, CompId, Kind, LiveRange, Memory, NodeId, Program};

/// Gives `memory` its sequence and live ranges. `program` is its scheduled module.
pub fn infer_live_ranges(memory: &mut Memory, program: &Program) {
    let schedule = Schedule::new(program);
    let flow = Flow::new(program, &schedule.callers, &schedule.sequence, memory);
    let last_uses = last_uses(program, &schedule, &flow, memory.buffers.len());
    for (position, buffer) in memory.buffers.iter_mut().enumerate() {
        buffer.live = flow.definers[position].map(|node| {
            let instruction = &program.instructions[node];
            let span = schedule.spans[instruction.computation];
            let is_parameter = matches!(instruction.kind, Kind::Parameter(_));
            let mut first = if is_parameter { span.first } else { schedule.moments[node] };
            let mut last = last_uses[position];
            let caller = schedule.callers[instruction.computation].map(|(caller, _)| caller);
            // The caller keeps what it has not donated.
            let is_donated = memory.allocations[buffer.allocation as usize].kind() == AllocationKind::Donated;
            if is_parameter && caller.is_none() && !is_donated {
                last = span.last;
            }
            // What runs asynchronously holds its buffers from the start to the wait for it.
            if let Some(start) = caller.filter(|&caller| program.opcode(caller) == "async-start") {
                first = schedule.moments[start];
                last = last.max(schedule.waits[start]);
            }
            LiveRange { first, last: last.max(first) }
        });
    }
    hand_over(&mut memory.buffers);
    memory.sequence =
        schedule.sequence.iter().map(|&node| memory.strings.intern(program.name_of(node))).collect();
    memory.is_liveness_inferred = true;
}

/// A module's instructions in one sequence, with each called computation once, before its first caller.
struct Schedule {
    sequence: Vec<NodeId>,
    moments: TiVec<NodeId, u32>,
    /// From a computation's first moment to the one after its last.
    spans: TiVec<CompId, LiveRange>,
    callers: Callers,
    /// The moment of a computation's first parameter.
    arrivals: TiVec<CompId, u32>,
    /// For an `async-start`, the moment of its `async-done`.
    waits: TiVec<NodeId, u32>,
}

impl Schedule {
    fn new(program: &Program) -> Self {
        let (nodes, computations) = (program.instructions.len(), program.computations.len());
        let mut schedule = Self {
            sequence: Vec::new(),
            moments: vec![0; nodes].into(),
            spans: vec![LiveRange { first: u32::MAX, last: 0 }; computations].into(),
            callers: vec![None; computations].into(),
            arrivals: vec![0; computations].into(),
            waits: vec![0; nodes].into(),
        };
        // The walk numbers the computations after the instructions.
        let number = |computation: CompId| nodes as u32 + computation.0;
        let computation_of = |index: u32| index.checked_sub(nodes as u32).map(CompId);
        let links = |index: u32| {
            let (members, calls) = match computation_of(index) {
                Some(computation) => (&program.computations[computation].instructions[..], &[][..]),
                None => (&[][..], entered(program, NodeId(index))),
            };
            members.iter().map(|node| node.0).chain(calls.iter().map(move |call| number(call.computation)))
        };
        for index in post_order(nodes + computations, &mut program.entry.map(number).into_iter(), links) {
            match computation_of(index) {
                Some(computation) => schedule.spans[computation].last = schedule.sequence.len() as u32,
                None => schedule.push(program, NodeId(index)),
            }
        }
        for &node in schedule.sequence.iter().rev() {
            if let ("async-update" | "async-done", &[before, ..]) =
                (program.opcode(node), program.operands(node))
            {
                schedule.waits[before] = schedule.waits[node].max(schedule.moments[node]);
            }
        }
        schedule
    }

    fn push(&mut self, program: &Program, node: NodeId) {
        let mut first = self.sequence.len() as u32;
        self.moments[node] = first;
        self.sequence.push(node);
        let instruction = &program.instructions[node];
        if instruction.kind == Kind::Parameter(0) {
            self.arrivals[instruction.computation] = first;
        }
        for (place, call) in entered(program, node).iter().enumerate() {
            if self.callers[call.computation].is_none() {
                self.callers[call.computation] = Some((node, place));
                first = first.min(self.spans[call.computation].first);
            }
        }
        let span = &mut self.spans[instruction.computation];
        span.first = span.first.min(first);
    }
}

/// The computations whose instructions run one by one as part of this instruction.
fn entered(program: &Program, node: NodeId) -> &[Call] {
    match program.opcode(node) {
        "while" | "conditional" | "call" | "async-start" => program.calls(node),
        _ => &[],
    }
}

/// For each buffer, the last moment at which an instruction reads it or has it in its result.
fn last_uses(program: &Program, schedule: &Schedule, flow: &Flow, buffers: usize) -> Vec<u32> {
    let (mut of_buffers, mut of_parts) = (vec![0; buffers], vec![0; flow.parts.len()]);
    let raise = |last: &mut u32, moment: u32| *last = moment.max(*last);
    for (moment, &node) in (0..).zip(&schedule.sequence) {
        let end = schedule.spans[program.instructions[node].computation].last;
        raise(&mut of_parts[flow.results[node]], if program.is_root(node) { end } else { moment });
        for &operand in program.operands(node) {
            let part = flow.results[operand];
            match (program.opcode(node), program.calls(node).last()) {
                // The uses inside the called computation count instead.
                ("call", _) => {}
                // A loop's first values are free once its body has taken them over.
                ("while", Some(body)) => raise(&mut of_parts[part], schedule.arrivals[body.computation]),
                // This reads the tuple's table, and none of its other elements.
                ("get-tuple-element", _) => {
                    if let Some(table) = flow.parts[part].buffer {
                        raise(&mut of_buffers[table], moment);
                    }
                }
                _ => raise(&mut of_parts[part], moment),
            }
        }
    }
    for (id, part) in flow.parts.iter().enumerate().rev() {
        let last = of_parts[id];
        for &child in &part.children {
            raise(&mut of_parts[child], last);
        }
        if let Some(buffer) = part.buffer {
            raise(&mut of_buffers[buffer], last);
        }
    }
    of_buffers
}

/// Where values are live in the same bytes, each ends when the next one starts, which then lasts as long.
fn hand_over(buffers: &mut [Buffer]) {
    let mut ranges = Vec::new();
    for buffer in buffers {
        if let Some(live) = &mut buffer.live {
            ranges.push(((buffer.allocation, buffer.offset, buffer.bytes), live));
        }
    }
    ranges.arrange_by_key(|(place, live)| (*place, **live));
    for next in 1..ranges.len() {
        if let [(place, earlier), (next_place, later)] = &mut ranges[next - 1..=next]
            && place == next_place
        {
            later.last = later.last.max(earlier.last);
            earlier.last = earlier.last.min(later.first);
        }
    }
}
