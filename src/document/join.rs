//! Joins companion modules and source files to an open document.

use super::candidates::Pool;
use super::load::Loaded;
use super::scan::Listed;
use super::{Catalog, Document, Phase, Progress, resume};
use crate::analysis::companions::{Candidate, Sources};
use crate::formats::Heading;
use crate::input::names::{self, Moment};
use crate::input::{self, File, Kind};
use crate::program::Program;
use crate::replay::{Stage, Timeline};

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
    /// Gives the problems with the rest; `None` if none belongs, or if there is a dump among them.
    pub fn join_later(
        &self,
        files: &[&dyn File],
        document: &mut Document,
        progress: &dyn Fn(Progress),
    ) -> Option<Vec<String>> {
        if self.modules.iter().any(|module| module.is_dump) {
            return None;
        }
        let timeline = &document.timeline;
        let may_belong = |file: &Listed| match (timeline.stage, &file.kind) {
            (Stage::Still, _) => false,
            (Stage::LogOnly, Kind::Hlo(Heading { module, .. })) => {
                names::dumped_module(&document.file).is_none_or(|name| module.as_deref() == Some(name))
            }
            (_, Kind::Hlo(Heading { module, .. })) => {
                module.as_ref().is_none_or(|name| *name == timeline.program.name)
            }
            _ => false,
        };
        let found = (0..self.listed.len()).filter(|&index| may_belong(&self.listed[index]));
        let candidates = Pool::new(&self.listed, found).pick(&document.file);
        let outcome = self.join_all(files, &candidates, document, progress);
        outcome.has_joined.then_some(outcome.problems)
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
        files: &[usize],
        loaded: &mut Loaded,
        document: &mut Document,
    ) -> Outcome {
        let (mut candidates, mut problems) = (Vec::new(), Vec::new());
        for Listed { entry, kind, .. } in files.iter().map(|&index| &self.listed[index]) {
            let is_scheduled = matches!(kind, Kind::Hlo(Heading { is_scheduled: true, .. }));
            match loaded.take_program(entry, 0) {
                Ok(module) if module.annotations.fragment.is_some() => {
                    problems.push(format!(
                        "{}: it is not joined, because it is only a part of a module.",
                        entry.name
                    ));
                }
                Ok(module) => candidates.push(Candidate {
                    file: &entry.name,
                    module: Timeline::still(module),
                    is_scheduled,
                }),
                Err(failure) => problems.push(failure.to_string()),
            }
        }
        let offered = candidates.len();
        document.resume(&candidates);
        let is_whole = !document.timeline.log.is_partial;
        if document.timeline.stage != Stage::LogOnly {
            document.companions.join_modules(&mut document.timeline, &mut candidates, is_whole);
        }
        problems.extend(candidates.iter().filter_map(|candidate| document.refusal(candidate)));
        Outcome { has_joined: candidates.len() < offered, problems }
    }
}

impl Document {
    /// Gives a cut-off dump the first module that its steps fit.
    fn resume(&mut self, candidates: &[Candidate]) {
        for Candidate { file, module, .. } in candidates {
            if self.timeline.stage == Stage::LogOnly
                && let Some(resumed) = resume::resume(&self.timeline.log, &module.program)
            {
                (self.timeline, self.lists_set_aside) = resumed;
                self.companions.before = Some((*file).to_owned());
            }
        }
    }

    /// Why a module is not joined. Nothing needs saying if another file has taken its place.
    fn refusal(&self, Candidate { file, module, is_scheduled }: &Candidate) -> Option<String> {
        let joined = &self.companions;
        let is_missed = match names::moment(file) {
            Moment::BeforeFusion => joined.before.is_none(),
            _ if self.timeline.stage == Stage::LogOnly || self.timeline.log.is_partial => false,
            Moment::NearFusion => false,
            _ if *is_scheduled => joined.last.is_none(),
            Moment::AfterFusion => joined.verification.is_none(),
            _ => joined.before.is_none() || joined.verification.is_none(),
        };
        is_missed.then(|| stranger(file, &module.program, &self.file))
    }
}

/// The message for a file whose module doesn't belong with the one in `main`.
pub fn stranger(file: &str, module: &Program, main: &str) -> String {
    let name = &module.name;
    format!(
        "{file}: it is not joined, because its module `{name}` is from another compilation or pass than {main}."
    )
}
