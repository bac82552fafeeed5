//! Some instructions of one computation, lined up as the data flows through them.
//!
//! The spine is the path with the most heavy ops. Every other op stands just before the first op of the spine that
//! needs it, so a layer's weights stand in that layer. An op that the spine doesn't need, such as a weight's gradient,
//! stands just after its operands.

use super::ops::Ops;

use crate::lists::Lists;
use crate::program::NodeId;

/// Ops are known by their places in `nodes`.
pub struct Flow {
    pub nodes: Vec<NodeId>,
    /// Only those within the flow, which all stand earlier.
    operands: Lists<u32>,
    pub spine: Vec<usize>,
    /// Where the ops that stand with each op of the spine start, and where the last ones end.
    pub stops: Vec<usize>,
    /// The most heavy ops on a path that ends with each op.
    pub depths: Vec<u32>,
}

impl Flow {
    /// Takes the nodes as they stand, each after its operands, and finds no spine.
    pub fn as_given(ops: &mut Ops, nodes: Vec<NodeId>) -> Self {
        let (mut edges, mut depths) = (Vec::with_capacity(2 * nodes.len()), Vec::with_capacity(nodes.len()));
        for (place, &node) in nodes.iter().enumerate() {
            let mut depth = 0;
            for &operand in ops.program.operands(node) {
                let from = ops.places[usize::from(operand)];
                if from != u32::MAX {
                    edges.push((place as u32, from));
                    depth = depth.max(depths[from as usize]);
                }
            }
            depths.push(depth + u32::from(ops[node].is_heavy));
            ops.places[usize::from(node)] = place as u32;
        }
        nodes.iter().for_each(|&node| ops.places[usize::from(node)] = u32::MAX);
        Self {
            operands: Lists::new(nodes.len(), edges.iter().copied()),
            nodes,
            spine: Vec::new(),
            stops: Vec::new(),
            depths,
        }
    }

    /// Lines the ops up along their spine.
    pub fn along_spine(self, ops: &mut Ops) -> Self {
        let spine = self.longest_path(ops);
        let pairs: Vec<_> = self.stop_of_each(ops, &spine).into_iter().zip(0u32..).collect();
        let by_stop = Lists::new(spine.len(), pairs.iter().copied());
        let (mut nodes, mut moved, mut stops) = (Vec::with_capacity(self.len()), Vec::new(), vec![0]);
        for (stop, &own) in spine.iter().enumerate() {
            for &place in &by_stop[stop as u32] {
                if place as usize == own {
                    moved.push(nodes.len());
                }
                nodes.push(self.nodes[place as usize]);
            }
            stops.push(nodes.len());
        }
        Self { spine: moved, stops, ..Self::as_given(ops, nodes) }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn operands(&self, place: usize) -> impl Iterator<Item = usize> {
        self.operands[place as u32].iter().map(|&operand| operand as usize)
    }

    /// Among paths with equally many heavy ops, that with the most ops that aren't uniform.
    fn longest_path(&self, ops: &Ops) -> Vec<usize> {
        let (mut lengths, mut before) =
            (Vec::<u64>::with_capacity(self.len()), Vec::with_capacity(self.len()));
        for (place, &node) in self.nodes.iter().enumerate() {
            let longest = self.operands(place).max_by_key(|&operand| lengths[operand]);
            let op = &ops[node];
            let step = 1 + (u64::from(!op.is_uniform) << 20) + (u64::from(op.is_heavy) << 42);
            lengths.push(longest.map_or(0, |operand| lengths[operand]).saturating_add(step));
            before.push(longest);
        }
        let last = (0..self.len()).max_by_key(|&place| lengths[place]);
        let mut path: Vec<_> = std::iter::successors(last, |&place| before[place]).collect();
        path.reverse();
        path
    }

    /// For each op, the index of the spine's op with which it stands.
    fn stop_of_each(&self, ops: &Ops, spine: &[usize]) -> Vec<u32> {
        const NONE: u32 = u32::MAX;
        let last = spine.len().saturating_sub(1) as u32;
        let mut stops = vec![NONE; self.len()];
        spine.iter().zip(0..).for_each(|(&place, stop)| stops[place] = stop);
        let pull_operands = |stops: &mut [u32]| {
            for place in (0..self.len()).rev() {
                self.operands(place).for_each(|operand| stops[operand] = stops[operand].min(stops[place]));
            }
        };
        pull_operands(&mut stops);
        for place in 0..self.len() {
            if stops[place] == NONE {
                let placed = self.operands(place).filter(|&operand| stops[operand] != NONE);
                let after = placed.map(|it| stops[it] + u32::from(spine[stops[it] as usize] == it)).max();
                stops[place] = after.map_or(NONE, |stop| stop.min(last));
            }
        }
        pull_operands(&mut stops);
        for place in 0..self.len() {
            stops[place] = stops[place].min(last);
            if ops[self.nodes[place]].is_element
                && spine[stops[place] as usize] != place
                && let Some(tuple) = self.operands(place).next()
            {
                stops[place] = stops[tuple];
            }
        }
        stops
    }

    /// Marks all that the marked ops reach through their users.
    pub fn spread_down(&self, marks: &mut [bool]) {
        for place in 0..self.len() {
            marks[place] = marks[place] || self.operands(place).any(|operand| marks[operand]);
        }
    }

    /// Marks all that the marked ops need.
    pub fn spread_up(&self, marks: &mut [bool]) {
        for place in (0..self.len()).rev() {
            if marks[place] {
                self.operands(place).for_each(|operand| marks[operand] = true);
            }
        }
    }

    pub fn marks(&self, is_marked: &dyn Fn(NodeId) -> bool) -> Vec<bool> {
        self.nodes.iter().map(|&node| is_marked(node)).collect()
    }

    /// The ops that carry the model's activations. The others only prepare weights, constants and masks.
    pub fn activations(&self, ops: &Ops) -> Vec<bool> {
        let mut marks = self.marks(&|node| ops[node].is_activation);
        let is_light = self.depths.iter().all(|&depth| depth == 0);
        for &place in &self.spine {
            // A loop's counter leads to all weights, and must not make activations of them.
            let op = &ops[self.nodes[place]];
            marks[place] |= op.computes && (is_light || !op.is_uniform);
        }
        self.spread_down(&mut marks);
        marks
    }

    /// Gives each op whose group is `None` the lowest group of its users, or else `last`.
    pub fn join_first_users(&self, groups: &[Option<u32>], last: u32) -> Vec<u32> {
        let mut joined = vec![last; self.len()];
        for place in (0..self.len()).rev() {
            joined[place] = groups[place].unwrap_or(joined[place]);
            self.operands(place).for_each(|operand| joined[operand] = joined[operand].min(joined[place]));
        }
        joined
    }

    /// The nodes of each of `count` groups.
    pub fn split(&self, groups: &[u32], count: usize) -> Vec<Vec<NodeId>> {
        let mut split = vec![Vec::new(); count];
        groups.iter().zip(&self.nodes).for_each(|(&group, &node)| split[group as usize].push(node));
        split
    }
}
