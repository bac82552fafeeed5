//! The page's state, as a reducer: an [`Event`] changes the [`State`], and gives [`Effect`]s for the page to carry out.

mod files;
mod links;

use std::rc::Rc;

pub use self::files::{Job, OpenFiles, Source};
pub use self::links::Question;
use super::{Action, Link, Move, Session, ViewState};
use crate::compilation::{Compilation, Focused, Reply, Task};
use crate::lineage::{Both, Side};
use crate::replay::{Replay, Time};

/// How many rounds play takes in the time of one at normal speed.
pub const SPEEDS: [f64; 8] = [0.5, 1.0, 2.0, 4.0, 8.0, 32.0, 128.0, 1024.0];
/// How long a round takes at normal speed, in milliseconds.
const ROUND_MS: f64 = 1300.0;
/// How long each movement may take while a key is held down.
const REPEATED_MS: f64 = 160.0;

#[derive(Clone, Default)]
pub struct State {
    pub session: Option<Session>,
    pub view: ViewState,
    /// Where each side came from. A saved page has no files.
    pub files: Both<Option<OpenFiles>>,
    pub job: Option<Job>,
    /// What went wrong with the last thing that the user tried.
    pub problems: Vec<String>,
    /// Files that were not opened, since that would have closed what is open. The user can open them anyway.
    pub offer: Option<Source>,
    pub question: Option<Question>,
    pub dialog: Option<Dialog>,
    pub is_playing: bool,
    /// An index into [`SPEEDS`].
    pub speed: usize,
    pub is_dark: bool,
    pub is_wide: bool,
    /// Counts the times that a module or a comparison was opened.
    pub openings: u32,
    /// Counts the times that the user asked for something to be brought into view, even if it is where it was.
    pub moves: u32,
    /// How long the picture may take over the latest change, in milliseconds.
    pub time_allowed: f64,
    /// A link that waits for its files. It does so until they come, or until the user goes to another address.
    awaited: Option<Link>,
    /// The origin of the page's own address. A link opens a file from there without asking.
    origin: String,
    effects: Vec<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Help,
    Share,
    Compare,
    Open,
}

#[derive(Clone)]
pub enum Event {
    Act(Action),
    /// An action that a key repeats while it is held down.
    Repeat(Action),
    /// A seek that is part of a drag, and so is not animated.
    Scrub(u32),
    TogglePlay,
    /// It is time to play this many rounds.
    Play(i32),
    SetSpeed(usize),
    /// The user has dropped or picked files. They are for the side that a dialog or a link is asking about.
    Drop(Source),
    /// Opens files as one side, whatever is open.
    Open(Side, Source),
    /// Opens another module of one side's files. The second side can take one of the first side's too.
    OpenModule {
        side: Side,
        files_of: Side,
        module: usize,
    },
    Reply(Rc<Reply>),
    Cancel,
    StopComparing,
    /// The address has changed, or the page has loaded.
    Navigate(Link),
    Complain(String),
    Dismiss,
    ShowDialog(Option<Dialog>),
    ToggleTheme,
    ToggleWide,
}

impl From<Action> for Event {
    fn from(action: Action) -> Self {
        Self::Act(action)
    }
}

impl From<Move> for Event {
    fn from(movement: Move) -> Self {
        Self::Act(Action::Move(movement))
    }
}

#[derive(Clone)]
pub enum Effect {
    /// Has the worker do a task on the files of these sources, and send each of its replies as an event.
    Run(Vec<Source>, Task),
    /// Ends the worker. None of its replies may come after this.
    Stop,
    /// Puts [`State::link`] in the address bar.
    ShowAddress(Entry),
}

/// What a new address does to the browser's history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    New,
    /// It is a new entry, unless it follows closely on another such change, as when a key is held down.
    Stepping,
    Replace,
}

impl State {
    /// `origin` is that of the page's own address, such as `https://example.org`.
    pub fn new(origin: &str, is_dark: bool) -> Self {
        Self { origin: origin.to_owned(), is_dark, speed: 1, ..Self::default() }
    }

    /// Shows the session that is saved in the page itself.
    pub fn show_saved(&mut self, session: Session, link: &Link) {
        self.view = ViewState::read(&session, link);
        (self.session, self.openings) = (Some(session), 1);
    }

    /// The compilation of the active side.
    pub fn active(&self) -> Option<&Compilation> {
        Some(self.session.as_ref()?.side(self.view.active))
    }

    /// The active side's replay, if it has steps.
    pub fn replay(&self) -> Option<&Replay> {
        self.active()?.replay().filter(|replay| replay.end() > 0)
    }

    /// What compares the two modules of a pasted text, if they are not being compared yet.
    pub fn pair_to_compare(&self) -> Option<Event> {
        let files =
            self.files.a.as_ref().filter(|files| files.catalog.is_pair() && self.files.b.is_none())?;
        Some(Event::OpenModule { side: Side::B, files_of: Side::A, module: 1 - files.module })
    }

    /// What the active side's rounds are limited to.
    pub fn focused(&self) -> Option<Rc<Focused>> {
        Some(self.active()?.focused(self.view.active_pane().focus?))
    }

    /// The active side's step, with each later stage counted as one more.
    pub fn position(&self) -> Time {
        self.active().map_or(0, |compilation| compilation.position(self.view.active_pane().cursor))
    }

    pub fn round_ms(&self) -> f64 {
        ROUND_MS / SPEEDS[self.speed]
    }

    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        match event {
            Event::Act(action) => self.act(action, f64::INFINITY),
            Event::Repeat(action) => self.act(action, REPEATED_MS),
            Event::Scrub(step) => self.act(Action::Move(Move::Seek(step)), 0.0),
            Event::TogglePlay => self.toggle_play(),
            Event::Play(rounds) if self.is_playing => {
                self.apply(Action::Move(Move::ByBeats(rounds)), 0.85 * self.round_ms(), Entry::Replace);
                self.is_playing = !self.is_at_end();
            }
            Event::Play(_) => {}
            Event::SetSpeed(speed) => self.speed = speed.min(SPEEDS.len() - 1),
            Event::Drop(source) => self.take_drop(source),
            Event::Open(side, source) => self.open(side, source),
            Event::OpenModule { side, files_of, module } => self.open_module(side, files_of, module),
            Event::Reply(reply) => self.take_reply(Rc::unwrap_or_clone(reply)),
            Event::Cancel => {
                self.stop_job();
                self.ask_for_link(false);
            }
            Event::StopComparing => {
                self.stop_comparing();
                self.effects.push(Effect::ShowAddress(Entry::New));
            }
            Event::Navigate(link) => self.navigate(link),
            Event::Complain(problem) => (self.problems, self.dialog) = (vec![problem], None),
            Event::Dismiss => (self.problems, self.offer, self.question) = (Vec::new(), None, None),
            Event::ShowDialog(dialog) => self.dialog = dialog,
            Event::ToggleTheme => self.is_dark = !self.is_dark,
            Event::ToggleWide => self.is_wide = !self.is_wide,
        }
        std::mem::take(&mut self.effects)
    }

    fn act(&mut self, action: Action, time_allowed: f64) {
        let movement = match action {
            Action::Move(movement) | Action::MoveSide(_, movement) => Some(movement),
            _ => None,
        };
        // The user takes over from play, unless all they do is look at something else.
        self.is_playing &=
            matches!(movement, None | Some(Move::Select(_) | Move::SetExtent(_) | Move::ToRound));
        let is_stepping = matches!(movement, Some(Move::ByRounds(_) | Move::BySteps(_)))
            || matches!(action, Action::FilterSteps(_))
            || time_allowed.is_finite();
        self.moves += u32::from(matches!(
            movement,
            Some(Move::Seek(_) | Move::Reveal(..) | Move::Find(..) | Move::ToRound)
        ));
        self.apply(action, time_allowed, if is_stepping { Entry::Stepping } else { Entry::New });
        self.is_playing |= matches!(movement, Some(Move::Watch(_))) && !self.is_at_end();
    }

    fn apply(&mut self, action: Action, time_allowed: f64, entry: Entry) {
        if let Some(session) = &self.session {
            self.view.apply(session, action);
            self.time_allowed = time_allowed;
            self.effects.push(Effect::ShowAddress(entry));
        }
    }

    fn is_at_end(&self) -> bool {
        self.active().is_none_or(|compilation| self.view.active_pane().is_at_end(compilation))
    }

    fn toggle_play(&mut self) {
        if !self.is_playing && self.is_at_end() {
            self.apply(Action::Move(Move::Seek(0)), 0.0, Entry::New);
        }
        self.is_playing = !self.is_playing && !self.is_at_end();
    }

    /// Closes the second side. The first keeps its view.
    fn stop_comparing(&mut self) {
        if self.job.as_ref().is_some_and(|job| job.side == Side::B) {
            self.stop_job();
        }
        if let Some(session) = &mut self.session
            && session.second.take().is_some()
        {
            self.view = self.view.carried(session, session);
            (self.files.b, self.is_playing) = (None, false);
            self.openings += 1;
        }
    }
}
