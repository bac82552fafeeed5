//! A node or an edge in full, as the page's inspector and `fusionscope explain` show it.

mod record;

use foldhash::{HashMap, HashSet};

use super::kernels::ranked;
use super::phrases::{described, operation};
use super::story::{self, SourceLine};
use super::{Outcome, Verdict};
use crate::analysis::{Block, Cell, Prose, Section, describe};
use crate::program::{FusionKind, Kind, NodeId, ShapeKind};
use crate::replay::{Body, Member, Source, Stage, Time, Timeline};
use crate::units::{bytes, count};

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
        self.timeline.last_seen(self.node, self.time)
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

    /// The answer for people. The first section has the name, the verdict and the basic facts.
    pub fn sections(&self) -> Vec<Section> {
        let (timeline, node) = (self.timeline, self.node);
        let (name, verdict) = (timeline.name(node, self.last()), self.verdict());
        let mut opening = vec![Block::Paragraph(verdict.prose(timeline))];
        if let Some(user) = self.user {
            let ends = [("Producer", node), ("Consumer", user)];
            let ends = ends.map(|(label, end)| (label.to_owned(), described(timeline, &[end], self.time)));
            opening
                .push(Block::Fields(ends.into_iter().chain([("Shape".to_owned(), self.shape())]).collect()));
            return vec![Section::new(format!("{name} → {}", timeline.name(user, self.time)), opening)];
        }
        // Every node of a lone module would say the same.
        if timeline.stage == Stage::Still && verdict.outcome == Outcome::NoLog {
            opening.clear();
        }
        opening.push(Block::Fields(self.basics()));
        let mut sections = vec![Section::new(name, opening)];
        sections.extend(describe::node_sections(timeline, node));
        sections.push(Section::new("Users", self.users()));
        sections.extend(story::sections(timeline, node, self.time, self.source_line));
        sections.extend([Section::new("Members", self.members()), self.text()]);
        sections.retain(|section| !section.blocks.is_empty());
        sections
    }

    /// The shape, and its size if that is known.
    fn shape(&self) -> Prose {
        let program = &self.timeline.program;
        let shape = program.shape(self.node);
        // A loop's tuple can have a thousand parts.
        let text = match shape.kind {
            ShapeKind::Tuple(_) => program.shape_label(program.instructions[self.node].shape),
            _ => program.strings[shape.text].to_owned(),
        };
        Prose::default()
            .code(text)
            .text(shape.bytes.map_or(String::new(), |size| format!(" · {}", bytes(size))))
    }

    fn basics(&self) -> Vec<(String, Prose)> {
        let (timeline, program, node, last) = (self.timeline, &self.timeline.program, self.node, self.last());
        let code = |text: &str| Prose::default().code(text);
        let kind =
            timeline.fusion_kind(node, last).map_or(String::new(), |kind| format!(" · {}", kind_name(kind)));
        let mut fields = vec![
            ("Op", code(operation(timeline, node, last)).text(kind)),
            ("Shape", self.shape()),
            ("Computation", code(program.computation_name(program.instructions[node].computation))),
        ];
        let operands: Vec<_> = timeline.operands(node, last).collect();
        if !operands.is_empty() {
            fields.push(("Operands", Prose::default().nodes(timeline, &operands, last, LISTED_OPERANDS)));
        }
        if !timeline.log.steps.is_empty() {
            let text = format!("step {} of {}", count(self.time as usize), count(timeline.end() as usize));
            fields.push(("As of", Prose::new(text)));
        }
        fields.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()
    }

    /// Each user, with the edge's verdict in brief, and a mark on those that block the rest.
    fn users(&self) -> Vec<Block> {
        let timeline = self.timeline;
        let own = self.verdict();
        let (blockers, own_brief) = (HashSet::from_iter(own.blamed_users(timeline)), own.brief(timeline));
        let mut edges = self.edges();
        if !blockers.is_empty() {
            edges = ranked(edges, |(user, _)| f64::from(blockers.contains(user)));
        }
        let row = |(user, verdict): (NodeId, Verdict)| {
            let brief = match verdict.reason(timeline) {
                Some(_) if blockers.contains(&user) => Prose::new("blocks it").inferred().text(": "),
                Some(_) if !blockers.is_empty() => Prose::new("blocked by another: "),
                Some(_) => Prose::new("refused: "),
                None => Prose::default(),
            };
            let brief = match verdict.outcome {
                Outcome::NoLog => Cell::Empty,
                // A refusal holds for every edge, and a hub has too many to work it out again for each.
                outcome if outcome == own.outcome => Cell::Text(brief.edge(own_brief, self.node, user)),
                _ => Cell::Text(brief.edge(verdict.brief(timeline), self.node, user)),
            };
            vec![Cell::Text(described(timeline, &[user], self.time)), brief]
        };
        story::table(&["User", "Edge"], edges.into_iter().map(row).collect())
    }

    /// Each instruction once, with the root first.
    fn members(&self) -> Vec<Block> {
        let (timeline, program, body) = (self.timeline, &self.timeline.program, self.body());
        let mut copies: HashMap<NodeId, usize> = HashMap::default();
        body.members.iter().for_each(|member| *copies.entry(member.instruction).or_default() += 1);
        let row = |member: &Member| {
            let (node, copies) = (member.instruction, copies.remove(&member.instruction)?);
            let shape = program.shape_label(program.instructions[node].shape);
            Some(vec![Cell::count(copies), Cell::Text(described(timeline, &[node], 0).text(" ").code(shape))])
        };
        story::table(&["Copies", "Instruction"], body.members.iter().rev().filter_map(row).collect())
    }

    /// The file has no text for a fusion that the pass made or changed, only for what that started as.
    fn text(&self) -> Section {
        let title = match (
            self.timeline.absorptions(self.node, self.last()),
            self.timeline.program.fusion_body(self.node),
        ) {
            ([], _) => "Text",
            (_, None) => "Text of its root",
            (_, Some(_)) => "Text before the pass",
        };
        Section::new(title, vec![Block::Code(describe::instruction_text(self.timeline, self.node))])
    }

    /// A fusion's inner graph as text, a line for each member. Copies share a name, so members are numbered.
    pub fn inner_graph(&self) -> Option<Section> {
        let body = Some(self.body()).filter(|body| self.user.is_none() && !body.members.is_empty())?;
        let (timeline, program) = (self.timeline, &self.timeline.program);
        let source = |source: &Source| match *source {
            Source::Member(index) => format!("#{index}"),
            Source::Outside(operand, _) => timeline.name(operand, self.last()).to_owned(),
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
        let lines: String = body.members.iter().enumerate().map(line).collect();
        Some(Section::new("Inner graph", vec![Block::Code(lines + "returns " + &list(&body.outputs))]))
    }
}

fn kind_name(kind: FusionKind) -> &'static str {
    match kind {
        FusionKind::Loop => "kLoop",
        FusionKind::Input => "kInput",
        FusionKind::Output => "kOutput",
        FusionKind::Triton => "kCustom, Triton",
        FusionKind::Custom => "kCustom",
    }
}
