//! cuDNN normalisations: the descriptor that XLA builds for a `__cudnn$norm` call.

mod descriptor;

pub use self::descriptor::{Encoding, read};
use super::backend_config;
use crate::program::{NodeId, Program, ShapeId, ShapeKind};

const TARGET: &str = "__cudnn$norm";
const CONFIG: &str = "cudnn_norm_backend_config";

/// What a norm call computes, and the role of each operand and result in order.
#[derive(Debug, PartialEq)]
pub struct Kind {
    /// As XLA spells it.
    pub name: &'static str,
    pub title: &'static str,
    pub operands: &'static [&'static str],
    pub results: &'static [&'static str],
}

/// In the order of XLA's enum.
static KINDS: [Kind; 3] = [
    Kind {
        name: "LAYER_FWD_INFER",
        title: "cuDNN layer norm",
        operands: &["x", "scale", "bias"],
        results: &["y", "scratch"],
    },
    Kind {
        name: "LAYER_FWD_TRAIN",
        title: "cuDNN layer norm, training",
        operands: &["x", "scale", "bias"],
        results: &["y", "expectation", "norm factor", "scratch"],
    },
    Kind {
        name: "LAYER_BWD",
        title: "cuDNN layer norm, backward",
        operands: &["x", "scale", "dy", "expectation", "norm factor"],
        results: &["dx", "dscale", "dbias", "scratch"],
    },
];

impl Kind {
    /// The kind of a norm call, or `None` for any other instruction.
    ///
    /// The numbers of operands and results tell it, also in a module that was printed without configs.
    pub fn of(program: &Program, node: NodeId) -> Option<&'static Self> {
        program.target(node).filter(|&target| target == TARGET)?;
        let (operands, results) = (program.operands(node).len(), result_shapes(program, node).len());
        // The scratch buffer is optional.
        let fits = |kind: &&Self| {
            kind.operands.len() == operands && (results..=results + 1).contains(&kind.results.len())
        };
        KINDS.iter().find(fits)
    }
}

/// A norm call's descriptor.
#[derive(Debug, PartialEq)]
pub struct Norm {
    pub kind: &'static Kind,
    /// `None` if the call was printed without its config.
    pub settings: Option<Settings>,
    /// The operands, then the results.
    pub ports: Vec<Port>,
}

/// The part of a descriptor that comes from the call's config.
#[derive(Debug, PartialEq)]
pub struct Settings {
    pub epsilon: f32,
    pub algorithm: i64,
    pub uses_tensor_cores: bool,
    pub workspace_bytes: Option<u64>,
}

/// One operand or result of a norm call.
#[derive(Debug, PartialEq)]
pub struct Port {
    pub role: &'static str,
    pub shape: ShapeId,
    pub place: Place,
}

/// Where a port's value comes from or goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Operand(NodeId),
    /// An index into the call's result.
    Result(usize),
}

impl Norm {
    /// Rebuilds the descriptor of a norm call as XLA does.
    pub fn of(program: &Program, node: NodeId) -> Option<Self> {
        let kind = Kind::of(program, node)?;
        let operands = kind.operands.iter().zip(program.operands(node)).map(|(role, &operand)| Port {
            role,
            shape: program.instructions[operand].shape,
            place: Place::Operand(operand),
        });
        let results = kind.results.iter().zip(result_shapes(program, node)).enumerate();
        let results =
            results.map(|(index, (role, &shape))| Port { role, shape, place: Place::Result(index) });
        let config = backend_config::part(program, node, CONFIG);
        let algorithm = &config["algorithm"];
        let settings = config.is_object().then(|| Settings {
            epsilon: config["epsilon"].as_f64().unwrap_or_default() as f32,
            algorithm: backend_config::integer(&algorithm["algo_id"]).unwrap_or_default(),
            uses_tensor_cores: algorithm["math_type"] == "TENSOR_OP_MATH",
            workspace_bytes: backend_config::integer(&algorithm["workspace_size"]).map(|size| size as u64),
        });
        Some(Self { kind, settings, ports: operands.chain(results).collect() })
    }
}

fn result_shapes(program: &Program, node: NodeId) -> &[ShapeId] {
    match &program.shape(node).kind {
        ShapeKind::Tuple(parts) => parts,
        _ => std::slice::from_ref(&program.instructions[node].shape),
    }
}
