//! Finds an instruction by its computation and its name.

use foldhash::HashMap;

use crate::program::{CompId, NodeId, Sym};

/// XLA's own names are unique in a module, so nearly all are found by their symbol, without hashing.
#[derive(Default)]
pub struct Nodes {
    latest: Vec<Option<(CompId, NodeId)>>,
    /// Those whose name another computation has used since.
    earlier: HashMap<(CompId, Sym), NodeId>,
}

impl Nodes {
    pub fn get(&self, computation: CompId, name: Sym) -> Option<NodeId> {
        match (*self.latest.get(name.index())?)? {
            (owner, node) if owner == computation => Some(node),
            _ => self.earlier.get(&(computation, name)).copied(),
        }
    }

    /// Gives the instruction that had the name before, if any.
    pub fn insert(&mut self, computation: CompId, name: Sym, node: NodeId) -> Option<NodeId> {
        let namesake = self.get(computation, name);
        if self.latest.len() <= name.index() {
            self.latest.resize(name.index() + 1, None);
        }
        if let Some((owner, other)) = self.latest[name.index()].replace((computation, node)) {
            self.earlier.insert((owner, name), other);
        }
        namesake
    }
}
