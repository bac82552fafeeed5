//! Real pairs of compilations.

use fusionscope::analysis::compare::Change;
use fusionscope::compilation::Compilation;
use fusionscope::lineage::Side;
use fusionscope::program::{Family, Origin};
use fusionscope::replay::Timeline;

use super::disguise::disguised;
use super::{assert_no_difference, compare, report};
use crate::support::{compilation, file_of, shared};

fn file(case: &str, stem: &str) -> Compilation {
    compilation(&file_of(&shared().join("corpus").join(case), stem))
}

#[test]
#[ignore = "needs the corpus"]
fn large_dumps_equal_their_disguises_and_xlas_end_states() {
    for case in ["transformer-12", "gemma3-1b-flax", "llama3-8b-cp-1x4", "maxtext-1n1g"] {
        let (dump, path) = (file(case, "dump"), shared().join("corpus").join(case).join("dump.txt.gz"));
        assert_no_difference(&dump, &disguised(&path, &dump));
        assert_no_difference(&dump, &file(case, "after"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn another_activation_changes_the_mlp_and_leaves_attention_alone() {
    let (a, b) = (file("transformer-2", "after"), file("transformer-2-silu", "after"));
    let modules = report(&a, &b);
    let differences = modules["differences"].as_array().unwrap();
    assert_eq!(differences.len(), 2);
    for difference in differences {
        assert!(difference["scope"].as_str().unwrap().contains("/mlp"), "{difference}");
        assert_eq!(difference["ops"]["exponential"], 1);
        assert_eq!(difference["occurrences"].as_array().unwrap().len(), 2);
    }
    let dumps = report(&file("transformer-2", "dump"), &file("transformer-2-silu", "dump"));
    assert_eq!(dumps["fusions"], modules["fusions"]);
}

/// The name stacks are hidden from the matching, and then judge it.
#[test]
#[ignore = "needs the corpus"]
fn ops_are_matched_within_their_layer_and_block_across_gpus_and_versions() {
    let place = |op_name: &str| {
        ["layer_0", "layer_1", "attention", "mlp", "adam", "transpose(jvp(layer"]
            .map(|part| op_name.contains(part))
    };
    let hidden = |timeline: &Timeline| {
        let mut program = timeline.program.clone();
        program.instructions.iter_mut().for_each(|it| it.origin = Origin::default());
        Compilation::of_module("hidden", program)
    };
    let a = file("transformer-2", "before").first().timeline().clone();
    for variant in ["a100", "silu", "jax0.8.2", "jax0.4.38"] {
        let b = file(&format!("transformer-2-{variant}"), "before").first().timeline().clone();
        let comparison = compare(&hidden(&a), &hidden(&b));
        let nodes = a.nodes(a.program.entry.unwrap(), 0).filter(|&node| {
            let is_work =
                matches!(a.family(node, 0), Family::Elementwise | Family::Reduction | Family::Library);
            is_work && a.opcode(node, 0) != "convert" && !a.program.op_name(node).is_empty()
        });
        let (mut all, mut right, mut wrong) = (0, 0, Vec::new());
        for node in nodes {
            all += 1;
            match comparison.partner(Side::A, node).map(|partner| b.program.op_name(partner)) {
                None | Some("") => {}
                Some(other) if place(other) == place(a.program.op_name(node)) => right += 1,
                Some(other) => wrong.push((a.name(node, 0), a.program.op_name(node), other)),
            }
        }
        println!("{variant}: {right} right and {} wrong of {all}", wrong.len());
        assert!(
            right * 100 >= all * 90 && wrong.len() * 100 <= all,
            "{variant}: {right} of {all}, {wrong:#?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn another_gpu_or_version_has_a_differing_decision_and_bytes_that_add_up() {
    let a = file("transformer-2", "dump");
    for variant in ["a100", "jax0.8.2", "jax0.4.38"] {
        let report = report(&a, &file(&format!("transformer-2-{variant}"), "dump"));
        let verdicts = ["a", "b"].map(|side| &report["first_decision"][side]["verdict"]);
        assert!(
            verdicts[0] != verdicts[1] && verdicts.iter().any(|&it| it == "fused"),
            "{variant}: {verdicts:?}"
        );
        let number = |value: &serde_json::Value| value.as_i64().unwrap();
        let growth: i64 =
            report["differences"].as_array().unwrap().iter().map(|it| number(&it["growth"])).sum();
        assert_eq!(growth, number(&report["bytes"]["b"]) - number(&report["bytes"]["a"]));
        assert!(number(&report["fusions"]["same"]) > 150, "{variant}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn other_models_are_unrelated_and_more_layers_are_not() {
    let transformer = file("transformer-2", "dump");
    for case in ["rng", "scatter-gather-sort", "scan-while-cond", "gemma3-1b-flax", "maxtext-1n1g", "trivial"]
    {
        assert!(!compare(&transformer, &file(case, "dump")).is_related(), "{case}");
    }
    assert!(!compare(&file("triton-multi-output", "dump"), &file("cudnn-norm-forward", "dump")).is_related());
    let deeper = compare(&transformer, &file("transformer-12", "dump"));
    assert!(deeper.is_related() && deeper.count(Change::Same) > 200 && deeper.count(Change::OnlyB) > 900);
}

#[test]
#[ignore = "needs the corpus"]
fn library_calls_read_as_merged() {
    for (a, b, library) in [
        ("norm/infer.no_cudnn.hlo", "norm/infer.cudnn.hlo", "__cudnn$norm"),
        ("norm/train.no_cudnn.hlo", "norm/train.cudnn.hlo", "__cudnn$norm"),
        (
            "norm/backward.no_cudnn.priority_fusion_dump.txt",
            "norm/backward.cudnn.priority_fusion_dump.txt",
            "__cudnn$norm",
        ),
        ("ttnn/groupnorm_decomposed.ttnn", "ttnn/groupnorm_fused.ttnn", "group_norm"),
        ("cpu/block.default.hlo", "cpu/block.onednn.hlo", "__onednn$layernorm"),
    ] {
        let [a, b] = [a, b].map(|path| compilation(&shared().join("formats").join(path)));
        let report = report(&a, &b);
        let mut differences = report["differences"].as_array().unwrap().iter();
        assert_eq!(report["related"], true);
        assert!(!report.to_string().contains("deallocate"));
        assert!(differences.any(|it| it["change"] == "merged" && it["ops"][library] == 1), "{report}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn another_scratch_size_and_calls_around_kernels_change_no_matmul() {
    let [a, b] = ["block.onednn_2024_05.hlo", "block.onednn.hlo"]
        .map(|it| compilation(&shared().join("formats/cpu").join(it)));
    assert_eq!(super::counts(&a, &b), [14, 0, 0, 2, 0, 0]);
}
