//! Finds a compilation among those that a profile has recorded. A name and an id don't prove it, since another
//! process gives the same ones to other programs.

use std::rc::Rc;

use foldhash::HashSet;

use super::lists::FINAL_MODULE;
use super::offers::Offer;
use super::profiles::Profiles;
use super::{Failure, Problem, fit};
use crate::compilation::{Compilation, Measurement, Stage};
use crate::formats::Error;
use crate::formats::hlo::proto;
use crate::formats::profile::ProfileFile;
use crate::input::{self, Entry, names};
use crate::lineage::names::is_descendant;
use crate::lists::{Arrange, ranked};
use crate::program::{ModuleTimes, Program};

/// How many modules of one name are tried as a dump's final one.
const MOST_FINALS: usize = 64;

/// One compilation's part of a profile.
pub struct Recording<'a> {
    pub path: &'a str,
    file: Rc<ProfileFile>,
    /// A position among the profile's times.
    times: usize,
}

impl Recording<'_> {
    pub fn measurement(&self, last: &Stage) -> Measurement {
        Measurement::new(self.path, &self.file.profile, &self.file.profile.modules[self.times], last)
    }

    /// The final module as the profile holds it.
    pub fn module(&self) -> Option<proto::Module> {
        proto::parse(&self.file.modules[self.file.module_of(self.times)?].bytes).ok()
    }
}

impl<'a> Profiles<'a> {
    /// The first offered profile that has recorded the compilation. `last` is its final stage, and without one,
    /// `after_pass` is what a module in the profile has to descend from. If there is none, says why.
    pub fn find(
        &mut self,
        offers: &[Offer],
        compilation: &Compilation,
        (after_pass, last): (&Stage, Option<&Stage>),
        failures: &mut Vec<Failure>,
    ) -> Option<Recording<'a>> {
        let id = last.and_then(|stage| names::id(&stage.file)).or(names::id(compilation.file()));
        let (name, mut refusals) = (&after_pass.program().name, Vec::new());
        for offer in offers {
            let entry = &self.catalog.profiles[offer.file].entry;
            let is_first_drop = self.catalog.drop_of(entry) == 0;
            let file = match self.get(offer.file) {
                Ok(file) => file,
                Err(problem) => {
                    let failure = Failure::new(&entry.name, problem);
                    if offer.is_meant || is_first_drop && self.is_news(&failure) {
                        failures.push(failure);
                    }
                    continue;
                }
            };
            let namesakes = namesakes(&file, name, id);
            let found = match last {
                _ if namesakes.is_empty() => Err(Problem::NoTimes(name.clone())),
                Some(last) => self.same_module(offer.file, &file, &namesakes, id, last),
                None => descendant(&file, &namesakes, id, after_pass),
            };
            let problem = match (found, &compilation.measurement) {
                (Ok(times), None) => return Some(Recording { path: &entry.name, file, times }),
                (Ok(_), Some(joined)) => Problem::PlaceTaken(joined.file.clone()),
                (Err(problem), _) => problem,
            };
            if offer.is_meant {
                refusals.push(Failure::new(&entry.name, problem));
            } else if is_first_drop && let Some(problem) = self.unexplained(problem, &file, name, id) {
                let failure = Failure::new(&entry.name, problem);
                if self.is_news(&failure) {
                    refusals.push(failure);
                }
            }
        }
        failures.append(&mut refusals);
        None
    }

    /// The problem, unless the profile may be about other modules of the drop. Most of a program's never run in it.
    fn unexplained(
        &self,
        problem: Problem,
        file: &ProfileFile,
        name: &str,
        id: Option<u64>,
    ) -> Option<Problem> {
        let modules = &self.catalog.modules;
        if let Problem::NoTimes(_) = problem {
            let recorded: HashSet<_> =
                file.profile.modules.iter().map(|it| &file.profile.strings[it.name]).collect();
            return match &modules[..] {
                [_] => Some(problem),
                _ if modules.iter().any(|module| recorded.contains(module.name.as_str())) => None,
                _ => Some(Problem::NoTimesAtAll),
            };
        }
        let is_recorded = |id: Option<u64>| id.is_some() && file.profile.find(name, id).is_some();
        let namesakes = (0..modules.len()).filter(|&module| modules[module].name == name);
        let ids = Vec::from_iter(namesakes.map(|module| names::id(self.catalog.file_of(module))));
        let may_be_anothers = ids.len() > 1 && ids.iter().any(|&other| other.is_none() || is_recorded(other));
        (is_recorded(id) || !may_be_anothers).then_some(problem)
    }

    /// The times of the same final module, going by the one that the profile holds, or else by the names of its ops.
    fn same_module(
        &mut self,
        index: usize,
        file: &ProfileFile,
        namesakes: &[usize],
        id: Option<u64>,
        last: &Stage,
    ) -> Result<usize, Problem> {
        let (signature, mut by_names) = (fit::signature(last.program()), Vec::new());
        let nodes = last.program().nodes_by_name();
        let sure_kernels = Vec::from_iter(
            last.kernel_nodes(0).filter(|&it| last.runs(it).and_then(|runs| runs.known()) > Some(0)),
        );
        for &position in namesakes {
            match file.module_of(position).and_then(|module| self.signature(index, module)) {
                Some(embedded) if embedded == signature => return Ok(position),
                Some(_) => continue,
                None => {}
            }
            let ModuleTimes { ops, id: own_id, .. } = &file.profile.modules[position];
            let known = Vec::from_iter(ops.iter().filter_map(|op| nodes.get(&file.profile.strings[op.0])));
            // With the same id, the names only have to show that it is not a program of another process.
            if id.is_some() && *own_id == id && known.len() * 4 >= ops.len() * 3 {
                return Ok(position);
            }
            let timed: HashSet<_> = known.iter().filter_map(|&&node| last.kernel_for(node)).collect();
            if known.len() == ops.len()
                && !timed.is_empty()
                && sure_kernels.iter().all(|it| timed.contains(it))
            {
                by_names.push(position);
            }
        }
        match by_names[..] {
            [only] => Ok(only),
            [] => Err(Problem::OtherModule(last.file.clone())),
            _ => Err(Problem::SeveralRecordings(last.program().name.clone())),
        }
    }

    /// A module that a profile holds, with its memory, and with its times if it ran.
    pub fn open(&mut self, entry: &Entry, part: usize) -> Result<Compilation, Failure> {
        let fail = |problem: input::Problem| Failure::new(&entry.name, problem);
        let index = self.catalog.profiles.iter().position(|it| it.entry == *entry);
        let file = index.map_or(Err(input::Problem::Changed), |index| self.get(index)).map_err(fail)?;
        Compilation::of_embedded(&entry.name, &file, part)
    }
}

impl Compilation {
    pub(super) fn of_embedded(path: &str, file: &ProfileFile, part: usize) -> Result<Self, Failure> {
        let fail = |problem: input::Problem| Failure::new(path, problem);
        let embedded = file.modules.get(part).ok_or_else(|| fail(input::Problem::Changed))?;
        let module = proto::parse(&embedded.bytes).map_err(|it| fail(Error::Embedded(it.into()).into()))?;
        let mut compilation = Self::with_memory(path, module.program, module.memory);
        if let (Some(times), Some(last)) =
            (file.profile.find(&embedded.name, embedded.id), compilation.final_stage())
        {
            compilation.measurement = Some(Measurement::new(path, &file.profile, times, last).into());
        }
        Ok(compilation)
    }
}

/// The positions of the times that have a module's name: those with its id first, and then the longest.
fn namesakes(file: &ProfileFile, name: &str, id: Option<u64>) -> Vec<usize> {
    let all = &file.profile.modules;
    let mut found = Vec::from_iter((0..all.len()).filter(|&it| &file.profile.strings[all[it].name] == name));
    found = ranked(found, |&it| all[it].total().picoseconds as f64);
    found.arrange_by_key(|&it| all[it].id != id);
    found
}

/// The times of a module in the profile that can be the final one: that with the id, or else the only such program.
fn descendant(
    file: &ProfileFile,
    namesakes: &[usize],
    id: Option<u64>,
    after_pass: &Stage,
) -> Result<usize, Problem> {
    let (mut found, mut has_modules) = (Vec::new(), false);
    let program = |times| Some(proto::parse(&file.modules[file.module_of(times)?].bytes).ok()?.program);
    let descends = |it: &Program| it.is_scheduled && is_descendant(after_pass.program(), it);
    for (times, program) in
        namesakes.iter().take(MOST_FINALS).filter_map(|&times| Some((times, program(times)?)))
    {
        has_modules = true;
        if descends(&program) {
            if id.is_some() && file.profile.modules[times].id == id {
                return Ok(times);
            }
            found.push((times, fit::signature(&program)));
        }
    }
    match found.first() {
        Some(&(times, first)) if found.iter().all(|it| it.1 == first) => Ok(times),
        None if has_modules => Err(Problem::OtherModule(after_pass.file.clone())),
        _ => Err(Problem::Lacks(FINAL_MODULE)),
    }
}
