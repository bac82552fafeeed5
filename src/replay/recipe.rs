//! A replay reduced to what it was made from, for saving. That packs to a third of the size.

use serde::{Deserialize, Serialize};

use super::check::Confirmed;
use super::{Contradiction, Replay, TooLarge};
use crate::program::{Log, Program, Step, Users};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    program: Program,
    log: Log,
    /// These stand in for the digests of users, which don't compress, and differ between platforms.
    contradictions: Vec<Contradiction>,
    confirmed: Vec<Confirmed>,
}

impl Recipe {
    pub fn of(replay: &Replay) -> Self {
        let confirmed = |node| {
            let kind = replay.confirmed_kind(node)?;
            Some(Confirmed { node, name: replay.name(node, replay.end()).to_owned(), kind })
        };
        let (program, mut log) = (replay.program.clone(), replay.log.clone());
        for step in &mut log.steps {
            // A dump without its module keeps the digests, since they tell whether a module fits it.
            if let (Step::Update { users, .. }, Some(_)) = (step, program.entry) {
                *users = Users::unchecked(users.count);
            }
        }
        let confirmed = program.instructions.keys().filter_map(confirmed).collect();
        Self { program, log, contradictions: replay.contradictions.clone(), confirmed }
    }

    pub fn replay(self) -> Result<Replay, TooLarge> {
        let Self { program, log, contradictions, confirmed } = self;
        let mut replay =
            if program.entry.is_some() { Replay::new(program, log)? } else { Replay::without_module(log) };
        replay.contradictions = contradictions;
        replay.complete(None, &confirmed);
        Ok(replay)
    }
}
