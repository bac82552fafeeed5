//! Every whole folder of XLA's, held against what an independent tool has worked out about it.

use std::collections::BTreeMap;

use fusionscope::compilation::Compilation;
use fusionscope::export::{Consent, page};
use fusionscope::program::Measured;
use fusionscope::view::{Session, ViewState};
use serde_json::{Map, Value, json};

use super::protos::{assert_same_results, only_protos};
use super::{launches, memory, pick, times, unpacked};
use crate::reading::hlo_proto::{LEFT_OUT, check_same};
use crate::support::drops::{Dropped, Named, named, unzipped};
use crate::support::{entries, json, shared};

fn archive(name: &str) -> Named {
    named("a.tar.zst", std::fs::read(shared().join(format!("compilations/{name}.tar.zst"))).unwrap())
}

fn truths() -> Vec<(String, Value)> {
    let mut paths = entries(&shared().join("compilations"));
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    assert!(paths.len() >= 38, "the compilations are incomplete");
    paths.iter().map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), json(path))).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_compilation_has_the_memory_and_launches_of_its_truth() {
    for (name, truth) in truths() {
        let compilation = Dropped::new(&[archive(&name)]).clean(0);
        let expected = &truth["memory"];
        let expected = json!([expected["total_bytes"], expected["occupied_peak_bytes"], false]);
        assert_eq!(json!(memory(&compilation)), expected, "{name}");

        let listed = truth["thunks"]["launches"].as_array().cloned().unwrap_or_default();
        let has_names = listed.iter().all(|it| !it["hlo_op"].is_null());
        let row = |(op, function, blocks, threads)| json!({"kernel": function, "hlo_op": has_names.then_some(op), "blocks": blocks, "threads": threads});
        let [found, listed] =
            [launches(&compilation).into_iter().map(row).collect(), listed].map(|mut rows| {
                rows.sort_by_key(|it: &Value| ["hlo_op", "kernel", "blocks"].map(|key| it[key].to_string()));
                rows
            });
        assert_eq!(found, listed, "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn no_compilation_takes_the_lists_of_another() {
    let cases = ["attn", "loop8", "loop8-unrolled", "mlp-adam", "scan-donated", "scan-donated-cpu", "twins"];
    let versions = ["0.4.38", "0.6.2", "0.8.2"].map(|version| format!("scan-donated-jax{version}"));
    let names = Vec::from_iter(cases.into_iter().chain(versions.iter().map(String::as_str)));
    let folders = Vec::from_iter(names.iter().map(|name| unpacked(&archive(name).1)));
    let file = |case: usize, ending: &str| {
        let found = folders[case].iter().find(|file| file.0.ends_with(ending))?;
        Some(named(ending, found.1.clone()))
    };
    for own in 0..names.len() {
        let mut compilation = Dropped::new(&[file(own, "after_optimizations.txt").unwrap()]).clean(0);
        for other in (0..names.len()).filter(|&other| other != own) {
            let lists = ["buffer-assignment.txt", "thunk_sequence.txt"].map(|ending| file(other, ending));
            let outcome =
                Dropped::new(&Vec::from_iter(lists.into_iter().flatten())).join_later(&mut compilation);
            let messages = outcome.expect_err(&format!("{} joined {}", names[other], names[own]));
            assert!(messages.iter().all(|it| it.contains("from another compilation")), "{messages:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn protobufs_alone_give_the_results_of_a_text_folder() {
    let protos = Dropped::new(&only_protos(&unpacked(&archive("scan-while-cond-proto").1))).clean(0);
    assert_same_results(&protos, &Dropped::new(&[archive("scan-while-cond")]).clean(0));
}

#[test]
#[ignore = "needs the corpus"]
fn the_cpus_profile_has_the_sums_of_its_truth() {
    let truth = json(&shared().join("compilations/scan-donated-cpu.json"));
    let mut expected = truth["profile"]["ops"].as_object().unwrap().clone();
    expected.retain(|op, _| truth["trip_counts"][op].is_null());
    let files = unpacked(&archive("scan-donated-cpu").1);
    for files in [vec![archive("scan-donated-cpu")], pick(&files, &[".xplane.pb"])] {
        let compilation = Dropped::new(&files).clean(0);
        let row =
            |(op, it): (&str, Measured)| (op.to_owned(), json!({"events": it.events, "ps": it.picoseconds}));
        assert_eq!(Map::from_iter(times(&compilation).into_iter().map(row)), expected);
        assert_eq!(
            compilation.measurement.as_ref().unwrap().executions,
            truth["profile"]["runs"].as_f64().unwrap()
        );
        assert_eq!(memory(&compilation).unwrap().1, truth["memory"]["occupied_peak_bytes"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn gpu_profiles_have_the_sums_of_their_truth_alone_and_with_their_texts() {
    for name in ["amd-conv-8-gpus", "amd-conv-older", "amd-gemm-shapes"] {
        let path = |extension| shared().join(format!("profiles/{name}.{extension}"));
        let (profile, truth) = (named("a.xplane.pb", unzipped(&path("xplane.pb"))), json(&path("json")));
        let alone = Dropped::new(std::slice::from_ref(&profile));
        assert_eq!(alone.labels().len(), truth["embedded_modules"].as_array().unwrap().len());
        assert!(alone.catalog.modules.iter().map(|it| it.picoseconds).rev().is_sorted());

        // The texts are those of the modules that ran, in the order of their ids.
        let id =
            |label: &str| label.rsplit_once('(').unwrap().1.trim_end_matches(')').parse::<u64>().unwrap();
        let mut recorded = Vec::from_iter(truth["ops"].as_object().unwrap());
        recorded.sort_by_key(|(label, _)| id(label));
        let texts = String::from_utf8(unzipped(&path("hlo.gz"))).unwrap();
        let texts = Vec::from_iter(texts.split("HloModule ").skip(1).map(|it| format!("HloModule {it}")));
        assert_eq!(texts.len(), recorded.len());
        for ((label, ops), text) in recorded.into_iter().zip(texts) {
            let function = label.rsplit_once('(').unwrap().0;
            let labels = [function.to_owned(), format!("{function} (id {})", id(label))];
            let embedded = alone
                .clean(alone.labels().iter().position(|it| labels.iter().any(|label| label == it)).unwrap());
            check_same(embedded.last().program(), &text, &[LEFT_OUT, &["backend_config"]].concat());
            let joined = Dropped::new(&[named("final.hlo", text), profile.clone()]).clean(0);
            for compilation in [&embedded, &joined] {
                let found = times(compilation)
                    .into_iter()
                    .map(|(op, it)| (op, json!([it.events, it.picoseconds / 1000])));
                let expected = ops
                    .as_object()
                    .unwrap()
                    .iter()
                    .map(|(op, it)| (op.as_str(), json!([it["events"], it["ns"]])));
                assert_eq!(BTreeMap::from_iter(found), BTreeMap::from_iter(expected), "{name} {label}");
                let it = compilation.measurement.as_ref().unwrap();
                let own: u64 = it.kernels.iter().map(|kernel| kernel.1.events).sum();
                let all = ["tagged_events", "untagged_events"].map(|key| truth[key].as_u64().unwrap());
                assert_eq!(own + it.others.events, all[0] + all[1]);
                assert!(name != "amd-conv-8-gpus" || (it.devices, it.executions) == (8, 40.0));
                assert!(memory(compilation).is_some());
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn memory_and_launches_add_little_to_a_saved_page() {
    let size = |compilation: Compilation| {
        let session = Session::new(compilation);
        page::encode(&session, &ViewState::opening(&session), Consent::default()).len()
    };
    for name in ["transformer-12", "mixtral-8x7b-1x8"] {
        let mut compilation = Dropped::new(&[archive(name)]).clean(0);
        let with = size(compilation.clone());
        (compilation.allocated, compilation.launches) = (None, None);
        let without = size(compilation);
        println!("{name}: {with} bytes, and {without} without");
        assert!(with > without && with - without < without / 4);
    }
}
