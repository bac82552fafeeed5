use serde_json::{Value, json};

use super::findings::{layer_steps, layers};
use crate::support::drops::{folder_of, named, run_in, run_on};
use crate::support::scripted::dump_text;

/// Runs a command on the dump of two layers, and gives its exit status, output and complaints.
fn run(command: &str, arguments: &[&str]) -> (i32, String, String) {
    let dump = dump_text(&layers(), &layer_steps().iter().map(String::as_str).collect::<Vec<_>>());
    let run = run_in(
        &folder_of(&[named("dump.txt", dump)]),
        &[&[command, "dump.txt"], arguments].concat().join(" "),
    );
    (run.status.unwrap(), run.output, run.errors)
}

fn json_of(command: &str, arguments: &[&str]) -> Value {
    let (status, output, complaints) = run(command, &[arguments, &["--json"]].concat());
    assert_eq!((status, complaints.as_str()), (0, ""));
    serde_json::from_str(&output).unwrap()
}

#[test]
fn explain_prints_a_fusion() {
    let (status, output, _) = run("explain", &["%act.0"]);
    assert_eq!(status, 0);
    for part in ["fusion.10\n", "Refused at step 6", "#1 act.0 = f32[256] tanh(#0)", "model.py:7"] {
        assert!(output.contains(part), "{output}\nlacks {part}");
    }
    let answer = json_of("explain", &["fusion.10"]);
    assert_eq!([&answer["original_name"], &answer["bytes_read"]], [&json!("act.0"), &json!(1024)]);
    assert_eq!(answer["users"], json!([{"name": "view.0", "verdict": "refused"}]));
    assert_eq!(answer["members"][0]["operands"], json!(["x"]));
    assert_eq!(answer["members"][0]["source"][0]["line"], 3);
}

#[test]
fn explain_takes_a_step_and_a_user() {
    assert_eq!(json_of("explain", &["scale.0", "--step", "3"])["verdict"]["kind"], "waiting");
    assert_eq!(json_of("explain", &["scale.0"])["users"].as_array().unwrap().len(), 2);
    let verdict = &json_of("explain", &["scale.0", "--user", "act.0"])["verdict"];
    let fields = ["kind", "step", "round", "priority_us", "now_in"].map(|field| verdict[field].clone());
    assert_eq!(json!(fields), json!(["fused", 4, 1, 3.0, "fusion.10"]));
}

#[test]
fn explain_names_the_mistake() {
    let cases: [(&[&str], &str); 4] = [
        (&["sacle.0"], "Did you mean scale.0"),
        (&["scale.0", "--step", "15"], "past the last step, 14"),
        (&["scale.0", "--user", "gemm.1"], "`gemm.1` is not a user of `scale.0`"),
        (&["scale.0", "--module", "other"], "no module `other`"),
    ];
    for (arguments, expected) in cases {
        let (status, output, complaints) = run("explain", arguments);
        assert_eq!((status, output.as_str()), (2, ""));
        assert!(complaints.contains(expected), "{complaints}");
    }
}

#[test]
fn findings_come_as_text_json_and_csv() {
    assert!(run("findings", &["--rows", "1"]).1.contains("… and 2 more rows"));
    let findings = json_of("findings", &[]);
    assert_eq!(findings["intermediates"][0]["names"], json!(["fusion.10", "fusion.11"]));
    assert_eq!(findings["computations"][0]["saved_us"], 6.0);
    assert!(run("findings", &["--csv"]).1.contains("\nintermediates,2,fusion.10,main,fusion,f32[256],"));
    assert_eq!(run("findings", &["--csv", "--json"]).0, 2);
}

#[test]
#[ignore = "needs the corpus"]
fn explain_takes_a_kernel_name_from_a_profiler() {
    let folder = crate::support::shared().join("corpus/whole-dump-dir");
    let arguments = ["explain", "--json", "--module", "jit_train_step", folder.to_str().unwrap()];
    let lines = run_on(&arguments, "loop_add_subtract_fusion_1".as_ref()).output;
    let answers: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(answers.len() > 1, "a later pass merged several fusions into this kernel");
    for answer in answers {
        assert_eq!(answer["kernel"]["name"], "loop_add_subtract_fusion.1");
        assert!(answer["op_name"].as_str().unwrap().starts_with("jit(train_step)"));
    }
}

#[test]
fn one_scope_has_one_name_in_findings_and_diff() {
    let edited = layers().replace("act.1 = f32[256] tanh", "act.1 = f32[256] cosine");
    let folder = folder_of(&[named("a.hlo", layers()), named("b.hlo", &*edited)]);
    let json = |arguments| serde_json::from_str::<Value>(&run_in(&folder, arguments).output).unwrap();
    assert_eq!(json("diff --json a.hlo b.hlo")["differences"][0]["scope"], "layer_1/mlp");
    assert!(run_in(&folder, "diff a.hlo b.hlo").output.contains(" in layer_1/mlp;"));
    // The name of the jitted function says less than a line does.
    let unscoped = |text: String| text.replace("/jvp(layer_1)/mlp", "");
    let plain = folder_of(&[named("a.hlo", unscoped(layers())), named("b.hlo", unscoped(edited))]);
    assert!(run_in(&plain, "diff a.hlo b.hlo").output.contains(" in model.py:7;"));
    assert!(
        json("findings --json a.hlo")["scopes"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["scope"] == "layer_1/mlp")
    );
}

#[test]
#[ignore = "needs the corpus"]
fn every_command_counts_the_kernels_of_a_stage_alike() {
    let folder = crate::support::shared().join("corpus/whole-dump-dir");
    let file = |ending: &str| {
        folder.join(format!("module_6634.jit_recurrent.{ending}")).to_str().unwrap().to_owned()
    };
    let counts = |path: &str| {
        let json = |arguments: &[&str]| {
            let run = run_on(&[arguments, &["--json", "--module", "jit_recurrent"]].concat(), path.as_ref());
            serde_json::from_str::<Value>(&run.output).unwrap()
        };
        let findings = json(&["findings"]);
        let sum =
            |key: &str| findings[key].as_array().unwrap().iter().map(|it| it["kernels_after"].as_u64()).sum();
        let computations = findings["computations"].as_array().unwrap().iter();
        [
            computations.map(|it| it["kernels_final"].as_u64().or(it["kernels_after"].as_u64())).sum(),
            sum("scopes"),
            sum("source_lines"),
            json(&["diff", path])["kernels"]["a"].as_u64(),
        ]
    };
    // `tools/lineage.py` counts 15 kernels in XLA's module after the pass, and XLA lists 16 thunks that do work.
    assert_eq!(counts(folder.to_str().unwrap()), [Some(16); 4]);
    assert_eq!(counts(&file("0001.fusion.after_priority-fusion.before_config-aware-cse.txt")), [Some(15); 4]);
    assert_eq!(counts(&file("sm_9.0a_gpu_after_optimizations.txt")), [Some(16); 4]);
    let summary = run_on(&["summary"], &folder).output;
    let summary = summary.split("\njit_").find(|part| part.starts_with("recurrent")).unwrap();
    assert!(summary.contains("of 16 final kernels"), "{summary}");
}
