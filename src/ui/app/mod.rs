//! The root component: what is open, what is being opened, and what went wrong.

mod events;
mod jobs;
mod links;

use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{document_element, window};
use yew::prelude::*;

use self::jobs::Running;
use super::dialogs::CompareDialog;
use super::files::{self, Event as JobEvent, Files, Origin, Shelf};
use super::notices::{Notices, Request};
use super::start::Start;
use super::workbench::Workbench;
use super::worker::{Starting, Worker};
use super::{address, browser, focus};
use crate::analysis::compare::Side;
use crate::picture::Theme;
use crate::view::{Link, Session};

const NO_FILES: &str = "There are no files in what was dropped. A page that is itself a file may not look into a \
                        dropped folder: use “Choose a folder”, or drop the folder's files or an archive.";
const THEME_KEY: &str = "fusionscope-theme";

/// What components ask of the app.
#[derive(Clone, PartialEq)]
pub enum Command {
    Open(Side, Origin),
    /// Another module of the files that are open as the first side.
    OpenModule(Side, usize),
    /// Shows the picker for files, or for a folder.
    Pick(Side, bool),
    AskCompare(bool),
    StopComparing,
    Cancel,
    Dismiss,
    Complain(String),
    ToggleTheme,
}

pub enum Message {
    Command(Command),
    /// It is time to have a worker ready.
    Prepare,
    Job(JobEvent),
    Files(Files),
    Dragging(bool),
    Navigated,
}

pub struct App {
    /// Started ahead of time, so that a drop doesn't wait for it.
    spare: Option<Starting>,
    job: Option<Running>,
    session: Option<Session>,
    /// Where each side came from; none for a saved page.
    shelves: [Option<Shelf>; 2],
    /// The keys of a link that say what is open.
    identity: Rc<Link>,
    /// The view to take up. The workbench does so whenever this is a new value.
    view: Rc<Link>,
    /// A link whose files are not all open yet.
    awaited: Option<Link>,
    request: Option<Request>,
    problems: Vec<String>,
    /// What is amiss with the documents that are open.
    notices: Vec<String>,
    is_asking_compare: bool,
    is_dragging: bool,
    theme: &'static Theme,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let stored =
            window().local_storage().ok().flatten().and_then(|storage| storage.get_item(THEME_KEY).ok()?);
        let is_dark =
            stored.map_or_else(|| browser::prefers("(prefers-color-scheme: dark)"), |name| name == "dark");
        let mut app = Self {
            spare: None,
            job: None,
            session: None,
            shelves: [None, None],
            identity: Rc::default(),
            view: Rc::default(),
            awaited: None,
            request: None,
            problems: Vec::new(),
            notices: Vec::new(),
            is_asking_compare: false,
            is_dragging: false,
            theme: &Theme::LIGHT,
            _listeners: events::listen(context),
        };
        app.set_theme(is_dark);
        if !app.open_saved() {
            app.follow(context, address::current());
        }
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Prepare => {
                if self.job.is_none() {
                    self.spare.get_or_insert_with(Worker::start);
                }
                return false;
            }
            Message::Dragging(is_dragging) => {
                return std::mem::replace(&mut self.is_dragging, is_dragging) != is_dragging;
            }
            Message::Command(command) => self.obey(context, command),
            Message::Job(event) => self.take(context, event),
            Message::Files(files) => {
                let wants_second =
                    self.is_asking_compare || matches!(self.request, Some(Request::File(Side::B, _)));
                let side = if wants_second { Side::B } else { Side::A };
                self.obey(context, Command::Open(side, Origin::Local(files)));
            }
            Message::Navigated => self.follow(context, address::current()),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let command = context.link().callback(Message::Command);
        let onchange = context
            .link()
            .callback(|event: Event| Message::Files(files::chosen(&event.target_unchecked_into())));
        let status = self.job.as_ref().and_then(|job| job.status.clone());
        html! {
            <>
                <input type="file" multiple=true hidden=true {onchange} />
                if let Some(session) = &self.session {
                    <Workbench
                        session={session.clone()}
                        shelf={self.shelves[0].clone()}
                        identity={self.identity.clone()}
                        link={self.view.clone()}
                        theme={self.theme}
                        command={command.clone()}
                    />
                } else {
                    <Start command={command.clone()} />
                }
                if self.is_asking_compare {
                    <CompareDialog shelf={self.shelves[0].clone()} command={command.clone()} />
                }
                <Notices
                    {status}
                    request={self.request.clone()}
                    problems={[&self.problems[..], &self.notices].concat()}
                    {command}
                />
                if self.is_dragging && !self.is_asking_compare {
                    <div class="drop-target">{ "Drop to open" }</div>
                }
            </>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        focus::restore();
    }
}

impl App {
    fn set_theme(&mut self, is_dark: bool) {
        self.theme = if is_dark { &Theme::DARK } else { &Theme::LIGHT };
        let _ = document_element().set_attribute("style", &self.theme.css());
    }

    fn obey(&mut self, context: &Context<Self>, command: Command) {
        let needs_companions = matches!(
            command,
            Command::Open(_, Origin::Local(_)) | Command::Open(Side::B, _) | Command::OpenModule(Side::B, _)
        );
        if let Some(job) = self.job.as_mut().filter(|job| job.has_opened && needs_companions) {
            (job.next, self.is_asking_compare) = (Some(command), false);
            return;
        }
        match command {
            Command::Open(_, Origin::Local(files)) if files.is_empty() => {
                self.problems = vec![NO_FILES.into()];
            }
            Command::Open(side, origin) => {
                self.awaited
                    .take_if(|link| Origin::of_link(link, side).is_some_and(|linked| linked != origin));
                let module = self
                    .awaited
                    .as_ref()
                    .and_then(|link| link.get(&Link::key(side, "module")))
                    .map(str::to_owned);
                self.start(context, side, origin, None, module);
            }
            Command::OpenModule(side, module) => {
                let Some(shelf) = self.shelves[0].clone() else { return };
                let label = shelf.catalog.modules[module].label.clone();
                self.start(context, side, shelf.origin.clone(), Some(shelf), Some(label));
            }
            Command::Pick(side, is_folder) => {
                let open = move |files| Message::Command(Command::Open(side, Origin::Local(files)));
                files::pick(is_folder, context.link().callback(open));
            }
            Command::AskCompare(is_asking) => self.is_asking_compare = is_asking,
            Command::StopComparing => {
                address::keep_in_history();
                self.stop_comparing(address::current());
            }
            Command::Cancel => {
                self.end_job(context);
                self.awaited = None;
            }
            Command::Dismiss => {
                self.problems.clear();
                self.notices.clear();
                (self.request, self.awaited) = (None, None);
            }
            Command::Complain(problem) => self.problems = vec![problem],
            Command::ToggleTheme => {
                self.set_theme(self.theme != &Theme::DARK);
                let _ = window()
                    .local_storage()
                    .ok()
                    .flatten()
                    .map(|storage| storage.set_item(THEME_KEY, self.theme.name));
            }
        }
    }
}
