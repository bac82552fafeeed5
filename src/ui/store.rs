//! Holds the state, carries out its effects, and tells components when it has changed.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo::utils::{document, document_element, window};
use yew::prelude::*;

use super::address::Address;
use super::browser;
use super::choose::Listing;
use super::jobs::Jobs;
use super::playback::Playback;
use crate::picture::Theme;
use crate::view::{Effect, Entry, Event, Source, State};

const THEME_KEY: &str = "fusionscope-theme";
/// During play, text that is to be read changes no more often than this.
const READING_INTERVAL_MS: f64 = 200.0;

#[derive(Clone)]
pub struct Store(Rc<Inner>);

struct Inner {
    state: RefCell<Rc<State>>,
    /// The state as lists and panels show it, which lags during fast play, and when it was brought up to date.
    reading: RefCell<Rc<State>>,
    read_at: Cell<f64>,
    listeners: RefCell<Vec<Weak<dyn Fn()>>>,
    jobs: RefCell<Jobs>,
    address: RefCell<Address>,
    playback: RefCell<Option<Playback>>,
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Calls back after each change, until it is dropped.
pub type Subscription = Rc<dyn Fn()>;

pub fn is_dark_preferred() -> bool {
    let stored =
        window().local_storage().ok().flatten().and_then(|storage| storage.get_item(THEME_KEY).ok()?);
    stored.map_or_else(|| browser::prefers("(prefers-color-scheme: dark)"), |name| name == Theme::DARK.name)
}

pub fn theme(state: &State) -> &'static Theme {
    if state.is_dark { &Theme::DARK } else { &Theme::LIGHT }
}

impl Store {
    pub fn new(state: State) -> Self {
        let _ = document_element().set_attribute("style", &theme(&state).css());
        let state = Rc::new(state);
        Self(Rc::new(Inner {
            reading: state.clone().into(),
            state: state.into(),
            read_at: Cell::default(),
            listeners: RefCell::default(),
            jobs: RefCell::default(),
            address: RefCell::default(),
            playback: RefCell::default(),
        }))
    }

    pub fn of<C: Component>(context: &Context<C>) -> Self {
        context.link().context(Callback::noop()).expect("the app provides the store").0
    }

    pub fn state(&self) -> Rc<State> {
        self.0.state.borrow().clone()
    }

    pub fn reading(&self) -> Rc<State> {
        self.0.reading.borrow().clone()
    }

    pub fn subscribe(&self, changed: impl Fn() + 'static) -> Subscription {
        let subscription: Subscription = Rc::new(changed);
        self.0.listeners.borrow_mut().push(Rc::downgrade(&subscription));
        subscription
    }

    /// A handler that sends one fixed event.
    pub fn on<T>(&self, event: impl Into<Event>) -> Callback<T> {
        let event = event.into();
        self.callback(move |_| event.clone())
    }

    pub fn callback<T, E: Into<Event>>(&self, event: impl Fn(T) -> E + 'static) -> Callback<T> {
        let store = self.clone();
        Callback::from(move |input| store.send(event(input)))
    }

    /// Keeps files from the user's machine, which may still be being listed, and gives their source.
    pub fn add_files(&self, listing: Listing) -> Source {
        self.0.jobs.borrow_mut().add(listing)
    }

    /// Has a worker ready for the next job.
    pub fn prepare(&self) {
        self.0.jobs.borrow_mut().prepare();
    }

    /// Puts the view in the address bar.
    pub fn show_address(&self, entry: Entry) {
        self.0.address.borrow_mut().show(&self.state().link(), entry);
    }

    pub fn send(&self, event: impl Into<Event>) {
        let (event, was_dark) = (event.into(), self.state().is_dark);
        let is_play = matches!(event, Event::Play(_));
        if let Event::Navigate(_) = event {
            self.0.address.borrow_mut().forget();
        }
        let effects = Rc::make_mut(&mut self.0.state.borrow_mut()).update(event);
        let state = self.state();
        for effect in effects {
            self.carry_out(effect);
        }
        self.0.jobs.borrow_mut().keep_only(&state.sources_in_use());
        self.follow_play(&state);
        if state.is_dark != was_dark {
            let _ = document_element().set_attribute("style", &theme(&state).css());
            if let Ok(Some(storage)) = window().local_storage() {
                let _ = storage.set_item(THEME_KEY, theme(&state).name);
            }
        }
        if state.session.is_none() {
            document().set_title("fusionscope");
        }
        if !(is_play && state.is_playing) || browser::now() - self.0.read_at.get() >= READING_INTERVAL_MS {
            self.0.reading.replace(state);
            self.0.read_at.set(browser::now());
        }
        self.0.listeners.borrow_mut().retain(|listener| listener.strong_count() > 0);
        let listeners: Vec<_> = self.0.listeners.borrow().iter().filter_map(Weak::upgrade).collect();
        for changed in listeners {
            changed();
        }
    }

    fn carry_out(&self, effect: Effect) {
        match effect {
            Effect::Run(sources, task) => {
                let reply = self.callback(|reply| Event::Reply(Rc::new(reply)));
                self.0.jobs.borrow_mut().run(&sources, task, reply);
            }
            Effect::Stop => {
                self.0.jobs.borrow_mut().stop();
                let store = self.clone();
                // Starting the next worker can wait until the picture is on screen.
                gloo::timers::callback::Timeout::new(300, move || store.prepare()).forget();
            }
            Effect::ShowAddress(entry) => self.show_address(entry),
        }
    }

    fn follow_play(&self, state: &State) {
        let mut playback = self.0.playback.borrow_mut();
        match &*playback {
            _ if !state.is_playing => *playback = None,
            Some(playback) => playback.set_period(state.round_ms()),
            None => *playback = Some(Playback::start(state.round_ms(), self.callback(Event::Play))),
        }
    }
}

/// The store and its state. The component renders again whenever `key` gives something new.
#[hook]
pub fn use_store<K: PartialEq + 'static>(key: fn(&State) -> K) -> (Store, Rc<State>) {
    use_snapshot(Store::state, key)
}

/// The same for text that is to be read, which lags during fast play.
#[hook]
pub fn use_reading<K: PartialEq + 'static>(key: fn(&State) -> K) -> (Store, Rc<State>) {
    use_snapshot(Store::reading, key)
}

#[hook]
fn use_snapshot<K: PartialEq + 'static>(
    snapshot: fn(&Store) -> Rc<State>,
    key: fn(&State) -> K,
) -> (Store, Rc<State>) {
    let (store, render) = (use_context::<Store>().expect("the app provides the store"), use_force_update());
    use_memo((), |()| {
        let (watched, last) = (store.clone(), RefCell::new(key(&snapshot(&store))));
        store.subscribe(move || {
            let new = key(&snapshot(&watched));
            if *last.borrow() != new {
                last.replace(new);
                render.force_update();
            }
        })
    });
    let state = snapshot(&store);
    (store, state)
}
