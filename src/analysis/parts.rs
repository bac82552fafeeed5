//! What each part on one level of the model costs, and what flows between them.

use foldhash::HashMap;

use super::kernels::measured_micros;
use super::writers::writers;
use crate::compilation::{Compilation, Stage};
use crate::parts::{PartId, PartKind};
use crate::program::{Family, Kind, NodeId, Total};
use crate::replay::{StageId, Time};

/// The children of one part. Costs are those of the last stage, in one run of the program.
pub struct Level {
    pub parts: Vec<PartCost>,
    pub flows: Vec<Flow>,
    /// Of the whole program.
    pub bytes: Total,
    pub measured: Option<f64>,
}

#[derive(Default)]
pub struct PartCost {
    pub part: PartId,
    pub kernels: Vec<NodeId>,
    pub bytes: Total,
    pub measured: Option<f64>,
    /// Its ops before the pass, by family.
    pub families: [u32; Family::ALL.len()],
    /// Whether it is a repeat that the pass fused differently from most of its siblings.
    pub is_odd: bool,
}

/// From one part to a later one, by their places on the level. The later one's kernels read these bytes of what the earlier one's write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub from: usize,
    pub to: usize,
    pub bytes: Total,
}

impl Level {
    pub fn of(compilation: &Compilation, parent: PartId) -> Self {
        let (tree, first, last) = (compilation.parts(), compilation.first(), compilation.last());
        let mut parts: Vec<_> =
            tree[parent].children.iter().map(|&part| PartCost { part, ..PartCost::default() }).collect();
        let index = |stage: &Stage, node| child_index(compilation, parent, stage.id(), node);
        // An argument or a constant lies in the first part that uses it, but doesn't come from there.
        let is_given = |node| match first.program().kind(node) {
            Kind::Parameter(_) => first.program().entry == Some(first.program().computation_of(node)),
            kind => kind == Kind::Constant,
        };
        let mut flows = vec![None; parts.len() * parts.len()];
        let count = parts.len();
        for (to, cost) in parts.iter_mut().enumerate() {
            for &node in tree.nodes(cost.part) {
                for &operand in first.program().operands(node) {
                    if !is_given(operand)
                        && let Some(from) = index(first, operand)
                    {
                        flows[from * count + to].get_or_insert(Total::default());
                    }
                }
                let mut add = |op| cost.families[first.program().family(op) as usize] += 1;
                if first.timeline().is_fusion(node, 0) {
                    first.timeline().for_each_member(node, 0, add)
                } else {
                    add(node)
                }
            }
            cost.families[Family::Input as usize] = 0;
        }
        for kernel in last.kernels() {
            let Some(to) = index(last, kernel.node) else { continue };
            parts[to].kernels.push(kernel.node);
            parts[to].bytes = parts[to].bytes + kernel.moved();
            for &(operand, bytes) in &kernel.traffic.reads {
                for (output, share) in writers(last, operand) {
                    if let Some(from) = index(last, output.node) {
                        let (flow, all) =
                            (flows[from * count + to].get_or_insert_default(), kernel.runs.times(bytes));
                        *flow = *flow + Total { value: (all.value as f64 * share).round() as u64, ..all };
                    }
                }
            }
        }
        let measure = |kernels: &[NodeId]| {
            compilation.measurement.as_ref().map(|_| measured_micros(compilation, kernels).unwrap_or(0.0))
        };
        let odd = odd_repeats(compilation, parent);
        for cost in &mut parts {
            (cost.measured, cost.is_odd) = (measure(&cost.kernels), odd.contains(&cost.part));
        }
        let flow = |(at, bytes): (usize, Option<Total>)| {
            Some(Flow { from: at / count, to: at % count, bytes: bytes? })
        };
        let flows =
            flows.into_iter().enumerate().filter_map(flow).filter(|flow| flow.from < flow.to).collect();
        let all: Vec<_> = last.kernels().iter().map(|kernel| kernel.node).collect();
        Self { parts, flows, bytes: last.bytes_moved(), measured: measure(&all) }
    }

    /// A part's share of the program's measured time, or else of its traffic.
    pub fn share(&self, cost: &PartCost) -> f64 {
        let (own, all) =
            cost.measured.zip(self.measured).unwrap_or((cost.bytes.value as f64, self.bytes.value as f64));
        if all > 0.0 { own / all } else { 0.0 }
    }
}

/// The place among a part's children of the one that holds a node.
pub fn child_index(compilation: &Compilation, parent: PartId, stage: StageId, node: NodeId) -> Option<usize> {
    let (tree, leaf) = (compilation.parts(), compilation.part_of(stage, node)?);
    if !tree.contains(parent, leaf) {
        return None;
    }
    tree[parent].children.partition_point(|&child| child <= leaf).checked_sub(1)
}

/// For each child of a part, the steps from which and until which each of its nodes is a kernel.
pub fn kernel_spans(compilation: &Compilation, parent: PartId, stage: &Stage) -> Vec<Vec<(Time, Time)>> {
    let (timeline, mut spans) =
        (stage.timeline(), vec![Vec::new(); compilation.parts()[parent].children.len()]);
    for &(node, from) in stage.kernel_starts() {
        if let Some(child) = child_index(compilation, parent, stage.id(), node) {
            spans[child].push((from, timeline.gone_at(node)));
        }
    }
    spans
}

/// The repeats of a fold whose kernels after the pass are not those that most of them have. `part` may be a range.
pub fn odd_repeats(compilation: &Compilation, part: PartId) -> Vec<PartId> {
    let (tree, stage) = (compilation.parts(), compilation.after_pass());
    let fold = tree.path(part).into_iter().rfind(|&above| tree[above].kind != PartKind::Range);
    let repeats = fold.map_or(Vec::new(), |fold| tree.instances(fold));
    if repeats.len() < 3 {
        return Vec::new();
    }
    let (end, mut prints) = (stage.timeline().end(), vec![0_u64; repeats.len()]);
    for kernel in stage.kernels().iter().map(|kernel| kernel.node) {
        let Some(leaf) = compilation.part_of(stage.id(), kernel) else { continue };
        let index = repeats.partition_point(|&repeat| repeat <= leaf).saturating_sub(1);
        if tree.contains(repeats[index], leaf) {
            prints[index] = prints[index].wrapping_add(stage.fingerprint(kernel, end));
        }
    }
    let mut counts: HashMap<u64, usize> = HashMap::default();
    for &print in &prints {
        *counts.entry(print).or_default() += 1;
    }
    let Some(usual) = prints.iter().find(|print| 2 * counts[print] > repeats.len()) else {
        return Vec::new();
    };
    repeats.iter().zip(&prints).filter(|(_, print)| *print != usual).map(|(&repeat, _)| repeat).collect()
}
