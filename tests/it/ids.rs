//! Links hold a file's id, so each must stay what release 0.1.0 gave.

use std::path::Path;

use crate::support::{compilation, in_repository, shared};

#[track_caller]
fn assert_ids(folder: &Path, ids: &[(&str, &str)]) {
    for &(file, id) in ids {
        assert_eq!(format!("{:016x}", compilation(&folder.join(file)).id), id, "{file}");
    }
}

#[test]
fn the_examples_keep_their_ids() {
    let ids = [
        ("attention/after.hlo.gz", "97e185300782a3cf"),
        ("attention/before.hlo.gz", "bef58c57640b9ba2"),
        ("attention/dump.txt.gz", "18c55f3b4f475f6d"),
        ("cpu/after.hlo.gz", "f48ded93e45dce32"),
        ("cpu/before.hlo.gz", "246e49b23937eb72"),
        ("cpu/block.default.hlo.gz", "ef292a89b7b6e3e9"),
        ("cpu/block.onednn.hlo.gz", "a26b5ffe8d848d57"),
        ("cudnn-norm/descriptor.pb.gz", "d17c1f0b0d982027"),
        ("cudnn-norm/dump.txt.gz", "97f42f727efdbf14"),
        ("cudnn-norm/train.cudnn.hlo.gz", "778d80d3ab3e349f"),
        ("cudnn-norm/train.no_cudnn.hlo.gz", "afbc8f541c4a560d"),
        ("layer-norm/after.hlo.gz", "a5f91332658487f6"),
        ("layer-norm/before.hlo.gz", "73ce256439e92dfe"),
        ("layer-norm/dump.txt.gz", "91f118877cbed4b5"),
        ("loop/after.hlo.gz", "8e7562a349d01ea6"),
        ("loop/before.hlo.gz", "75e4af4c37d4bd0c"),
        ("loop/dump.txt.gz", "b8f14c3812e8e27f"),
        ("mlir/kv_decoder.mlir.gz", "46f3ef8438c58de9"),
        ("transformer/after.hlo.gz", "cfb0c72315ff1dc7"),
        ("transformer/before.hlo.gz", "e405e492582089c8"),
        ("transformer/dump.txt.gz", "2d7a7b0b221d955f"),
        ("ttnn/synthetic_mlp.ttnn.gz", "0b8e28a9d34fbe7c"),
    ];
    assert_ids(&in_repository("static/examples"), &ids);
}

#[test]
#[ignore = "needs the corpus"]
fn real_dumps_keep_their_ids() {
    let ids = [
        ("maxtext-1n1g/before.hlo", "f2aa50ee2fda4d95"),
        ("maxtext-1n1g/dump.txt.gz", "f331fe246098f93b"),
        ("mlp-adam-pb/before.hlo", "b6959c6ea5ef705b"),
        ("mlp-adam-pb/dump.pb", "36ab6488abdb6136"),
        ("sharded-8/before.hlo", "f72740ec5dcb2721"),
        ("sharded-8/dump.txt", "d863120def96d838"),
        ("transformer-2-jax0.4.38/before.hlo", "07e26755e41d88b5"),
        ("transformer-2-jax0.4.38/dump.txt.gz", "632e85e2eff46a54"),
        ("triton-multi-output/before.hlo", "8534ebb987c61ea1"),
        ("triton-multi-output/dump.txt", "bd01f92aa42331bd"),
    ];
    assert_ids(&shared().join("corpus"), &ids);
}
