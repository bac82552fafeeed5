//! A whole computation as one line of its parts, which shows where a piece of it lies.

use super::{Move, Pane};
use crate::compilation::Compilation;
use crate::parts::{PartId, PartKind, ScopeTree};
use crate::program::{CompId, NodeId};
use crate::replay::StageId;

/// Places go from 0 to 1, and a part is as long as it has instructions.
pub struct Ribbon {
    pub stage: StageId,
    pub computation: CompId,
    /// Each part's name, start and end.
    pub parts: Vec<(String, f32, f32)>,
    /// Where one repeat ends and the next begins.
    pub ticks: Vec<f32>,
    /// The computation's nodes with their leaves, in the order of the leaves.
    nodes: Vec<(PartId, NodeId)>,
}

/// The lowest part that holds all of these.
pub(super) fn common_part(tree: &ScopeTree, leaves: impl Iterator<Item = PartId> + Clone) -> PartId {
    let Some((low, high)) = leaves.clone().min().zip(leaves.max()) else { return tree.root() };
    tree.path(low).into_iter().rfind(|&part| tree.contains(part, high)).unwrap_or_default()
}

impl Ribbon {
    pub fn of(compilation: &Compilation, stage: StageId, computation: CompId) -> Self {
        let (tree, timeline) = (compilation.parts(), compilation.stage(stage).timeline());
        let pairs =
            timeline.nodes(computation, 0).filter_map(|node| Some((compilation.part_of(stage, node)?, node)));
        let by_leaf = crate::lists::Lists::new(
            tree.parts().len(),
            Vec::from_iter(pairs.map(|(leaf, node)| (leaf.0, node))).into_iter(),
        );
        let nodes: Vec<_> =
            tree.parts().flat_map(|leaf| by_leaf[leaf.0].iter().map(move |&node| (leaf, node))).collect();
        let top = common_part(tree, nodes.iter().map(|it| it.0));
        let mut ribbon = Self { stage, computation, parts: Vec::new(), ticks: Vec::new(), nodes };
        let children = if tree[top].children.is_empty() { &[top][..] } else { &tree[top].children };
        ribbon.parts = children
            .iter()
            .map(|&part| {
                let (start, end) = ribbon.span(tree, part);
                (tree[part].name.clone(), start, end)
            })
            .filter(|part| part.1 < part.2)
            .collect();
        let outer_folds = tree.parts().filter(|&part| {
            tree[part].kind == PartKind::Repeats
                && tree.path(part).iter().all(|&it| tree.fold_of(it).is_none() || it <= top)
        });
        ribbon.ticks = outer_folds
            .flat_map(|fold| tree.instances(fold))
            .map(|repeat| ribbon.span(tree, repeat).0)
            .collect();
        ribbon
    }

    pub fn span(&self, tree: &ScopeTree, part: PartId) -> (f32, f32) {
        let start = self.nodes.partition_point(|it| it.0 < part);
        let end = self.nodes.partition_point(|it| it.0 < part || tree.contains(part, it.0));
        let all = self.nodes.len().max(1) as f32;
        (start as f32 / all, end as f32 / all)
    }

    /// The stretch of the leaf that a node is in.
    pub fn stretch_of(&self, compilation: &Compilation, node: NodeId) -> Option<(f32, f32)> {
        Some(self.span(compilation.parts(), compilation.part_of(self.stage, node)?))
            .filter(|span| span.0 < span.1)
    }

    /// What a click at a place does.
    pub fn going_to(&self, compilation: &Compilation, pane: &Pane, place: f32) -> Option<Move> {
        let (timeline, index) =
            (pane.stage(compilation).timeline(), (place * self.nodes.len() as f32) as usize);
        let is_box = |&node: &NodeId| {
            timeline.exists(node, pane.cursor.step) && !timeline.program.is_scalar_constant(node)
        };
        let (before, after) = self.nodes.split_at(index.min(self.nodes.len()));
        Some(Move::Reveal(pane.cursor, after.iter().chain(before.iter().rev()).map(|it| it.1).find(is_box)?))
    }
}
