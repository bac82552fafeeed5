//! XLA:CPU's oneDNN calls. The instructions that a call absorbed are gone, and only its config recalls them.

use serde_json::Value;

use super::integer;
use super::spellings::modernise;
use crate::program::{NodeId, Program};

/// The attribute that gives oneDNN's name for a member of a call's body.
pub(super) const STAGE: &str = "onednn";

/// The post-ops in the order of their enum, each with the opcode that it gets in a body.
pub(super) const POST_OPS: [(&str, &str); 13] = [
    ("UNDEFINED", "unknown"),
    ("BIAS", "add"),
    ("RELU", "maximum"),
    ("TANH", "tanh"),
    ("GELU_ERF", "gelu-erf"),
    ("GELU_TANH", "gelu-tanh"),
    ("BINARY_ADD", "add"),
    ("LINEAR", "multiply"),
    ("ELU", "elu"),
    ("RELU6", "clamp"),
    ("SIGMOID", "logistic"),
    ("SUM", "add"),
    ("SWISH", "swish"),
];

/// The main operation of a call.
#[derive(Debug, PartialEq)]
pub struct Primitive {
    pub name: &'static str,
    /// The roles of the first operands.
    pub inputs: &'static [&'static str],
    pub(super) target: &'static str,
    config: &'static str,
    pub(super) opcode: &'static str,
}

static PRIMITIVES: [Primitive; 4] = [
    Primitive {
        name: "matmul",
        inputs: &["lhs", "rhs"],
        target: "matmul",
        config: "onednn_matmul_config",
        opcode: "dot",
    },
    Primitive {
        name: "convolution",
        inputs: &["input", "kernel"],
        target: "convolution",
        config: "onednn_conv_config",
        opcode: "convolution",
    },
    Primitive {
        name: "layer norm",
        inputs: &["x", "scale", "bias"],
        target: "layernorm",
        config: "onednn_layer_norm_config",
        opcode: "layer-norm",
    },
    Primitive {
        name: "softmax",
        inputs: &["x"],
        target: "softmax",
        config: "onednn_softmax_config",
        opcode: "softmax",
    },
];

/// A oneDNN call.
#[derive(Debug, PartialEq)]
pub struct Call {
    pub primitive: &'static Primitive,
    /// In the order in which they are applied.
    pub post_ops: Vec<PostOp>,
    /// Whether the file stores a convolution's window and spatial dimensions plus one.
    pub is_stored_plus_one: bool,
}

/// Work that a call does after its main operation.
#[derive(Debug, PartialEq)]
pub struct PostOp {
    pub name: String,
    /// Which of the call's operands it adds.
    pub operand: Option<usize>,
    /// What `LINEAR` multiplies by.
    pub alpha: Option<f64>,
}

impl Call {
    /// The call that an instruction is, if it is one.
    pub fn of(program: &Program, node: NodeId) -> Option<Self> {
        let target = program.target(node)?.strip_prefix("__onednn$")?;
        let primitive = PRIMITIVES.iter().find(|primitive| primitive.target == target)?;
        let mut config = super::part(program, node, primitive.config);
        let is_stored_plus_one = modernise(&mut config);
        let list = |key| config["fusions"][key].as_array().into_iter().flatten();
        let (mut operands, mut alphas) = (primitive.inputs.len().., list("alpha"));
        let post_op = |value: &Value| {
            let numbered = || Some(POST_OPS.get(usize::try_from(integer(value)?).ok()?)?.0);
            let name = value.as_str().or_else(numbered).unwrap_or(POST_OPS[0].0);
            PostOp {
                name: name.to_owned(),
                operand: if matches!(name, "BIAS" | "BINARY_ADD" | "SUM") { operands.next() } else { None },
                alpha: if name == "LINEAR" { alphas.next().and_then(Value::as_f64) } else { None },
            }
        };
        Some(Self { primitive, post_ops: list("ops").map(post_op).collect(), is_stored_plus_one })
    }

    /// The role of an operand: `lhs`, or the post-op that adds it.
    pub fn role(&self, operand: usize) -> Option<&'static str> {
        self.primitive.inputs.get(operand).copied().or_else(|| {
            let post_op = self.post_ops.iter().find(|post_op| post_op.operand == Some(operand))?;
            Some(known(&post_op.name)?.0)
        })
    }
}

pub(super) fn known(post_op: &str) -> Option<(&'static str, &'static str)> {
    POST_OPS.into_iter().find(|(name, _)| *name == post_op)
}

/// oneDNN's name for a member of a call's body.
pub fn stage(program: &Program, member: NodeId) -> Option<&str> {
    program.attribute(member, STAGE)
}
