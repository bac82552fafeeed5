//! Turns the drafts into the tree: levels that say nothing go, crowded ones get ranges, and every part is named.

use super::draft::{Draft, Drafts};
use super::{PartId, PartKind, ScopeTree, wording};
use crate::program::Phase;

/// The most children of a part.
const CHILDREN: usize = 40;
/// A part's children take its place only if the level then has no more parts than this.
const OPENED_CHILDREN: usize = 24;
/// A level with no more parts than this shows what is inside a scope that dwarfs the others, such as `Transformer`.
const SPARSE_CHILDREN: usize = 4;

pub fn finish(mut drafts: Drafts) -> ScopeTree {
    let mut sizes = vec![0; drafts.all.len()];
    for draft in (0..sizes.len()).rev() {
        let own = &drafts[draft];
        sizes[draft] = own.nodes.len() + own.children.iter().map(|&child| sizes[child]).sum::<usize>();
        drafts.open_children(draft, &sizes);
        drafts.absorb_only_child(draft);
    }
    drafts.fill_first_level();
    let mut tree = drafts.numbered();
    wording::name_parts(&mut tree, &drafts.ops, drafts.loss);
    tree
}

impl Drafts<'_> {
    fn open_children(&mut self, draft: usize, sizes: &[usize]) {
        let shows_wrapped = self[draft].part.kind == PartKind::Phase || self[draft].computation.is_some();
        let mut index = 0;
        while let Some(&child) = self[draft].children.get(index) {
            let (count, inner) = (self[draft].children.len(), &self[child]);
            let is_dwarfed = |other: usize| {
                let factor = if self[other].part.kind == PartKind::Scope { 5 } else { 2 };
                factor * sizes[other] <= sizes[child]
            };
            let is_wrapper = shows_wrapped
                && inner.part.kind == PartKind::Scope
                && count <= SPARSE_CHILDREN
                && self[draft].children.iter().all(|&other| other == child || is_dwarfed(other));
            let fits =
                count.min(inner.children.len()) == 1 || count + inner.children.len() <= OPENED_CHILDREN + 1;
            let is_plain = !matches!(inner.part.kind, PartKind::Loop { .. } | PartKind::Repeats);
            if !(inner.is_open || is_wrapper) || !fits || !is_plain || inner.children.is_empty() {
                index += 1;
                continue;
            }
            let Draft { part, children, .. } = std::mem::take(&mut self[child]);
            self[draft].children.splice(index..=index, children);
            // The name of a scope that is opened is kept: in a scanned model it is that of the layer.
            let title = if is_wrapper { part.name } else { part.summary };
            if self[draft].part.summary.is_empty() {
                self[draft].part.summary = title;
            }
        }
    }

    /// A lone loop makes a poor first picture, and so do `encoder` and `decoder` alone. Their children then show.
    fn fill_first_level(&mut self) {
        if let [only, results] = self[0].children[..]
            && matches!(self[only].part.kind, PartKind::Loop { .. })
            && self[results].part.kind == PartKind::Plumbing
        {
            let Draft { part, children, .. } = std::mem::take(&mut self[only]);
            self[0].part.kind = part.kind;
            self[0].children.splice(..1, children);
        }
        let children = std::mem::take(&mut self[0].children);
        let is_sparse = children.len() < SPARSE_CHILDREN && self[0].part.kind == PartKind::Root;
        for child in children {
            let inner = &self[child];
            if is_sparse
                && inner.part.kind == PartKind::Scope
                && (2..=OPENED_CHILDREN / 3).contains(&inner.children.len())
            {
                let Draft { part, children, .. } = std::mem::take(&mut self[child]);
                for &grandchild in &children {
                    let name = &mut self[grandchild].part.name;
                    if !name.is_empty() {
                        *name = wording::joined(&part.name, name);
                    }
                }
                self[0].children.extend(children);
            } else {
                self[0].children.push(child);
            }
        }
    }

    fn absorb_only_child(&mut self, draft: usize) {
        let &[child] = &self[draft].children[..] else { return };
        let is_instance = self[self[draft].parent].part.kind == PartKind::Repeats;
        let shows_only_child = matches!(self[child].part.kind, PartKind::Loop { .. } | PartKind::Repeats);
        if self[draft].is_open && shows_only_child {
            return;
        }
        let Draft { part: inner, children, nodes, .. } = std::mem::take(&mut self[child]);
        let own = &mut self[draft];
        (own.children, own.nodes) = (children, nodes);
        let part = &mut own.part;
        if part.kind == PartKind::Block && !is_instance && !inner.is_inferred {
            (part.name, part.kind, part.is_inferred) = (inner.name, inner.kind, false);
        } else if part.kind != PartKind::Root && (shows_only_child || !is_instance && !inner.is_inferred) {
            part.name = wording::joined(&part.name, &inner.name);
        }
        if shows_only_child {
            (part.kind, part.summary) = (inner.kind, inner.summary);
            part.is_inferred |= inner.is_inferred;
        }
        if inner.phase != Phase::Plain {
            part.phase = inner.phase;
        }
    }

    /// Puts a crowded part's children into ranges of equal length.
    fn add_ranges(&mut self, draft: usize) {
        let count = self[draft].children.len();
        if count > CHILDREN {
            let children = std::mem::take(&mut self[draft].children);
            let ranges = count.div_ceil(CHILDREN).min(CHILDREN);
            for chunk in children.chunks(count.div_ceil(ranges)) {
                if let &[only] = chunk {
                    self[draft].children.push(only);
                } else {
                    let range = self.add(draft, PartKind::Range, String::new());
                    self[range].part.is_inferred = self[draft].part.is_inferred;
                    self[range].children = chunk.to_vec();
                }
            }
        }
    }

    fn numbered(&mut self) -> ScopeTree {
        let leaves = vec![None; self.ops.program.instructions.len()];
        let mut tree = ScopeTree { parts: Vec::new(), nodes: Vec::new(), leaves };
        let mut pending = vec![(0, None::<PartId>)];
        while let Some((draft, parent)) = pending.pop() {
            self.add_ranges(draft);
            let id = PartId(tree.parts.len() as u32);
            let Draft { mut part, children, nodes, .. } = std::mem::take(&mut self[draft]);
            if let Some(parent) = parent {
                tree.parts[parent.0 as usize].children.push(id);
            }
            let start = tree.nodes.len() as u32;
            nodes.iter().for_each(|&node| tree.leaves[usize::from(node)] = Some(id));
            tree.nodes.extend(nodes);
            (part.parent, part.end, part.nodes) = (parent, id.0 + 1, start..tree.nodes.len() as u32);
            tree.parts.push(part);
            pending.extend(children.into_iter().rev().map(|child| (child, Some(id))));
        }
        for id in tree.parts().rev() {
            if let Some(&last) = tree[id].children.last() {
                let ends = (tree[last].end, tree[last].nodes.end);
                let part = &mut tree.parts[id.0 as usize];
                (part.end, part.nodes.end) = ends;
            }
        }
        tree
    }
}
