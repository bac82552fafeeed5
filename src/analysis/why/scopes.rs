//! Instructions grouped by name scope or source line, to colour, filter and total by.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::kernels::{self, ranked};
use crate::analysis::traffic::{self, Traffic};
use crate::program::{Kind, NodeId, Origin, Program};
use crate::replay::{Time, Timeline};

/// The label of the group that takes what XLA recorded nothing about.
pub const NO_SOURCE: &str = "no source";

/// Parts of a name stack that JAX adds for control flow and transformations.
const PLUMBING: [&str; 13] = [
    "while",
    "body",
    "cond",
    "body_pred",
    "scan",
    "checkpoint",
    "remat",
    "rematted_computation",
    "closed_call",
    "core_call",
    "shard_map",
    "custom_jvp_call",
    "custom_vjp_call",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum By {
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
    /// What those kernels read and write.
    pub bytes_after: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    groups: Vec<Group>,
    of_node: TiVec<NodeId, Option<u32>>,
}

impl Grouping {
    pub fn new(timeline: &Timeline, by: By) -> Self {
        Self::with_kernels(timeline, by, &kernels::at_end(timeline))
    }

    pub(super) fn with_kernels(timeline: &Timeline, by: By, kernels: &[(NodeId, Traffic)]) -> Self {
        let program = &timeline.program;
        let mut grouping = Self::unranked(program, by);
        let mut rest = Group { label: NO_SOURCE.to_owned(), ..Group::default() };
        for computation in traffic::launched_computations(program) {
            for &node in &program.computations[computation].instructions {
                if !matches!(program.instructions[node].kind, Kind::Parameter(_)) {
                    timeline.for_each_member(node, 0, |member| {
                        let group = grouping.group_of(member);
                        group.map_or(&mut rest, |group| &mut grouping.groups[group]).instructions += 1;
                    });
                }
            }
        }
        for (node, traffic) in kernels {
            let group = grouping.group_at(timeline, *node, timeline.end());
            let group = group.map_or(&mut rest, |group| &mut grouping.groups[group]);
            group.kernels_after += 1;
            group.bytes_after = group.bytes_after.saturating_add(traffic.moved());
        }
        grouping.rank();
        grouping.groups.push(rest);
        grouping
    }

    fn unranked(program: &Program, by: By) -> Self {
        let mut groups = Vec::new();
        let mut by_name: HashMap<(String, Option<(String, u32)>), u32> = HashMap::default();
        let mut by_origin = HashMap::default();
        let mut place = |origin: Origin| {
            let name = match by {
                By::Scope => (scope_of(&program.strings[origin.op_name])?, None),
                By::SourceLine => {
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
        let origins = program.instructions.iter().map(|instruction| instruction.origin);
        let of_node =
            origins.map(|origin| *by_origin.entry(origin).or_insert_with(|| place(origin))).collect();
        Self { groups, of_node }
    }

    /// Orders the groups by bytes, and drops those that only reducers and dead code are in.
    fn rank(&mut self) {
        let mut places = vec![None; self.groups.len()];
        let groups = std::mem::take(&mut self.groups).into_iter().enumerate();
        let used = groups.filter(|(_, group)| group.instructions + group.kernels_after > 0).collect();
        for (old, group) in ranked(used, |(_, group): &(usize, Group)| group.bytes_after as f64) {
            places[old] = Some(self.groups.len() as u32);
            self.groups.push(group);
        }
        self.of_node.iter_mut().for_each(|group| *group = group.and_then(|old| places[old as usize]));
    }

    /// Most bytes first. The last is always [`NO_SOURCE`], and the only one if the module has no such metadata.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The group of an instruction as it was before the pass; `None` for one without a source.
    pub fn group_of(&self, node: NodeId) -> Option<usize> {
        self.of_node.get(node)?.map(|group| group as usize)
    }

    /// The group that dominates a node: the one with the most members, each weighed by its op family.
    pub fn group_at(&self, timeline: &Timeline, node: NodeId, time: Time) -> Option<usize> {
        if !timeline.is_fusion(node, time) {
            return self.group_of(node);
        }
        let mut weights: HashMap<usize, usize> = HashMap::default();
        let mut best = (0, self.group_of(node));
        timeline.for_each_member(node, time, |member| {
            let Some(group) = self.group_of(member) else { return };
            let weight = weights.entry(group).or_default();
            *weight += usize::from(timeline.program.instructions[member].family.weight());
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

/// The scopes that the user named: `layer_3/attention` for `jit(step)/transpose(jvp(layer_3))/attention/mul`.
///
/// An op outside every named scope goes under its outermost jitted function. An `op_name` without a slash is
/// an argument's or an instruction's name, and has no scope.
pub fn scope_of(op_name: &str) -> Option<String> {
    // XLA joins the names of merged ops with `;`, and old JAX appends the op's parameters in brackets.
    let (stack, _primitive) = op_name.split([';', '[']).next()?.rsplit_once('/')?;
    let (mut scopes, mut function) = (Vec::new(), None);
    for part in stack.split('/') {
        let (wrappers, inside) = part.rsplit_once('(').unwrap_or(("", part));
        let name = inside.trim_end_matches(')');
        if wrappers.ends_with("jit") {
            function = function.or(Some(name));
        } else if wrappers.ends_with("jvp") && scopes.first() == Some(&name) {
            // The backward pass of a custom derivative states the stack a second time.
            scopes.truncate(1);
        } else if !is_plumbing(name) {
            scopes.push(name);
        }
    }
    if scopes.is_empty() {
        function.filter(|name| !name.is_empty()).map(str::to_owned)
    } else {
        Some(scopes.join("/"))
    }
}

fn is_plumbing(part: &str) -> bool {
    // XLA puts the name of an inlined call, such as `call.12`, before the callee's own stack.
    let is_instruction = part.rsplit_once('.').is_some_and(|(_, suffix)| suffix.parse::<u32>().is_ok());
    let is_branch = part.starts_with("branch_") && part.ends_with("_fun");
    let is_einsum = part.contains("->");
    part.is_empty() || is_instruction || is_branch || is_einsum || PLUMBING.contains(&part)
}
