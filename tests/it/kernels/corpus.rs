//! Whole folders of XLA's, held against an independent tool's counts and against sizes worked out by hand.

use std::path::PathBuf;

use fusionscope::formats::flops::flops;
use serde_json::{Value, json};

use super::{MIB, answer, named, rows};
use crate::support::drops::run_on;
use crate::support::{compilation, entries, json, shared};

fn case(name: &str) -> PathBuf {
    shared().join(format!("compilations/{name}.tar.zst"))
}

#[test]
#[ignore = "needs the corpus"]
fn every_compilation_has_the_kernels_runs_and_memory_of_its_truth() {
    let mut truths = entries(&shared().join("compilations"));
    truths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    assert!(truths.len() >= 38, "the compilations are incomplete");
    for path in truths {
        let (truth, all) = (json(&path), answer(&["kernels", "--json"], &path.with_extension("tar.zst")));
        let runs = Vec::from_iter(rows(&all, "kernels").iter().map(|kernel| kernel["runs"].as_u64()));
        // The tool takes two calls of `AllocateBuffer` for kernels, although nothing is launched for them.
        let idle = if path.ends_with("llama3-8b-offloading-1x8.json") { 2 } else { 0 };
        let (known, unknown) =
            (runs.iter().flatten().sum::<u64>(), runs.iter().filter(|it| it.is_none()).count());
        let (kernels, memory) = (&truth["kernels"], &truth["memory"]);
        assert_eq!(
            json!([
                runs.len() as u64 + idle,
                known + idle,
                unknown,
                all["memory"]["allocated_bytes"],
                all["memory"]["peak_bytes"]
            ]),
            json!([
                kernels["final"],
                kernels["runs_known"],
                kernels["with_unknown_runs"],
                memory["total_bytes"],
                memory["occupied_peak_bytes"]
            ]),
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn what_later_passes_merge_is_no_traffic() {
    assert_eq!(rows(&answer(&["findings", "--json"], &case("adam")), "intermediates"), [] as [Value; 0]);
    let kernels = rows(&answer(&["kernels", "--json"], &case("adam")), "kernels");
    assert_eq!((kernels.len(), rows(&kernels[0], "from").len()), (1, 3));
    let verdict = |name: &Value| {
        let run =
            run_on(&["explain", "--json", case("adam").to_str().unwrap()], name.as_str().unwrap().as_ref());
        serde_json::from_str::<Value>(run.output.lines().next().unwrap()).unwrap()["verdict"]["kind"].clone()
    };
    assert_eq!(rows(&kernels[0], "from").iter().filter(|name| verdict(name) == "merged_later").count(), 2);
}

#[test]
#[ignore = "needs the corpus"]
fn copies_that_later_passes_add_count_in_each_trip() {
    let kernels = rows(&answer(&["kernels", "--json"], &case("cache")), "kernels");
    let is_large_copy =
        |it: &&Value| it["opcode"] == "copy" && it["runs"] == 100 && it["bytes_written"] == 128 * MIB;
    assert_eq!(kernels.iter().filter(is_large_copy).count(), 2);
    assert_eq!(named(&kernels, "copy.6")["origin"], "new");
}

#[test]
#[ignore = "needs the corpus"]
fn llamas_traffic_is_in_its_loop() {
    let values = rows(&answer(&["findings", "--json"], &case("llama3-8b-offloading-1x8")), "intermediates");
    assert!(values[..10].iter().filter(|it| it["runs"] == 32).count() >= 8);
}

#[test]
#[ignore = "needs the corpus"]
fn a_check_sees_more_trips_and_passes_an_unrolled_loop() {
    let check = |other| run_on(&["diff", "--check", case("loop8").to_str().unwrap()], &case(other)).status;
    assert_eq!([check("loop800"), check("loop8-unrolled"), check("loop8")], [Some(1), Some(0), Some(0)]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_dump_gives_cublas_the_flops_that_its_config_states() {
    let calls = |file: &str| {
        let program = compilation(&shared().join("corpus/transformer-2-jax0.4.38").join(file))
            .first()
            .program()
            .clone();
        let calls = program.instructions.keys().filter(|&node| program.target(node) == Some("__cublas$gemm"));
        calls.map(|node| flops(&program, node).expect("a product has FLOPs")).collect::<Vec<_>>()
    };
    let (mut inferred, mut stated) = (calls("dump.txt.gz"), calls("before.hlo"));
    inferred.sort_unstable();
    stated.sort_unstable();
    assert!(stated.len() > 10 && inferred == stated, "{inferred:?} {stated:?}");
}
