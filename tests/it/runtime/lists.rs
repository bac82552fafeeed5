//! XLA's lists of buffers and thunks, however they arrive.

use fusionscope::compilation::Compilation;
use fusionscope::limits;

use super::{WHOLE, launches, memory, pick, sample, without};
use crate::support::drops::{Dropped, Named, folder_of, gzip, named, run, run_in, tar, zip, zstd};

pub const DUMP: &str = "priority_fusion_dump.txt";
pub const FINAL: &str = "after_optimizations.txt";
const ASSIGNMENT: &str = "buffer-assignment.txt";
const VALUES: &str = "buffer-assignment-values.txt";
const RANGES: &str = "live-range.txt";
const THUNKS: &str = "thunk_sequence.txt";
const NAMES: &str = "thunk_metadata.txt";

/// XLA's total for the whole folder, and the peak that an independent tool finds in its lists.
pub const BYTES: u64 = 9_005_688;
pub const PEAK: u64 = 8_938_540;

#[track_caller]
fn assert_complete(compilation: &Compilation) {
    assert_eq!((memory(compilation), launches(compilation).len()), (Some((BYTES, PEAK, false)), 13));
}

fn edited(file: &Named, edit: impl Fn(&str) -> String) -> Named {
    let text = edit(str::from_utf8(&file.1).unwrap());
    assert_ne!(text.as_bytes(), file.1);
    named(&file.0, text)
}

/// The files without XLA's start of their names.
fn renamed(files: &[Named], prefix: &str) -> Vec<Named> {
    let short = |(name, bytes): &Named| {
        let name = name.splitn(3, '.').last().unwrap().replace("sm_9.0a_gpu_after_optimizations", "final");
        named(&format!("{prefix}{}.gz", name.replace("final-", "")), gzip(bytes))
    };
    files.iter().map(short).collect()
}

#[test]
fn lists_join_in_a_folder_an_archive_and_under_any_name() {
    let files = sample(WHOLE);
    let needed = pick(&files, &[DUMP, FINAL, ASSIGNMENT, RANGES, THUNKS]);
    let numbered = (0..).zip(&needed).map(|(number, file)| named(&format!("{number}"), file.1.clone()));
    for files in [
        files.clone(),
        vec![named("a.zip", zip(&files))],
        vec![named("a.tar.zst", zstd(&tar(&files)))],
        renamed(&needed, ""),
        numbered.collect(),
        [&needed[..2], &renamed(&needed[2..], "")].concat(),
        [&renamed(&needed[..2], ""), &needed[2..]].concat(),
        renamed(&needed[1..], ""),
    ] {
        let dropped = Dropped::new(&files);
        let compilation = dropped.clean(0);
        assert_complete(&compilation);
        assert!(dropped.each() == [(compilation, vec![])]);
    }
}

#[test]
fn a_buffer_leads_to_its_instruction() {
    let compilation = Dropped::new(&sample(WHOLE)).clean(0);
    let (allocated, program) = (compilation.allocated.as_ref().unwrap(), compilation.last().program());
    for buffer in &allocated.memory.buffers {
        let node = allocated.nodes[buffer.instruction.index()].unwrap();
        assert_eq!(program.name_of(node), &allocated.memory.strings[buffer.instruction]);
    }
    assert_eq!(allocated.live_on_device.iter().max(), Some(&PEAK));
    assert_eq!(allocated.memory.stated_bytes, Some(BYTES));
}

#[test]
fn lists_join_later_in_any_order() {
    let files = sample(WHOLE);
    let later = pick(&files, &[FINAL, ASSIGNMENT, RANGES, THUNKS]);
    for order in 0..24 {
        let mut dropped = Dropped::new(&pick(&files, &[DUMP]));
        let (mut compilation, mut left) = (dropped.clean(0), later.clone());
        for index in [order % 4, order / 4 % 3, order / 12, 0] {
            let messages = dropped.add(&[left.remove(index)], &mut compilation);
            assert!(
                messages.iter().all(|it| it.contains("not joined yet, because it needs")),
                "{messages:?}"
            );
        }
        assert_complete(&compilation);
        assert_complete(&dropped.open(0).unwrap().0);
    }

    let mut dropped = Dropped::new(&pick(&files, &[DUMP, ASSIGNMENT, RANGES, THUNKS]));
    let (mut compilation, messages) = dropped.open(0).unwrap();
    assert!(messages.len() == 1 && messages[0].contains("needs the final module"), "{messages:?}");
    assert_eq!(dropped.add(&later[..1], &mut compilation), [""; 0]);
    assert_complete(&compilation);
}

#[test]
fn what_is_inferred_gives_way_to_a_file_that_states_it() {
    let files = renamed(&sample("loops-jax0.10.2"), "");
    let whole = Dropped::new(&files).clean(0);
    let is_inferred = |it: &Compilation| it.launches.as_ref().unwrap().is_inferred();
    let mut dropped = Dropped::new(&without(&files, &["live-range", "metadata"]));
    let mut compilation = dropped.clean(0);
    assert!(is_inferred(&compilation) && !is_inferred(&whole));
    assert_eq!(memory(&compilation), memory(&whole).map(|(bytes, peak, _)| (bytes, peak, true)));
    for ending in ["live-range.txt.gz", "thunk_metadata.pb.gz"] {
        assert_eq!(dropped.add(&pick(&files, &[ending]), &mut compilation), [""; 0]);
    }
    assert!(!is_inferred(&compilation));
    assert_eq!((memory(&compilation), launches(&compilation)), (memory(&whole), launches(&whole)));
}

#[test]
fn lists_of_another_compilation_are_refused() {
    let (files, other) = (sample(WHOLE), sample("loops-jax0.10.2"));
    let own = pick(&files, &[DUMP, FINAL, ASSIGNMENT, THUNKS]);
    let resized = edited(&own[2], |text| text.replace("(size=4,", "(size=8,"));
    let renumbered = named(&own[3].0.replace("0001", "0002"), own[3].1.clone());
    for (foreign, refused) in [
        (pick(&other, &[ASSIGNMENT, THUNKS]), "2 files"),
        (pick(&sample("sharded-jax0.12.1"), &[ASSIGNMENT]), ASSIGNMENT),
        // Other shapes leave the thunks' names as they are.
        (vec![resized, own[3].clone()], "2 files"),
        (vec![renumbered], THUNKS),
    ] {
        let mut dropped = Dropped::new(&own[..2]);
        let mut compilation = dropped.clean(0);
        let messages = dropped.add(&foreign, &mut compilation).concat();
        assert!(messages.contains(refused) && messages.contains("from another compilation"), "{messages}");
        assert!(compilation.allocated.is_none() && compilation.launches.is_none());
        assert_eq!(dropped.add(&pick(&files, &[ASSIGNMENT, RANGES, THUNKS]), &mut compilation), [""; 0]);
        assert_complete(&compilation);
    }
    for ending in [RANGES, VALUES] {
        let (compilation, messages) =
            Dropped::new(&[own.clone(), pick(&other, &[ending])].concat()).open(0).unwrap();
        assert!(messages.len() == 1 && messages[0].contains("from another compilation"), "{messages:?}");
        assert!(memory(&compilation).is_none_or(|(.., is_inferred)| is_inferred));
    }
}

#[test]
fn a_joined_list_is_never_replaced() {
    let files = sample(WHOLE);
    let mut dropped = Dropped::new(&files);
    let mut compilation = dropped.clean(0);
    let joined = compilation.clone();
    for ending in [ASSIGNMENT, VALUES, RANGES, THUNKS, NAMES] {
        let messages = dropped.add(&renamed(&pick(&files, &[ending]), ""), &mut compilation);
        assert!(
            messages.len() == 1 && messages[0].contains("in its place already"),
            "{ending}: {messages:?}"
        );
        assert!(compilation == joined);
    }
}

#[test]
fn renamed_modules_in_one_folder_each_find_their_own_lists() {
    let sets = [(WHOLE, "a."), ("loops-jax0.10.2", "b."), ("branches-jax0.12.1", "c.")];
    let sets = sets.map(|(name, prefix)| renamed(&without(&sample(name), &["fusion", ".pb"]), prefix));
    let dropped = Dropped::new(&sets.concat());
    for set in &sets {
        let alone = Dropped::new(set).clean(0);
        let module = (0..3).find(|&module| dropped.catalog.file_of(module) == alone.file()).unwrap();
        assert!(alone.allocated.is_some() && dropped.clean(module) == alone);
    }
}

#[test]
fn a_list_that_is_cut_off_or_empty_is_reported() {
    let files = pick(&sample(WHOLE), &[FINAL, ASSIGNMENT, RANGES, THUNKS, VALUES, DUMP]);
    let check = |files: &[Named], index: usize, length: usize| {
        let mut files = files.to_vec();
        files[index].1.truncate(length);
        let (compilation, messages) = Dropped::new(&files).open(0).unwrap();
        let cause = if length == 0 { "it is empty" } else { "cut off" };
        assert!(messages.len() == 1, "{} at {length}: {messages:?}", files[index].0);
        assert!(messages[0].starts_with(&files[index].0) && messages[0].contains(cause), "{messages:?}");
        let found = (compilation.allocated.is_some(), compilation.launches.is_some());
        assert_eq!(found, (index != 1, index != 3));
    };
    for index in 1..4 {
        let bytes = &files[index].1;
        let line_end = bytes[..bytes.len() / 2].iter().rposition(|&byte| byte == b'\n').unwrap() + 1;
        for length in [0, line_end, line_end + 9] {
            check(&files, index, length);
            check(&without(&files, &[VALUES]), index, length);
        }
    }
    // Only the total shows that an allocation is missing which no kernel writes.
    let longer = edited(&files[4], |text| text.replacen(&BYTES.to_string(), &(BYTES + 4).to_string(), 1));
    check(&[&files[..4], &[longer], &files[5..]].concat(), 1, usize::MAX);
}

#[test]
fn lists_that_went_through_an_editor_or_a_terminal_give_the_same() {
    let files = pick(&sample(WHOLE), &[DUMP, FINAL, ASSIGNMENT, RANGES, THUNKS]);
    let expected = Dropped::new(&files).clean(0);
    let edits: [fn(&str) -> String; 4] = [
        |text| text.trim_end().to_owned(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("\n ", "\n\u{a0}"),
        |text| text.replace("loop_add_fusion", "\x1b[31mloop_add_fusion\x1b[0m"),
    ];
    for edit in edits {
        let lists = Vec::from_iter(files[2..].iter().map(|file| edited(file, edit)));
        assert!(Dropped::new(&[&files[..2], &lists].concat()).clean(0) == expected);
    }
}

#[test]
fn a_sequence_and_names_that_do_not_go_together_are_reported() {
    let files = renamed(&pick(&sample("loops-jax0.10.2"), &[FINAL, THUNKS, NAMES]), "");
    let sequence = pick(&sample("loops-jax0.10.2"), &[THUNKS]).remove(0);
    let short = edited(&sequence, |text| text.split_inclusive('\n').take(12).collect());
    let (compilation, messages) =
        Dropped::new(&[files[0].clone(), named("thunks", short.1), files[2].clone()]).open(0).unwrap();
    assert!(
        compilation.launches.is_none()
            && messages.concat().starts_with("thunks: it is not joined, because it lacks")
    );

    let names =
        edited(&pick(&sample("loops-jax0.10.2"), &[NAMES])[0], |text| text.replace("loop_", "input_"));
    let (compilation, messages) =
        Dropped::new(&[&files[..2], &[named("names", names.1)]].concat()).open(0).unwrap();
    assert!(
        compilation.launches.unwrap().is_inferred()
            && messages.concat().starts_with("names: it is not joined")
    );
}

#[test]
fn a_list_with_too_many_items_is_refused() {
    let list = ["BufferAssignment:\n", &"allocation 0: size 1:\n".repeat(limits::LIST_ITEMS + 1)].concat();
    let run = run(&["summary"], &[pick(&sample(WHOLE), &[DUMP, FINAL]), vec![named("long", list)]].concat());
    assert!(run.status == Some(2) && run.errors.contains("past the limit of 2,000,000 items"), "{run:?}");
}

#[test]
fn lists_that_are_named_one_by_one_are_read_with_their_module() {
    let files = renamed(&pick(&sample(WHOLE), &[FINAL, ASSIGNMENT, RANGES, THUNKS]), "");
    let paths = Vec::from_iter(files.iter().map(|file| file.0.as_str())).join(" ");
    let run = run_in(&folder_of(&files), &format!("summary --json {paths}"));
    assert_eq!((run.status, run.output.lines().count(), run.errors.as_str()), (Some(0), 1, ""));
}

#[test]
fn a_list_alone_names_what_to_add() {
    let lists = pick(&sample(WHOLE), &[ASSIGNMENT, VALUES, RANGES, THUNKS, NAMES]);
    for files in lists.chunks(1).chain([&lists[..]]) {
        let problems = Dropped::new(files).catalog.problems;
        assert!(problems.len() == 1 && problems[0].contains("Add that module (`…_after_opt"), "{problems:?}");
    }
    let report = named("report.txt", "Total bytes used: 4 (4B)\n\nAllocations sorted by size:\n");
    assert!(Dropped::new(&[report]).catalog.problems[0].contains("it is a memory usage report"));
}

#[test]
fn what_only_repeats_another_file_is_not_read() {
    let mut files = sample(WHOLE);
    for (name, bytes) in &mut files {
        if name.ends_with(".hlo.pb") || name.ends_with(VALUES) || name.contains("after_thunk_passes") {
            bytes.truncate(bytes.len() / 2 + 1);
        }
    }
    assert_complete(&Dropped::new(&files).clean(0));
}
