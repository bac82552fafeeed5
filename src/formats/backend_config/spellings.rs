//! The ways in which older versions of XLA wrote oneDNN configs.

use serde_json::Value;

use super::{integer, integers};

/// Rewrites one of the four messages in today's spelling, and says whether it was stored plus one.
pub(super) fn modernise(config: &mut Value) -> bool {
    let Some(message) = config.as_object_mut() else { return false };
    let mut fusions = match message.remove("fusions") {
        Some(Value::Object(fusions)) => fusions,
        _ => Default::default(),
    };
    match message.remove("fused_ops") {
        Some(ops @ Value::Array(_)) => fusions.insert("ops".into(), ops),
        Some(rescale) => message.insert("rescale".into(), rescale),
        None => None,
    };
    if let Some(bits) = message.remove("alpha_typecast").or_else(|| fusions.remove("alpha_typecast")) {
        let is_used =
            fusions.get("ops").and_then(Value::as_array).is_some_and(|ops| ops.contains(&"LINEAR".into()));
        let alphas = match bits {
            Value::Array(all) => all,
            one => Vec::from_iter(is_used.then_some(one)),
        };
        fusions.insert("alpha".into(), alphas.iter().map(float_from_bits).collect());
    }
    message.insert("fusions".into(), fusions.into());
    if let Some(bits) = message.remove("epsilon_typecast") {
        message.insert("epsilon".into(), float_from_bits(&bits));
    }
    // XLA never sets a layout's rank.
    for layout in message.values_mut().filter_map(Value::as_object_mut) {
        layout.retain(|key, value| key != "dims" || integer(value) != Some(0));
    }
    subtract_one(config)
}

/// The shortest decimal that gives the 32-bit float with these bits.
fn float_from_bits(bits: &Value) -> Value {
    let float = f32::from_bits(integer(bits).unwrap_or_default() as u32);
    serde_json::from_str(&format!("{float:e}")).unwrap_or_default()
}

/// Corrects a convolution from before November 2025, whose dimensions are no permutation as they stand.
fn subtract_one(config: &mut Value) -> bool {
    const PLUS_ONE: [&str; 7] = [
        "/window/pad_left",
        "/window/pad_right",
        "/window/strides",
        "/window/window_dilations",
        "/input/data/spatial_dims",
        "/kernel/filter/spatial_dims",
        "/output/data/spatial_dims",
    ];
    let layout = &config["input"]["data"];
    let spatial = integers(&layout["spatial_dims"]);
    let named = ["batch_dim", "feature_dim"].map(|key| integer(&layout[key]).unwrap_or_default() as u64);
    // A permutation of 0..rank has a known sum, which the old form exceeds by one for each spatial dimension.
    let rank = spatial.len() as u64 + 2;
    let sum = spatial.iter().chain(&named).fold(0, |sum: u64, &axis| sum.saturating_add(axis));
    let is_plus_one = !spatial.is_empty() && sum == rank * (rank - 1) / 2 + spatial.len() as u64;
    if !is_plus_one {
        return false;
    }
    for path in PLUS_ONE {
        for entry in config.pointer_mut(path).and_then(Value::as_array_mut).into_iter().flatten() {
            *entry = integer(entry).unwrap_or_default().saturating_sub(1).into();
        }
    }
    true
}
