//! Sums a plane's events before it is known what their stats mean, since the stats' names follow the events.
//!
//! Events are grouped by all their texts, which include the op and the module. The program id is a number, and so
//! are counters that differ in every event. Each numeric stat therefore gets sums of its own, by group and value,
//! and is given up when it has too many values or sums to be the program id. Memory doesn't grow with the events.

use std::collections::hash_map::Entry;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::formats::wire::{self, Value};
use crate::limits;
use crate::program::Measured;

/// A key and a value that belong to an event.
#[derive(Clone, Copy)]
pub struct Stat<'a> {
    /// The key's id in the plane's table of names.
    pub name: u64,
    pub value: StatValue<'a>,
}

#[derive(Clone, Copy)]
pub enum StatValue<'a> {
    Number(u64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    /// A text, as its id in the plane's table of names.
    Reference(u64),
    Other,
}

impl<'a> Stat<'a> {
    #[inline]
    pub fn decode(mut bytes: &'a [u8]) -> Option<Self> {
        let mut stat = Self { name: 0, value: StatValue::Other };
        while !bytes.is_empty() {
            match wire::field(&mut bytes)? {
                (1, Value::Integer(name)) => stat.name = name,
                (3 | 4, Value::Integer(number)) => stat.value = StatValue::Number(number),
                (5, Value::Delimited(text)) => stat.value = StatValue::Text(text),
                (6, Value::Delimited(bytes)) => stat.value = StatValue::Bytes(bytes),
                (7, Value::Integer(id)) => stat.value = StatValue::Reference(id),
                _ => {}
            }
        }
        Some(stat)
    }
}

/// An event's fields.
const METADATA_ID: u32 = 1;
const DURATION: u32 = 3;
const STATS: u32 = 4;
const OCCURRENCES: u32 = 5;

/// Roughly what a group, a numeric stat or an entry of a table takes beside its text.
pub const ENTRY_BYTES: usize = 100;
/// Numeric stats past this many are given up at once. Real planes have a few dozen.
const NUMERIC_STATS: usize = 1 << 10;

/// What is known of one numeric stat.
#[derive(Default)]
struct Numbers {
    /// By group and value.
    sums: HashMap<(u32, u64), Measured>,
    values: HashSet<u64>,
}

#[derive(Default)]
pub struct Tally {
    /// The key is an event's encoded fields, without its times and its numeric stats.
    groups: IndexMap<Box<[u8]>, Measured, RandomState>,
    /// By the stat's name. `None` once it has been given up.
    numbers: HashMap<u64, Option<Numbers>>,
    sums: usize,
    /// The memory that the groups take.
    pub kept_bytes: usize,
    /// Of the event that is being added.
    key: Vec<u8>,
    event_numbers: Vec<(u64, u64)>,
}

/// Events that are alike in all but their times and numbers.
pub struct Group<'a> {
    key: &'a [u8],
    pub time: Measured,
}

impl<'a> Group<'a> {
    pub fn metadata_id(&self) -> u64 {
        match wire::field(&mut &*self.key) {
            Some((METADATA_ID, Value::Integer(id))) => id,
            _ => 0,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = Stat<'a>> + use<'a> {
        wire::all(self.key, STATS).filter_map(Stat::decode)
    }
}

impl Tally {
    /// Adds an encoded event. `None` if it is damaged.
    // Browsers optimise a function between its calls, so this must not merge into the one long loop.
    #[inline(never)]
    pub fn add(&mut self, event: &[u8]) -> Option<()> {
        let time = self.take_apart(event)?;
        let group = self.groups.get_index_of(&self.key[..]).unwrap_or_else(|| {
            self.kept_bytes += self.key.len() + ENTRY_BYTES;
            self.groups.insert_full(self.key[..].into(), Measured::default()).0
        });
        self.groups[group].add(time);
        for &(name, value) in &self.event_numbers {
            let has_room = self.numbers.len() < NUMERIC_STATS;
            let stat = match self.numbers.entry(name) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) if has_room => place.insert(Some(Numbers::default())),
                Entry::Vacant(_) => continue,
            };
            let Some(numbers) = stat else { continue };
            let sum = numbers.sums.entry((group as u32, value)).or_insert_with(|| {
                numbers.values.insert(value);
                self.sums += 1;
                Measured::default()
            });
            sum.add(time);
            if numbers.values.len() > limits::PROFILE_PROGRAMS {
                self.sums -= numbers.sums.len();
                *stat = None;
            }
        }
        while self.sums > limits::PROFILE_SUMS {
            let size = |stat: &Option<Numbers>| stat.as_ref().map(|numbers| numbers.sums.len());
            let (_, largest) = self.numbers.iter_mut().max_by_key(|(name, stat)| (size(stat), **name))?;
            self.sums -= largest.take()?.sums.len();
        }
        Some(())
    }

    fn take_apart(&mut self, mut event: &[u8]) -> Option<Measured> {
        self.key.clear();
        self.event_numbers.clear();
        let mut time = Measured { events: 1, picoseconds: 0 };
        while !event.is_empty() {
            let start = event;
            let field = wire::field(&mut event)?;
            let encoded = &start[..start.len() - event.len()];
            match field {
                (METADATA_ID, Value::Integer(_)) if self.key.is_empty() => {
                    self.key.extend_from_slice(encoded)
                }
                (METADATA_ID, Value::Integer(_)) => drop(self.key.splice(..0, encoded.iter().copied())),
                // A clock that was set back can give a negative duration.
                (DURATION, Value::Integer(duration)) => time.picoseconds = (duration as i64).max(0) as u64,
                (OCCURRENCES, Value::Integer(count)) => time.events = count,
                (STATS, Value::Delimited(stat)) => match Stat::decode(stat)? {
                    Stat { name, value: StatValue::Number(value) } => self.event_numbers.push((name, value)),
                    Stat { value: StatValue::Text(_) | StatValue::Reference(_), .. } => {
                        self.key.extend_from_slice(encoded);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        Some(time)
    }

    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        self.groups.iter().map(|(key, &time)| Group { key, time })
    }

    /// The sums of one numeric stat, as a group's position, a value and a time. `None` if it was given up.
    pub fn by_number(&self, name: u64) -> Option<Vec<(usize, u64, Measured)>> {
        match self.numbers.get(&name) {
            Some(Some(Numbers { sums, .. })) => {
                Some(sums.iter().map(|(&(group, value), &time)| (group as usize, value, time)).collect())
            }
            None if self.numbers.len() < NUMERIC_STATS => Some(Vec::new()),
            _ => None,
        }
    }
}
