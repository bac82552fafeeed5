//! An archive that is cut off is called so, wherever the cut is.

use std::io::{Cursor, Write};

use crate::support::drops::{Dropped, Named, example_files, gzip, named, run, run_on, tar, zip, zstd};
use crate::support::scripted::dump_text;

/// Two modules, a file that is passed over, and one that isn't even looked into.
fn files() -> Vec<Named> {
    vec![
        named("a/dump.txt", dump_text("m { a = f32[] iota()  b = f32[] abs(a) }", &["fuse a b f"])),
        named("a/._dump.txt", "x".repeat(600)),
        named("notes.txt", "some words\n".repeat(60)),
        named("b/m.hlo", "HloModule other\nENTRY e { a = f32[] iota() }\n"),
    ]
}

#[track_caller]
fn assert_every_cut_is_found(name: &str, whole: &[u8], shortest: usize, pack: impl Fn(&[u8]) -> Vec<u8>) {
    let catalog = |bytes| Dropped::new(&[named(name, pack(bytes))]).catalog;
    assert_eq!((catalog(whole).modules.len(), catalog(whole).problems), (2, vec![]), "{name}");
    for length in shortest..whole.len() {
        let catalog = catalog(&whole[..length]);
        let is_said = catalog.problems.iter().any(|problem| problem.contains("is cut off"));
        assert!(is_said && catalog.is_cut_off, "{name} at {length}: {:?}", catalog.problems);
    }
}

#[test]
fn an_archive_is_cut_off_at_every_length() {
    let (plain, as_is) = (tar(&files()), <[u8]>::to_vec);
    assert_every_cut_is_found("a.tar", &plain, 0, as_is);
    assert_every_cut_is_found("a.tar.gz", &gzip(&plain), 0, as_is);
    assert_every_cut_is_found("a.tar.zst", &zstd(&plain), 0, as_is);
    assert_every_cut_is_found("a.zip", &zip(&files()), 0, as_is);
    // Without a name to go by, the signature has to be there.
    assert_every_cut_is_found("download", &plain, 262, as_is);
    assert_every_cut_is_found("download", &zip(&files()), 4, as_is);
}

#[test]
fn a_cut_is_found_at_any_layer() {
    let plain = tar(&files());
    assert_every_cut_is_found("a.tar.gz", &plain, 0, gzip);
    assert_every_cut_is_found("outer.tar", &plain, 0, |cut| tar(&[named("a.tar", cut)]));
    assert_every_cut_is_found("outer.zip", &gzip(&plain), 0, |cut| zip(&[named("a.tgz", cut)]));
    assert_every_cut_is_found("outer.tar", &tar(&[named("a.tgz", gzip(&plain))]), 0, <[u8]>::to_vec);
}

#[test]
fn the_end_of_a_zip_inside_a_zip_does_not_pass_for_the_outer_one() {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::STORE);
    for (name, bytes) in [vec![named("m_fusion.pyz", zip(&files()[..1]))], files()].concat() {
        writer.start_file(name, stored).unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.set_comment("a comment").unwrap();
    assert_every_cut_is_found("a.zip", &writer.finish().unwrap().into_inner(), 0, <[u8]>::to_vec);
}

#[test]
fn a_short_module_opens_under_the_name_of_an_archive() {
    Dropped::new(&[named("a.tar", files().remove(3).1)]).clean(0);
}

#[test]
fn every_command_exits_with_2_for_a_tar_that_is_cut_between_two_entries() {
    let (first, folder) = (example_files("attention", "a/"), tempfile::tempdir().unwrap());
    let whole = tar(&[first.clone(), example_files("loop", "b/")].concat());
    let cut = &whole[..tar(&first).len() - 1024];
    let path = |name| folder.path().join(name).to_str().unwrap().to_owned();
    let (baseline, table) = (path("baseline.tar"), path("steps.csv"));
    std::fs::write(&baseline, tar(&first)).unwrap();
    let module = Dropped::new(&first).clean(0).name().to_owned();
    let commands: [&[&str]; 6] = [
        &["summary"],
        &["findings"],
        &["diff", "--check", &baseline],
        &["diff", "--check", "--module", &module, &baseline],
        &["export", "-o", &table],
        &["export", &baseline, "-o", &table, "--compare"],
    ];
    for command in commands {
        assert_eq!(run(command, &[named("a.tar", tar(&first))]).status, Some(0), "{command:?}");
        let run = run(command, &[named("a.tar", cut)]);
        assert!(run.status == Some(2) && run.errors.contains("a.tar: its packed data is cut off"), "{run:?}");
    }
    std::fs::write(&baseline, cut).unwrap();
    let explained = run_on(&["explain", &baseline], "fusion.7".as_ref());
    assert!(explained.status == Some(2) && explained.output.contains("fusion.7"), "{explained:?}");
}
