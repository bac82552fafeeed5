//! The page by keyboard alone, and what it tells a screen reader.

use thirtyfour::Key;

use crate::compare::SECOND_GRAPH;
use crate::files::dump_folder;
use crate::graph::{FUSED, TRAIL};
use crate::inputs::{ATTENTION, replay};
use harness::{ALERT, CAPTION, CHART, DETAILS, GRAPH, Options, Page};

/// All that would be spoken. It must be plain text, since screen readers drop controls in a live region.
const SPOKEN: &str = "[role=status]:not(:has(*))";

#[test]
fn keys_alone_reach_nodes_fusions_panels_and_help() {
    let page = Page::at(&format!("{FUSED}&node=gemm_fusion_dot_general.2"));
    page.press(Key::Down);
    page.wait_for_title("fusion.7");
    page.press(Key::Enter);
    page.wait_for_text(TRAIL, "inside fusion.7");
    page.press(Key::Up);
    page.wait_for_title("div.3");
    page.press(Key::Escape + Key::Up);
    page.wait_for_title("gemm_fusion_dot_general.2");
    page.press("4");
    page.wait_for_text("[aria-label=Findings]", "Traffic between kernels");
    page.wait_for_text(SPOKEN, "Findings view");
    page.press("1?");
    page.wait_for_text("dialog[open]", "Play or pause");
    page.press(Key::Escape);
    page.wait("!document.querySelector('dialog')");

    let mut reached = Vec::new();
    while !reached.iter().any(|label| label == "Step") {
        assert!(reached.len() < 100, "Tab doesn't reach the scrubber: {reached:?}");
        page.press(Key::Tab);
        let focus = page.eval(
            "(it => it == document.body ? ['', true] : [it.ariaLabel ?? it.textContent,
                getComputedStyle(it).outlineStyle != 'none'])(document.activeElement)",
        );
        assert_eq!(focus[1], true, "{} doesn't show that it has the focus", focus[0]);
        reached.push(focus[0].as_str().unwrap().to_owned());
    }
    assert!(reached.iter().any(|label| label == "Play"), "{reached:?}");
}

#[test]
fn the_focus_has_a_place_after_each_change_of_view() {
    let page = Page::start();
    page.tab_to("button", "Attention");
    page.opening(|| page.press(Key::Enter));
    page.wait_for_focus(GRAPH);
    page.press(Key::End);
    page.select("fusion.7");
    page.wait_for_focus(GRAPH);
    page.wait_for_text(SPOKEN, "Selected fusion.7, fusion bf16[8,16,1024,1024]: user not fusible.");

    page.tab_to("td button", "user not fusible");
    page.press(Key::Enter);
    page.wait_for_text(SPOKEN, "Selected the edge from fusion.7 to gemm_fusion_dot_general.3");
    page.wait_for_focus(DETAILS);
    page.press(Key::Home + "6");
    page.wait_for_text(SPOKEN, "Queue panel");
    page.wait_for_focus(DETAILS);
    assert_eq!(page.step(), 49, "Home belongs to the panel");

    page.tab_to(GRAPH, "");
    page.press("2");
    page.wait_for_focus("[aria-label=Kernels]");
    page.press("1");
    page.wait_for_focus(GRAPH);

    page.open(&[dump_folder(&page)]);
    page.tab_to("[aria-label=Module]", "");
    page.opening(|| page.press(Key::Down));
    page.wait_for_module("jit_causal_attention");
    page.wait_for_focus("[aria-label=Module]");
    page.press("/");
    page.wait_for_focus("[role=combobox]");
}

#[test]
fn arrows_go_through_the_filtered_list_and_through_the_chart() {
    let (page, replay) = (Page::at("#example=attention"), replay(ATTENTION));
    page.tab_to("nav button", "Steps");
    page.press(Key::Enter + Key::Tab + "refused" + Key::Enter);
    let refusals: Vec<_> = (1..=49)
        .filter(|&step| matches!(replay.step(step), Some(fusionscope::program::Step::Ineligible { .. })))
        .collect();
    for (key, index) in [(Key::Down, 0), (Key::Down, 1), (Key::Up, 0)] {
        page.press(key);
        page.wait_for_step(refusals[index]);
    }

    page.press(Key::Tab);
    page.wait_for_focus("[aria-label=Graph] *");

    page.tab_to(CHART, "");
    let saving = |step| replay.price(step).map(|price| price.priority());
    let best = (1..=49).filter_map(saving).fold(f64::MIN, f64::max);
    page.press(Key::Down);
    page.wait_for_text(SPOKEN, "saves");
    assert_eq!(saving(page.step()), Some(best));
}

#[test]
fn keys_draw_a_box_on_the_chart() {
    let page = Page::at("#example=attention&chart=steps&step=49");
    let replay = replay(ATTENTION);
    let updates: Vec<_> = (1..=49).filter(|&step| replay.price(step).is_some()).collect();
    page.tab_to(CHART, "");
    page.press(
        Key::Home
            + &*".".repeat(updates[0] as usize)
            + "b"
            + &*".".repeat((updates[3] - updates[0]) as usize),
    );
    page.wait_for_step(updates[3]);
    page.press("b");
    page.wait_for_text(SPOKEN, "in the box");
    let listed: Vec<u32> = page.texts("nav .number").iter().map(|number| number.parse().unwrap()).collect();
    assert!(listed.contains(&updates[0]) && listed.contains(&updates[3]), "{listed:?}");
    assert!(listed.iter().all(|step| updates[..8].contains(step)), "{listed:?}");
}

#[test]
fn the_caption_is_spoken_whole_but_not_during_play() {
    let page = Page::at("#example=attention");
    page.press(Key::Right + Key::Right);
    let headline = page.wait_for_text(&format!("{CAPTION} .headline"), "Round 1 of 10");
    page.wait_for_text(SPOKEN, headline.trim_end_matches(" inferred"));
    // After a click, Space plays and doesn't press the button again.
    page.stop_clock();
    page.click("Nearby");
    page.press(" ");
    page.wait_for_text("footer button", "Pause");
    assert!(!page.text(SPOKEN).contains("Round"));
}

#[test]
fn keys_act_on_the_graph_that_has_the_focus_and_the_view_outlives_the_comparison() {
    let page = Page::at("#example=attention&step=30&node=exp.1.0&b.example=layer-norm&b.step=0");
    page.wait_for_key("b.example", "layer-norm");
    page.tab_to(SECOND_GRAPH, "");
    page.press(".");
    page.wait_for_key("b.step", "1");
    page.click("Stop comparing");
    page.wait_for_key("b.step", "");
    page.wait_for_step(30);
    page.wait_for_key("node", "exp.1.0");
    page.opening(|| page.run(page.driver.back()));
    page.wait_for_key("b.step", "1");
}

#[test]
fn escape_dismisses_a_message_first() {
    let page = Page::at(&format!("{FUSED}&node=fusion.7"));
    page.drop_files(&[page.write("empty.txt", "")]);
    page.wait_for_text(ALERT, "empty.txt");
    page.press(Key::Escape);
    page.wait(&format!("!document.querySelector({ALERT:?})"));
    page.wait_for_title("fusion.7");
}

#[test]
fn space_after_a_click_on_a_checkbox_plays_and_leaves_it_ticked() {
    for firefox in [false, true] {
        let page = Page::blank(Options { firefox, ..Options::default() });
        page.follow("#example=transformer");
        page.click("As logged");
        page.wait_for_key("values", "logged");
        page.press(" ");
        page.wait_for_text(CAPTION, "Round ");
        assert_eq!(page.texts("label:has(:checked)"), ["As logged"]);
        page.wait_for_key("values", "logged");
    }
}
