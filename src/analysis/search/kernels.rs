//! Finds kernels under the names that profilers show.

use super::{Field, Pattern};
use crate::compilation::{Compilation, Stage};
use crate::lists::Arrange;
use crate::program::NodeId;

fn profiler_spelling(name: &str) -> String {
    name.replace(['.', '-'], "_")
}

/// The names of the compiled functions that a final kernel launches.
fn functions(compilation: &Compilation, kernel: NodeId) -> impl Iterator<Item = &str> {
    compilation
        .launches
        .iter()
        .flat_map(move |all| all.of(kernel).iter().map(|it| &all.strings[it.launch.function]))
}

/// The kernels of the last stage that have this name as XLA spells it, then as a profiler does, and then all
/// that share a compiled function of this name.
pub fn kernels_named(compilation: &Compilation, name: &str) -> Vec<NodeId> {
    let (stage, timeline) = (compilation.last(), compilation.last().timeline());
    let own_name = |node| timeline.name(node, timeline.end());
    let is_own = |node| {
        own_name(node).len() == name.len()
            && (own_name(node) == name || profiler_spelling(own_name(node)) == name)
    };
    let mut found: Vec<_> = stage.kernel_nodes(timeline.end()).filter(|&node| is_own(node)).collect();
    found.arrange_by_key(|&node| own_name(node) != name);
    let shares =
        |&node: &NodeId| !is_own(node) && functions(compilation, node).any(|function| function == name);
    found.extend(stage.kernel_nodes(timeline.end()).filter(shares));
    found
}

pub(super) fn best_field<'a>(
    compilation: &'a Compilation,
    stage: &'a Stage,
    kernel: NodeId,
    pattern: &Pattern,
) -> Option<(Field, &'a str)> {
    let (program, name) = (stage.program(), stage.program().name_of(kernel));
    let spellings = [name, &profiler_spelling(name)];
    if spellings.iter().any(|it| it.eq_ignore_ascii_case(&pattern.text)) {
        return Some((Field::ExactName, name));
    }
    if spellings.iter().any(|it| pattern.matches(it)) {
        return Some((Field::Name, name));
    }
    if program.is_scheduled
        && let Some(function) = functions(compilation, kernel).find(|it| pattern.matches(it))
    {
        return Some((Field::Function, function));
    }
    let mut file = pattern.line.map(|_| pattern.file_of(program, kernel))?;
    stage
        .timeline()
        .for_each_member(kernel, 0, |member| file = file.or_else(|| pattern.file_of(program, member)));
    Some((Field::SourceLine, file?))
}
