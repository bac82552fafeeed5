//! Groups listed files by module. Only a file's content can confirm that it belongs, so these are candidates.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::candidates::{Pool, best, ranked};
use super::offers::Offer;
use super::scan::Listed;
use crate::formats::Heading;
use crate::input::Kind;
use crate::input::names::{self, Point};

/// One module's files, as indices into the listed files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleFiles {
    pub main: usize,
    /// Which of the main file's modules it is.
    pub part: usize,
    /// The module after a pass that keeps no log, if the main file is the one before it.
    pub after: Option<usize>,
    pub companions: Vec<usize>,
    pub offers: Vec<Offer>,
}

/// What a dump can ask for, within a folder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Tag(&'a str),
    Module(Option<&'a str>),
    /// A module in a file that XLA didn't name.
    Renamed(Option<&'a str>),
    Any,
}

/// The modules among the files.
pub fn groups(listed: &[Listed]) -> Vec<ModuleFiles> {
    let by_key = by_key(listed);
    let (mut groups, mut claimed, mut pools) = (Vec::new(), HashSet::default(), HashMap::default());
    for (main, dump) in listed.iter().enumerate().filter(|(_, file)| file.kind == Kind::Dump) {
        let (folder, module) = (names::split(&dump.entry.name).0, dump.module_name());
        let keys = match (dump.compilation(), module) {
            (Some(tag), _) => vec![Key::Tag(tag), Key::Renamed(module)],
            (None, Some(_)) => vec![Key::Module(module)],
            (None, None) => vec![Key::Any],
        };
        let mut found = Vec::new();
        for key in keys {
            let pool = pools.entry((folder, key)).or_insert_with(|| {
                let files = by_key.get(&(folder, key)).into_iter().flatten().copied();
                claimed.extend(files.clone());
                Pool::new(listed, files)
            });
            found.extend(pool.pick(&dump.entry.name));
        }
        groups.push(ModuleFiles { main, companions: best(listed, &found), ..ModuleFiles::default() });
    }
    for (index, file) in listed.iter().enumerate() {
        let (folder, tag) = (names::split(&file.entry.name).0, file.compilation());
        let alike = by_key.get(&(folder, tag.map_or(Key::Renamed(file.module_name()), Key::Tag)));
        let owner = tag.map(|tag| (folder, tag)).or(names::input_of(&file.entry.name));
        let is_part = owner.is_some_and(|(folder, tag)| {
            let number = tag.rsplit_once('.').map_or(tag, |it| it.0);
            [tag, number].iter().any(|key| by_key.contains_key(&(folder, Key::Tag(key))))
        });
        match (&file.kind, alike) {
            (Kind::Hlo(_), Some(alike)) if !claimed.contains(&index) => {
                let unclaimed: Vec<_> =
                    alike.iter().copied().filter(|&index| claimed.insert(index)).collect();
                groups.extend(without_dump(listed, unclaimed, tag.is_some()));
            }
            // A kernel's code, or what JAX handed to XLA, is no module of its own beside XLA's module.
            (Kind::Modules | Kind::Runtime(_), _) if !is_part => {
                groups.extend((0..file.module_names.len()).map(|part| ModuleFiles {
                    main: index,
                    part,
                    ..ModuleFiles::default()
                }));
            }
            _ => {}
        }
    }
    groups
}

/// The HLO files under each folder and key.
fn by_key(listed: &[Listed]) -> HashMap<(&str, Key<'_>), Vec<usize>> {
    let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
    for (index, file) in listed.iter().enumerate().filter(|(_, file)| matches!(file.kind, Kind::Hlo(_))) {
        let (path, module) = (&file.entry.name, file.module_name());
        for key in [file.compilation().map_or(Key::Renamed(module), Key::Tag), Key::Module(module), Key::Any]
        {
            by_key.entry((names::split(path).0, key)).or_default().push(index);
        }
    }
    by_key
}

/// The modules among HLO files that share XLA's tag, or else a module name.
fn without_dump(listed: &[Listed], files: Vec<usize>, is_one_compilation: bool) -> Vec<ModuleFiles> {
    let alone = |main| ModuleFiles { main, ..ModuleFiles::default() };
    let ranked = ranked(listed, &files);
    let at = |wanted| ranked.iter().filter(move |&&(point, _)| point == wanted).map(|&(_, index)| index);
    let [befores, afters, finals] =
        [Point::BeforeFusion, Point::AfterFusion, Point::Final].map(|it| Vec::from_iter(at(it)));
    let is_clear = is_one_compilation || befores.len() == 1 && afters.len() == 1;
    // Two final modules under such names are two versions of a program, and no pass lies between them.
    let is_unscheduled =
        |&&index: &&usize| matches!(listed[index].kind, Kind::Hlo(Heading { is_scheduled: false, .. }));
    match (befores.first().filter(is_unscheduled), afters.first()) {
        (Some(&main), Some(&after)) if is_clear => {
            let companions = Vec::from_iter(finals.first().copied());
            let is_separate = |index: &usize| {
                !is_one_compilation && ![main, after].contains(index) && !companions.contains(index)
            };
            let mut groups: Vec<_> = files.into_iter().filter(is_separate).map(alone).collect();
            groups.push(ModuleFiles { after: Some(after), companions, ..alone(main) });
            groups
        }
        _ if is_one_compilation => {
            Vec::from_iter(finals.first().or(ranked.first().map(|it| &it.1)).copied().map(alone))
        }
        _ => files.into_iter().map(alone).collect(),
    }
}
