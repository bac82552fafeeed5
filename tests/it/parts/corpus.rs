//! Real models, with their names and without.

use std::path::PathBuf;

use fusionscope::compilation::{Catalog, Compilation};
use fusionscope::input::{File, MemoryFile};
use fusionscope::parts::{PartKind, ScopeTree};
use fusionscope::program::{NodeId, Program};

use super::{checked, is_op, level, nameless, part, read};
use crate::support::{cases, entries, file_of, shared};

fn before(case: &str) -> Program {
    read(&file_of(&shared().join("corpus").join(case), "before"))
}

fn ops(program: &Program, tree: &ScopeTree) -> Vec<NodeId> {
    tree.nodes(tree.root()).iter().copied().filter(|&node| is_op(program, node)).collect()
}

/// The number in the name of the outermost repeat that holds a node.
fn block_number(tree: &ScopeTree, node: NodeId) -> Option<usize> {
    let instance = tree.path(tree.part_of(node)?).into_iter().find(|&part| tree.fold_of(part).is_some())?;
    tree[instance].name.strip_prefix("block ")?.parse().ok()
}

fn number_after(text: &str, prefix: &str) -> Option<usize> {
    text.split_once(prefix)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

#[test]
#[ignore = "needs the corpus"]
fn layers_are_found_without_names() {
    // The last is the least percentage of ops in repeats.
    for (case, layers, least) in [
        ("transformer-12", 12, 96),
        ("gemma3-1b-flax", 26, 99),
        ("mixtral-8x7b-1x8", 32, 93),
        ("llama31-8b-1x8", 32, 92),
    ] {
        let program = nameless(&read(&file_of(&shared().join("corpus").join(case), "dump")));
        let tree = checked(&program);
        for fold in tree.parts().filter(|&part| tree[part].kind == PartKind::Repeats) {
            assert!(tree[fold].is_inferred);
            assert_eq!(tree.instances(fold).len(), layers, "{} of {case}", tree.key(fold));
        }
        let ops = ops(&program, &tree);
        let folded = ops.iter().filter(|&&node| block_number(&tree, node).is_some()).count();
        println!("{case}: {folded} of {} ops are in repeats", ops.len());
        assert!(100 * folded >= least * ops.len(), "{case}: {folded} of {}", ops.len());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn ops_land_in_the_layer_that_their_hidden_name_states() {
    for (case, prefix, least) in [
        ("transformer-2", "layer_", 99),
        ("transformer-12", "layer_", 99),
        ("gemma3-1b-flax", "layer_", 98),
        ("gemma2-2b-keras", "decoder_block_", 96),
    ] {
        let program = before(case);
        let tree = checked(&nameless(&program));
        let stated = |node| Some((node, number_after(program.op_name(node), prefix)?));
        // Gemma 3's layers share their conditionals' branches, whose names are those of the first or last layer.
        let is_in_branch = |node: &NodeId| program.op_name(*node).contains("/cond/branch");
        let named: Vec<_> =
            ops(&program, &tree).into_iter().filter(|it| !is_in_branch(it)).filter_map(stated).collect();
        let right =
            named.iter().filter(|&&(node, layer)| block_number(&tree, node) == Some(layer + 1)).count();
        println!("{case}: {right} of {} ops are in the right layer", named.len());
        assert!(
            named.len() > 300 && 100 * right >= least * named.len(),
            "{case}: {right} of {}",
            named.len()
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_optimiser_is_found_without_names() {
    let program = before("transformer-12");
    let tree = checked(&nameless(&program));
    let optimiser = part(&tree, "optimiser");
    for node in ops(&program, &tree).into_iter().filter(|&node| program.computes(node)) {
        let is_inside = tree.contains(optimiser, tree.part_of(node).unwrap());
        assert!(is_inside || !program.op_name(node).contains("/adam/"), "{}", program.name_of(node));
        assert!(
            !is_inside || !program.op_name(node).contains("dot_general") || program.opcode(node) == "convert"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn first_levels_name_the_models_parts() {
    let first = |program: &Program| level(&checked(program), "").join(" | ");
    let transformer = before("transformer-12");
    assert_eq!(
        first(&transformer),
        "embedding | layer_N ×12 | output and loss | backward pass | adam | results"
    );
    assert_eq!(
        first(&before("mixtral-8x7b-1x8")),
        "embedding | block N ×32 | output and loss | backward pass | optimiser | results"
    );
    assert_eq!(
        first(&before("gemma3-1b-flax")),
        "_encode_and_get_inputs | layer_N ×26 | final_norm | embedder.decode | results"
    );
    let maxtext = before("maxtext-1n1g");
    assert_eq!(
        first(&maxtext),
        "layers › self_attention | token_embedder | layers (loop) | decoder_norm | token_embedder.attend | loss | \
         backward pass | optimiser | results"
    );
    assert_eq!(
        first(&nameless(&maxtext)),
        "embedding | loop | output and loss | backward pass | optimiser | results"
    );
    let tree = checked(&maxtext);
    assert!(level(&tree, "backward-pass/layers-loop").contains(&"rematerialised"));
    assert!(level(&tree, "optimiser").contains(&"mlp.wi_0.kernel"));
}

/// The edges between two parts that run against their order, and all such edges.
fn edges_against_the_order(program: &Program, tree: &ScopeTree) -> (usize, usize) {
    let edges = tree
        .nodes(tree.root())
        .iter()
        .flat_map(|&user| program.operands(user).iter().map(move |&it| (it, user)));
    let parts = edges.map(|(operand, user)| (tree.part_of(operand), tree.part_of(user)));
    (parts.clone().filter(|(from, to)| from > to).count(), parts.filter(|(from, to)| from != to).count())
}

#[test]
#[ignore = "needs the corpus"]
fn parts_stand_in_the_order_of_the_flow() {
    for case in cases() {
        let named = read(&file_of(&case, "before"));
        for (program, percent) in [(&nameless(&named), 0), (&named, 1)] {
            let (against, all) = edges_against_the_order(program, &checked(program));
            assert!(100 * against <= percent * all, "{}: {against} of {all}", case.display());
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_stage_of_every_compilation_has_a_sound_tree() {
    let mut stages = 0;
    for path in entries(&shared().join("compilations")).iter().filter(|it| it.extension().unwrap() == "zst") {
        let archive = MemoryFile::new(path.to_string_lossy(), std::fs::read(path).unwrap());
        let (files, problems): (&[&dyn File], _) = (&[&archive], &mut Vec::new());
        let catalog = Catalog::scan(files, &|_| {});
        let (module, mut compilation) = catalog.open(files, None, &|_| {}, problems).unwrap();
        compilation.apply(catalog.join(files, module, &compilation, &|_| {}, problems));
        for stage in compilation.stages() {
            checked(stage.program());
            checked(&nameless(stage.program()));
            stages += 1;
        }
    }
    assert!(stages > 70);
}

#[test]
#[ignore = "needs the corpus"]
fn every_sample_of_every_format_has_a_sound_tree() {
    let folders = ["hlo-tests", "formats/cpu", "formats/mlir", "formats/ttnn"];
    let is_module =
        |path: &PathBuf| path.is_file() && path.extension().is_some_and(|it| it != "json" && it != "md");
    let mut programs = 0;
    for path in folders.iter().flat_map(|folder| entries(&shared().join(folder))).filter(is_module) {
        let opened = Compilation::read(&path.to_string_lossy(), &mut std::fs::File::open(&path).unwrap());
        for compilation in opened.unwrap_or_default() {
            checked(compilation.first().program());
            programs += 1;
        }
    }
    assert!(programs > 130, "{programs}");
}
