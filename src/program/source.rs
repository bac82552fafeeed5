//! Where an instruction came from in the user's program.

use serde::{Deserialize, Serialize};

use super::{FrameId, NodeId, Program, Strings, Sym};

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

/// The op names and source stacks of one printing of a module, for another printing that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origins {
    strings: Strings,
    frames: Vec<Frame>,
    of_nodes: Vec<(NodeId, Origin)>,
}

impl Origins {
    /// Each pair is an instruction of the other printing, and the same one in `printed`.
    pub fn of(printed: &Program, pairs: impl Iterator<Item = (NodeId, NodeId)>) -> Self {
        let mut strings = Strings::default();
        let mut text = |sym| strings.intern(&printed.strings[sym]);
        let frames = printed
            .frames
            .iter()
            .map(|it| Frame { file: text(it.file), function: text(it.function), ..*it })
            .collect();
        let origins = pairs.map(|(other, own)| (other, printed.instructions[own].origin));
        let of_nodes = origins
            .map(|(node, origin)| (node, Origin { op_name: text(origin.op_name), ..origin }))
            .collect();
        Self { strings, frames, of_nodes }
    }

    pub fn give_to(&self, program: &mut Program) {
        let texts: Vec<_> = self.strings.iter().map(|(_, text)| program.strings.intern(text)).collect();
        let first_frame = program.frames.len() as u32;
        let moved = |frame: Option<FrameId>| frame.map(|FrameId(index)| FrameId(first_frame + index));
        for &Frame { file, function, line, caller } in &self.frames {
            program.frames.push(Frame {
                file: texts[file.index()],
                function: texts[function.index()],
                line,
                caller: moved(caller),
            });
        }
        for &(node, Origin { op_name, frame }) in &self.of_nodes {
            program.instructions[node].origin =
                Origin { op_name: texts[op_name.index()], frame: moved(frame) };
        }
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
