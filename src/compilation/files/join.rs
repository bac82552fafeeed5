//! Works out what companions add to a compilation. Content decides each module's role.

use std::rc::Rc;

use super::companions::Companions;
use super::lists::Lists;
use super::load::Loaded;
use super::offers::Offer;
use super::profiles::Profiles;
use super::{Failure, Problem, problem};
use crate::compilation::{Compilation, Stage, Update};
use crate::formats::RuntimeKind;
use crate::input::Entry;
use crate::input::names::{self, Point};
use crate::lineage::Lineage;
use crate::lineage::names::{as_logged, is_descendant};
use crate::program::{Log, Memory, Origins, Program};
use crate::replay::check::check;
use crate::replay::{Effect, Replay, StageId, Timeline};

/// Also gives the module before the pass, if that is among those that join.
pub fn join(
    companions: &Companions,
    loaded: &mut Loaded,
    profiles: &mut Profiles,
    compilation: &Compilation,
    problems: &mut Vec<String>,
) -> (Update, Option<Program>) {
    let catalog = profiles.catalog;
    let mut joining = Joining { compilation, update: Update::default(), before: None, memory: None };
    let entries = companions.modules.iter().map(|&index| &catalog.listed[index].entry);
    let refusals = joining.modules(entries, loaded);
    problems.extend(refusals.iter().map(Failure::to_string));
    let mut failures = Vec::new();
    if !compilation.is_partial() && joining.after_pass().program().entry.is_some() || joining.last().is_some()
    {
        joining.profile(companions, profiles, &mut failures);
        let last = joining.last();
        // The lists have to wait for a final module, which is no news if one has just been refused.
        if last.is_some() || refusals.is_empty() {
            let lists = Lists { catalog, offers: &companions.lists, loaded, compilation, failures };
            failures = lists.join(last.as_deref(), joining.memory, &mut joining.update);
        }
    }
    problems.extend(problem::messages(&failures));
    (joining.update, joining.before)
}

/// An update while it is put together. Each `try_` method gives its module back if it has no use for it.
struct Joining<'a> {
    compilation: &'a Compilation,
    update: Update,
    before: Option<Program>,
    /// The buffer assignment that a protobuf has brought, and its file.
    memory: Option<(String, Memory)>,
}

impl Joining<'_> {
    /// The stage that the pass ends in, as it will be.
    fn after_pass(&self) -> &Stage {
        self.update.resumed.as_ref().map_or(self.compilation.after_pass(), |(stage, _)| stage)
    }

    /// The final stage, as it will be.
    fn last(&self) -> Option<Rc<Stage>> {
        let old = self.compilation.final_stage().and(self.compilation.stages.last());
        self.update.last.as_ref().map(|(stage, _)| stage).or(old).cloned()
    }

    /// Gives a failure for each module that can't be read or has no role.
    fn modules<'e>(&mut self, entries: impl Iterator<Item = &'e Entry>, loaded: &mut Loaded) -> Vec<Failure> {
        let (mut failures, mut rest, mut unused) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries {
            match loaded.take_program(entry, 0) {
                Ok(module) if module.annotations.fragment.is_some() => {
                    failures.push(Failure::new(&entry.name, Problem::Fragment));
                }
                Ok(module) => rest.extend(self.try_before(&entry.name, module).map(|module| (entry, module))),
                Err(failure) => failures.push(failure),
            }
        }
        for (entry, module) in rest {
            let is_scheduled = module.is_scheduled;
            match self.try_later(&entry.name, module) {
                Some(module) => unused.push((&entry.name, module)),
                None if is_scheduled => self.memory = loaded.memory(entry).map(|it| (entry.name.clone(), it)),
                None => {}
            }
        }
        failures.extend(unused.iter().filter_map(|(file, module)| self.refusal(file, module)));
        failures
    }

    /// Takes a profile's times. What it holds also stands in for a final module or a buffer assignment that is missing.
    fn profile(&mut self, companions: &Companions, profiles: &mut Profiles, failures: &mut Vec<Failure>) {
        let last = self.last();
        let stages = (self.after_pass(), last.as_deref());
        let Some(recording) = profiles.find(&companions.profiles, self.compilation, stages, failures) else {
            return;
        };
        let is_assignment = |offer: &Offer| {
            profiles.catalog.runtime[offer.file].kind == RuntimeKind::Assignment && offer.is_meant
        };
        let has_memory = self.memory.is_some()
            || self.compilation.allocated.is_some()
            || companions.lists.iter().any(is_assignment);
        if (last.is_none() || !has_memory)
            && let Some(module) = recording.module()
        {
            self.memory = module.memory.map(|memory| (recording.path.to_owned(), memory));
            if last.is_none() {
                self.try_later(recording.path, module.program);
            }
        }
        self.update.measurement = self.last().map(|last| recording.measurement(&last).into());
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
