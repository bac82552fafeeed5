//! Opens the paths that the user names.

mod bar;
mod disk;
mod output;
mod pair;
mod paths;
mod sources;

use std::cell::Cell;
use std::path::Path;

use fusionscope::compilation::{Catalog, Compilation, Doubt};
use fusionscope::input::File;
use fusionscope::lists::Ordered;
use fusionscope::report::files as words;
use fusionscope::units;

use self::bar::Bar;
use self::disk::DiskFile;
pub use self::output::write_atomically;
pub use self::paths::{ModuleArgs, by_compilation};
pub use self::sources::join_sources;
use crate::{Result, Status, terminal};

/// The files at some paths, and the modules among them.
pub struct Input {
    /// The paths, as a message names them.
    pub name: String,
    pub catalog: Catalog,
    files: Vec<DiskFile>,
    /// Whether a path gave no file, because of an error.
    has_bad_path: bool,
    /// Whether a module was opened in the place of one that is damaged.
    has_fallen_back: Cell<bool>,
}

impl Input {
    /// Lists the modules at the paths as those of one drop, and prints a message for each file that can't be read.
    pub fn scan(paths: &[impl AsRef<Path>]) -> Self {
        let (mut files, mut unreachable, mut has_bad_path) = (Ordered::default(), Vec::new(), false);
        for path in paths {
            if files.contains_key(&disk::name_of(path.as_ref())) {
                continue;
            }
            let (found, problems) = disk::list(path.as_ref());
            has_bad_path |= found.is_empty() && !problems.is_empty();
            files.extend(found.into_iter().map(|file| (file.name().to_owned(), file)));
            unreachable.extend(problems);
        }
        let mut name = paths.first().map(|path| path.as_ref().display().to_string()).unwrap_or_default();
        if paths.len() > 1 {
            name += &format!(" and {}", units::plural(paths.len() - 1, "more path"));
        }
        let mut input = Self {
            name,
            catalog: Catalog::default(),
            files: files.into_values().collect(),
            has_bad_path,
            has_fallen_back: Cell::new(false),
        };
        let bar = Bar::new();
        if !input.files.is_empty() || unreachable.is_empty() {
            input.catalog = Catalog::scan(&input.files(), &|progress| bar.show(progress));
        }
        input.catalog.problems.extend(unreachable);
        bar.complain(&input.catalog.problems);
        input
    }

    /// Whether the path is standard input and has been read, so that it has nothing more to give.
    pub fn has_taken(&self, path: &Path) -> bool {
        path == disk::STANDARD_INPUT && self.files.iter().any(|file| file.name() == disk::STANDARD_INPUT)
    }

    fn files(&self) -> Vec<&dyn File> {
        self.files.iter().map(|file| file as &dyn File).collect()
    }

    /// Bad input if a path is wrong, an archive is cut off or the first choice is damaged. The module that opens may
    /// then not be the one that was meant.
    pub fn status(&self) -> Status {
        let is_in_doubt = self.has_bad_path || self.catalog.is_cut_off || self.has_fallen_back.get();
        if is_in_doubt { Status::BadInput } else { Status::Success }
    }

    /// The name of the input that writing to this path would destroy.
    pub fn input_at(&self, path: &Path) -> Option<&str> {
        self.files.iter().find(|file| file.is_at(path) && file.is_input()).map(File::name)
    }

    /// Calls `visit` with each dump and its index, or with each module if there is no dump. Gives the worst status.
    ///
    /// A bad file gets a message and doesn't stop the rest. An error is one that `visit` gave.
    pub fn open_each(&self, mut visit: impl FnMut(usize, Compilation) -> Result<Status>) -> Result<Status> {
        let (bar, files, modules) = (Bar::new(), self.files(), &self.catalog.modules);
        let mut status = if self.catalog.problems.is_empty() { Status::Success } else { Status::BadInput };
        let wanted = modules.partition_point(|module| module.is_dump == self.catalog.has_dump());
        let (mut index, mut outcome) = (0, Ok(()));
        self.catalog.open_each(&files, &modules[..wanted], &|progress| bar.show(progress), &mut |opened| {
            let usable = opened.map_err(Into::into).and_then(|(compilation, problems)| {
                status = status.max(bar.complain(&problems));
                bar.complain(&words::caveats(&compilation));
                with_graph(compilation)
            });
            let visited = match usable {
                Ok(compilation) => bar.aside(|| visit(index, compilation)),
                Err(error) => Ok(bar.complain(&[error.to_string()])),
            };
            index += 1;
            outcome = visited.map(|own| status = status.max(own));
            outcome.is_ok()
        });
        outcome.map(|()| status)
    }

    /// One module, with its companions: the one with that name or label, or else the one with the most work.
    pub fn open(&self, name: Option<&str>) -> Result<Compilation> {
        with_graph(self.open_steps(name)?.1)
    }

    /// The same with its index, and it may be a cut-off dump, with steps but no graph.
    pub fn open_steps(&self, name: Option<&str>) -> Result<(usize, Compilation)> {
        let modules = &self.catalog.modules;
        let is_wanted =
            |&index: &usize| name.is_none_or(|name| modules.len() == 1 || modules[index].is_called(name));
        let found: Vec<_> = (0..modules.len()).filter(is_wanted).collect();
        if let (Some(name), [], [_, ..]) = (name, &found[..], &modules[..]) {
            return Err(self.about(&words::no_such_module(name, &self.catalog)));
        }
        let (index, compilation) = self.open_module(name.and(found.first().copied()))?;
        if let Some(&other) = found.iter().find(|&&other| other != index) {
            let (label, all) = (&modules[index].label, units::plural(found.len(), "module"));
            terminal::complain(&format!(
                "using `{label}`, of {all}. Choose another with --module, such as `{}`.",
                modules[other].label
            ));
        }
        match name {
            // A lone dump's name isn't known until it has been read.
            Some(name) if name != compilation.name() && !modules[index].is_called(name) => {
                Err(self.about(&words::other_module(name, compilation.name())))
            }
            _ => Ok((index, compilation)),
        }
    }

    /// The module to compare with one of another input: the one with that name or label, or else its counterpart.
    pub fn open_second(
        &self,
        name: Option<&str>,
        first: (&Self, usize, &Compilation),
    ) -> Result<Compilation> {
        let (other, module, compilation) = first;
        if name.is_some() || self.catalog.modules.is_empty() {
            return self.open(name);
        }
        match self.catalog.counterpart(compilation.name(), Some((&other.catalog, module))) {
            Ok(index) => with_graph(self.open_module(Some(index))?.1),
            Err(doubt) => Err(self.ask_to_choose(&doubt, compilation.name())),
        }
    }

    pub fn ask_to_choose(&self, doubt: &Doubt, name: &str) -> Box<dyn std::error::Error> {
        self.about(&match doubt {
            Doubt::Missing => words::no_such_module(name, &self.catalog),
            Doubt::Several(labels) => format!(
                "it has several modules called `{name}`, and which to compare isn't clear. Name one file on each side, or \
                 choose with --module for A and --module-b for B from: {}",
                words::listed(labels.iter().map(String::as_str))
            ),
        })
    }

    fn about(&self, message: &str) -> Box<dyn std::error::Error> {
        format!("{}: {message}", self.name).into()
    }

    /// The module at an index, or else the first that isn't damaged.
    pub fn open_module(&self, module: Option<usize>) -> Result<(usize, Compilation)> {
        let (bar, files, mut problems) = (Bar::new(), self.files(), Vec::new());
        let progress = |progress| bar.show(progress);
        let Some((index, mut compilation)) = self.catalog.open(&files, module, &progress, &mut problems)
        else {
            // If there was no module to try, the scan has said why.
            return Err(problems.join("\n").into());
        };
        self.has_fallen_back.set(index != module.unwrap_or(0));
        compilation.apply(self.catalog.join(&files, index, &compilation, &progress, &mut problems));
        bar.complain(&[problems, words::caveats(&compilation)].concat());
        Ok((index, compilation))
    }
}

/// Refuses a cut-off dump that no other file has given its module.
pub fn with_graph(compilation: Compilation) -> Result<Compilation> {
    if !compilation.has_graph() {
        return Err("put the dump and that module in one folder, and name both or the folder. \
                    `export -o steps.csv` writes the steps without it."
            .into());
    }
    Ok(compilation)
}
