//! One job for the worker, from the files to the last reply.

use std::rc::Rc;

use futures::future::{AbortHandle, abortable};
use web_sys::{AbortController, AbortSignal};
use yew::Callback;

use super::{Files, Origin};
use crate::analysis::compare::Comparison;
use crate::document::{Catalog, Document, Progress};
use crate::ui::worker::{Reply, Starting, Task, Worker};
use crate::view::Subject;

/// Files that have been scanned, and which of their modules is meant.
#[derive(Clone, PartialEq)]
pub struct Shelf {
    pub origin: Origin,
    pub files: Files,
    pub catalog: Rc<Catalog>,
    pub module: usize,
}

/// What to do with the files.
pub enum Goal {
    /// Opens them, unless they are companions of the subject that is open.
    Open(Option<Rc<Subject>>),
    CompareWith(Rc<Subject>),
}

#[derive(Clone, PartialEq)]
pub struct Status {
    pub title: String,
    pub phase: &'static str,
    pub progress: Option<Progress>,
}

pub enum Event {
    Status(Status),
    Opened(Box<Document>, Shelf),
    Joined(Box<Document>),
    Compared(Box<Document>, Box<Comparison>, Shelf),
    /// The job's last event, with any messages for the user.
    Done(Vec<String>),
}

/// Dropping it cancels the job.
pub struct Job(AbortHandle, AbortController);

struct Run {
    worker: Worker,
    title: String,
    events: Callback<Event>,
}

impl Job {
    /// `known` saves scanning files again. `module` is a label; the default is the module with most work.
    pub fn start(
        worker: Starting,
        origin: Origin,
        known: Option<Shelf>,
        module: Option<String>,
        goal: Goal,
        events: Callback<Event>,
    ) -> Self {
        let downloads = AbortController::new().expect("browsers have AbortController");
        let signal = downloads.signal();
        let (work, handle) = abortable(async move {
            let title = origin.title();
            let phase = if matches!(origin, Origin::Local(_)) { "Reading" } else { "Downloading" };
            events.emit(Event::Status(Status { title: title.clone(), phase, progress: None }));
            let result = match worker.await {
                Ok(worker) => {
                    Run { worker, title, events: events.clone() }
                        .all(origin, known, module, goal, &signal)
                        .await
                }
                Err(problem) => Err(problem),
            };
            events.emit(Event::Done(result.unwrap_or_else(|problem| vec![problem])));
        });
        wasm_bindgen_futures::spawn_local(async { work.await.unwrap_or_default() });
        Self(handle, downloads)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.abort();
        self.1.abort();
    }
}

impl Run {
    fn report(&self, phase: &'static str, progress: Option<Progress>) {
        self.events.emit(Event::Status(Status { title: self.title.clone(), phase, progress }));
    }

    /// The next reply that is not progress.
    async fn reply(&mut self) -> Result<Reply, String> {
        loop {
            match self.worker.reply().await.map_err(|crash| format!("{}: {crash}", self.title))? {
                Reply::Progress(progress) => self.report(progress.phase.label(), Some(progress)),
                reply => return Ok(reply),
            }
        }
    }

    async fn scan(&mut self, origin: Origin, signal: &AbortSignal) -> Result<Shelf, String> {
        let files = origin.files(signal).await?;
        self.worker.ask(&Task::Scan, &files, None);
        let Reply::Scanned(catalog) = self.reply().await? else {
            unreachable!("a scan has one kind of answer")
        };
        Ok(Shelf { origin, files, catalog: catalog.into(), module: 0 })
    }

    async fn all(
        &mut self,
        origin: Origin,
        known: Option<Shelf>,
        module: Option<String>,
        goal: Goal,
        signal: &AbortSignal,
    ) -> Result<Vec<String>, String> {
        let mut problems = Vec::new();
        let mut shelf = match known {
            Some(shelf) => shelf,
            None => {
                let shelf = self.scan(origin, signal).await?;
                problems.clone_from(&shelf.catalog.problems);
                shelf
            }
        };
        let catalog = Catalog::clone(&shelf.catalog);
        if let Goal::Open(Some(open)) = &goal
            && !catalog.modules.iter().any(|module| module.is_dump)
        {
            self.worker.ask(&Task::JoinLater(catalog.clone()), &shelf.files, Some(&open.document));
            if let Reply::Joined(document) = self.reply().await? {
                self.events.emit(Event::Joined(document));
                return Ok(if let Reply::Done(problems) = self.reply().await? {
                    problems
                } else {
                    Vec::new()
                });
            }
        }
        if catalog.modules.is_empty() {
            return Ok(problems);
        }
        let named = |label: &str| catalog.modules.iter().position(|module| module.is_called(label));
        shelf.module = module.as_deref().or(shelf.origin.first_module()).and_then(named).unwrap_or(0);
        self.report("Reading", None);
        match &goal {
            Goal::Open(_) => self.worker.ask(&Task::Open(catalog, shelf.module), &shelf.files, None),
            Goal::CompareWith(open) => {
                self.worker.ask(&Task::Compare(catalog, shelf.module), &shelf.files, Some(&open.document))
            }
        }
        loop {
            let event = match self.reply().await? {
                Reply::Opened(document) => Event::Opened(document, shelf.clone()),
                Reply::Joined(document) => Event::Joined(document),
                Reply::Compared(document, comparison) => Event::Compared(document, comparison, shelf.clone()),
                Reply::Done(more) => return Ok([problems, more].concat()),
                Reply::Progress(_) | Reply::Scanned(_) => continue,
            };
            self.events.emit(event);
        }
    }
}
