//! One plane of a profile: a device, the host, or the list of modules.

use foldhash::HashMap;
use prost::Message;

use super::stream::{Stream, too_much_kept};
use super::tally::{ENTRY_BYTES, Stat, StatValue, Tally};
use crate::formats::proto::messages::xplane::{EventEntry, EventMetadata, StatEntry};
use crate::formats::{Error, Result};
use crate::program::{EmbeddedModule, Measured};
use crate::{limits, units};

/// A plane's fields.
pub const NAME: u32 = 2;
const LINES: u32 = 3;
const EVENT_METADATA: u32 = 4;
const STAT_METADATA: u32 = 5;
/// A line's field.
const EVENTS: u32 = 4;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PlaneKind {
    Gpu,
    Host,
    Modules,
    Other,
    /// Its name has not come yet.
    #[default]
    Unnamed,
}

#[derive(Default)]
pub struct Plane {
    pub kind: PlaneKind,
    tally: Tally,
    /// Only the entries that have stats.
    metadata: HashMap<u64, EventMetadata>,
    names: HashMap<u64, Vec<u8>>,
    table_bytes: usize,
}

/// What an event says that it ran. A text that it lacks is empty.
#[derive(Clone, Copy, Default)]
pub struct Tags<'a> {
    pub module: &'a [u8],
    pub op: &'a [u8],
    pub program: Option<u64>,
}

impl PlaneKind {
    fn of(name: &[u8]) -> Self {
        match name {
            b"/host:CPU" => Self::Host,
            b"/host:metadata" => Self::Modules,
            _ if name.starts_with(b"/device:GPU:") => Self::Gpu,
            _ => Self::Other,
        }
    }
}

impl Plane {
    /// Reads the open message, and keeps no more than `room` bytes. A plane that is not needed is skipped.
    pub fn read(stream: &mut Stream, needs_host: bool, room: usize) -> Result<Self> {
        let mut plane = Self::default();
        while let Some((number, length)) = stream.next()? {
            match number {
                _ if plane.kind == PlaneKind::Other => stream.skip(length)?,
                NAME => {
                    plane.kind = match PlaneKind::of(stream.bytes(length)?) {
                        PlaneKind::Host if !needs_host => PlaneKind::Other,
                        kind => kind,
                    }
                }
                LINES => stream.message(length, |stream| plane.read_line(stream, room))?,
                EVENT_METADATA | STAT_METADATA => {
                    plane.add_entry(number, stream.bytes(length)?).map_err(|_| stream.damaged())?;
                    plane.check_room(room)?;
                }
                _ => stream.skip(length)?,
            }
        }
        Ok(plane)
    }

    #[inline(never)]
    fn read_line(&mut self, stream: &mut Stream, room: usize) -> Result<()> {
        while let Some((number, length)) = stream.next()? {
            if number == EVENTS {
                self.tally.add(stream.bytes(length)?).ok_or_else(|| stream.damaged())?;
                self.check_room(room)?;
            } else {
                stream.skip(length)?;
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, table: u32, bytes: &[u8]) -> std::result::Result<(), prost::DecodeError> {
        if table == STAT_METADATA {
            let entry = StatEntry::decode(bytes)?;
            self.names.insert(entry.id, entry.metadata.unwrap_or_default().name);
            self.table_bytes += bytes.len() + ENTRY_BYTES;
        } else if let EventEntry { id, metadata: Some(metadata) } = EventEntry::decode(bytes)?
            && !metadata.stats.is_empty()
        {
            self.table_bytes += bytes.len() + ENTRY_BYTES * metadata.stats.len();
            self.metadata.insert(id, metadata);
        }
        Ok(())
    }

    pub fn kept_bytes(&self) -> usize {
        self.table_bytes + self.tally.kept_bytes
    }

    fn check_room(&self, room: usize) -> Result<()> {
        if self.kept_bytes() > room { Err(too_much_kept()) } else { Ok(()) }
    }

    /// The plane's time, in parts that each have one set of tags.
    pub fn times(&self) -> Result<Vec<(Tags<'_>, Measured)>> {
        let mut shared = HashMap::default();
        for (&id, metadata) in &self.metadata {
            shared.insert(
                id,
                self.tags(Tags::default(), metadata.stats.iter().filter_map(|it| Stat::decode(it))),
            );
        }
        let mut times = Vec::new();
        for group in self.tally.groups() {
            let tags = shared.get(&group.metadata_id()).copied().unwrap_or_default();
            times.push((self.tags(tags, group.texts()), group.time));
        }
        // A group's events that give a program id move to a part of their own.
        for (&name, _) in self.names.iter().filter(|entry| entry.1 == b"program_id") {
            for (group, program, time) in self.tally.by_number(name).ok_or_else(too_many_programs)? {
                let (tags, rest) = &mut times[group];
                rest.events = rest.events.saturating_sub(time.events);
                rest.picoseconds = rest.picoseconds.saturating_sub(time.picoseconds);
                let tags = Tags { program: Some(program), ..*tags };
                times.push((tags, time));
            }
        }
        times.retain(|(_, time)| *time != Measured::default());
        Ok(times)
    }

    fn tags<'a>(&'a self, mut tags: Tags<'a>, stats: impl Iterator<Item = Stat<'a>>) -> Tags<'a> {
        let name = |id| self.names.get(&id).map_or(&[][..], Vec::as_slice);
        for stat in stats {
            let text = match stat.value {
                StatValue::Text(text) => text,
                StatValue::Reference(id) => name(id),
                _ => &[],
            };
            let text = &text[..text.len().min(limits::NAME_BYTES)];
            match (name(stat.name), stat.value) {
                (b"hlo_module", _) => tags.module = text,
                (b"hlo_op", _) => tags.op = text,
                (b"program_id", StatValue::Number(id)) => tags.program = Some(id),
                _ => {}
            }
        }
        tags
    }

    /// Each module is an entry with a name like `jit_step(12)`, and a stat that holds its bytes.
    pub fn modules(self) -> impl Iterator<Item = EmbeddedModule> {
        self.metadata.into_values().filter_map(|metadata| {
            let bytes = metadata.stats.iter().find_map(|stat| match Stat::decode(stat)?.value {
                StatValue::Bytes(bytes) => Some(bytes.to_vec()),
                _ => None,
            })?;
            let numbered = metadata.name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
            let (name, id) = numbered.unwrap_or((&metadata.name, ""));
            Some(EmbeddedModule { name: name.to_owned(), id: id.parse().ok(), bytes })
        })
    }
}

fn too_many_programs() -> Error {
    let [programs, sums] = [limits::PROFILE_PROGRAMS, limits::PROFILE_SUMS].map(units::count);
    Error::Limit(format!("{programs} compilations, or {sums} sums for their ops, on one device"))
}
