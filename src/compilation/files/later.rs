//! Files that are dropped while others are open. Those that stay serve every module of the open set.

use super::profiles::ListedProfile;
use super::scan::{Listed, RuntimeFile};
use super::{Catalog, group};
use crate::input::{Entry, Kind, names};

impl Catalog {
    /// This catalog with the files of another drop, which come after its own. It has the same modules.
    pub fn with_later(&self, later: &Self) -> Self {
        let moved = |mut entry: Entry| {
            entry.place[0] += self.file_count as u32;
            entry
        };
        let mut both = self.clone();
        both.later_drops.push(self.file_count as u32);
        for file in &later.listed {
            both.listed.push(Listed { entry: moved(file.entry.clone()), ..file.clone() });
        }
        for file in &later.runtime {
            both.runtime.push(RuntimeFile { entry: moved(file.entry.clone()), ..file.clone() });
        }
        for file in &later.profiles {
            both.profiles
                .push(ListedProfile { entry: moved(file.entry.clone()), content: file.content.clone() });
        }
        both.texts.extend(later.texts.iter().cloned().map(moved));
        both.file_count += later.file_count;
        both
    }

    /// Which drop a file came with. The first is 0.
    pub(super) fn drop_of(&self, entry: &Entry) -> usize {
        self.later_drops.partition_point(|&first| first <= entry.place[0])
    }

    /// Whether two files came together, and have no names that set them apart.
    pub(super) fn are_one_set(&self, a: &Entry, b: &Entry) -> bool {
        self.drop_of(a) == self.drop_of(b) && names::owner(&a.name) == names::owner(&b.name)
    }

    /// Whether one catalog has the module before a pass that keeps no log, and the other has the module after it.
    pub fn makes_pair_with(&self, later: &Self) -> bool {
        let spans_both = |files: &group::ModuleFiles| {
            files.after.is_some_and(|after| (files.main < self.listed.len()) != (after < self.listed.len()))
        };
        !self.has_dump() && group::groups(&self.with_later(later).listed).iter().any(spans_both)
    }

    /// Whether a later drop is worth keeping if nothing in it has joined `open`. It may serve another module, as a
    /// companion or as source code, or describe a final module that is still to come.
    pub fn has_other_use_for(&self, later: &Self, open: usize) -> bool {
        let is_named = |name: &str| {
            name != self.modules[open].name
                && self.modules.iter().any(|module| module.has_pass() && module.name == name)
        };
        let is_companion =
            |file: &Listed| matches!(file.kind, Kind::Hlo(_)) && file.module_name().is_some_and(is_named);
        let has_source =
            later.modules.is_empty() && later.texts.iter().any(|text| text.name.ends_with(".py"));
        let has_lists = later.modules.is_empty() && !(later.runtime.is_empty() && later.profiles.is_empty());
        let is_recorded =
            |name: &str| later.modules.iter().any(|it| it.picoseconds > Some(0) && it.name == name);
        let mut others = self.modules.iter().enumerate().filter(|it| it.0 != open).map(|it| it.1);
        if others.any(|it| it.picoseconds.is_none() && it.may_run(&self.listed) && is_recorded(&it.name)) {
            return true;
        }
        self.modules.len() > 1 && (has_source || later.listed.iter().any(is_companion))
            || has_lists && self.modules.iter().any(|module| module.may_run(&self.listed))
    }
}
