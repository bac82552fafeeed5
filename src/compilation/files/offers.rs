//! Picks the buffer files, thunk files and profiles that are worth trying with a module, by their names.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::candidates::{MOST_CANDIDATES, likeness};
use super::profiles;
use super::scan::{Listed, RuntimeFile};
use super::{Catalog, Module};
use crate::compilation::Compilation;
use crate::input::names;
use crate::lists::Arrange;

/// A file to try.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// An index into the runtime files, or into the profiles.
    pub file: usize,
    /// Whether the user meant it for this module, and so has to hear if it doesn't fit.
    pub is_meant: bool,
}

/// Gives each module its offers from the same folder. Returns the files that are offered to none.
pub fn distribute(modules: &mut [Module], listed: &[Listed], runtime: &[RuntimeFile]) -> Vec<usize> {
    let path = |file: usize| runtime[file].entry.name.as_str();
    let mut by_tag: HashMap<_, Vec<_>> = HashMap::default();
    for file in 0..runtime.len() {
        for tag in [names::tag(path(file)), names::number(path(file))].into_iter().flatten() {
            by_tag.entry((names::split(path(file)).0, tag)).or_default().push(file);
        }
    }
    let mut takers = Vec::from_iter(
        modules.iter_mut().filter(|module| module.may_run(listed) && module.picoseconds.is_none()),
    );
    let (mut owned, mut takers_in) = (HashSet::default(), HashMap::<_, usize>::default());
    for module in &mut takers {
        let main = &listed[module.files.main];
        let folder = names::split(&main.entry.name).0;
        *takers_in.entry(folder).or_default() += 1;
        let own = main.compilation().and_then(|tag| by_tag.get(&(folder, tag)));
        for &file in own.into_iter().flatten().take(MOST_CANDIDATES) {
            owned.insert(file);
            module.files.offers.push(Offer { file, is_meant: true });
        }
    }
    let mut loose = Vec::from_iter((0..runtime.len()).filter(|file| !owned.contains(file)));
    loose.arrange_by_key(|&file| names::split(path(file)));
    let mut offered = HashSet::default();
    for module in takers.into_iter().filter(|module| module.files.offers.is_empty() || takers_in.len() == 1) {
        let main = &listed[module.files.main].entry.name;
        let folder = names::split(main).0;
        // Among many, those that are named like the module stand next to it.
        let place = loose.partition_point(|&file| names::split(path(file)) < names::split(main));
        let mut near =
            loose[place.saturating_sub(MOST_CANDIDATES)..loose.len().min(place + MOST_CANDIDATES)].to_vec();
        near.retain(|&it| names::split(path(it)).0 == folder && names::may_be_about(path(it), &module.name));
        near.arrange_by_key(|&file| Reverse(likeness(path(file), main)));
        for file in near.into_iter().take(MOST_CANDIDATES) {
            offered.insert(file);
            module.files.offers.push(Offer { file, is_meant: takers_in[folder] == 1 });
        }
    }
    loose.retain(|file| !offered.contains(file));
    loose
}

impl Catalog {
    /// The profiles to try, from any folder of the drops from `first` on.
    pub(super) fn profile_offers(&self, first: usize, meant: Option<usize>) -> Vec<Offer> {
        let drop = |file: usize| self.drop_of(&self.profiles[file].entry);
        let files = profiles::ranked(&self.profiles, |entry| self.drop_of(entry)).into_iter();
        files
            .filter(|&file| drop(file) >= first)
            .map(|file| Offer { file, is_meant: Some(drop(file)) == meant })
            .collect()
    }

    /// The offers from the drops after the first. The user means those of the drop `meant` for this compilation.
    pub(super) fn later_offers(&self, compilation: &Compilation, meant: Option<usize>) -> Vec<Offer> {
        let path = |file: usize| self.runtime[file].entry.name.as_str();
        let drop = |file: usize| self.drop_of(&self.runtime[file].entry);
        let mut files = Vec::from_iter((0..self.runtime.len()).filter(|&file| drop(file) > 0));
        let may_belong = |&file: &usize| names::may_be_about(path(file), compilation.name());
        // If all are named after other modules, they are tried all the same, so that the user hears why they fail.
        let has_likely = files.iter().any(|file| Some(drop(*file)) == meant && may_belong(file));
        files.retain(|file| may_belong(file) || Some(drop(*file)) == meant && !has_likely);
        let main = names::split(&compilation.last().file).1;
        files.arrange_by_key(|&file| Reverse((drop(file), likeness(names::split(path(file)).1, main))));
        let offer = |file| Offer { file, is_meant: Some(drop(file)) == meant };
        files.into_iter().take(2 * MOST_CANDIDATES).map(offer).collect()
    }
}
