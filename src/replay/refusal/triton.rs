//! What Triton can't take. That changes with each release, so what a reason names counts for more than the lists here.

use foldhash::HashMap;

use super::Rule;
use super::checks::{Answer, Pair};
use super::emitter::{dimension_list, size};
use crate::program::{NodeId, Program, Step};
use crate::replay::{Body, Replay};

/// The types that every release supports.
const PLAIN_TYPES: [&str; 9] = ["pred", "s8", "s16", "s32", "s64", "f16", "bf16", "f32", "f64"];
/// The fusible ops that no release gives to Triton.
const UNSUPPORTED_OPS: [&str; 7] = [
    "dynamic-update-slice",
    "gather",
    "reduce-window",
    "scatter",
    "shift-left",
    "shift-right-arithmetic",
    "shift-right-logical",
];
/// Those that some releases keep from it.
const DOUBTFUL_OPS: [&str; 11] = [
    "bitcast-convert",
    "count-leading-zeros",
    "dynamic-slice",
    "is-finite",
    "logistic",
    "map",
    "popcnt",
    "reverse",
    "round-nearest-afz",
    "sign",
    "stochastic-convert",
];
/// In some releases, every operand of a concatenate but the last must have a multiple of this size.
const CONCATENATE_ALIGNMENT: u64 = 64;

/// Whether Triton refused a pair of which neither side is known as a Triton fusion.
///
/// An experimental flag lets the pass make Triton fusions of any ops, and the dump shows neither it nor them.
pub fn has_unknown_fusions(replay: &Replay) -> bool {
    let mut rules = HashMap::default();
    replay.log.steps.iter().zip(1..).any(|(logged, step)| {
        let (Step::Ineligible { reason, .. }, Some(producer)) = (logged, replay.effect(step).producer())
        else {
            return false;
        };
        let rule = *rules.entry(reason).or_insert_with(|| Rule::named_by(&replay.log.strings[*reason]));
        let mut sides = [producer].into_iter().chain(replay.users(producer, step));
        rule.is_some_and(Rule::is_tritons) && !sides.any(|side| replay.is_triton(side, step))
    })
}

/// For each pair of one producer and a user, whether XLA could have given `reason` for it.
pub fn lack_support(pairs: &[Pair], reason: &str) -> Vec<Answer> {
    let Some(Pair { replay, producer, .. }) = pairs.first() else { return Vec::new() };
    if !producer.is_triton {
        // What the producer holds is then the cause, and it is the same for every Triton user.
        let is_certain = Rule::named_by(reason).is_some() || producer.lacks_triton_support == Answer::Yes;
        let answer = if is_certain { Answer::Yes } else { Answer::Maybe };
        return pairs.iter().map(|pair| if pair.user.is_triton { answer } else { Answer::No }).collect();
    }
    // Many reasons end with an opcode or a type. Others have a word that starts like the opcode, such as "padding".
    let (program, words) = (&replay.program, reason.to_ascii_lowercase());
    let last = words.split_whitespace().next_back().unwrap_or_default();
    let is_named = |member| {
        let opcode = program.opcode(member);
        let stem = opcode.split('-').next().unwrap_or(opcode);
        opcode == last
            || types(program, member).any(|it| it == last)
            || is_unsupported(program, member) != Answer::No
                && stem.len() > 2
                && words.split(' ').any(|word| word.starts_with(stem))
    };
    let tests: [&dyn Fn(&Pair) -> Answer; 3] = [
        &|pair| Answer::yes_if(pair.user.body.instructions().any(is_named)),
        &|pair| pair.user.lacks_triton_support,
        &|_| Answer::Maybe,
    ];
    let answers = |test: &dyn Fn(&Pair) -> Answer| -> Vec<_> {
        pairs.iter().map(|pair| if pair.user.is_triton { Answer::No } else { test(pair) }).collect()
    };
    tests.into_iter().map(answers).find(|found| found.iter().any(|&it| it != Answer::No)).unwrap_or_default()
}

pub fn lacks_support(program: &Program, body: &Body) -> Answer {
    let answer = |member| {
        let has_rare_type = types(program, member).any(|it| !PLAIN_TYPES.contains(&it));
        is_unsupported(program, member).max(Answer::maybe_if(has_rare_type))
    };
    body.instructions().map(answer).max().unwrap_or(Answer::No)
}

/// The element types of an instruction and its operands.
fn types(program: &Program, node: NodeId) -> impl Iterator<Item = &str> {
    program.operands(node).iter().copied().chain([node]).map(|it| program.element_type(it))
}

/// Whether Triton refuses an op, whatever its types.
fn is_unsupported(program: &Program, node: NodeId) -> Answer {
    let operands = program.operands(node);
    match program.opcode(node) {
        "reduce" => Answer::maybe_if(operands.len() > 2 || dimension_list(program, node).len() > 1),
        "concatenate" => {
            let axis = dimension_list(program, node).first().copied().unwrap_or_default();
            let is_aligned = |&operand| size(program, operand, axis).is_multiple_of(CONCATENATE_ALIGNMENT);
            Answer::maybe_if(!operands.iter().rev().skip(1).all(is_aligned))
        }
        // A dimension's padding is written `low_high` or `low_high_interior`, and only the high end may have any.
        "pad" => {
            let dimensions = program.attribute(node, "padding").unwrap_or_default().split('x');
            Answer::yes_if(dimensions.flat_map(|it| it.split('_').step_by(2)).any(|amount| amount != "0"))
        }
        opcode if UNSUPPORTED_OPS.contains(&opcode) => Answer::Yes,
        opcode => Answer::maybe_if(DOUBTFUL_OPS.contains(&opcode)),
    }
}
