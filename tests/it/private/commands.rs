//! The command line's choice about directories holds for every format.

use crate::support::drops::{example, named, run};

#[test]
fn every_format_has_directories_only_when_asked() {
    let dump = example("attention", "dump.txt")
        .replace("the consumer is not fusible", "see /home/QQ/notes.txt")
        .replace("fusion.7", "/home/QQ/f.py");
    let before = example("attention", "before.hlo").replace("models.py", "/home/QQ/models.py");
    let (files, out) = ([named("dump.txt", dump), named("before.hlo", before)], tempfile::tempdir().unwrap());
    let findings: &[&str] = &["--what", "findings"];
    for (name, what) in [
        ("a.svg", &[][..]),
        ("a.md", &[]),
        ("a.csv", &[]),
        ("a.json", &[]),
        ("b.csv", findings),
        ("b.json", findings),
    ] {
        let file = out.path().join(name);
        let has_directory = |choice: &[&str]| {
            let run = run(&[&["export", "-o", file.to_str().unwrap()], what, choice].concat(), &files);
            assert_eq!(run.status, Some(0), "{run:?}");
            std::fs::read_to_string(&file).unwrap().contains("QQ")
        };
        assert_eq!([has_directory(&[]), has_directory(&["--with-directories"])], [false, true], "{name}");
    }
}
