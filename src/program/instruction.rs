//! One operation in a computation.

use serde::{Deserialize, Serialize};

use super::{CompId, Origin, ShapeId, Span, Sym};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    pub name: Sym,
    pub opcode: Sym,
    pub kind: Kind,
    pub family: Family,
    pub shape: ShapeId,
    pub computation: CompId,
    pub operands: Span,
    pub calls: Span,
    /// Everything after the operands, except the metadata, which is in `origin`.
    pub attributes: Span,
    /// A constant's value. Large ones may be weights, and are not kept.
    pub literal: Sym,
    pub origin: Origin,
}

/// The operations that some rule treats specially.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Parameter(u32),
    Constant,
    Bitcast,
    Tuple,
    GetTupleElement,
    Fusion(FusionKind),
    /// A loop or a conditional.
    ControlFlow,
    #[default]
    Other,
}

/// Which emitter compiles a fusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FusionKind {
    Loop,
    Input,
    Output,
    /// `kCustom` with the backend kind `__triton`.
    Triton,
    /// Any other `kCustom`: a GEMM or library fusion, or one whose backend kind isn't printed.
    Custom,
}

/// A group of opcodes that share a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Family {
    /// Parameters, constants and other sources of values.
    Input,
    Elementwise,
    Reduction,
    /// Changes of shape or layout.
    Reshaping,
    /// Slices, gathers, scatters and the like.
    Indexing,
    /// Matrix products, convolutions and library calls.
    Library,
    Collective,
    /// Loops, branches and calls.
    Control,
    /// Tuples, and whatever has no other family.
    #[default]
    Other,
}

impl Family {
    pub const ALL: [Self; 9] = [
        Self::Input,
        Self::Elementwise,
        Self::Reduction,
        Self::Reshaping,
        Self::Indexing,
        Self::Library,
        Self::Collective,
        Self::Control,
        Self::Other,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Elementwise => "elementwise",
            Self::Reduction => "reduction",
            Self::Reshaping => "reshaping",
            Self::Indexing => "indexing",
            Self::Library => "matmul, library",
            Self::Collective => "collective",
            Self::Control => "control flow",
            Self::Other => "tuple, other",
        }
    }

    /// How much an op of this family shapes the kernel that holds it. A fusion takes its heaviest member's family.
    pub fn weight(self) -> u8 {
        match self {
            Self::Other => 0,
            Self::Input => 1,
            Self::Reshaping => 2,
            Self::Elementwise => 3,
            Self::Indexing => 4,
            Self::Reduction => 5,
            Self::Library | Self::Collective | Self::Control => 6,
        }
    }

    /// The family of a fusion of both.
    pub fn heavier(self, other: Self) -> Self {
        if other.weight() > self.weight() { other } else { self }
    }
}

/// A computation that an instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The attribute that names it: `body`, `condition`, `to_apply` and so on.
    pub role: Sym,
    pub computation: CompId,
}

/// A `key=value` pair, as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attribute {
    pub key: Sym,
    pub value: Sym,
}
