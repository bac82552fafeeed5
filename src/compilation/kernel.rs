//! What a kernel is: a fusion, or an instruction that launches work by itself, in a computation that runs.
//!
//! - Parameters, constants, bitcasts, tuples and `get-tuple-element` only name memory. Loops, branches and
//!   calls do nothing themselves: their bodies count.
//! - Nor is an op a kernel if it only frees or declares a buffer, or is dead code that a later pass removes.
//! - An asynchronous pair is one kernel, at its start.

use super::{Stage, Traffic};
use crate::formats::flops::flops;
use crate::program::{Device, Kind, NodeId, Program, Runs, Total};
use crate::replay::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub node: NodeId,
    pub runs: Runs,
    /// For one launch, as are the next.
    pub traffic: Traffic,
    /// Its matrix products and convolutions, each with its floating-point operations.
    pub products: Vec<(NodeId, u64)>,
}

impl Kernel {
    /// What all its launches read and write.
    pub fn moved(&self) -> Total {
        self.runs.times(self.traffic.moved())
    }

    pub fn flops(&self) -> Option<u64> {
        self.products.iter().map(|product| product.1).reduce(u64::saturating_add)
    }

    /// Our bound on one launch's time in µs: what its bytes or its products take at the GPU's peak rates.
    pub fn least_micros(&self, program: &Program, device: &Device) -> Option<f64> {
        let reads =
            self.traffic.reads.iter().map(|&(operand, bytes)| (bytes, program.shape(operand).is_on_host));
        let (mut on_device, mut on_host) = (0.0, 0.0);
        for (bytes, is_on_host) in
            reads.chain(self.traffic.writes.iter().map(|write| (write.bytes, write.is_on_host)))
        {
            match is_on_host && device.pcie_bandwidth > 0 {
                true => on_host += bytes as f64 / device.pcie_bandwidth as f64,
                false => on_device += bytes as f64 / device.memory_bandwidth as f64,
            }
        }
        let compute = |&(product, flops): &(NodeId, u64)| {
            let element = program.element_type(*program.operands(product).first()?);
            Some(flops as f64 / device.matrix_rates.iter().find(|rate| rate.0 == element)?.1)
        };
        let compute: f64 = self.products.iter().filter_map(compute).sum();
        (device.memory_bandwidth > 0).then_some(1e6 * compute.max(on_device).max(on_host))
    }
}

impl Stage {
    /// The kernels of the stage's last state.
    pub fn kernels(&self) -> &[Kernel] {
        let end = self.timeline().end();
        self.derived
            .kernels
            .get_or_init(|| self.kernel_nodes(end).filter_map(|node| self.kernel(node, end)).collect())
    }

    /// The nodes that are kernels at a time, computation by computation.
    pub fn kernel_nodes(&self, time: Time) -> impl Iterator<Item = NodeId> {
        let nodes = self
            .launched()
            .order
            .iter()
            .flat_map(move |&computation| self.timeline().nodes(computation, time));
        nodes.filter(move |&node| self.is_kernel(node, time))
    }

    /// Every node that is ever a kernel, with the step from which it is one.
    pub fn kernel_starts(&self) -> &[(NodeId, Time)] {
        let timeline = self.timeline();
        let start = |node| {
            // A bitcast starts to launch work when it absorbs something.
            let changes = timeline.absorptions(node, timeline.end()).first().map(|copy| copy.at);
            Some((node, [0].into_iter().chain(changes).find(|&step| timeline.does_work(node, step))?))
        };
        let nodes = self.launched().order.iter().flat_map(|&computation| timeline.nodes(computation, 0));
        self.derived.kernel_starts.get_or_init(|| nodes.filter_map(start).collect())
    }

    /// The timeline's fingerprint, remembered, since every table and every level of the model folds kernels by it.
    pub fn fingerprint(&self, node: NodeId, time: Time) -> u64 {
        let mut known = self.derived.fingerprints.borrow_mut();
        *known.entry((node, time)).or_insert_with(|| self.timeline().fingerprint(node, time))
    }

    pub fn kernel(&self, node: NodeId, time: Time) -> Option<Kernel> {
        if !self.is_kernel(node, time) {
            return None;
        }
        let (timeline, program) = (self.timeline(), self.program());
        let (mut products, mut pending) = (Vec::new(), vec![node]);
        // A GEMM fusion can have fusions as members.
        while let Some(outer) = pending.pop() {
            timeline.for_each_member(outer, time, |member| match program.fusion_body(member) {
                Some(_) if outer == node && member != node => pending.push(member),
                _ => products.extend(flops(program, member).map(|flops| (member, flops))),
            });
        }
        Some(Kernel { node, runs: self.runs(node)?, traffic: Traffic::of(timeline, node, time), products })
    }

    /// How many kernels one run of the program launches.
    pub fn launches(&self) -> Total {
        self.kernel_nodes(self.timeline().end()).filter_map(|node| Some(self.runs(node)?.times(1))).sum()
    }

    pub fn bytes_moved(&self) -> Total {
        self.kernels().iter().map(Kernel::moved).sum()
    }

    /// Whether a node does nothing but copy a value, on its own or wrapped in a fusion.
    pub fn only_copies(&self, node: NodeId, time: Time) -> bool {
        let (program, mut is_copy) = (self.program(), true);
        self.timeline().for_each_member(node, time, |member| {
            is_copy &= program.opcode(member).starts_with("copy") || program.kind(member) == Kind::Bitcast;
        });
        is_copy
    }

    pub fn is_kernel(&self, node: NodeId, time: Time) -> bool {
        self.launched().runs[self.program().computation_of(node)].is_some()
            && self.timeline().does_work(node, time)
    }
}
