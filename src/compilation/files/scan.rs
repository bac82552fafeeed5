//! Lists the files of a drop, reading as little of each as it can.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Failure;
use super::profiles::{Embedded, ListedProfile};
use super::search::Contents;
use crate::formats::dump::survey::Survey;
use crate::formats::{self, Heading, RuntimeKind};
use crate::input::names::{self, Point};
use crate::input::{self, Entry, File, Kind, Opened, Problem};

/// A file that we can read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub entry: Entry,
    pub kind: Kind,
    /// Of a dump that has other modules beside it.
    pub survey: Option<Survey>,
    /// Of a `Kind::Modules`, which can hold several.
    pub module_names: Vec<String>,
    /// Of a profile that opens alone, one for each of those names.
    pub embedded: Vec<Embedded>,
}

impl Listed {
    /// The name of a dump's or an HLO text's module, if it is known without parsing.
    pub fn module_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Hlo(Heading { module, .. }) => module.as_deref(),
            _ => (self.survey.as_ref().and_then(|it| it.module.as_deref()))
                .or_else(|| names::dumped_module(&self.entry.name)),
        }
    }

    /// What XLA's names for all files of its compilation start with.
    pub fn compilation(&self) -> Option<&str> {
        names::compilation(&self.entry.name, self.module_name())
    }

    /// The point that its name states, or else its header.
    pub fn point(&self) -> Point {
        match (names::point(&self.entry.name), &self.kind) {
            (Point::Unstated, Kind::Hlo(Heading { is_scheduled: true, .. })) => Point::Final,
            (point, _) => point,
        }
    }
}

/// One of XLA's lists about a final module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuntimeFile {
    pub entry: Entry,
    pub kind: RuntimeKind,
}

/// The files of a drop, sorted by what they are good for.
#[derive(Default)]
pub struct Scan {
    pub listed: Vec<Listed>,
    pub runtime: Vec<RuntimeFile>,
    pub profiles: Vec<ListedProfile>,
    /// Files of no kind that we know, which may be source code.
    pub texts: Vec<Entry>,
    /// Files that may have held a module.
    pub failures: Vec<Failure>,
    /// Files that are only worth a message if there is nothing else.
    pub passed_over: Vec<Failure>,
}

impl Scan {
    pub fn of(files: &[&dyn File], report: &dyn Fn(u64, u64)) -> Self {
        let mut scan = Self::default();
        input::walk(files, None, report, &mut |entry, content| {
            let listed =
                content.and_then(Opened::new).and_then(|opened| list(entry, opened, &mut scan.failures));
            match listed {
                Ok(Listed { kind: Kind::Runtime(kind), .. }) => scan.add_runtime(entry, kind),
                Ok(listed) => scan.listed.push(listed),
                Err(Problem::Empty) if let Some(kind) = names::runtime_kind(&entry.name) => {
                    scan.add_runtime(entry, kind)
                }
                Err(problem) => scan.set_aside(entry, problem),
            }
        });
        scan.drop_spare_forms();
        scan.search(files, report);
        if scan.has_several_modules() {
            scan.survey_dumps(files, report);
        }
        let can_be_measured = |file: &Listed| match file.kind {
            Kind::Hlo(Heading { is_scheduled, .. }) => {
                is_scheduled || matches!(file.point(), Point::AfterFusion | Point::Final)
            }
            _ => file.kind == Kind::Dump,
        };
        if !scan.listed.iter().any(can_be_measured) {
            scan.list_embedded(files, report);
        }
        scan
    }

    fn add_runtime(&mut self, entry: &Entry, kind: RuntimeKind) {
        match kind {
            RuntimeKind::Profile => self.profiles.push(ListedProfile { entry: entry.clone(), content: None }),
            _ => self.runtime.push(RuntimeFile { entry: entry.clone(), kind }),
        }
    }

    pub(super) fn set_aside(&mut self, entry: &Entry, mut problem: Problem) {
        // An archive's checksum comes last, and says nothing of where the damage is.
        if matches!(problem, Problem::Format(formats::Error::Io(_))) {
            while self.listed.pop_if(|listed| listed.entry.place.starts_with(&entry.place)).is_some() {}
            while self.runtime.pop_if(|file| file.entry.place.starts_with(&entry.place)).is_some() {}
            while self.profiles.pop_if(|file| file.entry.place.starts_with(&entry.place)).is_some() {}
        }
        let is_named_as_dump = names::split(&entry.name).1.contains("fusion_dump")
            || matches!(problem, Problem::Empty) && names::split(&entry.name).1 == "dump.txt";
        if names::is_paste(&entry.name) {
            problem = problem.in_paste();
        }
        if matches!(problem, Problem::Unrelated(_) | Problem::NoModule(_)) && !is_named_as_dump {
            match names::tag(&entry.name) {
                Some(_) => problem = Problem::Mistaken("one of XLA's other files"),
                None => self.texts.push(entry.clone()),
            }
        }
        let list = if problem.is_harmless() && !is_named_as_dump {
            &mut self.passed_over
        } else {
            &mut self.failures
        };
        list.push(Failure::new(&entry.name, problem));
    }

    /// Leaves out each file that only repeats another, in a form that is slower to read or says less.
    fn drop_spare_forms(&mut self) {
        let modules = self.listed.iter().filter(|file| matches!(file.kind, Kind::Hlo(_)));
        let entries = modules.map(|file| &file.entry).chain(self.runtime.iter().map(|file| &file.entry));
        let forms = entries.map(|entry| names::form(&entry.name));
        let preferred: HashSet<_> = forms.filter(|form| !form.1).map(|form| form.0.to_owned()).collect();
        let is_spare =
            |entry: &Entry| matches!(names::form(&entry.name), (path, true) if preferred.contains(path));
        self.listed.retain(|file| !matches!(file.kind, Kind::Hlo(_)) || !is_spare(&file.entry));
        self.runtime.retain(|file| !is_spare(&file.entry));
        let recordings: HashSet<_> =
            self.profiles.iter().map(|file| names::split(&file.entry.name).0).collect();
        let is_trace = |it: &Failure| matches!(it.problem, super::Problem::Input(Problem::JsonTrace));
        self.failures.retain(|it| !is_trace(it) || !recordings.contains(names::split(&it.file).0));
    }

    fn has_several_modules(&self) -> bool {
        let (texts, others): (Vec<_>, Vec<_>) =
            self.listed.iter().partition(|listed| matches!(listed.kind, Kind::Hlo(_)));
        let names: HashSet<_> = texts.iter().map(|listed| listed.module_name()).collect();
        others.len() > 1 || names.len() > 1
    }

    fn survey_dumps(&mut self, files: &[&dyn File], report: &dyn Fn(u64, u64)) {
        let is_due = |listed: &&Listed| listed.kind == Kind::Dump && !listed.entry.is_streamed();
        let due: Vec<_> = self.listed.iter().filter(is_due).map(|listed| &listed.entry).collect();
        let mut surveys = HashMap::default();
        input::walk(files, Some(&due), report, &mut |entry, content| {
            surveys.insert(entry.place.clone(), content.and_then(Opened::new).ok().and_then(Opened::survey));
        });
        for listed in &mut self.listed {
            listed.survey = listed.survey.take().or(surveys.remove(&listed.entry.place).flatten());
        }
    }
}

fn list(entry: &Entry, opened: Opened, failures: &mut Vec<Failure>) -> Result<Listed, Problem> {
    let mut listed = Listed {
        entry: entry.clone(),
        kind: opened.kind.clone(),
        survey: None,
        module_names: vec![],
        embedded: vec![],
    };
    match opened.kind {
        // These bytes go by anyway, and a second pass would unpack the archive again.
        Kind::Dump if entry.is_streamed() => listed.survey = opened.survey(),
        // XLA can write thousands of these, one for each pass over each kernel.
        Kind::Modules if names::tag(&entry.name).is_some() => {
            listed.module_names.push(names::stem(&entry.name).to_owned());
        }
        // Nor is it worth parsing what JAX writes for each module.
        Kind::Modules if let Some((_, folder)) = names::input_of(&entry.name) => {
            listed.module_names.push(folder.to_owned());
        }
        Kind::Modules => {
            if let Some(modules) = opened.search()? {
                failures.extend(Contents::of(modules).fill(&mut listed));
            }
        }
        _ => {}
    }
    Ok(listed)
}
