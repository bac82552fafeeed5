//! Joins companion modules and source files to an open document.

use super::load::Loaded;
use super::scan::Listed;
use super::{Catalog, Document, Phase, Progress, group, resume};
use crate::analysis::companions::Sources;
use crate::input::{self, File, Kind};
use crate::program::Program;
use crate::replay::Stage;

/// How joining went.
#[derive(Default)]
pub struct Outcome {
    pub has_joined: bool,
    pub problems: Vec<String>,
}

impl Catalog {
    /// Joins the companions of `modules[module]` to its document, and gives a message for each that failed.
    pub fn join(
        &self,
        files: &[&dyn File],
        module: usize,
        document: &mut Document,
        progress: &dyn Fn(Progress),
    ) -> Vec<String> {
        self.join_all(files, &self.modules[module].files.companions, document, progress).problems
    }

    /// Joins those of this catalog's files that belong to a document from an earlier drop.
    ///
    /// False if none does, or if there is a dump among them.
    pub fn join_later(
        &self,
        files: &[&dyn File],
        document: &mut Document,
        progress: &dyn Fn(Progress),
    ) -> bool {
        if self.modules.iter().any(|module| module.is_dump) {
            return false;
        }
        let timeline = &document.timeline;
        let may_belong = |file: &Listed| match (timeline.stage, &file.kind) {
            (Stage::Still, _) => false,
            (Stage::LogOnly, Kind::Hlo { module, .. }) => {
                input::names::dumped_module(&document.file).is_none_or(|name| module.as_deref() == Some(name))
            }
            (_, Kind::Hlo { module, .. }) => {
                module.as_ref().is_none_or(|name| *name == timeline.program.name)
            }
            _ => false,
        };
        let found = (0..self.listed.len()).filter(|&index| may_belong(&self.listed[index])).collect();
        let candidates = group::shortlist(&self.listed, found, &document.file);
        self.join_all(files, &candidates, document, progress).has_joined
    }

    fn join_all(
        &self,
        files: &[&dyn File],
        candidates: &[usize],
        document: &mut Document,
        progress: &dyn Fn(Progress),
    ) -> Outcome {
        let report = Phase::Joining.reporter(progress);
        let wanted: Vec<_> = candidates.iter().map(|&index| &self.listed[index].entry).collect();
        let mut outcome = self.join_modules(candidates, &mut Loaded::read(files, &wanted, &report), document);
        // Only now are the frames known that say which source files matter.
        let sources =
            Sources::choose(&document.timeline.program, self.texts.iter().map(|entry| entry.name.as_str()));
        let wanted: Vec<_> = self.texts.iter().filter(|entry| sources.wants(&entry.name)).collect();
        input::walk(files, Some(&wanted), &report, &mut |entry, content| match content
            .and_then(input::read_text)
        {
            Ok(text) => outcome.has_joined |= document.companions.join_source(&sources, &entry.name, &text),
            Err(problem) => outcome.problems.push(format!("{}: {problem}", entry.name)),
        });
        outcome
    }

    pub(super) fn join_modules(
        &self,
        candidates: &[usize],
        loaded: &mut Loaded,
        document: &mut Document,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        let mut pending = Vec::new();
        for file in candidates.iter().map(|&index| &self.listed[index]) {
            match loaded.take_program(&file.entry) {
                Ok(module) => pending.push((file, module)),
                Err(failure) => outcome.problems.push(failure.to_string()),
            }
        }
        // Nothing else can join a cut-off dump until it has its module, which may come last.
        for _ in 0..if document.timeline.stage == Stage::LogOnly { 2 } else { 1 } {
            let before = pending.len();
            pending.retain(|(file, module)| !document.join_module(file, module));
            outcome.has_joined |= pending.len() < before;
        }
        // Files of several compilations can share a folder, and then the others are no cause for complaint.
        pending.retain(|(file, _)| {
            !document.companions.has_like(file.is_scheduled()) && document.timeline.stage != Stage::LogOnly
        });
        outcome.problems.extend(pending.iter().map(|(file, module)| {
            format!(
                "{}: it is not joined, since its module `{}` is not from the same compilation and pass as {}.",
                file.entry.name, module.name, document.file
            )
        }));
        outcome
    }
}

impl Listed {
    fn is_scheduled(&self) -> bool {
        matches!(self.kind, Kind::Hlo { is_scheduled: true, .. })
    }
}

impl Document {
    fn join_module(&mut self, file: &Listed, module: &Program) -> bool {
        if self.timeline.stage == Stage::LogOnly {
            let Some(timeline) = resume::resume(&self.timeline.log, module) else { return false };
            self.timeline = timeline;
            self.companions.before = Some(file.entry.name.clone());
            return true;
        }
        self.companions.join_module(&mut self.timeline, &file.entry.name, module, file.is_scheduled())
    }
}
