//! Makes links and follows them: opens or asks for their files, and then restores their views.

use super::files::Purpose;
use super::{Effect, Entry, OpenFiles, Source, State};
use crate::compilation::Compilation;
use crate::lineage::Side;
use crate::program::file_name;
use crate::report::files as words;
use crate::view::{EXAMPLES, Link, ViewState};

/// What a link needs from the user.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// Permission to download a file: from another host, or again after a failure.
    Download(Side, Source),
    /// Local files, by name. They are the rest if the side's first file is open already.
    Files { side: Side, names: Vec<String>, is_rest: bool },
}

fn id(compilation: &Compilation) -> String {
    format!("{:016x}", compilation.id)
}

fn names_files(link: &Link, side: Side) -> bool {
    ["example", "url", "id", "module"].iter().any(|key| link.of_side(side, key).is_some())
}

/// The example or address that a link names for one side.
fn source_of(link: &Link, side: Side) -> Option<Source> {
    let example = EXAMPLES.iter().find(|example| Some(example.id) == link.of_side(side, "example"));
    example.map(Source::Example).or_else(|| Some(Source::Web(link.of_side(side, "url")?.to_owned())))
}

impl State {
    /// The link to what is on screen. A local file is known by its name, without folders, and by its content.
    pub fn link(&self) -> Link {
        let mut link = Link::default();
        let Some(session) = &self.session else { return link };
        for &side in session.sides() {
            let (compilation, Some(files)) = (session.side(side), &self.files[side]) else { continue };
            match &files.sources[0] {
                Source::Example(example) => link.add(side, "example", Some(example.id)),
                Source::Web(address) => link.add(side, "url", Some(address)),
                Source::Local(..) => {
                    link.add(side, "file", Some(file_name(compilation.file())));
                    link.add(side, "id", Some(id(compilation)));
                    for file in self.view.companions_in_use(compilation, side) {
                        link.add(side, "with", Some(file_name(file)));
                    }
                }
            }
            if files.catalog.modules.len() > 1 {
                link.add(side, "module", Some(&files.catalog.modules[files.module].label));
            }
        }
        self.view.write(session, &mut link);
        link
    }

    pub(super) fn navigate(&mut self, link: Link) {
        // Whatever was being opened for the last address is no longer wanted.
        if self.job.as_ref().is_some_and(|job| !job.is_shown) {
            self.stop_job();
        }
        (self.question, self.awaited, self.is_playing) = (None, None, false);
        if link.is_empty() {
            // The files stay at hand, so that Forward can open them again.
            if self.files.a.is_some() {
                self.stop_job();
                (self.session, self.dialog, self.problems) = (None, None, Vec::new());
            }
            return;
        }
        for side in Side::BOTH {
            if let (Some(example), None) = (link.of_side(side, "example"), source_of(&link, side)) {
                self.problems = vec![words::no_such_example(example, EXAMPLES.iter().map(|it| it.id))];
                return;
            }
        }
        if names_files(&link, Side::A) && !names_files(&link, Side::B) && self.files.b.is_some() {
            self.stop_comparing();
        }
        self.awaited = Some(link);
        (self.time_allowed, self.moves) = (f64::INFINITY, self.moves + 1);
        self.apply_link();
        if self.job.is_none() || !self.is_open(Side::A) {
            self.ask_for_link(true);
        }
    }

    /// Whether a compilation from a source is what the waiting link names for one side.
    pub(super) fn is_awaited(&self, side: Side, source: &Source, compilation: &Compilation) -> bool {
        let Some(link) = &self.awaited else { return false };
        match (link.of_side(side, "id"), source_of(link, side), source) {
            (Some(wanted), ..) => wanted == id(compilation),
            // The user has fetched a file that the page could not.
            (_, Some(Source::Web(address)), Source::Local(..)) => {
                let name = file_name(address.split(['?', '#']).next().unwrap_or_default());
                compilation.file().split('/').any(|part| part == name)
            }
            (_, Some(linked), _) => linked == *source,
            (_, None, _) => side == Side::A || names_files(link, side),
        }
    }

    /// The module that the waiting link names for one side, if the link may be about this source.
    pub(super) fn awaited_module(&self, side: Side, source: &Source) -> Option<&str> {
        let link = self.awaited.as_ref()?;
        let may_be_meant = source_of(link, side)
            .is_none_or(|it| it == *source || matches!((it, source), (Source::Web(_), Source::Local(..))));
        if may_be_meant { link.of_side(side, "module") } else { None }
    }

    /// The message for a local file that is opened while a link waits for another.
    pub(super) fn wrong_file(
        &self,
        side: Side,
        source: &Source,
        compilation: &Compilation,
    ) -> Option<String> {
        let wanted = self.awaited.as_ref()?.of_side(side, "file")?;
        matches!(source, Source::Local(..)).then(|| words::not_the_linked_file(compilation.file(), wanted))
    }

    /// Whether what the waiting link names for one side is open there.
    pub(super) fn is_open(&self, side: Side) -> bool {
        let (Some(link), Some(session)) = (&self.awaited, &self.session) else { return false };
        if !session.sides().contains(&side) {
            return false;
        }
        let Some(files) = &self.files[side] else { return !names_files(link, side) };
        let wanted = link
            .of_side(side, "module")
            .and_then(|name| files.catalog.modules.iter().position(|it| it.is_called(name)));
        let is_module =
            link.of_side(side, "id").is_some() || wanted.is_none_or(|wanted| wanted == files.module);
        is_module && self.is_awaited(side, &files.sources[0], session.side(side))
    }

    /// Takes up the waiting link's view, as far as its files are open. Says whether its first side is.
    pub(super) fn apply_link(&mut self) -> bool {
        let (Some(link), Some(session)) = (&self.awaited, &self.session) else { return false };
        if !self.is_open(Side::A) {
            return false;
        }
        self.view = ViewState::read(session, link);
        if self.missing_side().is_some() {
            return true;
        }
        for &side in session.sides() {
            let (Some(name), None, Some(files)) =
                (link.of_side(side, "module"), link.of_side(side, "id"), &self.files[side])
            else {
                continue;
            };
            // A lone dump goes by its file's name in the catalog.
            match &files.catalog.modules[..] {
                modules
                    if name == session.side(side).name() || modules.iter().any(|it| it.is_called(name)) => {}
                [_] => self.problems.push(words::other_module(name, session.side(side).name())),
                _ => self.problems.push(words::no_such_module(name, &files.catalog)),
            }
        }
        (self.awaited, self.question) = (None, None);
        // A link that the user followed has its entry in the history already.
        self.effects.push(Effect::ShowAddress(Entry::Replace));
        true
    }

    /// The first side for which the waiting link lacks a file.
    fn missing_side(&self) -> Option<Side> {
        let link = self.awaited.as_ref()?;
        let is_served = |side| self.session.as_ref().is_some_and(|it| link.is_served_by(side, it.side(side)));
        let mut sides = Side::BOTH.into_iter().filter(|&side| side == Side::A || names_files(link, side));
        sides.find(|&side| !self.is_open(side) || !is_served(side))
    }

    /// Opens or asks for what the waiting link lacks. Unless it `may_open`, it only asks.
    pub(super) fn ask_for_link(&mut self, may_open: bool) {
        let (Some(link), Some(side)) = (self.awaited.clone(), self.missing_side()) else { return };
        let (source, is_rest) = (source_of(&link, side), self.is_open(side));
        if is_rest && source.is_some() {
            // These files are all that the link names, so its view goes as far as they do.
            self.awaited = None;
            return self.effects.push(Effect::ShowAddress(Entry::Replace));
        }
        let may_open = may_open && !is_rest;
        let at_hand =
            [side, side.other()].into_iter().filter_map(|side| self.files[side].as_ref()).find_map(|files| {
                let module = match link.of_side(side, "module") {
                    Some(name) => files.catalog.modules.iter().position(|module| module.is_called(name))?,
                    None if self.session.is_none() => files.module,
                    None => return None,
                };
                source
                    .as_ref()
                    .is_none_or(|it| *it == files.sources[0])
                    .then(|| OpenFiles { module, ..files.clone() })
            });
        match (at_hand, source) {
            (Some(files), _) if may_open => self.switch(side, files, Purpose::Guess),
            (_, Some(source)) if may_open && !self.may_reach_other_host(&source) => self.open(side, source),
            (_, Some(source)) => self.question = Some(Question::Download(side, source)),
            (_, None) if is_rest || names_files(&link, side) => {
                let first = if is_rest { None } else { link.of_side(side, "file") };
                let names = first.into_iter().chain(link.all(side, "with")).map(str::to_owned).collect();
                self.question = Some(Question::Files { side, names, is_rest });
            }
            (_, None) => {}
        }
    }

    /// Whether some browser might read a source's address as one on another host.
    fn may_reach_other_host(&self, source: &Source) -> bool {
        let Source::Web(address) = source else { return false };
        if address.contains(|it: char| it == '\\' || it.is_whitespace() && it != ' ' || it.is_control()) {
            return true;
        }
        let is_own = address.strip_prefix(&self.origin).is_some_and(|rest| rest.starts_with('/'));
        // The page refuses to download by any other scheme.
        let address = address.trim_start().to_ascii_lowercase();
        !is_own && ["//", "http:", "https:"].iter().any(|start| address.starts_with(start))
    }
}
