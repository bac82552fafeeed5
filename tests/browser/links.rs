//! The address: history, and links to the web and to local files.

use crate::inputs::{ATTENTION, ATTENTION_STEPS, LAYER_NORM, example, example_text};
use harness::{ALERT, CAPTION, DETAILS, Page, QUESTION, Server};

#[test]
fn back_and_forward_go_through_views_and_a_reload_keeps_one() {
    let page = Page::at("#example=attention");
    page.click("End");
    page.wait_for_step(ATTENTION_STEPS);
    page.select("fusion.7");
    page.wait_for_key("node", "convert_element_type.3.0");
    page.click("Findings");
    page.wait_for_key("panel", "findings");

    page.run(page.driver.back());
    page.wait_for_title("fusion.7");
    page.run(page.driver.back());
    page.wait_for_title("Worth a look");
    page.run(page.driver.back());
    page.wait_for_text(CAPTION, "step 0 of 49");
    page.run(page.driver.forward());
    page.wait_for_text(CAPTION, "step 49 of 49");
    page.run(page.driver.forward());
    page.wait_for_title("fusion.7");

    page.follow(&page.fragment());
    page.wait_for_title("fusion.7");
    page.wait_for_step(ATTENTION_STEPS);
}

/// Whether the server was asked for a path once, and without saying who asks.
fn was_asked_anonymously(server: &Server, path: &str) -> bool {
    let requests: Vec<_> = server.requests().into_iter().filter(|request| request.path == path).collect();
    let is_telling = |header: &String| ["cookie", "authorization", "referer"].contains(&header.as_str());
    requests.len() == 1 && !requests[0].headers.iter().any(is_telling)
}

#[test]
fn an_address_opens_at_once_from_the_own_origin_and_after_a_click_from_another() {
    let page = Page::start();
    // A cookie goes to every port of its host.
    page.eval("document.cookie = 'session=secret; path=/'");
    let own_path = format!("examples/{LAYER_NORM}");
    page.follow(&format!("#url={own_path}&step=5"));
    page.wait_for_text(CAPTION, "step 5 of 107");
    assert!(page.server.requests().iter().any(|request| request.headers.contains(&"cookie".into())));
    assert!(was_asked_anonymously(&page.server, &own_path));

    let other = Server::start(&example(""), &[("Access-Control-Allow-Origin", "*")]);
    page.load(&format!("#url={}&step=7", other.url(ATTENTION)));
    page.wait_for_text(QUESTION, &other.url(ATTENTION));
    assert!(other.requests().is_empty(), "the page didn't wait for the click");
    page.opening(|| page.click(&format!("Download from {}", other.host())));
    page.wait_for_text(CAPTION, "step 7 of 49");
    assert!(was_asked_anonymously(&other, ATTENTION));
}

#[test]
fn a_download_that_fails_is_explained() {
    let (page, other) = (Page::start(), Server::start(&example(""), &[]));
    page.load(&format!("#url={}", other.url(ATTENTION)));
    page.click(&format!("Download from {}", other.host()));
    assert!(page.wait_for_text(ALERT, "CORS").contains(&other.url(ATTENTION)));
    page.load("#url=missing.txt");
    assert!(page.wait_for_text(ALERT, "404").contains("missing.txt"));
    page.load("#url=javascript:console.error(1)");
    page.wait_for_text(ALERT, "only http and https");

    // The browser itself reports the two requests.
    let errors = page.take_errors();
    assert!(
        errors.iter().all(|error| error.contains(ATTENTION) || error.contains("missing.txt")),
        "{errors:?}"
    );
}

#[test]
fn a_link_to_a_local_file_asks_for_it_and_checks_it() {
    let page = Page::start();
    page.open(&[page.write("private/my run.txt", example_text(ATTENTION))]);
    page.click("End");
    page.select("fusion.7");
    page.wait_for_key("node", "convert_element_type.3.0");
    let link = page.fragment();

    page.load(&link);
    page.wait_for_text(QUESTION, "my run.txt");
    page.open(&[example(ATTENTION)]);
    page.wait_for_title("fusion.7");
    page.wait_for_step(ATTENTION_STEPS);
    assert_eq!(page.text(ALERT), "");

    page.load(&link);
    page.wait_for_text(QUESTION, "my run.txt");
    page.open(&[page.write("other/my run.txt", example_text(LAYER_NORM))]);
    page.wait_for_text(ALERT, "is not the file that the link was made from");
    page.wait_for_step(0);
}

#[test]
fn a_link_to_a_comparison_asks_for_the_second_file() {
    let (page, second) = (Page::at("#example=attention"), example("attention/before.hlo.gz"));
    page.compare_with(&second);
    page.wait_for_key("b.file", "before.hlo.gz");
    page.follow(&page.fragment());
    page.wait_for_text(QUESTION, "before.hlo.gz");
    page.open(&[second]);
    page.wait_for_text(DETAILS, "B launches 10 kernels more than A");
}

#[test]
fn back_leaves_a_comparison() {
    let page = Page::at("#example=attention&step=7");
    page.wait_for_step(7);
    page.compare_with(&example("attention/before.hlo.gz"));
    page.wait_for_key("b.file", "before.hlo.gz");
    page.run(page.driver.back());
    page.wait("!document.querySelector('[aria-label=\"Second graph\"]')");
    page.wait_for_step(7);
}

#[test]
fn a_link_needs_only_the_files_to_compare_and_survives_an_unknown_module() {
    let page = Page::at("#example=attention&module=renamed&b.example=layer-norm");
    page.wait_for_text(DETAILS, "unrelated");
    page.wait_for_key("b.example", "layer-norm");
    page.wait_for_text(ALERT, "no module renamed");
}

#[test]
fn a_links_view_waits_through_a_wrong_pick_and_a_dismissed_question() {
    let page = Page::start();
    page.open(&[example(ATTENTION)]);
    page.click("End");
    page.select("fusion.7");
    page.wait_for_key("node", "convert_element_type.3.0");
    let link = page.fragment();

    page.load(&link);
    page.wait_for_text(QUESTION, "dump.txt.gz");
    page.drop_files(&[page.write("letter.txt", "Dear XLA,\n")]);
    page.wait_for_text(ALERT, "letter.txt");
    page.open(&[example(LAYER_NORM)]);
    page.wait_for_text(ALERT, "is not the file that the link was made from");
    page.click("Dismiss");
    page.wait(&format!("!document.querySelector({QUESTION:?})"));
    page.open(&[example(ATTENTION)]);
    page.wait_for_title("fusion.7");
    page.wait_for_step(ATTENTION_STEPS);
    assert_eq!((page.fragment(), page.text(ALERT)), (link, String::new()));
}

#[test]
fn back_from_an_example_is_the_start_screen() {
    let page = Page::start();
    page.opening(|| page.click("Attention"));
    page.run(page.driver.back());
    page.wait_for_text("main", "Or open an example");
    page.opening(|| page.run(page.driver.forward()));
    page.wait_for_module("jit_causal_attention");
}
