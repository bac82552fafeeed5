//! Works out what a fusion pass did from the modules before and after it.
//!
//! The pass renames whatever it copies into a fusion, but keeps the order of operands. So the walk starts at
//! the roots and at the names that survive, and follows the operands of both modules in step.

use foldhash::{HashMap, HashSet};

use super::{MatchedFusion, Timeline, TooLarge};
use crate::program::{CompId, Kind, NodeId, Program};

/// How many of the members that could join a fusion next are tried for one that fits.
const CANDIDATES: usize = 256;

/// The two states around a pass that keeps no log.
///
/// Fusions that can't be traced to `before`, such as multi-output ones, are counted in the module's sections.
pub fn match_pass(before: Program, after: &Program) -> Result<Timeline, TooLarge> {
    let earlier: HashMap<_, _> =
        before.computations.keys().map(|id| (before.computation_name(id), id)).collect();
    let mut matcher = Matcher { before: &before, after, fusions: Vec::new() };
    for computation in after.outer_computations() {
        let namesake = earlier.get(after.computation_name(computation)).copied();
        if let Some(original) = namesake.or(before.entry.filter(|_| after.entry == Some(computation))) {
            matcher.computation(original, computation);
        }
    }
    let fusions = matcher.fusions;
    let mut timeline = Timeline::matched(before, &fusions)?;
    let missed = missed_fusions(&timeline, after);
    if let Some(first) = missed.first() {
        let words = format!("{}, such as {first}", crate::units::count(missed.len()));
        timeline
            .program
            .annotations
            .header
            .push(("Later fusions that could not be traced".to_owned(), words));
    }
    Ok(timeline)
}

/// The later module's fusions that the timeline doesn't end with, member for member.
fn missed_fusions<'a>(timeline: &Timeline, after: &'a Program) -> Vec<&'a str> {
    let (before, end) = (&timeline.program, timeline.end());
    let mut sizes = HashMap::default();
    for node in
        before.instructions.keys().filter(|&node| timeline.exists(node, end) && timeline.is_fusion(node, end))
    {
        timeline.for_each_member(node, end, |_| *sizes.entry(timeline.name(node, end)).or_default() += 1);
    }
    let live = after.live_computations();
    let is_member =
        |&&node: &&NodeId| !matches!(after.instructions[node].kind, Kind::Parameter(_) | Kind::Tuple);
    let is_missed = |&node: &NodeId| {
        let body = after.fusion_body(node).filter(|_| live[after.instructions[node].computation]);
        let size = body.map(|body| after.computations[body].instructions.iter().filter(is_member).count());
        size.is_some_and(|size| sizes.get(after.name_of(node)).unwrap_or(&0) != &size)
    };
    after.instructions.keys().filter(is_missed).map(|node| after.name_of(node)).collect()
}

/// An instruction of the later module, and the one of the earlier module that computes the same value.
type Pair = (NodeId, NodeId);

struct Matcher<'a, 'b> {
    before: &'b Program,
    after: &'a Program,
    fusions: Vec<MatchedFusion<'a>>,
}

/// A copy of an earlier instruction inside a later fusion, or one of that fusion's parameters.
struct Duplicate {
    original: NodeId,
    /// Indices of other copies; `None` for a parameter.
    operands: Option<Vec<usize>>,
    /// Its uses by copies that have not joined the fusion yet.
    waiting: usize,
}

impl Matcher<'_, '_> {
    fn computation(&mut self, original: CompId, computation: CompId) {
        let (before, after) = (self.before, self.after);
        let (original, computation) = (&before.computations[original], &after.computations[computation]);
        let named: HashMap<_, _> =
            original.instructions.iter().map(|&node| (before.name_of(node), node)).collect();
        let mut originals: HashMap<_, _> = computation.root.zip(original.root).into_iter().collect();
        // Users come first, so a producer is copied before it becomes a fusion itself.
        for &node in computation.instructions.iter().rev() {
            let namesake =
                named.get(after.name_of(node)).filter(|&&it| before.opcode(it) == after.opcode(node));
            let Some(&original) = originals.get(&node).or(namesake) else { continue };
            let is_library_call = after.opcode(node) != "fusion";
            let operands = match after.fusion_body(node).filter(|_| !is_library_call) {
                Some(body) => self.fusion(node, body, original),
                None => self.operand_pairs((node, original)),
            };
            originals.extend(operands.into_iter().flatten());
        }
    }

    /// The operands of two instructions that do the same.
    fn operand_pairs(&self, (node, original): Pair) -> Option<Vec<Pair>> {
        let (operands, originals) = (self.after.operands(node), self.before.operands(original));
        let is_same =
            self.after.opcode(node) == self.before.opcode(original) && operands.len() == originals.len();
        is_same.then(|| operands.iter().copied().zip(originals.iter().copied()).collect())
    }

    /// The same for a member, whose original can be a fusion that has been merged into the later one.
    fn inputs(&self, (member, original): Pair) -> Option<Vec<Pair>> {
        let (before, mut inputs) = (self.before, Vec::new());
        let Some(body) = before.fusion_body(original).filter(|_| self.after.fusion_body(member).is_none())
        else {
            return self.operand_pairs((member, original));
        };
        let (mut pending, mut seen) = (vec![(member, before.computations[body].root?)], HashSet::default());
        while let Some((member, inner)) = pending.pop() {
            match before.instructions[inner].kind {
                _ if !seen.insert(inner) => {}
                Kind::Parameter(number) => {
                    inputs.push((member, *before.operands(original).get(number as usize)?))
                }
                _ => pending.extend(self.operand_pairs((member, inner))?),
            }
        }
        Some(inputs)
    }

    /// Records how `consumer` became `fusion`, and gives the originals of the fusion's operands.
    fn fusion(&mut self, fusion: NodeId, body: CompId, consumer: NodeId) -> Option<Vec<Pair>> {
        let after = self.after;
        let mut members = vec![after.computations[body].root?];
        let mut indices = HashMap::default();
        let mut copies = vec![Duplicate { original: consumer, operands: None, waiting: 0 }];
        let (mut outside, mut next) = (Vec::new(), 0);
        while let Some(&member) = members.get(next) {
            let original = copies[next].original;
            if let Kind::Parameter(number) = after.instructions[member].kind {
                outside.push((*after.operands(fusion).get(number as usize)?, original));
            } else {
                let index_of = |(operand, original)| {
                    let index = *indices.entry(operand).or_insert_with(|| {
                        members.push(operand);
                        copies.push(Duplicate { original, operands: None, waiting: 0 });
                        copies.len() - 1
                    });
                    copies[index].waiting += 1;
                    index
                };
                let operands = self.inputs((member, original))?.into_iter().map(index_of).collect();
                copies[next].operands = Some(operands);
            }
            next += 1;
        }
        let name = after.name_of(fusion);
        let producers = joining_order(copies).into_iter().skip(1);
        self.fusions.extend(producers.map(|producer| MatchedFusion { producer, consumer, name }));
        Some(outside)
    }
}

/// The originals in an order of fusing that gives exactly these copies, starting with the root.
///
/// Fusing an instruction serves every member that reads it by then. So where a fusion holds two copies of one
/// instruction, the readers of the second must wait until the first has joined.
fn joining_order(mut copies: Vec<Duplicate>) -> Vec<NodeId> {
    let mut unjoined: HashMap<NodeId, usize> = HashMap::default();
    for copy in copies.iter().filter(|copy| copy.operands.is_some()) {
        *unjoined.entry(copy.original).or_default() += 1;
    }
    // For each original, the copy that some member reads and that has not joined yet.
    let mut wanted: HashMap<NodeId, usize> = HashMap::default();
    let (mut ready, mut order) = (vec![0], Vec::new());
    while !ready.is_empty() {
        let harm = |position: &usize| {
            let harm_of = |&operand: &usize| {
                let Duplicate { original, operands, waiting } = &copies[operand];
                let twins = unjoined.get(original).map_or(0, |count| count - usize::from(operands.is_some()));
                match wanted.get(original) {
                    Some(&other) => 2 * usize::from(other != operand),
                    None if twins > 0 && operands.is_none() => 2,
                    // This blocks the twins' readers until the operand's other readers have joined.
                    None => usize::from(twins > 0 && *waiting > 1),
                }
            };
            copies[ready[*position]].operands.iter().flatten().map(harm_of).max().unwrap_or(0)
        };
        let candidates = (0..ready.len()).rev().take(CANDIDATES);
        let best =
            candidates.clone().find(|position| harm(position) == 0).or_else(|| candidates.min_by_key(harm));
        let joining = ready.remove(best.unwrap_or_default());
        let original = copies[joining].original;
        order.push(original);
        wanted.remove(&original);
        unjoined.entry(original).and_modify(|count| *count = count.saturating_sub(1));
        for operand in copies[joining].operands.take().into_iter().flatten() {
            let copy = &mut copies[operand];
            wanted.insert(copy.original, operand);
            copy.waiting -= 1;
            if copy.waiting == 0 && copy.operands.is_some() {
                ready.push(operand);
            }
        }
    }
    order
}
