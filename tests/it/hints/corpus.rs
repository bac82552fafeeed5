//! Hints and causes on every real dump and compilation.

use std::collections::BTreeMap;
use std::path::Path;

use fusionscope::analysis::hints::{HintKind, hints};
use fusionscope::analysis::loss::Cause;
use fusionscope::analysis::verdict::{Outcome, Verdict};
use fusionscope::compilation::Compilation;
use fusionscope::formats::estimate::estimate;
use fusionscope::program::LiveBuffer;

use super::{listed, open};
use crate::support::drops::compilations;
use crate::support::{cases, entries, shared};

/// The cases that were looked at while the cost model was written. The others were only measured.
const TUNED: &str = "arx bag baselines baselines-scan convnet-batchnorm-remat halo maxtext-1n1g mlp-adam scan-donated \
    scan-while-cond scatter-gather-sort transformer-2";
/// These are the same compilations as others, with more files.
const COPIES: [&str; 4] = ["-all", "-costs", "-pb", "-proto"];

/// Calls `visit` with each corpus case, and then with each whole compilation, whose name has a slash after it.
fn for_each(mut visit: impl FnMut(&str, &Compilation)) {
    let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
    for case in cases() {
        visit(&name(&case), &compilations(&case).remove(0));
    }
    for path in entries(&shared().join("compilations")) {
        if let Some(name) = name(&path).strip_suffix(".tar.zst") {
            visit(&format!("{name}/"), &open(&path));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_causes_account_for_nearly_all_losses() {
    // For the tuned cases and the others: the losses, those that are accounted for, and those within a tenth.
    let (mut counts, mut seen) = (BTreeMap::<bool, [u32; 3]>::new(), Vec::new());
    for_each(|name, compilation| {
        let name = name.trim_end_matches('/').to_owned();
        let Some(replay) = compilation.replay() else { return };
        if seen.contains(&name) || COPIES.iter().any(|ending| name.ends_with(ending)) {
            return;
        }
        let counts = counts.entry(TUNED.split(' ').any(|tuned| tuned == name)).or_default();
        for node in replay.program.instructions.keys() {
            let verdict = Verdict::of_node(compilation, compilation.end_of_pass(), node);
            if !matches!(verdict.outcome, Outcome::NotWorthIt { .. }) {
                continue;
            }
            let (loss, text) = (verdict.loss().expect(&name), verdict.prose().to_string());
            counts[0] += 1;
            counts[1] += u32::from(loss.main_cause().is_some());
            counts[2] += u32::from((loss.modelled / loss.logged - 1.0).abs() < 0.1);
            // The sentence has to bear out the cause that it names.
            let holds = match loss.main_cause() {
                Some(Cause::Recomputed | Cause::Concatenate) => loss.computations() > 1.0,
                Some(Cause::ReadAgain) => {
                    loss.computations() > 1.0 && loss.users.iter().any(|it| it.bytes_read_again >= 1.0)
                }
                Some(Cause::Uncoalesced) => text.contains("would not get the transpose emitter"),
                Some(Cause::FewThreads) => loss.worst_user(Cause::FewThreads).unwrap().blocks < 1100.0,
                None => text.contains("No cause that we know"),
            };
            assert!(holds, "{name}: {}: {text}", replay.name(node, replay.end()));
        }
        seen.push(name);
    });
    println!("{counts:?}");
    for (is_tuned, least) in [(true, 100), (false, 2000)] {
        let [losses, accounted, close] = counts[&is_tuned];
        assert!(losses > least && accounted * 100 >= losses * 95 && close * 100 >= losses * 85, "{counts:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_hints_are_those_that_were_checked_against_the_programs() {
    let mut found = String::new();
    for_each(|name, compilation| {
        found.extend(listed(compilation).iter().map(|hint| format!("{name} {hint}\n")));
    });
    insta::assert_snapshot!(found);
}

#[test]
#[ignore = "needs the corpus"]
fn kept_values_are_live_at_the_peak_by_xlas_ranges() {
    let compilation = open(&shared().join("compilations/transformer-12.tar.zst"));
    let allocated = compilation.allocated.as_ref().unwrap();
    let live = allocated.memory.live_at(allocated.peak.unwrap().moment);
    let hint = hints(&compilation).into_iter().find(|hint| hint.kind == HintKind::Kept).unwrap();
    for site in &hint.sites {
        for &node in &site.nodes {
            let is_its = |it: &LiveBuffer| {
                allocated.nodes[it.buffer.instruction.index()] == Some(node)
                    && it.bytes == site.finding.bytes.value
            };
            assert!(live.iter().any(is_its), "{}", compilation.last().program().name_of(node));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn xlas_estimates_are_those_in_its_final_module() {
    let compilation = open(&shared().join("compilations/mlp-adam-costs.tar.zst"));
    let last = compilation.last();
    for (name, micros) in
        [("loop_add_subtract_fusion", 6.91), ("fusion.50", 0.05), ("gemm_fusion_dot.3", 42.95)]
    {
        let found = estimate(last.program(), last.timeline().find(name).unwrap()).unwrap();
        assert!((found.micros - micros).abs() < 0.006, "{name}: {found:?}");
    }
}
