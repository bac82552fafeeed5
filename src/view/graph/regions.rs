//! The parts of the model that name the regions of a large graph.

use super::{DisplayGraph, Key};
use crate::lists::Ordered;
use crate::parts::PartId;
use crate::view::ribbon::common_part;

/// With more repeats than this, only some are named.
const MOST_REPEATS: usize = 12;

pub struct Region {
    pub name: String,
    /// Whether it is one of the outermost parts, and not a repeat inside one.
    pub is_main: bool,
    /// Its boxes, by their places among the keys.
    pub slots: Vec<u32>,
}

impl DisplayGraph {
    pub fn regions(&self, keys: &[Key]) -> Vec<Region> {
        let compilation = self.session.side(self.side);
        let (tree, mut by_leaf, mut by_part) =
            (compilation.parts(), Ordered::<_, Vec<u32>>::default(), Ordered::<_, Vec<u32>>::default());
        for (key, slot) in keys.iter().zip(0..) {
            if let Some(leaf) = compilation.part_of(self.contents.stage, key.node()) {
                by_leaf.entry(leaf).or_default().push(slot);
            }
        }
        let top = common_part(tree, by_leaf.keys().copied());
        for (leaf, slots) in by_leaf {
            let repeat = tree.path(leaf).into_iter().find(|&part| part > top && tree.fold_of(part).is_some());
            let is_named = |&repeat: &_| {
                let all = tree.fold_of(repeat).map_or(Vec::new(), |fold| tree.instances(fold));
                all.iter()
                    .step_by(all.len().div_ceil(MOST_REPEATS).next_power_of_two())
                    .any(|&it| it == repeat)
            };
            for part in tree.child_towards(top, leaf).into_iter().chain(repeat.filter(is_named)) {
                by_part.entry(part).or_default().extend(&slots);
            }
        }
        let region = |(part, slots): (PartId, _)| Region {
            name: tree[part].name.clone(),
            is_main: tree[part].parent == Some(top),
            slots,
        };
        by_part.into_iter().map(region).collect()
    }
}
