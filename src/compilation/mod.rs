//! A module with all that is known about it: its stages, the lineage between them, and its kernels. Also how files
//! become one.

mod cursor;
mod files;
mod focus;
mod grouping;
mod kernel;
mod model;
mod packed;
mod place;
mod runtime;
mod sources;
mod stage;
mod traffic;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use self::cursor::Cursor;
pub use self::files::*;
pub use self::focus::{Focus, Focused};
pub use self::grouping::{Group, GroupBy, Grouping, NO_SOURCE};
pub use self::kernel::Kernel;
pub use self::packed::Packed;
pub use self::place::Place;
pub use self::runtime::{Allocated, Launches, Measurement};
use self::stage::Content;
pub use self::stage::Stage;
pub use self::traffic::{Output, Traffic};
use crate::formats::Position;
use crate::lineage::Lineage;
use crate::program::{CompId, Device, NodeId, Origins, SourceText, Step};
use crate::replay::check::Check;
use crate::replay::{Replay, StageId};

/// A dump has the pass as its first stage, and XLA:CPU's pair has a stage before the pass and one after. The final
/// module follows either. Any other file has one stage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    /// Identifies the first file's content, whatever its encoding and compression, on any platform. Links hold it.
    pub id: u64,
    stages: Vec<Rc<Stage>>,
    /// The lineage into each stage but the first.
    lineages: Vec<Rc<Lineage>>,
    /// Where a dump that has lost its module ends. It stays set when another file supplies the module.
    pub cut_off: Option<Position>,
    /// How many of a cut-off dump's lists of users don't fit the module that it is replayed on.
    pub lists_set_aside: usize,
    /// The file of the module before the pass, whose op names and source lines the replay has.
    pub before_file: Option<String>,
    /// The file of the module after the pass, and how the replay's end state compares with that.
    pub check: Option<(String, Rc<Check>)>,
    /// By a frame's path and line.
    pub source_lines: BTreeMap<String, BTreeMap<u32, SourceText>>,
    /// These three are about the final stage, and are only there with it.
    pub launches: Option<Rc<Launches>>,
    pub allocated: Option<Rc<Allocated>>,
    pub measurement: Option<Rc<Measurement>>,
    #[serde(skip)]
    derived: model::Derived,
}

/// What companion files add to a compilation. It is far smaller than the result, which matters to the page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Update {
    /// A cut-off dump's steps on the module before the pass, and how many lists of users were set aside for that.
    resumed: Option<(Rc<Stage>, usize)>,
    before_file: Option<String>,
    origins: Option<Rc<Origins>>,
    check: Option<(String, Rc<Check>)>,
    last: Option<(Rc<Stage>, Rc<Lineage>)>,
    source_lines: Vec<(String, u32, SourceText)>,
    launches: Option<Rc<Launches>>,
    allocated: Option<Rc<Allocated>>,
    measurement: Option<Rc<Measurement>>,
}

impl Compilation {
    pub fn new(first: Stage) -> Self {
        Self::starting_with(first, None)
    }

    fn starting_with(first: Stage, cut_off: Option<Position>) -> Self {
        Self { id: id(&first, cut_off), stages: vec![first.into()], cut_off, ..Self::default() }
    }

    /// Adds a stage at the end, and traces its nodes to those of the stage before.
    fn push(&mut self, stage: Stage) {
        self.lineages.push(Lineage::between_stages(self.last().timeline(), stage.timeline()).into());
        self.stages.push(stage.into());
    }

    pub fn apply(&mut self, update: Update) {
        if update.resumed.is_some() || update.origins.is_some() {
            self.derived = Default::default();
        }
        if let Some((stage, lists_set_aside)) = update.resumed {
            (self.stages[0], self.lists_set_aside) = (stage, lists_set_aside);
        }
        if update.origins.is_some() || update.check.is_some() {
            let first = Rc::make_mut(&mut self.stages[0]);
            first.derived = Default::default();
            if let Content::Pass(replay) = &mut first.content {
                replay.complete(
                    update.origins.as_deref(),
                    update.check.as_ref().map_or(&[], |it| &it.1.confirmed),
                );
            }
        }
        self.before_file = update.before_file.or(self.before_file.take());
        self.check = update.check.or(self.check.take());
        self.launches = update.launches.or(self.launches.take());
        self.allocated = update.allocated.or(self.allocated.take());
        self.measurement = update.measurement.or(self.measurement.take());
        if let Some((stage, lineage)) = update.last {
            self.stages.push(stage);
            self.lineages.push(lineage);
        }
        for (file, number, line) in update.source_lines {
            self.source_lines.entry(file).or_default().insert(number, line);
        }
    }

    pub fn updated(&self, update: Update) -> Self {
        let mut updated = self.clone();
        updated.apply(update);
        updated
    }

    pub fn stages(&self) -> impl DoubleEndedIterator<Item = &Stage> {
        self.stages.iter().map(|stage| &**stage)
    }

    pub fn stage(&self, id: StageId) -> &Stage {
        &self.stages[usize::from(id.0)]
    }

    pub fn first(&self) -> &Stage {
        &self.stages[0]
    }

    pub fn last(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    /// The module that runs, if it is among the files.
    pub fn final_stage(&self) -> Option<&Stage> {
        Some(self.last()).filter(|stage| stage.program().is_scheduled)
    }

    /// The stage that the fusion pass ends in, or the only one.
    pub fn after_pass(&self) -> &Stage {
        self.stages().rfind(|stage| !stage.program().is_scheduled).unwrap_or(self.first())
    }

    /// Whether it shows a fusion pass, by a log or by the modules around it.
    pub fn has_pass(&self) -> bool {
        self.replay().is_some() || self.after_pass().id() != self.first().id()
    }

    pub fn replay(&self) -> Option<&Replay> {
        self.first().replay()
    }

    /// The GPU that the dump describes.
    pub fn device(&self) -> Option<&Device> {
        self.replay()?.log.device.as_ref()
    }

    pub fn file(&self) -> &str {
        &self.first().file
    }

    /// The module's name, or the file's if the module is missing.
    pub fn name(&self) -> &str {
        Some(self.first().program().name.as_str()).filter(|name| !name.is_empty()).unwrap_or(self.file())
    }

    /// A dump that is cut off has none, until another file supplies its module.
    pub fn has_graph(&self) -> bool {
        self.first().program().entry.is_some()
    }

    /// Whether counts and totals may fall short of the module's: steps are missing, or the text is a fragment.
    pub fn is_partial(&self) -> bool {
        self.replay().is_some_and(|replay| replay.log.is_partial)
            || self.first().program().annotations.fragment.is_some()
    }

    pub fn lineage_into(&self, stage: StageId) -> Option<&Lineage> {
        self.lineages.get(usize::from(stage.0).checked_sub(1)?).map(|lineage| &**lineage)
    }

    /// The kernels that the pass left, and that no node of the last stage is known to come from.
    pub fn untraced_kernels(&self) -> &[NodeId] {
        let (after, last) = (self.after_pass(), self.last());
        last.derived.untraced.get_or_init(|| {
            let kernels = after.kernel_nodes(after.timeline().end());
            kernels.filter(|&kernel| self.follow_all(kernel, after.id(), last.id()).is_empty()).collect()
        })
    }

    /// The nodes of one stage's last state that hold a node of another, or that it holds, each once.
    pub fn follow_all(&self, node: NodeId, from: StageId, to: StageId) -> Vec<NodeId> {
        let timeline = self.stage(from).timeline();
        let mut nodes = timeline.holders(timeline.outermost(node), timeline.end());
        for lineage in &self.lineages[usize::from(from.0)..usize::from(to.0.max(from.0))] {
            nodes = distinct(nodes.iter().flat_map(|&it| lineage.successors(it)).map(|it| it.node));
        }
        for lineage in self.lineages[usize::from(to.0.min(from.0))..usize::from(from.0)].iter().rev() {
            nodes = distinct(nodes.iter().flat_map(|&it| lineage.sources(it)).map(|it| it.node));
        }
        nodes
    }

    /// The node that best stands for a node of another stage. Going back, that is the last of those that it holds.
    pub fn follow(&self, node: NodeId, from: StageId, to: StageId) -> Option<NodeId> {
        match from.cmp(&to) {
            std::cmp::Ordering::Equal => Some(node),
            std::cmp::Ordering::Less => self.follow_all(node, from, to).first().copied(),
            std::cmp::Ordering::Greater => self.follow_all(node, from, to).into_iter().max(),
        }
    }

    /// What a node is in another stage, if it has the same name at the end of both.
    pub fn namesake(&self, node: NodeId, from: StageId, to: StageId) -> Option<NodeId> {
        let name = |stage, node| self.stage(stage).timeline().name(node, self.end_of(stage).step);
        self.follow(node, from, to).filter(|&other| name(to, other) == name(from, node))
    }

    /// The computation of another stage that has this one's nodes. Later passes may rename a computation.
    pub fn follow_computation(&self, computation: CompId, from: StageId, to: StageId) -> Option<CompId> {
        let (own, other) = (self.stage(from).program(), self.stage(to).program());
        if from == to {
            return Some(computation);
        }
        if own.entry == Some(computation) {
            return other.entry;
        }
        other.find_computation(own.computation_name(computation)).or_else(|| {
            let node = own.computations[computation]
                .instructions
                .iter()
                .rev()
                .find_map(|&it| self.follow(it, from, to))?;
            Some(other.instructions[node].computation)
        })
    }

    /// The text of a frame's line, without its indentation. An export without consent has emptied it.
    pub fn source_line(&self, file: &str, line: u32) -> Option<&str> {
        let SourceText(text) = self.source_lines.get(file)?.get(&line)?;
        (!text.is_empty()).then_some(text)
    }
}

fn distinct(nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
    let mut seen = foldhash::HashSet::default();
    nodes.filter(|&node| seen.insert(node)).collect()
}

/// Links that were made with any release hold this hash, so it must never change.
fn id(first: &Stage, cut_off: Option<Position>) -> u64 {
    let program = first.program();
    // FNV-1a, a word at a time. The page waits for this, and a checksum of every byte would take ten times as long.
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut add = |word: u64| hash = (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(5);
    // A cut-off dump's module is a companion.
    if cut_off.is_none() {
        let shapes = program.shapes.iter().map(|shape| &program.strings[shape.text]);
        let first_names = program.instructions.keys().take(1000).map(|node| program.name_of(node));
        for byte in shapes.chain(first_names).chain([&*program.name]).flat_map(str::bytes) {
            add(byte.into());
        }
        for instruction in &program.instructions {
            add((instruction.name.index() as u64) << 32 | instruction.opcode.index() as u64);
            add(instruction.shape.0.into());
        }
        for operand in &program.operands {
            add(operand.0.into());
        }
    }
    for step in first.replay().iter().flat_map(|replay| &replay.log.steps) {
        let time = if let Step::Update { us_fused, .. } = step { us_fused.to_bits() } else { 0 };
        add((step.producer().index() as u64) << 32 | u64::from(time));
    }
    hash
}
