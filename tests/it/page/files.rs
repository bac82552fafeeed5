//! Open files stay open.

use fusionscope::export::page::Viewer;
use fusionscope::lineage::Side;
use fusionscope::view::{Event, Move};

use super::driver::Driver;
use crate::support::drops::{self, Named, example, example_files, named};
use crate::support::shared;

/// The files of examples under the names that XLA gives them, as one folder of several modules.
pub fn xla_folder(folder: &str, examples: &[(&str, &str)], files: &[&str]) -> Vec<Named> {
    let mut all = Vec::new();
    for (number, (id, module)) in examples.iter().enumerate() {
        for &file in files {
            let ending = match file {
                "dump.txt" => "priority_fusion_dump.txt",
                _ => "0003.fusion.after_cse.before_priority-fusion.txt",
            };
            all.push(named(&format!("{folder}module_000{number}.{module}.{ending}"), example(id, file)));
        }
    }
    all
}

pub const TWO: [(&str, &str); 2] = [("attention", "jit_causal_attention"), ("loop", "jit_recurrent")];

fn switch(page: &Driver, name: &str) -> Event {
    Event::OpenModule { side: Side::A, files_of: Side::A, module: page.module(name) }
}

#[track_caller]
fn assert_kept_and_offered(page: &mut Driver, other: Named, cause: &str) {
    page.finish(Move::Seek(20));
    let (session, view) = (page.session().clone(), page.state.view.clone());
    page.drop_files(std::slice::from_ref(&other));
    assert!(page.problems().contains(cause), "{}", page.problems());
    assert!((page.session(), &page.state.view) == (&session, &view));
    page.finish(Event::Open(Side::A, page.state.offer.clone().expect("the other file is offered")));
    assert_eq!(page.open().file(), other.0);
}

#[test]
fn a_module_of_another_compilation_does_not_replace_a_dump() {
    let other = named("before.hlo", example("attention", "before.hlo").replace("[8,", "[6,"));
    assert_ne!(other.1, example("attention", "before.hlo").as_bytes());
    assert_kept_and_offered(
        &mut Driver::with(&example_files("attention", "")[2..]),
        other,
        "another compilation",
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_module_of_a_variant_does_not_replace_a_dump() {
    let file = |case: &str, stem| {
        drops::folder(&shared().join("corpus").join(case)).into_iter().find(|it| it.0.contains(stem)).unwrap()
    };
    let mut page = Driver::with(&[file("transformer-2", "dump")]);
    assert_kept_and_offered(&mut page, file("transformer-2-silu", "before"), "another compilation");
}

#[test]
fn a_dump_that_is_cut_off_does_not_replace_a_whole_one() {
    let cut = named("cut.txt", &example("loop", "dump.txt")[..100]);
    assert_kept_and_offered(&mut Driver::with(&example_files("attention", "")), cut, "cut off");
}

#[test]
fn a_companion_never_replaces_one_that_is_joined() {
    let other =
        named("other.before.hlo", example("attention", "before.hlo").replace("models.py", "other.py"));
    assert_kept_and_offered(
        &mut Driver::with(&example_files("attention", "")),
        other,
        "before.hlo is joined in its place",
    );
}

#[test]
fn later_files_serve_every_module() {
    let mut page = Driver::with(&xla_folder("", &TWO, &["dump.txt"]));
    page.drop_files(&xla_folder("", &TWO, &["before.hlo"]));
    page.drop_files(&[named("models.py", "code()\n".repeat(999))]);
    for name in ["jit_causal_attention", "jit_recurrent", "jit_causal_attention"] {
        page.finish(switch(&page, name));
        assert_eq!((page.open().name(), page.problems().as_str()), (name, ""));
        assert!(page.open().before_file.as_ref().is_some_and(|file| file.contains(name)));
        assert!(!page.open().source_lines.is_empty());
    }
}

#[test]
fn a_companion_of_another_module_is_kept_for_it() {
    let mut page = Driver::with(&xla_folder("", &TWO, &["dump.txt"]));
    page.finish(switch(&page, "jit_causal_attention"));
    page.drop_files(&xla_folder("", &TWO, &["before.hlo"])[1..]);
    assert!(
        page.open().name() == "jit_causal_attention"
            && page.problems().contains("kept for the other modules")
    );
    page.finish(switch(&page, "jit_recurrent"));
    assert!(page.open().before_file.is_some());
}

fn with_damaged_dump() -> Vec<Named> {
    let mut files = xla_folder("", &TWO, &["dump.txt"]);
    files[1].1 = example("loop", "dump.txt").replace("ENTRY", "ENTRY = (").into();
    files
}

#[test]
fn a_damaged_dump_does_not_stop_its_folder() {
    let page = Driver::with(&with_damaged_dump());
    assert_eq!((page.module("jit_recurrent"), page.open().name()), (0, "jit_causal_attention"));
    assert!(page.problems().contains("jit_recurrent.priority_fusion_dump.txt: "));
}

#[test]
fn after_a_failed_or_cancelled_switch_the_menu_names_what_is_shown() {
    let mut page = Driver::with(&with_damaged_dump());
    page.finish(switch(&page, "jit_recurrent"));
    assert!(!page.problems().is_empty() && page.state.job.is_none());
    assert_eq!(page.state.files.a.as_ref().unwrap().module, page.module("jit_causal_attention"));

    let mut page = Driver::with(&xla_folder("", &TWO, &["dump.txt"]));
    page.send(switch(&page, "jit_causal_attention"));
    page.finish(Event::Cancel);
    assert_eq!(
        (page.open().name(), page.state.files.a.as_ref().unwrap().module),
        ("jit_recurrent", page.module("jit_recurrent"))
    );
}

#[test]
fn the_errors_of_a_drop_stay_when_one_of_its_files_joins() {
    let files = example_files("attention", "");
    let mut page = Driver::with(&files[2..]);
    let before = files.iter().find(|file| file.0 == "before.hlo").unwrap().clone();
    page.drop_files(&[before, named("rest.tar.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01".as_slice())]);
    assert!(
        page.open().before_file.is_some() && page.problems().starts_with("rest.tar.gz: "),
        "{}",
        page.problems()
    );
}

#[test]
fn a_later_drop_wins_over_a_slow_one() {
    let mut page = Driver::at("");
    let slow = page.source(&example_files("loop", ""));
    page.send(Event::Drop(slow));
    assert!(page.state.job.is_some(), "there is a job to show and to cancel");
    page.drop_files(&example_files("attention", ""));
    assert_eq!(page.open().name(), "jit_causal_attention");
}

#[test]
fn a_drop_waits_for_the_companions_of_what_has_just_opened() {
    let mut page = Driver::at("");
    let source = page.source(&example_files("attention", ""));
    page.send(Event::Drop(source));
    while page.state.session.is_none() {
        assert!(page.hear());
    }
    page.drop_files(&[named("models.py", "code()\n".repeat(999))]);
    assert!(page.open().check.is_some() && !page.open().source_lines.is_empty());
}

#[test]
fn files_that_are_not_ours_get_one_message_and_close_nothing() {
    let mut page = Driver::with(&example_files("attention", ""));
    page.drop_files(&Vec::from_iter(
        (0..9).map(|number| named(&format!("{number}.txt"), format!("note {number}"))),
    ));
    assert_eq!(
        page.state.problems.iter().filter(|problem| problem.contains(".txt")).count(),
        1,
        "{}",
        page.problems()
    );
    page.drop_files(&[named("saved.html", Viewer::default().page(None))]);
    assert!(page.problems().contains("a page that fusionscope saved"), "{}", page.problems());
    assert_eq!(page.open().name(), "jit_causal_attention");
}

#[test]
fn the_halves_of_a_pair_can_come_in_either_order() {
    for [first, second] in [["before.hlo", "after.hlo"], ["after.hlo", "before.hlo"]] {
        let mut page = Driver::with(&[named(first, example("cpu", first))]);
        assert!(!page.open().can_play());
        page.drop_files(&[named(second, example("cpu", second))]);
        assert!(page.open().can_play() && page.open().file() == "before.hlo");
    }
}

#[test]
fn the_cpu_example_opens_on_a_module_that_plays() {
    let mut page = Driver::at("#example=cpu");
    page.finish(Event::TogglePlay);
    page.finish(Event::Play(1));
    assert_eq!(page.state.view.active_pane().cursor, page.open().end());
    assert!(page.open().can_play() && !page.state.is_playing);
}

#[test]
fn the_mark_of_a_cut_off_dump_outlasts_every_notice() {
    let mut files = example_files("attention", "");
    let dump = files.iter_mut().find(|file| file.0 == "dump.txt").unwrap();
    dump.1.truncate(3000);
    let mut page = Driver::with(&files);
    page.finish(Event::Dismiss);
    assert!(page.open().has_graph() && page.session().caveats().concat().contains("cut off"));
}
