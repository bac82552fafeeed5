//! The page without a browser: its state, its links and its pictures.

mod animation;
mod compare;
pub mod driver;
mod files;
mod links;
mod model;
mod pictures;
mod view;

use std::path::Path;

use fusionscope::view::{Action, Link, Move, Session, ViewState};

use self::driver::Driver;
use crate::support::drops::{self, Named};
use crate::support::in_repository;

/// What the page shows for these files.
fn session_of(files: &[Named]) -> Session {
    Driver::with(files).session().clone()
}

fn folder(path: &Path) -> Session {
    session_of(&drops::folder(path))
}

fn example(name: &str) -> Session {
    folder(&in_repository(&format!("static/examples/{name}")))
}

/// The view of a link, after some moves.
fn after(session: &Session, fragment: &str, moves: &[Move]) -> ViewState {
    let mut view = ViewState::read(session, &Link::parse(fragment));
    moves.iter().for_each(|&movement| view.apply(session, Action::Move(movement)));
    view
}

fn fragment(session: &Session, view: &ViewState) -> String {
    let mut link = Link::default();
    view.write(session, &mut link);
    link.to_string()
}
