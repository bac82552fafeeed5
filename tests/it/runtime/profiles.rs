//! A real profile of a CPU, with the dump of its process. `layers` was compiled for three shapes, of which the first
//! ran twice while it was recorded and the second three times. `unused` did not run.

use std::collections::BTreeMap;

use fusionscope::compilation::{Catalog, Compilation};
use fusionscope::export::{Consent, page, shareable};
use fusionscope::input::File;
use fusionscope::view::{Session, ViewState};
use serde_json::Value;

use super::{WHOLE, memory, pick, sample, times, without};
use crate::page::driver::Driver;
use crate::support::drops::{Counted, Dropped, Named, named, open_all, run, tar, zstd};

const RECORDED: &str = "profiled-cpu-jax0.12.1";
const PROFILE: &str = ".xplane.pb";

/// The events and nanoseconds of a compilation's ops as JAX's own reader sums them, without the loop around them.
fn expected(files: &[Named], id: u64) -> BTreeMap<String, (u64, u64)> {
    let sums: Value = serde_json::from_slice(&pick(files, &["sums.json"])[0].1).unwrap();
    let mut ops: BTreeMap<String, _> =
        serde_json::from_value(sums[id.to_string()].clone()).unwrap_or_default();
    ops.remove("while.5");
    ops
}

fn found(compilation: &Compilation) -> BTreeMap<String, (u64, u64)> {
    times(compilation)
        .into_iter()
        .map(|(name, it)| (name.to_owned(), (it.events, it.picoseconds / 1000)))
        .collect()
}

fn of_module(files: &[Named], id: u64) -> Vec<Named> {
    files.iter().filter(|file| file.0.contains(&format!("module_{id:04}."))).cloned().collect()
}

#[test]
fn each_compilation_of_one_function_gets_its_own_times() {
    let files = sample(RECORDED);
    for files_dropped in [files.clone(), vec![named("all.tar.zst", zstd(&tar(&files)))]] {
        let dropped = Dropped::new(&files_dropped);
        assert_eq!(dropped.labels().len(), 4);
        for (module, (opened, messages)) in dropped.each().into_iter().enumerate() {
            let compilation = dropped.clean(module);
            assert!(messages.is_empty() && opened == compilation);
            let id = fusionscope::input::names::id(compilation.file()).unwrap();
            assert_eq!(found(&compilation), expected(&files, id));
            let runs =
                compilation.measurement.as_ref().map(|it| (it.executions, it.is_cpu, it.unmatched.events));
            assert_eq!(runs, [(0, 2.0), (2, 3.0)].iter().find(|it| it.0 == id).map(|it| (it.1, true, 0)));
        }
    }
}

#[test]
fn without_its_id_a_module_is_known_by_its_content() {
    let files = sample(RECORDED);
    let profile = pick(&files, &[PROFILE]);
    for id in [0, 2, 4] {
        let last = &pick(&of_module(&files, id), &["after_optimizations.txt"])[0].1;
        // The second name has the id of one that ran, as another process could give it.
        for name in ["final.hlo", "module_0002.jit_layers.cpu_after_optimizations.txt"] {
            let mut dropped = Dropped::new(&[named(name, last.clone())]);
            let mut compilation = dropped.clean(0);
            let together = Dropped::new(&[named(name, last.clone()), profile[0].clone()]).open(0).unwrap();
            let messages = dropped.add(&profile, &mut compilation);
            assert!(together == (compilation.clone(), messages.clone()));
            assert_eq!(found(&compilation), expected(&files, id));
            assert_eq!(messages.concat().contains("it is from another compilation"), id == 4, "{messages:?}");
            assert_eq!(compilation.allocated.is_some(), id != 4);
        }
    }
}

#[test]
fn a_profile_supplies_the_final_module_that_a_pass_lacks() {
    let files = sample(RECORDED);
    let whole = Dropped::new(&of_module(&files, 2)).clean(0);
    let mut dropped = Dropped::new(&without(&of_module(&files, 2), &["after_optimizations"]));
    let mut compilation = dropped.clean(0);
    assert_eq!(dropped.add(&pick(&files, &[PROFILE]), &mut compilation), [""; 0]);
    assert_eq!(found(&compilation), expected(&files, 2));
    assert_eq!(memory(&compilation), memory(&whole).map(|(bytes, peak, _)| (bytes, peak, true)));

    let messages = dropped.add(&pick(&files, &[PROFILE]), &mut compilation);
    assert!(messages.concat().contains("in its place already"), "{messages:?}");
}

#[test]
fn a_profile_opens_alone_with_most_time_first() {
    let files = sample(RECORDED);
    let dropped = Dropped::new(&without(&files, &["dump/", "sums"]));
    assert_eq!(dropped.labels()[..2], ["jit_layers (id 2)", "jit_layers (id 0)"]);
    assert_eq!(dropped.labels().len(), 4);
    for (module, id) in [(0, 2), (1, 0), (2, 4)] {
        let (compilation, text) = (dropped.clean(module), Dropped::new(&of_module(&files, id)).clean(0));
        let ops = expected(&files, id);
        assert_eq!(
            dropped.catalog.modules[module].picoseconds,
            Some(ops.values().map(|op| op.1 * 1000).sum())
        );
        assert_eq!(found(&compilation), ops);
        assert_eq!(memory(&compilation), memory(&text).map(|(bytes, peak, _)| (bytes, peak, true)));
        assert!(dropped.each()[module] == (compilation, vec![]));
    }
    let run = run(&["summary", "--json"], &pick(&files, &[PROFILE]));
    assert_eq!((run.status, run.output.lines().count(), run.errors.as_str()), (Some(0), 4, ""));
}

#[test]
fn a_profile_of_other_functions_is_refused_once() {
    let profile = pick(&sample(RECORDED), &[PROFILE]);
    let (compilation, messages) = Dropped::new(&[sample(WHOLE), profile.clone()].concat()).open(0).unwrap();
    assert!(compilation.measurement.is_none() && messages.concat().contains("no times of `jit_recurrent`"));
    let two = Dropped::new(&[sample(WHOLE), sample("branches-jax0.12.1"), profile].concat()).each();
    let messages = Vec::from_iter(two.into_iter().flat_map(|it| it.1));
    assert!(messages.len() == 1 && messages[0].contains("no times of any of these modules"), "{messages:?}");
}

#[test]
fn a_json_trace_names_the_file_to_use_unless_that_is_beside_it() {
    let files = sample(RECORDED);
    for files in [pick(&files, &[".trace.json.gz"]), without(&files, &[PROFILE])] {
        let problems = Dropped::new(&files).catalog.problems;
        assert!(problems.len() == 1 && problems[0].contains("Use the `.xplane.pb` file"), "{problems:?}");
    }
}

#[test]
fn a_profile_that_is_cut_off_or_empty_is_reported_and_the_rest_opens() {
    let files = sample(RECORDED);
    let (name, bytes) = &pick(&files, &[PROFILE])[0];
    for (length, cause) in [(0, "it is empty"), (bytes.len() / 2, "it is cut off at byte")] {
        let damaged = [named(name, &bytes[..length])];
        assert!(Dropped::new(&damaged).catalog.problems.concat().contains(cause));
        let (compilation, messages) =
            Dropped::new(&[&of_module(&files, 0)[..], &damaged].concat()).open(0).unwrap();
        assert!(compilation.allocated.is_some() && messages.len() == 1 && messages[0].contains(cause));
    }
}

#[test]
fn one_host_of_the_latest_recording_is_read_and_only_once() {
    let files = sample(RECORDED);
    // Fields that mean nothing make it far larger than its head.
    let bytes = [pick(&files, &[PROFILE])[0].1.clone(), crate::reading::wire::nested(9, &[vec![0; 1 << 20]])]
        .concat();
    let paths = ["2026_01_01_00_00_00/a", "2026_02_01_00_00_00/a", "2026_02_01_00_00_00/b"];
    let hosts = paths.map(|path| named(&format!("{path}{PROFILE}"), bytes.clone()));
    for (others, hosts, expected) in
        [(without(&files, &["profile/"]), &hosts[..], &[1, 1, 0][..]), (vec![], &hosts[1..], &[1, 0])]
    {
        let counted = Vec::from_iter(hosts.iter().chain(&others).map(|file| Counted(file.clone(), 0.into())));
        let files = Vec::from_iter(counted.iter().map(|file| file as &dyn File));
        let catalog = Catalog::scan(&files, &|_| {});
        let opened = open_all(&catalog, &files);
        let used =
            Vec::from_iter(opened.iter().filter_map(|it| Some(it.0.measurement.as_ref()?.file.as_str())));
        assert_eq!(used, ["2026_02_01_00_00_00/a.xplane.pb"; 2]);
        assert_eq!(
            Vec::from_iter(counted[..hosts.len()].iter().map(|file| file.1.get() / bytes.len())),
            expected
        );
    }
}

#[test]
fn all_companions_come_in_one_pass_through_an_archive() {
    let files = sample(RECORDED);
    let files = [of_module(&files, 0), pick(&files, &[PROFILE])].concat();
    let archive = Counted(named("a.tar.zst", zstd(&tar(&files))), 0.into());
    let catalog = Catalog::scan(&[&archive], &|_| {});
    let (_, opened) = catalog.open(&[&archive], None, &|_| {}, &mut Vec::new()).unwrap();
    archive.1.set(0);
    let joined = opened.updated(catalog.join(&[&archive], 0, &opened, &|_| {}, &mut Vec::new()));
    assert!(joined.allocated.is_some() && joined.measurement.is_some());
    assert!(archive.1.get() <= archive.0.1.len());
}

#[test]
fn on_the_page_a_profile_joins_or_is_offered_and_waits_for_other_modules() {
    let files = sample(RECORDED);
    let mut page = Driver::with(&without(&files, &["profile/", "module_0000", "module_0002"]));
    page.drop_files(&without(&files, &["dump/", "sums"]));
    assert!(page.open().measurement.is_none() && page.problems().contains("another compilation"));
    assert!(page.state.offer.is_some());

    let mut page = Driver::with(&of_module(&files, 0));
    page.drop_files(&without(&files, &["dump/", "sums"]));
    assert_eq!((found(page.open()), page.problems()), (expected(&files, 0), String::new()));

    let mut dropped = Dropped::new(&without(&files, &["profile/"]));
    let mut first = dropped.clean(0);
    dropped.add(&pick(&files, &[PROFILE]), &mut first);
    assert_eq!((0..4).filter(|&module| dropped.clean(module).measurement.is_some()).count(), 2);
}

#[test]
fn a_saved_page_has_the_times_and_the_memory_but_no_folders() {
    let in_folder = |(name, bytes): Named| (format!("my secret/{name}"), bytes);
    let recorded = sample(RECORDED);
    for files in [[of_module(&recorded, 0), pick(&recorded, &[PROFILE])].concat(), sample(WHOLE)] {
        let session = Session::new(Dropped::new(&Vec::from_iter(files.into_iter().map(in_folder))).clean(0));
        let saved = page::encode(&session, &ViewState::opening(&session), Consent::default());
        let (saved, shared) = (page::decode(&saved).unwrap().0, shareable(&session, Consent::default()));
        for it in [&saved.first, &shared.first] {
            assert!(!bstr::ByteSlice::contains_str(&postcard::to_allocvec(it).unwrap()[..], "secret"));
            assert_eq!((memory(it), times(it)), (memory(&session.first), times(&session.first)));
            assert_eq!(super::launches(it), super::launches(&session.first));
        }
    }
}
