//! The dump as binary protobuf, decoded one outermost field at a time.

use std::io::Read;

use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::{Parts, device};
use crate::formats::proto::messages::stream_executor::GpuDeviceInfoProto;
use crate::formats::proto::messages::xla::gpu::{FusionStep, fusion_step};
use crate::formats::window::Window;
use crate::formats::{Error, Position, Result};
use crate::limits;
use crate::program::{Step, Strings, Users};

pub const STEPS: u32 = 1;
const DEVICE: u32 = 2;
pub const MODULE: u32 = 3;
/// A key and a length.
const LONGEST_HEADER: usize = 15;

/// Reads a field's header, and gives its number and how many bytes of content follow.
fn header(bytes: &mut &[u8]) -> Option<(u32, u64)> {
    let (number, wire_type) = decode_key(bytes).ok()?;
    let length = match wire_type {
        WireType::LengthDelimited => decode_varint(bytes).ok()?,
        _ if number <= MODULE => return None,
        WireType::Varint => decode_varint(bytes).map(|_| 0).ok()?,
        WireType::SixtyFourBit => 8,
        WireType::ThirtyTwoBit => 4,
        WireType::StartGroup | WireType::EndGroup => return None,
    };
    Some((number, length))
}

/// Whether the bytes start with one of the dump's fields, well formed. Binary protobuf has no signature.
pub fn starts_dump(mut head: &[u8]) -> bool {
    let Some((number, length)) = header(&mut head) else { return false };
    let content = usize::try_from(length).ok().and_then(|length| head.get(..length));
    match (number, content) {
        (STEPS, Some(content)) => FusionStep::decode(content).is_ok_and(|step| step.step.is_some()),
        // A first step that is longer than `head`, or cut off, can only be judged by its own header.
        (STEPS, None) => {
            let before = head.len();
            matches!(header(&mut head), Some((4..=6, inner)) if length.checked_sub(inner) == Some((before - head.len()) as u64))
        }
        (DEVICE, Some(content)) => {
            GpuDeviceInfoProto::decode(content).is_ok_and(|gpu| gpu.threads_per_warp > 0)
        }
        (MODULE, _) => head.starts_with(b"HloModule"),
        _ => false,
    }
}

/// Reads to the end, and gives its position.
pub fn read(source: &mut dyn Read, parts: &mut Parts) -> Result<Position> {
    let mut window = Window::new(source, Position::Byte(0));
    let mut content = Vec::new();
    while let Some(number) = next_field(&mut window, &mut content)? {
        let damaged =
            |error: prost::DecodeError| Error::Syntax { at: window.position(), problem: error.to_string() };
        match number {
            STEPS => {
                let decoded = FusionStep::decode(&content[..]).map_err(damaged)?;
                let step = step(decoded, &mut parts.log.strings);
                parts.add(step)?;
            }
            DEVICE => {
                parts.log.device = Some(device::describe(Message::decode(&content[..]).map_err(damaged)?))
            }
            MODULE => parts.module = Some(std::mem::take(&mut content)),
            _ => {}
        }
    }
    Ok(window.position())
}

/// Reads the next field into `content`, and gives its number.
pub fn next_field(window: &mut Window, content: &mut Vec<u8>) -> Result<Option<u32>> {
    let mut ahead = window.ahead(LONGEST_HEADER)?;
    let before = ahead.len();
    let (number, length) = match header(&mut ahead) {
        Some(header) => header,
        None if before == 0 => return Ok(None),
        None if ahead.is_empty() => return Err(window.cut_off()),
        None => return Err(Error::Syntax { at: window.position(), problem: "no field starts here".into() }),
    };
    let header_length = before - ahead.len();
    window.take(header_length);
    if length > limits::MODULE_BYTES as u64 {
        return Err(Error::module_too_large());
    }
    content.clear();
    while content.len() < length as usize {
        match window.ahead(1)?.len().min(length as usize - content.len()) {
            0 => return Err(window.cut_off()),
            available => content.extend_from_slice(window.take(available)),
        }
    }
    Ok(Some(number))
}

fn step(decoded: FusionStep, strings: &mut Strings) -> Step {
    match decoded.step {
        Some(fusion_step::Step::Fusion(step)) => Step::Fusion {
            fusion: strings.intern(&step.fusion_name),
            producer: strings.intern(&step.producer_name),
            consumer: strings.intern(&step.consumer_name),
        },
        Some(fusion_step::Step::ProducerIneligible(step)) => Step::Ineligible {
            producer: strings.intern(&step.producer_name),
            reason: strings.intern(&step.reason),
        },
        Some(fusion_step::Step::UpdatePriority(step)) => {
            let (producer, mut users) = (strings.intern(&step.producer_name), Users::default());
            for name in &step.consumer_names {
                users.add(name.as_bytes(), strings);
            }
            Step::Update { producer, users, us_fused: step.us_fused, us_unfused: step.us_unfused }
        }
        None => Step::Unknown,
    }
}
