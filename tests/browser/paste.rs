//! Ctrl+V.

use serde_json::json;

use crate::inputs::example_text;
use harness::{ALERT, DETAILS, Page};

fn paste(page: &Page, text: &str) {
    page.allow_clipboard();
    page.eval(&format!("await navigator.clipboard.writeText({})", json!(text)));
    for kind in ["keyDown", "keyUp"] {
        page.cdp(
            "Input.dispatchKeyEvent",
            json!({"type": kind, "key": "v", "modifiers": 2, "commands": ["paste"]}),
        );
    }
}

#[test]
fn a_pasted_log_opens_and_its_two_modules_compare_in_one_click() {
    let page = Page::start();
    paste(&page, "What is fusion?");
    page.wait_for_text(ALERT, "pasted text: no HLO");
    let modules = ["attention/before.hlo.gz", "attention/after.hlo.gz"].map(example_text).join("and then:\n");
    let log: String = modules.lines().map(|line| format!("[rank0]: {line}\n")).collect();
    page.opening(|| paste(&page, &log));
    page.wait_for_module("jit_causal_attention");
    page.opening(|| page.click("Compare the two"));
    page.wait_for_text(DETAILS, "Launches");
}

#[test]
fn a_paste_into_the_search_box_is_a_query() {
    let page = Page::at("#example=attention");
    page.press("/");
    paste(&page, "%fusion.7");
    page.wait("document.querySelector('[role=combobox]').value === '%fusion.7'");
    assert_eq!(page.text(ALERT), "");
}
