//! The tree of a model's parts.

mod corpus;
mod models;
mod rules;

use std::path::Path;

use fusionscope::compilation::Compilation;
use fusionscope::parts::{PartId, PartKind, ScopeTree};
use fusionscope::program::{Kind, NodeId, Origin, Program};

fn parsed(text: &str) -> Program {
    Compilation::read("module.hlo", &mut text.as_bytes()).unwrap()[0].first().program().clone()
}

fn read(path: &Path) -> Program {
    let file = &mut std::fs::File::open(path).unwrap();
    Compilation::read(&path.to_string_lossy(), file).unwrap()[0].first().program().clone()
}

/// Without op names, source stacks and instruction names.
fn nameless(program: &Program) -> Program {
    let mut program = program.clone();
    let name = program.strings.intern("x");
    for instruction in &mut program.instructions {
        (instruction.name, instruction.origin) = (name, Origin::default());
    }
    program
}

fn is_op(program: &Program, node: NodeId) -> bool {
    !matches!(program.instructions[node].kind, Kind::Parameter(_) | Kind::Constant)
}

fn part(tree: &ScopeTree, key: &str) -> PartId {
    let part = tree.find(key);
    assert_eq!(tree.key(part), key);
    part
}

/// The names of the children of the part with this key.
fn level<'a>(tree: &'a ScopeTree, key: &str) -> Vec<&'a str> {
    tree[part(tree, key)].children.iter().map(|&child| tree[child].name.as_str()).collect()
}

/// The tree of a program, held to all that is promised of every tree.
fn checked(program: &Program) -> ScopeTree {
    let tree = ScopeTree::of(program);
    let launched = program.launched_computations();
    let mut expected: Vec<_> =
        launched.iter().flat_map(|&it| program.computations[it].instructions.clone()).collect();
    let mut held = tree.nodes(tree.root()).to_vec();
    expected.sort();
    held.sort();
    assert_eq!(held, expected);
    for id in tree.parts() {
        let (part, nodes) = (&tree[id], tree.nodes(id));
        assert!(id == tree.root() || !part.name.is_empty() && !nodes.is_empty(), "{part:?}");
        assert!(part.children.len() != 1 && part.children.len() <= 40, "{part:?}");
        assert!(part.kind != PartKind::Repeats || tree.instances(id).len() >= 2, "{part:?}");
        if part.children.is_empty() {
            assert_is_leaf(program, &tree, id);
        } else {
            assert_eq!(
                part.children.iter().map(|&child| tree.nodes(child).len()).sum::<usize>(),
                nodes.len()
            );
        }
        for &child in &part.children {
            assert_eq!(tree[child].parent, Some(id));
            assert!(tree.contains(id, child) && !tree.contains(child, id));
            assert_eq!(tree.child_towards(id, tree.part_of(tree.nodes(child)[0]).unwrap()), Some(child));
        }
    }
    for id in tree.parts().step_by(tree.parts().len() / 100 + 1) {
        assert_eq!(tree.find(&tree.key(id)), id);
    }
    tree
}

fn assert_is_leaf(program: &Program, tree: &ScopeTree, leaf: PartId) {
    let nodes = tree.nodes(leaf);
    assert!(nodes.iter().filter(|&&node| is_op(program, node)).count() <= 80, "{:?}", tree[leaf]);
    for &node in nodes {
        assert_eq!(tree.part_of(node), Some(leaf));
        assert_eq!(program.instructions[node].computation, program.instructions[nodes[0]].computation);
    }
}
