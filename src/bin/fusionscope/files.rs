//! Opens the paths that the user names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fusionscope::document::{Catalog, Document, Module, Progress};
use fusionscope::input::{File, MemoryFile, Stream};
use fusionscope::replay::Stage;
use fusionscope::{limits, units};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{Result, Status, terminal};

/// Calls `visit` with each dump at a path, or with each module if there is no dump. Gives the worst status.
///
/// A bad file gets a message and doesn't stop the rest. An error is one that `visit` gave.
pub fn open_each(path: &Path, mut visit: impl FnMut(&Document) -> Result<Status>) -> Result<Status> {
    let (files, mut problems) = list(path);
    let files: Vec<_> = files.iter().map(Box::as_ref).collect();
    let bar = Bar::new();
    let progress = |progress| bar.show(progress);
    let catalog = Catalog::scan(&files, &progress);
    if !files.is_empty() || problems.is_empty() {
        problems.extend_from_slice(&catalog.problems);
    }
    let mut status = bar.complain(&problems);
    let dumps = catalog.modules.partition_point(|module| module.is_dump);
    let modules = if dumps > 0 { &catalog.modules[..dumps] } else { &catalog.modules };
    for opened in catalog.open_each(&files, modules, &progress) {
        let usable = opened.map_err(Into::into).and_then(|(document, problems)| {
            status = status.max(bar.complain(&problems));
            bar.0.suspend(|| with_graph(document))
        });
        let outcome = match usable {
            Ok(document) => bar.0.suspend(|| visit(&document))?,
            Err(error) => bar.complain(&[error.to_string()]),
        };
        status = status.max(outcome);
    }
    Ok(status)
}

/// One module at a path, with its companions: the one with that name or label, or else the one with most work.
#[allow(dead_code)]
pub fn open_one(path: &Path, module: Option<&str>) -> Result<Document> {
    let (files, mut problems) = list(path);
    let files: Vec<_> = files.iter().map(Box::as_ref).collect();
    let bar = Bar::new();
    let progress = |progress| bar.show(progress);
    let catalog = Catalog::scan(&files, &progress);
    if !files.is_empty() || problems.is_empty() {
        problems.extend_from_slice(&catalog.problems);
    }
    if catalog.modules.is_empty() {
        return Err(problems.join("\n").into());
    }
    bar.complain(&problems);
    let index = bar.0.suspend(|| choose(&catalog.modules, module, path))?;
    let mut document = catalog.open(&files, index, &progress)?;
    // A lone dump's name isn't known until it has been read.
    if let Some(name) = module
        .filter(|&name| !catalog.modules[index].is_called(name) && name != document.timeline.program.name)
    {
        return Err(no_such_module(path, name, &[&document.timeline.program.name]));
    }
    bar.complain(&catalog.join(&files, index, &mut document, &progress));
    bar.0.suspend(|| with_graph(document))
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
    let notices = document.notices();
    if document.timeline.stage == Stage::LogOnly {
        return Err(notices.join("\n").into());
    }
    notices.iter().for_each(|notice| terminal::complain(notice));
    Ok(document)
}

/// The files at or under a path, and a message for each that can't be reached.
fn list(path: &Path) -> (Vec<Box<dyn File>>, Vec<String>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let (at, file) = match entry {
            Ok(entry) => (entry.path().to_owned(), file_at(entry.path(), entry.depth() == 0)),
            Err(error) => {
                let at = error.path().unwrap_or(path).to_owned();
                (at, Err(error.into_io_error().unwrap_or(io::ErrorKind::Other.into())))
            }
        };
        match file {
            Ok(file) => files.extend(file),
            Err(error) => problems.push(format!("{}: {error}", at.display())),
        }
    }
    (files, problems)
}

/// A regular file, or a pipe that the user named. That can be read only once, so it is kept in memory.
fn file_at(path: &Path, is_named: bool) -> io::Result<Option<Box<dyn File>>> {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let metadata = path.metadata()?;
    if metadata.is_file() {
        return Ok(Some(Box::new(DiskFile { path: path.to_owned(), name, size: metadata.len() })));
    }
    if metadata.is_dir() || !is_named {
        return Ok(None);
    }
    let (mut bytes, most) = (Vec::new(), limits::MODULE_BYTES as u64);
    if std::fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        return Err(io::Error::other(format!(
            "it is past the limit of {} for a pipe. Save it as a file.",
            units::bytes(most)
        )));
    }
    Ok(Some(Box::new(MemoryFile::new(name, bytes))))
}

struct DiskFile {
    path: PathBuf,
    name: String,
    size: u64,
}

impl File for DiskFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        Ok(Box::new(std::fs::File::open(&self.path)?))
    }
}

/// A progress bar, which indicatif draws only on a terminal.
struct Bar(ProgressBar);

impl Bar {
    /// Work that ends sooner than this needs no bar.
    const DELAY: Duration = Duration::from_millis(300);

    fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}");
        Self(ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    fn show(&self, Progress { phase, done, total }: Progress) {
        if self.0.is_hidden() && self.0.elapsed() > Self::DELAY {
            self.0.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        self.0.set_length(total);
        self.0.set_position(done);
        self.0.set_message(phase.label());
    }

    /// Prints problems, and gives the status that they call for.
    fn complain(&self, problems: &[String]) -> Status {
        self.0.suspend(|| problems.iter().for_each(|problem| terminal::complain(problem)));
        if problems.is_empty() { Status::Success } else { Status::BadInput }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
