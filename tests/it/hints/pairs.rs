//! Each hint on a program that XLA has compiled before and after the hint's cure.

use serde_json::Value;

use fusionscope::analysis::compare::Change;
use fusionscope::lineage::Side;
use fusionscope::view::Session;

use super::{data, findings, listed, sample};
use crate::support::drops::{Dropped, capped_program, finish, unpacked};

/// The programs, and the kind of hint that the cure is for.
const PAIRS: [(&str, &str); 6] = [
    ("hoisted", "hoisted_broadcast"),
    ("copied", "copy_before_update"),
    ("scores", "attention_scores"),
    ("undonated", "undonated_argument"),
    ("kept", "kept_for_backward"),
    ("stacked", "kept_for_backward"),
];

#[test]
fn a_cure_removes_its_hint_and_gains_what_was_at_stake() {
    for (name, kind) in PAIRS {
        let hint = |side: &str| {
            let all = findings(&sample(&format!("{name}-{side}")));
            all["hints"].as_array().unwrap().iter().find(|hint| hint["kind"] == kind).cloned()
        };
        let before = hint("before").expect(name);
        assert_eq!(hint("after"), None, "{name}");

        let sides = ["before", "after"].map(|side| data(&format!("{name}-{side}.tar.zst")));
        let diff: Value =
            serde_json::from_str(&finish(capped_program().args(["diff", "--json"]).args(sides)).output)
                .unwrap();
        let figure = &diff[if before["bytes_of"] == "memory" { "allocated_bytes" } else { "bytes" }];
        let gain = figure["a"].as_f64().unwrap() - figure["b"].as_f64().unwrap();
        let ratio = gain / before["total_bytes"].as_f64().unwrap();
        assert!((0.85..1.3).contains(&ratio), "{name} gains {ratio} of what was at stake");
        assert_eq!(before["untested"].is_null(), diff["stage"]["b"] == "final", "{name}");
    }
}

#[test]
fn the_bytes_at_stake_follow_from_the_programs() {
    // The mask and the fill have 32 × 512 × 512 elements of 1 and 4 bytes. Each is written once and read in 6 trips.
    assert_eq!(listed(&sample("hoisted-before"))[1], format!("hoisted_broadcast 2 {}", (8 + 32) * 7));
    // XLA makes two copies of 32 MiB in each of 50 trips.
    assert_eq!(listed(&sample("copied-before")), [format!("copy_before_update 1 {}", 2 * 2 * 32 * 50)]);
    // The scores and their softmax have 128 MiB each, and are written and read.
    assert_eq!(listed(&sample("scores-before")), [format!("attention_scores 1 {}", 4 * 128)]);
    assert_eq!(listed(&sample("undonated-before")), [format!("undonated_argument 2 {}", 2 * 32)]);
    // Each of 6 layers keeps its input of 4 MiB, and two values of 64 MiB for the derivative of `tanh`.
    assert_eq!(listed(&sample("stacked-before")), [format!("kept_for_backward 3 {}", 6 * (4 + 2 * 64))]);
}

#[test]
fn programs_that_only_look_alike_get_no_hint() {
    for name in ["classifier", "accumulated", "returned", "dropped"] {
        assert_eq!(listed(&sample(name)), [""; 0], "{name}");
    }
}

#[test]
fn one_file_gives_the_hints_for_which_it_has_the_evidence() {
    let kinds = |name: &str, file: &str| {
        let mut files = unpacked(&std::fs::read(data(&format!("{name}.tar.zst"))).unwrap());
        files.retain(|it| it.0.ends_with(file));
        let compilation = Dropped::new(&files).clean(0);
        listed(&compilation).iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    for (name, kind) in PAIRS {
        let has_hint = |side: &str, file| kinds(&format!("{name}-{side}"), file).contains(&kind.to_owned());
        // That one needs XLA's buffers.
        let is_evident = kind != "kept_for_backward";
        assert_eq!(has_hint("before", "dump.txt"), is_evident, "{name}");
        assert_eq!(has_hint("before", "after_optimizations.txt"), is_evident, "{name}");
        assert!(!has_hint("after", "dump.txt"), "{name}");
        // Nothing is fused there yet.
        assert!(!has_hint("before", "before_priority-fusion.txt"), "{name}");
    }
    assert_eq!(kinds("accumulated", "dump.txt"), [""; 0]);
}

#[test]
fn the_products_that_a_checkpoint_adds_are_the_recomputed_ones() {
    let session = Session::comparing(sample("normed-before").into(), sample("normed-after").into());
    let (comparison, last) = (session.comparison().unwrap(), session.side(Side::B).last());
    let mut added = Vec::new();
    for kernel in last.kernels() {
        if comparison.change(Side::B, last.id(), kernel.node) == Some(Change::OnlyB) {
            added.extend(kernel.products.iter().map(|product| last.program().op_name(product.0)));
        }
    }
    let is_in = |scope| added.iter().any(|name| name.contains(scope));
    assert!(is_in("/attention/") && is_in("/mlp/"), "{added:?}");
    assert!(added.iter().all(|name| name.contains("rematted_computation")), "{added:?}");
}
