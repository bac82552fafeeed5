//! What is written on a node's card.

use super::scene::{Key, Scene, key_of};
use crate::analysis::{describe, narrate};
use crate::program::{Family, NodeId, ShapeKind, Step};
use crate::replay::{Cause, Effect, Time, Timeline};
use crate::units::{count, plural, rounded};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Face {
    pub name: String,
    pub opcode: String,
    pub shape: String,
    /// A few words beside the name.
    pub tag: String,
    /// A fusion's members, counted by family.
    pub members: [u32; Family::ALL.len()],
    /// Whether the node is a fusion only by our inference.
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

/// The state before the round or opening batch that a time is in.
pub fn round_start(timeline: &Timeline, time: Time) -> Time {
    let of_round = timeline.round_of(time).map(|index| timeline.rounds[index].start);
    of_round.or(timeline.visit_of(time).map(|visit| visit.start)).unwrap_or(time).min(time)
}

impl Face {
    /// A node of a computation.
    pub fn of_node(timeline: &Timeline, node: NodeId, time: Time) -> Self {
        let program = &timeline.program;
        let mut face = Self::plain(timeline, node, time);
        if timeline.is_fusion(node, time) {
            timeline.for_each_member(node, time, |member| {
                face.members[program.instructions[member].family as usize] += 1
            });
            face.tag = plural(face.members.iter().sum::<u32>() as usize, "op");
            let first =
                timeline.absorptions(node, time).first().filter(|_| program.fusion_body(node).is_none());
            face.is_inferred =
                first.is_some_and(|first| first.name.is_empty() || first.cause == Cause::Matched);
        } else if program.instructions[node].family == Family::Control && !program.calls(node).is_empty() {
            face.tag = "open ›".into();
        } else if program.is_root(node) {
            face.tag = "root".into();
        }
        face.note = note(timeline, node, time);
        face
    }

    /// A box inside a fusion: one of its members, or one of its operands.
    pub fn of_inner(timeline: &Timeline, scene: &Scene, slot: u32) -> Self {
        let (item, body) = (scene.items[slot as usize], &scene.body);
        let Key::Member(from_root) = item.key else {
            return Self { tag: "input".into(), ..Self::plain(timeline, item.node, scene.cast.from) };
        };
        let mut face = Self::plain(timeline, item.node, 0);
        (face.name, face.opcode) =
            (timeline.program.name_of(item.node).into(), timeline.program.opcode(item.node).into());
        let joined = body.members[body.members.len() - 1 - from_root as usize].joined;
        face.is_inferred = joined.is_some_and(|joined| joined.cause != Cause::Logged);
        let round = joined.filter(|_| !face.is_inferred).and_then(|joined| timeline.round_of(joined.at));
        if body.outputs.iter().any(|&output| key_of(body, output) == item.key) {
            face.tag = "output".into();
        } else if let Some(round) = round {
            face.tag = format!("round {}", round + 1);
        }
        face
    }

    fn plain(timeline: &Timeline, node: NodeId, time: Time) -> Self {
        let headline =
            describe::headline(timeline, node).filter(|_| timeline.absorptions(node, time).is_empty());
        Self {
            name: timeline.name(node, time).to_owned(),
            opcode: headline.unwrap_or_else(|| timeline.opcode(node, time).to_owned()),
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
            // An MLIR op does without its dialect.
            other => other.split_once('.').filter(|_| !other.contains(' ')).map_or(other, |(_, op)| op),
        }
    }

    pub fn is_fusion(&self) -> bool {
        self.members.iter().any(|&members| members > 0)
    }
}

fn note(timeline: &Timeline, node: NodeId, time: Time) -> Option<(Tone, String)> {
    let steps = timeline.steps_as_producer(node);
    let step = *steps[..steps.partition_point(|&step| step <= time)].last()?;
    match (timeline.effect(step), timeline.step(step)?) {
        _ if step <= round_start(timeline, time) => None,
        (Effect::Priced { price, .. }, _) => {
            Some((if price.is_worth_fusing() { Tone::Gain } else { Tone::Loss }, narrate::saving(&price)))
        }
        (_, Step::Ineligible { reason, .. }) => {
            Some((Tone::Refusal, format!("× {}", &timeline.log.strings[*reason])))
        }
        _ => None,
    }
}

/// The text of a chip or stub: a constant's value, or any other node's name.
pub fn pill_text(timeline: &Timeline, node: NodeId, time: Time) -> String {
    /// What always fits.
    const LONGEST_NUMBER: usize = 10;
    let value = &timeline.program.strings[timeline.program.instructions[node].literal];
    if !timeline.program.is_scalar_constant(node) || value.is_empty() {
        return timeline.name(node, time).to_owned();
    }
    // Cutting a number short would lose its exponent.
    let Some(number) = fast_float2::parse::<f64, _>(value).ok().filter(|_| value.len() > LONGEST_NUMBER)
    else {
        return value.to_owned();
    };
    match number.to_string() {
        exact if exact.len() <= LONGEST_NUMBER => exact,
        _ if (1e-3..1e4).contains(&number.abs()) => format!("≈{}", rounded(number)),
        _ => format!("≈{number:.2e}"),
    }
}
