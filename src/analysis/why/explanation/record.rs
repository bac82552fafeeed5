//! An explanation for scripts. `docs/findings.md` lists the fields.

use super::Explanation;
use crate::analysis::traffic::Traffic;
use crate::analysis::why::story::{is_launched, other_holders};
use crate::analysis::why::verdict::steps_around;
use crate::analysis::why::{Outcome, Verdict};
use crate::analysis::{Record, Value};
use crate::program::NodeId;
use crate::replay::Source;

impl Explanation<'_> {
    /// The answer for scripts.
    pub fn record(&self) -> Record {
        let (timeline, program, node, last) = (self.timeline, &self.timeline.program, self.node, self.last());
        let traffic = is_launched(timeline, node, last).then(|| Traffic::of(timeline, node, last));
        let user = |(user, verdict): (NodeId, Verdict)| {
            Record::default().with("name", timeline.name(user, self.time)).with("verdict", verdict.key())
        };
        let record = Record::default()
            .with("module", program.name.as_str())
            .with("step", self.time)
            .with("name", timeline.name(node, last))
            .with("original_name", program.name_of(node))
            .with("opcode", timeline.opcode(node, last))
            .with("shape", &program.strings[program.shape(node).text])
            .with("computation", program.computation_name(program.instructions[node].computation))
            .with("user", self.user.map(|user| timeline.name(user, self.time)))
            .with("verdict", self.verdict_record())
            .with("bytes_read", traffic.as_ref().map(Traffic::read))
            .with("bytes_written", traffic.map(|traffic| traffic.written))
            .with("operands", Value::list(timeline.operands(node, last).map(|it| timeline.name(it, last))))
            .with("users", Value::list(self.edges().into_iter().map(user)))
            .with("steps", Value::list(steps_around(timeline, node, self.time).0.iter().copied()));
        self.with_origin(record, node).with("members", self.member_records())
    }

    fn verdict_record(&self) -> Record {
        let (timeline, verdict) = (self.timeline, self.verdict());
        let (step, reason) = (verdict.step(timeline), verdict.reason(timeline));
        let (round, into) = match verdict.outcome {
            Outcome::Fused { into, .. } => (step.and_then(|step| timeline.round_of(step)), Some(into)),
            Outcome::AlreadyFused { fusion } => (None, Some(fusion)),
            Outcome::BeingFused { round } | Outcome::KeptForBitcast { round } => (Some(round), None),
            _ => (None, None),
        };
        let priced_at = round.map_or(step, |round| timeline.rounds[round].priced_at);
        let price = priced_at.and_then(|step| timeline.price(step));
        let name = |node| timeline.name(node, self.time);
        Record::default()
            .with("kind", verdict.key())
            .with("text", verdict.prose(timeline).to_string())
            .with("step", step)
            .with("round", round.map(|round| round + 1))
            .with("priority_us", price.map(|price| Value::micros(price.priority())))
            .with("now_in", into.map(|into| name(timeline.holder(into, self.time))))
            .with("now_in_all", Value::list(verdict.holders(timeline).into_iter().map(name)))
            .with("reason", reason)
            .with("meaning", verdict.meaning(timeline))
            .with("inferred_blockers", Value::list(verdict.blockers(timeline).into_iter().map(name)))
    }

    fn with_origin(&self, record: Record, node: NodeId) -> Record {
        let (program, strings) = (&self.timeline.program, &self.timeline.program.strings);
        let origin = program.instructions[node].origin;
        let stated = |text| Some(&strings[text]).filter(|text: &&str| !text.is_empty());
        let frames = program.stack(origin.frame).map(|frame| {
            Record::default()
                .with("file", &strings[frame.file])
                .with("line", frame.line)
                .with("function", stated(frame.function))
                .with("text", (self.source_line)(&strings[frame.file], frame.line))
        });
        record.with("op_name", stated(origin.op_name)).with("source", Value::list(frames))
    }

    fn member_records(&self) -> Value {
        let (timeline, program, body) = (self.timeline, &self.timeline.program, self.body());
        let elsewhere: foldhash::HashMap<_, _> =
            other_holders(timeline, self.node, self.last(), &body).into_iter().collect();
        let source = |source: &Source| match *source {
            Source::Member(index) => Value::from(index),
            Source::Outside(operand, _) => Value::from(timeline.name(operand, self.last())),
        };
        Value::list(body.members.iter().map(|member| {
            let node = member.instruction;
            let record = Record::default()
                .with("name", program.name_of(node))
                .with("opcode", program.opcode(node))
                .with("shape", &program.strings[program.shape(node).text])
                .with("operands", Value::list(member.operands.iter().map(source)))
                .with("joined_at", member.joined.map(|copy| copy.at))
                .with("other_holders", elsewhere.get(&node).map_or(0, Vec::len));
            self.with_origin(record, node)
        }))
    }
}
