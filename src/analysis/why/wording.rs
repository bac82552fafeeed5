//! Verdicts in plain words.

use super::phrases::{LISTED_HOLDERS, LISTED_NAMES, described, round_link, step_link};
use super::queue::rank;
use super::{Exclusion, Outcome, Verdict};
use crate::analysis::Prose;
use crate::analysis::describe::edge_note;
use crate::analysis::narrate::saving;
use crate::program::{Kind, NodeId};
use crate::replay::{Absorption, Cause, Price, RoundKind, Stage, Time, Timeline};
use crate::units::plural;

impl Verdict {
    /// The verdict in a few sentences, with links to the steps behind it.
    pub fn prose(&self, timeline: &Timeline) -> Prose {
        let prose = Wording { verdict: self, timeline, node: self.producer, time: self.time }.all();
        let is_open =
            !matches!(self.outcome, Outcome::Fused { .. } | Outcome::AlreadyFused { .. } | Outcome::NoEdge);
        let consumer = self.consumer.filter(|_| is_open);
        match consumer.and_then(|consumer| edge_note(timeline, self.producer, consumer)) {
            Some(note) => prose.text(" ").then(note),
            None => prose,
        }
    }
}

pub(super) struct Wording<'a> {
    pub verdict: &'a Verdict,
    pub timeline: &'a Timeline,
    pub node: NodeId,
    pub time: Time,
}

impl Wording<'_> {
    fn all(&self) -> Prose {
        let (timeline, time) = (self.timeline, self.time);
        match self.verdict.outcome {
            Outcome::Fused { into, copy } => self.fused(into, copy),
            Outcome::AlreadyFused { fusion } => {
                let when = if timeline.stage == Stage::Still { "." } else { " since before this pass." };
                Prose::new("Part of ").node(timeline, fusion, 0).text(when)
            }
            Outcome::BeingFused { round } => Prose::new("Being fused into its users, one a step, in ")
                .then(round_link(timeline, round))
                .text("."),
            Outcome::KeptForBitcast { .. } => self
                .earlier_copies("Fused into ")
                .then(self.whereabouts())
                .text(" It is also kept, since nothing is fused into a lone bitcast")
                .inferred()
                .text(".")
                .then(self.bitcast_users()),
            Outcome::Waiting { step, price } => Prose::new("Waiting: ")
                .text(rank(timeline, price.priority(), time))
                .inferred()
                .text(".")
                .then(self.estimate(step, price, time)),
            Outcome::WaitingUnpriced { until } => self.waiting_unpriced(until),
            Outcome::NotPricedYet { step } => {
                Prose::new("Not priced yet. XLA comes to it at ").then(step_link(step)).text(".")
            }
            Outcome::NotWorthIt { step, price } => {
                Prose::new("Not worth it.").then(self.estimate(step, price, step)).then(self.also_copied())
            }
            Outcome::Refused { .. } => self.refused().then(self.also_copied()),
            Outcome::BitcastLeft => self.bitcast_left().then(self.also_copied()),
            Outcome::NeverCandidate(exclusion) => self.excluded(exclusion),
            Outcome::NoLog if timeline.stage == Stage::Matched => Prose::new(match time {
                0 => "Not fused before the pass. The pass keeps no log of its decisions.",
                _ => "Not fused away by the pass, which keeps no log of its reasons.",
            }),
            Outcome::NoLog => Prose::new("This file holds no fusion decisions."),
            Outcome::Unexplained => Prose::new("Not fused, and no step so far says why."),
            Outcome::NoEdge => self
                .names(self.verdict.consumer.as_slice())
                .text(" doesn't read ")
                .node(timeline, self.node, time)
                .text("."),
        }
    }

    pub fn names(&self, nodes: &[NodeId]) -> Prose {
        Prose::default().nodes(self.timeline, nodes, self.time, LISTED_NAMES)
    }

    pub fn described(&self, nodes: &[NodeId]) -> Prose {
        described(self.timeline, nodes, self.time)
    }

    /// The users in question: the edge's consumer, or all of them.
    pub fn users(&self) -> Vec<NodeId> {
        self.verdict
            .consumer
            .map_or_else(|| self.timeline.users(self.node, self.time).collect(), |it| vec![it])
    }

    fn fused(&self, into: NodeId, copy: Absorption) -> Prose {
        let timeline = self.timeline;
        let prose = match self.verdict.consumer {
            Some(_) => self.copies("Fused into ", &[into], copy),
            None => self.earlier_copies("Fused into "),
        };
        let round = timeline.round_of(copy.at).and_then(|round| timeline.rounds.get(round));
        let why = match (copy.cause, round.map(|round| (round.kind, round))) {
            (Cause::Constant, _) => Prose::new(" XLA fuses scalar constants last, and doesn't log it."),
            (Cause::Matched, _) | (_, None) => Prose::default(),
            (_, Some((RoundKind::Bitcast, _))) => Prose::new(" Bitcasts cost nothing, so they go first."),
            (_, Some((RoundKind::MultiOutput, _))) => {
                Prose::new(" Its other users read it as an extra output of that fusion").inferred().text(".")
            }
            (_, Some((_, round))) => match timeline.round_update(round) {
                Some((step, price)) => self.estimate(step, price, round.start),
                None => Prose::new(" The log has no price for it."),
            },
        };
        prose.then(why).then(self.whereabouts())
    }

    /// The fusions that hold it now, unless they are just those that it was fused into.
    fn whereabouts(&self) -> Prose {
        let (timeline, holders) = (self.timeline, self.verdict.holders(self.timeline));
        let named = match self.verdict.outcome {
            Outcome::Fused { into, .. } if self.verdict.consumer.is_some() => vec![into],
            _ => self.past_copies().map(|(consumer, _)| consumer).collect(),
        };
        if holders.is_empty() || holders == named && named.len() <= LISTED_NAMES {
            return Prose::default();
        }
        Prose::new(" It is now in ").nodes(timeline, &holders, self.time, LISTED_HOLDERS).text(".")
    }

    fn past_copies(&self) -> impl Iterator<Item = (NodeId, &Absorption)> {
        self.timeline.absorbers(self.node).filter(|(_, copy)| copy.at <= self.time)
    }

    /// `Fused into a and b in round 3.` The consumers have the names that they got then.
    fn copies(&self, opening: &str, consumers: &[NodeId], last: Absorption) -> Prose {
        let timeline = self.timeline;
        let prose = Prose::new(opening).nodes(timeline, consumers, last.at, LISTED_NAMES);
        let first = timeline.absorbers(self.node).map(|(_, copy)| copy.at).min().unwrap_or(last.at);
        let prose = match (last.cause, timeline.round_of(first), timeline.round_of(last.at)) {
            (Cause::Logged, Some(first), Some(round)) if first != round && consumers.len() > 1 => prose
                .text(" between ")
                .then(round_link(timeline, first))
                .text(" and ")
                .then(round_link(timeline, round)),
            (Cause::Logged, _, Some(round)) => prose.text(" in ").then(round_link(timeline, round)),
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
        let users = self.timeline.users(self.node, time);
        let into = match users.filter(|&user| !self.timeline.is_lone_bitcast(user, time)).count() {
            0 | 1 => String::new(),
            2 => " into both users".to_owned(),
            users => format!(" into all {}", plural(users, "user")),
        };
        let estimate = format!(" XLA estimated that fusing it{into} {}", saving(&price));
        let prose = Prose::new(" At ").then(step_link(step)).text(estimate);
        if price.incremental { prose.text(", by running totals").inferred() } else { prose }.text(".")
    }

    fn waiting_unpriced(&self, until: Time) -> Prose {
        let timeline = self.timeline;
        match timeline.round_of(until).filter(|_| !timeline.program.is_scalar_constant(self.node)) {
            Some(round) => Prose::new("Waiting. A bitcast needs no price, and this one is fused in ")
                .then(round_link(timeline, round)),
            None => Prose::new("Waiting. XLA fuses scalar constants last, after ")
                .then(step_link(until))
                .inferred(),
        }
        .text(".")
    }

    fn excluded(&self, exclusion: Exclusion) -> Prose {
        let (timeline, program) = (self.timeline, &self.timeline.program);
        let opcode = || Prose::default().code(program.opcode(self.node));
        let why = match exclusion {
            Exclusion::Parameter => Prose::new("a parameter is an input, with nothing to compute"),
            Exclusion::Tuple if program.instructions[self.node].kind == Kind::Tuple => {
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
                .node(timeline, caller, 0)
                .text(" calls"),
            Exclusion::NotFusible => {
                Prose::new("XLA can't fuse this ").then(opcode()).text(", and logs no step for it")
            }
        };
        Prose::new("Never a candidate: ").then(why).inferred().text(".")
    }
}
