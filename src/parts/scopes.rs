//! Divides instructions by the next name of their scopes, and sets loops apart.

use super::draft::Drafts;
use super::flow::Flow;
use super::ops::Ops;
use super::runs::{Run, runs};
use super::{PartKind, wording};
use crate::lists::{Ordered, ranked};
use crate::program::{Kind, NodeId};

/// Light ops without a scope join a neighbour's part unless this many of them compute.
const LOOSE_OPS: usize = 4;
/// Two namesakes are folded only if each has this many instructions. `Dense_0` and `Dense_1` read better apart.
const PAIRED_NODES: usize = 32;
/// Turns of several scopes, such as a convolution and a norm, are folded only on a level with more scopes than this.
const CROWDED: usize = 12;

/// One stay of the data in a scope, or one loop. A tied embedding is visited at the start and again at the end.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// `None` for a loop that has no further name.
    name: Option<u32>,
    /// The place of its last op so far, and the most heavy ops before any.
    last: usize,
    depth: u32,
    /// The place of its last op that reads from outside. Visits stand in this order.
    entry: usize,
    /// How many of its ops compute.
    work: usize,
    is_heavy: bool,
    has_loops: bool,
}

impl Drafts<'_> {
    /// Says whether it found any scope or loop.
    pub fn divide_into_scopes(&mut self, parent: usize, flow: &Flow) -> bool {
        let is_activation = flow.activations(&self.ops);
        let (visits, ranks) = visits(&self.ops, flow, &is_activation);
        if visits.is_empty() {
            return false;
        }
        // The ops after the first `n` visits that belong to none are group `2n`, and the next visit is `2n + 1`.
        let groups = groups(&self.ops, flow, &ranks, &is_activation, &visits);
        let mut nodes = flow.split(&groups, 2 * visits.len() + 1);
        for (place, &node) in flow.nodes.iter().enumerate() {
            if ranks[place].is_none() {
                self.ops[node].stack.names = 0..0;
            }
        }
        let names: Vec<_> = visits.iter().map(|visit| visit.name.map(|name| self.ops.name(name))).collect();
        let stems: Vec<_> =
            names.iter().map(|name| name.map_or(wording::LOOP.into(), wording::stem)).collect();
        let mut distinct = Ordered::default();
        let labels: Vec<_> =
            stems.iter().map(|stem| distinct.insert_full(stem.as_str(), ()).0 as u64).collect();
        let is_wanted = |run: Run| {
            let is_large = |visit: usize| nodes[2 * visit + 1].len() >= PAIRED_NODES;
            let is_long = run.turns() > 2 || (run.start..run.end).all(is_large);
            names[run.start..run.end].iter().any(Option::is_some)
                && is_long
                && (run.period == 1 || visits.len() > CROWDED)
        };
        let mut runs = runs(&labels, &is_wanted).into_iter().peekable();
        let mut visit = 0;
        while visit < visits.len() {
            self.add_block(parent, std::mem::take(&mut nodes[2 * visit]));
            let Some(run) = runs.next_if(|run| run.start == visit) else {
                self.add_scope(parent, visits[visit].name, std::mem::take(&mut nodes[2 * visit + 1]));
                visit += 1;
                continue;
            };
            let name = wording::fold(&wording::range(&stems[visit..visit + run.period]), run.turns());
            let fold = self.add(parent, PartKind::Repeats, name);
            for turn in 1..=run.turns() {
                // What lies between two turns goes with the first.
                let end = 2 * (visit + run.period) + usize::from(turn < run.turns());
                let inside = nodes[2 * visit + 1..end].iter_mut().flat_map(std::mem::take).collect();
                if run.period == 1 {
                    self.add_scope(fold, visits[visit].name, inside);
                } else {
                    let names = names[visit..visit + run.period].iter();
                    let names: Vec<_> = names.map(|name| name.unwrap_or(wording::LOOP).to_owned()).collect();
                    let block = self.add(fold, PartKind::Block, wording::range(&names));
                    self[block].nodes = inside;
                }
                visit += run.period;
            }
        }
        self.add_block(parent, std::mem::take(&mut nodes[2 * visit]));
        true
    }

    fn add_scope(&mut self, parent: usize, name: Option<u32>, nodes: Vec<NodeId>) {
        let Some(name) = name else { return self.add_loop(parent, nodes) };
        for &node in &nodes {
            let names = &mut self.ops[node].stack.names;
            names.start = names.end.min(names.start + 1);
        }
        let scope =
            self.add(parent, PartKind::Scope, wording::scope(&self[parent].part.name, self.ops.name(name)));
        self[scope].nodes = nodes;
    }
}

/// The visits in the order of the flow, and the one that each op is in.
fn visits(ops: &Ops, flow: &Flow, is_activation: &[bool]) -> (Vec<Visit>, Vec<Option<u32>>) {
    let mut visits = Vec::<Visit>::new();
    let mut of_ops: Vec<Option<usize>> = vec![None; flow.len()];
    // For each name, its latest visit and its largest.
    let mut by_name = Ordered::<u32, (usize, usize)>::default();
    // For each op, the deepest heavy op up to it that has a name stack, and the visit that its value comes from.
    let mut deepest: Vec<Option<usize>> = vec![None; flow.len()];
    let mut sources: Vec<Option<usize>> = vec![None; flow.len()];
    // The preparation of weights and masks tells nothing of where the data is, so it is left for last.
    let activations = (0..flow.len()).filter(|&place| is_activation[place]);
    for place in activations.chain((0..flow.len()).filter(|&place| !is_activation[place])) {
        let (op, name) = (&ops[flow.nodes[place]], ops.next_name(flow.nodes[place]));
        let before = flow.operands(place).filter_map(|it| deepest[it]).max_by_key(|&it| flow.depths[it]);
        deepest[place] = if op.is_heavy && op.stack.is_known { Some(place) } else { before };
        if !op.has_bodies && (name.is_none() || !op.computes) {
            sources[place] = flow.operands(place).filter_map(|operand| sources[operand]).max();
            continue;
        }
        let known = name.and_then(|name| by_name.get(&name).copied());
        let has_left =
            |visit: &Visit| before.is_some_and(|it| it > visit.last && flow.depths[it] > visit.depth);
        let index = match known {
            Some((_, largest)) if !is_activation[place] => largest,
            Some((latest, _)) if !has_left(&visits[latest]) => latest,
            _ => {
                visits.push(Visit { name, entry: place, ..Visit::default() });
                visits.len() - 1
            }
        };
        (of_ops[place], sources[place]) = (Some(index), Some(index));
        let visit = &mut visits[index];
        visit.is_heavy |= op.is_heavy;
        visit.has_loops |= op.has_bodies;
        visit.work += 1;
        (visit.last, visit.depth) = (place, visit.depth.max(flow.depths[place]));
        let is_foreign = |operand: usize| sources[operand].is_some_and(|source| source != index);
        if is_activation[place] && flow.operands(place).any(is_foreign) {
            visit.entry = place;
        }
        if let Some(name) = name {
            let largest = known.map(|known| known.1).filter(|&it| visits[it].work >= visits[index].work);
            by_name.insert(name, (index, largest.unwrap_or(index)));
        }
    }
    // A few ops of every layer can bear the name of one: JAX traces a shared function once, and XLA merges products.
    let is_stray = |visit: &Visit| {
        let largest = visit.name.and_then(|name| by_name.get(&name)).map_or(0, |it| visits[it.1].work);
        let is_numbered =
            visit.name.is_some_and(|name| ops.name(name).ends_with(|it: char| it.is_ascii_digit()));
        !visit.has_loops && (!visit.is_heavy || is_numbered) && 4 * visit.work < largest
    };
    let kept = (0..visits.len()).filter(|&index| !is_stray(&visits[index])).collect();
    let kept = ranked(kept, |&index| -(visits[index].entry as f64));
    let mut ranks = vec![None; visits.len()];
    kept.iter().zip(0..).for_each(|(&index, rank)| ranks[index] = Some(rank));
    let mut ranks: Vec<_> = of_ops.iter().map(|visit| ranks[(*visit)?]).collect();
    let kept: Vec<_> = kept.into_iter().map(|index| visits[index]).collect();
    attach_light_ops(ops, flow, &kept, &mut ranks);
    (kept, ranks)
}

/// An op that only reshapes or hands on a value stays with a neighbour of its name, and a loop keeps its tuples.
fn attach_light_ops(ops: &Ops, flow: &Flow, visits: &[Visit], ranks: &mut [Option<u32>]) {
    let is_in = |place: usize, rank: u32| {
        let name = visits[rank as usize].name;
        name.is_some() && ops.next_name(flow.nodes[place]) == name && !ops[flow.nodes[place]].computes
    };
    for place in 0..flow.len() {
        let mut before = flow.operands(place).filter_map(|operand| ranks[operand]);
        ranks[place] =
            ranks[place].or(before.find(|&it| ops[flow.nodes[place]].is_element || is_in(place, it)));
    }
    for place in (0..flow.len()).rev() {
        let Some(rank) = ranks[place] else { continue };
        for operand in flow.operands(place) {
            let node = flow.nodes[operand];
            let is_state =
                ops[flow.nodes[place]].has_bodies && ops.program.instructions[node].kind == Kind::Tuple;
            if ranks[operand].is_none() && (is_state || is_in(operand, rank) && !ops[node].is_uniform) {
                ranks[operand] = Some(rank);
            }
        }
    }
}

/// Each op's group. One outside all visits follows the last visit that it depends on, or prepares its first user.
fn groups(
    ops: &Ops,
    flow: &Flow,
    ranks: &[Option<u32>],
    is_activation: &[bool],
    visits: &[Visit],
) -> Vec<u32> {
    let mut groups: Vec<_> = ranks.iter().map(|rank| rank.map(|rank| 2 * rank + 1)).collect();
    let first_users = flow.join_first_users(&groups, u32::MAX);
    let (mut latest, mut work) = (vec![0; flow.len()], vec![0; 2 * visits.len() + 1]);
    for place in 0..flow.len() {
        let before = flow.operands(place).map(|operand| latest[operand]).max().unwrap_or(0);
        latest[place] = groups[place].unwrap_or(before);
        let (op, user) = (&ops[flow.nodes[place]], first_users[place]);
        // What a loop needs is no part of the loop, as a layer's weights are part of the layer.
        let is_for_loop = visits.get(user as usize / 2).is_some_and(|visit| visit.name.is_none());
        if groups[place].is_none() && (is_activation[place] || is_for_loop && op.computes) {
            let group = before.next_multiple_of(2).min(user.max(before));
            groups[place] = Some(group);
            work[group as usize] +=
                if op.is_heavy || op.landmark.is_some() { LOOSE_OPS } else { op.computes.into() };
        }
    }
    for group in groups.iter_mut().flatten() {
        if *group % 2 == 0 && work[*group as usize] < LOOSE_OPS {
            *group = group.saturating_sub(1).max(1);
        }
    }
    let last = groups.iter().flatten().copied().max().unwrap_or_default();
    let joined = flow.join_first_users(&groups, last);
    // The weights that a loop reads go with the ops before it, if there are any.
    let is_prepared = |group: u32| {
        group % 2 == 1 && visits[group as usize / 2].name.is_none() && work[group as usize - 1] >= LOOSE_OPS
    };
    let moves =
        |place: usize| groups[place].is_none() && is_prepared(joined[place]) && latest[place] < joined[place];
    (0..flow.len()).map(|place| joined[place] - u32::from(moves(place))).collect()
}
