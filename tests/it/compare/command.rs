//! `fusionscope diff`.

use serde_json::{Value, json};

use super::modules::chain_text;
use crate::support::drops::{folder_of, named, run_in};

/// Runs the command among some modules, and gives its exit status, output and complaints.
fn diff(arguments: &str) -> (i32, String, String) {
    let modules = [
        ("old/1.hlo", "train", "abs+log tanh sine cosine"),
        ("old/2.hlo", "eval", "abs+log"),
        ("new/1.hlo", "eval", "abs+log"),
        ("new/2.hlo", "train", "abs log tanh sine cosine"),
        ("new/3.hlo", "extra", "abs"),
        ("twins/module_0001.jit_f.txt", "jit_f", "abs log tanh sine"),
        ("twins/module_0002.jit_f.txt", "jit_f", "abs"),
        ("padded/module_0003.jit_f.txt", "jit_f", "abs log tanh sine"),
        ("padded/module_0004.jit_f.txt", "jit_f", "abs+log+tanh+sine+cosine+abs+log+tanh"),
    ];
    let files = modules.map(|(path, name, kernels)| named(path, chain_text(kernels).replace("chain", name)));
    let run = run_in(&folder_of(&files), &format!("diff {arguments}"));
    (run.status.unwrap(), run.output, run.errors)
}

#[test]
fn the_report_names_the_split() {
    let (status, text, _) = diff("old/1.hlo new/2.hlo");
    assert_eq!(status, 0);
    assert!(text.contains("B launches one kernel more than A, and moves 2 KiB more."), "{text}");
    assert!(text.contains("split: k1 → k1 and k2; 2 KiB → 4 KiB"), "{text}");
}

#[test]
fn check_fails_only_on_growth_past_the_threshold() {
    for (arguments, expected) in [
        ("--check old/1.hlo new/2.hlo", 1),
        ("--check --json --threshold 24 old/1.hlo new/2.hlo", 1),
        ("--check --threshold 25% old/1.hlo new/2.hlo", 0),
        ("--check new/2.hlo old/1.hlo", 0),
        ("--check old/1.hlo old/1.hlo", 0),
        ("--check --threshold NaN old/1.hlo old/1.hlo", 2),
        ("--check old/1.hlo missing.hlo", 2),
    ] {
        assert_eq!(diff(arguments).0, expected, "{arguments}");
    }
    assert!(diff("--check old/1.hlo new/2.hlo").2.contains("new/2.hlo: train: launches grew from 4 to 5"));
}

#[test]
fn folders_are_paired_by_module_name() {
    let (status, text, complaints) = diff("--json old new");
    let report = |line| serde_json::from_str::<Value>(line).unwrap();
    let mut splits: Vec<_> =
        text.lines().map(report).map(|it| json!([it["module"]["b"], it["fusions"]["split"]])).collect();
    splits.sort_by_key(Value::to_string);
    assert_eq!((status, json!(splits)), (0, json!([["eval", 0], ["train", 1]])));
    assert!(complaints.contains("extra has no counterpart"), "{complaints}");
    assert_eq!(diff("--check --module eval old new").0, 0);
    assert_eq!(diff("old new/3.hlo").0, 2);
}

#[test]
fn modules_of_one_name_are_paired_in_the_order_of_their_numbers() {
    let kernels = |line| serde_json::from_str::<Value>(line).unwrap()["kernels"].clone();
    let pairs: Vec<_> = diff("--json twins padded").1.lines().map(kernels).collect();
    assert_eq!(json!(pairs), json!([{"a": 4, "b": 4}, {"a": 1, "b": 1}]));
}
