//! Plays the browser's part: keeps the files, does the worker's tasks, and holds the history.

use std::cell::RefCell;
use std::collections::VecDeque;

use fusionscope::compilation::{Compilation, Reply};
use fusionscope::input::{File, MemoryFile};
use fusionscope::view::{Effect, Entry, Event, Link, Session, Source, State};

use crate::support::drops::{self, Named};
use crate::support::in_repository;

pub struct Driver {
    pub state: State,
    /// The addresses, of which the last is the current one.
    pub history: Vec<String>,
    /// The files of local sources, and those that a server has.
    files: Vec<(Source, Vec<Named>)>,
    /// The worker's replies that the page has yet to hear.
    replies: VecDeque<Reply>,
}

impl Driver {
    pub fn at(fragment: &str) -> Self {
        let state = State::new("https://example.org", false);
        let mut driver = Self { state, history: Vec::new(), files: Vec::new(), replies: VecDeque::new() };
        driver.go_to(fragment);
        driver
    }

    pub fn with(files: &[Named]) -> Self {
        let mut driver = Self::at("");
        driver.drop_files(files);
        driver
    }

    pub fn go_to(&mut self, fragment: &str) {
        self.history.push(fragment.to_owned());
        self.finish(Event::Navigate(Link::parse(fragment)));
    }

    /// Goes back in the history, and gives the address that was left.
    pub fn back(&mut self) -> String {
        let (left, earlier) = (self.history.pop().unwrap(), self.history.pop().unwrap());
        self.go_to(&earlier);
        left
    }

    pub fn address(&self) -> &str {
        self.history.last().unwrap()
    }

    pub fn source(&mut self, files: &[Named]) -> Source {
        let source = Source::Local(self.files.len() as u32, "files".into());
        self.files.push((source.clone(), files.to_vec()));
        source
    }

    pub fn serve(&mut self, address: &str, file: Named) {
        self.files.push((Source::Web(address.to_owned()), vec![file]));
    }

    pub fn drop_files(&mut self, files: &[Named]) {
        let source = self.source(files);
        self.finish(Event::Drop(source));
    }

    /// Sends an event, and waits until the worker has nothing more to say.
    pub fn finish(&mut self, event: impl Into<Event>) {
        self.send(event.into());
        while self.hear() {}
    }

    /// Lets the page hear the worker's next reply, if there is one.
    pub fn hear(&mut self) -> bool {
        self.replies.pop_front().map(|reply| self.send(Event::Reply(reply.into()))).is_some()
    }

    pub fn send(&mut self, event: Event) {
        for effect in self.state.update(event) {
            match effect {
                Effect::Run(sources, task) => {
                    let Some(files) = sources.iter().map(|it| self.files_of(it)).collect::<Option<Vec<_>>>()
                    else {
                        self.replies.push_back(Reply::Done(vec!["no answer came".to_owned()]));
                        continue;
                    };
                    let files: Vec<_> = files
                        .concat()
                        .into_iter()
                        .map(|(name, bytes)| MemoryFile::new(name, bytes))
                        .collect();
                    let replies = RefCell::new(&mut self.replies);
                    task.run(&Vec::from_iter(files.iter().map(|file| file as &dyn File)), &|reply| {
                        // Every reply crosses from the worker as bytes.
                        replies
                            .borrow_mut()
                            .push_back(postcard::from_bytes(&postcard::to_allocvec(reply).unwrap()).unwrap());
                    });
                }
                Effect::Stop => self.replies.clear(),
                Effect::ShowAddress(entry) => {
                    if entry == Entry::Replace {
                        self.history.pop();
                    }
                    self.history.push(self.state.link().to_string());
                }
            }
        }
    }

    fn files_of(&self, source: &Source) -> Option<Vec<Named>> {
        assert!(self.state.sources_in_use().contains(source), "the page has let go of {source:?}");
        match source {
            Source::Example(example) => {
                Some(drops::folder(&in_repository(&format!("static/examples/{}", example.id))))
            }
            _ => self.files.iter().find(|(known, _)| known == source).map(|(_, files)| files.clone()),
        }
    }

    pub fn session(&self) -> &Session {
        self.state.session.as_ref().unwrap_or_else(|| panic!("nothing is open: {:?}", self.state.problems))
    }

    pub fn open(&self) -> &Compilation {
        &self.session().first
    }

    pub fn problems(&self) -> String {
        self.state.problems.join("\n")
    }

    /// The index of one of the first side's modules.
    pub fn module(&self, name: &str) -> usize {
        self.state
            .files
            .a
            .as_ref()
            .unwrap()
            .catalog
            .modules
            .iter()
            .position(|module| module.is_called(name))
            .unwrap()
    }
}
