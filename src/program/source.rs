//! Where an instruction came from in the user's program.

use serde::{Deserialize, Serialize};

use super::{FrameId, Strings, Sym};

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

impl Frame {
    /// Such as `model.py:42`.
    pub fn label(&self, strings: &Strings) -> String {
        format!("{}:{}", file_name(&strings[self.file]), self.line)
    }
}

/// Some of the user's code. Its type is how an export knows to hand it on only with consent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceText(pub String);

impl SourceText {
    /// The name that a serializer is given for this type.
    pub const NAME: &str = "SourceText";
}

/// The last part of a path from any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
