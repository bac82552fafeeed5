//! The mark of a cut-off dump or a fragment stays with every number, and no check passes on one.

use fusionscope::export::{self, Consent, page};
use fusionscope::view::{Session, ViewState};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::drops::{Dropped, Named, example, example_files, folder_of, named, run_in};

const CUT_OFF: &str = "cut off";

fn cut_files(folder: &str) -> Vec<Named> {
    let dump = example("attention", "dump.txt");
    vec![
        named(&format!("{folder}dump.txt"), &dump[..3000]),
        named(&format!("{folder}before.hlo"), example("attention", "before.hlo")),
    ]
}

/// The folders `whole` and `cut`, a module, and the same with its lines in the middle left out.
fn inputs() -> TempDir {
    let module = example("attention", "after.hlo");
    let modules = vec![
        named("fragment.hlo", module.replacen("\n  ROOT", "\n  ...\n  ROOT", 1)),
        named("m.hlo", module),
    ];
    folder_of(&[example_files("attention", "whole/"), cut_files("cut/"), modules].concat())
}

fn exported(folder: &TempDir, arguments: &str, file: &str) -> String {
    let run = run_in(folder, &format!("export {arguments} -o {file}"));
    assert_eq!(run.status, Some(0), "{run:?}");
    std::fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
fn pictures_and_summaries_have_the_mark() {
    let folder = inputs();
    for (options, file) in [("", "a.svg"), (" --what chart", "a.svg"), ("", "a.md")] {
        let has = |input: &str, mark| exported(&folder, &format!("{input}{options}"), file).contains(mark);
        assert!(
            !has("whole", CUT_OFF) && !has("whole --compare whole", CUT_OFF) && !has("m.hlo", "fragment")
        );
        assert!(has("cut", CUT_OFF) && has("cut --compare whole", CUT_OFF), "{options} {file}");
        assert!(has("whole --compare cut", CUT_OFF), "{options} {file}");
        assert!(has("fragment.hlo", "is a fragment"), "{options} {file}");
    }
}

#[test]
fn every_row_of_a_table_has_the_mark() {
    let folder = inputs();
    for what in ["steps", "updates", "findings"] {
        for (input, is_partial) in [("whole", false), ("cut", true)] {
            let arguments = format!("{input} --what {what}");
            let csv = exported(&folder, &arguments, "a.csv");
            let (header, rows) = csv.split_once('\n').unwrap();
            assert!(header.ends_with(",partial") && !rows.is_empty());
            assert!(rows.lines().all(|row| row.ends_with(&format!(",{is_partial}"))), "{arguments}");
            let json: Value = serde_json::from_str(&exported(&folder, &arguments, "a.json")).unwrap();
            assert_eq!(
                (&json["partial"], json["caveats"].to_string().contains(CUT_OFF)),
                (&json!(is_partial), is_partial)
            );
        }
    }
}

#[test]
fn every_command_has_the_mark_in_what_it_prints() {
    let folder = inputs();
    for command in
        ["summary PATH", "findings PATH", "explain PATH convert_element_type.3.0", "diff whole PATH"]
    {
        for (input, is_partial) in [("whole", false), ("cut", true)] {
            let command = command.replace("PATH", input);
            assert_eq!(run_in(&folder, &command).output.contains(CUT_OFF), is_partial, "{command}");
            let json: Value =
                serde_json::from_str(&run_in(&folder, &format!("{command} --json")).output).unwrap();
            let expected = if command.starts_with("diff") {
                json!({"a": false, "b": is_partial})
            } else {
                json!(is_partial)
            };
            assert_eq!(json["partial"], expected, "{command}");
        }
    }
}

#[test]
fn a_saved_page_keeps_the_mark_of_its_side() {
    let [whole, cut] =
        [example_files("attention", ""), cut_files("")].map(|it| Dropped::new(&it).open(0).unwrap().0);
    for (session, start) in [
        (Session::new(cut.clone()), "dump.txt: it is cut off at line"),
        (Session::comparing(whole.into(), cut.into()), "B, dump.txt: it is cut off at line"),
    ] {
        let saved = page::encode(&session, &ViewState::opening(&session), Consent::default());
        let restored = page::decode(&saved).unwrap().0;
        let [caveat] = restored.caveats().try_into().unwrap();
        assert!(caveat.starts_with(start) && caveat.ends_with("not the end of the pass."), "{caveat}");
        assert_eq!(export::summary(&restored).contains("B can't be judged"), session.second.is_some());
    }
}

#[test]
fn no_check_passes_on_a_fragment_or_a_cut_off_dump() {
    let folder = inputs();
    // The threshold is too high for any growth to fail the check.
    let check = |sides: &str| run_in(&folder, &format!("diff --check --threshold 9999 {sides}"));
    assert_eq!([check("whole whole").status, check("m.hlo m.hlo").status], [Some(0); 2]);
    for sides in ["whole cut", "cut whole", "cut cut", "m.hlo fragment.hlo", "fragment.hlo m.hlo"] {
        let run = check(sides);
        assert!(run.status == Some(2) && run.errors.contains("can't be checked"), "{sides}: {run:?}");
    }
    assert_eq!(check("whole cut/dump.txt").status, Some(2));
}
