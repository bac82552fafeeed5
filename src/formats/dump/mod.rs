//! XLA's priority-fusion dump, as protobuf text or binary.

mod binary;
mod device;
pub mod survey;
mod text;

use std::io::Read;

use bstr::ByteSlice;

use super::{Error, Position, Result, hlo};
use crate::program::{Log, Program, Step};
use crate::{limits, units};

/// How a dump is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Text,
    Binary,
}

/// A dump's log, and the module that it starts from.
#[derive(Debug, PartialEq)]
pub struct Dump {
    pub log: Log,
    /// The module comes last, so a dump that is cut off has none: this is then where it ends.
    pub module: std::result::Result<Program, Position>,
}

/// What the decoders fill in.
#[derive(Default)]
struct Parts {
    log: Log,
    module: Option<Vec<u8>>,
}

impl Parts {
    fn add(&mut self, step: Step) -> Result<()> {
        if self.log.steps.len() == limits::STEPS {
            return Err(Error::Limit(units::plural(limits::STEPS, "step")));
        }
        self.log.steps.push(step);
        Ok(())
    }
}

impl Encoding {
    /// The encoding of a file that starts like this, if it is a dump.
    pub fn of(head: &[u8]) -> Option<Self> {
        if text::starts_dump(head) {
            Some(Self::Text)
        } else {
            binary::starts_dump(head).then_some(Self::Binary)
        }
    }
}

/// Reads a whole dump from a stream.
pub fn read(source: &mut dyn Read, encoding: Encoding) -> Result<Dump> {
    let mut parts = Parts::default();
    let end = match encoding {
        Encoding::Text => text::read(source, &mut parts),
        Encoding::Binary => binary::read(source, &mut parts),
    };
    let module = match (end, parts.module) {
        (Ok(_), Some(text)) => {
            Ok(hlo::parse(&text.to_str_lossy()).map_err(|error| Error::Embedded(error.into()))?)
        }
        (Ok(end) | Err(Error::CutOff(end)), None) => Err(end),
        (Err(error), _) => return Err(error),
    };
    // XLA writes the device after the last step.
    parts.log.is_partial = module.is_err() && parts.log.device.is_none();
    Ok(Dump { log: parts.log, module })
}
