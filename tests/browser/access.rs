//! Every screen, for people with other eyes and smaller windows.

use crate::files::dump_folder;
use crate::inputs::example;
use harness::{ALERT, DETAILS, Options, Page, provided};

/// Controls that are cut off by the window, and boxes that scroll sideways. Code may.
const OVERFLOWING: &str = "[...document.querySelectorAll('html, header, footer, dialog, nav, [role=region]')]
    .filter(it => it.scrollWidth > it.clientWidth + 1)
    .concat([...document.querySelectorAll('header > *, .tabs > *, footer :is(button, input, select), canvas, dialog, [role=region]')]
        .filter(it => (({ left, top, right, bottom }) => left < 0 || top < 0 || right > innerWidth + 1 || bottom > innerHeight + 1)(it.getBoundingClientRect())))
    .map(it => it.cloneNode().outerHTML)";

/// Visits the start screen, each panel and each dialog. `faults` is a script that lists what is wrong with one.
fn assert_no_faults(page: &Page, faults: &str) {
    let mut found = Vec::new();
    let mut check = |screen: &str| {
        found.extend(page.eval(faults).as_array().unwrap().iter().map(|fault| format!("{screen}: {fault}")));
    };
    page.load("");
    check("start");
    page.drop_files(&[page.write("empty.txt", "")]);
    page.wait_for_text(ALERT, "empty.txt");
    check("alert");

    page.open(&[dump_folder(page)]);
    check("overview");
    page.click("End");
    page.click("Previous round");
    page.search("fusion");
    check("search");
    page.press(thirtyfour::Key::Enter);
    page.wait_for_text(DETAILS, "Users");
    check("inspector");
    for panel in ["Queue", "Source", "Source line"] {
        page.click(panel);
        check(panel);
    }
    for dialog in ["Keys", "Share", "Compare"] {
        page.click(dialog);
        page.wait("document.querySelector('dialog[open]')");
        check(dialog);
        page.click("Close");
    }
    page.compare_with(&example("loop/before.hlo.gz"));
    check("comparison");
    page.follow("#example=transformer&card=layer_N");
    check("model");
    page.follow("#example=profile");
    for tab in ["Kernels", "Memory", "Findings"] {
        page.click(tab);
        check(tab);
    }
    page.open(&[example("ttnn")]);
    page.select("collective_permute");
    check("mesh");
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn assert_accessible(scheme: &str) {
    let axe = provided("FUSIONSCOPE_AXE", ".tools/node_modules/axe-core/axe.min.js");
    let page = Page::blank(Options::default());
    page.instrument(&std::fs::read_to_string(axe).unwrap());
    page.prefer("reduce", scheme);
    let violations = "(await axe.run({ resultTypes: ['violations'], preload: false })).violations
        .flatMap(rule => rule.nodes.slice(0, 3).map(node => [rule.id, node.html, node.failureSummary].join(' ')))";
    assert_no_faults(&page, violations);
}

#[test]
fn axe_finds_nothing_in_the_light_theme() {
    assert_accessible("light");
}

#[test]
fn axe_finds_nothing_in_the_dark_theme() {
    assert_accessible("dark");
}

#[test]
fn nothing_overflows_a_4k_window() {
    let page = Page::blank(Options::default());
    page.resize((3840, 2160), 1);
    assert_no_faults(&page, OVERFLOWING);
}

#[test]
fn nothing_overflows_a_small_window() {
    let page = Page::blank(Options::default());
    page.resize((1024, 700), 1);
    assert_no_faults(&page, OVERFLOWING);
}
