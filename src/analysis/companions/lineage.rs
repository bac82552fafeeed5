//! What the names of instructions say about where a module comes from.
//!
//! XLA names a copy after its original: `mul.27` becomes `mul.27.0`, `mul.27.1` or `mul.27.1.clone.1`.

use foldhash::HashSet;

use crate::program::{Kind, NodeId, Program};

/// The names that a module of the same compilation can have without an original, whatever its size.
const FEW_STRANGERS: usize = 2;

/// The part of a name that its copies share: up to its first number.
pub fn lineage(name: &str) -> &str {
    let mut end = 0;
    for part in name.split_inclusive('.') {
        end += part.len();
        if end > part.len() && part.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_digit()) {
            break;
        }
    }
    name[..end].trim_end_matches('.')
}

/// The name without its last number, which is all that a single copy changes.
pub fn without_number(name: &str) -> &str {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('.').filter(|(_, last)| is_number(last)).map_or(name, |(start, _)| start)
}

/// The text of an instruction's shape, which compares across programs.
pub fn shape_text(program: &Program, node: NodeId) -> &str {
    &program.strings[program.shape(node).text]
}

/// Whether `later` is what further passes made of `program`. This doesn't rest on our replay, which it is to check.
pub(crate) fn is_descendant(program: &Program, later: &Program) -> bool {
    if program.name != later.name || parameters(program) != parameters(later) {
        return false;
    }
    let originals: HashSet<_> = program.instructions.keys().map(|node| trace(program, node)).collect();
    // Only a second number marks a copy of an original, and a fusion can gain outputs.
    let is_copy = |&node: &NodeId| {
        let name = later.name_of(node);
        let is_numbered_twice = matches!(name.as_bytes()[lineage(name).len()..], [b'.', b'0'..=b'9', ..]);
        is_numbered_twice && later.instructions[node].kind == Kind::Other
    };
    let copies: HashSet<_> =
        later.instructions.keys().filter(is_copy).map(|node| trace(later, node)).collect();
    let strangers = copies.iter().filter(|copy| !originals.contains(copy)).count();
    strangers <= FEW_STRANGERS.max(copies.len() / 100).min(copies.len() / 2)
}

fn trace(program: &Program, node: NodeId) -> (&str, &str) {
    (lineage(program.name_of(node)), shape_text(program, node))
}

/// The entry's parameters, by number and shape.
fn parameters(program: &Program) -> HashSet<(Kind, String)> {
    let nodes = program.entry.iter().flat_map(|&entry| &program.computations[entry].instructions);
    (nodes.map(|&node| &program.instructions[node]))
        .filter(|instruction| matches!(instruction.kind, Kind::Parameter(_)))
        .map(|parameter| (parameter.kind, program.shape_label(parameter.shape)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_share_a_lineage() {
        let names = ["mul.27", "mul.27.0", "mul.27.1.clone.1", "mul", "a.b.3.1", "7.1.0", ""];
        assert_eq!(names.map(lineage), ["mul.27", "mul.27", "mul.27", "mul", "a.b.3", "7.1", ""]);
        assert_eq!(["mul.27.0", "mul", "mul.clone"].map(without_number), ["mul.27", "mul", "mul.clone"]);
    }
}
