//! Reads the files of a drop whose heads don't show which modules they hold.

use foldhash::HashMap;

use super::Failure;
use super::scan::{Listed, Scan};
use crate::formats::Modules;
use crate::input::names::{self, Point};
use crate::input::{self, File, Kind, Opened, Problem};
use crate::limits;

impl Scan {
    /// Finds the modules in logs and reports, and any further ones in HLO files. Afterwards no file is a `Kind::Text`.
    pub(super) fn search(&mut self, files: &[&dyn File], report: &dyn Fn(u64, u64)) {
        let due = due(&self.listed);
        let mut outcomes = HashMap::default();
        if !due.is_empty() {
            input::walk(files, Some(&due), report, &mut |entry, content| {
                let outcome = content.and_then(Opened::new).and_then(Opened::search);
                outcomes.insert(entry.place.clone(), outcome.map(|found| found.map(Contents::of)));
            });
        }
        let mut set_aside = Vec::new();
        for mut file in std::mem::take(&mut self.listed) {
            match (outcomes.remove(&file.entry.place), &file.kind) {
                (Some(Ok(Some(contents))), kind) => {
                    if matches!(kind, Kind::Text { .. }) {
                        // Source code can hold a module too.
                        self.texts.push(file.entry.clone());
                    }
                    self.failures.extend(contents.fill(&mut file));
                    self.listed.push(file);
                }
                (Some(Err(problem)), Kind::Text { .. }) => set_aside.push((file.entry, problem)),
                (_, Kind::Text { start, .. }) => {
                    set_aside.push((file.entry, Problem::Unrelated(start.clone())))
                }
                // Opening a damaged module will report its fault.
                _ => self.listed.push(file),
            }
        }
        for (entry, problem) in set_aside {
            self.set_aside(&entry, problem);
        }
    }
}

/// The files that are worth reading to their end. A dump's folder can also hold gigabytes of logs and data.
fn due(listed: &[Listed]) -> Vec<&input::Entry> {
    let is_text = |file: &Listed| matches!(file.kind, Kind::Text { .. });
    let has_dump = listed.iter().any(|file| file.kind == Kind::Dump);
    let is_from_xla =
        has_dump || listed.iter().any(|it| !is_text(it) && names::tag(&it.entry.name).is_some());
    let is_last_resort = listed.len() <= limits::SEARCHED_TEXTS && listed.iter().all(is_text);
    let is_due = |file: &&Listed| {
        let path = &file.entry.name;
        let has_point = names::point(path) != Point::Unstated;
        match file.kind {
            Kind::Text { mentions_code, .. } if names::tag(path).is_some() => {
                mentions_code && names::companion_point(path).is_some()
            }
            Kind::Text { mentions_code: true, .. } => !is_from_xla || has_point || path.ends_with(".hlo"),
            Kind::Text { .. } => is_last_resort,
            Kind::Hlo(_) => names::tag(path).is_none() && !(has_dump && has_point),
            Kind::Dump | Kind::Modules | Kind::Runtime(_) => false,
        }
    };
    listed.iter().filter(is_due).map(|file| &file.entry).collect()
}

/// What the list keeps of a file's modules.
pub(super) struct Contents {
    kind: Kind,
    names: Vec<String>,
    faults: Vec<Problem>,
}

impl Contents {
    pub fn of(Modules { programs, faults, heading, .. }: Modules) -> Self {
        // Only one whole HLO module can be a companion.
        let is_whole = programs.iter().all(|program| program.annotations.fragment.is_none());
        let (kind, names) = match heading {
            Some(heading) if is_whole => (Kind::Hlo(heading), Vec::new()),
            _ => (Kind::Modules, programs.into_iter().map(|program| program.name).collect()),
        };
        Self { kind, names, faults: faults.into_iter().map(Problem::from).collect() }
    }

    /// Completes a listed file, and gives a failure for each of its modules that can't be read.
    pub fn fill(self, file: &mut Listed) -> Vec<Failure> {
        (file.kind, file.module_names) = (self.kind, self.names);
        self.faults.into_iter().map(|fault| Failure::new(&file.entry.name, fault)).collect()
    }
}
