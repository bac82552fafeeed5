//! Which modules of two folders are compared, and what the two sides are called.

use fusionscope::compilation::Compilation;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::drops::{
    Named, Run, capped_program, example, example_files, finish, folder_of, named, run_in, tar,
};
use crate::support::scripted::{dump_text, read};

/// A dump of three ops, in XLA's name for it, which ends with so many kernels.
fn dump(folder: &str, number: u32, name: &str, kernels: usize) -> Named {
    let module = format!(
        "HloModule {name} ENTRY e {{ x = f32[8] parameter(0) a = f32[8] abs(x) b = f32[8] sine(a) c = f32[8] tanh(b) }}"
    );
    let steps = ["refuse c No users to fuse", "fuse b c f", "fuse a f f"];
    let path = format!("{folder}/module_{number:04}.{name}.priority_fusion_dump.txt");
    named(&path, dump_text(&module, &steps[..4 - kernels]))
}

fn folders() -> TempDir {
    folder_of(&[
        dump("base", 1, "train", 2),
        dump("base", 2, "eval", 1),
        // The new run of `train` has got worse, and the stale one beside it has more steps.
        dump("stale", 1, "train", 2),
        dump("stale", 2, "eval", 1),
        dump("stale", 7, "train", 3),
        dump("fewer", 1, "train", 2),
        dump("fewer", 2, "test", 1),
        dump("twice", 9, "train", 3),
        dump("twice", 10, "train", 1),
        dump("twice", 11, "eval", 1),
    ])
}

/// Each compared pair as its module's name in A and the two counts of kernels.
fn pairs(run: &Run) -> Value {
    let pair = |line| {
        let report: Value = serde_json::from_str(line).unwrap();
        json!([report["module"]["a"], report["kernels"]["a"], report["kernels"]["b"]])
    };
    let mut pairs = Vec::from_iter(run.output.lines().map(pair));
    pairs.sort_by_key(Value::to_string);
    json!(pairs)
}

#[test]
fn a_stale_module_beside_a_new_one_has_to_be_chosen() {
    let folder = folders();
    let lone = "base/module_0001.train.priority_fusion_dump.txt";
    for sides in ["base stale", "stale base", &format!("{lone} stale"), &format!("stale {lone}")] {
        for options in ["--check", "--check --module train"] {
            let run = run_in(&folder, &format!("diff {options} {sides}"));
            assert_eq!((run.status, run.output.as_str()), (Some(2), ""), "{options} {sides}");
            for words in ["stale: ", "--module-b", "train (module_0001)", "train (module_0007)"] {
                assert!(run.errors.contains(words), "{options} {sides}: {}", run.errors);
            }
        }
    }
    assert_eq!(run_in(&folder, "diff --check --module eval base stale").status, Some(0));
}

#[test]
fn each_side_can_name_its_own_module() {
    let folder = folders();
    let diff = |a: &str, b: &str, sides: [&str; 2]| {
        let arguments = ["diff", "--check", "--json", "--module", a, "--module-b", b];
        finish(capped_program().current_dir(&folder).args(arguments).args(sides))
    };
    let (new, old) = (
        diff("train", "train (module_0007)", ["base", "stale"]),
        diff("train", "train (module_0001)", ["base", "stale"]),
    );
    assert_eq!((new.status, pairs(&new)), (Some(1), json!([["train", 2, 3]])));
    assert_eq!((old.status, pairs(&old)), (Some(0), json!([["train", 2, 2]])));
    assert_eq!(pairs(&diff("eval", "test", ["base", "fewer"])), json!([["eval", 1, 1]]));
    let wrong = diff("eval", "eval", ["base", "fewer"]);
    assert!(wrong.status == Some(2) && wrong.errors.contains("They have: test, train"), "{wrong:?}");
}

#[test]
fn a_module_with_steps_that_stays_unpaired_fails_only_a_check() {
    let folder = folders();
    let (listed, checked) =
        (run_in(&folder, "diff --json base fewer"), run_in(&folder, "diff --check base fewer"));
    assert_eq!((listed.status, pairs(&listed)), (Some(0), json!([["train", 2, 2]])));
    assert_eq!(checked.status, Some(2));
    for words in ["eval has no counterpart", "test has no counterpart", "--module"] {
        assert!(checked.errors.contains(words), "{checked:?}");
    }
    assert_eq!(run_in(&folder, "diff --check --module train base fewer").status, Some(0));
}

#[test]
fn equally_many_of_one_name_are_paired_in_the_order_of_their_numbers() {
    // By steps, the order would be the other way round in `twice`.
    let run = run_in(&folders(), "diff --json --check stale twice");
    assert_eq!(
        (run.status, pairs(&run)),
        (Some(1), json!([["eval", 1, 1], ["train", 2, 3], ["train", 3, 1]]))
    );
}

#[test]
fn every_heading_says_which_file_or_rank_it_is_about() {
    let ranks = |run: &str| [0, 1].map(|rank| dump(&format!("{run}/rank{rank}"), 5, "train", 2 + rank));
    let folder = folder_of(&[ranks("old"), ranks("new")].concat());
    let headings = |arguments| {
        let output = run_in(&folder, arguments).output;
        Vec::from_iter(output.lines().filter(|line| line.starts_with("train")).map(str::to_owned))
    };
    let file = "module_0005.train.priority_fusion_dump.txt";
    assert_eq!(headings("summary old"), [0, 1].map(|rank| format!("train · old/rank{rank}/{file}")));
    let compared = headings("diff old new");
    assert_eq!(compared.len(), 2);
    for (rank, heading) in compared.iter().enumerate() {
        assert!(
            heading.contains(&format!("old/rank{rank}")) && heading.contains(&format!("new/rank{rank}")),
            "{heading}"
        );
    }
}

#[test]
fn an_export_compares_identical_folders_by_name() {
    let files = |folder: &str| {
        [example_files("loop", &format!("{folder}/a-")), example_files("attention", &format!("{folder}/b-"))]
            .concat()
    };
    let folder = folder_of(&[files("one"), files("two")].concat());
    for module in ["jit_recurrent", "jit_causal_attention"] {
        let run = run_in(&folder, &format!("export one --module {module} --compare two -o a.md"));
        assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
        let report = std::fs::read_to_string(folder.path().join("a.md")).unwrap();
        assert!(report.contains("No difference") && report.replace('\\', "").contains(module), "{report}");
    }
}

#[test]
fn sides_are_labelled_by_what_tells_them_apart() {
    let dump = example("attention", "dump.txt");
    let archive = tar(&[named("xla/dump.txt", &*dump)]);
    let files = ["main/dump.txt", "branch/dump.txt", "main/other.txt"].map(|path| named(path, &*dump));
    let folder =
        folder_of(&[&files[..], &[named("monday.tar", &*archive), named("friday.tar", &*archive)]].concat());
    for (a, b, labels) in [
        ("main/dump.txt", "main/other.txt", ["dump.txt", "other.txt"]),
        ("main/dump.txt", "branch", ["main", "branch"]),
        ("monday.tar", "friday.tar", ["monday.tar", "friday.tar"]),
    ] {
        let report: Value =
            serde_json::from_str(&run_in(&folder, &format!("diff --json {a} {b}")).output).unwrap();
        assert_eq!(report["label"], json!({"a": labels[0], "b": labels[1]}));
        let exported = |options: &str, file: &str| {
            assert_eq!(
                run_in(&folder, &format!("export {a} --compare {b}{options} -o {file}")).status,
                Some(0)
            );
            std::fs::read_to_string(folder.path().join(file)).unwrap()
        };
        assert!(exported("", "a.md").contains(&format!("{} (A) → {} (B)", labels[0], labels[1])));
        let chart = exported(" --what chart", "a.svg");
        assert!(
            chart.contains(&format!(">A: {}<", labels[0])) && chart.contains(&format!(">B: {}<", labels[1]))
        );
    }
}

#[test]
fn files_of_one_name_are_told_apart_by_their_gpus() {
    let on = |major: u32| -> Compilation {
        let device = format!("gpu_device_info {{ cuda_compute_capability {{ major: {major} }}");
        read(&dump_text("m { a = f32[] iota() }", &[]).replace("gpu_device_info {", &device))
    };
    assert_eq!(super::report(&on(8), &on(9))["label"], json!({"a": "CUDA sm_80", "b": "CUDA sm_90"}));
}
