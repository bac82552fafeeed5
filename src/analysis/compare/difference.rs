//! Groups of kernels, sorted by how they differ, with repeats folded.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::work::Work;
use crate::lineage::structure::Matching;
use crate::lineage::structure::flow::{OpId, Role};
use crate::lineage::structure::label::{self, mix};
use crate::lineage::{Both, Side};
use crate::lists::{Arrange, Ordered};
use crate::program::{FusionKind, Kind, NodeId, Scope, Total};
use crate::replay::Timeline;

/// What became of a group of kernels, going from A to B.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// One kernel on each side, with the same ops, bytes and runs.
    Same,
    /// As many kernels, with other ops, bytes, runs or emitter.
    Changed,
    /// B has more kernels for the work.
    Split,
    /// B has fewer, or has one library call for several of A's.
    Merged,
    OnlyA,
    OnlyB,
}

impl Change {
    pub const ALL: [Self; 6] =
        [Self::Same, Self::Changed, Self::Split, Self::Merged, Self::OnlyA, Self::OnlyB];
}

/// One way in which the end states differ, with each place where it occurs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub change: Change,
    /// The kernels of each occurrence, the largest first. There is at least one.
    pub occurrences: Vec<Both<Vec<NodeId>>>,
    /// What one occurrence moves and launches in one run of the program.
    pub bytes: Both<Total>,
    pub launches: Both<Total>,
    /// The time of all occurrences in one run, in µs, if each side has a profile.
    pub measured: Option<Both<f64>>,
    /// How many more of each operation B has in one occurrence, or fewer. Copies count once.
    pub ops: Vec<(String, i32)>,
    /// The instruction of the first occurrence whose source best says where this is.
    pub example: (Side, NodeId),
}

impl Difference {
    /// How many more bytes B moves in all the occurrences.
    pub fn growth(&self) -> i64 {
        self.bytes.values().growth().saturating_mul(self.occurrences.len() as i64)
    }

    /// The example's scope.
    pub fn scope<'a>(&self, timelines: Both<&'a Timeline>) -> Scope<'a> {
        let (side, node) = self.example;
        Scope::parse(timelines[side].program.op_name(node))
    }

    /// The example's file and line, such as `model.py:31`.
    pub fn source(&self, timelines: Both<&Timeline>) -> Option<String> {
        let (side, node) = self.example;
        let program = &timelines[side].program;
        Some(program.frame(node)?.label(&program.strings))
    }
}

/// Kernels that belong together.
pub struct KernelSet<'a> {
    pub timelines: Both<&'a Timeline>,
    pub matching: &'a Matching,
    pub kernels: Both<Vec<&'a Work>>,
}

impl KernelSet<'_> {
    fn total(&self, each: fn(&Work) -> u64) -> Both<Total> {
        Both::from_fn(|side| self.kernels[side].iter().map(|kernel| kernel.runs.times(each(kernel))).sum())
    }

    fn largest_first(&self, side: Side) -> Vec<NodeId> {
        let mut sized: Vec<_> =
            self.kernels[side].iter().map(|it| (!it.bytes, usize::from(it.node))).collect();
        sized.arrange();
        sized.into_iter().map(|(_, node)| node.into()).collect()
    }

    /// A side's ops, each once, without those that cost nothing.
    fn ops(&self, side: Side) -> Vec<OpId> {
        let instructions = &self.timelines[side].program.instructions;
        let is_free =
            |op| matches!(instructions[self.matching.op(side, op).node].kind, Kind::Bitcast | Kind::Constant);
        let all = self.kernels[side].iter().flat_map(|kernel| &kernel.ops);
        let mut ops: Vec<_> = all.copied().filter(|&op| !is_free(op)).collect();
        ops.arrange();
        ops.dedup();
        ops
    }

    /// A hash of the operations that B has and A lacks, and the reverse; 0 if there are none.
    fn ops_digest(&self) -> u64 {
        let digest = |side| {
            let operations = self.ops(side).into_iter().map(|op| self.matching.op(side, op).label.operation);
            operations.fold(0, u64::wrapping_add)
        };
        digest(Side::B).wrapping_sub(digest(Side::A))
    }

    pub fn change(&self) -> Change {
        match (&self.kernels.a[..], &self.kernels.b[..]) {
            (_, []) => Change::OnlyA,
            ([], _) => Change::OnlyB,
            ([a], [b])
                if (a.bytes, a.runs.weight) == (b.bytes, b.runs.weight)
                    && !is_other_emitter(a.kind, b.kind)
                    && self.ops_digest() == 0 =>
            {
                Change::Same
            }
            (a, b) if a.len() < b.len() => Change::Split,
            (a, b) if a.len() > b.len() => Change::Merged,
            _ if self.has_replaced_kernels(Side::A) => Change::Merged,
            _ if self.has_replaced_kernels(Side::B) => Change::Split,
            _ => Change::Changed,
        }
    }

    /// Whether one op of the other side does what two kernels of this side write.
    fn has_replaced_kernels(&self, side: Side) -> bool {
        let stand_in =
            |kernel: &&Work| kernel.outputs.iter().find_map(|&op| self.matching.stand_ins[side][op]);
        let mut stand_ins: Vec<_> = self.kernels[side].iter().filter_map(stand_in).collect();
        stand_ins.arrange();
        stand_ins.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Operations that a side lacks altogether come first, and glue last.
    fn op_changes(&self) -> Vec<(String, i32)> {
        let mut counts: BTreeMap<_, (bool, Both<i32>)> = BTreeMap::new();
        for side in Side::BOTH {
            for op in self.ops(side).into_iter().map(|op| self.matching.op(side, op)) {
                let entry =
                    counts.entry(label::operation(&self.timelines[side].program, op.node)).or_default();
                entry.0 = op.role == Role::Glue;
                entry.1[side] += 1;
            }
        }
        let mut ranks: [Vec<_>; 3] = Default::default();
        for (name, (is_glue, Both { a, b })) in counts.into_iter().filter(|(_, (_, it))| it.a != it.b) {
            let rank = if is_glue { 2 } else { usize::from(a > 0 && b > 0) };
            ranks[rank].push((name.to_owned(), b - a));
        }
        ranks.into_iter().flatten().collect()
    }

    /// Work that only one side does, or else a result of the smallest kernel; either with a source if possible.
    fn example(&self) -> Option<(Side, NodeId)> {
        let kernels =
            Side::BOTH.into_iter().flat_map(|side| self.kernels[side].iter().map(move |it| (side, it)));
        let ops = kernels.flat_map(|(side, kernel)| kernel.ops.iter().map(move |&op| (side, kernel, op)));
        let (side, _, op) = ops.min_by_key(|&(side, kernel, id)| {
            let op = self.matching.op(side, id);
            let is_new_work = op.role == Role::Work && self.matching.partners[side][id].is_none();
            let is_written = kernel.writes(id);
            (op.label.scope == label::UNKNOWN, !is_new_work, !is_written, kernel.ops.len())
        })?;
        Some((side, self.matching.op(side, op).node))
    }
}

/// Old dumps don't say which custom fusions are Triton's, and no dump gives a new fusion's kind.
fn is_other_emitter(a: Option<FusionKind>, b: Option<FusionKind>) -> bool {
    let coarse = |kind| if kind == FusionKind::Triton { FusionKind::Custom } else { kind };
    a.zip(b).is_some_and(|(a, b)| coarse(a) != coarse(b))
}

/// Collects groups that differ, and folds those that differ in the same way.
#[derive(Default)]
pub struct Differences(Ordered<u64, Difference>);

impl Differences {
    pub fn add(&mut self, group: &KernelSet, change: Change) {
        let nodes = Both::from_fn(|side| group.largest_first(side));
        let (bytes, launches) = (group.total(|kernel| kernel.bytes), group.total(|_| 1));
        let size = |side: Side| mix(&[nodes[side].len() as u64, bytes[side].value, launches[side].value]);
        let key = mix(&[change as u64, size(Side::A), size(Side::B), group.ops_digest()]);
        let difference = self.0.entry(key).or_insert_with(|| {
            let side = if change == Change::OnlyB { Side::B } else { Side::A };
            let example = group.example().unwrap_or((side, nodes[side][0]));
            Difference {
                change,
                occurrences: Vec::new(),
                bytes,
                launches,
                measured: None,
                ops: group.op_changes(),
                example,
            }
        });
        difference.occurrences.push(nodes);
    }

    pub fn ranked(self, measure: impl Fn(&[Both<Vec<NodeId>>]) -> Option<Both<f64>>) -> Vec<Difference> {
        let mut differences: Vec<_> = self.0.into_values().collect();
        for difference in &mut differences {
            difference.measured = measure(&difference.occurrences);
        }
        differences.arrange_by_key(|it| {
            let nanos = it.measured.map(|micros| ((micros.b - micros.a).abs() * 1e3) as u64);
            Reverse((nanos, it.growth().unsigned_abs(), it.bytes.a.value))
        });
        differences
    }
}

impl Both<Total> {
    pub fn values(self) -> Both<u64> {
        Both { a: self.a.value, b: self.b.value }
    }
}
