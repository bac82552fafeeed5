//! `fusionscope run`, with a shell script in the place of JAX. The wheel's tests have the real one, and the page.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use fusionscope::formats::flags::Flags;
use tempfile::TempDir;

use crate::support::drops::{Run, example, finish, folder_of, named};

/// Defines `dump EXAMPLE NAME`, which writes a file as XLA would.
const PRELUDE: &str = r#"
    to=${XLA_FLAGS#*--xla_dump_to=}; to=${to%% *}
    dump() { cp "$1" "$to/$2.priority_fusion_dump.txt"; }
"#;

fn workplace() -> TempDir {
    folder_of(&[
        named("attention", example("attention", "dump.txt")),
        named("layer-norm", example("layer-norm", "dump.txt")),
        named("tmp/kept", ""),
    ])
}

fn command(folder: &TempDir, flags: &str, script: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fusionscope"));
    command.args(["run", "--", "sh", "-c", &[PRELUDE, script].concat()]).current_dir(folder).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.env("XLA_FLAGS", flags).env("TMPDIR", folder.path().join("tmp"));
    command
}

#[track_caller]
fn assert_says(errors: &str, words: &[&str]) {
    for word in words {
        assert!(errors.contains(word), "no `{word}` in {errors}");
    }
}

#[test]
fn flags_are_added_to_those_that_are_set() {
    const OURS: &str = "priority-fusion|^fusion$";
    for (before, kept, passes) in [
        ("", "", OURS),
        (" --a=1\n--b --c='x' ", "--a=1 --b --c=x ", OURS),
        (r#"--a='x \y' --b="\"q\\""#, r#"--a="x \\y" --b="\"q\\" "#, OURS),
        ("--a='open quote", "--a=\"open quote\" ", OURS),
        ("--a stray --ignored_by_xla", "--a ", OURS),
        ("--xla_dump_hlo_pass_re=a --xla_dump_hlo_pass_re=spmd", "", "spmd|priority-fusion|^fusion$"),
        ("--xla_dump_hlo_pass_re='.*'", "", ".*"),
        ("--xla_dump_hlo_pass_re= --xla_dump_to=old --xla_dump_hlo_as_text=false", "", OURS),
    ] {
        let mut flags = Flags::parse(before);
        flags.dump_fusion("/my dump");
        let added =
            format!("--xla_dump_to=\"/my dump\" --xla_dump_hlo_pass_re={passes} --xla_dump_hlo_as_text=true");
        assert_eq!(flags.to_string(), [kept, &added].concat());
    }
}

#[test]
fn the_program_keeps_its_input_output_and_status_and_the_most_work_opens() {
    let folder = workplace();
    fs::write(folder.path().join("flags"), "--xla_mine=1\n").unwrap();
    let script = r#"dump attention module_0001.jit_f; dump layer-norm module_0002.jit_norm_gelu
        cat; echo "${XLA_FLAGS%% *} $JAX_ENABLE_COMPILATION_CACHE $0"; echo own >&2; exit 7"#;
    let input = fs::File::open(folder.path().join("flags")).unwrap();
    let Run { status, output, errors } = finish(command(&folder, "flags", script).arg("--help").stdin(input));
    assert_eq!((status, &output[..]), (Some(7), "--xla_mine=1\n--xla_mine=1 false --help\n"));
    assert!(errors.starts_with("own\n"), "{errors}");
    assert_says(&errors, &["`jit_norm_gelu` has the most work, of 2 modules"]);

    let advice = errors.lines().find_map(|line| line.strip_prefix("  fusionscope open ")).unwrap();
    let advised = format!("\"$0\" findings --json {advice}");
    let other = finish(Command::new("sh").args(["-c", &advised, env!("CARGO_BIN_EXE_fusionscope")]));
    assert_says(&other.output, &["/module_0001.jit_f.priority_fusion_dump.txt"]);
}

#[test]
fn the_users_folder_is_used_and_its_earlier_files_are_left_alone_and_out() {
    let folder = workplace();
    let run = |script| finish(&mut command(&folder, "--xla_dump_to=my/dump", script)).errors;
    run(
        "dump layer-norm module_0001.jit_norm_gelu; dump attention module_0002.jit_f; touch -t 202001010000 $to/*",
    );
    let errors = run("dump attention module_0002.jit_f; dump attention module_0003.jit_f");
    assert_says(&errors, &["/my/dump\n", "left out: 1 file of an earlier run", "of 2 modules"]);
    assert!(!errors.contains("jit_norm_gelu"), "{errors}");
    assert_says(&run("true"), &["XLA dumped nothing"]);
    assert_eq!(fs::read_dir(folder.path().join("my/dump")).unwrap().count(), 3);

    for elsewhere in ["-", "Sponge", "gs://bucket/dump"] {
        let run = finish(&mut command(&folder, &format!("--xla_dump_to={elsewhere}"), "echo $to"));
        assert_says(&run.output, &["/tmp/fusionscope-"]);
        assert_says(&run.errors, &[elsewhere]);
    }
}

#[test]
fn a_run_without_a_dump_says_why_and_leaves_nothing() {
    let folder = workplace();
    for (flags, script, status, cause) in [
        ("", "true", 0, "replaces XLA_FLAGS"),
        ("", "exit 3", 3, "ended with exit status: 3, probably before it compiled"),
        ("--xla_dump_hlo_module_re=step", "true", 0, "whose name has `step`"),
        ("xla_no_dashes", "true", 2, "a file of flags"),
    ] {
        let run = finish(&mut command(&folder, flags, script));
        assert_eq!(
            (run.status, &run.output[..], run.errors.lines().count()),
            (Some(status), "", 1),
            "{run:?}"
        );
        assert_says(&run.errors, &[cause]);
    }
    for (program, status) in [("./missing", 127), ("./attention", 126)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fusionscope"));
        let run = finish(command.args(["run", program]).current_dir(&folder).env("TMPDIR", "tmp"));
        assert_eq!(run.status, Some(status));
        assert_says(&run.errors, &[program]);
    }
    assert_eq!(fs::read_dir(folder.path().join("tmp")).unwrap().count(), 1);
}

#[test]
fn a_crash_still_shows_the_dump_and_ends_as_the_program_did() {
    for (signal, ending) in
        [("ABRT", (Some(134), None)), ("KILL", (None, Some(9))), ("TERM", (None, Some(15)))]
    {
        let script = format!("dump attention module_0001.jit_f; ulimit -c 0; kill -{signal} $$");
        let output = command(&workplace(), "", &script).output().unwrap();
        assert_eq!((output.status.code(), output.status.signal()), ending);
        assert_says(&String::from_utf8_lossy(&output.stderr), &[&format!("SIG{signal}"), "the dump is in"]);
    }
}

#[test]
fn a_signal_reaches_the_program_which_decides_how_to_end() {
    for signal in ["TERM", "USR1"] {
        // It gives up after a minute. A signal that came at once would find our handlers still missing.
        let script = format!(
            "trap 'dump attention module_0001.jit_f; exit 5' {signal}; sleep 1; echo ready
             for _ in $(seq 600); do sleep 0.1; done"
        );
        let folder = workplace();
        let mut run =
            command(&folder, "", &script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(run.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        finish(Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]));
        let output = run.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(5));
        assert_says(&String::from_utf8_lossy(&output.stderr), &["the dump is in"]);
    }
}
