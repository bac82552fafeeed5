//! A `GpuNormDescriptorProto` in a file of its own. It opens as the call that XLA would build it from.

use prost::Message;
use serde_json::Value;

use super::{CONFIG, KINDS, TARGET};
use crate::formats::proto::messages::xla::norm::{GpuNormDescriptorProto, PrimitiveType, ShapeProto};
use crate::formats::proto::tables;
use crate::formats::proto_text::Reader;
use crate::formats::{Error, Position, Result, hlo};
use crate::program::Program;

/// How a descriptor is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Text,
    Json,
    Binary,
}

impl Encoding {
    /// The encoding of a file that starts like this, if it is a descriptor.
    pub fn of(head: &[u8]) -> Option<Self> {
        /// Real ones have a few kilobytes at most.
        const LARGEST: usize = 32 << 10;
        let has_input = |encoding: &Self| {
            let descriptor = decode(head, *encoding).unwrap_or_default();
            descriptor.x_shape.is_some_and(|shape| shape.element_type != 0)
                && descriptor.scale_shape.is_some()
        };
        let starts = |start: &str| head.trim_ascii_start().starts_with(start.as_bytes());
        let has = |field: &str| memchr::memmem::find(head, field.as_bytes()).is_some();
        // A damaged one is taken too, so that the message can say where the damage is.
        let damaged = if starts("{") { Self::Json } else { Self::Text };
        let is_damaged = starts("backend_config {") && has("x_shape")
            || starts("{")
                && (has("\"x_shape\"") && has("\"scale_shape\"")
                    || has("\"xShape\"") && has("\"scaleShape\""));
        let whole = if head.len() <= LARGEST {
            [Self::Text, Self::Json, Self::Binary].into_iter().find(has_input)
        } else {
            None
        };
        whole.or(is_damaged.then_some(damaged))
    }
}

/// Reads a descriptor as a module of one call, with a parameter for each operand.
pub fn read(bytes: &[u8], encoding: Encoding) -> Result<Program> {
    let descriptor = decode(bytes, encoding)?;
    let config = descriptor.backend_config.clone().unwrap_or_default();
    let kind = usize::try_from(config.kind).ok().and_then(|kind| KINDS.get(kind));
    let kind = kind.ok_or_else(|| fault(format!("the norm's kind {} is unknown", config.kind)))?;
    let shape = |role: &str| {
        let missing = || fault(format!("the descriptor of a {} norm has no shape for {role}", kind.name));
        shape_text(port(&descriptor, role).ok_or_else(missing)?)
    };
    let mut text = "HloModule norm_descriptor ENTRY main {\n".to_owned();
    let names: Vec<_> = kind.operands.iter().map(|role| role.replace(' ', "_")).collect();
    for (number, (role, name)) in kind.operands.iter().zip(&names).enumerate() {
        text += &format!("{name} = {} parameter({number})\n", shape(role)?);
    }
    let results =
        kind.results.iter().filter(|&&role| role != "scratch" || descriptor.scratch_shape.is_some());
    let results = results.map(|role| shape(role)).collect::<Result<Vec<_>>>()?;
    let algorithm = config.algorithm.unwrap_or_default();
    let knobs = algorithm.tuning_knobs.iter().map(|knob| (knob.key.to_string(), Value::from(knob.value)));
    let config = serde_json::json!({CONFIG: {
        "epsilon": config.epsilon,
        "kind": kind.name,
        "algorithm": {
            "algo_id": algorithm.algo_id,
            "math_type": algorithm.math_type().as_str_name(),
            "tuning_knobs": Value::Object(knobs.collect()),
            "is_cudnn_frontend": algorithm.is_cudnn_frontend,
            "workspace_size": algorithm.workspace_size.map(|size| size.value),
        },
    }});
    hlo::parse(&format!(
        "{text}norm = ({}) custom-call({}), custom_call_target=\"{TARGET}\", backend_config={config}\n}}",
        results.join(", "),
        names.join(", ")
    ))
}

fn fault(problem: String) -> Error {
    Error::Syntax { at: Position::Byte(0), problem }
}

fn port<'a>(descriptor: &'a GpuNormDescriptorProto, role: &str) -> Option<&'a ShapeProto> {
    match role {
        "x" => &descriptor.x_shape,
        "scale" => &descriptor.scale_shape,
        "bias" => &descriptor.bias_shape,
        "y" | "dx" => &descriptor.y_or_dx_shape,
        "expectation" => &descriptor.expectation_shape,
        "norm factor" => &descriptor.norm_factor_shape,
        "dy" => &descriptor.dy_shape,
        "dscale" => &descriptor.dscale_shape,
        "dbias" => &descriptor.dbias_shape,
        _ => &descriptor.scratch_shape,
    }
    .as_ref()
}

fn shape_text(shape: &ShapeProto) -> Result<String> {
    let minor_to_major = shape.layout.as_ref().map(|layout| &layout.minor_to_major);
    if shape.dimensions.iter().chain(minor_to_major.into_iter().flatten()).any(|&number| number < 0) {
        return Err(fault("a shape in the descriptor has a negative dimension".to_owned()));
    }
    let list = |numbers: &Vec<i64>| numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let element =
        PrimitiveType::try_from(shape.element_type).map_or("unknown", |element| element.as_str_name());
    let layout = minor_to_major.map(|order| format!("{{{}}}", list(order))).unwrap_or_default();
    Ok(format!("{}[{}]{layout}", element.to_ascii_lowercase(), list(&shape.dimensions)))
}

fn decode(mut bytes: &[u8], encoding: Encoding) -> Result<GpuNormDescriptorProto> {
    match encoding {
        Encoding::Binary => GpuNormDescriptorProto::decode(bytes).map_err(|error| fault(error.to_string())),
        Encoding::Text => {
            let mut wire = Vec::new();
            Reader::new(&mut bytes).document(&tables::GpuNormDescriptorProto, |reader, field| {
                reader.encode_value(field, &mut wire)
            })?;
            decode(&wire, Encoding::Binary)
        }
        Encoding::Json => {
            let json = serde_json::from_slice(bytes).map_err(|error| fault(error.to_string()))?;
            decode(fields_as_text(&json).as_bytes(), Encoding::Text)
        }
    }
}

/// The fields of a protobuf JSON message in protobuf's text format. A descriptor has no string fields.
fn fields_as_text(message: &Value) -> String {
    fn value_as_text(value: &Value) -> String {
        match value {
            Value::Object(_) => format!("{{{}}}", fields_as_text(value)),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(value_as_text).collect::<Vec<_>>().join(","))
            }
            Value::String(word) => word.clone(),
            _ => value.to_string(),
        }
    }
    let field = |(key, value): (&String, &Value)| {
        // JSON printers write `xShape` unless told to keep the schema's names.
        let key: String = key
            .chars()
            .flat_map(|letter| {
                letter.is_ascii_uppercase().then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
            })
            .collect();
        match (key.as_str(), value) {
            ("workspace_size", _) => format!("{key} {{ value: {} }}\n", value_as_text(value)),
            ("tuning_knobs", Value::Object(knobs)) => (knobs.iter())
                .map(|(knob, value)| format!("{key} {{ key: {knob} value: {} }}\n", value_as_text(value)))
                .collect(),
            _ => format!("{key}: {}\n", value_as_text(value)),
        }
    };
    message.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).map(field).collect()
}
