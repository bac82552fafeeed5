//! Joins XLA's lists of buffers and thunks to a final module. They come in several files, and in any order.

use std::rc::Rc;

use super::fit::{self, Misfit};
use super::load::Loaded;
use super::offers::Offer;
use super::{Catalog, Failure, Problem};
use crate::compilation::{Allocated, Compilation, Launches, Stage, Update};
use crate::formats::{Content, RuntimeKind};
use crate::input::{self, Entry, names};
use crate::program::{Memory, MemoryPart, Thunks};

pub const FINAL_MODULE: &str = "the final module (`…_after_optimizations.txt`)";
const ASSIGNMENT: &str = "the buffer assignment (`…-buffer-assignment.txt`)";
const SEQUENCE: &str = "the thunk sequence (`….thunk_sequence.txt`)";

/// An offered file that has been read.
struct List<'a, T> {
    entry: &'a Entry,
    is_meant: bool,
    content: &'a T,
}

/// The lists' part of an update, while it is put together.
pub struct Lists<'a> {
    pub catalog: &'a Catalog,
    pub offers: &'a [Offer],
    pub loaded: &'a Loaded<'a>,
    pub compilation: &'a Compilation,
    pub failures: Vec<Failure>,
}

impl Compilation {
    /// Whether a file of this kind could add to what is joined.
    pub(super) fn has_room_for(&self, kind: RuntimeKind) -> bool {
        let memory = self.allocated.as_ref().map(|it| &it.memory);
        match kind {
            RuntimeKind::Assignment => memory.is_none(),
            RuntimeKind::Values => memory.is_none_or(|it| it.stated_bytes.is_none()),
            RuntimeKind::LiveRanges => memory.is_none_or(|it| it.is_liveness_inferred),
            RuntimeKind::Profile => self.measurement.is_none(),
            RuntimeKind::Thunks | RuntimeKind::ThunkNames => {
                self.launches.as_ref().is_none_or(|it| it.is_inferred())
            }
        }
    }
}

impl<'a> Lists<'a> {
    /// `last` is the final stage as it will be, and `embedded` the memory that a protobuf has brought, with that file.
    pub fn join(
        mut self,
        last: Option<&Stage>,
        embedded: Option<(String, Memory)>,
        update: &mut Update,
    ) -> Vec<Failure> {
        let Some(last) = last else {
            let first = self.offers.iter().find(|offer| offer.is_meant);
            let entry = first.map(|offer| &self.catalog.runtime[offer.file].entry);
            return Vec::from_iter(
                entry.map(|entry| Failure::new(&entry.name, Problem::Lacks(FINAL_MODULE))),
            );
        };
        update.allocated = self.allocated(last, embedded).map(Rc::new);
        // XLA writes empty files for a module that launches nothing.
        if last.kernel_nodes(0).next().is_some() {
            update.launches = self.launches(last).map(Rc::new);
        }
        self.failures
    }

    fn allocated(&mut self, last: &Stage, embedded: Option<(String, Memory)>) -> Option<Allocated> {
        let old = self.compilation.allocated.as_deref();
        let (totals, ranges) = (self.buffers(RuntimeKind::Values), self.buffers(RuntimeKind::LiveRanges));
        let assignments = self.buffers(RuntimeKind::Assignment);
        let catalog = self.catalog;
        let assignment = self.choose(&assignments, old.map(|it| &it.file), |list| {
            let found = list.content.memory.allocated_bytes();
            fit::assignment(&list.content.memory, last.program()).map_err(|it| misfit(it, last))?;
            let mut stated = Vec::from_iter(list.content.memory.stated_bytes);
            let beside = totals.iter().filter(|it| it.is_meant && catalog.are_one_set(it.entry, list.entry));
            stated.extend(beside.filter_map(|it| it.content.memory.stated_bytes));
            match stated.first() {
                Some(&total) if !stated.contains(&found) => Err(Problem::WrongTotal { found, total }),
                _ => Ok(()),
            }
        });
        let (file, mut memory) = match (assignment, embedded, old) {
            (Some(list), ..) => {
                (list.entry.name.clone(), Memory::combine(std::slice::from_ref(list.content))?)
            }
            (None, Some(embedded), None) => embedded,
            (None, _, Some(old)) if !totals.is_empty() || !ranges.is_empty() => {
                (old.file.clone(), old.memory.clone())
            }
            _ => {
                if !self.is_meant(RuntimeKind::Assignment) {
                    self.put_off(ranges.iter().chain(&totals), ASSIGNMENT);
                }
                return None;
            }
        };
        let has_ranges = !memory.sequence.is_empty() && !memory.is_liveness_inferred;
        let ranges = self.choose(&ranges, has_ranges.then_some(&file), |list| {
            fit::sequence(&list.content.memory, last.program()).map_err(|it| misfit(it, last))
        });
        let total = self.choose(&totals, memory.stated_bytes.and(Some(&file)), |list| {
            let is_equal = list.content.memory.stated_bytes == Some(memory.allocated_bytes());
            if is_equal { Ok(()) } else { Err(misfit(Misfit::Foreign, last)) }
        });
        if old.is_some() && ranges.is_none() && total.is_none() {
            return None;
        }
        if total.is_some() {
            memory.stated_bytes = Some(memory.allocated_bytes());
        }
        if let Some(ranges) = ranges {
            memory.set_live_ranges(ranges.content);
        }
        Some(Allocated::new(&file, memory, last.program()))
    }

    fn launches(&mut self, last: &Stage) -> Option<Launches> {
        let (old, catalog) = (self.compilation.launches.as_deref(), self.catalog);
        let (names, sequences) = (self.thunks(RuntimeKind::ThunkNames), self.thunks(RuntimeKind::Thunks));
        let refused = self.foreign_assignments();
        let fit = |list: &List<Thunks>| {
            // One function has the same names in its thunks whatever its shapes, so other signs have to count too.
            let ids = names::id(&list.entry.name).zip(names::id(&last.file));
            if ids.is_some_and(|(own, other)| own != other)
                || refused.iter().any(|it| catalog.are_one_set(it, list.entry))
            {
                return Err(misfit(Misfit::Foreign, last));
            }
            fit::thunks(&with_names(list.content, &names, last), last.program())
                .map_err(|it| misfit(it, last))
        };
        // The sequence that is joined is read again when the names of its instructions come later.
        let again = sequences
            .iter()
            .find(|it| !it.is_meant && old.is_some_and(|old| old.file == it.entry.name) && fit(it).is_ok());
        let sequence = self.choose(&sequences, old.map(|it| &it.file), fit).or(again);
        let new =
            sequence.map(|it| Launches::new(&it.entry.name, &with_names(it.content, &names, last), last));
        let new = new.filter(|new| Some(new) != old);
        match new.as_ref().or(old) {
            None if self.is_meant(RuntimeKind::Thunks) => {}
            None => self.put_off(names.iter(), SEQUENCE),
            Some(joined) if joined.is_inferred() => {
                self.choose(&names, None, |_| Err(misfit(Misfit::Foreign, last)));
            }
            Some(_) if new.is_some() || self.is_meant(RuntimeKind::Thunks) => {}
            Some(joined) => drop(self.choose(&names, Some(&joined.file), |_| Ok(()))),
        }
        new
    }

    /// The buffer assignments that have been refused as another compilation's.
    fn foreign_assignments(&self) -> Vec<&'a Entry> {
        let is_foreign = |entry: &&Entry| {
            self.failures
                .iter()
                .any(|it| matches!(it.problem, Problem::OtherModule(_)) && it.file == entry.name)
        };
        let entries =
            self.offered(RuntimeKind::Assignment).map(|offer| &self.catalog.runtime[offer.file].entry);
        entries.filter(is_foreign).collect()
    }

    /// The first list that fits, unless a file is `joined` in its place. If there is none, says why.
    fn choose<'l, T>(
        &mut self,
        lists: &'l [List<'a, T>],
        joined: Option<&String>,
        fit: impl Fn(&List<T>) -> Result<(), Problem>,
    ) -> Option<&'l List<'a, T>> {
        let mut refusals = Vec::new();
        for list in lists {
            let problem = match (fit(list), joined) {
                (Ok(()), None) => return Some(list),
                (Ok(()), Some(joined)) => Problem::PlaceTaken(joined.clone()),
                (Err(problem), _) => problem,
            };
            if list.is_meant {
                refusals.push(Failure::new(&list.entry.name, problem));
            }
        }
        self.failures.append(&mut refusals);
        None
    }

    /// Says, once, which file these have to wait for.
    fn put_off<'l, T: 'l>(
        &mut self,
        mut lists: impl Iterator<Item = &'l List<'l, T>>,
        lacking: &'static str,
    ) {
        let first = lists.find(|list| list.is_meant);
        self.failures.extend(first.map(|list| Failure::new(&list.entry.name, Problem::Lacks(lacking))));
    }

    fn offered(&self, kind: RuntimeKind) -> impl Iterator<Item = &'a Offer> + use<'a> {
        let catalog = self.catalog;
        self.offers.iter().filter(move |offer| catalog.runtime[offer.file].kind == kind)
    }

    fn is_meant(&self, kind: RuntimeKind) -> bool {
        self.offered(kind).any(|offer| offer.is_meant)
    }

    fn buffers(&mut self, kind: RuntimeKind) -> Vec<List<'a, MemoryPart>> {
        let mut lists = self.read(kind, |content| match content {
            Content::Buffers(part) => Some(&**part),
            _ => None,
        });
        // XLA can write that it has no live ranges.
        lists.retain(|list| kind != RuntimeKind::LiveRanges || !list.content.memory.sequence.is_empty());
        lists
    }

    fn thunks(&mut self, kind: RuntimeKind) -> Vec<List<'a, Thunks>> {
        self.read(kind, |content| match content {
            Content::Thunks(thunks) => Some(&**thunks),
            _ => None,
        })
    }

    /// The offered files of one kind, with a failure for each that can't be read.
    fn read<T>(&mut self, kind: RuntimeKind, part: fn(&Content) -> Option<&T>) -> Vec<List<'a, T>> {
        let mut lists = Vec::new();
        for &Offer { file, is_meant } in self.offered(kind) {
            let entry = &self.catalog.runtime[file].entry;
            match self.loaded.get(entry).map(part) {
                Ok(Some(content)) => lists.push(List { entry, is_meant, content }),
                Ok(None) => self.failures.push(Failure::new(&entry.name, input::Problem::Changed)),
                Err(failure) if is_meant || self.catalog.drop_of(entry) == 0 => self.failures.push(failure),
                Err(_) => {}
            }
        }
        lists
    }
}

/// A sequence with the first of the lists that gives each launch an instruction of the module, or else as it is.
fn with_names(sequence: &Thunks, names: &[List<Thunks>], last: &Stage) -> Thunks {
    let is_named = |thunks: &Thunks| {
        thunks.launches.iter().all(|it| !it.instruction.is_empty())
            && fit::thunks(thunks, last.program()) != Err(Misfit::Foreign)
    };
    let mut combined = names.iter().map(|list| Thunks::combine(&[sequence.clone(), list.content.clone()]));
    combined.find(is_named).unwrap_or_else(|| sequence.clone())
}

fn misfit(misfit: Misfit, last: &Stage) -> Problem {
    match misfit {
        Misfit::Foreign => Problem::OtherModule(last.file.clone()),
        Misfit::Incomplete => Problem::Incomplete(last.file.clone()),
    }
}
