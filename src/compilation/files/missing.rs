//! Says why a dump or a companion that the user expects is not among the files.

use foldhash::{HashMap, HashSet};

use super::scan::{Listed, Scan};
use super::{Failure, Problem};
use crate::input::names::{self, owner};
use crate::input::{self, Kind};
use crate::units;

/// A message for each file that is named like a dump's companion and can't be read, unless another stands in for it.
pub fn unusable_companions(scan: &Scan) -> Vec<String> {
    let mut dumps = HashSet::default();
    let mut present = HashSet::default();
    for file in &scan.listed {
        let (owner, point) = (owner(&file.entry.name), file.point());
        if file.kind == Kind::Dump {
            dumps.insert(owner);
        } else {
            present.insert((owner, point));
        }
    }
    let mut messages = Vec::new();
    for Failure { file, problem } in &scan.passed_over {
        let Some(point) = names::companion_point(file) else { continue };
        let cause = match problem {
            Problem::Input(input::Problem::Empty) => problem.to_string(),
            // Only XLA's name makes it certain that the file should hold a module.
            _ if names::tag(file).is_some() => "it holds no HLO text. Copy it again.".to_owned(),
            _ => continue,
        };
        if dumps.contains(&owner(file)) && present.insert((owner(file), point)) {
            messages.push(format!("{file}: it is not joined, because {cause}"));
        }
    }
    messages
}

/// The final modules that XLA wrote without compiling anything.
pub fn cached_modules(listed: &[Listed]) -> Vec<&Listed> {
    let mut counts: HashMap<_, usize> = HashMap::default();
    for file in listed {
        *counts.entry(owner(&file.entry.name)).or_default() += 1;
    }
    let is_cached =
        |file: &&Listed| names::is_loaded_module(&file.entry.name) && counts[&owner(&file.entry.name)] == 1;
    listed.iter().filter(is_cached).collect()
}

/// What to tell someone whose modules came from the cache.
pub fn cache_message(first: &Listed, count: usize) -> String {
    let others = match count {
        1 => String::new(),
        _ => format!(" The same holds for {}.", units::plural(count - 1, "more module")),
    };
    format!(
        "{}: there is no priority-fusion dump of this module, only its final form. That happens when JAX's \
         compilation cache has it, so that XLA compiles nothing.{others} Run again with \
         JAX_ENABLE_COMPILATION_CACHE=false and --xla_dump_hlo_pass_re=priority-fusion.",
        first.entry.name
    )
}
