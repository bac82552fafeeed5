//! Models whose parts are known from their source.

use fusionscope::parts::PartKind;
use fusionscope::program::{Phase, Scope};

use super::{checked, level, nameless, part, read};
use crate::support::in_repository;

#[test]
fn the_example_transformer_shows_its_layers_passes_and_parameters() {
    let program = read(&in_repository("static/examples/transformer/before.hlo.gz"));
    let tree = checked(&program);
    assert_eq!(
        level(&tree, ""),
        ["embedding", "layer_N ×2", "output and loss", "backward pass", "adam", "results"]
    );
    assert_eq!(level(&tree, "layer_N/layer_1"), ["attention", "mlp"]);
    assert_eq!(level(&tree, "backward-pass/layer_N"), ["layer_1", "layer_0"]);
    assert_eq!(level(&tree, "backward-pass/layer_N/layer_0"), ["mlp", "attention"]);
    assert_eq!(level(&tree, "adam/layer_N/layer_1").len(), 16);
    let inferred = ["embedding", "layer_N", "backward-pass", "adam", "adam/layer_N"];
    assert_eq!(inferred.map(|key| tree[part(&tree, key)].is_inferred), [true, false, false, false, true]);
    for &node in tree.nodes(tree.root()).iter().filter(|&&node| program.opcode(node) == "fusion") {
        let (scope, leaf) = (Scope::parse(program.op_name(node)), tree.part_of(node).unwrap());
        if let [layer, inner] = scope.names[..] {
            assert!(
                tree.key(leaf).ends_with(&format!("layer_N/{layer}/{inner}")),
                "{}",
                program.op_name(node)
            );
            assert_eq!(tree[leaf].phase, scope.phase);
        }
    }
}

#[test]
fn a_dump_alone_shows_the_same_parts_as_inferred() {
    let tree = checked(&nameless(&read(&in_repository("static/examples/transformer/dump.txt.gz"))));
    assert_eq!(
        level(&tree, ""),
        ["embedding", "block N ×2", "output and loss", "backward pass", "optimiser", "results"]
    );
    assert_eq!(
        level(&tree, "block-N/block-2"),
        ["norm → 2 matmuls → softmax → 2 matmuls", "norm → matmul → tanh → matmul"]
    );
    assert_eq!(level(&tree, "backward-pass/block-N"), ["block 2", "block 1"]);
    assert!(tree.parts().skip(1).all(|part| tree[part].is_inferred || tree[part].kind == PartKind::Plumbing));
}

fn model(name: &str) -> fusionscope::program::Program {
    read(&in_repository(&format!("tests/it/parts/data/{name}.hlo.gz")))
}

#[test]
fn a_resnets_stages_are_folds_of_residual_blocks() {
    let program = model("resnet");
    assert!(level(&checked(&program), "").contains(&"ResNetBlock_N ×16"));
    let tree = checked(&nameless(&program));
    let folds: Vec<_> = level(&tree, "").into_iter().filter(|name| name.starts_with("block")).collect();
    assert_eq!(folds, ["block N ×3", "block N ×4", "block N ×6", "block N ×3"]);
}

#[test]
fn an_encoder_and_a_decoder_are_told_apart() {
    let program = model("encoder-decoder");
    let tree = checked(&program);
    assert_eq!(level(&tree, ""), ["encoder", "decoder", "loss", "backward pass", "adam", "results"]);
    // The embedding is tied, so the data passes through its scope twice.
    assert_eq!(level(&tree, "decoder"), ["embed", "h.N ×4", "embed"]);
    assert_eq!(level(&tree, "decoder/h.N/h.1"), ["self_attn", "cross_attn", "ffn"]);
    let again = part(&tree, "backward-pass/encoder/h.N/h.3/rematerialised");
    assert_eq!((tree[again].kind, tree[again].phase), (PartKind::Phase, Phase::Rematerialised));
    assert_eq!(level(&checked(&nameless(&program)), "")[..3], ["embedding", "block N ×6", "block N ×4"]);
}

#[test]
fn a_step_that_returns_no_loss_still_has_its_passes() {
    let tree = checked(&nameless(&model("mlp")));
    assert_eq!(level(&tree, ""), ["block N ×20", "backward pass", "optimiser", "results"]);
}
