//! What the names of instructions say about where a module comes from.

use foldhash::{HashMap, HashSet};

use crate::program::names::{is_same_opcode, stem, without_number};
use crate::program::{Kind, Log, NodeId, Program, Step};
use crate::replay::rules;

/// The names that a module of the same compilation can have without an original, whatever its size.
const FEW_UNKNOWN: usize = 2;

/// Whether an instruction of a later module can be a copy of an earlier one. A library call's scratch buffer can change.
pub fn is_same_op(earlier: &Program, original: NodeId, later: &Program, copy: NodeId) -> bool {
    is_same_opcode(earlier.opcode(original), later.opcode(copy))
        && (earlier.shape_text(original) == later.shape_text(copy)
            || earlier.target(original).is_some_and(|target| later.target(copy) == Some(target)))
}

/// Whether `later` is what further passes made of `program`. This doesn't rest on our replay, which it is to check.
pub fn is_descendant(program: &Program, later: &Program) -> bool {
    if program.name != later.name || parameters(program) != parameters(later) {
        return false;
    }
    let originals: HashSet<_> =
        program.instructions.keys().map(|node| stem_and_shape(program, node)).collect();
    // Only a second number marks a copy of an original, and a fusion can gain outputs.
    let is_copy = |&node: &NodeId| {
        let name = later.name_of(node);
        later.kind(node) == Kind::Other
            && matches!(name.as_bytes()[stem(name).len()..], [b'.', b'0'..=b'9', ..])
    };
    let copies: HashSet<_> =
        later.instructions.keys().filter(is_copy).map(|node| stem_and_shape(later, node)).collect();
    let unknown = copies.iter().filter(|copy| !originals.contains(copy)).count();
    unknown <= FEW_UNKNOWN.max(copies.len() / 100).min(copies.len() / 2)
}

fn stem_and_shape(program: &Program, node: NodeId) -> (&str, &str) {
    (stem(program.name_of(node)), program.shape_text(node))
}

/// The entry's parameters, by number and shape.
fn parameters(program: &Program) -> HashSet<(Kind, String)> {
    let nodes = program.entry.iter().flat_map(|&entry| &program.computations[entry].instructions);
    let parameters = nodes.filter(|&&node| matches!(program.kind(node), Kind::Parameter(_)));
    parameters.map(|&node| (program.kind(node), program.short_shape(node))).collect()
}

/// The module as JAX 0.4 logs it: a copy in which each name has one more number, nearly always 0.
pub fn as_logged(module: &Program, log: &Log) -> Program {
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
