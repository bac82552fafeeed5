//! Modules as protobuf, alone and as companions.

use std::collections::BTreeMap;

use fusionscope::compilation::Compilation;
use fusionscope::program::Alias;

use super::lists::{BYTES, DUMP, FINAL, PEAK};
use super::{WHOLE, launches, memory, pick, sample, without};
use crate::support::drops::{Dropped, Named, matches_xla, named, run, unzipped};
use crate::support::in_repository;

/// What XLA writes with `--xla_dump_hlo_as_proto` alone.
pub fn only_protos(files: &[Named]) -> Vec<Named> {
    let is_twin =
        |name: &str| files.iter().any(|file| file.0.replace(".hlo.pb", ".txt") == name && file.0 != name);
    let mut files = without(files, &["-buffer-assignment", "-live-range"]);
    files.retain(|file| !is_twin(&file.0));
    files
}

/// Each final kernel with its op name, its bytes and the nodes that it comes from.
fn kernels(compilation: &Compilation) -> BTreeMap<&str, String> {
    let (first, last) = (compilation.first(), compilation.last());
    let mut kernels = BTreeMap::new();
    for kernel in last.kernels() {
        let (node, traffic) = (kernel.node, &kernel.traffic);
        let sources = compilation.follow_all(node, last.id(), first.id());
        let facts = (last.program().op_name(node), last.runs(node), traffic.moved(), sources);
        kernels.insert(last.program().name_of(node), format!("{facts:?}"));
    }
    kernels
}

#[track_caller]
pub fn assert_same_results(protos: &Compilation, texts: &Compilation) {
    let files =
        [protos.before_file.as_ref(), protos.check.as_ref().map(|it| &it.0), Some(&protos.last().file)];
    assert!(files.iter().all(|file| file.unwrap().ends_with(".hlo.pb")));
    assert_eq!(matches_xla(protos), Some(true));
    assert_eq!((kernels(protos), launches(protos)), (kernels(texts), launches(texts)));
    assert_eq!(memory(protos), memory(texts).map(|(bytes, peak, _)| (bytes, peak, true)));
    assert_eq!(
        protos.allocated.as_ref().unwrap().live_on_device,
        texts.allocated.as_ref().unwrap().live_on_device
    );
}

#[test]
fn a_folder_of_protobufs_is_as_complete_as_one_of_text() {
    let files = sample(WHOLE);
    let dropped = Dropped::new(&only_protos(&files));
    assert_same_results(&dropped.clean(0), &Dropped::new(&files).clean(0));
    assert!(dropped.each() == [(dropped.clean(0), vec![])]);
}

#[test]
fn a_protobuf_opens_alone_or_joins_later_with_its_memory() {
    let files = sample(WHOLE);
    let last = pick(&files, &["after_optimizations.hlo.pb"]);
    let unnamed = [named("module", last[0].1.clone())];
    for proto in [&last[..], &unnamed] {
        let mut dropped = Dropped::new(proto);
        let mut alone = dropped.clean(0);
        assert_eq!((dropped.labels(), memory(&alone)), (vec!["jit_recurrent"], Some((BYTES, PEAK, true))));
        assert_eq!(dropped.add(&pick(&files, &["live-range.txt"]), &mut alone), [""; 0]);
        assert_eq!(memory(&alone), Some((BYTES, PEAK, false)));

        let mut compilation = Dropped::new(&pick(&files, &[DUMP])).clean(0);
        Dropped::new(proto).join_later(&mut compilation).unwrap();
        assert_eq!(memory(&compilation), Some((BYTES, PEAK, true)));
    }
    let with_lists = Dropped::new(&without(&files, &[FINAL])).clean(0);
    assert_eq!(memory(&with_lists), Some((BYTES, PEAK, false)));

    let cut = run(&["summary"], &[named("a.hlo.pb", &last[0].1[..900])]);
    assert!(cut.status == Some(2) && cut.errors.contains("a.hlo.pb: it is cut off at byte 900"), "{cut:?}");
}

#[test]
fn donated_parameters_are_kept_in_both_forms() {
    let aliases = |file: Named| Dropped::new(&[file]).clean(0).first().program().aliases.clone();
    let alias = |result: &[u32], parameter, path: &[u32]| Alias {
        result_path: result.to_vec(),
        parameter,
        parameter_path: path.to_vec(),
    };
    for name in ["forms.hlo.gz", "forms.hlo.pb.gz"] {
        let bytes = unzipped(&in_repository("tests/it/data/compiled").join(name));
        assert_eq!(aliases(named("forms", bytes)), [alias(&[0], 0, &[]), alias(&[1], 1, &[])]);
    }
    let typed = "HloModule m, input_output_alias={ {}: (2, {1, 0}), {0}: 7 }\nENTRY e { a = f32[] iota() }";
    assert_eq!(aliases(named("typed", typed)), [alias(&[], 2, &[1, 0])]);
}
