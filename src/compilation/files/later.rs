//! Files that are dropped while others are open. Those that stay serve every module of the open set.

use super::{Catalog, group};
use crate::input::{Entry, Kind};

impl Catalog {
    /// This catalog with the files of another drop, which come after its own. It has the same modules.
    pub fn with_later(&self, later: &Self) -> Self {
        let moved = |mut entry: Entry| {
            entry.place[0] += self.file_count as u32;
            entry
        };
        let mut both = self.clone();
        both.later_drops.push((self.listed.len(), self.texts.len()));
        for file in &later.listed {
            both.listed.push(super::scan::Listed { entry: moved(file.entry.clone()), ..file.clone() });
        }
        both.texts.extend(later.texts.iter().cloned().map(moved));
        both.file_count += later.file_count;
        both
    }

    /// Whether one catalog has the module before a pass that keeps no log, and the other has the module after it.
    pub fn makes_pair_with(&self, later: &Self) -> bool {
        let spans_both = |files: &group::ModuleFiles| {
            files.after.is_some_and(|after| (files.main < self.listed.len()) != (after < self.listed.len()))
        };
        !self.has_dump() && group::groups(&self.with_later(later).listed).iter().any(spans_both)
    }

    /// Whether a later drop may serve another module than `open`: as a companion, or as source code.
    pub fn has_other_use_for(&self, later: &Self, open: usize) -> bool {
        let is_named = |name: &str| {
            name != self.modules[open].name
                && self.modules.iter().any(|module| module.has_pass() && module.name == name)
        };
        let is_companion = |file: &super::scan::Listed| {
            matches!(file.kind, Kind::Hlo(_)) && file.module_name().is_some_and(is_named)
        };
        let has_source =
            later.modules.is_empty() && later.texts.iter().any(|text| text.name.ends_with(".py"));
        self.modules.len() > 1 && (has_source || later.listed.iter().any(is_companion))
    }
}
