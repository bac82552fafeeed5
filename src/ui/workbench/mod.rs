//! The screen for an open session. It owns the view, and plays the replay.

mod playback;

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use self::playback::Playback;
use super::address::Address;
use super::app::Command;
use super::chart::ChartPanel;
use super::files::Shelf;
use super::graph::{GraphPanel, Steering};
use super::header::Header;
use super::panels::Panels;
use super::share::ShareDialog;
use super::steps::StepList;
use super::transport::{SPEEDS, Transport};
use super::{browser, dialogs, keys};
use crate::analysis::compare::Side;
use crate::analysis::why::scopes::{By, Grouping};
use crate::picture::Theme;
use crate::picture::graph::{Look, Tints};
use crate::replay::Time;
use crate::view::{Action, Colouring, Link, Move, Session, ViewState};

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
    /// By side, the groups that `Colouring` last asked for.
    groupings: [Option<(Colouring, Rc<Grouping>)>; 2],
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
            groupings: [None, None],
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
            self.groupings = [None, None];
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
            Message::FocusSearch => drop(self.search.cast::<HtmlElement>().map(|input| input.focus())),
            Message::ToggleTheme => props.command.emit(Command::ToggleTheme),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { session, shelf, theme, command, .. } = context.props();
        let (view, send, act, side) = (self.view, &self.send, &self.act, self.view.active);
        let (subject, pane) = (session.subject(side), view.pane(side));
        let has_steps = !subject.timeline().log.steps.is_empty();
        let has_list = has_steps && session.second.is_none();
        let graph = |&side: &Side| {
            html! {
                <GraphPanel
                    subject={session.subject(side).clone()}
                    {side}
                    is_compared={session.second.is_some()}
                    pane={view.pane(side)}
                    look={self.look(context.props(), side)}
                    time_allowed={self.time_allowed}
                    steering={self.steering}
                    is_active={side == view.active}
                    act={act.clone()}
                />
            }
        };
        let close = send.reform(|()| Message::Show(None));
        html! {
            <>
                <div key={self.generation} class={classes!("workbench", self.is_wide.then_some("wide"))}>
                    <Header
                        session={session.clone()}
                        shelf={shelf.clone()}
                        {side}
                        computation={pane.computation}
                        search={self.search.clone()}
                        send={send.clone()}
                        act={act.clone()}
                        command={command.clone()}
                    />
                    <main>
                        if has_list {
                            <StepList
                                subject={subject.clone()}
                                step={self.read_view.0.pane(side).step}
                                boxed={self.boxed.clone()}
                                send={send.clone()}
                            />
                        }
                        <div
                            class="graphs"
                        >
                            { for session.sides().iter().map(graph) }
                        </div>
                        <div class="side">
                            if has_steps {
                                <ChartPanel
                                    session={session.clone()}
                                    {side}
                                    {pane}
                                    mode={view.chart}
                                    theme={*theme}
                                    is_boxed={self.boxed.is_some()}
                                    send={send.clone()}
                                />
                            }
                            if self.painted_generation == Some(self.generation) {
                                <Panels
                                    session={session.clone()}
                                    view={self.read_view.0}
                                    look={self.look(context.props(), side)}
                                    send={send.clone()}
                                    act={act.clone()}
                                />
                            }
                        </div>
                    </main>
                    <Transport
                        subject={subject.clone()}
                        {side}
                        is_compared={session.second.is_some()}
                        step={pane.step}
                        is_playing={self.playback.is_some()}
                        speed={self.speed}
                        send={send.clone()}
                        act={act.clone()}
                    />
                    { match self.overlay {
                    Some(Overlay::Help) => dialogs::help(close),
                    Some(Overlay::Share) => html! {
                        <ShareDialog session={session.clone()} {view} look={self.look(context.props(), side)}
                            command={command.clone()} onclose={close} />
                    },
                    None => Html::default(),
                } }
                </div>
            </>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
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
        if matches!(action, Action::Move(_, movement) if !matches!(movement, Move::Select(_) | Move::SetExtent(_)))
        {
            self.playback = None;
        }
        self.view.apply(&props.session, action);
        self.view_changed(props, time_allowed, false);
    }

    /// Brings up to date all that follows from the view.
    fn view_changed(&mut self, props: &Props, time_allowed: f64, continues: bool) {
        self.time_allowed =
            if browser::prefers("(prefers-reduced-motion: reduce)") { 0.0 } else { time_allowed };
        let now = browser::now();
        if self.playback.is_none() || !continues || now - self.read_view.1 >= PANEL_INTERVAL_MS {
            self.read_view = (self.view, now);
        }
        let colouring = self.view.colouring;
        let by = match colouring {
            Colouring::Scope => Some(By::Scope),
            Colouring::SourceLine => Some(By::SourceLine),
            Colouring::Family | Colouring::Change => None,
        };
        let grouping = &mut self.groupings[self.view.active as usize];
        if let Some(by) = by.filter(|_| grouping.as_ref().is_none_or(|(known, _)| *known != colouring)) {
            *grouping = Some((
                colouring,
                Grouping::new(props.session.subject(self.view.active).timeline(), by).into(),
            ));
        }
        let mut link = Link::clone(&props.identity);
        self.view.write(&props.session, &mut link);
        self.address.show(&link, continues);
    }

    fn look(&self, props: &Props, side: Side) -> Look {
        let tints = match (self.view.colouring, &self.groupings[side as usize], &props.session.second) {
            (Colouring::Change, _, Some((_, comparison))) => Tints::Change(comparison.clone(), side),
            (colouring, Some((known, grouping)), _) if colouring == *known && side == self.view.active => {
                Tints::Groups(grouping.clone(), self.view.group)
            }
            _ => Tints::Family,
        };
        Look { theme: props.theme, tints }
    }
}
