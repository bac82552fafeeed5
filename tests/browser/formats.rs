//! The example of each other format.

use harness::{ALERT, CAPTION, DETAILS, GRAPH, Page};

fn open(button: &str) -> Page {
    let page = Page::start();
    page.prefer("reduce", "light");
    page.opening(|| page.click(button));
    assert_eq!(page.text(ALERT), "");
    page
}

/// Switches to a module, unless the example has opened on it.
fn show_module(page: &Page, name: &str) {
    if !page.text("[aria-label=Module] option:checked").contains(name) {
        page.opening(|| page.pick("Module", name));
    }
}

#[track_caller]
fn assert_inspected(page: &Page, query: &str, facts: &[&str]) {
    page.select(query);
    facts.iter().for_each(|fact| drop(page.wait_for_text(DETAILS, fact)));
}

#[test]
fn a_cpu_pass_is_one_inferred_transition_and_a_onednn_call_is_a_fusion() {
    let page = open("XLA:CPU");
    show_module(&page, "jit_causal_attention");
    page.wait_for_text(CAPTION, "Before the fusion pass");
    let before = page.picture(GRAPH);
    page.click("End");
    assert!(page.wait_for_text(CAPTION, "After the fusion pass").contains("inferred"));
    page.wait_for_other_picture(GRAPH, before);

    show_module(&page, "onednn");
    page.wait_for_text(DETAILS, "Fused in libraries");
    assert_inspected(&page, "custom-call.5.clone", &["oneDNN call", "LINEAR multiplies by 0.0625"]);
    page.click_link("Open its inner graph");
    page.wait_for_text("[aria-label=Graph]", "inside custom-call.5.clone");
}

#[test]
fn a_cudnn_norm_shows_its_descriptor() {
    let page = open("cuDNN norm");
    assert_inspected(
        &page,
        "custom-call",
        &["cuDNN norm descriptor", "expectation", "norm factor", "scratch"],
    );
}

#[test]
fn mlir_lists_its_globals_with_their_readers_and_writers() {
    let page = open("MLIR");
    page.wait_for_text(CAPTION, "no fusion steps");
    page.wait_for_text(DETAILS, "Globals");
    assert_inspected(&page, "k_cache", &["mutable", "128", "Read", "Writ"]);
    assert!(page.spots(GRAPH).iter().any(|spot| spot.title.contains("k_cache")));
}

#[test]
fn ttnn_draws_the_mesh_of_a_collective_and_hides_deallocations() {
    let page = open("TTNN");
    page.wait_for_text(DETAILS, "Collectives");
    let shows_deallocations = || {
        page.click("Fit");
        page.spots(GRAPH).iter().any(|spot| spot.title.starts_with("deallocate"))
    };
    assert!(!shows_deallocations());
    page.click("Deallocations");
    assert!(shows_deallocations());
    assert_inspected(&page, "all_gather", &["Collective", "axis"]);
    assert_eq!(page.texts(&format!("{DETAILS} svg text")), ["0", "1", "2", "3"]);
}
