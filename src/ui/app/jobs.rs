//! Starts the worker's jobs, and takes in what they give.

use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use yew::Context;

use super::{App, Command, Message};
use crate::analysis::compare::Side;
use crate::analysis::overview;
use crate::document::Document;
use crate::ui::files::{Event as JobEvent, Goal, Job, Origin, Shelf, Status};
use crate::ui::worker::Worker;
use crate::view::{Session, Subject};

/// The job in progress.
pub struct Running {
    _job: Job,
    pub status: Option<Status>,
    /// Whether its document is on screen, and only the companions are still to come.
    pub has_opened: bool,
    /// Whether it tries a module of the open files for a link, which may mean other files.
    pub is_guess: bool,
    /// What the user has asked for since, which must not cut the companions off.
    pub next: Option<Command>,
}

impl App {
    pub(super) fn start(
        &mut self,
        context: &Context<Self>,
        side: Side,
        origin: Origin,
        known: Option<Shelf>,
        module: Option<String>,
    ) {
        let worker = self.spare.take().unwrap_or_else(Worker::start);
        let open = self.session.as_ref().map(|session| session.first.clone());
        let goal = match (side, open) {
            (Side::B, Some(open)) => Goal::CompareWith(open),
            (_, open) => Goal::Open(open.filter(|_| known.is_none() && matches!(origin, Origin::Local(_)))),
        };
        let job = Job::start(worker, origin, known, module, goal, context.link().callback(Message::Job));
        self.job = Some(Running { _job: job, status: None, has_opened: false, is_guess: false, next: None });
        (self.request, self.is_asking_compare) = (None, false);
        // A link's second side follows at once, before the user can have read about the first.
        if side == Side::A || self.awaited.is_none() {
            self.problems.clear();
            self.notices.clear();
        }
    }

    pub(super) fn end_job(&mut self, context: &Context<Self>) -> Option<Running> {
        /// Starting the next worker can wait until the picture is on screen.
        const REST_MS: u32 = 300;
        context.link().send_future(async {
            TimeoutFuture::new(REST_MS).await;
            Message::Prepare
        });
        self.job.take()
    }

    pub(super) fn take(&mut self, context: &Context<Self>, event: JobEvent) {
        let Some(job) = &mut self.job else { return };
        match event {
            JobEvent::Status(latest) => job.status = Some(latest),
            JobEvent::Opened(document, shelf) => {
                (job.status, job.has_opened) = (None, true);
                let Some(link) = self.awaited_view(context, Side::A, &shelf, &document) else { return };
                self.notices = notices(&document);
                self.shelves = [Some(shelf), None];
                self.show(Some(Session::new(*document)), link);
            }
            JobEvent::Joined(document) => {
                self.notices = notices(&document);
                let Some(session) = &mut self.session else { return };
                // A comparison is of the module as it was, so it can't outlive the arrival of a missing graph.
                let is_same_graph = session.first.timeline().stage == document.timeline.stage;
                session.second = session.second.take().filter(|_| is_same_graph);
                session.first = Subject::new(*document);
            }
            JobEvent::Compared(document, comparison, shelf) => {
                let Some(link) = self.awaited_view(context, Side::B, &shelf, &document) else { return };
                self.notices.extend(notices(&document));
                self.shelves[1] = Some(shelf);
                let second = Some((Subject::new(*document), Rc::from(comparison)));
                self.show(self.session.clone().map(|session| Session { second, ..session }), link);
            }
            JobEvent::Done(problems) => {
                let Some(Running { has_opened, next, .. }) = self.end_job(context) else { return };
                self.problems.extend(problems);
                match (next, self.awaited.take().filter(|_| has_opened)) {
                    (Some(command), _) => self.obey(context, command),
                    (None, Some(link)) => self.follow(context, link),
                    (None, None) => {}
                }
            }
        }
    }
}

fn notices(document: &Document) -> Vec<String> {
    let warning =
        overview::warning(&document.timeline).map(|warning| format!("{}: {warning}", document.file));
    document.notices().into_iter().chain(warning).collect()
}
