//! Follows links: opens or asks for their files, and then restores their views.

use gloo::utils::document;
use yew::Context;

use super::{App, Command};
use crate::analysis::compare::Side;
use crate::document::Document;
use crate::export::page;
use crate::ui::address;
use crate::ui::files::{self, Origin};
use crate::ui::notices::Request;
use crate::view::{Link, Session};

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

    /// The view of the link that has been waiting for this side, if the document is the one that it was made from.
    pub(super) fn awaited_view(&mut self, side: Side, document: &Document) -> Link {
        let link = self.awaited.take().unwrap_or_default();
        let is_local = self.shelves[side as usize]
            .as_ref()
            .is_some_and(|shelf| matches!(shelf.origin, Origin::Local(_)));
        if link.get(&Link::key(side, "id")).is_some_and(|id| id != address::id(document)) {
            if is_local {
                let wanted = link.get(&Link::key(side, "file")).unwrap_or("another file");
                self.problems.push(format!(
                    "{} is not the file that the link was made from ({wanted}), so it opens at its start.",
                    document.file
                ));
            }
            return Link::default();
        }
        self.awaited = Some(link.clone())
            .filter(|link| side == Side::A && link.get(&Link::key(Side::B, "step")).is_some());
        link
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

    /// Goes where a link says: opens or asks for each file that isn't open, and then takes up the view.
    pub(super) fn follow(&mut self, context: &Context<Self>, link: Link) {
        let differs = |side: Side, key: &str| {
            link.get(&Link::key(side, key))
                .is_some_and(|value| Some(value) != self.identity.get(&Link::key(side, key)))
        };
        let is_missing =
            |&side: &Side| ["example", "url", "id", "module"].iter().any(|key| differs(side, key));
        let Some(side) = [Side::A, Side::B].into_iter().find(is_missing) else {
            self.request = None;
            match self.session {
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
        let file = link.get(&Link::key(side, "file")).unwrap_or("a file").to_owned();
        self.awaited = Some(link);
        match (on_shelf, origin) {
            (Some(module), _) => self.obey(context, Command::OpenModule(side, module)),
            (None, Some(Origin::Web(address))) if files::foreign_host(&address).is_some() => {
                self.request = Some(Request::Download(side, address));
            }
            (None, Some(origin)) => self.obey(context, Command::Open(side, origin)),
            (None, None) => self.request = Some(Request::File(side, file)),
        }
    }
}
