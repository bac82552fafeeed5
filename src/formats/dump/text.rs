//! The dump as protobuf text. Steps go straight into the log, since there can be millions.

use std::io::Read;

use super::{Parts, device};
use crate::formats::proto::{Schema, tables};
use crate::formats::proto_text::Reader;
use crate::formats::{Error, Position, Result};
use crate::program::{Step, Strings, Sym, Users};

/// Whether the text's first known field is one of the dump's.
pub fn starts_dump(mut head: &[u8]) -> bool {
    let mut reader = Reader::new(&mut head);
    let mut first = None;
    let _ = reader.document(&tables::FusionProcessDumpProto, |_, field| {
        first = Some(field.name);
        Err(Error::CutOff(Position::START))
    });
    first.is_some()
}

/// Reads to the end, and gives its position.
pub fn read(source: &mut dyn Read, parts: &mut Parts) -> Result<Position> {
    let mut reader = Reader::new(source);
    reader.document(&tables::FusionProcessDumpProto, |reader, field| {
        match field.name {
            "fusion_steps" => {
                let step = step(reader, &mut parts.log.strings)?;
                parts.add(step)?;
            }
            "gpu_device_info" => {
                parts.log.device = Some(device::describe(reader.decode(&tables::GpuDeviceInfoProto)?))
            }
            _ => parts.module = Some(reader.owned_string()?),
        }
        Ok(())
    })?;
    Ok(reader.position())
}

// Browsers optimise a function between its calls, so what runs for each step must not merge into the one long loop.
#[inline(never)]
fn step(reader: &mut Reader, strings: &mut Strings) -> Result<Step> {
    let mut step = Step::Unknown;
    reader.message(&tables::FusionStep, |reader, field| {
        step = match field.name {
            "fusion" => {
                let [fusion, producer, consumer] =
                    string_fields(reader, &tables::FusionStep_Fusion, strings)?;
                Step::Fusion { fusion, producer, consumer }
            }
            "producer_ineligible" => {
                let [producer, reason, _] =
                    string_fields(reader, &tables::FusionStep_ProducerIneligible, strings)?;
                Step::Ineligible { producer, reason }
            }
            _ => update(reader, strings)?,
        };
        Ok(())
    })?;
    Ok(step)
}

/// A message of strings numbered from 1 to 3, in that order.
fn string_fields(reader: &mut Reader, schema: &Schema, strings: &mut Strings) -> Result<[Sym; 3]> {
    let mut values = [Sym::default(); 3];
    reader.message(schema, |reader, field| {
        values[field.number as usize - 1] = strings.intern_bytes(reader.string()?);
        Ok(())
    })?;
    Ok(values)
}

fn update(reader: &mut Reader, strings: &mut Strings) -> Result<Step> {
    let (mut producer, mut users, mut us_fused, mut us_unfused) =
        (Sym::default(), Users::default(), 0.0, 0.0);
    reader.message(&tables::FusionStep_UpdatePriority, |reader, field| {
        match field.name {
            "producer_name" => producer = strings.intern_bytes(reader.string()?),
            "consumer_names" => {
                users.add(reader.string()?, strings);
                reader.more_strings(b"consumer_names: ", |name| users.add(name, strings));
            }
            "us_fused" => us_fused = reader.float()?,
            _ => us_unfused = reader.float()?,
        }
        Ok(())
    })?;
    Ok(Step::Update { producer, users, us_fused, us_unfused })
}
