//! Starts the worker's jobs, and takes in what they give.

use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use yew::Context;

use super::{App, Message};
use crate::analysis::compare::Side;
use crate::analysis::overview;
use crate::document::Document;
use crate::ui::files::{Event as JobEvent, Goal, Job, Origin, Shelf};
use crate::ui::worker::Worker;
use crate::view::{Session, Subject};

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
        self.job = Some((
            Job::start(worker, origin, known, module, goal, context.link().callback(Message::Job)),
            None,
        ));
        (self.problems, self.request, self.is_asking_compare) = (Vec::new(), None, false);
    }

    pub(super) fn end_job(&mut self, context: &Context<Self>) {
        /// Starting the next worker can wait until the picture is on screen.
        const REST_MS: u32 = 300;
        self.job = None;
        context.link().send_future(async {
            TimeoutFuture::new(REST_MS).await;
            Message::Prepare
        });
    }

    pub(super) fn take(&mut self, context: &Context<Self>, event: JobEvent) {
        let Some((_, status)) = &mut self.job else { return };
        match event {
            JobEvent::Status(latest) => *status = Some(latest),
            JobEvent::Opened(document, shelf) => {
                *status = None;
                self.problems = notices(&document);
                self.shelves = [Some(shelf), None];
                let link = self.awaited_view(Side::A, &document);
                self.show(Some(Session::new(*document)), link);
            }
            JobEvent::Joined(document) => {
                self.problems = notices(&document);
                let Some(session) = &mut self.session else { return };
                // A comparison is of the module as it was, so it can't outlive the arrival of a missing graph.
                let is_same_graph = session.first.timeline().stage == document.timeline.stage;
                session.second = session.second.take().filter(|_| is_same_graph);
                session.first = Subject::new(*document);
            }
            JobEvent::Compared(document, comparison, shelf) => {
                self.problems = notices(&document);
                self.shelves[1] = Some(shelf);
                let link = self.awaited_view(Side::B, &document);
                let second = Some((Subject::new(*document), Rc::from(comparison)));
                self.show(self.session.clone().map(|session| Session { second, ..session }), link);
            }
            JobEvent::Done(problems) => {
                self.end_job(context);
                self.problems.extend(problems);
                if let Some(link) = self.awaited.take().filter(|_| self.problems.is_empty()) {
                    self.follow(context, link);
                }
            }
        }
    }
}

fn notices(document: &Document) -> Vec<String> {
    let mut notices = document.notices();
    notices
        .extend(overview::warning(&document.timeline).map(|warning| format!("{}: {warning}", document.file)));
    notices
}
