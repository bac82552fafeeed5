//! What a search found, in words.

use super::Prose;
use super::phrases::LISTED_HOLDERS;
use crate::analysis::search::{Field, Hit};
use crate::compilation::Compilation;

/// What a hit is and where it ends up, or the reason or scope that matched.
pub fn describe(compilation: &Compilation, hit: &Hit) -> String {
    if matches!(hit.field, Field::Reason | Field::Scope) {
        return hit.text.clone();
    }
    let (timeline, after) =
        (compilation.stage(hit.cursor.stage).timeline(), compilation.after_pass().timeline());
    let shape = timeline.program.short_shape(hit.node);
    let detail = format!("{} {shape}", timeline.operation(hit.node, hit.cursor.step));
    if hit.field == Field::Function {
        return format!("{detail} · runs as {}", hit.text);
    }
    if timeline.stage > after.stage {
        return format!("{detail} · final kernel");
    }
    let mut holders = compilation.follow_all(hit.node, timeline.stage, after.stage);
    let count = holders.len();
    holders.retain(|&holder| after.name(holder, after.end()) != hit.name);
    let names = Prose::default().nodes(after, &holders, after.end(), LISTED_HOLDERS);
    match holders.len() {
        0 => detail,
        others if others < count => format!("{detail} · also in {names}"),
        _ => format!("{detail} · ends up in {names}"),
    }
}
