//! Opens the paths that the user names.

mod bar;
mod disk;
mod output;

use std::path::Path;

use fusionscope::document::{Catalog, Document, Module, Progress};
use fusionscope::input::File;
use fusionscope::replay::Stage;
use fusionscope::units;

use self::bar::Bar;
use self::disk::DiskFile;
pub use self::output::write_atomically;
use crate::{Result, Status, terminal};

/// What opening a module went through.
pub struct Reading {
    /// Bad input if an archive is cut off. The module that opened may then not be the one that was meant.
    pub status: Status,
    files: Vec<DiskFile>,
}

impl Reading {
    /// Adds the reading of another path.
    pub fn extend(&mut self, other: Self) {
        self.status = self.status.max(other.status);
        self.files.extend(other.files);
    }

    /// The name of the input that writing to this path would destroy.
    pub fn input_at(&self, path: &Path) -> Option<&str> {
        self.files.iter().find(|file| file.is_at(path) && file.is_input()).map(File::name)
    }
}

/// Calls `visit` with each dump at a path, or with each module if there is no dump. Gives the worst status.
///
/// A bad file gets a message and doesn't stop the rest. An error is one that `visit` gave.
pub fn open_each(path: &Path, mut visit: impl FnMut(&Document) -> Result<Status>) -> Result<Status> {
    let (bar, (on_disk, unreachable)) = (Bar::new(), disk::list(path));
    let (files, progress) =
        (Vec::from_iter(on_disk.iter().map(|file| file as &dyn File)), |progress| bar.show(progress));
    let catalog = scan(&files, unreachable, &progress);
    let mut status = bar.complain(&catalog.problems);
    let dumps = catalog.modules.partition_point(|module| module.is_dump);
    let modules = if dumps > 0 { &catalog.modules[..dumps] } else { &catalog.modules };
    for opened in catalog.open_each(&files, modules, &progress) {
        let usable = opened.map_err(Into::into).and_then(|(document, problems)| {
            status = status.max(bar.complain(&problems));
            bar.complain(&document.notices());
            with_graph(document)
        });
        let outcome = match usable {
            Ok(document) => bar.aside(|| visit(&document))?,
            Err(error) => bar.complain(&[error.to_string()]),
        };
        status = status.max(outcome);
    }
    Ok(status)
}

/// One module at a path, with its companions: the one with that name or label, or else the one with most work.
pub fn open_one(path: &Path, module: Option<&str>) -> Result<(Document, Reading)> {
    let (document, reading) = open_steps(path, module)?;
    Ok((with_graph(document)?, reading))
}

/// The same, and it may be a cut-off dump, with steps but no graph.
pub fn open_steps(path: &Path, module: Option<&str>) -> Result<(Document, Reading)> {
    let (bar, (on_disk, unreachable)) = (Bar::new(), disk::list(path));
    let (files, progress) =
        (Vec::from_iter(on_disk.iter().map(|file| file as &dyn File)), |progress| bar.show(progress));
    let catalog = scan(&files, unreachable, &progress);
    if catalog.modules.is_empty() {
        return Err(catalog.problems.join("\n").into());
    }
    bar.complain(&catalog.problems);
    let index = bar.aside(|| choose(&catalog.modules, module, path))?;
    let mut document = catalog.open(&files, index, &progress)?;
    bar.complain(&catalog.join(&files, index, &mut document, &progress));
    bar.complain(&document.notices());
    let status = if catalog.is_cut_off { Status::BadInput } else { Status::Success };
    // A lone dump's name isn't known until it has been read.
    let found = &document.timeline.program.name;
    match module.filter(|&name| name != found && !catalog.modules[index].is_called(name)) {
        Some(name) => Err(no_such_module(path, name, &[found])),
        None => Ok((document, Reading { status, files: on_disk })),
    }
}

/// The catalog, with the files that could not be reached among its problems.
fn scan(files: &[&dyn File], unreachable: Vec<String>, progress: &dyn Fn(Progress)) -> Catalog {
    let is_wrong_path = files.is_empty() && !unreachable.is_empty();
    let mut catalog = if is_wrong_path { Catalog::default() } else { Catalog::scan(files, progress) };
    catalog.problems.extend(unreachable);
    catalog
}

fn choose(modules: &[Module], wanted: Option<&str>, path: &Path) -> Result<usize> {
    let is_wanted =
        |index: &usize| wanted.is_none_or(|name| modules.len() == 1 || modules[*index].is_called(name));
    let found: Vec<_> = (0..modules.len()).filter(is_wanted).collect();
    let Some(&first) = found.first() else {
        let labels: Vec<_> = modules.iter().map(|module| module.label.as_str()).collect();
        return Err(no_such_module(path, wanted.unwrap_or_default(), &labels));
    };
    if let [_, second, ..] = found[..] {
        terminal::complain(&format!(
            "using `{}`, which has the most work of {}. Choose another with --module, such as `{}`.",
            modules[first].label,
            units::plural(found.len(), "module"),
            modules[second].label
        ));
    }
    Ok(first)
}

fn no_such_module(path: &Path, name: &str, labels: &[&str]) -> Box<dyn std::error::Error> {
    const SHOWN: usize = 20;
    let more = if labels.len() > SHOWN { ", …" } else { "." };
    let labels = labels[..labels.len().min(SHOWN)].join(", ");
    format!("{}: it has no module `{name}`. It has: {labels}{more}", path.display()).into()
}

/// Refuses a cut-off dump that no other file has given its module.
fn with_graph(document: Document) -> Result<Document> {
    if document.timeline.stage == Stage::LogOnly {
        return Err("put the dump and that module in one folder, and name the folder. \
                    `export -o steps.csv` writes the steps without it."
            .into());
    }
    Ok(document)
}
