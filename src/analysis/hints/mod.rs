//! Patterns in the last stage that a change to the user's program can remove. `docs/hints.md` has the rules.

mod copied;
mod hoisted;
mod kept;
mod scores;
mod trace;
mod undonated;

use super::repeats::{Repeat, Repeats};
use crate::compilation::{Compilation, Output, Stage};
use crate::lists::ranked;
use crate::program::{Kind, NodeId, Program, ShapeId, ShapeKind, Total};
use crate::replay::Source;

/// Smaller values are not looked at.
const SMALLEST_VALUE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    /// A broadcast is written before a loop, and each trip reads all of it.
    Hoisted,
    /// A buffer is copied because its old value is read after an update in place.
    Copied,
    /// Attention's scores go through memory between two products.
    Scores,
    /// A result is an update of an argument that is not donated.
    Undonated,
    /// A value of the forward pass waits for the backward pass at the peak of memory.
    Kept,
}

impl HintKind {
    const ALL: [Self; 5] = [Self::Hoisted, Self::Copied, Self::Scores, Self::Undonated, Self::Kept];

    /// Whether its bytes are held at one time. Those of the other kinds are moved in one run of the program.
    pub fn saves_memory(self) -> bool {
        matches!(self, Self::Undonated | Self::Kept)
    }

    /// The bytes that have to be at stake, and their part of the program's memory or traffic.
    fn threshold(self) -> (u64, f64) {
        match self {
            Self::Hoisted | Self::Copied | Self::Scores => (16 << 20, 0.01),
            Self::Undonated => (16 << 20, 0.05),
            // Its cure costs time.
            Self::Kept => (128 << 20, 0.2),
        }
    }
}

/// All the places at which one pattern occurs.
pub struct Hint {
    pub kind: HintKind,
    /// The largest first. There is at least one.
    pub sites: Vec<Repeat<Site>>,
}

/// One occurrence. Its nodes are of the last stage.
#[derive(Clone, Copy)]
pub struct Site {
    /// The broadcast, the update, the first product, the argument, or the writer of the kept value.
    pub node: NodeId,
    /// The shape of the value that is at stake.
    pub shape: ShapeId,
    /// What reads the broadcast, the old value or the kept value; the second product; or what computes the result.
    pub reader: NodeId,
    /// The loop, the copy if it is there yet, or the softmax.
    pub between: Option<NodeId>,
    pub bytes: Total,
}

impl Repeat<Site> {
    pub fn bytes(&self) -> Total {
        self.for_all_nodes(self.finding.bytes)
    }
}

impl Hint {
    pub fn bytes(&self) -> Total {
        self.sites.iter().map(|site| site.bytes()).sum()
    }
}

/// At most one hint of each kind, with the most bytes at stake first.
pub fn hints(compilation: &Compilation) -> Vec<Hint> {
    let (stage, mut hints) = (compilation.last(), Vec::new());
    // Before fusion, every value would seem to go through memory.
    if !compilation.has_pass() && compilation.final_stage().is_none() {
        return hints;
    }
    for kind in HintKind::ALL {
        let sites = match kind {
            HintKind::Hoisted => hoisted::sites(stage),
            HintKind::Copied => copied::sites(stage),
            HintKind::Scores => scores::sites(compilation),
            HintKind::Undonated => undonated::sites(stage),
            HintKind::Kept => kept::sites(compilation),
        };
        let bytes = sites.iter().map(|site| site.bytes).sum::<Total>().value;
        let whole = || if kind.saves_memory() { memory(compilation) } else { stage.bytes_moved().value };
        let (least_bytes, least_share) = kind.threshold();
        if bytes < least_bytes || (bytes as f64) < least_share * whole() as f64 {
            continue;
        }
        let mut repeats = Repeats::new(compilation, compilation.end());
        for site in sites {
            repeats.add(site.node, site.bytes, site);
        }
        let mut sites = repeats.ranked(|site| site.bytes().value as f64);
        // An argument has a name but no line, so that of its update stands in.
        for site in sites.iter_mut().filter(|site| site.place.line.is_empty()) {
            site.place.line = compilation.place(site.cursor, reading_op(stage, &site.finding)).line;
        }
        hints.push(Hint { kind, sites });
    }
    ranked(hints, |hint| hint.bytes().value as f64)
}

/// The op that reads a site's value. Its fusion may update several values, each on a line of its own.
fn reading_op(stage: &Stage, site: &Site) -> NodeId {
    let timeline = stage.timeline();
    if !timeline.is_fusion(site.reader, timeline.end()) {
        return site.reader;
    }
    let is_value = |source: &Source| matches!(*source, Source::Outside(node, _) if node == site.node);
    let members = timeline.body(site.reader, timeline.end()).members;
    members
        .iter()
        .find(|member| member.operands.iter().any(is_value))
        .map_or(site.reader, |it| it.instruction)
}

/// The peak of the device's memory, or without XLA's buffers, the arguments that are part of it.
fn memory(compilation: &Compilation) -> u64 {
    let program = compilation.last().program();
    let arguments = || {
        let nodes = program.entry.iter().flat_map(|&entry| &program.computations[entry].instructions);
        let parameters = nodes.filter(|&&node| matches!(program.kind(node), Kind::Parameter(_)));
        parameters.fold(0, |sum: u64, &node| sum.saturating_add(program.shape(node).bytes.unwrap_or(0)))
    };
    compilation.allocated.as_ref().and_then(|it| it.peak_on_device()).map_or_else(arguments, |peak| peak.1)
}

fn shape_of(program: &Program, output: Output) -> ShapeId {
    let whole = program.instructions[output.node].shape;
    match (&program.shapes[whole].kind, output.part) {
        (ShapeKind::Tuple(parts), Some(part)) => parts.get(part).copied().unwrap_or(whole),
        _ => whole,
    }
}

/// The bytes of an array on the device, unless they are too few to matter.
fn large(program: &Program, shape: ShapeId) -> Option<u64> {
    let shape = &program.shapes[shape];
    shape.elements()?;
    shape.bytes.filter(|&bytes| bytes >= SMALLEST_VALUE && !shape.is_on_host)
}

/// The loops, branches and calls that a node runs in, the innermost first.
fn callers(stage: &Stage, node: NodeId) -> impl Iterator<Item = NodeId> {
    let caller = |&node: &NodeId| stage.timeline().caller(stage.program().computation_of(node));
    std::iter::successors(caller(&node), caller).take(crate::limits::NESTING)
}

fn is_loop(program: &Program, node: NodeId) -> bool {
    program.callee(node, "body").is_some()
}
