//! The clock of play.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use yew::Callback;

use super::browser;

/// After a longer gap, such as a hidden tab, play goes on and doesn't catch up.
const LONGEST_GAP_MS: f64 = 100.0;

/// Says in each animation frame how many rounds are due, until it is dropped.
pub struct Playback(Rc<Clock>);

struct Clock {
    /// How long a round takes and when the next is due, in milliseconds.
    period: Cell<f64>,
    due: Cell<f64>,
    frame: RefCell<Option<AnimationFrame>>,
    play: Callback<i32>,
}

impl Playback {
    pub fn start(period: f64, play: Callback<i32>) -> Self {
        let clock =
            Rc::new(Clock { period: period.into(), due: browser::now().into(), frame: None.into(), play });
        wait(&clock);
        Self(clock)
    }

    pub fn set_period(&self, period: f64) {
        self.0.period.set(period);
        self.0.due.update(|due| due.min(browser::now() + period));
    }
}

fn wait(clock: &Rc<Clock>) {
    let weak = Rc::downgrade(clock);
    let tick = move |_| {
        let Some(clock) = weak.upgrade() else { return };
        wait(&clock);
        let (now, period) = (browser::now(), clock.period.get());
        if now >= clock.due.get() {
            let due = clock.due.get().max(now - LONGEST_GAP_MS);
            let rounds = ((now - due) / period).floor() + 1.0;
            clock.due.set(due + rounds * period);
            clock.play.emit(rounds as i32);
        }
    };
    clock.frame.replace(Some(request_animation_frame(tick)));
}
