//! Relates two programs: which instructions of one became which of the other. XLA logs none of this, so all of it is
//! inferred.
//!
//! Within one compilation, names and operands say nearly everything ([`Lineage::of_reprint`] and
//! [`Lineage::between_stages`]). Between two compilations names mean nothing, and the [`structure`] has to.

mod combined;
pub mod names;
mod originals;
mod reprint;
mod side;
mod stages;
pub mod structure;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

pub use self::side::{Both, Side};
use crate::lists::Lists;
use crate::program::{NodeId, Program};

/// Links between an earlier and a later program. A node can have any number of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    successors: Lists<Match>,
    sources: Lists<Match>,
}

/// The other end of a link, and why we think that it is one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub node: NodeId,
    pub evidence: Evidence,
}

/// The strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Evidence {
    /// It has the other's name, or a name that XLA gives to a copy of that.
    Name,
    /// It is the same operand of two nodes that are linked.
    Operands,
    /// It does the same work in the same surroundings.
    Structure,
}

impl Lineage {
    /// Each link is an earlier node, a later one, and the evidence.
    fn new(earlier: &Program, later: &Program, links: &[(NodeId, NodeId, Evidence)]) -> Self {
        let link = |node, evidence| Match { node, evidence };
        Self {
            successors: Lists::new(
                earlier.instructions.len(),
                links.iter().map(|it| (it.0.0, link(it.1, it.2))),
            ),
            sources: Lists::new(later.instructions.len(), links.iter().map(|it| (it.1.0, link(it.0, it.2)))),
        }
    }

    /// The lineage of two compilations, A being the earlier, from the best match that each node has on the other side.
    pub fn of_partners(partners: &Both<TiVec<NodeId, Option<NodeId>>>) -> Self {
        let lists = |side: Side| {
            let link = |(own, node): (NodeId, &Option<NodeId>)| {
                Some((own.0, Match { node: (*node)?, evidence: Evidence::Structure }))
            };
            Lists::new(partners[side].len(), partners[side].iter_enumerated().filter_map(link))
        };
        Self { successors: lists(Side::A), sources: lists(Side::B) }
    }

    /// What a node of the earlier program became.
    pub fn successors(&self, earlier: NodeId) -> &[Match] {
        &self.successors[earlier.0]
    }

    /// What a node of the later program came from. It is empty for one that is new, or whose origin isn't known.
    pub fn sources(&self, later: NodeId) -> &[Match] {
        &self.sources[later.0]
    }
}
