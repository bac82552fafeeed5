//! Reads a catalog's modules. Each call goes through an archive once, however many of its files it needs.

use std::io::Read;

use foldhash::{HashMap, HashSet};

use super::profiles::Profiles;
use super::{Catalog, Failure, Module, Phase, Progress, join};
use crate::compilation::{Allocated, Compilation, Stage};
use crate::formats::dump::Dump;
use crate::formats::{Content, Modules, RuntimeKind};
use crate::input::{self, Entry, File, Opened, Problem};
use crate::lineage::names::is_descendant;
use crate::program::{Memory, Program};
use crate::replay::{Replay, StageId};

/// How much [`Catalog::open_each`] reads ahead, in bytes of files.
const BATCH_BYTES: u64 = 64 << 20;

/// A module with its companions, and the messages about those.
type Joined = Result<(Compilation, Vec<String>), Failure>;

/// Parsed files, by their place.
#[derive(Default)]
pub struct Loaded<'a> {
    contents: HashMap<Vec<u32>, Result<Content, Problem>>,
    /// How many modules still need each, since dumps can share a companion.
    uses: HashMap<&'a [u32], usize>,
}

impl<'a> Loaded<'a> {
    pub fn read(files: &[&dyn File], wanted: &[&'a Entry], report: &dyn Fn(u64, u64)) -> Self {
        let mut loaded = Self::expecting(wanted);
        input::walk(files, Some(wanted), report, &mut |entry, content| loaded.add(entry, content));
        loaded
    }

    fn expecting(wanted: &[&'a Entry]) -> Self {
        let mut loaded = Self::default();
        for entry in wanted {
            *loaded.uses.entry(&entry.place).or_default() += 1;
        }
        loaded
    }

    fn add(&mut self, entry: &Entry, content: Result<&mut dyn Read, Problem>) {
        self.contents.insert(entry.place.clone(), content.and_then(Opened::new).and_then(Opened::read));
    }

    fn has(&self, entry: &Entry) -> bool {
        self.contents.contains_key(&entry.place)
    }

    /// Lets a file go after its last use.
    fn release(&mut self, entry: &Entry) {
        if let Some(uses) = self.uses.get_mut(&entry.place[..]) {
            *uses -= 1;
            if *uses == 0 {
                self.contents.remove(&entry.place);
            }
        }
    }

    /// Fails with the fault of a file, or of an archive around it.
    pub fn content(&self, entry: &Entry) -> Result<&Content, Problem> {
        let outcome =
            (1..=entry.place.len()).rev().find_map(|depth| self.contents.get(&entry.place[..depth]));
        outcome.ok_or(Problem::Changed)?.as_ref().map_err(Problem::clone)
    }

    pub fn get(&self, entry: &Entry) -> Result<&Content, Failure> {
        self.content(entry).map_err(|problem| Failure::new(&entry.name, problem))
    }

    /// The buffer assignment that is in a module's own file.
    pub fn memory(&self, entry: &Entry) -> Option<Memory> {
        match self.get(entry) {
            Ok(Content::Modules(modules)) => modules.memory.as_deref().cloned(),
            _ => None,
        }
    }

    fn take_dump(&mut self, entry: &Entry) -> Result<Dump, Failure> {
        self.get(entry)?;
        match self.contents.remove(&entry.place) {
            Some(Ok(Content::Dump(dump))) => Ok(*dump),
            _ => Err(Failure::new(&entry.name, Problem::Changed)),
        }
    }

    /// One module of a file that has no log. Each of a file's several modules is taken only once.
    pub fn take_program(&mut self, entry: &Entry, part: usize) -> Result<Program, Failure> {
        self.get(entry)?;
        match (self.contents.get_mut(&entry.place), self.uses.get(&entry.place[..])) {
            (Some(Ok(Content::Modules(Modules { programs, .. }))), Some(uses)) if part < programs.len() => {
                let is_wanted_again = *uses > 1 && programs.len() == 1;
                Ok(if is_wanted_again { programs[part].clone() } else { std::mem::take(&mut programs[part]) })
            }
            _ => Err(Failure::new(&entry.name, Problem::Changed)),
        }
    }
}

impl Catalog {
    /// Opens a module without its companions. Unless one is named, that is the first that isn't damaged.
    pub fn open(
        &self,
        files: &[&dyn File],
        module: Option<usize>,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Option<(usize, Compilation)> {
        /// Each try can take a pass through an archive.
        const MOST_TRIES: usize = 10;
        let mut profiles = Profiles::new(self, files, progress);
        for index in module.map_or(0..self.modules.len().min(MOST_TRIES), |index| index..index + 1) {
            let wanted: Vec<_> =
                self.modules[index].own_files().map(|file| &self.listed[file].entry).collect();
            let mut loaded = Loaded::read(files, &wanted, &Phase::Reading.reporter(progress));
            match self.compilation(&self.modules[index], &mut loaded, &mut profiles, progress, problems) {
                Ok(compilation) => return Some((index, compilation)),
                Err(failure) => problems.push(failure.to_string()),
            }
        }
        None
    }

    /// Opens modules in turn, with their companion modules and the problems of those, until `visit` gives false.
    ///
    /// Each is opened as soon as its files have been read, and they are then let go. A compressed archive is read
    /// once, so what it has ahead of its turn is held until then.
    pub fn open_each(
        &self,
        files: &[&dyn File],
        mut modules: &[Module],
        progress: &dyn Fn(Progress),
        visit: &mut dyn FnMut(Joined) -> bool,
    ) {
        let (mut profiles, mut goes_on) = (Profiles::new(self, files, progress), true);
        while goes_on && !modules.is_empty() {
            let mut batch;
            (batch, modules) = modules.split_at(self.batch_length(modules));
            let profile = profiles.first_unread(&self.companions(&batch[0]).profiles);
            let wanted = Vec::from_iter(batch.iter().flat_map(|it| self.entries(it)).chain(profile));
            let mut loaded = Loaded::expecting(&wanted);
            let mut open_ready = |loaded: &mut Loaded, is_all_read: bool| {
                while goes_on
                    && let [module, rest @ ..] = batch
                    && (is_all_read || self.entries(module).chain(profile).all(|it| loaded.has(it)))
                {
                    goes_on = visit(self.open_joined(module, loaded, &mut profiles, progress));
                    self.entries(module).for_each(|entry| loaded.release(entry));
                    batch = rest;
                }
                goes_on
            };
            input::walk(files, Some(&wanted), &Phase::Reading.reporter(progress), &mut |entry, content| {
                if open_ready(&mut loaded, false) {
                    loaded.add(entry, content);
                }
            });
            open_ready(&mut loaded, true);
        }
    }

    fn open_joined(
        &self,
        module: &Module,
        loaded: &mut Loaded,
        profiles: &mut Profiles,
        progress: &dyn Fn(Progress),
    ) -> Joined {
        let (mut companions, mut problems) = (self.companions(module), Vec::new());
        if profiles.first_unread(&companions.profiles).is_some_and(|entry| loaded.has(entry)) {
            profiles.take_first(&companions.profiles, loaded);
        }
        let mut compilation = self.compilation(module, loaded, profiles, progress, &mut problems)?;
        companions.keep_useful(self, &compilation);
        let (update, _) = join::join(&companions, loaded, profiles, &compilation, &mut problems);
        compilation.apply(update);
        Ok((compilation, problems))
    }

    /// How many of the first modules fit in a batch: at least one, and any that needs no further file but those that
    /// would take another pass through an archive.
    fn batch_length(&self, modules: &[Module]) -> usize {
        let (mut places, mut bytes) = (HashSet::default(), 0);
        let mut fits = |module| {
            let is_first = places.is_empty();
            let new =
                self.entries(module).filter(|entry| places.insert(&entry.place) && !entry.is_streamed());
            let added: u64 = new.map(|entry| entry.bytes).sum();
            bytes += added;
            is_first || added == 0 || bytes <= BATCH_BYTES
        };
        modules.iter().take_while(|&module| fits(module)).count()
    }

    fn entries<'a>(&'a self, module: &Module) -> impl Iterator<Item = &'a Entry> {
        let own = module.own_files().map(|index| &self.listed[index].entry);
        own.chain(self.companions(module).entries(self))
    }

    fn compilation(
        &self,
        module: &Module,
        loaded: &mut Loaded,
        profiles: &mut Profiles,
        progress: &dyn Fn(Progress),
        problems: &mut Vec<String>,
    ) -> Result<Compilation, Failure> {
        let main = &self.listed[module.files.main].entry;
        if module.picoseconds.is_some() {
            return profiles.open(main, module.files.part);
        }
        if module.is_dump {
            let dump = loaded.take_dump(main)?;
            Phase::Replaying.reporter(progress)(main.bytes, main.bytes);
            return Compilation::of_dump(&main.name, dump);
        }
        let program = loaded.take_program(main, module.files.part)?;
        let mut compilation = Compilation::with_memory(&main.name, program, loaded.memory(main));
        if let Some(after) = module.files.after.map(|index| &self.listed[index].entry) {
            match loaded.take_program(after, 0) {
                Ok(later) if is_descendant(compilation.first().program(), &later) => {
                    compilation.push(Stage::of_module(&after.name, later, StageId(1)));
                }
                Ok(later) => {
                    problems.push(join::from_elsewhere(&after.name, &later, &compilation).to_string())
                }
                Err(failure) => problems.push(failure.to_string()),
            }
        }
        Ok(compilation)
    }
}

impl Module {
    /// The files without which it can't be shown, but for a profile.
    fn own_files(&self) -> impl Iterator<Item = usize> {
        self.picoseconds.is_none().then_some(self.files.main).into_iter().chain(self.files.after)
    }
}

impl Compilation {
    /// The modules in one file, which may be compressed but is no archive.
    pub fn read(file: &str, source: &mut dyn Read) -> Result<Vec<Self>, Failure> {
        match input::read(source).map_err(|problem| Failure::new(file, problem))? {
            Content::Dump(dump) => Ok(vec![Self::of_dump(file, *dump)?]),
            Content::Modules(Modules { programs, faults, memory, .. }) => match faults.into_iter().next() {
                Some(fault) => Err(Failure::new(file, Problem::from(fault))),
                None => Ok(programs
                    .into_iter()
                    .map(|it| Self::with_memory(file, it, memory.as_deref().cloned()))
                    .collect()),
            },
            Content::Profile(profile) if profile.modules.is_empty() => {
                Err(Failure::alone(file, RuntimeKind::Profile))
            }
            Content::Profile(profile) => {
                (0..profile.modules.len()).map(|part| Self::of_embedded(file, &profile, part)).collect()
            }
            Content::Buffers(_) => Err(Failure::alone(file, RuntimeKind::Assignment)),
            Content::Thunks(_) => Err(Failure::alone(file, RuntimeKind::Thunks)),
        }
    }

    pub(super) fn with_memory(file: &str, program: Program, memory: Option<Memory>) -> Self {
        let mut compilation = Self::of_module(file, program);
        if let (Some(memory), Some(last)) = (memory, compilation.final_stage()) {
            compilation.allocated = Some(Allocated::new(file, memory, last.program()).into());
        }
        compilation
    }

    pub fn of_module(file: &str, program: Program) -> Self {
        Self::new(Stage::of_module(file, program, StageId::default()))
    }

    fn of_dump(file: &str, Dump { log, module }: Dump) -> Result<Self, Failure> {
        Ok(match module {
            Ok(program) => Self::new(Stage::of_pass(
                file,
                Replay::new(program, log).map_err(|it| Failure::new(file, it))?,
            )),
            Err(end) => Self::starting_with(Stage::of_pass(file, Replay::without_module(log)), Some(end)),
        })
    }
}
