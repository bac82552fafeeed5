//! What a kernel is: a fusion, or an instruction that launches work by itself, in a computation that runs.
//!
//! - Parameters, constants, bitcasts, tuples and `get-tuple-element` only name memory. Loops, branches and
//!   calls do nothing themselves: their bodies count.
//! - Nor is an op a kernel if it only frees or declares a buffer, or is dead code that a later pass removes.
//! - An asynchronous pair is one kernel, at its start.

use super::{Stage, Traffic};
use crate::program::NodeId;
use crate::replay::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    pub node: NodeId,
    pub traffic: Traffic,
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

    pub fn kernel(&self, node: NodeId, time: Time) -> Option<Kernel> {
        self.is_kernel(node, time).then(|| Kernel { node, traffic: Traffic::of(self.timeline(), node, time) })
    }

    pub fn is_kernel(&self, node: NodeId, time: Time) -> bool {
        self.launched().runs[self.program().computation_of(node)].is_some()
            && self.timeline().does_work(node, time)
    }
}
