//! Instructions grouped by name scope or source line, to colour, filter and total by.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::Stage;
use crate::lists::ranked;
use crate::program::{CompId, Instruction, Kind, NodeId, Origin, Scope, Total};
use crate::replay::{Time, Timeline};

/// The label of the group that takes what XLA recorded nothing about.
pub const NO_SOURCE: &str = "no source";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupBy {
    Scope,
    /// The innermost frame.
    SourceLine,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub label: String,
    /// The whole path and the line, when grouping by source line.
    pub position: Option<(String, u32)>,
    /// Launched instructions and members of fusions before the pass, parameters left out.
    pub instructions: usize,
    /// The kernels of the end state that this group dominates.
    pub kernels_after: usize,
    /// What those kernels read and write in one run of the program.
    pub bytes_after: Total,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    groups: Vec<Group>,
    of_node: TiVec<NodeId, Option<u32>>,
}

impl Grouping {
    pub(super) fn new(stage: &Stage, by: GroupBy) -> Self {
        let (timeline, program) = (stage.timeline(), stage.program());
        let mut grouping = Self::unranked(stage, by);
        let mut rest = Group { label: NO_SOURCE.to_owned(), ..Group::default() };
        for &computation in &stage.launched().order {
            for &node in &program.computations[computation].instructions {
                if !matches!(program.kind(node), Kind::Parameter(_)) {
                    timeline.for_each_member(node, 0, |member| {
                        let group = grouping.group_of(member);
                        group.map_or(&mut rest, |group| &mut grouping.groups[group]).instructions += 1;
                    });
                }
            }
        }
        for kernel in stage.kernels() {
            let group = grouping.group_at(timeline, kernel.node, timeline.end());
            let group = group.map_or(&mut rest, |group| &mut grouping.groups[group]);
            group.kernels_after += 1;
            group.bytes_after = group.bytes_after + kernel.moved();
        }
        grouping.rank();
        grouping.groups.push(rest);
        grouping
    }

    fn unranked(stage: &Stage, by: GroupBy) -> Self {
        let (timeline, program, mut groups) = (stage.timeline(), stage.program(), Vec::new());
        let callers_names = callers_names(stage);
        let mut by_name: HashMap<(String, Option<(String, u32)>), u32> = HashMap::default();
        let mut by_origin = HashMap::default();
        let mut place = |origin: Origin, computation: CompId| {
            let name = match by {
                GroupBy::Scope => {
                    let mut scope = Scope::parse(&program.strings[origin.op_name]);
                    scope.adopt_numbers(&callers_names[computation]);
                    (scope.label()?, None)
                }
                GroupBy::SourceLine => {
                    let frame = program.stack(origin.frame).next()?;
                    (
                        frame.label(&program.strings),
                        Some((program.strings[frame.file].to_owned(), frame.line)),
                    )
                }
            };
            Some(*by_name.entry(name).or_insert_with_key(|(label, position)| {
                groups.push(Group { label: label.clone(), position: position.clone(), ..Group::default() });
                groups.len() as u32 - 1
            }))
        };
        let mut of_node = TiVec::with_capacity(program.instructions.len());
        for (node, &Instruction { origin, .. }) in program.instructions.iter_enumerated() {
            let computation = program.computation_of(timeline.outermost(node));
            of_node
                .push(*by_origin.entry((origin, computation)).or_insert_with(|| place(origin, computation)));
        }
        Self { groups, of_node }
    }

    /// Orders the groups by bytes, and drops those that only reducers and dead code are in.
    fn rank(&mut self) {
        let mut places = vec![None; self.groups.len()];
        let groups = std::mem::take(&mut self.groups).into_iter().enumerate();
        let used = groups.filter(|(_, group)| group.instructions + group.kernels_after > 0).collect();
        for (old, group) in ranked(used, |(_, group): &(usize, Group)| group.bytes_after.value as f64) {
            places[old] = Some(self.groups.len() as u32);
            self.groups.push(group);
        }
        for group in &mut self.of_node {
            *group = group.and_then(|old| places[old as usize]);
        }
    }

    /// Most bytes first. The last is always [`NO_SOURCE`], and the only one if the module has no such metadata.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The group of an instruction as it was before the pass; `None` for one without a source.
    pub fn group_of(&self, node: NodeId) -> Option<usize> {
        self.of_node.get(node)?.map(|group| group as usize)
    }

    /// The group that dominates a node: the one with the most members. An op counts four times as much as one of the
    /// next lighter family, so that a product outweighs all that prepares its operands.
    pub fn group_at(&self, timeline: &Timeline, node: NodeId, time: Time) -> Option<usize> {
        if !timeline.is_fusion(node, time) {
            return self.group_of(node);
        }
        let mut weights: HashMap<usize, u64> = HashMap::default();
        let mut best = (0, self.group_of(node));
        timeline.for_each_member(node, time, |member| {
            let Some(group) = self.group_of(member) else { return };
            let weight = weights.entry(group).or_default();
            *weight += 1 << (2 * timeline.program.family(member).weight());
            if *weight > best.0 {
                best = (*weight, Some(group));
            }
        });
        best.1
    }

    /// Whether the node or one of its members is in the group. Only nodes with no source at all match [`NO_SOURCE`].
    pub fn matches(&self, timeline: &Timeline, node: NodeId, time: Time, group: usize) -> bool {
        if group + 1 == self.groups.len() {
            return self.group_at(timeline, node, time).is_none();
        }
        let mut is_in = self.group_of(node) == Some(group);
        timeline.for_each_member(node, time, |member| is_in |= self.group_of(member) == Some(group));
        is_in
    }
}

/// For each computation that runs, the scopes of the instruction that runs it.
fn callers_names(stage: &Stage) -> TiVec<CompId, Vec<&str>> {
    let program = stage.program();
    let mut names: TiVec<CompId, _> = vec![Vec::new(); program.computations.len()].into();
    for &computation in &stage.launched().order {
        if let Some(caller) = stage.timeline().caller(computation) {
            let mut scope = Scope::parse(program.op_name(caller));
            scope.adopt_numbers(&names[program.computation_of(caller)]);
            names[computation] = scope.names;
        }
    }
    names
}
