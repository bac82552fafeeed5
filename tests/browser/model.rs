//! The model view, and watching one part of it fuse.

use thirtyfour::Key;

use crate::graph::TRAIL;
use harness::{CAPTION, DETAILS, GRAPH, Options, Page};

#[test]
fn cards_open_level_by_level_down_to_instructions() {
    let page = Page::at("#example=transformer");
    page.wait_for_title("Worth a look");
    // A double click opens one level too.
    for (card, clicks) in [("layer_N ×2", 2), ("layer_0", 1), ("attention", 2)] {
        page.click_at(page.spot(GRAPH, card).centre, clicks);
        page.wait_for_text(TRAIL, card);
    }
    page.spot(GRAPH, "gemm_fusion_dot.18");
    page.click("Next repeat");
    page.wait_for_key("part", "layer_N/layer_1/attention");
    page.click("▶ Watch it form");
    page.wait_for_text(CAPTION, "layer_1 › attention");
    page.click("Pause");
    page.click("model");
    page.spot(GRAPH, "backward pass");
    // After a click, Enter is not for the button that was clicked.
    page.click("Next round");
    page.press("]");
    page.press(Key::Enter);
    page.wait_for_key("part", "embedding");
}

fn go_through_by_keyboard(page: &Page) {
    page.follow("#example=transformer");
    page.press("]]");
    page.wait_for_key("card", "layer_N");
    page.press(Key::Enter);
    page.wait_for_key("part", "layer_N");
    page.press(Key::Right);
    page.wait_for_text(CAPTION, "Round");
    page.press("r");
    page.wait_for_key("show", "");
    page.press("2");
    page.wait_for_text("[aria-label=Kernels]", "166 kernels");
    page.tab_to("[aria-label=Kernels] td button", "loop_add_fusion.1");
    page.press(Key::Enter);
    page.wait_for_text(DETAILS, "Rounds that built it");
    page.press("3");
    page.tab_to("[aria-label=Memory] canvas", "");
    page.press(Key::Right);
    page.wait("location.hash.includes('moment=')");
}

#[test]
fn keys_alone_reach_the_model_kernels_and_memory_in_chromium() {
    go_through_by_keyboard(&Page::blank(Options::default()));
}

#[test]
fn keys_alone_reach_the_model_kernels_and_memory_in_firefox() {
    go_through_by_keyboard(&Page::blank(Options { firefox: true, ..Options::default() }));
}
