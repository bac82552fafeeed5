//! The profiles of a drop. They are large, so each is read only when it is needed, and then kept.

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::load::Loaded;
use super::offers::Offer;
use super::scan::{Listed, Scan};
use super::{Catalog, Failure, Phase, Progress, fit};
use crate::formats::hlo::proto;
use crate::formats::profile::ProfileFile;
use crate::formats::{Content, RuntimeKind};
use crate::input::{Entry, File, Kind, Problem, names};
use crate::lists::Arrange;
use crate::program::{EmbeddedModule, Measured, Profile};

/// How many profiles are tried with a module, or listed without one.
const MOST_PROFILES: usize = 8;
/// A catalog goes back and forth between page and worker, so it keeps no profile with more bytes of modules.
const KEPT_MODULE_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedProfile {
    pub entry: Entry,
    /// What the scan has read, which it does only if the profile has to open alone.
    pub content: Option<Rc<ProfileFile>>,
}

/// What the list of modules says of one that a profile holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedded {
    pub id: Option<u64>,
    pub bytes: u64,
    pub picoseconds: u64,
}

/// The profiles to try, in order: the latest drop's and the latest recording's first. Of a recording's hosts, one is enough.
pub fn ranked(profiles: &[ListedProfile], drop_of: impl Fn(&Entry) -> usize) -> Vec<usize> {
    let place = |index: usize| {
        let (folder, name) = names::split(&profiles[index].entry.name);
        (Reverse((drop_of(&profiles[index].entry), folder)), name)
    };
    let mut order = Vec::from_iter(0..profiles.len());
    order.arrange_by_key(|&index| place(index));
    order.dedup_by(|a, b| place(*a).0 == place(*b).0 && names::is_in_recording(&profiles[*a].entry.name));
    order.truncate(MOST_PROFILES);
    order
}

impl Scan {
    /// Lists the modules that the profiles hold.
    pub(super) fn list_embedded(&mut self, files: &[&dyn File], report: &dyn Fn(u64, u64)) {
        let order = ranked(&self.profiles, |_| 0);
        let entries = Vec::from_iter(order.iter().map(|&index| self.profiles[index].entry.clone()));
        let loaded = Loaded::read(files, &Vec::from_iter(&entries), report);
        self.profiles.clear();
        for entry in &entries {
            let file = match loaded.profile(entry) {
                Ok(file) => file,
                Err(problem) => {
                    self.failures.push(Failure::new(&entry.name, problem));
                    continue;
                }
            };
            if file.modules.is_empty() {
                self.passed_over.push(Failure::alone(&entry.name, RuntimeKind::Profile));
            }
            let embedded = |module: &EmbeddedModule| Embedded {
                id: module.id,
                bytes: module.bytes.len() as u64,
                picoseconds: total(&file.profile, module).picoseconds,
            };
            self.listed.push(Listed {
                entry: entry.clone(),
                kind: Kind::Runtime(RuntimeKind::Profile),
                survey: None,
                module_names: file.modules.iter().map(|module| module.name.clone()).collect(),
                embedded: file.modules.iter().map(embedded).collect(),
            });
            let is_small = file.modules.iter().map(|it| it.bytes.len()).sum::<usize>() <= KEPT_MODULE_BYTES;
            self.profiles.push(ListedProfile { entry: entry.clone(), content: is_small.then_some(file) });
        }
    }
}

fn total(profile: &Profile, module: &EmbeddedModule) -> Measured {
    let Some(times) = profile.find(&module.name, module.id) else { return Measured::default() };
    // Only the module tells which of a CPU's events hold others.
    if profile.is_cpu
        && let Ok(parsed) = proto::parse(&module.bytes)
    {
        return profile.join(times, &parsed.program).into_iter().map(|op| op.1).sum();
    }
    times.total()
}

/// A catalog's profiles, over one call that opens or joins any number of modules.
pub struct Profiles<'a> {
    pub catalog: &'a Catalog,
    files: &'a [&'a dyn File],
    progress: &'a dyn Fn(Progress),
    read: HashMap<usize, Result<Rc<ProfileFile>, Problem>>,
    /// By a profile and the position of a module in it. `None` for one that can't be read.
    signatures: HashMap<(usize, usize), Option<u64>>,
    said: HashSet<String>,
}

impl<'a> Profiles<'a> {
    pub fn new(catalog: &'a Catalog, files: &'a [&'a dyn File], progress: &'a dyn Fn(Progress)) -> Self {
        let kept = catalog
            .profiles
            .iter()
            .enumerate()
            .filter_map(|(index, it)| Some((index, Ok(it.content.clone()?))));
        Self {
            catalog,
            files,
            progress,
            read: kept.collect(),
            signatures: HashMap::default(),
            said: HashSet::default(),
        }
    }

    /// The first offer's file if it is still to be read, so that it can come in one pass with other companions.
    pub fn first_unread(&self, offers: &[Offer]) -> Option<&'a Entry> {
        let first = offers.first().filter(|offer| !self.read.contains_key(&offer.file))?;
        Some(&self.catalog.profiles[first.file].entry)
    }

    /// Keeps the profile that [`Self::first_unread`] has named.
    pub fn take_first(&mut self, offers: &[Offer], loaded: &Loaded) {
        if let Some(entry) = self.first_unread(offers) {
            self.read.insert(offers[0].file, loaded.profile(entry));
        }
    }

    pub fn get(&mut self, index: usize) -> Result<Rc<ProfileFile>, Problem> {
        let entry = &self.catalog.profiles[index].entry;
        let read =
            || Loaded::read(self.files, &[entry], &Phase::Reading.reporter(self.progress)).profile(entry);
        self.read.entry(index).or_insert_with(read).clone()
    }

    /// The [`fit::signature`] of a module that a profile holds.
    pub fn signature(&mut self, index: usize, module: usize) -> Option<u64> {
        let file = self.get(index).ok()?;
        let parse = || Some(fit::signature(&proto::parse(&file.modules[module].bytes).ok()?.program));
        *self.signatures.entry((index, module)).or_insert_with(parse)
    }

    /// Whether a message is new. Every module of a folder would repeat one about the profile as a whole.
    pub fn is_news(&mut self, failure: &Failure) -> bool {
        self.said.insert(failure.to_string())
    }
}

impl Loaded<'_> {
    fn profile(&self, entry: &Entry) -> Result<Rc<ProfileFile>, Problem> {
        match self.content(entry)? {
            Content::Profile(file) => Ok(file.clone()),
            _ => Err(Problem::Changed),
        }
    }
}
