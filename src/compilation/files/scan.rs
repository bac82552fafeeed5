//! Lists the files of a drop, reading as little of each as it can.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Failure;
use super::search::Contents;
use crate::formats::dump::survey::Survey;
use crate::formats::{self, Heading};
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

/// The files of a drop, sorted by what they are good for.
#[derive(Default)]
pub struct Scan {
    pub listed: Vec<Listed>,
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
        input::walk(files, None, report, &mut |entry, content| match content
            .and_then(Opened::new)
            .and_then(|opened| list(entry, opened, &mut scan.failures))
        {
            Ok(listed) => scan.listed.push(listed),
            Err(problem) => scan.set_aside(entry, problem),
        });
        scan.search(files, report);
        if scan.has_several_modules() {
            scan.survey_dumps(files, report);
        }
        scan
    }

    pub(super) fn set_aside(&mut self, entry: &Entry, mut problem: Problem) {
        // An archive's checksum comes last, and says nothing of where the damage is.
        if matches!(problem, Problem::Format(formats::Error::Io(_))) {
            while self.listed.pop_if(|listed| listed.entry.place.starts_with(&entry.place)).is_some() {}
        }
        let is_named_as_dump = names::split(&entry.name).1.contains("fusion_dump")
            || matches!(problem, Problem::Empty) && names::split(&entry.name).1 == "dump.txt";
        if let Problem::Mistaken(what) = problem
            && names::is_paste(&entry.name)
        {
            problem = Problem::MistakenPaste(what);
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
    let mut listed =
        Listed { entry: entry.clone(), kind: opened.kind.clone(), survey: None, module_names: vec![] };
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
