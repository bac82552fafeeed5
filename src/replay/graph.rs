//! The graph while it is being fused. It records when each node and edge comes and goes.

use std::cell::Cell;

use typed_index_collections::TiVec;

use super::{Absorption, Cause, Ending, NEVER, Time, TooLarge};
use crate::limits;
use crate::program::{NodeId, Program, Sym, Users};

#[derive(Clone, Copy)]
pub struct Edge {
    pub producer: NodeId,
    pub consumer: NodeId,
    pub from: Time,
    pub until: Time,
}

#[derive(Clone, Default)]
struct Node {
    /// The edges that come in now.
    operands: Vec<u32>,
    /// The edges that go out, with some that are gone: a hub has too many to search at each removal.
    users: Vec<u32>,
    user_count: u32,
    /// The sum of the users' `name_hash`, to compare with [`Users::digest`].
    user_digest: u32,
    name_hash: u32,
    members: u64,
    /// Marks a node as seen in the current walk.
    stamp: u32,
}

pub struct Graph {
    nodes: TiVec<NodeId, Node>,
    stamp: u32,
    /// The lengths of all lists of operands and users that were asked for, which is the replay's work.
    looks: Cell<u64>,
    pub endings: TiVec<NodeId, Ending>,
    pub edges: Vec<Edge>,
    /// With the consumer of each.
    pub absorptions: Vec<(NodeId, Absorption)>,
}

impl Graph {
    pub fn new(program: &Program) -> Self {
        let node = |id| Node {
            name_hash: Users::hash(program.name_of(id).as_bytes()),
            members: program
                .fusion_body(id)
                .map_or(1, |body| program.computations[body].instructions.len() as u64),
            ..Node::default()
        };
        let mut graph = Self {
            nodes: program.instructions.keys().map(node).collect(),
            stamp: 0,
            looks: Cell::new(0),
            endings: vec![Ending::UNTOUCHED; program.instructions.len()].into(),
            edges: Vec::new(),
            absorptions: Vec::new(),
        };
        for consumer in program.instructions.keys() {
            graph.stamp += 1;
            for &producer in program.operands(consumer) {
                if graph.mark_if_new(producer) {
                    graph.connect(producer, consumer, 0);
                }
            }
        }
        graph
    }

    /// Marks a node as seen in the current walk, and says whether it was new there.
    fn mark_if_new(&mut self, node: NodeId) -> bool {
        std::mem::replace(&mut self.nodes[node].stamp, self.stamp) != self.stamp
    }

    fn connect(&mut self, producer: NodeId, consumer: NodeId, time: Time) {
        let edge = self.edges.len() as u32;
        self.edges.push(Edge { producer, consumer, from: time, until: NEVER });
        self.nodes[consumer].operands.push(edge);
        let hash = self.nodes[consumer].name_hash;
        let producer = &mut self.nodes[producer];
        producer.users.push(edge);
        producer.user_count += 1;
        producer.user_digest = producer.user_digest.wrapping_add(hash);
    }

    /// Ends an edge that has been taken out of its consumer's operands.
    fn disconnect(&mut self, edge: u32, time: Time) {
        let edge = &mut self.edges[edge as usize];
        edge.until = time;
        let hash = self.nodes[edge.consumer].name_hash;
        let producer = &mut self.nodes[edge.producer];
        producer.user_count -= 1;
        producer.user_digest = producer.user_digest.wrapping_sub(hash);
    }

    fn look_at(&self, edges: &[u32]) -> impl Iterator<Item = &Edge> {
        self.looks.set(self.looks.get() + edges.len() as u64);
        edges.iter().map(|&edge| &self.edges[edge as usize])
    }

    /// Fails once the replay has outgrown a limit.
    pub fn check(&self, time: Time) -> Result<(), TooLarge> {
        if self.edges.len() > limits::REPLAY_EDGES {
            return Err(TooLarge::Edges);
        }
        if self.looks.get() > limits::REPLAY_LOOKS { Err(TooLarge::Work(time)) } else { Ok(()) }
    }

    pub fn operands(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.look_at(&self.nodes[node].operands).map(|edge| edge.producer)
    }

    pub fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.look_at(&self.nodes[node].users).filter(|edge| edge.until == NEVER).map(|edge| edge.consumer)
    }

    pub fn has_users(&self, node: NodeId) -> bool {
        self.nodes[node].user_count > 0
    }

    /// Whether the node's users are exactly the logged ones.
    pub fn has_these_users(&self, node: NodeId, logged: &Users) -> bool {
        let node = &self.nodes[node];
        (node.user_count, node.user_digest) == (logged.count, logged.digest)
    }

    pub fn rename(&mut self, node: NodeId, name: &str) {
        let hash = Users::hash(name.as_bytes());
        let change = hash.wrapping_sub(std::mem::replace(&mut self.nodes[node].name_hash, hash));
        for index in 0..self.nodes[node].operands.len() {
            let operand = self.edges[self.nodes[node].operands[index] as usize].producer;
            let digest = &mut self.nodes[operand].user_digest;
            *digest = digest.wrapping_add(change);
        }
    }

    /// Makes `consumer` read `replacements`, each once, in place of `old`. False if it doesn't read `old`.
    fn replace_operand(
        &mut self,
        consumer: NodeId,
        old: NodeId,
        replacements: &[NodeId],
        time: Time,
    ) -> bool {
        let Some(position) = self.operands(consumer).position(|operand| operand == old) else { return false };
        let edge = self.nodes[consumer].operands.remove(position);
        self.disconnect(edge, time);
        self.stamp += 1;
        for index in 0..self.nodes[consumer].operands.len() {
            self.mark_if_new(self.edges[self.nodes[consumer].operands[index] as usize].producer);
        }
        for &operand in replacements {
            if self.mark_if_new(operand) {
                self.connect(operand, consumer, time);
            }
        }
        true
    }

    /// Copies the producer into the consumer. False, with nothing changed, if that is not one of its users.
    pub fn fuse(
        &mut self,
        producer: NodeId,
        consumer: NodeId,
        at: Time,
        cause: Cause,
        name: Sym,
    ) -> Result<bool, TooLarge> {
        let inherited: Vec<_> = self.operands(producer).collect();
        if !self.replace_operand(consumer, producer, &inherited, at) {
            return Ok(false);
        }
        let order = self.absorptions.len() as u32;
        self.absorptions.push((consumer, Absorption { producer, at, cause, name, order }));
        self.nodes[consumer].members += self.nodes[producer].members;
        if self.nodes[consumer].members > limits::FUSION_MEMBERS {
            return Err(TooLarge::Fusion(at));
        }
        self.check(at).map(|()| true)
    }

    pub fn remove(&mut self, node: NodeId, time: Time) {
        self.endings[node].gone_at = time;
        for edge in std::mem::take(&mut self.nodes[node].operands) {
            self.disconnect(edge, time);
        }
    }

    /// Hands the producer's users to `fusion`, which now has its value as an extra output.
    pub fn move_users(&mut self, producer: NodeId, fusion: NodeId, time: Time) {
        for user in self.users(producer).collect::<Vec<_>>() {
            self.replace_operand(user, producer, &[fusion], time);
        }
        self.remove(producer, time);
        self.endings[producer].output_of = Some(fusion);
    }

    /// Whether `node` needs the value of one of `sources`, directly or not.
    pub fn depends_on_any(&mut self, node: NodeId, sources: Vec<NodeId>) -> bool {
        self.stamp += 1;
        let mut pending = sources;
        while let Some(next) = pending.pop() {
            if next == node {
                return true;
            }
            if self.mark_if_new(next) {
                pending.extend(self.users(next));
            }
        }
        false
    }

    /// Fails if all that is left has too many members.
    pub fn check_members(&self) -> Result<(), TooLarge> {
        let left = self.nodes.iter().zip(&self.endings).filter(|(_, ending)| ending.gone_at == NEVER);
        let members: u64 = left.map(|(node, _)| node.members).sum();
        if members > limits::ALL_MEMBERS { Err(TooLarge::Members) } else { Ok(()) }
    }
}
