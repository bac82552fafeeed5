//! Replays a cut-off dump on the module before the pass.

use foldhash::{HashMap, HashSet};

use crate::analysis::companions::without_number;
use crate::program::{Log, Program, Step};
use crate::replay::{Effect, Timeline, rules};

/// The replay of `log` on `module`, if that is the module that the log is about.
pub fn resume(log: &Log, module: &Program) -> Option<Timeline> {
    // Any module would fit.
    if log.is_partial && log.steps.is_empty() {
        return None;
    }
    let replay = |module| Timeline::replay(module, log.clone()).ok();
    replay(module.clone()).filter(|timeline| timeline.contradictions.is_empty()).or_else(|| {
        let mut timeline = replay(renamed(module, log))?;
        // The lists of users also hold the names that we could only guess, so a few may not fit.
        let fits = timeline.contradictions.len() <= log.steps.len() / 100
            && timeline.contradictions.iter().all(|it| timeline.effect(it.step) != Effect::None);
        timeline.contradictions.clear();
        fits.then_some(timeline)
    })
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
