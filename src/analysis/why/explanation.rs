//! A node or an edge in full, as `fusionscope explain` prints it: the page's inspector and the story together.

use super::phrases::operation;
use super::story::{self, SourceLine, is_launched, last_seen, other_holders};
use super::traffic::Traffic;
use super::{Outcome, Record, Value, Verdict, explain_reason};
use crate::analysis::{Block, Cell, Prose, Section, Table};
use crate::program::{Kind, NodeId};
use crate::replay::{Body, Member, Source, Time, Timeline};
use crate::units::count;

/// How many operands the text lists.
const LISTED_OPERANDS: usize = 12;

/// A question about a node, or about its edge to one user.
pub struct Explanation<'a> {
    pub timeline: &'a Timeline,
    pub node: NodeId,
    pub user: Option<NodeId>,
    pub time: Time,
    pub source_line: SourceLine<'a>,
}

impl Explanation<'_> {
    pub fn verdict(&self) -> Verdict {
        match self.user {
            Some(user) => Verdict::of_edge(self.timeline, self.node, user, self.time),
            None => Verdict::of_node(self.timeline, self.node, self.time),
        }
    }

    /// The state that the node is described in.
    fn last(&self) -> Time {
        last_seen(self.timeline, self.node, self.time)
    }

    fn body(&self) -> Body {
        let is_fusion = self.timeline.is_fusion(self.node, self.last());
        if is_fusion { self.timeline.body(self.node, self.last()) } else { Body::default() }
    }

    /// The edges that leave the node, with those that fusion has ended if it is gone.
    fn edges(&self) -> Vec<(NodeId, Verdict)> {
        let timeline = self.timeline;
        let round = timeline.round_of(timeline.gone_at(self.node)).filter(|_| self.last() < self.time);
        let before = round.map_or(self.last(), |round| timeline.rounds[round].start);
        let edge = |user| (user, Verdict::of_edge(timeline, self.node, user, self.time));
        timeline.users(self.node, before).map(edge).collect()
    }

    /// The answer for people.
    pub fn sections(&self) -> Vec<Section> {
        let timeline = self.timeline;
        let name = timeline.name(self.node, self.last());
        if let Some(user) = self.user {
            let title = format!("{name} → {}", timeline.name(user, self.time));
            return vec![Section::new(title, vec![Block::Paragraph(self.verdict().prose(timeline))])];
        }
        let mut sections = vec![Section::new(name, vec![Block::Fields(self.basics())])];
        sections.extend(story::sections(timeline, self.node, self.time, self.source_line));
        let row = |(user, verdict): (NodeId, Verdict)| {
            let user = Prose::default().node(timeline, user, self.time);
            vec![Cell::Text(user), Cell::Text(Prose::new(verdict.label()))]
        };
        let rows: Vec<_> = self.edges().into_iter().map(row).collect();
        if !rows.is_empty() {
            sections.push(Section::new(
                "Users",
                vec![Block::Table(Table { columns: vec!["User", "Edge"], rows })],
            ));
        }
        let body = self.body();
        if !body.members.is_empty() {
            sections.push(Section::new("Inner graph", vec![Block::Code(self.inner_graph(&body))]));
        }
        sections
    }

    fn basics(&self) -> Vec<(String, Prose)> {
        let (timeline, program, node) = (self.timeline, &self.timeline.program, self.node);
        let code = |text: &str| Prose::default().code(text);
        let mut fields = vec![
            ("Op", code(operation(timeline, node, self.last()))),
            ("Shape", code(&program.strings[program.shape(node).text])),
            ("Computation", code(program.computation_name(program.instructions[node].computation))),
        ];
        let operands: Vec<_> = timeline.operands(node, self.last()).collect();
        if !operands.is_empty() {
            fields.push((
                "Operands",
                Prose::default().nodes(timeline, &operands, self.last(), LISTED_OPERANDS),
            ));
        }
        if !timeline.log.steps.is_empty() {
            let text = format!("step {} of {}", count(self.time as usize), count(timeline.end() as usize));
            fields.push(("As of", Prose::new(text)));
        }
        fields.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()
    }

    /// A line for each member. Copies share a name, so members are numbered.
    fn inner_graph(&self, body: &Body) -> String {
        let (timeline, program) = (self.timeline, &self.timeline.program);
        let source = |source: &Source| match *source {
            Source::Member(index) => format!("#{index}"),
            Source::Outside(operand) => timeline.name(operand, self.last()).to_owned(),
        };
        let list = |sources: &[Source]| sources.iter().map(source).collect::<Vec<_>>().join(", ");
        let line = |(index, member): (usize, &Member)| {
            let (node, instruction) = (member.instruction, &program.instructions[member.instruction]);
            let inside = match instruction.kind {
                Kind::Constant => program.strings[instruction.literal].to_owned(),
                _ => list(&member.operands),
            };
            let shape = program.shape_label(instruction.shape);
            format!("#{index} {} = {shape} {}({inside})\n", program.name_of(node), program.opcode(node))
        };
        body.members.iter().enumerate().map(line).collect::<String>() + "returns " + &list(&body.outputs)
    }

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
            .with(
                "steps",
                Value::list(super::verdict::steps_around(timeline, node, self.time).0.iter().copied()),
            );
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
            .with("priority_us", price.map(|price| price.priority()))
            .with("now_in", into.map(|into| name(timeline.holder(into, self.time))))
            .with("reason", reason)
            .with("meaning", reason.and_then(explain_reason))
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
            Source::Outside(operand) => Value::from(timeline.name(operand, self.last())),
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
