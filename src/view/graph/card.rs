//! What is written on a box.

use super::{DisplayGraph, Hue, Key};
use crate::compilation::Cursor;
use crate::program::{Family, NodeId, ShapeKind, Step};
use crate::replay::{Cause, Effect, Replay, Time, Timeline};
use crate::report::explanation::Explanation;
use crate::report::{describe, steps};
use crate::units::{count, plural, rounded};

/// The tag of a card that a click on it opens.
pub const OPEN: &str = "open ›";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub name: String,
    pub opcode: String,
    pub shape: String,
    /// A few words beside the name.
    pub tag: String,
    /// A fusion's members, counted by family.
    pub bar: Vec<(Hue, u32)>,
    /// Whether the box is what it is only by our inference.
    pub is_inferred: bool,
    /// How the current round priced or refused it.
    pub note: Option<(Tone, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Gain,
    Loss,
    Refusal,
}

impl Card {
    fn plain(timeline: &Timeline, node: NodeId, step: Time) -> Self {
        let is_untouched = timeline.absorptions(node, step).is_empty();
        let headline = if is_untouched { describe::headline(timeline, node) } else { None };
        Self {
            name: timeline.name(node, step).to_owned(),
            opcode: headline.unwrap_or_else(|| timeline.opcode(node, step).to_owned()),
            shape: match &timeline.program.shape(node).kind {
                ShapeKind::Tuple(parts) if parts.len() > 1 => format!("({} values)", count(parts.len())),
                _ => timeline.program.shape_label(timeline.program.instructions[node].shape),
            },
            ..Self::default()
        }
    }

    /// What XLA's developers call the opcode when space is short.
    pub fn short_opcode(&self) -> &str {
        match self.opcode.as_str() {
            "get-tuple-element" => "gte",
            "dynamic-update-slice" => "dus",
            "dynamic-slice" => "ds",
            "exponential" => "exp",
            phrase if phrase.contains(' ') => phrase,
            // An MLIR op does without its dialect.
            other => other.split_once('.').map_or(other, |(_, op)| op),
        }
    }
}

impl DisplayGraph {
    pub fn card(&self, key: Key, step: Time) -> Card {
        match key {
            Key::Member(number, node) => self.member_card(number, node),
            Key::Node(_, node) if self.is_inside() => {
                Card { tag: "input".into(), ..Card::plain(self.timeline(), node, self.contents.from) }
            }
            Key::Node(_, node) => self.node_card(node, step),
        }
    }

    fn node_card(&self, node: NodeId, step: Time) -> Card {
        let (timeline, program) = (self.timeline(), &self.timeline().program);
        let mut card = Card::plain(timeline, node, step);
        if timeline.is_fusion(node, step) {
            let mut members = [0; Family::ALL.len()];
            timeline.for_each_member(node, step, |it| members[program.instructions[it].family as usize] += 1);
            card.tag = plural(members.iter().sum::<u32>() as usize, "op");
            card.bar =
                Family::ALL.into_iter().map(Hue::of_family).zip(members).filter(|it| it.1 > 0).collect();
            card.is_inferred = timeline.is_unnamed_fusion(node, step);
        } else if program.instructions[node].family == Family::Control && !program.calls(node).is_empty() {
            card.tag = OPEN.into();
        } else if program.is_root(node) {
            card.tag = "root".into();
        }
        if let Some(change) = self.change_label(node) {
            card.tag = change.into();
        }
        card.note = self.stage().replay().and_then(|replay| note(replay, node, step));
        card
    }

    fn member_card(&self, number: u32, node: NodeId) -> Card {
        let program = &self.timeline().program;
        let (joined, is_output) = self.members.history(number);
        let mut card = Card::plain(self.timeline(), node, 0);
        (card.name, card.opcode) = (program.name_of(node).into(), program.opcode(node).into());
        card.is_inferred = joined.is_some_and(|joined| joined.cause != Cause::Logged);
        let round = joined.zip(self.stage().replay()).and_then(|(joined, replay)| replay.round_of(joined.at));
        match round {
            _ if is_output => card.tag = "output".into(),
            Some(round) if !card.is_inferred => card.tag = format!("round {}", round + 1),
            _ => {}
        }
        card
    }

    /// The lines of the tooltip of a box, or of its edge to a user.
    pub fn tooltip(&self, key: Key, user: Option<Key>, step: Time) -> Vec<String> {
        let is_member = matches!(key, Key::Member(..)) || user.is_some() && self.is_inside();
        let cursor = Cursor { stage: self.contents.stage, step: if is_member { 0 } else { step } };
        let user = if is_member { None } else { user.map(Key::node) };
        Explanation { compilation: self.session.side(self.side), cursor, node: key.node(), user }
            .tooltip(!is_member)
    }

    /// The text of a chip that stands for a box: a constant's value, or any other node's name.
    pub fn chip_text(&self, key: Key, step: Time) -> String {
        /// A number of this many characters always fits.
        const LONGEST_NUMBER: usize = 10;
        let (timeline, node) = (self.timeline(), key.node());
        let value = &timeline.program.strings[timeline.program.instructions[node].literal];
        if !timeline.program.is_scalar_constant(node) || value.is_empty() {
            return timeline.name(node, self.step_shown(step)).to_owned();
        }
        // Cutting a number short would lose its exponent.
        match fast_float2::parse::<f64, _>(value) {
            Ok(number) if value.len() > LONGEST_NUMBER => match number.to_string() {
                exact if exact.len() <= LONGEST_NUMBER => exact,
                _ if (1e-3..1e4).contains(&number.abs()) => format!("≈{}", rounded(number)),
                _ => format!("≈{number:.2e}"),
            },
            _ => value.to_owned(),
        }
    }

    /// Whether a box has taken in the current round's producer, or is what the current single step is about.
    pub fn is_lit(&self, key: Key, step: Time) -> bool {
        let Some(replay) = self.stage().replay() else { return false };
        if self.is_inside() {
            return false;
        }
        let node = key.node();
        let latest = replay.absorptions(node, step).iter().rev().find(|it| it.cause == Cause::Logged);
        let has_absorbed = replay.round_at(step).zip(latest).is_some_and(|(round, it)| it.at > round.start);
        has_absorbed || !replay.is_stop(step) && replay.effect(step).producer() == Some(node)
    }
}

/// The node's latest price or refusal, if it is part of the round or the first prices that `step` is in.
fn note(replay: &Replay, node: NodeId, step: Time) -> Option<(Tone, String)> {
    let latest = *replay.steps_around(node, step).0.last()?;
    let start =
        replay.round_at(step).map(|round| round.start).or(replay.visit_of(step).map(|visit| visit.start))?;
    match (replay.effect(latest), replay.step(latest)?) {
        _ if latest <= start => None,
        (Effect::Priced { price, .. }, _) => {
            Some((if price.is_worth_fusing() { Tone::Gain } else { Tone::Loss }, steps::saving(&price)))
        }
        (_, Step::Ineligible { reason, .. }) => {
            Some((Tone::Refusal, format!("× {}", &replay.log.strings[*reason])))
        }
        _ => None,
    }
}
