//! Which rule refused a producer, and for which users. The log has only the reason's words, so both are inferred.
//!
//! XLA puts each user through a fixed series of checks, and logs the first failure. We repeat those checks on the
//! graph as far as we can, and name nobody where more than one answer would fit.

mod checks;
mod code_size;
pub mod emitter;
mod in_place;
mod rule;
mod triton;

use self::checks::{Answer, NodeFacts, Pair};
pub use self::in_place::buffers as updated_buffers;
pub use self::rule::{InPlace, Rule};
use super::{Destination, Replay, Time, rules};
use crate::program::NodeId;

/// A step that refused a producer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refusal<'a> {
    pub producer: NodeId,
    pub step: Time,
    /// XLA's own words.
    pub reason: &'a str,
    /// `None` if neither the words nor the graph tell.
    pub rule: Option<Rule>,
}

impl<'a> Refusal<'a> {
    /// The refusal at a step, if that is one.
    pub fn at(replay: &'a Replay, step: Time) -> Option<Self> {
        let (reason, producer) = (replay.reason(step)?, replay.effect(step).producer()?);
        let mut refusal = Self { producer, step, reason, rule: Rule::named_by(reason) };
        // With a Triton fusion on one side, XLA runs no checks but Triton's, whatever their words.
        if refusal.rule.is_none() {
            let (users, is_triton) = (refusal.users(replay), |node| replay.is_triton(node, refusal.time()));
            if is_triton(producer) || !users.is_empty() && users.into_iter().all(is_triton) {
                refusal.rule = Some(Rule::TritonSupport);
            }
        }
        Some(refusal)
    }

    /// The state that XLA judged. The one after the step can have the constants fused already.
    pub fn time(&self) -> Time {
        self.step - 1
    }

    /// The users that XLA checks.
    fn users(&self, replay: &Replay) -> Vec<NodeId> {
        let users = replay.users(self.producer, self.time());
        users.filter(|&user| !replay.is_lone_bitcast(user, self.time())).collect()
    }

    /// The users that fail the rule, of which XLA stopped at one. Empty when the graph doesn't tell.
    pub fn blockers(&self, replay: &Replay) -> Vec<NodeId> {
        // The users of a multi-output fusion are `get-tuple-element`s that the replay leaves out.
        if replay.has_extra_outputs(self.producer, self.time()) {
            return Vec::new();
        }
        let mut users = self.users(replay);
        match self.rule {
            _ if users.is_empty() => replay.users(self.producer, self.time()).collect(),
            _ if users.len() == 1 => users,
            Some(rule) if rule.is_about_producer() => Vec::new(),
            Some(Rule::ConsumerNotFusible) => {
                users.retain(|&user| !rules::is_fusible(&replay.program, user));
                users
            }
            _ => self.pick(replay, users),
        }
    }

    fn pick(&self, replay: &Replay, mut users: Vec<NodeId>) -> Vec<NodeId> {
        let accepted = self.accepted_states(replay);
        users.retain(|&user| {
            let unchanged = replay.unchanged(user, self.time());
            rules::is_fusible(&replay.program, user) && !accepted.iter().any(|time| unchanged.contains(time))
        });
        let side = |node| NodeFacts::new(replay, node, self.time());
        let producer = side(self.producer);
        let users: Vec<_> = users.into_iter().map(side).collect();
        let pairs: Vec<_> = users.iter().map(|user| Pair { replay, producer: &producer, user }).collect();
        let answers = match self.rule {
            Some(rule) if rule.is_tritons() && triton::has_unknown_fusions(replay) => {
                vec![Answer::Maybe; users.len()]
            }
            Some(Rule::TritonSupport) => triton::lack_support(&pairs, self.reason),
            rule => pairs.iter().map(|pair| pair.fails_first(rule)).collect(),
        };
        let suspects: Vec<_> =
            users.iter().zip(answers).filter(|&(_, answer)| answer != Answer::No).collect();
        if suspects.len() > 1 && suspects.iter().any(|&(_, answer)| answer == Answer::Maybe) {
            return Vec::new();
        }
        suspects.into_iter().map(|(user, _)| user.node).collect()
    }

    /// The nearest states before and after in which XLA priced the same producer, so that all its users passed.
    fn accepted_states(&self, replay: &Replay) -> Vec<Time> {
        let steps = replay.steps_as_producer(self.producer);
        let (before, after) = steps.split_at(steps.partition_point(|&step| step < self.step));
        let is_priced = |step: &&Time| replay.price(**step).is_some();
        let nearest = [before.iter().rfind(is_priced), after.iter().find(is_priced)];
        let unchanged = replay.unchanged(self.producer, self.time());
        nearest.into_iter().flatten().map(|step| step - 1).filter(|time| unchanged.contains(time)).collect()
    }

    /// Where the value goes, if it is blocked by a user that only hands it on.
    pub fn destination(&self, replay: &Replay) -> Option<Destination> {
        if self.rule != Some(Rule::ConsumerNotFusible) {
            return None;
        }
        let mut blockers = self.blockers(replay).into_iter();
        blockers.find_map(|user| replay.destination(self.producer, user, self.time()))
    }

    /// Whether the producer is itself the buffer that a user updates in place, and doesn't just read that buffer.
    pub fn is_updated_in_place(&self, replay: &Replay) -> bool {
        self.blockers(replay).into_iter().any(|user| {
            updated_buffers(&replay.program, &replay.body(user, self.time())).contains(&self.producer)
        })
    }
}
