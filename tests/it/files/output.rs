//! `export` destroys neither an input nor an earlier export.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use crate::support::drops::{example, example_files, folder_of, named, run_on, tar};
use crate::support::entries;

#[track_caller]
fn assert_kept(input: &Path, options: &[&str], output: &Path) {
    let before = fs::read(output).unwrap();
    let run = run_on(&[&["export", input.to_str().unwrap()], options, &["-o"]].concat(), output);
    assert!(run.status == Some(2) && run.errors.contains("would overwrite the input"), "{run:?}");
    assert!(fs::read(output).unwrap() == before);
}

/// Exports the steps of a folder from a shell that has been set up by `setup`.
fn export_after(setup: &str, folder: &Path, output: &Path) -> Option<i32> {
    let script = format!(r#"{setup}; exec "$0" export "$1" -o "$2""#);
    let arguments = ["-c", &script, env!("CARGO_BIN_EXE_fusionscope")];
    Command::new("sh").args(arguments).args([folder, output]).output().unwrap().status.code()
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    let report = named("report.md", format!("It is slow:\n```\n{}```\n", example("loop", "before.hlo")));
    let lone = folder_of(std::slice::from_ref(&report));
    assert_kept(lone.path(), &[], &lone.path().join("report.md"));
    assert_kept(&lone.path().join("report.md"), &[], &lone.path().join("./report.md"));

    let before = example("attention", "before.hlo").replace("models.py", "notebook.md");
    let folder = folder_of(&[
        named("dump.txt", example("attention", "dump.txt")),
        named("before.hlo", before),
        named("notebook.md", "code()\n".repeat(99)),
        named("packed.json", tar(&[named("notes.txt", "words")])),
        report,
    ]);
    for name in ["notebook.md", "packed.json", "report.md"] {
        assert_kept(folder.path(), &[], &folder.path().join(name));
    }
    let (soft, hard) = (lone.path().join("soft.csv"), lone.path().join("hard.csv"));
    symlink(folder.path().join("dump.txt"), &soft).unwrap();
    fs::hard_link(folder.path().join("before.hlo"), &hard).unwrap();
    let other = folder_of(&example_files("attention", ""));
    for link in [soft, hard] {
        assert_kept(folder.path(), &[], &link);
        assert_kept(other.path(), &["--compare", folder.path().to_str().unwrap()], &link);
    }
}

#[test]
fn an_earlier_export_in_the_folder_is_replaced() {
    let folder = folder_of(&example_files("attention", ""));
    for name in ["report.md", "steps.csv", "steps.json", "graph.svg"] {
        let output = folder.path().join(name);
        let export = || {
            let run = run_on(&["export", folder.path().to_str().unwrap(), "-o"], &output);
            assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
            fs::read_to_string(&output).unwrap()
        };
        let first = export();
        fs::write(&output, first.clone() + "an edit").unwrap();
        assert_eq!(export(), first);
    }
}

#[test]
fn a_failed_write_leaves_the_earlier_export_and_nothing_else() {
    let (input, out) = (folder_of(&example_files("loop", "")), folder_of(&[named("steps.csv", "earlier")]));
    for name in ["steps.csv", "new.csv"] {
        assert_eq!(export_after("trap '' XFSZ; ulimit -f 1", input.path(), &out.path().join(name)), Some(2));
    }
    assert_eq!(entries(out.path()), [out.path().join("steps.csv")]);
    assert_eq!(fs::read_to_string(out.path().join("steps.csv")).unwrap(), "earlier");
}

#[test]
fn permissions_and_links_are_as_after_a_plain_write() {
    let (input, out) = (folder_of(&example_files("loop", "")), folder_of(&[]));
    let (file, link) = (out.path().join("steps.csv"), out.path().join("link.csv"));
    symlink("steps.csv", &link).unwrap();
    let mode_after_export = || {
        assert_eq!(export_after("umask 022", input.path(), &link), Some(0));
        assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().starts_with("step,kind"));
        file.metadata().unwrap().permissions().mode() & 0o777
    };
    assert_eq!(mode_after_export(), 0o644);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    assert_eq!(mode_after_export(), 0o600);
}
