//! Works out what companion modules and source files add to a compilation. Content decides each module's role.

use std::rc::Rc;

use super::candidates::Pool;
use super::load::Loaded;
use super::{Catalog, Failure, Phase, Problem, Progress};
use crate::compilation::sources::Sources;
use crate::compilation::{Compilation, Stage, Update};
use crate::formats::Heading;
use crate::input::names::{self, Point};
use crate::input::{self, Entry, File, Kind};
use crate::lineage::Lineage;
use crate::lineage::names::{as_logged, is_descendant};
use crate::lists::Ordered;
use crate::program::{Log, Origins, Program};
use crate::replay::check::check;
use crate::replay::{Effect, Replay, StageId, Timeline};

impl Catalog {
    /// Joins all that belongs to `modules[module]`, from any drop, and adds a message for each file that failed.
    pub fn join(
        &self,
        files: &[&dyn File],
        module: usize,
        compilation: &Compilation,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Update {
        let first_later = self.later_drops.first().map_or(self.listed.len(), |drop| drop.0);
        let candidates =
            [self.modules[module].files.companions.clone(), self.candidates_from(first_later, compilation)];
        self.join_all(files, &candidates.concat(), &self.texts, compilation, progress, problems)
    }

    /// The same for the files of the latest drop alone.
    pub fn join_latest(
        &self,
        files: &[&dyn File],
        compilation: &Compilation,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Update {
        let (first_listed, first_text) = self.later_drops.last().copied().unwrap_or_default();
        let candidates = self.candidates_from(first_listed, compilation);
        // A module that joins now can name the source files of earlier drops.
        let texts = if candidates.is_empty() { &self.texts[first_text..] } else { &self.texts };
        self.join_all(files, &candidates, texts, compilation, progress, problems)
    }

    /// The listed files from `first` on whose module has the compilation's name.
    fn candidates_from(&self, first: usize, compilation: &Compilation) -> Vec<usize> {
        let name = if compilation.has_graph() {
            Some(compilation.name())
        } else {
            names::dumped_module(compilation.file())
        };
        let may_belong = |&index: &usize| match &self.listed[index].kind {
            Kind::Hlo(Heading { module, .. }) => {
                compilation.has_pass() && (module.is_none() || name.is_none() || module.as_deref() == name)
            }
            _ => false,
        };
        Pool::new(&self.listed, (first..self.listed.len()).filter(may_belong)).pick(compilation.file())
    }

    fn join_all(
        &self,
        files: &[&dyn File],
        candidates: &[usize],
        texts: &[Entry],
        compilation: &Compilation,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Update {
        let report = Phase::Joining.reporter(progress);
        let wanted: Vec<_> = candidates.iter().map(|&index| &self.listed[index].entry).collect();
        let (mut update, before) =
            self.join_modules(candidates, &mut Loaded::read(files, &wanted, &report), compilation, problems);
        // Only now are the frames known that say which source files matter.
        let stages = compilation.stages().chain(update.last.as_ref().map(|(stage, _)| &**stage));
        let programs: Vec<_> = stages.map(Stage::program).chain(&before).collect();
        // A file that is dropped again takes the place of its earlier copy.
        let texts: Ordered<_, _> = texts.iter().map(|entry| (entry.name.as_str(), entry)).collect();
        let sources = Sources::choose(&programs, texts.keys().copied());
        let wanted: Vec<_> = texts.into_values().filter(|entry| sources.wants(&entry.name)).collect();
        input::walk(files, Some(&wanted), &report, &mut |entry, content| match content
            .and_then(input::read_text)
        {
            Ok(text) => update.source_lines.extend(sources.lines(&entry.name, &text)),
            Err(problem) => problems.push(Failure::new(&entry.name, problem).to_string()),
        });
        update
    }

    /// Also gives the module before the pass, if that is among those that join.
    pub(super) fn join_modules(
        &self,
        files: &[usize],
        loaded: &mut Loaded,
        compilation: &Compilation,
        problems: &mut Vec<String>,
    ) -> (Update, Option<Program>) {
        let mut joining = Joining { compilation, update: Update::default(), before: None };
        let mut rest = Vec::new();
        for entry in files.iter().map(|&index| &self.listed[index].entry) {
            match loaded.take_program(entry, 0) {
                Ok(module) if module.annotations.fragment.is_some() => {
                    problems.push(Failure::new(&entry.name, Problem::Fragment).to_string());
                }
                Ok(module) => {
                    rest.extend(joining.try_before(&entry.name, module).map(|module| (&entry.name, module)))
                }
                Err(failure) => problems.push(failure.to_string()),
            }
        }
        let mut unused = Vec::new();
        for (file, module) in rest {
            unused.extend(joining.try_later(file, module).map(|module| (file, module)));
        }
        for (file, module) in unused {
            problems.extend(joining.refusal(file, &module).as_ref().map(Failure::to_string));
        }
        (joining.update, joining.before)
    }
}

/// An update while it is put together. Each `try_` method gives its module back if it has no use for it.
struct Joining<'a> {
    compilation: &'a Compilation,
    update: Update,
    before: Option<Program>,
}

impl Joining<'_> {
    /// The stage that the pass ends in, as it will be.
    fn after_pass(&self) -> &Stage {
        self.update.resumed.as_ref().map_or(self.compilation.after_pass(), |(stage, _)| stage)
    }

    /// Takes a module as the one before the pass: for its op names, or as the graph of a dump that is cut off.
    fn try_before(&mut self, file: &str, module: Program) -> Option<Program> {
        let Some(replay) = self.compilation.replay() else { return Some(module) };
        let is_taken = self.update.before_file.is_some() || self.compilation.before_file.is_some();
        // Where nothing was fused, the final module has the same instructions too.
        if is_taken || module.is_scheduled && !replay.program.is_scheduled {
            return Some(module);
        }
        if self.compilation.has_graph() {
            let Some(reprint) = Lineage::of_reprint(&replay.program, &module) else { return Some(module) };
            let pairs = replay
                .program
                .instructions
                .keys()
                .filter_map(|it| Some((it, reprint.successors(it).first()?.node)));
            self.update.origins = Some(Origins::of(&module, pairs).into());
        } else {
            let Some((resumed, set_aside)) = resume(&replay.log, &module) else { return Some(module) };
            self.update.resumed = Some((Stage::of_pass(self.compilation.file(), resumed).into(), set_aside));
        }
        (self.update.before_file, self.before) = (Some(file.to_owned()), Some(module));
        None
    }

    /// Takes a module as the final one, or as the one after the pass to check the replay against.
    fn try_later(&mut self, file: &str, module: Program) -> Option<Program> {
        let stage = self.after_pass();
        // A replay that stops short of XLA's last step has no end state to relate to later modules.
        if self.compilation.is_partial() || !is_descendant(stage.program(), &module) {
            return Some(module);
        }
        if module.is_scheduled {
            if self.update.last.is_some() || self.compilation.final_stage().is_some() {
                return Some(module);
            }
            let last = Stage::of_module(file, module, StageId(stage.id().0 + 1));
            let lineage = Lineage::between_stages(stage.timeline(), last.timeline());
            self.update.last = Some((last.into(), lineage.into()));
            return None;
        }
        let is_settled = self.update.check.as_ref().is_some_and(|(_, check)| check.differences.is_empty());
        if is_settled || self.compilation.check.is_some() {
            return Some(module);
        }
        let Some(replay) = stage.replay() else { return Some(module) };
        let after = Timeline::new(module, StageId::default());
        let found = check(replay, &after);
        // A pass that fuses nothing leaves no mark, so there the name has to decide.
        if !found.has_logged_fusion
            && names::point(file) != Point::AfterFusion
            && !found.differences.is_empty()
        {
            return Some(after.program);
        }
        self.update.check = Some((file.to_owned(), Rc::new(found)));
        None
    }

    /// Why a module is not joined. Nothing needs saying if another file of the same drop has taken its place.
    fn refusal(&self, file: &str, module: &Program) -> Option<Failure> {
        let (old, new) = (self.compilation, &self.update);
        let checked_file = old.check.as_ref().map(|(file, _)| file);
        let (is_filled_now, filled_before) = match names::point(file) {
            Point::BeforeFusion => (new.before_file.is_some(), old.before_file.as_ref()),
            _ if self.after_pass().program().entry.is_none() || old.is_partial() => return None,
            Point::NearFusion => return None,
            _ if module.is_scheduled => (new.last.is_some(), old.final_stage().map(|stage| &stage.file)),
            Point::AfterFusion => (new.check.is_some(), checked_file),
            _ if Lineage::of_reprint(old.first().program(), module).is_some() => {
                (new.before_file.is_some(), old.before_file.as_ref())
            }
            _ => (new.before_file.is_some() && new.check.is_some(), checked_file),
        };
        match filled_before {
            _ if is_filled_now => None,
            Some(joined) if is_descendant(old.first().program(), module) => {
                Some(Failure::new(file, Problem::PlaceTaken(joined.clone())))
            }
            _ => Some(from_elsewhere(file, module, old)),
        }
    }
}

/// The failure of a file whose module doesn't belong to a compilation.
pub fn from_elsewhere(file: &str, module: &Program, compilation: &Compilation) -> Failure {
    Failure::new(
        file,
        Problem::OtherCompilation { module: module.name.clone(), main: compilation.file().to_owned() },
    )
}

/// The replay of `log` on `module`, if that is the module that the log is about, and how many of the log's
/// lists of users were set aside.
fn resume(log: &Log, module: &Program) -> Option<(Replay, usize)> {
    // Any module would fit.
    if log.is_partial && log.steps.is_empty() {
        return None;
    }
    let replay = |module| Replay::new(module, log.clone()).ok();
    if let Some(replay) = replay(module.clone()).filter(|replay| replay.contradictions.is_empty()) {
        return Some((replay, 0));
    }
    let mut replay = replay(as_logged(module, log))?;
    // The lists of users also hold the names that we could only guess, so a few may not fit.
    let set_aside = std::mem::take(&mut replay.contradictions);
    let fits = set_aside.len() <= log.steps.len() / 100
        && set_aside.iter().all(|it| replay.effect(it.step) != Effect::None);
    fits.then_some((replay, set_aside.len()))
}
