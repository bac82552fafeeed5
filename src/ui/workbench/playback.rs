//! Plays the replay round by round.

use gloo::render::{AnimationFrame, request_animation_frame};

use super::{Message, Props, Workbench};
use crate::ui::browser;
use crate::ui::transport::SPEEDS;
use crate::view::{Action, Move};

/// How long a round takes at 1×, in milliseconds.
const ROUND_MS: f64 = 1300.0;

pub struct Playback {
    /// When the next round is due.
    due: f64,
    _frame: AnimationFrame,
}

impl Workbench {
    fn is_at_end(&self, props: &Props) -> bool {
        self.view.pane(self.view.active).step == props.session.subject(self.view.active).timeline().end()
    }

    pub(super) fn toggle_play(&mut self, props: &Props) {
        if self.playback.take().is_some() {
            return self.view_changed(props, self.time_allowed, true);
        }
        let restarts = self.is_at_end(props);
        if restarts {
            self.view.apply(&props.session, Action::Move(self.view.active, Move::Seek(0)));
        }
        self.view_changed(props, 0.0, false);
        self.wait_until(browser::now() + if restarts { ROUND_MS / 2.0 } else { 0.0 });
    }

    fn wait_until(&mut self, due: f64) {
        let send = self.send.clone();
        self.playback =
            Some(Playback { due, _frame: request_animation_frame(move |_| send.emit(Message::Tick)) });
    }

    /// Plays the rounds that are due, and says whether there were any.
    pub(super) fn tick(&mut self, props: &Props) -> bool {
        /// After a longer gap, such as a hidden tab, play goes on and doesn't catch up.
        const LONGEST_GAP_MS: f64 = 100.0;
        let Some(due) = self.playback.as_ref().map(|playback| playback.due) else { return false };
        let (now, period) = (browser::now(), ROUND_MS / SPEEDS[self.speed]);
        if now < due {
            self.wait_until(due.min(now + period));
            return false;
        }
        let due = due.max(now - LONGEST_GAP_MS);
        let rounds = ((now - due) / period).floor() + 1.0;
        self.view.apply(&props.session, Action::Move(self.view.active, Move::ByRounds(rounds as i32)));
        if self.is_at_end(props) {
            self.playback = None
        } else {
            self.wait_until(due + rounds * period)
        }
        self.view_changed(props, 0.85 * period, true);
        true
    }
}
