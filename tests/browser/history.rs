//! Links, Back and Forward, and further files, while something else is still being opened.

use crate::compare::SECOND_GRAPH;
use crate::files::dump_folder;
use crate::inputs::{ATTENTION, LAYER_NORM, MATCHES, example, example_text};
use harness::{ALERT, CAPTION, DETAILS, Options, PROGRESS, Page, QUESTION, Server};

/// Holds back the workers' messages from a module's first picture on, until `release()` is called.
const HOLD_COMPANIONS: &str = "
    const [listen, held] = [Worker.prototype.addEventListener, []];
    const OPENED = 2;
    let state = 'waiting';
    Worker.prototype.addEventListener = function (kind, listener, options) {
        listen.call(this, kind, event => {
            if (state == 'holding') return held.push(() => listener(event));
            if (state == 'waiting' && event.data?.[0] === OPENED) state = 'holding';
            listener(event);
        }, options);
    };
    window.heldCount = () => held.length;
    window.release = () => { state = 'released'; held.forEach(deliver => deliver()) };";

#[test]
fn a_comparison_that_is_asked_for_early_waits_for_the_companions() {
    let page = Page::blank(Options::default());
    page.instrument(&format!("{{{HOLD_COMPANIONS}}}"));
    page.load("");
    page.drop_files(&[example("attention")]);
    page.wait("heldCount() >= 2");
    page.wait_for_module("jit_causal_attention");
    assert_eq!(page.eval("performance.getEntriesByName('fusionscope:ready').length"), 0);
    page.click("Compare");
    page.wait("document.querySelector('dialog[open]')");
    page.drop_files(&[example(LAYER_NORM)]);
    page.wait("!document.querySelector('dialog') && document.querySelector('progress')");
    assert!(page.texts(SECOND_GRAPH).is_empty() && !page.text("header").contains("matches XLA"));
    page.opening(|| drop(page.eval("release()")));
    page.wait_for_text(DETAILS, "unrelated");
    page.wait_for_text("header", "matches XLA");
}

#[test]
fn leaving_a_link_that_is_loading_ends_its_job() {
    let page = Page::at("#example=attention&step=7");
    page.wait_for_step(7);
    page.eval(&format!("location.hash = 'url={}&step=3'", Server::STALLED));
    page.wait_for_text(PROGRESS, "Downloading");
    page.run(page.driver.back());
    page.wait("!document.querySelector('progress')");
    page.wait_for_step(7);
    page.run(page.driver.forward());
    page.wait_for_text(PROGRESS, "Downloading");
}

#[test]
fn a_cancelled_link_has_no_say_in_the_next_file() {
    let page = Page::start();
    page.load(&format!("#url={}&step=30&panel=queue", Server::STALLED));
    page.wait_for_text(PROGRESS, "Downloading");
    page.click("Cancel");
    page.open(&[example(ATTENTION)]);
    page.wait_for_step(0);
    page.wait_for_key("panel", "");
}

#[test]
fn a_link_that_compares_two_modules_of_a_folder_asks_for_it_once() {
    let page = Page::start();
    let folder = dump_folder(&page);
    page.open(&[&folder]);
    page.click("Compare");
    page.opening(|| page.click_path("//dialog//button[starts-with(., 'jit_causal_attention')]"));
    page.wait_for_key("b.module", "jit_causal_attention");
    let link = page.fragment();

    page.load(&link);
    page.wait_for_text(QUESTION, "jit_recurrent");
    page.drop_files(&[&folder]);
    page.wait_for_text(DETAILS, "unrelated");
    page.wait_for_key("colour", "change");
    assert_eq!((page.fragment(), page.text(QUESTION)), (link.clone(), String::new()));

    // A module of the same name in other files is not taken from the open folder.
    page.load(&link.replace("b.id=", "b.id=0"));
    page.drop_files(&[&folder]);
    page.wait_for_text(QUESTION, "This link compares it with");
    assert!(page.texts(SECOND_GRAPH).is_empty());
}

#[test]
fn messages_about_both_sides_of_a_link_stay_up() {
    let (page, text) = (Page::start(), example_text(ATTENTION));
    let cut = &text[..text.find("hlo_module_before_fusion").unwrap()];
    let folder = page.write("served/killed.txt", cut).parent().unwrap().to_owned();
    let other = Server::start(&folder, &[("Access-Control-Allow-Origin", "*")]);
    page.load(&format!("#url={}&b.example=layer-norm", other.url("killed.txt")));
    page.click(&format!("Download from {}", other.host()));
    page.wait_for_key("b.example", "layer-norm");
    page.wait_for_text(ALERT, "killed.txt: it is cut off");
}

#[test]
fn a_late_companion_that_is_damaged_is_named_and_the_rest_joins() {
    let (page, before) = (Page::start(), example_text("attention/before.hlo.gz"));
    page.open(&[example(ATTENTION)]);
    let damaged = page.write("before.hlo", &before[..before.len() / 2]);
    page.drop_files(&[damaged, example("attention/after.hlo.gz")]);
    page.wait_for_text(ALERT, "before.hlo: ");
    page.wait_for_text(DETAILS, MATCHES);
    page.wait_for_text(CAPTION, "10 rounds in 49 steps");
}
