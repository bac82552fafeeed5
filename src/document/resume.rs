//! Replays a cut-off dump on the module before the pass.

use foldhash::{HashMap, HashSet};

use crate::analysis::companions::without_number;
use crate::program::{Log, Program, Step};
use crate::replay::{Effect, Timeline, rules};

/// The replay of `log` on `module`, if that is the module that the log is about, and how many of the log's
/// lists of users were set aside.
pub fn resume(log: &Log, module: &Program) -> Option<(Timeline, usize)> {
    // Any module would fit.
    if log.is_partial && log.steps.is_empty() {
        return None;
    }
    let replay = |module| Timeline::replay(module, log.clone()).ok();
    if let Some(timeline) = replay(module.clone()).filter(|timeline| timeline.contradictions.is_empty()) {
        return Some((timeline, 0));
    }
    let mut timeline = replay(renamed(module, log))?;
    // The lists of users also hold the names that we could only guess, so a few may not fit.
    let set_aside = std::mem::take(&mut timeline.contradictions);
    let fits = set_aside.len() <= log.steps.len() / 100
        && set_aside.iter().all(|it| timeline.effect(it.step) != Effect::None);
    fits.then_some((timeline, set_aside.len()))
}

/// The module as JAX 0.4 logs it: a copy in which each name has one more number, nearly always 0.
fn renamed(module: &Program, log: &Log) -> Program {
    let is_new = |step: &Step| match *step {
        Step::Fusion { fusion, consumer, .. } if fusion != consumer => Some(fusion),
        _ => None,
    };
    let new_names: HashSet<_> = log.steps.iter().filter_map(is_new).collect();
    let old_names = log.strings.iter().filter(|(sym, _)| !new_names.contains(sym));
    let logged: HashMap<_, _> = old_names.map(|(_, name)| (without_number(name), name)).collect();
    let mut copy = module.clone();
    let visited = rules::visited_computations(module);
    for (node, instruction) in
        copy.instructions.iter_mut_enumerated().filter(|(_, it)| visited[it.computation])
    {
        let name = module.name_of(node);
        let name = logged.get(name).map_or_else(|| format!("{name}.0"), ToString::to_string);
        instruction.name = copy.strings.intern(&name);
    }
    copy
}
