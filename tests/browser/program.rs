//! Kernels, memory and measured times.

use harness::{CAPTION, CHART, DETAILS, Page};

const KERNELS: &str = "[aria-label=Kernels]";

#[test]
fn the_kernels_keep_their_sort_and_scroll_while_one_is_inspected() {
    let page = Page::at("#example=transformer&panel=kernels");
    page.click("FLOPs");
    let (first_row, scroll) =
        (format!("{KERNELS} tbody tr:first-child"), format!("document.querySelector({KERNELS:?}).scrollTop"));
    let first = page.wait_for_text(&first_row, "gemm_fusion");
    page.eval(&format!("{scroll} = 300"));
    page.click_at(page.point_on(&format!("{KERNELS} tbody tr:nth-child(20) td"), 0.5, 0.5), 1);
    page.wait_for_text(DETAILS, "Members");
    page.click("Show in the graph");
    page.click("Kernels");
    page.wait_for_key("panel", "kernels");
    assert_eq!((page.text(&first_row), page.number(&scroll)), (first, 300.0));
    page.click_path("//*[@aria-label='Kernels']//tr[position() > 15]//button[@title='Watch it form']");
    page.wait_for_text(CAPTION, "Round");
    page.wait("location.hash.includes('kernel=')");
}

#[test]
fn a_click_on_the_memory_chart_lists_what_is_live_there() {
    let page = Page::at("#example=scan&panel=memory");
    page.wait_for_text("[aria-label=Memory]", "which is the peak");
    page.click_at(page.point_on("[aria-label=Memory] canvas", 0.12, 0.6), 1);
    page.wait("location.hash.includes('moment=')");
    page.wait("!document.querySelector('[aria-label=Memory]').innerText.includes('which is the peak')");
}

#[test]
fn a_profile_ranks_the_kernels_and_its_chart_leads_to_one() {
    let page = Page::at("#example=profile&panel=kernels");
    let slowest = page.wait_for_text(&format!("{KERNELS} tbody tr:first-child"), "ynn_fusion.4");
    assert!(slowest.contains("18 ms"), "{slowest}");
    page.click_at(page.spot(CHART, "ynn_fusion.4").centre, 1);
    page.wait_for_title("ynn_fusion.4");
}
