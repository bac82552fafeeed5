//! Small modules, each with one known difference.

use fusionscope::analysis::compare::Change;
use fusionscope::compilation::Compilation;
use fusionscope::lineage::Side;
use serde_json::json;

use super::{assert_no_difference, compare, counts, report, sections};
use crate::support::scripted::{first_node, read};
use crate::support::{compilation, in_repository};

/// A chain of kernels over `f32[256]`. Each word is one: an opcode, or opcodes joined by `+` for a fusion.
pub fn chain_text(kernels: &str) -> String {
    let (mut bodies, mut entry) = (String::new(), "k0 = f32[256] parameter(0)\n".to_owned());
    for (before, kernel) in kernels.split(' ').enumerate() {
        let this = before + 1;
        if kernel.contains('+') {
            let line = |(at, op)| format!("v{} = f32[256] {op}(v{at})\n", at + 1);
            let lines: String = kernel.split('+').enumerate().map(line).collect();
            bodies += &format!("body{this} {{\nv0 = f32[256] parameter(0)\n{lines}}}\n");
            entry += &format!("k{this} = f32[256] fusion(k{before}), kind=kLoop, calls=body{this}\n");
        } else {
            entry += &format!("k{this} = f32[256] {kernel}(k{before})\n");
        }
    }
    format!("HloModule chain\n{bodies}ENTRY main {{\n{entry}}}\n")
}

fn chain(kernels: &str) -> Compilation {
    read(&chain_text(kernels))
}

#[test]
fn each_kind_of_change_is_recognised_in_both_directions() {
    for (a, b, expected) in [
        ("abs+log sine", "abs+log sine", [2, 0, 0, 0, 0, 0]),
        ("abs+log+tanh sine", "abs+cosine+tanh sine", [1, 1, 0, 0, 0, 0]),
        ("abs+log+tanh sine", "abs log+tanh sine", [1, 0, 1, 0, 0, 0]),
        ("abs+log tanh+sine", "abs log+tanh+sine", [0, 1, 0, 0, 0, 0]),
        ("abs log tanh sine", "abs cosine tanh sine", [3, 1, 0, 0, 0, 0]),
        ("abs log copy tanh", "abs log tanh", [3, 0, 0, 0, 1, 0]),
        ("abs log bitcast tanh", "abs log tanh", [3, 0, 0, 0, 0, 0]),
    ] {
        let [same, changed, split, merged, only_a, only_b] = expected;
        assert_eq!(counts(&chain(a), &chain(b)), expected, "{a} against {b}");
        assert_eq!(
            counts(&chain(b), &chain(a)),
            [same, changed, merged, split, only_b, only_a],
            "{b} against {a}"
        );
    }
}

#[test]
fn repeats_fold_and_the_largest_change_comes_first() {
    let a = chain("cosine+sine+negate abs+log abs+log abs+log");
    let b = chain("cosine sine negate abs log abs log abs log");
    let report = report(&a, &b);
    let rows = report["differences"].as_array().unwrap().iter();
    let rows: Vec<_> =
        rows.map(|it| (it["growth"].clone(), it["occurrences"].as_array().unwrap().len())).collect();
    assert_eq!(rows, [(json!(3 * 2048), 3), (json!(2 * 2048), 1)]);
    assert_eq!(report["bytes"], json!({"a": 4 * 2048, "b": 9 * 2048}));

    let comparison = compare(&a, &b);
    assert_eq!(comparison.top_difference(), Some((Side::A, first_node(&a, "k2"))));
    assert_eq!(comparison.partner(Side::B, first_node(&b, "k6")), Some(first_node(&a, "k3")));
    assert_eq!(comparison.partner(Side::A, first_node(&a, "k3")), Some(first_node(&b, "k7")));
    assert_eq!(comparison.change(Side::B, b.first().id(), first_node(&b, "k6")), Some(Change::Split));
    assert_eq!(comparison.change(Side::B, b.first().id(), first_node(&b, "k0")), None);
}

#[test]
fn a_library_call_merges_the_kernels_that_it_replaces() {
    let call =
        chain_text("abs custom-call sine").replace("call(k1)", "call(k1), custom_call_target=\"norm\"");
    let report = report(&chain("abs log tanh+negate cosine sine"), &read(&call));
    assert_eq!(
        report["fusions"],
        json!({"same": 2, "changed": 0, "split": 0, "merged": 1, "only_a": 0, "only_b": 0})
    );
    assert_eq!(report["differences"][0]["occurrences"], json!([{"a": ["k2", "k3", "k4"], "b": ["k2"]}]));
    assert_eq!(report["differences"][0]["ops"]["norm"], 1);
}

#[test]
fn another_batch_size_changes_every_kernel_and_loses_none() {
    let text = chain_text("abs+log tanh sine+cosine");
    assert_eq!(counts(&read(&text), &read(&text.replace("256", "512"))), [0, 3, 0, 0, 0, 0]);
}

#[test]
fn another_emitter_is_a_change() {
    let text = chain_text("abs+log tanh");
    assert_eq!(counts(&read(&text), &read(&text.replace("kLoop", "kInput"))), [1, 1, 0, 0, 0, 0]);
}

#[test]
fn dead_code_is_no_kernel_and_twin_kernels_stay_two() {
    let module = |lines| read(&format!("ENTRY main {{\nx = f32[8] parameter(0)\n{lines}\n}}"));
    assert_no_difference(
        &module("a = f32[8] abs(x)"),
        &module("d = f32[8] log(x)\ne = f32[8] sine(d)\na = f32[8] abs(x)"),
    );
    let twins = module("a = f32[8] abs(x)\nb = f32[8] abs(x)\nt = (f32[8], f32[8]) tuple(a, b)");
    assert_eq!(counts(&twins, &twins), [2, 0, 0, 0, 0, 0]);
}

#[test]
fn fusions_that_share_a_body_are_compared_by_it() {
    let shared = |op: &str| {
        read(&chain_text(&format!("sine cosine abs+{op} abs+{op}")).replace("calls=body4", "calls=body3"))
    };
    assert_eq!(counts(&shared("log"), &shared("log")), [4, 0, 0, 0, 0, 0]);
    assert_eq!(counts(&shared("log"), &shared("tanh"))[0], 2);
}

#[test]
fn a_call_around_a_kernel_is_no_difference() {
    let text = chain_text("abs log tanh").replace("log(k1)", "call(k1), to_apply=wrapped");
    let wrapped = "wrapped {\np = f32[256] parameter(0)\nl = f32[256] log(p)\n}\nENTRY";
    assert_no_difference(&chain("abs log tanh"), &read(&text.replace("ENTRY", wrapped)));
}

#[test]
fn unrelated_modules_are_called_unrelated() {
    let examples = ["attention", "layer-norm", "loop"];
    let mut all = Vec::from(
        examples.map(|it| compilation(&in_repository(&format!("static/examples/{it}/dump.txt.gz")))),
    );
    all.extend([chain("abs log"), chain("sine cosine tanh")]);
    for (first, a) in all.iter().enumerate() {
        for (second, b) in all.iter().enumerate() {
            let comparison = compare(a, b);
            let text = format!("{:?}", sections(a, b));
            assert_eq!(
                [comparison.is_related(), !text.contains("unrelated")],
                [first == second; 2],
                "{text}"
            );
        }
    }
}

#[test]
fn a_long_chain_of_equal_ops_is_matched_on_both_sides_of_an_edit() {
    let half = "abs log ".repeat(20_000);
    let [a, b] = ["tanh", "sine"].map(|edit| chain(&format!("{half}{edit} {half}abs")));
    assert_eq!(counts(&a, &b), [80_001, 1, 0, 0, 0, 0]);
}
