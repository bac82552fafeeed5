//! The component for an open session. It owns the view, and changes it as the user asks.

mod colours;
mod playback;
mod screen;

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use self::colours::Colours;
use self::playback::Playback;
use super::address::Address;
use super::app::Command;
use super::files::Shelf;
use super::graph::Steering;
use super::transport::SPEEDS;
use super::{browser, focus, keys};
use crate::picture::Theme;
use crate::replay::Time;
use crate::view::{Action, Link, Move, Session, ViewState};

/// During play, text to be read changes no more often than this.
const PANEL_INTERVAL_MS: f64 = 200.0;
/// How long a key that is held down lets each movement take.
const HURRIED_MS: f64 = 160.0;

#[derive(Properties)]
pub struct Props {
    pub session: Session,
    pub shelf: Option<Shelf>,
    pub identity: Rc<Link>,
    pub link: Rc<Link>,
    pub theme: &'static Theme,
    pub command: Callback<Command>,
}

impl PartialEq for Props {
    /// A new link is to be followed even if it reads the same as the last.
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.link, &other.link) && (&self.session, self.theme) == (&other.session, other.theme)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    Help,
    Share,
}

#[derive(Clone)]
pub enum Message {
    Act(Action),
    /// A seek that is part of a drag, and so is not animated.
    Scrub(Time),
    Key(KeyboardEvent),
    TogglePlay,
    Tick,
    SetSpeed(usize),
    ChangeSpeed(isize),
    Steer(Steering),
    /// The updates in a box on the chart.
    Boxed(Option<Rc<[Time]>>),
    Show(Option<Overlay>),
    ToggleWide,
    FocusSearch,
    ToggleTheme,
    /// The first picture of the session with this number is on screen.
    Painted(u32),
}

pub struct Workbench {
    view: ViewState,
    /// The view as list and panels have it, which lags during fast play, and when it was last brought up to date.
    read_view: (ViewState, f64),
    playback: Option<Playback>,
    speed: usize,
    /// The time that the graph may take over the latest change.
    time_allowed: f64,
    /// The latest order to the camera, with its number, so that a repeat is a change too.
    steering: (u32, Steering),
    boxed: Option<Rc<[Time]>>,
    colours: Colours,
    overlay: Option<Overlay>,
    is_wide: bool,
    /// Counts the sessions, so that a new one gets new components and a joined one keeps them.
    generation: u32,
    rendered_generation: Option<u32>,
    /// The panels wait for this, so that graph and chart don't wait for them.
    painted_generation: Option<u32>,
    address: Address,
    search: NodeRef,
    send: Callback<Message>,
    act: Callback<Action>,
    _keys: EventListener,
}

impl Component for Workbench {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let send = context.link().callback(|message| message);
        let forward = send.clone();
        let options = EventListenerOptions::enable_prevent_default();
        let keys =
            EventListener::new_with_options(&gloo::utils::document(), "keydown", options, move |event| {
                event
                    .dyn_ref::<KeyboardEvent>()
                    .into_iter()
                    .for_each(|key| forward.emit(Message::Key(key.clone())));
            });
        let view = ViewState::read(&context.props().session, &context.props().link);
        let mut workbench = Self {
            view,
            read_view: (view, 0.0),
            playback: None,
            speed: 1,
            time_allowed: 0.0,
            steering: (0, Steering::Fit),
            boxed: None,
            colours: Colours::default(),
            overlay: None,
            is_wide: false,
            generation: 0,
            rendered_generation: None,
            painted_generation: None,
            address: Address::default(),
            search: NodeRef::default(),
            act: send.reform(Message::Act),
            send,
            _keys: keys,
        };
        workbench.view_changed(context.props(), 0.0, true);
        workbench
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let props = context.props();
        let (is_new_link, is_new_session) =
            (!Rc::ptr_eq(&props.link, &old.link), props.session != old.session);
        let has_new_graph = props.session.first.timeline().stage != old.session.first.timeline().stage;
        if is_new_session {
            self.colours = Colours::default();
        }
        if is_new_session && (is_new_link || has_new_graph) {
            (self.generation, self.boxed, self.overlay) = (self.generation + 1, None, None);
        }
        if is_new_link || has_new_graph {
            (self.view, self.playback) = (ViewState::read(&props.session, &props.link), None);
            self.address.forget();
            self.address.end_burst();
        }
        // A link that the user followed already has its entry in the history.
        self.view_changed(props, f64::INFINITY, !is_new_session || *props.link != Link::default());
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        match message {
            Message::Act(action) => self.act(props, action, f64::INFINITY),
            Message::Scrub(step) => self.act(props, Action::Move(self.view.active, Move::Seek(step)), 0.0),
            Message::Key(event) => {
                let Some(meaning) =
                    keys::meaning(&event, props.session.subject(self.view.active), &self.view)
                else {
                    return false;
                };
                event.prevent_default();
                match meaning {
                    Message::Act(action) if event.repeat() => self.act(props, action, HURRIED_MS),
                    other => return Component::update(self, context, other),
                }
            }
            Message::TogglePlay => self.toggle_play(props),
            Message::Tick => return self.tick(props),
            Message::SetSpeed(speed) => self.speed = speed,
            Message::ChangeSpeed(by) => {
                self.speed = self.speed.saturating_add_signed(by).min(SPEEDS.len() - 1)
            }
            Message::Steer(steering) => self.steering = (self.steering.0 + 1, steering),
            Message::Boxed(steps) => self.boxed = steps,
            Message::Show(overlay) => self.overlay = overlay,
            Message::Painted(generation) => {
                browser::mark("fusionscope:opened");
                gloo::utils::document().set_title(&format!("{} · fusionscope", props.session.first.title()));
                self.painted_generation = Some(generation);
            }
            Message::ToggleWide => self.is_wide = !self.is_wide,
            Message::FocusSearch => {
                if let Some(input) = self.search.cast::<HtmlInputElement>() {
                    let _ = input.focus();
                    input.select();
                }
            }
            Message::ToggleTheme => props.command.emit(Command::ToggleTheme),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.screen(context.props())
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        focus::restore();
        if self.rendered_generation.replace(self.generation) != Some(self.generation) {
            let (send, generation) = (self.send.clone(), self.generation);
            browser::after_paint(move || send.emit(Message::Painted(generation)));
        }
    }
}

impl Workbench {
    fn act(&mut self, props: &Props, action: Action, time_allowed: f64) {
        let is_stepping = matches!(action, Action::Move(_, Move::ByRounds(_) | Move::BySteps(_)))
            || time_allowed.is_finite();
        if !is_stepping {
            self.address.end_burst();
        }
        // The user takes over, unless all they do is look at something else.
        if let Action::Move(_, movement) = action
            && !matches!(movement, Move::Select(_) | Move::SetExtent(_))
        {
            self.playback = None;
        }
        self.view.apply(&props.session, action);
        self.view_changed(props, time_allowed, false);
    }

    /// Brings up to date all that follows from the view.
    fn view_changed(&mut self, props: &Props, time_allowed: f64, continues: bool) {
        self.time_allowed = time_allowed.min(browser::motion_allowed());
        let now = browser::now();
        if self.playback.is_none() || !continues || now - self.read_view.1 >= PANEL_INTERVAL_MS {
            self.read_view = (self.view, now);
        }
        self.colours.prepare(&props.session, &self.view);
        let mut link = Link::clone(&props.identity);
        self.view.write(&props.session, &mut link);
        self.address.show(&link, continues);
    }
}
