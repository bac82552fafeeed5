//! XLA's own estimate of a final kernel's time, which `--xla_gpu_collect_cost_model_stats` puts in its config.

use serde_json::Value;

use super::escapes;
use crate::program::{FusionKind, Kind, NodeId, Program};

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// XLA's name for the cost model, which is empty for the default one.
    pub model: String,
    /// For one launch.
    pub micros: f64,
}

/// The estimate of the model that fits the kernel's emitter. The default model knows nothing of Triton's tiles, and
/// can be sixty times off for such a kernel. No model knows the kernels of cuDNN or of other libraries.
pub fn estimate(program: &Program, node: NodeId) -> Option<Estimate> {
    let config =
        program.attribute(node, "backend_config").filter(|config| config.contains("exec_time_us"))?;
    let config: Value = serde_json::from_str(&escapes::unquote(config)).ok()?;
    let is_triton =
        config["fusion_backend_config"]["kind"].as_str().is_some_and(|kind| kind.starts_with("__triton"));
    let models: &[&str] = match program.kind(node) {
        _ if is_triton => &["experimental-gemm-cost-model", "indexing-cost-model"],
        Kind::Fusion(FusionKind::Custom) => &[],
        _ => &[""],
    };
    let entries = config["reification_cost"].as_array()?;
    models.iter().find_map(|&model| {
        let entry = entries.iter().find(|entry| entry["name"].as_str().unwrap_or_default() == model)?;
        Some(Estimate {
            model: model.to_owned(),
            micros: entry["exec_time_us"].as_f64().filter(|&time| time > 0.0)?,
        })
    })
}
