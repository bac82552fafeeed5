//! What tells the two sides of a comparison apart.

use crate::compilation::Compilation;
use crate::input::names;
use crate::lineage::Both;
use crate::units::plural;

/// The first of these that differs: the file's name, a folder or archive around it, the module's name, the GPU.
pub fn labels(sides: Both<&Compilation>) -> Both<String> {
    let parts = Both::from_fn(|side| sides[side].file().rsplit('/').collect::<Vec<_>>());
    let part = |depth: usize| {
        Both::from_fn(|side| parts[side].get(depth).copied().unwrap_or(parts[side][0]).to_owned())
    };
    let mut choices: Vec<_> = (0..parts.a.len().max(parts.b.len())).map(part).collect();
    // The numbers in XLA's own file names change from run to run, and say less than the folders do.
    if names::tag(sides.a.file()).is_some() && names::tag(sides.b.file()).is_some() {
        choices.rotate_left(1);
    }
    choices.push(Both::from_fn(|side| sides[side].name().to_owned()));
    let devices = Both::from_fn(|side| sides[side].device());
    choices.extend(devices.a.zip(devices.b).map(|(a, b)| Both { a: a.title.clone(), b: b.title.clone() }));
    let steps = |side| plural(sides[side].first().timeline().end() as usize, "step");
    choices.push(Both::from_fn(|side| format!("{}, {}", parts[side][0], steps(side))));
    choices.into_iter().find(|labels| labels.a != labels.b).unwrap_or_else(|| part(0))
}
