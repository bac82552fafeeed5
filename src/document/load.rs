//! Reads a catalog's modules. Each call goes through an archive once, however many of its files it needs.

use foldhash::HashMap;

use super::{Catalog, Document, Failure, Module, Phase, Progress, join};
use crate::analysis::companions::is_descendant;
use crate::formats::Content;
use crate::input::{self, Entry, File, Opened, Problem};
use crate::program::Program;
use crate::replay::{Timeline, match_pass};

/// How much [`Catalog::open_each`] reads ahead, in bytes of files.
const BATCH_BYTES: u64 = 64 << 20;

/// Parsed files, by their place.
pub struct Loaded(HashMap<Vec<u32>, Result<Content, Problem>>);

impl Loaded {
    pub fn read(files: &[&dyn File], wanted: &[&Entry], report: &dyn Fn(u64, u64)) -> Self {
        let mut loaded = HashMap::default();
        input::walk(files, Some(wanted), report, &mut |entry, content| {
            loaded.insert(entry.place.clone(), content.and_then(Opened::new).and_then(Opened::read));
        });
        Self(loaded)
    }

    /// A file's content, or the fault of the file or of an archive around it.
    fn take(&mut self, entry: &Entry) -> Result<Content, Failure> {
        let found = (1..=entry.place.len()).rev().find_map(|depth| self.0.remove(&entry.place[..depth]));
        found.unwrap_or(Err(Problem::Changed)).map_err(|problem| Failure::new(&entry.name, problem))
    }

    /// One module of a file that has no log. The file's other modules stay.
    pub fn take_program(&mut self, entry: &Entry, part: usize) -> Result<Program, Failure> {
        match self.take(entry)? {
            Content::Programs(mut programs) if part < programs.len() => {
                let program = std::mem::take(&mut programs[part]);
                if programs.len() > 1 {
                    self.0.insert(entry.place.clone(), Ok(Content::Programs(programs)));
                }
                Ok(program)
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
        let mut loaded = Loaded(HashMap::default());
        modules.iter().enumerate().map(move |(index, module)| {
            if !self.entries(module).all(|entry| loaded.0.contains_key(&entry.place)) {
                loaded.0.clear();
                loaded =
                    Loaded::read(files, &self.batch(&modules[index..]), &Phase::Reading.reporter(progress));
            }
            let mut document = self.document(module, &mut loaded, progress)?;
            let problems = self.join_modules(&module.files.companions, &mut loaded, &mut document).problems;
            Ok((document, problems))
        })
    }

    /// The files of as many of the first modules as fit in a batch, and at least of one.
    fn batch(&self, modules: &[Module]) -> Vec<&Entry> {
        let (mut entries, mut bytes) = (Vec::new(), 0);
        for module in modules {
            bytes += self.entries(module).map(|entry| entry.bytes).sum::<u64>();
            if bytes > BATCH_BYTES && !entries.is_empty() {
                break;
            }
            entries.extend(self.entries(module));
        }
        entries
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
            let Content::Dump(dump) = loaded.take(main)? else {
                return Err(Failure::new(&main.name, Problem::Changed));
            };
            replaying();
            return Document::of_dump(&main.name, *dump);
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
