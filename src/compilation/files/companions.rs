//! Gathers the files that may add to a compilation, and reads them in one pass.

use super::candidates::Pool;
use super::load::Loaded;
use super::offers::Offer;
use super::profiles::Profiles;
use super::scan::RuntimeFile;
use super::{Catalog, Failure, Module, Phase, Progress, join};
use crate::compilation::sources::Sources;
use crate::compilation::{Compilation, Stage, Update};
use crate::formats::{Heading, RuntimeKind};
use crate::input::{self, Entry, File, Kind, names};
use crate::lists::Ordered;

/// The files to try.
#[derive(Default)]
pub struct Companions {
    /// Indices into the listed files.
    pub modules: Vec<usize>,
    pub lists: Vec<Offer>,
    pub profiles: Vec<Offer>,
}

impl Companions {
    /// All but the profiles, which are read only as they are needed.
    pub fn entries<'a>(&self, catalog: &'a Catalog) -> Vec<&'a Entry> {
        let modules = self.modules.iter().map(|&file| &catalog.listed[file].entry);
        modules.chain(self.lists.iter().map(|offer| &catalog.runtime[offer.file].entry)).collect()
    }

    /// Leaves out what can add nothing. A file that was dropped on the compilation stays, since it needs an answer.
    pub fn keep_useful(&mut self, catalog: &Catalog, compilation: &Compilation) {
        if compilation.final_stage().is_none() && (!compilation.has_pass() || compilation.is_partial()) {
            (self.lists, self.profiles) = Default::default();
        }
        self.lists.retain(|offer| {
            let RuntimeFile { entry, kind } = &catalog.runtime[offer.file];
            compilation.has_room_for(*kind) || offer.is_meant && catalog.drop_of(entry) > 0
        });
        self.profiles.retain(|offer| compilation.has_room_for(RuntimeKind::Profile) || offer.is_meant);
    }
}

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
        let mut companions = self.companions(&self.modules[module]);
        companions.modules.extend(self.candidates_from(1, compilation));
        companions.lists.extend(self.later_offers(compilation, None));
        self.join_all(files, companions, &self.texts, compilation, progress, problems)
    }

    /// The same for the files of the latest drop, and for those of earlier ones that have waited for them.
    pub fn join_latest(
        &self,
        files: &[&dyn File],
        compilation: &Compilation,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Update {
        let latest = self.later_drops.len();
        let is_latest = |entry: &Entry| self.drop_of(entry) == latest;
        let open = (0..self.modules.len()).find(|&module| self.file_of(module) == compilation.file());
        let open = open.map(|module| &self.modules[module]);
        let mut companions =
            Companions { modules: self.candidates_from(latest, compilation), ..Companions::default() };
        let has_modules = !companions.modules.is_empty();
        // What comes with a module that can't be a companion is about that module.
        let has_stranger = !has_modules
            && self.listed.iter().any(|it| is_latest(&it.entry) && !matches!(it.kind, Kind::Runtime(_)));
        if !has_stranger && open.is_none_or(|module| module.picoseconds.is_none()) {
            companions.profiles = self.profile_offers(if has_modules { 0 } else { latest }, Some(latest));
        }
        let has_lists = !has_stranger && self.runtime.iter().any(|file| is_latest(&file.entry));
        if has_modules || has_lists || !companions.profiles.is_empty() {
            let earlier = open.iter().flat_map(|module| &module.files.offers);
            companions.lists = self.later_offers(compilation, Some(latest));
            companions.lists.extend(earlier.map(|&offer| Offer { is_meant: false, ..offer }));
        }
        // A module that joins now can name the source files of earlier drops.
        let first_text = self.texts.partition_point(|entry| !has_modules && !is_latest(entry));
        self.join_all(files, companions, &self.texts[first_text..], compilation, progress, problems)
    }

    /// The files that the scan has found for a module, and the profiles.
    pub(super) fn companions(&self, module: &Module) -> Companions {
        let takes_profile = module.picoseconds.is_none() && module.may_run(&self.listed);
        Companions {
            modules: module.files.companions.clone(),
            lists: module.files.offers.clone(),
            profiles: if takes_profile { self.profile_offers(0, None) } else { Vec::new() },
        }
    }

    /// The listed files of the drops from `first` on whose module has the compilation's name.
    fn candidates_from(&self, first: usize, compilation: &Compilation) -> Vec<usize> {
        let first = self.listed.partition_point(|file| self.drop_of(&file.entry) < first);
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
        mut companions: Companions,
        texts: &[Entry],
        compilation: &Compilation,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Update {
        let report = Phase::Joining.reporter(progress);
        companions.keep_useful(self, compilation);
        let mut profiles = Profiles::new(self, files, progress);
        let mut wanted = companions.entries(self);
        wanted.extend(profiles.first_unread(&companions.profiles));
        let mut loaded = Loaded::read(files, &wanted, &report);
        profiles.take_first(&companions.profiles, &loaded);
        let (mut update, before) = join::join(&companions, &mut loaded, &mut profiles, compilation, problems);
        drop((loaded, profiles));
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
}
