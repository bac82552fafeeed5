//! Files that are cut off, damaged or picked by mistake.

use fusionscope::export::{Consent, page};
use fusionscope::replay::Timeline;
use fusionscope::view::{Session, ViewState};

use super::assert_refused;
use crate::support::drops::{
    Dropped, example, example_files, gzip, matches_xla, named, run, run_on, tar, zip, zstd,
};
use crate::support::scripted::{dump_text, read};

#[test]
fn a_cut_off_dump_shows_its_steps_and_says_what_to_add() {
    let (small, large) = (example("loop", "dump.txt"), example("transformer", "dump.txt"));
    let half = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    for (dump, cut) in [
        (&small, named("plain", half(small.clone().into()))),
        (&small, named("zeros", [half(small.clone().into()), b"\0\0\n\0".to_vec()].concat())),
        (&small, named("in-the-head.gz", half(gzip(small.as_bytes())))),
        (&large, named("later.gz", half(gzip(large.as_bytes())))),
        (&large, named("later.zst", half(zstd(large.as_bytes())))),
    ] {
        let (name, files) = (cut.0.clone(), [cut]);
        let (compilation, messages) = Dropped::new(&files).open(0).unwrap();
        let whole = read(dump).replay().unwrap().log.steps.clone();
        let steps = &compilation.replay().unwrap().log.steps;
        assert!(steps.len() > whole.len() / 4 && whole.starts_with(steps), "{name}");
        assert!(!compilation.has_graph());
        assert!(messages[0].contains("cut off at line") && messages[0].contains("before_priority-fusion"));
        let run = run(&["summary"], &files);
        assert!(run.status == Some(2) && run.errors.contains(&messages[0]), "{run:?}");
        let table = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
        assert_eq!(super::run(&["export", "-o", table.path().to_str().unwrap()], &files).status, Some(0));
        assert_eq!(std::fs::read_to_string(table).unwrap().lines().count(), 1 + steps.len());
    }
}

#[test]
fn a_dump_that_is_cut_after_any_step_replays_as_the_start_of_the_whole() {
    let (dump, before) = (example("layer-norm", "dump.txt"), example("layer-norm", "before.hlo"));
    let whole = Dropped::new(&[named("dump.txt", &*dump)]).clean(0);
    let state = |timeline: &Timeline, time| {
        let nodes = timeline.nodes(timeline.program.entry.unwrap(), time);
        Vec::from_iter(nodes.map(|node| (node, Vec::from_iter(timeline.operands(node, time)))))
    };
    let (shared, fuse_twice) =
        ("m { a = f32[] iota() b = f32[] abs(a) c = f32[] sine(a) }", ["fuse a b f", "fuse a c g"]);
    let forked = dump_text(shared, &fuse_twice);
    for (dump, before, whole) in [(&*dump, &*before, &whole), (&forked, shared, &read(&forked))] {
        for (time, (at, _)) in (0..).zip(dump.match_indices("fusion_steps")).skip(1) {
            let files = [named("dump.txt", &dump[..at]), named("before.hlo", before)];
            let cut = Dropped::new(&files).open(0).unwrap().0;
            assert_eq!(
                state(cut.first().timeline(), time),
                state(whole.first().timeline(), time),
                "after step {time}"
            );
        }
    }
}

#[test]
fn a_dump_that_lacks_steps_says_so_and_passes_no_check() {
    let folder = tempfile::tempdir().unwrap();
    let dump = example("attention", "dump.txt");
    std::fs::write(folder.path().join("dump.txt"), &dump[..3000]).unwrap();
    std::fs::write(folder.path().join("before.hlo"), example("attention", "before.hlo")).unwrap();
    assert!(run_on(&["summary", "--json"], folder.path()).output.contains("cut off among its steps"));
    let checked = run(&["diff", "--check", folder.path().to_str().unwrap()], &[named("dump.txt", dump)]);
    assert!(checked.status == Some(2) && checked.errors.contains("can't be checked"), "{checked:?}");
}

#[test]
fn a_cut_off_dump_replays_on_the_module_before_the_pass() {
    let mut files = example_files("loop", "");
    let whole = Dropped::new(&files).clean(0);
    let length = files[2].1.len();
    files[2].1.truncate(length - 500);
    let (compilation, messages) = Dropped::new(&files).open(0).unwrap();
    assert_eq!(compilation.replay().unwrap().rounds.len(), whole.replay().unwrap().rounds.len());
    assert_eq!(matches_xla(&compilation), Some(true));
    assert!(messages.len() == 1 && messages[0].contains("All its steps are there"), "{messages:?}");
    assert_eq!(run(&["summary"], &files).status, Some(0));

    files[2].1.truncate(length / 2);
    let (compilation, messages) = Dropped::new(&files).open(0).unwrap();
    assert_eq!((compilation.has_graph(), matches_xla(&compilation)), (true, None));
    assert!(messages.len() == 1 && messages[0].contains("XLA may have taken more"), "{messages:?}");

    let (mut compilation, _) = Dropped::new(&files[2..]).open(0).unwrap();
    let id = compilation.id;
    assert!(
        Dropped::new(&[named("before.hlo", example("attention", "before.hlo"))])
            .join_later(&mut compilation)
            .is_err()
    );
    assert!(Dropped::new(&files[..1]).join_later(&mut compilation).is_err());
    assert!(Dropped::new(&files[1..2]).join_later(&mut compilation).is_ok());
    assert_eq!((compilation.has_graph(), compilation.id), (true, id));
}

#[test]
fn a_mistaken_file_is_named_along_with_the_right_one() {
    let target = "gpu_device_info {\n  threads_per_warp: 32\n}\nplatform_name: \"CUDA\"\n";
    for (file, what) in [
        (named("module_0001.jit_f.main_fusion.pyz", zip(&[named("__main__.py", "pass")])), "fusion viewer"),
        (named("a.txt", "Memory Space: default (color=0)\n"), "a memory usage report"),
        (named("a.pbtxt", target), "a description of the GPU"),
        (named("module_0001.jit_f.autotune_results.pbtxt", "version: 3\n"), "one of XLA's other files"),
        (named("photo.png", b"\x89PNG\r\n\x1a\n"), "norm descriptor: `\\x89PNG`"),
    ] {
        assert_refused(&[file], &[what, "priority_fusion_dump.txt"]);
    }
}

#[test]
fn damaged_packing_is_named() {
    let dump = example("loop", "dump.txt").into_bytes();
    let flipped = |mut bytes: Vec<u8>, from_end: usize| {
        *bytes.iter_mut().nth_back(from_end).unwrap() ^= 1;
        bytes
    };
    assert_refused(&[named("a.txt", " \n")], &["a.txt: it is empty"]);
    assert_refused(&[named("a.txt.xz", b"\xfd7zXZ\0\0\x04")], &["xz", "Unpack it first"]);
    assert_refused(&[named("a.gz", &gzip(&dump)[..12])], &["cut off"]);
    assert_refused(&[named("a.gz", flipped(gzip(&dump), 6))], &["checksum"]);
    assert_refused(&[named("a.zst", flipped(zstd(&dump), 0))], &["checksum"]);
    for packed in [
        flipped(gzip(&tar(&[named("dump.txt", &*dump)])), 6),
        flipped(zstd(&tar(&[named("dump.txt", &*dump)])), 0),
    ] {
        assert_refused(&[named("a.tar", packed)], &["checksum"]);
    }
    assert_refused(
        &[named("a.zst", [0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3, 1, 0, 0])],
        &["window is past the limit"],
    );
    let archive = zip(&[named("dump.txt", dump)]);
    let mut encrypted = archive.clone();
    encrypted[memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap() + 8] |= 1;
    assert_refused(&[named("a.zip", encrypted)], &["a.zip: it is an encrypted zip archive"]);
    assert_refused(&[named("a.zip", &archive[..archive.len() / 2])], &["a.zip: its packed data is cut off"]);
    assert_refused(&[named("a.zip", zip(&[named("b.zip", archive)]))], &["a.zip/b.zip", "Unpack it first"]);
    let module = gzip(example("loop", "after.hlo").as_bytes());
    assert_refused(&[named("after.hlo.gz", &module[..module.len() / 2])], &["cut off"]);
}

#[test]
fn a_cut_off_archive_still_gives_its_first_files() {
    let archive =
        gzip(&tar(&[example_files("attention", "a/"), example_files("transformer", "b/")].concat()));
    let dropped = Dropped::new(&[named("a.tar.gz", &archive[..archive.len() / 4])]);
    assert!(dropped.catalog.problems[0].starts_with("a.tar.gz: "), "{:?}", dropped.catalog.problems);
    assert_eq!(matches_xla(&dropped.open(0).unwrap().0), Some(true));
}

#[test]
fn faults_in_a_graph_are_diagnosed() {
    for (body, words) in [
        ("a = f32[] negate(b)\n b = f32[] negate(a)", "in a cycle"),
        ("ROOT a = f32[] iota()\n ROOT b = f32[] iota()", "a second instruction is marked `ROOT`"),
        ("a = f32[] negate(gone)", "`gone` is not defined"),
        ("a = f32[] constant(1)\n a = f32[] constant(2)", "two instructions are named `a`"),
    ] {
        assert_refused(
            &[named("a.hlo", format!("HloModule m\nENTRY e {{\n {body}\n}}\n"))],
            &["a.hlo: line", words],
        );
    }
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let mut files = example_files("loop", "good/");
    files.push(named(
        "bad/dump.txt",
        example("transformer", "dump.txt").replacen("us_fused: ", "us_fused: }", 1),
    ));
    files.push(named("module_0002.jit_g.priority_fusion_dump.txt", ""));
    let run = run(&["summary", "--json"], &files);
    assert_eq!((run.status, run.output.lines().count()), (Some(2), 1), "{run:?}");
    assert!(
        run.errors.contains("bad/dump.txt: line") && run.errors.contains("dump.txt: it is empty"),
        "{run:?}"
    );

    files[1].1.truncate(5000);
    let (compilation, messages) = Dropped::new(&files[..3]).open(0).unwrap();
    assert!(messages.len() == 1 && messages[0].starts_with("good/before.hlo: "), "{messages:?}");
    assert_eq!(matches_xla(&compilation), Some(true));
}

#[test]
fn a_damaged_dump_does_not_stop_its_folder_from_opening() {
    // The damaged one has the most steps, so it is the first choice.
    let damaged = example("transformer", "dump.txt").replace(" tanh(", " tanh(%missing, ");
    let files = [example_files("loop", "good/"), vec![named("bad/dump.txt", damaged)]].concat();
    assert_eq!(Dropped::new(&files).labels(), ["jit_train_step", "jit_recurrent"]);
    let findings = run(&["findings", "--json"], &files);
    assert!(findings.output.starts_with(r#"{"module":"jit_recurrent""#), "{findings:?}");
    assert!(
        findings.errors.contains("bad/dump.txt: ") && findings.errors.contains("`missing`"),
        "{findings:?}"
    );
    assert_eq!(findings.status, Some(2));
    let named = run(&["findings", "--module", "jit_train_step"], &files);
    assert_eq!((named.status, named.output.as_str()), (Some(2), ""));
}

#[test]
fn many_unrelated_files_give_one_message() {
    let files =
        Vec::from_iter((1..=9).map(|number| named(&format!("notes{number}.txt"), format!("day {number}"))));
    let problems = Dropped::new(&files).catalog.problems;
    let about_files = Vec::from_iter(problems.iter().filter(|problem| problem.contains("notes")));
    assert!(problems.len() <= 2 && about_files.len() == 1, "{problems:?}");
    assert!(about_files[0].starts_with("9 files (notes1.txt, notes2.txt, notes3.txt, …): "), "{problems:?}");
    assert_eq!(run(&["summary"], &files).errors.matches("notes1.txt").count(), 1);
}

#[test]
fn a_saved_page_is_called_that() {
    let session = Session::new(read(&example("attention", "dump.txt")));
    let saved = page::encode(&session, &ViewState::opening(&session), Consent::default());
    let text = page::Viewer::default().page(Some(&saved));
    for name in ["attention.html", "renamed"] {
        assert_refused(&[named(name, &*text)], &["saved", "page", "browser"]);
    }
}
