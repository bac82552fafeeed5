//! What particular formats know about a program beyond its graph.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::{NodeId, Sym};

/// Facts beside the graph. Most HLO modules have none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {
    /// What the file says about itself, as labels and values.
    pub header: Vec<(String, String)>,
    /// One for each instruction, or none at all.
    pub notes: TiVec<NodeId, Note>,
    pub globals: Vec<Global>,
    /// The name and size of each axis of the device mesh, outermost first.
    pub mesh: Vec<(String, u32)>,
    /// Broken rules of the language that don't stop the graph from being drawn.
    pub problems: Vec<(NodeId, String)>,
    /// Set if the text is only a part of a module, so that no count or total is the module's.
    pub fragment: Option<Fragment>,
}

/// What was made up to draw a part of a module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fragment {
    /// The operands that the text doesn't define, and the instructions of the computations that it only calls.
    pub stand_ins: BTreeSet<NodeId>,
}

impl Annotations {
    pub fn role(&self, node: NodeId) -> Role {
        if self.fragment.as_ref().is_some_and(|fragment| fragment.stand_ins.contains(&node)) {
            return Role::StandIn;
        }
        self.notes.get(node).map_or(Role::Plain, |note| note.role)
    }
}

/// An instruction that doesn't come from HLO text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// As written, without regions and large constants.
    pub text: Sym,
    pub role: Role,
}

/// What an instruction has to do with state and order. The numbers index [`Annotations::globals`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Plain,
    /// A global's declaration, or its content at one point of a function.
    State(u32),
    Load(u32),
    Store(u32),
    /// Frees a buffer, and computes nothing.
    Housekeeping,
    /// Declares or hands out something, such as a device or a token, and touches no tensor's content.
    Idle,
    /// Takes the place of something that a [`Fragment`] uses and doesn't hold.
    StandIn,
}

/// A value that outlives a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    pub declaration: NodeId,
    pub is_mutable: bool,
    pub visibility: Sym,
    /// Empty without an initial value; `extern` when it is supplied from outside.
    pub initial: Sym,
    pub loads: Vec<NodeId>,
    pub stores: Vec<NodeId>,
}
