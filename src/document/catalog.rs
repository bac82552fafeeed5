//! The modules in a drop of files, and where to find each again.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::group::{self, Group};
use super::scan::{Listed, Scan};
use super::{Phase, Problem, Progress, missing};
use crate::input::{self, Entry, File, Kind, names};
use crate::units;

/// How many files get a message of their own.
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
    /// Whether an archive among the files is cut off, so that modules may be missing.
    pub is_cut_off: bool,
    pub(super) listed: Vec<Listed>,
    /// Files that may be source code.
    pub(super) texts: Vec<Entry>,
}

/// A module that can be opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// A lone dump isn't read for its name, and goes by its file's.
    pub name: String,
    /// The name, with enough of the path to make it unique in the catalog.
    pub label: String,
    /// The size of its main file.
    pub bytes: u64,
    /// Counted only for a dump, and only if there is a choice of modules.
    pub steps: Option<usize>,
    pub is_dump: bool,
    pub(super) files: Group,
}

impl Catalog {
    /// Finds the modules among files, folders' files and archives.
    pub fn scan(files: &[&dyn File], progress: &dyn Fn(Progress)) -> Self {
        let scan = Scan::of(files, &Phase::Scanning.reporter(progress));
        let mut modules: Vec<_> =
            group::groups(&scan.listed).into_iter().map(|it| Module::new(&scan.listed, it)).collect();
        modules.sort_by_key(|module| Reverse((module.is_dump, module.steps, module.bytes)));
        label(&mut modules, &scan.listed);
        let is_cut_off =
            scan.failures.iter().any(|it| matches!(it.problem, Problem::Input(input::Problem::CutOff)));
        Self {
            problems: problems(&scan, &modules),
            is_cut_off,
            modules,
            listed: scan.listed,
            texts: scan.texts,
        }
    }

    /// Whether [`Catalog::join`] has any file to try.
    pub fn has_companions(&self, module: usize) -> bool {
        self.modules.get(module).is_some_and(|it| !it.files.companions.is_empty() || !self.texts.is_empty())
    }
}

impl Module {
    /// Whether this is its name or its label.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.label == name
    }

    fn new(listed: &[Listed], files: Group) -> Self {
        let main = &listed[files.main];
        let name = (main.module_names.get(files.part).map(String::as_str))
            .or_else(|| main.module_name())
            .or_else(|| listed[*files.companions.first()?].module_name())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| names::stem(&main.entry.name));
        Self {
            name: name.to_owned(),
            label: name.to_owned(),
            bytes: main.entry.bytes,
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
                let place = format!("{} of {}", module.files.part + 1, file.module_names.len());
                detail = if detail.is_empty() { place } else { format!("{detail}, {place}") };
            }
            if !detail.is_empty() {
                module.label = format!("{} ({detail})", module.name);
            }
        }
    }
}

fn problems(scan: &Scan, modules: &[Module]) -> Vec<String> {
    let file_count = scan.listed.len() + scan.passed_over.len();
    let is_lone_file = file_count == 1;
    let mut failures = Vec::from_iter(&scan.failures);
    if modules.is_empty() && failures.is_empty() && file_count <= MOST_MESSAGES {
        failures.extend(&scan.passed_over);
    }
    let mut problems: Vec<_> = failures.iter().map(ToString::to_string).collect();
    problems.extend(missing::unusable_companions(scan));
    if problems.len() > MOST_MESSAGES {
        let more = problems.drain(MOST_MESSAGES..).count();
        problems.push(format!("{} could not be read.", units::plural(more, "more file")));
    }
    let cached = missing::cached_modules(&scan.listed);
    if !cached.is_empty() && !is_lone_file {
        problems.insert(0, missing::cache_message(cached[0], cached.len()));
        if cached.len() == modules.len() {
            return problems;
        }
    }
    let has_pass = modules.iter().any(|module| module.is_dump || module.files.after.is_some());
    let is_from_xla = scan.listed.iter().any(|file| names::tag(&file.entry.name).is_some());
    if !has_pass && !is_lone_file && scan.failures.is_empty() && (modules.is_empty() || is_from_xla) {
        problems.insert(0, NO_DUMP.to_owned());
    }
    problems
}
