//! A profiler's `.xplane.pb`, read as a stream into the time of each op.

mod plane;
mod stream;
mod tally;

use std::io::Read;

use foldhash::HashMap;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use self::plane::{Plane, PlaneKind};
use self::stream::Stream;
use super::Result;
use super::wire::{self, Header};
use crate::limits;
use crate::lists::Arrange;
use crate::program::{EmbeddedModule, Measured, ModuleTimes, Profile, Sym};

const PLANES: u32 = 1;

/// What to say about a file for which [`starts_json_trace`] holds.
pub const JSON_TRACE_ADVICE: &str = "it is a profile as a JSON trace, which can't tell two compilations of a \
    function apart. Use the `.xplane.pb` file that the profiler wrote beside it.";

/// What a profile's file holds.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileFile {
    pub profile: Profile,
    /// Sorted by name, and then by id. [`hlo::proto::parse`](super::hlo::proto::parse) reads one's bytes.
    pub modules: Vec<EmbeddedModule>,
}

impl ProfileFile {
    /// The position among the modules of the one that has the times at this position.
    pub fn module_of(&self, times: usize) -> Option<usize> {
        let ModuleTimes { name, id, .. } = self.profile.modules[times];
        self.modules.binary_search_by_key(&(&self.profile.strings[name], id), |it| (&it.name, it.id)).ok()
    }
}

/// Whether a file that starts like this is a profile. Its first plane has an id, which may be left out, and a name.
pub fn starts(mut head: &[u8]) -> bool {
    if !matches!(wire::header(&mut head), Some((PLANES, Header::Delimited(_)))) {
        return false;
    }
    let is_plane = |name: &[u8]| {
        name.starts_with(b"/host:") || name.starts_with(b"/device:") || name == b"Task Environment"
    };
    matches!(wire::delimited(head).next(), Some((plane::NAME, name)) if is_plane(name))
}

/// Whether a file that starts like this is one of the JSON traces that are written beside a profile.
pub fn starts_json_trace(head: &[u8]) -> bool {
    let start = &head[..head.len().min(1 << 10)];
    start.trim_ascii_start().starts_with(b"{") && memmem::find(start, b"\"traceEvents\"").is_some()
}

/// Reads a whole profile. The memory that this takes doesn't grow with the number of events.
pub fn read(source: &mut dyn Read) -> Result<ProfileFile> {
    let (mut stream, mut room) = (Stream::new(source), limits::PROFILE_KEPT_BYTES);
    let (mut gpus, mut host, mut modules) = (Totals::default(), Totals::default(), Vec::new());
    while let Some((number, length)) = stream.next()? {
        if number != PLANES {
            stream.skip(length)?;
            continue;
        }
        // The host's calls that launch a GPU's kernels have the same tags as the kernels.
        let needs_host = gpus.profile.devices == 0;
        let plane = stream.message(length, |stream| Plane::read(stream, needs_host, room))?;
        room -= plane.kept_bytes();
        match plane.kind {
            PlaneKind::Gpu => gpus.add(&plane)?,
            PlaneKind::Host => host.add(&plane)?,
            PlaneKind::Modules => modules.extend(plane.modules()),
            PlaneKind::Other | PlaneKind::Unnamed => {}
        }
    }
    modules.arrange_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
    let profile = match gpus.profile.devices {
        0 => Profile { is_cpu: true, untagged: Measured::default(), ..host.finish() },
        _ => gpus.finish(),
    };
    Ok(ProfileFile { profile, modules })
}

/// The sums over the planes so far.
#[derive(Default)]
struct Totals {
    profile: Profile,
    modules: HashMap<(Sym, Option<u64>), ModuleTotals>,
}

#[derive(Default)]
struct ModuleTotals {
    times: ModuleTimes,
    ops: HashMap<Sym, Measured>,
    /// The last device, counted from 1, on which it had events.
    last_device: u32,
}

impl Totals {
    fn add(&mut self, plane: &Plane) -> Result<()> {
        let (times, profile) = (plane.times()?, &mut self.profile);
        profile.devices += u32::from(!times.is_empty());
        for (tags, time) in times {
            if tags.module.is_empty() || tags.op.is_empty() {
                profile.untagged.add(time);
                continue;
            }
            let name = profile.strings.intern_bytes(tags.module);
            let module = self.modules.entry((name, tags.program)).or_default();
            if module.last_device != profile.devices {
                module.last_device = profile.devices;
                module.times.devices += 1;
            }
            if is_command_buffer(tags.op) {
                module.times.command_buffers.add(time);
            } else {
                module.ops.entry(profile.strings.intern_bytes(tags.op)).or_default().add(time);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Profile {
        let strings = &self.profile.strings;
        for ((name, id), module) in self.modules {
            let mut ops = Vec::from_iter(module.ops);
            ops.arrange_by_key(|op| &strings[op.0]);
            self.profile.modules.push(ModuleTimes { name, id, ops, ..module.times });
        }
        self.profile.modules.arrange_by_key(|module| (&strings[module.name], module.id));
        self.profile
    }
}

/// Whether it is `command_buffer`, with or without a number.
fn is_command_buffer(op: &[u8]) -> bool {
    let is_number = |rest: &[u8]| rest.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'_' | b'.'));
    op.strip_prefix(b"command_buffer").is_some_and(is_number)
}
