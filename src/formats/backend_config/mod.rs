//! An instruction's `backend_config`, decoded when somebody asks: a large dump has tens of thousands.

mod bodies;
pub mod onednn;
mod spellings;

use serde_json::Value;

pub(super) use self::bodies::add_bodies;
use super::escapes;
use crate::limits::clipped;
use crate::program::{FusionKind, NodeId, Program};

const PARTITIONS: &str = "outer_dimension_partitions";

/// A decoded `backend_config`.
#[derive(Debug, PartialEq)]
pub enum Config {
    /// One that is not JSON, such as the MLIR dictionary of a foreign-function call.
    Text(String),
    Message {
        /// XLA:CPU's parts per dimension, outermost first. Their product is the number of parallel tasks.
        partitions: Vec<u64>,
        /// Every other field as a label and a value. Empty lists and switches that are off are left out.
        fields: Vec<(String, String)>,
    },
}

/// The instruction's config, if it has one. Older spellings are given in today's terms.
pub fn decode(program: &Program, node: NodeId) -> Option<Config> {
    let text = escapes::unquote(program.attribute(node, "backend_config")?);
    let Ok(Value::Object(mut message)) = serde_json::from_str(&text) else {
        return (!text.is_empty()).then(|| Config::Text(text.into_owned()));
    };
    let partitions = integers(&message.remove(PARTITIONS).unwrap_or_default());
    let mut fields = Vec::new();
    for (key, mut value) in message {
        if key.starts_with("onednn_") {
            spellings::modernise(&mut value);
        }
        // XLA:GPU prints its scheduling fields on every instruction, set or not.
        if integer(&value) != Some(0) && value != "DEVICE_TYPE_INVALID" {
            flatten(&label("", &key, &value), &value, &mut fields);
        }
    }
    Some(Config::Message { partitions, fields })
}

/// One part of the instruction's config; null if there is none.
pub(super) fn part(program: &Program, node: NodeId, key: &str) -> Value {
    part_of(program.attribute(node, "backend_config").unwrap_or_default(), key)
}

fn part_of(config: &str, key: &str) -> Value {
    let mut config: Value = serde_json::from_str(&escapes::unquote(config)).unwrap_or_default();
    config.get_mut(key).map(Value::take).unwrap_or_default()
}

/// The kind of a `kCustom` fusion that has this config.
pub(super) fn custom_kind(config: &str) -> FusionKind {
    let is_triton = part_of(config, "fusion_backend_config")["kind"] == "__triton";
    if is_triton { FusionKind::Triton } else { FusionKind::Custom }
}

/// Protobuf JSON writes 64-bit integers as strings, and others as numbers.
pub(super) fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

fn integers(list: &Value) -> Vec<u64> {
    list.as_array().into_iter().flatten().filter_map(|item| integer(item)?.try_into().ok()).collect()
}

/// The words for a field of the message `outer`. A message that only groups fields adds none.
fn label(outer: &str, key: &str, value: &Value) -> String {
    let only_groups = key.ends_with("_config") || matches!(key, "fusions" | "data" | "filter" | "tensor");
    match key {
        _ if only_groups && value.is_object() => outer.to_owned(),
        "ops" => "post-ops".to_owned(),
        _ => clipped(format!("{outer} {}", key.replace('_', " ")).trim_start()).to_owned(),
    }
}

fn flatten(name: &str, value: &Value, fields: &mut Vec<(String, String)>) {
    match value {
        Value::Null | Value::Bool(false) => {}
        Value::Object(message) => {
            for (key, value) in message {
                flatten(&label(name, key, value), value, fields);
            }
        }
        Value::Array(items) if items.iter().all(Value::is_object) => {
            for (index, item) in items.iter().enumerate() {
                let name = if items.len() > 1 { format!("{name} {index}") } else { name.to_owned() };
                flatten(&name, item, fields);
            }
        }
        Value::Array(items) => {
            fields.push((name.to_owned(), items.iter().map(scalar).collect::<Vec<_>>().join(", ")))
        }
        _ => fields.push((name.to_owned(), scalar(value))),
    }
}

fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(true) => "yes".to_owned(),
        _ => value.to_string(),
    }
}
