//! The modules in a drop of files, and where to find each again.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::group::{self, ModuleFiles};
use super::profiles::ListedProfile;
use super::scan::{Listed, RuntimeFile, Scan};
use super::{Failure, Phase, Problem, Progress, missing, offers, problem};
use crate::formats::Heading;
use crate::input::names::Point;
use crate::input::{self, Entry, File, Kind, names};
use crate::lists::Arrange;
use crate::units;

/// How many causes get a message of their own.
const MOST_MESSAGES: usize = 10;
const NO_DUMP: &str = "There is no priority-fusion dump among these files. XLA writes one when it compiles for a \
    GPU with XLA_FLAGS=\"--xla_dump_to=DIR --xla_dump_hlo_pass_re=priority-fusion\", unless JAX's compilation cache \
    has the module: set JAX_ENABLE_COMPILATION_CACHE=false. For a CPU, \
    --xla_dump_hlo_pass_re=^fusion$ gives the modules around the pass instead.";

/// What a scan found. Its methods take the same files again, in the same order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// Most work first.
    pub modules: Vec<Module>,
    /// Messages for the user. There is at least one if there is no module.
    pub problems: Vec<String>,
    /// Those of the problems that only say what is not among the files. They don't apply to a drop of companions.
    pub remarks: Vec<String>,
    /// Whether an archive among the files is cut off, so that modules may be missing.
    pub is_cut_off: bool,
    pub(super) listed: Vec<Listed>,
    pub(super) runtime: Vec<RuntimeFile>,
    pub(super) profiles: Vec<ListedProfile>,
    /// Files that may be source code.
    pub(super) texts: Vec<Entry>,
    pub(super) file_count: usize,
    /// For each drop that came after the first, the index of its first file.
    pub(super) later_drops: Vec<u32>,
}

/// A module that can be opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// A lone dump isn't read for its name, and goes by its file's.
    pub name: String,
    /// The name, with enough of the path to make it unique in the catalog.
    pub label: String,
    /// The size of its main file, or of its part of a profile.
    pub bytes: u64,
    /// Counted only for a dump, and only if there is a choice of modules.
    pub steps: Option<usize>,
    /// Only for a module that a profile holds: the time of all its events.
    pub picoseconds: Option<u64>,
    pub is_dump: bool,
    pub(super) files: ModuleFiles,
}

impl Catalog {
    /// Finds the modules among files, folders' files and archives.
    pub fn scan(files: &[&dyn File], progress: &dyn Fn(Progress)) -> Self {
        let scan = Scan::of(files, &Phase::Scanning.reporter(progress));
        let mut modules: Vec<_> =
            group::groups(&scan.listed).into_iter().map(|it| Module::new(&scan.listed, it)).collect();
        modules.arrange_by_key(|module| {
            Reverse((module.is_dump, module.has_pass(), module.steps, module.picoseconds, module.bytes))
        });
        label(&mut modules, &scan.listed);
        let is_cut_off =
            scan.failures.iter().any(|it| matches!(it.problem, Problem::Input(input::Problem::CutOff)));
        let unused = offers::distribute(&mut modules, &scan.listed, &scan.runtime);
        let alone =
            unused.iter().map(|&file| &scan.runtime[file]).map(|it| Failure::alone(&it.entry.name, it.kind));
        let remarks = [remarks(&scan, &modules), problem::messages(&Vec::from_iter(alone))].concat();
        Self {
            problems: [remarks.clone(), problems(&scan)].concat(),
            remarks,
            file_count: files.len(),
            later_drops: Vec::new(),
            is_cut_off,
            modules,
            listed: scan.listed,
            runtime: scan.runtime,
            profiles: scan.profiles,
            texts: scan.texts,
        }
    }

    pub fn has_dump(&self) -> bool {
        self.modules.first().is_some_and(|module| module.is_dump)
    }

    /// Whether there are just two modules, in one text. The earlier of them is the first.
    pub fn is_pair(&self) -> bool {
        self.modules.len() == 2 && self.modules[0].files.main == self.modules[1].files.main
    }

    /// The path of a module's main file.
    pub fn file_of(&self, module: usize) -> &str {
        &self.listed[self.modules[module].files.main].entry.name
    }
}

impl Module {
    /// Whether this is its name or its label.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.label == name
    }

    /// Whether it shows a fusion pass, by a dump or by the modules around it.
    pub fn has_pass(&self) -> bool {
        self.is_dump || self.files.after.is_some()
    }

    /// Whether it has a final module, or may be given one.
    pub(super) fn may_run(&self, listed: &[Listed]) -> bool {
        let main = &listed[self.files.main];
        let is_final = |heading: &Heading| heading.is_scheduled || main.point() == Point::Final;
        self.has_pass()
            || self.picoseconds.is_some()
            || matches!(&main.kind, Kind::Hlo(heading) if is_final(heading))
    }

    fn new(listed: &[Listed], files: ModuleFiles) -> Self {
        let main = &listed[files.main];
        let name = (main.module_names.get(files.part).map(String::as_str))
            .or_else(|| main.module_name())
            .or_else(|| listed[*files.companions.first()?].module_name())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| names::stem(&main.entry.name));
        let embedded = main.embedded.get(files.part);
        Self {
            name: name.to_owned(),
            label: name.to_owned(),
            bytes: embedded.map_or(main.entry.bytes, |it| it.bytes),
            picoseconds: embedded.map(|it| it.picoseconds),
            steps: main.survey.as_ref().map(|survey| survey.steps),
            is_dump: main.kind == Kind::Dump,
            files,
        }
    }
}

/// Tells modules of one name apart by the shortest detail that does it.
fn label(modules: &mut [Module], listed: &[Listed]) {
    let details: [fn(&str, usize) -> String; 6] = [
        // Modules in one file need only their place in it.
        |_, _| String::new(),
        |path, _| names::number(path).unwrap_or(names::stem(path)).to_owned(),
        |path, _| names::split(names::split(path).0.trim_end_matches('/')).1.to_owned(),
        |path, _| names::split(path).1.to_owned(),
        |path, _| path.to_owned(),
        |path, index| format!("{path}, no. {}", index + 1),
    ];
    for detail in details {
        let mut uses: HashMap<String, usize> = HashMap::default();
        for module in &*modules {
            *uses.entry(module.label.clone()).or_default() += 1;
        }
        for (index, module) in modules.iter_mut().enumerate().filter(|(_, module)| uses[&module.label] > 1) {
            let file = &listed[module.files.main];
            let mut detail = detail(&file.entry.name, index);
            if file.module_names.len() > 1 {
                let place = match file.embedded.get(module.files.part).and_then(|it| it.id) {
                    Some(id) => format!("id {id}"),
                    None => format!("{} of {}", module.files.part + 1, file.module_names.len()),
                };
                detail = if detail.is_empty() { place } else { format!("{detail}, {place}") };
            }
            if !detail.is_empty() {
                module.label = format!("{} ({detail})", module.name);
            }
        }
    }
}

/// A message for each file that may have held a module, and can't be read.
fn problems(scan: &Scan) -> Vec<String> {
    let mut problems = problem::messages(&scan.failures);
    problems.extend(missing::unusable_companions(scan));
    if problems.len() > MOST_MESSAGES {
        let more = problems.drain(MOST_MESSAGES..).count();
        problems.push(format!("{} could not be read.", units::plural(more, "more file")));
    }
    problems
}

/// Says why there is no dump, or no module at all.
fn remarks(scan: &Scan, modules: &[Module]) -> Vec<String> {
    let file_count = scan.listed.len() + scan.passed_over.len();
    let (mut remarks, cached) = (Vec::new(), missing::cached_modules(&scan.listed));
    if file_count != 1 && (scan.runtime.is_empty() && scan.profiles.is_empty() || !modules.is_empty()) {
        let is_from_xla = scan.listed.iter().any(|file| names::tag(&file.entry.name).is_some());
        let lacks_pass = !modules.iter().any(Module::has_pass) && (modules.is_empty() || is_from_xla);
        let is_all_cached = !cached.is_empty() && cached.len() == modules.len();
        if lacks_pass && !is_all_cached && scan.failures.is_empty() {
            remarks.push(NO_DUMP.to_owned());
        }
        remarks.extend(cached.first().map(|first| missing::cache_message(first, cached.len())));
    }
    if modules.is_empty() && scan.failures.is_empty() && file_count <= MOST_MESSAGES {
        remarks.extend(problem::messages(&scan.passed_over));
    }
    remarks
}
