use std::process::Command;

use serde_json::{Value, json};

use super::findings::{layer_steps, layers};
use crate::support::scripted::dump_text;

/// Runs a command on the dump of two layers, and gives its exit status, output and complaints.
fn run(command: &str, arguments: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let (path, steps) = (folder.path().join("dump.txt"), layer_steps());
    std::fs::write(&path, dump_text(&layers(), &steps.iter().map(String::as_str).collect::<Vec<_>>()))
        .unwrap();
    let output =
        Command::new(env!("CARGO_BIN_EXE_fusionscope")).arg(command).arg(path).args(arguments).output();
    let output = output.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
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
    let mut command = Command::new(env!("CARGO_BIN_EXE_fusionscope"));
    command.args(["explain", "--json", "--module", "jit_train_step"]);
    let folder = crate::support::shared().join("corpus/whole-dump-dir");
    let output = command.arg(folder).arg("loop_add_subtract_fusion_1").output().unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    let answers: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(answers.len() > 1, "a later pass merged several fusions into this kernel");
    for answer in answers {
        assert_eq!(answer["kernel"]["name"], "loop_add_subtract_fusion.1");
        assert!(answer["op_name"].as_str().unwrap().starts_with("jit(train_step)"));
    }
}
