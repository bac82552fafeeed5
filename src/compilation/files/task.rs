//! The work that the page has its worker do, and what it hears back.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::compilation::{Compilation, Update};
use crate::input::File;

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    Scan,
    /// Opens a module, or else the first that can be opened, and joins its companions.
    Open(Rc<Catalog>, Option<usize>),
    /// Joins the files of the catalog's latest drop to a compilation that is open.
    Join(Rc<Catalog>, Rc<Compilation>),
}

/// A scan ends with `Scanned`, and any other task with `Done`.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    Scanned(Catalog),
    Opened(usize, Box<Compilation>),
    Joined(Box<Update>),
    /// With a message for each problem.
    Done(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Listing,
    Downloading,
    Scanning,
    Reading,
    Replaying,
    Joining,
}

/// The bytes done within a phase. The replay reads none, and reports once, as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub phase: Phase,
    pub done: u64,
    /// 0 if it isn't known.
    pub total: u64,
}

impl Phase {
    /// Turns counts of bytes into reports of this phase.
    pub(super) fn reporter(self, progress: &dyn Fn(Progress)) -> impl Fn(u64, u64) {
        move |done, total| progress(Progress { phase: self, done, total })
    }
}

impl Task {
    pub fn run(&self, files: &[&dyn File], reply: &dyn Fn(&Reply)) {
        let progress = |progress| reply(&Reply::Progress(progress));
        let mut problems = Vec::new();
        let update = match self {
            Self::Scan => return reply(&Reply::Scanned(Catalog::scan(files, &progress))),
            Self::Open(catalog, module) => {
                let Some((module, compilation)) = catalog.open(files, *module, &progress, &mut problems)
                else {
                    return reply(&Reply::Done(problems));
                };
                // The clone shares its stages with the original.
                reply(&Reply::Opened(module, compilation.clone().into()));
                catalog.join(files, module, &compilation, &progress, &mut problems)
            }
            Self::Join(catalog, compilation) => {
                catalog.join_latest(files, compilation, &progress, &mut problems)
            }
        };
        if update != Update::default() {
            reply(&Reply::Joined(update.into()));
        }
        reply(&Reply::Done(problems));
    }
}
