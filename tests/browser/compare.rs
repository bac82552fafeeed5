//! Two compilations side by side.

use crate::files::dump_folder;
use crate::inputs::{ATTENTION, example, example_text};
use harness::{DETAILS, GRAPH, Page};

pub const SECOND_GRAPH: &str = "[aria-label='Second graph'] canvas[role=application]";

#[test]
fn a_comparison_lists_differences_and_links_the_selection() {
    let page = Page::at("#example=attention");
    let edited = example_text(ATTENTION).replace(" exponential(", " tanh(").replace("fusion.7", "fusion.70");
    page.compare_with(&page.write("edited.txt", edited.replace("H100", "H900")));
    let details = page.wait_for_text(DETAILS, "1 changed");
    for fact in ["tanh", "exponential", "H900"] {
        assert!(details.contains(fact), "{fact} is not in {details}");
    }
    page.wait_for_key("node", "convert_element_type.3.0");

    let second = page.picture(SECOND_GRAPH);
    page.click_at(page.spot(GRAPH, "gemm_fusion_dot_general.3").centre, 1);
    page.wait_for_key("b.node", "gemm_fusion_dot_general.3");
    page.wait_for_other_picture(SECOND_GRAPH, second);
    page.click_at(page.spot(SECOND_GRAPH, "fusion.70").centre, 1);
    page.wait_for_key("node", "convert_element_type.3.0");
    page.click("Inspect");
    page.wait_for_title("fusion.70");

    page.click("Stop comparing");
    page.wait_for_key("b.step", "");
    assert!(page.texts(SECOND_GRAPH).is_empty());
}

#[test]
fn a_dump_equals_itself_and_another_module_is_unrelated() {
    let page = Page::start();
    page.open(&[dump_folder(&page)]);
    page.compare_with(&example("loop/dump.txt.gz"));
    page.wait_for_text(DETAILS, "No difference");
    page.click("Stop comparing");
    page.click("Compare");
    page.opening(|| page.click_path("//dialog//button[starts-with(., 'jit_causal_attention')]"));
    page.wait_for_text(DETAILS, "unrelated");
}

#[test]
fn a_folder_is_paired_by_name_and_has_its_own_menu() {
    let page = Page::at("#example=attention");
    page.compare_with(&dump_folder(&page));
    page.wait_for_text(DETAILS, "No difference");
    page.wait_for_text("[aria-label='Module of B'] option:checked", "jit_causal_attention");
    page.opening(|| page.pick("Module of B", "jit_recurrent"));
    page.wait_for_text(DETAILS, "unrelated");
}
