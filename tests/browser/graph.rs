//! Pointing at the graph, moving it, and going into fusions and loops.

use thirtyfour::Key;

use harness::{CANVAS_AT_1024, CANVAS_AT_1440, DETAILS, GRAPH, GRID, Options, Page};

pub const FUSED: &str = "#example=attention&step=49";
pub const TRAIL: &str = "[aria-label=Graph] b";

#[test]
fn a_click_selects_a_node_or_an_edge_and_a_double_click_opens_a_fusion() {
    let page = Page::at(FUSED);
    let (fusion, plain) = (page.spot(GRAPH, "fusion.7").centre, page.picture(GRAPH));
    page.hover(fusion);
    page.wait_for_text("[aria-label=Graph] .tooltip", "bf16[8,16,1024,1024]");
    page.click_at(fusion, 1);
    page.wait_for_title("fusion.7");
    page.wait_for_text("[role=status]", "Selected fusion.7");
    page.wait_for_other_picture(GRAPH, plain);
    let details = page.text(DETAILS);
    for fact in ["the consumer is not fusible", "256 MiB", "How it grew", "models.py:22", "kCustom"] {
        assert!(details.contains(fact), "{fact} is not in {details}");
    }

    let edge = "fusion.7 → gemm_fusion_dot_general.3";
    page.click_at(page.spot(GRAPH, edge).centre, 1);
    page.wait_for_title(edge);
    page.wait_for_text(DETAILS, "the consumer is not fusible");

    page.click_at(fusion, 2);
    page.wait_for_text(TRAIL, "inside fusion.7");
    page.click("Fit");
    page.click_at(page.spot(GRAPH, "exp.1.0").centre, 1);
    page.wait_for_key("node", "exp.1.0");
    page.press(Key::Escape);
    page.wait_for_key("inside", "");
    page.wait_for_title("fusion.7");
}

#[test]
fn a_loop_leads_to_its_body_and_back() {
    let page = Page::at("#example=loop");
    page.pick("Computation", "main.14");
    page.wait_for_text(TRAIL, "main.14");
    page.click("Fit");
    page.click_at(page.spot(GRAPH, "while.14").centre, 1);
    page.click_link("condition: region_8.13");
    page.wait_for_text(TRAIL, "region_8.13");
    page.click("while.14");
    page.wait_for_title("while.14");
    page.click_at(page.spot(GRAPH, "while.14").centre, 2);
    page.wait_for_text(TRAIL, "region_7.11");
    page.spot(GRAPH, "arg_tuple.5");
}

#[test]
fn drag_and_wheel_pan_and_pinches_zoom() {
    let page = Page::at(FUSED);
    let mut last = page.spot(GRAPH, "fusion.7");
    let mut expect = |gesture: &dyn Fn((i64, i64)), (right, down): (i64, i64), zoom: f64| {
        let before = page.picture(GRAPH);
        gesture(last.centre);
        page.wait_for_other_picture(GRAPH, before);
        let now = page.spot(GRAPH, "fusion.7");
        let expected = [last.centre.0 + right, last.centre.1 + down, (last.width as f64 * zoom) as i64];
        let is_near = [now.centre.0, now.centre.1, now.width]
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= 2 * GRID);
        assert!(is_near, "from {last:?} to {now:?}, not {expected:?}");
        last = now;
    };
    expect(&|(x, y)| page.drag((x, y), (x + 48, y + 64)), (48, 64), 1.0);
    expect(&|at| page.wheel(at, 80, false), (0, -80), 1.0);
    expect(&|at| page.wheel(at, -30, true), (0, 0), 0.3f64.exp());
    expect(&|at| page.pinch(at, 80, 48), (0, 0), 0.6);
    assert_eq!(page.number("visualViewport.scale"), 1.0, "the page itself has zoomed");
    page.wait_for_key("node", "");
}

#[test]
fn the_canvas_is_sharp_and_follows_the_theme() {
    let page = Page::at(FUSED);
    page.resize((1200, 800), 2);
    let canvas = format!("document.querySelector({GRAPH:?})");
    page.wait(&format!("Math.abs({canvas}.width - 2 * {canvas}.clientWidth) <= 2"));
    let corner = format!("{canvas}.getContext('2d').getImageData(1, 1, 1, 1).data[1]");
    assert!(page.number(&corner) > 200.0);
    page.click("Light or dark");
    page.wait(&format!("{corner} < 60"));
    page.follow(FUSED);
    assert!(page.number(&corner) < 60.0, "the theme was not remembered");
}

/// The native tests of the animation rely on these sizes.
#[test]
fn the_canvas_has_the_size_that_the_animation_is_tested_at() {
    let page = Page::blank(Options::default());
    for (window, (width, height)) in [((1440, 900), CANVAS_AT_1440), ((1024, 700), CANVAS_AT_1024)] {
        page.resize(window, 1);
        for example in ["transformer", "loop", "cudnn-norm"] {
            page.follow(&format!("#example={example}&step=100"));
            let size = ["clientWidth", "clientHeight"]
                .map(|side| page.number(&format!("document.querySelector({GRAPH:?}).{side}")) as f32);
            assert!(size[0] >= width && size[1] >= height, "{example} has {size:?} in {window:?}");
        }
    }
}
