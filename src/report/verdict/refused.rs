//! The sentences about the users that kept a producer from being fused.

use super::Wording;
use super::reasons::{destination_words, meaning};
use crate::analysis::verdict::{Exclusion, Outcome, Verdict};
use crate::program::NodeId;
use crate::replay::{Destination, Time, rules};
use crate::report::Prose;
use crate::report::phrases::step_link;

/// How many places a value is said to go to.
const LISTED_DESTINATIONS: usize = 3;

impl Wording<'_> {
    pub fn refused(&self) -> Prose {
        let replay = self.replay;
        let Some(refusal) = self.verdict.refusal() else { return Prose::default() };
        let mut prose =
            Prose::new("Refused at ").then(step_link(refusal.step)).text(": “").code(refusal.reason);
        prose = prose.text(if refusal.reason.ends_with('.') { "”" } else { "”." });
        if let Some(meaning) = meaning(replay, &refusal) {
            prose = prose.text(format!(" {meaning}"));
        }
        if replay.has_extra_outputs(self.node, refusal.step) {
            return prose.then(self.destination(" It", Destination::Parts));
        }
        if !replay.users(self.node, self.time).all(|user| replay.is_lone_bitcast(user, self.time)) {
            return prose.then(self.blockers(refusal.time()));
        }
        if rules::is_fusible(&replay.program, self.node) {
            return prose.then(self.bitcast_users());
        }
        let itself = self.described(&[self.node]);
        prose.text(" But ").then(itself).text(" can't be fused in any case").inferred().text(".")
    }

    /// The users that caused a refusal in the state at `time`, and for another user's edge, why that matters to it.
    fn blockers(&self, time: Time) -> Prose {
        let (replay, mut blockers) = (self.replay, self.verdict.blamed_users());
        let blocking_edge = self.verdict.consumer.filter(|consumer| blockers.contains(consumer));
        if let Some(consumer) = blocking_edge {
            blockers = vec![consumer];
        }
        let (mut prose, others) = self.destinations(" It", self.node, &blockers, time);
        if !others.is_empty() {
            let opening = match blocking_edge {
                Some(_) => " Blocked by this user, ",
                None if others.len() < blockers.len() => " It is also blocked by ",
                None => " Blocked by ",
            };
            prose = prose.text(opening).then(self.described(&others)).inferred().text(".");
        }
        match self.verdict.consumer {
            Some(_) if blockers.is_empty() || blocking_edge.is_some() => prose,
            Some(user)
                if rules::is_fusible(&replay.program, user) && !replay.is_lone_bitcast(user, self.time) =>
            {
                let rule = " XLA fuses a producer into all its users or none, so ";
                prose.text(rule).then(self.names(&[user])).text(" doesn't get it either.")
            }
            Some(_) => prose.then(self.unwilling_users()),
            None => prose,
        }
    }

    /// Says where `value` goes through those users that only hand it on, and gives the rest of them.
    fn destinations(
        &self,
        subject: &str,
        value: NodeId,
        users: &[NodeId],
        time: Time,
    ) -> (Prose, Vec<NodeId>) {
        let (mut destinations, mut others) = (Vec::new(), Vec::new());
        for &user in users {
            match self.replay.destination(value, user, time) {
                Some(it) if destinations.contains(&it) || destinations.len() == LISTED_DESTINATIONS => {}
                Some(it) => destinations.push(it),
                None => others.push(user),
            }
        }
        let sentences = destinations.into_iter().map(|it| self.destination(subject, it));
        (sentences.fold(Prose::default(), Prose::then), others)
    }

    /// `It is a loop's input: see while.3.`
    fn destination(&self, subject: &str, destination: Destination) -> Prose {
        let prose = Prose::new(subject).text(destination_words(destination).trim_start_matches("it"));
        let prose = match (destination, destination.instruction()) {
            (Destination::Parts, _) => prose.text(", which are read through ").code("get-tuple-element"),
            (_, Some(instruction)) => prose.text(": see ").then(self.described(&[instruction])),
            (_, None) => prose,
        };
        prose.inferred().text(".")
    }

    /// Where a bitcast user leads, since that is what keeps the value in memory.
    pub fn bitcast_users(&self) -> Prose {
        let (replay, time) = (self.replay, self.time);
        let Some(&bitcast) = self.users().first().filter(|&&user| replay.is_lone_bitcast(user, time)) else {
            return Prose::default();
        };
        let prose = Prose::new(" Its user ").node(replay, bitcast, time);
        match Verdict::of_node(self.verdict.compilation, self.verdict.cursor, bitcast).outcome {
            Outcome::BitcastLeft => {
                let readers: Vec<_> = replay.users(bitcast, time).collect();
                match self.destinations(" That bitcast", bitcast, &readers, time) {
                    (places, others) if others.is_empty() => prose.text(" stays in place.").then(places),
                    (places, others) => prose
                        .text(" stays in place for ")
                        .then(self.described(&others))
                        .text(".")
                        .then(places),
                }
            }
            Outcome::WaitingUnpriced { until } => {
                prose.text(" is fused at ").then(step_link(until)).text(".")
            }
            Outcome::NeverCandidate(Exclusion::Result) => {
                prose.then(self.destination("", replay.result_destination(bitcast)))
            }
            _ => Prose::default(),
        }
    }

    pub fn bitcast_left(&self) -> Prose {
        let prose = Prose::new("A bitcast left in place. It moves no data, and XLA logs no reason.");
        prose.then(self.unwilling_users())
    }

    /// Why users can't take the node, where a rule tells.
    pub fn unwilling_users(&self) -> Prose {
        let (replay, program) = (self.replay, &self.replay.program);
        let (places, users) = self.destinations(" It", self.node, &self.users(), self.time);
        let causes: [(&dyn Fn(NodeId) -> bool, &str); 3] = [
            (&|user| !rules::is_fusible(program, user), " can't be part of a fusion"),
            (&|user| rules::scattered_operand(program, user) == Some(self.node), " would update it in place"),
            (&|user| replay.is_lone_bitcast(user, self.time), " can't take it, being a lone bitcast"),
        ];
        causes.iter().fold(places, |prose, (applies, cause)| {
            match &users.iter().copied().filter(|&user| applies(user)).collect::<Vec<_>>()[..] {
                [] => prose,
                users => prose.text(" ").then(self.described(users)).text(*cause).inferred().text("."),
            }
        })
    }
}
