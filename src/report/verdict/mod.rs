//! Verdicts in plain words.

mod labels;
mod loss;
mod reasons;
mod refused;

pub use self::reasons::{abridged, short_form};
use super::Prose;
use super::describe::edge_note;
use super::phrases::{LISTED_HOLDERS, LISTED_NAMES, described, round_link, step_link};
use super::queue::rank;
use super::steps::estimate;
use crate::analysis::verdict::{Exclusion, Outcome, Verdict};
use crate::program::{Kind, NodeId};
use crate::replay::{Absorption, Cause, Price, Replay, RoundKind, Time};
use crate::units::plural;

impl Verdict<'_> {
    /// The verdict in a few sentences, with links to the steps behind it.
    pub fn prose(&self) -> Prose {
        let prose = match self.replay() {
            Some(replay) => {
                Wording { verdict: self, replay, node: self.producer, time: self.cursor.step }.all()
            }
            None => self.prose_without_log(),
        };
        if let Some(kernel) = self.merged_into {
            let merged = Prose::new("Merged later into ")
                .node(self.compilation.last().timeline(), kernel, 0)
                .inferred();
            let users = if self.consumer.is_some() { "this user" } else { "the kernels that use it" };
            return merged
                .text(format!(
                    ", with {users}, so it is not read back there. The fusion pass had left it apart. "
                ))
                .then(prose);
        }
        let is_closed = matches!(
            self.outcome,
            Outcome::Fused { .. } | Outcome::FusedWithoutLog | Outcome::AlreadyFused { .. } | Outcome::NoEdge
        );
        match self.consumer.and_then(|consumer| edge_note(self.timeline(), self.producer, consumer)) {
            Some(note) if !is_closed => prose.text(" ").then(note),
            _ => prose,
        }
    }

    /// The outcomes that rest on no step.
    fn prose_without_log(&self) -> Prose {
        let (timeline, time) = (self.timeline(), self.cursor.step);
        match self.outcome {
            Outcome::AlreadyFused { fusion } => {
                let when = if self.replay().is_some() { " since before this pass." } else { "." };
                Prose::new("Part of ").node(timeline, fusion, 0).text(when)
            }
            Outcome::FusedWithoutLog => {
                let (after, holders) = (self.compilation.after_pass().timeline(), self.holders().1);
                Prose::new("Fused into ").nodes(after, &holders, 0, LISTED_HOLDERS).inferred().text(".")
            }
            Outcome::NoEdge => {
                let consumer = Prose::default().nodes(timeline, self.consumer.as_slice(), time, 1);
                consumer.text(" doesn't read ").node(timeline, self.producer, time).text(".")
            }
            Outcome::AddedCopy => Prose::new("A copy that a later pass added").inferred().text(
                ". XLA copies a value when its buffer is about to be overwritten while it is still needed, \
                     or when a result or a loop's state needs a buffer of its own.",
            ),
            Outcome::New => {
                Prose::new("New: a later pass made it, and it holds nothing that the fusion pass left")
                    .inferred()
                    .text(".")
            }
            Outcome::UnknownOrigin => {
                Prose::new("Its origin is unknown: it can't be traced to anything that the fusion pass left.")
            }
            _ if !self.compilation.has_pass() => Prose::new("This file holds no fusion decisions."),
            _ if self.cursor > self.compilation.end_of_pass() => {
                Prose::new("XLA logs no decisions after the fusion pass.")
            }
            _ => Prose::new("Not fused away by the pass, which keeps no log of its reasons."),
        }
    }
}

struct Wording<'a> {
    verdict: &'a Verdict<'a>,
    replay: &'a Replay,
    node: NodeId,
    time: Time,
}

impl Wording<'_> {
    fn all(&self) -> Prose {
        let (replay, time) = (self.replay, self.time);
        match self.verdict.outcome {
            Outcome::Fused { into, copy } => self.fused(into, copy),
            Outcome::AlreadyFused { .. }
            | Outcome::FusedWithoutLog
            | Outcome::AddedCopy
            | Outcome::New
            | Outcome::UnknownOrigin
            | Outcome::NoLog
            | Outcome::NoEdge => self.verdict.prose_without_log(),
            Outcome::BeingFused { round } => Prose::new("Being fused into its users, one a step, in ")
                .then(round_link(replay, round))
                .text("."),
            Outcome::KeptForBitcast { .. } => self
                .earlier_copies("Fused into ")
                .then(self.whereabouts())
                .text(" It is also kept, since nothing is fused into a lone bitcast")
                .inferred()
                .text(".")
                .then(self.bitcast_users()),
            Outcome::Waiting { step, price } => Prose::new("Waiting: ")
                .text(rank(replay, price.priority(), time))
                .inferred()
                .text(".")
                .then(self.estimate(step, price, time)),
            Outcome::WaitingUnpriced { until } => self.waiting_unpriced(until),
            Outcome::NotPricedYet { step } => {
                Prose::new("Not priced yet. XLA comes to it at ").then(step_link(step)).text(".")
            }
            Outcome::NotWorthIt { step, price } => {
                let prose = Prose::new("Not worth it.").then(self.estimate(step, price, step));
                prose.then(self.cause_of_loss()).then(self.also_copied())
            }
            Outcome::Refused { .. } => self.refused().then(self.also_copied()),
            Outcome::BitcastLeft => self.bitcast_left().then(self.also_copied()),
            Outcome::NeverCandidate(exclusion) => self.excluded(exclusion),
            Outcome::Unexplained => Prose::new("Not fused, and no step so far says why."),
        }
    }

    fn names(&self, nodes: &[NodeId]) -> Prose {
        Prose::default().nodes(self.replay, nodes, self.time, LISTED_NAMES)
    }

    fn described(&self, nodes: &[NodeId]) -> Prose {
        described(self.replay, nodes, self.time)
    }

    /// The users in question: the edge's consumer, or all of them.
    fn users(&self) -> Vec<NodeId> {
        self.verdict.consumer.map_or_else(|| self.replay.users(self.node, self.time).collect(), |it| vec![it])
    }

    fn fused(&self, into: NodeId, copy: Absorption) -> Prose {
        let replay = self.replay;
        let prose = match self.verdict.consumer {
            Some(_) => self.copies("Fused into ", &[into], copy),
            None => self.earlier_copies("Fused into "),
        };
        let round = replay.round_of(copy.at).and_then(|round| replay.rounds.get(round));
        let why = match (copy.cause, round.map(|round| (round.kind, round))) {
            (Cause::Constant, _) => Prose::new(" XLA fuses scalar constants last, and doesn't log it."),
            (_, None) => Prose::default(),
            (_, Some((RoundKind::Bitcast, _))) => Prose::new(" Bitcasts cost nothing, so they go first."),
            (_, Some((RoundKind::MultiOutput, _))) => {
                Prose::new(" Its other users read it as an extra output of that fusion").inferred().text(".")
            }
            (_, Some((_, round))) => match replay.round_update(round) {
                Some((step, price)) => self.estimate(step, price, round.start),
                None => Prose::new(" The log has no price for it."),
            },
        };
        prose.then(why).then(self.whereabouts())
    }

    /// The fusions that hold it now, unless they are just those that it was fused into.
    fn whereabouts(&self) -> Prose {
        let (replay, holders) = (self.replay, self.verdict.holders().1);
        let named = match self.verdict.outcome {
            Outcome::Fused { into, .. } if self.verdict.consumer.is_some() => vec![into],
            _ => self.past_copies().map(|(consumer, _)| consumer).collect(),
        };
        if holders.is_empty() || holders == named && named.len() <= LISTED_NAMES {
            return Prose::default();
        }
        Prose::new(" It is now in ").nodes(replay, &holders, self.time, LISTED_HOLDERS).text(".")
    }

    fn past_copies(&self) -> impl Iterator<Item = (NodeId, &Absorption)> {
        self.replay.absorbers(self.node).filter(|(_, copy)| copy.at <= self.time)
    }

    /// `Fused into a and b in round 3.` The consumers have the names that they got then.
    fn copies(&self, opening: &str, consumers: &[NodeId], last: Absorption) -> Prose {
        let replay = self.replay;
        let prose = Prose::new(opening).nodes(replay, consumers, last.at, LISTED_NAMES);
        let first = replay.absorbers(self.node).map(|(_, copy)| copy.at).min().unwrap_or(last.at);
        let prose = match (last.cause, replay.round_of(first), replay.round_of(last.at)) {
            (Cause::Logged, Some(first), Some(round)) if first != round && consumers.len() > 1 => prose
                .text(" between ")
                .then(round_link(replay, first))
                .text(" and ")
                .then(round_link(replay, round)),
            (Cause::Logged, _, Some(round)) => prose.text(" in ").then(round_link(replay, round)),
            (Cause::Constant, ..) => prose.text(" after ").then(step_link(last.at)).inferred(),
            _ => prose.inferred(),
        };
        prose.text(".")
    }

    /// Where the node's copies have gone so far; nothing if it has none.
    fn earlier_copies(&self, opening: &str) -> Prose {
        let consumers: Vec<_> = self.past_copies().map(|(consumer, _)| consumer).collect();
        let last = self.past_copies().map(|(_, &copy)| copy).max_by_key(|copy| copy.order);
        last.map_or(Prose::default(), |last| self.copies(opening, &consumers, last))
    }

    fn also_copied(&self) -> Prose {
        self.earlier_copies(" It was also fused into ").then(self.whereabouts())
    }

    /// What XLA expected of fusing the node into the users that it had at `time`.
    fn estimate(&self, step: Time, price: Price, time: Time) -> Prose {
        let users = self.replay.users(self.node, time);
        let into = match users.filter(|&user| !self.replay.is_lone_bitcast(user, time)).count() {
            0 | 1 => String::new(),
            2 => " into both users".to_owned(),
            users => format!(" into all {}", plural(users, "user")),
        };
        let words = format!(" XLA estimated that fusing it{into} {}", estimate(&price));
        let prose = Prose::new(" At ").then(step_link(step)).text(words);
        if price.incremental { prose.text(", by running totals").inferred() } else { prose }.text(".")
    }

    fn waiting_unpriced(&self, until: Time) -> Prose {
        let replay = self.replay;
        match replay.round_of(until) {
            Some(round) if !replay.program.is_scalar_constant(self.node) => {
                Prose::new("Waiting. A bitcast needs no price, and this one is fused in ")
                    .then(round_link(replay, round))
            }
            _ => Prose::new("Waiting. XLA fuses scalar constants last, after ")
                .then(step_link(until))
                .inferred(),
        }
        .text(".")
    }

    fn excluded(&self, exclusion: Exclusion) -> Prose {
        let (replay, program) = (self.replay, &self.replay.program);
        let opcode = || Prose::default().code(program.opcode(self.node));
        let why = match exclusion {
            Exclusion::Parameter => Prose::new("a parameter is an input, with nothing to compute"),
            Exclusion::Tuple if program.kind(self.node) == Kind::Tuple => {
                Prose::new("a tuple only groups values that are in memory")
            }
            Exclusion::Tuple => opcode().text(" only names a value that is in memory"),
            Exclusion::Result => Prose::new("it is its computation's result, which has to be in memory"),
            Exclusion::Offloaded => Prose::new("its computation runs on the host, and the pass skips those"),
            Exclusion::DeadCode => Prose::new("nothing calls its computation"),
            Exclusion::Unused => Prose::new("nothing reads it"),
            Exclusion::LargeConstant => Prose::new("XLA fuses only constants of one element"),
            Exclusion::ConstantLeft => {
                let prose =
                    Prose::new("Never priced: XLA copies a scalar constant into each user that can take it.");
                return prose.then(self.unwilling_users()).then(self.also_copied());
            }
            Exclusion::Embedded(caller) => Prose::new("the pass doesn't enter the computation that ")
                .node(replay, caller, 0)
                .text(" calls"),
            Exclusion::NotFusible => {
                Prose::new("XLA can't fuse this ").then(opcode()).text(", and logs no step for it")
            }
        };
        Prose::new("Never a candidate: ").then(why).inferred().text(".")
    }
}
