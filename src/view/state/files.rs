//! Opens files: which drop joins what is open, which replaces it, and which has to be confirmed first.

use std::rc::Rc;

use super::{Dialog, Effect, Entry, Event, Question, State};
use crate::compilation::{Catalog, Compilation, Progress, Reply, Task};
use crate::lineage::Side;
use crate::report::files as words;
use crate::view::{Example, Session, ViewState};

/// Where files come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Files from the user's machine. The page numbers each drop and pick, and has a few words for it.
    Local(u32, Rc<str>),
    Example(&'static Example),
    Web(String),
}

impl Source {
    pub fn title(&self) -> &str {
        match self {
            Self::Local(_, title) => title,
            Self::Example(example) => example.title,
            Self::Web(address) => address,
        }
    }
}

/// Files that belong together, and which of their modules is meant. Later drops that join are added to them.
#[derive(Clone, Default)]
pub struct OpenFiles {
    pub sources: Vec<Source>,
    pub catalog: Rc<Catalog>,
    pub module: usize,
}

/// The worker's job.
#[derive(Clone)]
pub struct Job {
    pub side: Side,
    /// What the side's files will be if the job succeeds.
    pub files: OpenFiles,
    pub progress: Option<Progress>,
    /// Whether its module is on screen, and only the companions are still to come.
    pub is_shown: bool,
    purpose: Purpose,
    /// A module that is not to be shown before its companions are known.
    held: Option<Compilation>,
    problems: Vec<String>,
    /// What the user has asked for since, which waits until the companions are joined.
    next: Vec<Event>,
}

#[derive(Clone)]
pub(super) enum Purpose {
    /// The user has dropped the files, which may be meant as companions of what is open.
    Drop,
    /// Those files, with this catalog of their own, are being tried as companions.
    Join {
        dropped: Rc<Catalog>,
        has_joined: bool,
    },
    Open,
    /// A module of files that are open already.
    Switch,
    /// The same, as a guess at what a link means. It is shown only if it is the link's.
    Guess,
}

impl State {
    /// The sources whose files the page must keep.
    pub fn sources_in_use(&self) -> Vec<Source> {
        let of_job = self.job.iter().map(|job| &job.files);
        let open = self.files.a.iter().chain(&self.files.b).chain(of_job).flat_map(|files| &files.sources);
        let queued = self.job.iter().flat_map(|job| &job.next).filter_map(|event| match event {
            Event::Drop(source) | Event::Open(_, source) => Some(source),
            _ => None,
        });
        open.chain(queued).chain(&self.offer).cloned().collect()
    }

    /// The job to show the progress of. Companions join in the background, unless that is slow or holds the user up.
    pub fn visible_job(&self) -> Option<&Job> {
        self.job.as_ref().filter(|job| !job.is_shown || job.progress.is_some() || !job.next.is_empty())
    }

    /// Whether a module is on screen while its companions are still being read.
    pub fn is_joining(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.is_shown)
    }

    /// Keeps an event for later if the open module's companions are still being joined. Says whether it did.
    fn postpone(&mut self, event: Event) -> bool {
        let Some(job) = self.job.as_mut().filter(|job| job.is_shown) else { return false };
        job.next.push(event);
        self.dialog = None;
        true
    }

    pub(super) fn take_drop(&mut self, source: Source) {
        let wants_second =
            matches!(self.question, Some(Question::Files { side: Side::B, is_rest: false, .. }));
        if self.session.is_some() && (self.dialog == Some(Dialog::Compare) || wants_second) {
            self.open(Side::B, source);
        } else if !self.postpone(Event::Drop(source.clone())) {
            self.scan(Side::A, vec![source], Purpose::Drop);
        }
    }

    pub(super) fn open(&mut self, side: Side, source: Source) {
        if side == Side::A || !self.postpone(Event::Open(side, source.clone())) {
            self.scan(side, vec![source], Purpose::Open);
        }
    }

    pub(super) fn open_module(&mut self, side: Side, files_of: Side, module: usize) {
        if side == Side::B && self.postpone(Event::OpenModule { side, files_of, module }) {
            return;
        }
        if let Some(files) = self.files[files_of].clone() {
            self.switch(side, OpenFiles { module, ..files }, Purpose::Switch);
        }
    }

    pub(super) fn switch(&mut self, side: Side, files: OpenFiles, purpose: Purpose) {
        let task = Task::Open(files.catalog.clone(), Some(files.module));
        self.start_job(side, files, purpose, task);
    }

    fn scan(&mut self, side: Side, sources: Vec<Source>, purpose: Purpose) {
        self.start_job(side, OpenFiles { sources, ..OpenFiles::default() }, purpose, Task::Scan);
    }

    fn start_job(&mut self, side: Side, files: OpenFiles, purpose: Purpose, task: Task) {
        self.stop_job();
        // A link's second side follows at once, before the user can have read about the first.
        if side == Side::A || self.awaited.is_none() {
            self.problems.clear();
        }
        (self.offer, self.question, self.dialog) = (None, None, None);
        let (problems, next) = (Vec::new(), Vec::new());
        self.run(
            Job { side, files, progress: None, is_shown: false, purpose, held: None, problems, next },
            task,
        );
    }

    fn run(&mut self, job: Job, task: Task) {
        self.effects.push(Effect::Run(job.files.sources.clone(), task));
        self.job = Some(job);
    }

    pub(super) fn stop_job(&mut self) {
        if self.job.take().is_some() {
            self.effects.push(Effect::Stop);
        }
    }

    pub(super) fn take_reply(&mut self, reply: Reply) {
        let Some(mut job) = self.job.take() else { return };
        match reply {
            Reply::Progress(progress) => job.progress = Some(progress),
            Reply::Scanned(catalog) => return self.take_catalog(job, catalog.into()),
            Reply::Opened(module, compilation) => {
                job.files.module = module;
                // A dump that is cut off has no graph, and must not close one that has.
                let is_doubtful = matches!(job.purpose, Purpose::Drop)
                    && self.session.is_some()
                    && !compilation.has_graph();
                if job.side == Side::B || is_doubtful || matches!(job.purpose, Purpose::Guess) {
                    job.held = Some(*compilation);
                } else {
                    (job.is_shown, job.progress) = (true, None);
                    self.show(&job, *compilation);
                }
            }
            Reply::Joined(update) => match (&mut job.held, &self.session) {
                (Some(held), _) => *held = held.updated(*update),
                (None, Some(session)) => {
                    if let Purpose::Join { has_joined, .. } = &mut job.purpose {
                        *has_joined = true;
                    }
                    self.replace(job.side, session.side(job.side).updated(*update));
                }
                (None, None) => {}
            },
            Reply::Done(problems) => return self.finish(job, problems),
        }
        self.job = Some(job);
    }

    /// Decides what the files are for, now that it is known what is among them.
    fn take_catalog(&mut self, mut job: Job, catalog: Rc<Catalog>) {
        job.problems.clone_from(&catalog.problems);
        if let (Purpose::Drop, Some(session)) = (&job.purpose, &self.session)
            && !catalog.has_dump()
        {
            let side = self.view.active;
            let compilation = session.side(side).clone();
            let open = self.files[side].clone().unwrap_or_default();
            let sources = [open.sources, job.files.sources].concat();
            if open.catalog.makes_pair_with(&catalog) {
                return self.run(
                    Job { side, files: OpenFiles { sources, ..open }, purpose: Purpose::Open, ..job },
                    Task::Scan,
                );
            }
            let files = OpenFiles { sources, catalog: open.catalog.with_later(&catalog).into(), ..open };
            let task = Task::Join(files.catalog.clone(), compilation);
            return self.run(
                Job { side, files, purpose: Purpose::Join { dropped: catalog, has_joined: false }, ..job },
                task,
            );
        }
        self.open_catalog(job, catalog);
    }

    fn open_catalog(&mut self, mut job: Job, catalog: Rc<Catalog>) {
        if catalog.modules.is_empty() {
            return self.finish(job, Vec::new());
        }
        let mut module = None;
        if let Some(name) = self.awaited_module(job.side, &job.files.sources[0]) {
            module = catalog.modules.iter().position(|module| module.is_called(name));
        } else if let (Side::B, Some(session)) = (job.side, &self.session) {
            let first = self.files.a.as_ref().map(|files| (&*files.catalog, files.module));
            match catalog.counterpart(session.first.name(), first) {
                Ok(counterpart) => module = Some(counterpart),
                Err(doubt) => job.problems.push(words::choose_second(&doubt, session.first.name())),
            }
        }
        job.files.catalog = catalog.clone();
        self.run(job, Task::Open(catalog, module));
    }

    fn finish(&mut self, mut job: Job, problems: Vec<String>) {
        let is_refused = !problems.is_empty();
        job.problems.extend(problems);
        let newest = job.files.sources.last().cloned();
        match (job.purpose.clone(), job.held.take()) {
            (Purpose::Join { dropped, has_joined }, _) => {
                let (open, module) = (self.files[job.side].as_ref(), job.files.module);
                let serves_others = open.is_some_and(|open| open.catalog.has_other_use_for(&dropped, module));
                if has_joined || serves_others {
                    job.problems.retain(|problem| !dropped.remarks.contains(problem));
                    if !has_joined && !is_refused {
                        job.problems.push(words::KEPT_FOR_OTHERS.to_owned());
                    }
                    // A saved page has no files to add these to.
                    if open.is_some() {
                        self.files[job.side] = Some(job.files.clone());
                    }
                } else if !dropped.modules.is_empty() && !is_refused {
                    let files = OpenFiles { sources: Vec::from_iter(newest), ..OpenFiles::default() };
                    return self
                        .open_catalog(Job { side: Side::A, files, purpose: Purpose::Open, ..job }, dropped);
                } else if !dropped.modules.is_empty() {
                    job.problems.retain(|problem| !dropped.remarks.contains(problem));
                    self.offer = newest;
                }
            }
            (Purpose::Drop, Some(held)) if !held.has_graph() => {
                job.problems.extend(words::caveats(&held));
                self.offer = newest;
            }
            (Purpose::Guess, Some(held)) if !self.is_awaited(job.side, &job.files.sources[0], &held) => {
                job.problems.clear()
            }
            (_, Some(held)) => {
                job.is_shown = true;
                self.show(&job, held);
            }
            (_, None) => {}
        }
        self.problems.append(&mut job.problems);
        self.effects.push(Effect::Stop);
        if job.next.is_empty() {
            self.follow_up(&job);
        }
        for event in job.next {
            let effects = self.update(event);
            self.effects = effects;
        }
    }

    /// Starts what has to follow a job: the rest of a link, or the second side's module of the same name.
    fn follow_up(&mut self, job: &Job) {
        if self.awaited.is_some() {
            // Only the second side opens unasked. The first would replace what the user has just opened.
            return self.ask_for_link(job.is_shown && job.side == Side::A && self.is_open(Side::A));
        }
        if job.side == Side::B || !job.is_shown {
            return;
        }
        let (Some(session), Some(second)) = (&self.session, self.files.b.clone()) else { return };
        let counterpart =
            second.catalog.counterpart(session.first.name(), Some((&job.files.catalog, job.files.module)));
        match counterpart {
            Ok(module) if second.catalog.modules.len() > 1 && second.sources != job.files.sources => {
                self.switch(Side::B, OpenFiles { module, ..second }, Purpose::Switch);
            }
            _ => self.files.b = None,
        }
    }

    /// Puts a newly opened module on screen, as its side of the job.
    fn show(&mut self, job: &Job, compilation: Compilation) {
        let is_awaited = self.is_awaited(job.side, &job.files.sources[0], &compilation);
        if !is_awaited && matches!(job.purpose, Purpose::Drop | Purpose::Open) {
            self.problems.extend(self.wrong_file(job.side, &job.files.sources[0], &compilation));
        }
        let session = match (job.side, &self.session) {
            (Side::B, Some(session)) => Session::comparing(session.first.clone(), compilation.into()),
            _ => Session::new(compilation),
        };
        if job.side == Side::A && !matches!(job.purpose, Purpose::Switch) {
            self.files.b = None;
        }
        self.files[job.side] = Some(job.files.clone());
        (self.view, self.session) = (ViewState::opening(&session), Some(session));
        (self.is_playing, self.time_allowed, self.openings) = (false, 0.0, self.openings + 1);
        if !(is_awaited && self.apply_link()) {
            self.effects.push(Effect::ShowAddress(Entry::New));
        }
    }

    /// Takes a side's compilation with more joined to it. The view stays as it is.
    fn replace(&mut self, side: Side, compilation: Compilation) {
        let Some(old) = self.session.take() else { return };
        let has_new_graph = compilation.has_graph() != old.side(side).has_graph();
        let session = match (side, old.second.clone()) {
            (Side::A, None) => Session::new(compilation),
            (Side::A, Some((second, _))) => Session::comparing(compilation.into(), second),
            (Side::B, _) => Session::comparing(old.first.clone(), compilation.into()),
        };
        self.view = self.view.carried(&old, &session);
        self.openings += u32::from(has_new_graph);
        self.session = Some(session);
        if !self.apply_link() {
            self.effects.push(Effect::ShowAddress(Entry::Replace));
        }
    }
}
