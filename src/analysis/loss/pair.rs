//! The time of a producer and a user, apart and fused, and what the difference is put down to.

use super::UserLoss;
use super::launch::Launch;
use super::time::{self, Gpu};
use super::work::Work;
use crate::program::NodeId;
use crate::replay::{Body, Member, Replay, Source, Time};

/// A producer or a user, as a kernel of its own.
pub struct Side {
    pub node: NodeId,
    pub body: Body,
    pub work: Work,
    pub launch: Launch,
}

impl Side {
    pub fn new(replay: &Replay, gpu: &Gpu, node: NodeId, time: Time, is_tiled: bool) -> Option<Self> {
        let body = replay.body(node, time);
        let work = Work::of(&replay.program, gpu, &body, replay.is_fusion(node, time), is_tiled)?;
        Some(Self { node, launch: Launch::of(replay, gpu, &body, &[&work]), body, work })
    }

    fn compute_micros(&self, gpu: &Gpu) -> f64 {
        gpu.compute_micros(self.work.cycles + self.work.concatenate_cycles, self.launch)
    }

    fn read_micros(&self, gpu: &Gpu, operand: NodeId) -> f64 {
        let read = self.work.reads.get(&operand);
        read.map_or(0.0, |read| gpu.read_micros(read, read.bytes, self.launch) * read.listings)
    }

    pub fn micros(&self, gpu: &Gpu) -> f64 {
        let reads: f64 = self.work.reads.keys().map(|&operand| self.read_micros(gpu, operand)).sum();
        time::overlapped(self.compute_micros(gpu), reads + gpu.write_micros(self.work.written))
    }
}

/// Adds a user's members to a body in which `value` is the producer's result, and makes the user's outputs the body's.
pub fn append(fused: &mut Body, user: &Body, producer: NodeId, value: Source) {
    let start = fused.members.len() as u32;
    let moved = |source: &Source| match *source {
        Source::Member(index) => Source::Member(start + index),
        Source::Outside(operand, _) if operand == producer => value,
        outside => outside,
    };
    for member in &user.members {
        fused.members.push(Member { operands: member.operands.iter().map(moved).collect(), ..*member });
    }
    fused.outputs = user.outputs.iter().map(moved).collect();
}

/// The time of the fused pair, and the causes of what that is above the baseline.
pub fn fuse(gpu: &Gpu, producer: &Side, user: &Side, launch: Launch, all_uses: f64) -> (f64, UserLoss) {
    let (uses, work) = (user.work.uses(producer.node), &producer.work);
    let share = uses / all_uses.max(1.0);

    // Each list starts with the baseline, and each further time has one more cause in it.
    let mut memory = [gpu.write_micros(user.work.written); 4];
    let (mut bytes_read_again, mut uncoalesced) = (0.0, 0.0);
    let of_user =
        user.work.reads.iter().filter(|it| *it.0 != producer.node && !work.reads.contains_key(it.0));
    for (&operand, read) in work.reads.iter().chain(of_user) {
        let owner = if work.reads.contains_key(&operand) { producer } else { user };
        let shared =
            if work.is_elementwise_in(operand) { user.work.common_uses(operand, producer.node) } else { 0.0 };
        let for_producer = work.bytes(operand) * uses - read.size * shared;
        let bytes = for_producer + user.work.bytes(operand);
        memory[0] += share * producer.read_micros(gpu, operand) + user.read_micros(gpu, operand);
        memory[1] += gpu.read_micros(read, bytes, owner.launch);
        memory[2] += gpu.read_micros(read, bytes, Launch { transpose: owner.launch.transpose, ..launch });
        memory[3] += gpu.read_micros(read, bytes, launch);
        bytes_read_again += (for_producer - work.bytes(operand) * share).max(0.0);
        if owner.launch.transpose.is_none() {
            uncoalesced += gpu.bytes_from_memory(read, bytes);
        }
    }
    let apart = |cycles| gpu.compute_micros(cycles, producer.launch) + user.compute_micros(gpu);
    let cycles = work.cycles + work.concatenate_cycles;
    let compute = [
        apart(cycles * share),
        apart(work.cycles * uses + work.concatenate_cycles * share),
        apart(cycles * uses),
        gpu.compute_micros(cycles * uses + user.work.cycles + user.work.concatenate_cycles, launch),
    ];

    // The shorter of computing and moving data is mostly hidden behind the longer, and so are its causes.
    let weight = |own: f64, other: f64| if own >= other { 1.0 } else { time::NOT_HIDDEN };
    let in_compute = |step: usize| (compute[step] - compute[step - 1]) * weight(compute[3], memory[3]);
    let in_memory = |step: usize| (memory[step] - memory[step - 1]) * weight(memory[3], compute[3]);
    let parts = [in_compute(1), in_memory(1), in_memory(3), in_compute(2), in_compute(3) + in_memory(2)];
    let parts = parts.map(|part| part.max(0.0));
    let micros = time::overlapped(compute[3], memory[3]);
    let excess = (micros - time::overlapped(compute[0], memory[0])).max(0.0);
    let scale = (excess / parts.iter().sum::<f64>()).min(1.0);
    let loss = UserLoss {
        user: user.node,
        computations: uses,
        bytes_read_again,
        uncoalesced: launch.transpose.filter(|_| uncoalesced > 0.0).map(|transpose| (uncoalesced, transpose)),
        blocks: launch.blocks,
        micros: parts.map(|part| part * scale),
    };
    (micros, loss)
}
