//! Small programs that each show one rule, and odd ones that must still give a sound tree.

use std::fmt::Write;

use fusionscope::parts::{PartKind, ScopeTree};
use fusionscope::program::{Program, Scope};
use proptest::prelude::*;

use super::{checked, level, nameless, parsed, read};
use crate::support::{in_repository, seeded};

/// A module of one computation, in which each op reads the one before. An op is an opcode and a scope.
fn chain(ops: impl IntoIterator<Item = (&'static str, String)>) -> Program {
    let mut text = "HloModule m\nENTRY e {\n v0 = f32[4,4] parameter(0)\n".to_owned();
    for (index, (opcode, scope)) in ops.into_iter().enumerate() {
        let name = format!("metadata={{op_name=\"jit(f)/{scope}/op\"}}");
        writeln!(text, " v{} = f32[4,4] {opcode}(v{index}, v{index}), {name}", index + 1).unwrap();
    }
    parsed(&(text + "}"))
}

#[test]
fn the_smallest_programs_are_one_leaf() {
    assert_eq!(checked(&Program::default()).parts().len(), 1);
    assert_eq!(checked(&chain([])).parts().len(), 1);
    assert_eq!(checked(&parsed("%a = f32[4] add(%b, %c)\n%d = f32[4] negate(%a)")).parts().len(), 1);
}

#[test]
fn numbered_scopes_fold_however_they_are_spelled() {
    for (spelling, fold) in
        [("layers_#", "layers_N ×3"), ("Block#", "BlockN ×3"), ("h.#", "h.N ×3"), ("#", "N ×3")]
    {
        let scopes =
            ["in", "9", "10", "11"].map(|it| if it == "in" { it.into() } else { spelling.replace('#', it) });
        assert_eq!(level(&checked(&chain(scopes.map(|scope| ("dot", scope)))), ""), ["in", fold]);
    }
}

#[test]
fn an_inlined_calls_name_is_no_scope() {
    assert_eq!(Scope::parse("call.3/jit(f)/h.3/call.7/mlp/mul").names, ["h.3", "mlp"]);
}

#[test]
fn an_op_with_the_first_layers_name_stays_where_it_runs() {
    let layer = |number| {
        let mut ops = vec![("dot", format!("layer_{number}")); 9];
        ops[4] = ("add", "layer_0".into());
        ops
    };
    let tree = checked(&chain((0..3).flat_map(layer)));
    let sizes: Vec<_> = tree.instances(tree.root()).iter().map(|&layer| tree.nodes(layer).len()).collect();
    assert_eq!(sizes, [10, 9, 9]);
}

#[test]
fn a_crowded_fold_has_ranges_and_still_knows_its_instances() {
    let tree = checked(&chain((0..96).map(|number| ("dot", format!("layer_{number}")))));
    assert_eq!(level(&tree, ""), ["layer_0 … layer_31", "layer_32 … layer_63", "layer_64 … layer_95"]);
    let instances = tree.instances(tree.root());
    assert_eq!((instances.len(), tree[instances[40]].name.as_str()), (96, "layer_40"));
    assert_eq!(tree.fold_of(instances[40]), Some(tree.root()));
    assert_eq!(tree.fold_of(tree[instances[40]].parent.unwrap()), None);
}

#[test]
fn keys_tell_namesakes_apart_and_need_no_escaping() {
    let tree = checked(&chain(["a b", "other", "a&b", "層"].map(|scope| ("dot", scope.to_owned()))));
    let keys: Vec<_> = tree.parts().map(|part| tree.key(part)).collect();
    assert_eq!(keys, ["", "a-b", "other", "a-b~2", "part"]);
    // A key that is not there gives the deepest part that is.
    assert_eq!(["a-b~3", "other/more", "/other"].map(|key| tree.key(tree.find(key))), ["", "other", ""]);
}

#[test]
fn a_loop_holds_its_instruction_and_its_body() {
    let program = read(&in_repository("static/examples/loop/before.hlo.gz"));
    let tree = checked(&program);
    let mut opcodes = Vec::new();
    for part in tree.parts() {
        if let PartKind::Loop { node, computation } = tree[part].kind {
            let mut inside = program.computations[computation].instructions.iter().chain([&node]);
            assert!(inside.all(|&it| tree.contains(part, tree.part_of(it).unwrap())));
            opcodes.push(program.opcode(node));
        }
    }
    assert_eq!(opcodes, ["while", "while"]);
}

#[test]
fn a_decoder_that_updates_its_caches_has_no_optimiser() {
    let tree = checked(&read(&in_repository("static/examples/mlir/kv_decoder.mlir.gz")));
    assert!(tree.parts().len() > 3);
    assert!(tree.parts().all(|part| tree[part].name != "optimiser" && tree[part].kind != PartKind::Phase));
}

#[test]
fn a_tree_survives_the_way_to_the_page() {
    let program = read(&in_repository("static/examples/transformer/before.hlo.gz"));
    let bytes = postcard::to_allocvec(&ScopeTree::of(&program)).unwrap();
    assert_eq!(postcard::from_bytes::<ScopeTree>(&bytes).unwrap(), ScopeTree::of(&program));
}

#[test]
fn very_many_scopes_and_very_deep_ones_give_a_sound_tree() {
    let letters = |number: usize| number.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
    let distinct = chain((0..100_000).map(|number| ("add", letters(number))));
    assert!(checked(&distinct).parts().len() > 100_000);
    checked(&nameless(&distinct));
    checked(&chain((0..500).map(|depth| ("dot", "a/".repeat(depth) + "b"))));
}

#[test]
fn loops_may_nest_deeply() {
    let mut text = "HloModule m\nc0 {\n p = f32[4] parameter(0)\n}\n".to_owned();
    for depth in 1..=5000 {
        let call = format!("w = f32[4] while(p), body=c{}", depth - 1);
        writeln!(text, "c{depth} {{\n p = f32[4] parameter(0)\n {call}\n}}").unwrap();
    }
    let tree = checked(&parsed(&text));
    assert_eq!(tree.parts().filter(|&part| matches!(tree[part].kind, PartKind::Loop { .. })).count(), 5000);
}

const OPCODES: [&str; 9] =
    ["add", "add", "multiply", "dot", "bitcast", "parameter", "tuple", "get-tuple-element", "while"];
const SHAPES: [&str; 4] = ["f32[4,4]", "f32[4,4]", "f32[8]", "f32[]"];
const SCOPES: [&str; 8] = [
    "",
    "a",
    "a/b",
    "jvp(l_#)",
    "jvp(l_#)/a",
    "transpose(jvp(l_#))",
    "transpose(jvp(l_#))/rematted_computation",
    "l_#",
];

proptest! {
    #![proptest_config(seeded(600))]

    /// A few ops are repeated with some noise, so that there are repeats to find and to get wrong.
    #[test]
    fn any_graph_gives_a_sound_tree(
        turn in prop::collection::vec((0..9usize, 0..4usize, 0..8usize, 1..4usize, 1..30usize), 1..30),
        noise in prop::collection::vec(0..400usize, 0..12),
        count in 1..400usize,
        kinds in 3..10usize,
    ) {
        let (mut bodies, mut entry) = (String::new(), " v0 = f32[4,4] parameter(0)\n".to_owned());
        let mut parameters = 0;
        for index in 1..=count {
            let (opcode, shape, scope, near, far) = turn[(index + usize::from(noise.contains(&index))) % turn.len()];
            let (opcode, near, far) = (OPCODES[opcode % kinds], index.saturating_sub(near), index.saturating_sub(far));
            let rest = match opcode {
                "parameter" => {
                    parameters += 1;
                    format!("({parameters})")
                }
                "get-tuple-element" => format!("(v{near}), index=0"),
                "while" => {
                    writeln!(bodies, "b{index} {{\n p = f32[4] parameter(0)\n d = f32[4] dot(p, p)\n}}").unwrap();
                    format!("(v{near}), body=b{index}")
                }
                _ => format!("(v{near}, v{far})"),
            };
            let scope = SCOPES[scope].replace('#', &(index / turn.len()).to_string());
            writeln!(entry, " v{index} = {} {opcode}{rest}, metadata={{op_name=\"jit(f)/{scope}/op\"}}", SHAPES[shape]).unwrap();
        }
        let results: String = noise.iter().map(|index| format!(", v{}", index % count)).collect();
        let program = parsed(&format!("HloModule m\n{bodies}ENTRY e {{\n{entry} ROOT r = () tuple(v{count}{results})\n}}"));
        checked(&program);
        checked(&nameless(&program));
    }
}
