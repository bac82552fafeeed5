//! Reads a catalog's modules. Each call goes through an archive once, however many of its files it needs.

use foldhash::{HashMap, HashSet};

use super::{Catalog, Document, Failure, Module, Phase, Progress, join};
use crate::analysis::companions::is_descendant;
use crate::formats::dump::Dump;
use crate::formats::{Content, Modules};
use crate::input::{self, Entry, File, Opened, Problem};
use crate::program::Program;
use crate::replay::{Timeline, match_pass};

/// How much [`Catalog::open_each`] reads ahead, in bytes of files.
const BATCH_BYTES: u64 = 64 << 20;

/// Parsed files, by their place.
#[derive(Default)]
pub struct Loaded<'a> {
    contents: HashMap<Vec<u32>, Result<Content, Problem>>,
    /// How often each is still to be taken, since dumps can share a companion.
    uses: HashMap<&'a [u32], usize>,
}

impl<'a> Loaded<'a> {
    pub fn read(files: &[&dyn File], wanted: &[&'a Entry], report: &dyn Fn(u64, u64)) -> Self {
        let mut loaded = Self::default();
        wanted.iter().for_each(|entry| *loaded.uses.entry(&entry.place).or_default() += 1);
        input::walk(files, Some(wanted), report, &mut |entry, content| {
            loaded.contents.insert(entry.place.clone(), content.and_then(Opened::new).and_then(Opened::read));
        });
        loaded
    }

    /// Fails with the fault of a file, or of an archive around it.
    fn check(&self, entry: &Entry) -> Result<(), Failure> {
        match (1..=entry.place.len()).rev().find_map(|depth| self.contents.get(&entry.place[..depth])) {
            Some(Err(problem)) => Err(Failure::new(&entry.name, problem.clone())),
            _ => Ok(()),
        }
    }

    fn take_dump(&mut self, entry: &Entry) -> Result<Dump, Failure> {
        self.check(entry)?;
        match self.contents.remove(&entry.place) {
            Some(Ok(Content::Dump(dump))) => Ok(*dump),
            _ => Err(Failure::new(&entry.name, Problem::Changed)),
        }
    }

    /// One module of a file that has no log. Each of a file's several modules is taken only once.
    pub fn take_program(&mut self, entry: &Entry, part: usize) -> Result<Program, Failure> {
        self.check(entry)?;
        match (self.contents.get_mut(&entry.place), self.uses.get_mut(&entry.place[..])) {
            (Some(Ok(Content::Modules(Modules { programs, .. }))), Some(uses)) if part < programs.len() => {
                *uses -= 1;
                let is_wanted_again = *uses > 0 && programs.len() == 1;
                Ok(if is_wanted_again { programs[part].clone() } else { std::mem::take(&mut programs[part]) })
            }
            _ => Err(Failure::new(&entry.name, Problem::Changed)),
        }
    }
}

impl Catalog {
    /// Opens `modules[module]` without its companions.
    pub fn open(
        &self,
        files: &[&dyn File],
        module: usize,
        progress: &dyn Fn(Progress),
    ) -> Result<Document, Failure> {
        let module = &self.modules[module];
        let wanted: Vec<_> = module.own_files().map(|index| &self.listed[index].entry).collect();
        self.document(module, &mut Loaded::read(files, &wanted, &Phase::Reading.reporter(progress)), progress)
    }

    /// Opens modules in turn, with their companion modules and the problems of those, holding few at a time.
    pub fn open_each<'a>(
        &'a self,
        files: &'a [&'a dyn File],
        modules: &'a [Module],
        progress: &'a dyn Fn(Progress),
    ) -> impl Iterator<Item = Result<(Document, Vec<String>), Failure>> {
        let (mut loaded, mut batch_end) = (Loaded::default(), 0);
        modules.iter().enumerate().map(move |(index, module)| {
            if index == batch_end {
                batch_end += self.batch_length(&modules[index..]);
                let wanted = Vec::from_iter(modules[index..batch_end].iter().flat_map(|it| self.entries(it)));
                loaded.contents.clear();
                loaded = Loaded::read(files, &wanted, &Phase::Reading.reporter(progress));
            }
            let mut document = self.document(module, &mut loaded, progress)?;
            let problems = self.join_modules(&module.files.companions, &mut loaded, &mut document).problems;
            Ok((document, problems))
        })
    }

    /// How many of the first modules fit in a batch: at least one, and any that needs no further file.
    fn batch_length(&self, modules: &[Module]) -> usize {
        let (mut places, mut bytes) = (HashSet::default(), 0);
        let mut fits = |module| {
            let is_first = places.is_empty();
            let new = self.entries(module).filter(|entry| places.insert(&entry.place));
            let added: u64 = new.map(|entry| entry.bytes).sum();
            bytes += added;
            is_first || added == 0 || bytes <= BATCH_BYTES
        };
        modules.iter().take_while(|&module| fits(module)).count()
    }

    fn entries<'a>(&'a self, module: &Module) -> impl Iterator<Item = &'a Entry> {
        module
            .own_files()
            .chain(module.files.companions.iter().copied())
            .map(|index| &self.listed[index].entry)
    }

    fn document(
        &self,
        module: &Module,
        loaded: &mut Loaded,
        progress: &dyn Fn(Progress),
    ) -> Result<Document, Failure> {
        let main = &self.listed[module.files.main].entry;
        let replaying = || Phase::Replaying.reporter(progress)(main.bytes, main.bytes);
        if module.is_dump {
            let dump = loaded.take_dump(main)?;
            replaying();
            return Document::of_dump(&main.name, dump);
        }
        let before = loaded.take_program(main, module.files.part)?;
        let Some(after) = module.files.after.map(|index| &self.listed[index].entry) else {
            return Ok(Document::new(&main.name, Timeline::still(before)));
        };
        let problem = match loaded.take_program(after, 0) {
            Ok(later) if is_descendant(&before, &later) => {
                replaying();
                let timeline = match_pass(before, &later).map_err(|limit| Failure::new(&main.name, limit))?;
                return Ok(Document::new(&main.name, timeline));
            }
            Ok(later) => join::stranger(&after.name, &later, &main.name),
            Err(failure) => failure.to_string(),
        };
        Ok(Document { missing_half: Some(problem), ..Document::new(&main.name, Timeline::still(before)) })
    }
}

impl Module {
    /// The files without which it can't be shown.
    fn own_files(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.files.main).chain(self.files.after)
    }
}
