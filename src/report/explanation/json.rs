//! An explanation for scripts. `docs/findings.md` lists the fields.

use foldhash::HashMap;
use serde::Serialize;

use super::Explanation;
use super::details::other_holders;
use super::loss::LossJson;
use crate::analysis::verdict::Outcome;
use crate::program::{Frame, NodeId, Runs};
use crate::replay::{Member, Source, Time};
use crate::report::json::{Heading, Micros, stated};

#[derive(Serialize)]
pub struct ExplanationJson<'a> {
    #[serde(flatten)]
    heading: Heading<'a>,
    pub step: Time,
    name: &'a str,
    original_name: &'a str,
    opcode: &'a str,
    shape: &'a str,
    computation: &'a str,
    user: Option<&'a str>,
    verdict: VerdictJson<'a>,
    bytes_read: Option<u64>,
    bytes_written: Option<u64>,
    runs: Option<u64>,
    /// `None` without the final module.
    final_kernels: Option<Vec<&'a str>>,
    operands: Vec<&'a str>,
    users: Vec<UserJson<'a>>,
    steps: &'a [Time],
    #[serde(flatten)]
    origin: OriginJson<'a>,
    members: Vec<MemberJson<'a>>,
    /// The kernel that was asked about, if it was a kernel's name that led here.
    kernel: Option<KernelJson<'a>>,
}

#[derive(Serialize)]
struct VerdictJson<'a> {
    kind: &'static str,
    text: String,
    step: Option<Time>,
    round: Option<usize>,
    priority_us: Option<Micros>,
    now_in: Option<&'a str>,
    now_in_all: Vec<&'a str>,
    reason: Option<&'a str>,
    meaning: Option<String>,
    inferred_blockers: Vec<&'a str>,
    inferred_loss: Option<LossJson<'a>>,
}

#[derive(Serialize)]
struct UserJson<'a> {
    name: &'a str,
    verdict: &'static str,
}

#[derive(Serialize)]
struct OriginJson<'a> {
    op_name: Option<&'a str>,
    source: Vec<FrameJson<'a>>,
}

#[derive(Serialize)]
struct FrameJson<'a> {
    file: &'a str,
    line: u32,
    function: Option<&'a str>,
    text: Option<&'a str>,
}

#[derive(Serialize)]
struct MemberJson<'a> {
    name: &'a str,
    opcode: &'a str,
    shape: &'a str,
    operands: Vec<OperandJson<'a>>,
    joined_at: Option<Time>,
    other_holders: usize,
    #[serde(flatten)]
    origin: OriginJson<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum OperandJson<'a> {
    Member(u32),
    Outside(&'a str),
}

#[derive(Serialize)]
struct KernelJson<'a> {
    name: &'a str,
    ambiguous: bool,
}

impl<'a> ExplanationJson<'a> {
    /// Says which kernel's name led to the answer, and whether other kernels have the same name in a profiler.
    pub fn set_kernel(&mut self, name: &'a str, ambiguous: bool) {
        self.kernel = Some(KernelJson { name, ambiguous });
    }
}

impl<'a> Explanation<'a> {
    pub fn json(&self) -> ExplanationJson<'a> {
        let (timeline, program, node, last) =
            (self.timeline(), &self.timeline().program, self.node, self.last());
        let (traffic, time) =
            (self.stage().kernel(node, last).map(|kernel| kernel.traffic), self.cursor.step);
        ExplanationJson {
            heading: Heading::of(self.compilation),
            step: self.compilation.position(self.cursor),
            name: timeline.name(node, last),
            original_name: program.name_of(node),
            opcode: timeline.opcode(node, last),
            shape: program.shape_text(node),
            computation: program.computation_name(program.computation_of(node)),
            user: self.user.map(|user| timeline.name(user, time)),
            verdict: self.verdict_json(),
            bytes_read: traffic.as_ref().map(|traffic| traffic.read()),
            bytes_written: traffic.map(|traffic| traffic.written),
            runs: self.stage().runs(node).and_then(Runs::known),
            final_kernels: self
                .final_kernels()
                .map(|(last, kernels)| kernels.into_iter().map(|it| last.name(it, 0)).collect()),
            operands: timeline.operands(node, last).map(|it| timeline.name(it, last)).collect(),
            users: self
                .edges()
                .into_iter()
                .map(|(user, it)| UserJson { name: timeline.name(user, time), verdict: it.key() })
                .collect(),
            steps: self.stage().replay().map_or(&[], |replay| replay.steps_around(node, time).0),
            origin: self.origin_json(node),
            members: self.members_json(),
            kernel: None,
        }
    }

    fn verdict_json(&self) -> VerdictJson<'a> {
        let verdict = self.verdict();
        let (timeline, time) = (verdict.timeline(), verdict.cursor.step);
        let (cursor, holders) = verdict.holders();
        let holders: Vec<_> = holders
            .into_iter()
            .map(|it| verdict.compilation.stage(cursor.stage).timeline().name(it, cursor.step))
            .collect();
        VerdictJson {
            kind: verdict.key(),
            text: verdict.prose().to_string(),
            step: verdict.step(),
            round: verdict.round().map(|round| round + 1),
            priority_us: verdict.price().map(|price| Micros(price.priority())),
            now_in: match verdict.outcome {
                Outcome::Fused { into, .. } | Outcome::AlreadyFused { fusion: into } => {
                    Some(timeline.name(timeline.holder(into, time), time))
                }
                Outcome::FusedWithoutLog => holders.last().copied(),
                _ => None,
            },
            now_in_all: holders,
            reason: verdict.reason(),
            meaning: verdict.meaning(),
            inferred_blockers: verdict.blockers().into_iter().map(|it| timeline.name(it, time)).collect(),
            inferred_loss: verdict.loss().map(|loss| LossJson::of(timeline, &loss)),
        }
    }

    fn origin_json(&self, node: NodeId) -> OriginJson<'a> {
        let program = &self.timeline().program;
        let frame = |&Frame { file, function, line, .. }: &Frame| {
            let file = &program.strings[file];
            FrameJson {
                file,
                line,
                function: stated(&program.strings[function]),
                text: self.compilation.source_line(file, line),
            }
        };
        OriginJson {
            op_name: stated(program.op_name(node)),
            source: program.stack(program.instructions[node].origin.frame).map(frame).collect(),
        }
    }

    fn members_json(&self) -> Vec<MemberJson<'a>> {
        let (timeline, program, body) = (self.timeline(), &self.timeline().program, self.body());
        let elsewhere: HashMap<_, _> =
            other_holders(timeline, self.node, self.last(), &body).into_iter().collect();
        let operand = |source: &Source| match *source {
            Source::Member(index) => OperandJson::Member(index),
            Source::Outside(operand, _) => OperandJson::Outside(timeline.name(operand, self.last())),
        };
        let member = |&Member { instruction: node, joined, ref operands }: &Member| MemberJson {
            name: program.name_of(node),
            opcode: program.opcode(node),
            shape: program.shape_text(node),
            operands: operands.iter().map(operand).collect(),
            joined_at: joined.map(|copy| copy.at),
            other_holders: elsewhere.get(&node).map_or(0, Vec::len),
            origin: self.origin_json(node),
        };
        body.members.iter().map(member).collect()
    }
}
