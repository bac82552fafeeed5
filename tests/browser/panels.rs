//! Search, the queue, findings and sources.

use thirtyfour::Key;

use crate::inputs::{ATTENTION, replay};
use harness::{CAPTION, DETAILS, GRAPH, Page};

#[test]
fn search_finds_names_shapes_reasons_and_what_has_been_fused_away() {
    let page = Page::at("#example=attention&step=49");
    let results = |query| {
        let results = page.search(query);
        page.press(Key::Escape);
        results
    };
    assert_eq!(results("/^gemm.*general\\.[23]$/").len(), 2);
    assert!(results("consumer is not").iter().any(|result| result.starts_with("fusion.7")));
    let by_shape = results("bf16[8,16,64,1024]");
    assert!(by_shape.iter().any(|result| result.starts_with("gemm_fusion_dot_general.3")), "{by_shape:?}");
    assert_eq!(results("no such thing"), [""; 0]);
    page.search("/(/");
    page.wait_for_text("header [role=status]", "Not a regular expression");
    page.press(Key::Escape);

    page.select("iota.9.0");
    page.wait_for_title("iota.9.0");
    page.wait_for_text(DETAILS, "round 8");
    page.click_link("round 8");
    page.wait_for_text(CAPTION, "Round 8 of 10");
}

#[test]
fn the_queue_names_who_is_next_at_each_round() {
    let replay = replay(ATTENTION);
    let page = Page::at(&format!("#example=attention&step={}", replay.rounds[0].start));
    page.click("Queue");
    for (index, round) in replay.rounds.iter().enumerate() {
        let producer = replay.name(round.producer, round.start);
        page.wait_for_text(DETAILS, &format!("{producer} is fused in round {}", index + 1));
        page.press(Key::Right);
    }
    page.wait_for_text(DETAILS, "No rounds are left");
}

#[test]
fn findings_sort_and_lead_to_the_graph() {
    let page = Page::at("#example=attention");
    page.click("Findings");
    page.wait_for_text("[aria-label=Findings] h3", "Attention's scores go through memory");
    let first_row = "[aria-label=Findings] section:nth-of-type(3) tbody tr:first-child";
    page.wait_for_text(first_row, "512 MiB");
    page.click("Bytes");
    page.click("Bytes");
    assert!(page.wait_for_text(first_row, "gemm_fusion_dot_general.3").contains("32 MiB"));
    page.click_at(page.point_on(&format!("{first_row} td"), 0.5, 0.5), 1);
    page.wait_for_key("node", "gemm_fusion_dot_general.3");
    page.click("Show in the graph");
    page.spot(GRAPH, "gemm_fusion_dot_general.3");
}

#[test]
fn source_lines_colour_and_filter_the_graph_and_a_dropped_file_shows_their_text() {
    let page = Page::at("#example=attention");
    page.click("Source");
    let by_family = page.picture(GRAPH);
    page.click("Name scope");
    page.wait_for_text(&format!("{DETAILS} tbody"), "causal_attention");
    let by_scope = page.wait_for_other_picture(GRAPH, by_family);
    page.click("Source line");
    page.wait_for_text(DETAILS, "models.py:21");
    let by_line = page.wait_for_other_picture(GRAPH, by_scope);
    page.click("models.py:21");
    page.wait_for_other_picture(GRAPH, by_line);

    let source: String = (1..=30).map(|line| format!("statement_{line}()\n")).collect();
    page.drop_files(&[page.write("models.py", source)]);
    let first_row = page.wait_for_text(&format!("{DETAILS} tbody tr:first-child"), "statement_21()");
    assert!(first_row.starts_with("512 MiB"), "{first_row}");
}
