//! The command line's paths: several at once, and standard input.

use std::io::{Seek, Write};

use serde_json::{Value, json};

use crate::support::drops::{
    Run, capped_program, example, example_files, finish, folder_of, gzip, named, run_in, run_on, tar,
};
use crate::support::{entries, shared};

/// A module of one parameter and that many negations, each a kernel.
fn negations(name: &str, count: usize) -> String {
    let lines = (1..=count).map(|it| format!("  n{it} = f32[8] negate(n{})\n", it - 1));
    format!("HloModule {name}\nENTRY e {{\n  n0 = f32[8] parameter(0)\n{}}}\n", lines.collect::<String>())
}

fn pipe(bytes: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes.as_ref()).and_then(|()| file.rewind()).unwrap();
    finish(capped_program().args(arguments).stdin(file))
}

/// One field of each line of JSON, from a run that succeeded.
#[track_caller]
fn column(run: &Run, field: &str) -> Value {
    assert_eq!(run.status, Some(0), "{run:?}");
    run.output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].take()).collect()
}

#[test]
fn the_files_that_a_shell_lists_give_what_their_folder_gives() {
    let xla_names = [
        "module_0001.jit_f.0001.fusion.after_priority-fusion.before_cse.txt",
        "module_0001.jit_f.0000.fusion.after_sort-iota-fusion.before_priority-fusion.txt",
        "module_0001.jit_f.priority_fusion_dump.txt",
    ];
    let renamed = example_files("attention", "dump/");
    let mut from_xla: Vec<_> = (xla_names.iter().zip(&renamed))
        .map(|(name, file)| named(&format!("dump/{name}"), file.1.clone()))
        .collect();
    from_xla.push(named("dump/module_0001.jit_f.debug_options", "xla_dump_to: \"dump\"\n"));
    for files in [renamed, from_xla] {
        let (folder, paths) = (folder_of(&files), Vec::from_iter(files.iter().map(|it| &it.0[..])).join(" "));
        for command in
            ["summary --json PATH", "findings PATH", "explain PATH fusion.7", "export PATH -o out.md"]
        {
            let outputs = ["dump", &paths].map(|paths| {
                let run = run_in(&folder, &command.replace("PATH", paths));
                assert_eq!((run.status, &run.errors[..]), (Some(0), ""), "{command}");
                (run.output, std::fs::read_to_string(folder.path().join("out.md")).ok())
            });
            assert_eq!(outputs[0], outputs[1], "{command}");
        }
        assert_eq!(
            column(&run_in(&folder, &format!("summary --json {paths}")), "matches_xla"),
            json!([true])
        );
    }
}

#[test]
fn a_file_counts_once_and_a_wrong_path_among_several_is_bad_input() {
    let folder = folder_of(&example_files("attention", "dump/"));
    let twice = run_in(&folder, "findings dump/dump.txt dump dump/dump.txt");
    assert_eq!((twice.status, &twice.errors[..]), (Some(0), ""));
    let wrong = run_in(&folder, "findings dump dmup");
    assert_eq!((wrong.status, wrong.output), (Some(2), twice.output));
    assert!(wrong.errors.starts_with("fusionscope: dmup: "), "{}", wrong.errors);
}

#[test]
fn summary_answers_for_each_unrelated_path_in_turn() {
    let files = [
        named("small.hlo", negations("small", 1)),
        named("a.dump.txt", example("attention", "dump.txt")),
        named("b.dump.txt", example("loop", "dump.txt")),
        named("large.hlo", negations("large", 9)),
        named("before/m.hlo", negations("m", 1)),
        named("after/m.hlo", negations("m", 9)),
        named("before.tar", tar(&[named("m.hlo", negations("m", 1))])),
        named("after.tar", tar(&[named("m.hlo", negations("m", 9))])),
    ];
    let (folder, names) = (folder_of(&files), files.map(|it| it.0));
    let run = run_in(&folder, &format!("summary --json {}", names.join(" ").replace("/m.hlo", "")));
    assert_eq!(column(&run, "file"), json!(names.map(|name| name.replace(".tar", ".tar/m.hlo"))));
}

#[test]
fn standard_input_takes_what_a_file_takes() {
    let dump = example("attention", "dump.txt");
    let inputs = [dump.clone().into(), gzip(dump.as_bytes()), tar(&example_files("attention", ""))];
    for (bytes, is_joined) in inputs.iter().zip([None, None, Some(true)]) {
        assert_eq!(column(&pipe(bytes, &["summary", "--json", "-"]), "matches_xla"), json!([is_joined]));
        assert_eq!(
            column(&pipe(bytes, &["explain", "--json", "-", "fusion.7"]), "name"),
            json!(["fusion.7"])
        );
    }
    let folder = folder_of(&[named("a.hlo", negations("m", 2))]);
    let run = pipe(negations("m", 3), &["diff", "--json", folder.path().to_str().unwrap(), "-"]);
    assert_eq!(column(&run, "kernels"), json!([{"a": 2, "b": 3}]));
}

#[test]
fn two_modules_of_one_paste_are_compared() {
    let two = format!("Old:\n{}New:\n{}", negations("m", 2), negations("m", 5));
    let three = format!("{two}Other:\n{}", negations("other", 7));
    let cases: [(&str, &[&str], _); 5] = [
        (&two, &[], (2, 5)),
        (&two, &["-"], (2, 5)),
        (&two, &["--module", "m (2 of 2)"], (5, 2)),
        (&two, &["--module-b", "m (1 of 2)"], (5, 2)),
        (&three, &["--module", "other", "--module-b", "m (2 of 3)"], (7, 5)),
    ];
    for (text, options, (a, b)) in cases {
        let run = pipe(text, &[&["diff", "--json", "-"], options].concat());
        assert_eq!(column(&run, "kernels"), json!([{"a": a, "b": b}]), "{options:?}");
    }
    assert_eq!(pipe(&two, &["diff", "--check", "-"]).status, Some(1));
    for (text, cause) in
        [(&three, "from: m (1 of 3), m (2 of 3), other."), (&negations("m", 1), "only one module")]
    {
        let run = pipe(text, &["diff", "-"]);
        assert!(run.status == Some(2) && run.errors.contains(cause), "{run:?}");
    }

    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.md");
    for option in [["--compare", "-"], ["--module-b", "m (2 of 2)"]] {
        let run = pipe(&two, &[&["export", "-", "-o", report.to_str().unwrap()], &option[..]].concat());
        assert_eq!(run.status, Some(0), "{run:?}");
        assert!(std::fs::read_to_string(&report).unwrap().contains("B launches 3 kernels more than A"));
    }
}

#[test]
fn a_paste_of_nothing_or_of_no_text_sends_nobody_to_a_file() {
    for (bytes, cause) in
        [(&b""[..], "no text came"), (b" \n", "no text came"), (b"\0\x01\xff", "no HLO or MLIR")]
    {
        for command in ["findings", "diff"] {
            let Run { status, errors, .. } = pipe(bytes, &[command, "-"]);
            assert!(status == Some(2) && errors.contains(cause) && !errors.contains("file"), "{errors}");
            assert_eq!(errors.lines().count(), 1);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn pastes_and_fragments_from_bug_reports_open_from_standard_input() {
    let paths = ["pasted", "fragments"].map(|folder| entries(&shared().join("faults").join(folder))).concat();
    assert_eq!(paths.len(), 16);
    for path in paths {
        let run = pipe(std::fs::read(&path).unwrap(), &["summary", "--json", "-"]);
        if path.ends_with("gpu-oom.txt") {
            assert!(run.status == Some(2) && run.errors.contains("running out of memory"), "{run:?}");
            continue;
        }
        assert_eq!(
            column(&run, "instructions"),
            column(&run_on(&["summary", "--json"], &path), "instructions")
        );
        assert_eq!(column(&run, "partial")[0], path.parent().unwrap().ends_with("fragments"));
    }
}
