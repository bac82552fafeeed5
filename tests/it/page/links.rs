//! A link keeps its promise.

use fusionscope::lineage::Side;
use fusionscope::view::{EXAMPLES, Event, Link, Move, Question, Source};

use super::driver::Driver;
use super::files::{TWO, xla_folder};
use crate::support;
use crate::support::drops::{Named, example, example_files, named};

fn link_to(files: &[Named], moves: &[Move]) -> String {
    let mut page = Driver::with(files);
    moves.iter().for_each(|&movement| page.finish(movement));
    page.address().to_owned()
}

fn asked_for(page: &Driver) -> Vec<String> {
    match &page.state.question {
        Some(Question::Files { names, .. }) => names.clone(),
        other => panic!("the question is {other:?}"),
    }
}

#[test]
fn a_view_waits_through_a_wrong_pick_and_a_dismissed_question() {
    let files = example_files("attention", "");
    let link = link_to(&files, &[Move::Seek(40)]);
    let mut page = Driver::at(&link);
    assert_eq!(asked_for(&page), ["dump.txt"]);
    page.drop_files(&[named("notes.txt", "words")]);
    page.drop_files(&example_files("loop", ""));
    assert!(page.problems().contains("not the file that the link was made from"));
    assert_eq!(page.state.view.active_pane().cursor.step, 0);
    page.finish(Event::Dismiss);
    page.drop_files(&files);
    assert_eq!((page.address(), page.problems().as_str(), &page.state.question), (link.as_str(), "", &None));
}

#[test]
fn a_view_waits_through_a_failed_download() {
    let address = "https://elsewhere.example/dump.txt";
    let download = Some(Question::Download(Side::A, Source::Web(address.to_owned())));
    let dump = named("dump.txt", example("attention", "dump.txt"));
    for by_hand in [false, true] {
        let mut page = Driver::at(&format!("#url={address}&step=40"));
        assert_eq!(page.state.question, download);
        page.finish(Event::Open(Side::A, Source::Web(address.to_owned())));
        assert_eq!((page.problems().as_str(), &page.state.question), ("no answer came", &download));
        if by_hand {
            page.drop_files(std::slice::from_ref(&dump));
        } else {
            page.serve(address, dump.clone());
            page.finish(Event::Open(Side::A, Source::Web(address.to_owned())));
        }
        assert_eq!(page.state.view.active_pane().cursor.step, 40);
    }
}

#[test]
fn only_an_address_on_our_own_origin_is_fetched_without_asking() {
    let is_fetched = |address: &str| !Driver::at(&format!("#url={address}")).problems().is_empty();
    assert!(["dumps/a.txt", "/a.txt", "https://example.org/a.txt"].into_iter().all(is_fetched));
    let foreign = [
        "//other.example/a",
        "HTTP:other.example/a",
        "https://example.org.other.example/a",
        "/%5Cother.example",
        "/%09/other.example",
        "%20//other.example",
    ];
    assert!(!foreign.into_iter().any(is_fetched));
}

#[test]
fn a_link_to_a_pair_asks_for_both_halves() {
    let halves = ["before.hlo", "after.hlo"].map(|name| named(name, example("cpu", name)));
    let link = link_to(&halves, &[Move::Seek(1)]);
    let mut page = Driver::at(&link);
    assert_eq!(asked_for(&page), ["before.hlo", "after.hlo"]);
    page.drop_files(&halves[..1]);
    assert_eq!(asked_for(&page), ["after.hlo"]);
    page.drop_files(&halves[1..]);
    assert_eq!((page.address(), &page.state.question), (link.as_str(), &None));
}

#[test]
fn a_link_finds_its_module_in_a_folder() {
    let files = xla_folder("", &TWO, &["dump.txt"]);
    let mut page = Driver::with(&files);
    page.finish(Event::OpenModule {
        side: Side::A,
        files_of: Side::A,
        module: page.module("jit_causal_attention"),
    });
    page.finish(Move::Seek(30));
    let mut other = Driver::at(page.address());
    other.drop_files(&files);
    assert_eq!(other.address(), page.address());
    page.back();
    page.back();
    assert_eq!(page.open().name(), "jit_recurrent");
}

#[test]
fn an_unknown_module_or_example_is_reported() {
    assert!(Driver::at("#example=ghost").problems().contains("no example `ghost`"));
    for example in ["cpu", "attention"] {
        let page = Driver::at(&format!("#example={example}&module=ghost"));
        assert!(
            page.problems().contains("no module `ghost`") && page.open().has_graph(),
            "{}",
            page.problems()
        );
    }
    let mut page = Driver::at("#example=cpu");
    page.go_to("#example=cpu&module=ghost");
    assert!(page.problems().contains("no module `ghost`"));
}

#[test]
fn back_from_an_example_is_the_start_screen() {
    let mut page = Driver::at("");
    page.finish(Event::Open(Side::A, Source::Example(&EXAMPLES[0])));
    let left = page.back();
    assert!(page.state.session.is_none());
    page.go_to(&left);
    assert_eq!((page.address(), page.open().has_graph()), (left.as_str(), true));
}

#[test]
fn a_cancelled_link_asks_again_and_replaces_nothing_unasked() {
    let mut page = Driver::at("");
    page.send(Event::Navigate(Link::parse("#example=loop&step=40")));
    page.finish(Event::Cancel);
    let Some(Question::Download(side, source)) = page.state.question.clone() else {
        panic!("nothing is asked")
    };
    page.drop_files(&example_files("attention", ""));
    assert_eq!(page.open().name(), "jit_causal_attention");
    page.finish(Event::Open(side, source));
    assert_eq!((page.open().name(), page.state.position()), ("jit_recurrent", 40));
}

#[test]
fn every_example_lists_all_its_files_and_opens_without_a_message() {
    for example in EXAMPLES {
        let mut files = support::entries(&support::in_repository(&format!("static/examples/{}", example.id)));
        files.retain(|path| !example.files.iter().any(|file| path.ends_with(file)));
        let page = Driver::at(&format!("#example={}", example.id));
        assert_eq!((files, page.problems()), (Vec::new(), String::new()), "{}", example.id);
        assert_eq!(page.open().measurement.is_some(), example.id == "profile");
    }
}
