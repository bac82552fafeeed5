//! A node or an edge in full, as the page's inspector and `fusionscope explain` show it.

mod details;
mod json;
mod loss;

use foldhash::{HashMap, HashSet};

pub use self::json::ExplanationJson;
use super::phrases::{LISTED_HOLDERS, described, ops};
use super::{Block, Cell, Prose, Section, Table, describe, stage};
use crate::analysis::verdict::{Outcome, Verdict};
use crate::compilation::{Compilation, Cursor, Stage};
use crate::lists::ranked;
use crate::program::{FusionKind, Kind, NodeId, ShapeKind};
use crate::replay::{Body, Member, Source, Time, Timeline};
use crate::units::{bytes, count};

/// How many operands the text lists.
const LISTED_OPERANDS: usize = 12;
/// How many of a fusion's commonest ops its tooltip names.
const LISTED_OPS: usize = 6;

/// A question about a node, or about its edge to one user.
#[derive(Clone, Copy)]
pub struct Explanation<'a> {
    pub compilation: &'a Compilation,
    pub cursor: Cursor,
    pub node: NodeId,
    pub user: Option<NodeId>,
}

impl<'a> Explanation<'a> {
    pub fn verdict(&self) -> Verdict<'a> {
        match self.user {
            Some(user) => Verdict::of_edge(self.compilation, self.cursor, self.node, user),
            None => Verdict::of_node(self.compilation, self.cursor, self.node),
        }
    }

    fn stage(&self) -> &'a Stage {
        self.compilation.stage(self.cursor.stage)
    }

    pub fn timeline(&self) -> &'a Timeline {
        self.stage().timeline()
    }

    /// The state that the node is described in.
    fn last(&self) -> Time {
        self.timeline().last_seen(self.node, self.cursor.step)
    }

    fn body(&self) -> Body {
        let is_fusion = self.timeline().is_fusion(self.node, self.last());
        if is_fusion { self.timeline().body(self.node, self.last()) } else { Body::default() }
    }

    /// The edges that leave the node, with those that fusion has ended if it is gone.
    fn edges(&self) -> Vec<(NodeId, Verdict<'a>)> {
        let before = match self.stage().replay().and_then(|replay| replay.round_at(replay.gone_at(self.node)))
        {
            Some(round) if self.last() < self.cursor.step => round.start,
            _ => self.last(),
        };
        let edge = |user| (user, Self { user: Some(user), ..*self }.verdict());
        self.timeline().users(self.node, before).map(edge).collect()
    }

    /// The final kernels that the node ends in.
    fn final_kernels(&self) -> Option<(&'a Timeline, Vec<NodeId>)> {
        let last = self.compilation.final_stage()?;
        let mut kernels = self.compilation.follow_all(self.node, self.cursor.stage, last.id());
        kernels.retain(|&kernel| last.is_kernel(kernel, 0));
        Some((last.timeline(), kernels))
    }

    /// What a node of a later stage was in the stage before.
    pub fn origin(&self) -> Option<Prose> {
        let lineage = self.compilation.lineage_into(self.cursor.stage)?;
        let earlier = self.compilation.stages().rfind(|stage| stage.id() < self.cursor.stage)?.timeline();
        let sources: Vec<_> =
            lineage.sources(self.timeline().outermost(self.node)).iter().map(|it| it.node).collect();
        let is_final = self.cursor > self.compilation.end_of_pass();
        let words = match sources.len() {
            // The verdict says what can be said of a final node without an origin.
            0 if is_final => return None,
            0 => "It matches nothing in the module before the pass",
            1 if is_final => "Before the later passes it was ",
            1 => "It comes from ",
            _ if is_final => "It was merged by a later pass from ",
            _ => "The pass made it from ",
        };
        Some(Prose::new(words).nodes(earlier, &sources, earlier.end(), LISTED_HOLDERS).inferred().text("."))
    }

    /// A title, lines of facts, and last the verdict or an empty line.
    pub fn tooltip(&self, with_verdict: bool) -> Vec<String> {
        let (timeline, program, node, time) =
            (self.timeline(), &self.timeline().program, self.node, self.cursor.step);
        let user = self.user.map(|user| format!(" → {}", timeline.name(user, time))).unwrap_or_default();
        let size = program.shape(node).bytes.map(|size| format!(" · {}", bytes(size))).unwrap_or_default();
        let shape = program.short_shape(node);
        let mut lines = vec![
            format!("{}{user}", timeline.name(node, time)),
            format!("{} {shape}{size}", timeline.opcode(node, time)),
        ];
        if self.user.is_none() && timeline.is_fusion(node, time) {
            lines.push(ops(timeline.ops(node, time), LISTED_OPS));
        }
        lines.push(if with_verdict { self.verdict().prose().to_string() } else { String::new() });
        lines
    }

    /// The selection in one sentence, for screen readers.
    pub fn announcement(&self) -> String {
        let (timeline, program, node, time) =
            (self.timeline(), &self.timeline().program, self.node, self.cursor.step);
        let (name, shape) = (timeline.name(node, time), program.short_shape(node));
        let what = match self.user {
            Some(user) => format!("the edge from {name} to {}", timeline.name(user, time)),
            None => format!("{name}, {} {shape}", timeline.opcode(node, time)),
        };
        format!("Selected {what}: {}.", self.verdict().brief())
    }

    /// The answer for people. The first section has the name, the verdict and the basic facts.
    pub fn sections(&self) -> Vec<Section> {
        let (timeline, node) = (self.timeline(), self.node);
        let (name, verdict) = (timeline.name(node, self.last()), self.verdict());
        let mut opening = vec![Block::Paragraph(verdict.prose())];
        if let Some(user) = self.user {
            let ends = [("Producer", node), ("Consumer", user)];
            let ends =
                ends.map(|(label, end)| (label.to_owned(), described(timeline, &[end], self.cursor.step)));
            opening
                .push(Block::Fields(ends.into_iter().chain([("Shape".to_owned(), self.shape())]).collect()));
            return vec![Section::new(
                format!("{name} → {}", timeline.name(user, self.cursor.step)),
                opening,
            )];
        }
        // Every node of a lone module would say the same.
        if (!self.compilation.has_pass() || self.cursor > self.compilation.end_of_pass())
            && verdict.outcome == Outcome::NoLog
        {
            opening.clear();
        }
        opening.extend(self.origin().map(Block::Paragraph));
        opening.push(self.basics());
        let mut sections = vec![Section::new(name, opening)];
        if let Some((last, kernels)) = self
            .final_kernels()
            .filter(|(_, kernels)| !kernels.is_empty() && self.cursor < self.compilation.end())
        {
            sections.push(Section::paragraph(
                if kernels.len() == 1 { "Ends in the final kernel" } else { "Ends in the final kernels" },
                Prose::default().nodes(last, &kernels, 0, LISTED_HOLDERS).inferred(),
            ));
        }
        sections.push(Section::new("What fusing would cost", loss::blocks(&verdict)));
        sections.extend(describe::node_sections(timeline, node));
        sections.push(Section::new("Users", self.users()));
        sections.extend(self.details());
        sections.push(Section::new("Members", self.members()));
        sections.extend(describe::config_section(&timeline.program, node));
        sections.push(self.text());
        sections.retain(|section| !section.blocks.is_empty());
        sections
    }

    /// The shape, and its size if that is known.
    fn shape(&self) -> Prose {
        let program = &self.timeline().program;
        let shape = program.shape(self.node);
        // A loop's tuple can have a thousand parts.
        let text = match shape.kind {
            ShapeKind::Tuple(_) => program.short_shape(self.node),
            _ => program.strings[shape.text].to_owned(),
        };
        Prose::default()
            .code(text)
            .text(shape.bytes.map_or(String::new(), |size| format!(" · {}", bytes(size))))
    }

    fn basics(&self) -> Block {
        let (timeline, program, node, last) =
            (self.timeline(), &self.timeline().program, self.node, self.last());
        let code = |text: &str| Prose::default().code(text);
        let kind =
            timeline.fusion_kind(node, last).map_or(String::new(), |kind| format!(" · {}", kind_name(kind)));
        let mut fields = vec![
            ("Op", code(timeline.operation(node, last)).text(kind)),
            ("Shape", self.shape()),
            ("Computation", code(program.computation_name(program.computation_of(node)))),
        ];
        let place = stage::place(&self.compilation.place(Cursor { step: last, ..self.cursor }, node));
        if !place.is_empty() {
            fields.insert(0, ("Place", Prose::new(place)));
        }
        let operands: Vec<_> = timeline.operands(node, last).collect();
        if !operands.is_empty() {
            fields.push(("Operands", Prose::default().nodes(timeline, &operands, last, LISTED_OPERANDS)));
        }
        if timeline.end() > 0 {
            let text =
                format!("step {} of {}", count(self.cursor.step as usize), count(timeline.end() as usize));
            fields.push(("As of", Prose::new(text)));
        }
        Block::fields(fields)
    }

    /// Each user, with the edge's verdict in brief, and a mark on those that block the rest.
    fn users(&self) -> Vec<Block> {
        let timeline = self.timeline();
        let own = self.verdict();
        let (blockers, own_brief) = (
            HashSet::from_iter(if own.cursor == self.cursor { own.blamed_users() } else { Vec::new() }),
            own.brief(),
        );
        let mut edges = self.edges();
        if !blockers.is_empty() {
            edges = ranked(edges, |(user, _)| f64::from(blockers.contains(user)));
        }
        let row = |(user, verdict): (NodeId, Verdict)| {
            let brief = match verdict.reason() {
                Some(_) if blockers.contains(&user) => Prose::new("blocks it").inferred().text(": "),
                Some(_) if !blockers.is_empty() => Prose::new("blocked by another: "),
                Some(_) => Prose::new("refused: "),
                None => Prose::default(),
            };
            let brief = match verdict.outcome {
                Outcome::NoLog => Cell::Empty,
                // A refusal holds for every edge, and a hub has too many to work it out again for each.
                outcome if outcome == own.outcome => Cell::Text(brief.edge(own_brief, self.node, user)),
                _ => Cell::Text(brief.edge(verdict.brief(), self.node, user)),
            };
            vec![Cell::Text(described(timeline, &[user], self.cursor.step)), brief]
        };
        Vec::from_iter(Table::block(&["User", "Edge"], edges.into_iter().map(row).collect()))
    }

    /// Each instruction once, with the root first.
    fn members(&self) -> Vec<Block> {
        let (timeline, program, body) = (self.timeline(), &self.timeline().program, self.body());
        let mut copies: HashMap<NodeId, usize> = HashMap::default();
        for member in &body.members {
            *copies.entry(member.instruction).or_default() += 1;
        }
        let row = |member: &Member| {
            let (node, copies) = (member.instruction, copies.remove(&member.instruction)?);
            let shape = program.short_shape(node);
            Some(vec![Cell::count(copies), Cell::Text(described(timeline, &[node], 0).text(" ").code(shape))])
        };
        Vec::from_iter(Table::block(
            &["Copies", "Instruction"],
            body.members.iter().rev().filter_map(row).collect(),
        ))
    }

    /// The file has no text for a fusion that the pass made or changed, only for what that started as.
    fn text(&self) -> Section {
        let title = match (
            self.timeline().absorptions(self.node, self.last()),
            self.timeline().program.fusion_body(self.node),
        ) {
            ([], _) => "Text",
            (_, None) => "Text of its root",
            (_, Some(_)) => "Text before the pass",
        };
        Section::new(title, vec![Block::Code(describe::instruction_text(self.timeline(), self.node))])
    }

    /// A fusion's inner graph as text, a line for each member. Copies share a name, so members are numbered.
    pub fn inner_graph(&self) -> Option<Section> {
        let body = self.body();
        if self.user.is_some() || body.members.is_empty() {
            return None;
        }
        let (timeline, program) = (self.timeline(), &self.timeline().program);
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
