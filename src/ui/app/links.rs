//! Follows links: opens or asks for their files, and then restores their views.

use gloo::utils::document;
use yew::Context;

use super::{App, Command};
use crate::analysis::compare::Side;
use crate::document::Document;
use crate::export::page;
use crate::ui::address;
use crate::ui::files::{self, Origin, Shelf};
use crate::ui::notices::Request;
use crate::view::{Link, Session};

/// The keys that say what a side has open.
const FILE_KEYS: [&str; 4] = ["example", "url", "id", "module"];

fn names_files(link: &Link, side: Side) -> bool {
    FILE_KEYS.iter().any(|key| link.get(&Link::key(side, key)).is_some())
}

fn wanted_file(link: &Link, side: Side) -> String {
    link.get(&Link::key(side, "file")).unwrap_or("a file").to_owned()
}

impl App {
    /// Opens the session that is saved in the page itself, and says whether there is one.
    pub(super) fn open_saved(&mut self) -> bool {
        let Some(text) = document().get_element_by_id("saved").and_then(|element| element.text_content())
        else {
            return false;
        };
        let Some((session, link)) = page::decode(&text) else {
            self.problems
                .push("The dump that was saved in this page is damaged. Save the page again.".into());
            return false;
        };
        self.session = Some(session);
        self.view = Some(address::current()).filter(|link| *link != Link::default()).unwrap_or(link).into();
        true
    }

    /// The view to open a document with: the waiting link's, if that was made from this document.
    ///
    /// `None` if the document is not to be shown, since it was only a guess at the link's file.
    pub(super) fn awaited_view(
        &mut self,
        context: &Context<Self>,
        side: Side,
        shelf: &Shelf,
        document: &Document,
    ) -> Option<Link> {
        let link = self.awaited.take().unwrap_or_default();
        if link.get(&Link::key(side, "id")).is_none_or(|id| id == address::id(document)) {
            let has_second = side == Side::A && names_files(&link, Side::B);
            self.awaited = has_second.then(|| link.without(&FILE_KEYS));
            return Some(link);
        }
        let wanted = wanted_file(&link, side);
        if self.job.as_ref().is_some_and(|job| job.is_guess) {
            self.end_job(context);
            (self.request, self.awaited) = (Some(Request::File(side, wanted)), Some(link));
            return None;
        }
        if matches!(shelf.origin, Origin::Local(_)) {
            let file = &document.file;
            self.problems.push(format!(
                "{file} is not the file that the link was made from ({wanted}), so it opens at its start."
            ));
        }
        Some(Link::default())
    }

    pub(super) fn show(&mut self, session: Option<Session>, view: Link) {
        let mut identity = Link::default();
        for (session, &side) in
            session.iter().flat_map(|session| session.sides().iter().map(move |side| (session, side)))
        {
            if let Some(shelf) = &self.shelves[side as usize] {
                address::identify(&mut identity, side, shelf, &session.subject(side).document);
            }
        }
        (self.session, self.identity, self.view) = (session, identity.into(), view.into());
    }

    pub(super) fn stop_comparing(&mut self, view: Link) {
        self.shelves[1] = None;
        self.show(self.session.clone().map(|session| Session { second: None, ..session }), view);
    }

    /// Goes where a link says: opens or asks for each file that isn't open, and then takes up the view.
    pub(super) fn follow(&mut self, context: &Context<Self>, link: Link) {
        let differs = |side: Side, key: &str| {
            link.get(&Link::key(side, key))
                .is_some_and(|value| Some(value) != self.identity.get(&Link::key(side, key)))
        };
        let is_missing = |&side: &Side| FILE_KEYS.iter().any(|key| differs(side, key));
        let Some(side) = [Side::A, Side::B].into_iter().find(is_missing) else {
            self.request = None;
            if self.awaited.take().is_some() {
                // The user has left the link that the job is for.
                self.end_job(context);
            }
            let has_left_comparison = names_files(&link, Side::A) && !names_files(&link, Side::B);
            match self.session {
                Some(_) if has_left_comparison && self.shelves[1].is_some() => self.stop_comparing(link),
                Some(_) => self.view = link.into(),
                None => self.awaited = Some(link),
            }
            return;
        };
        let origin = Origin::of_link(&link, side);
        let on_shelf = self.shelves[0]
            .as_ref()
            .filter(|shelf| origin.as_ref().is_none_or(|origin| *origin == shelf.origin));
        let module = link.get(&Link::key(side, "module"));
        let on_shelf = on_shelf
            .and_then(|shelf| shelf.catalog.modules.iter().position(|it| Some(it.label.as_str()) == module));
        let file = wanted_file(&link, side);
        // Whatever is being opened is no longer wanted.
        self.job = None;
        self.awaited = Some(link);
        match (on_shelf, origin) {
            (Some(module), _) => {
                self.obey(context, Command::OpenModule(side, module));
                self.job.iter_mut().for_each(|job| job.is_guess = true);
            }
            (None, Some(Origin::Web(address))) if files::foreign_host(&address).is_some() => {
                self.request = Some(Request::Download(side, address));
            }
            (None, Some(origin)) => self.obey(context, Command::Open(side, origin)),
            (None, None) => self.request = Some(Request::File(side, file)),
        }
    }
}
