//! Where an instruction came from in the user's program.

use serde::{Deserialize, Serialize};

use super::{FrameId, Sym};

/// What the compiler recorded about an instruction's source. Either part can be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    /// The name stack, such as `jit(step)/layer_3/attention/mul`.
    pub op_name: Sym,
    /// The innermost frame.
    pub frame: Option<FrameId>,
}

/// One call in a source stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub file: Sym,
    /// Empty before JAX 0.8.
    pub function: Sym,
    pub line: u32,
    /// Always a lower id, so a stack is finite.
    pub caller: Option<FrameId>,
}
