//! Where the user is in a compilation, and the ways from there.

use super::{Compilation, Focus};
use crate::replay::{StageId, Time};

/// A stage, and a step in it. A stage without a log has only step 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub stage: StageId,
    pub step: Time,
}

impl Compilation {
    pub fn end_of(&self, stage: StageId) -> Cursor {
        Cursor { stage, step: self.stage(stage).timeline().end() }
    }

    pub fn end(&self) -> Cursor {
        self.end_of(self.last().id())
    }

    pub fn end_of_pass(&self) -> Cursor {
        self.end_of(self.after_pass().id())
    }

    pub fn can_play(&self) -> bool {
        self.end() > Cursor::default()
    }

    /// A cursor as one number: the step, with each later stage counted as one more.
    pub fn position(&self, cursor: Cursor) -> Time {
        match cursor.stage.0 {
            0 => cursor.step,
            later => self.first().timeline().end() + Time::from(later),
        }
    }

    /// The reverse of [`Compilation::position`]. A number that is too large gives the end.
    pub fn cursor_at(&self, position: Time) -> Cursor {
        let position = position.min(self.position(self.end()));
        match position.saturating_sub(self.first().timeline().end()) {
            0 => Cursor { stage: StageId::default(), step: position },
            later => Cursor { stage: StageId(later as u8), step: 0 },
        }
    }

    pub fn next_stop(&self, cursor: Cursor) -> Cursor {
        self.stop_from(cursor, 1, None)
    }

    /// The stop that is so many further on, or back. The replay or the focus has its stops, and each later stage is one.
    pub fn stop_from(&self, cursor: Cursor, count: i32, focus: Option<Focus>) -> Cursor {
        let focused = focus.map(|focus| self.focused(focus));
        let all = self.replay().map_or(&[0][..], |replay| &replay.stops);
        let (stops, position) =
            (focused.as_ref().map_or(all, |focused| &focused.stops), self.position(cursor));
        let last = stops.len() - 1;
        // From between two stops, the first move in either direction goes to the nearer one on that side.
        let here = match stops.binary_search(&position) {
            _ if cursor.stage.0 > 0 => last + usize::from(cursor.stage.0),
            Ok(index) => index,
            Err(next) => next - usize::from(count > 0),
        };
        let index = here.saturating_add_signed(count as isize);
        match index.saturating_sub(last) {
            0 => self.cursor_at(stops[index]),
            _ if self.stages.len() == 1 => self.cursor_at(stops[last].max(position)),
            later => self.cursor_at(self.first().timeline().end().saturating_add(later as Time)),
        }
    }
}
