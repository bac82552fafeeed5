//! The caption under the graph, and the rows of the step list.

use fusionscope::compilation::Compilation;
use fusionscope::report::rows::RowLabel;
use fusionscope::report::steps::Caption;

use super::dump;
use super::verdicts::{MODULE, STEPS};
use crate::support::{compilation, file_of, shared};

fn caption(compilation: &Compilation, step: u32) -> [String; 2] {
    let Caption { headline, detail } = Caption::at(compilation, compilation.cursor_at(step));
    [headline.to_string(), detail.to_string()]
}

#[test]
fn a_consumer_has_both_its_names() {
    let compilation = dump(MODULE, &STEPS);
    let replay = compilation.replay().unwrap();
    let [headline, detail] = caption(&compilation, 7);
    assert!(headline.contains("fused a into b, now fusion, and 1 more ·"), "{headline}");
    assert_eq!(detail, "Step 7: a copy of a goes into b, now fusion.");
    assert!(caption(&compilation, 11)[0].contains("fused fusion into costly, now fusion.2 ·"));
    assert_eq!(RowLabel::of_stop(replay, 10, false).detail, "into b, now fusion, and 1 more");
    assert_eq!(RowLabel::of_stop(replay, 12, false).detail, "into costly, now fusion.2");
    assert_eq!(RowLabel::of_step(replay, 8, false).detail, "into c, now fusion.1");

    let grown = dump(MODULE, &["fuse c shared fusion", "fuse costly fusion fusion"]);
    assert!(caption(&grown, 2)[1].starts_with("Step 2: a copy of costly goes into fusion. "));
    assert_eq!(RowLabel::of_stop(grown.replay().unwrap(), 2, false).detail, "into fusion");
}

#[test]
fn the_list_marks_a_running_total_and_follows_as_logged() {
    let steps = [
        "price a 4 10 view b c",
        "price b 1 9 costly",
        "fuse b costly f",
        "price a -1 0.5 view f c",
        "fuse a f f",
        "fuse a c g",
    ];
    let compilation = dump(MODULE, &steps);
    let replay = compilation.replay().unwrap();
    let shown = |row: RowLabel| (row.value, row.detail, row.is_inferred);
    let row = |value: &str, detail: &str, is_inferred| (value.to_owned(), detail.to_owned(), is_inferred);
    for as_logged in [false, true] {
        assert_eq!(
            shown(RowLabel::of_step(replay, 1, as_logged)),
            row("6 µs", "priced: 10 µs → 4 µs", false)
        );
    }
    assert_eq!(
        shown(RowLabel::of_step(replay, 4, false)),
        row("7.5 µs", "inferred total: 10.5 µs → 3 µs", true)
    );
    assert_eq!(
        shown(RowLabel::of_step(replay, 4, true)),
        row("1.5 µs", "logged change: 0.5 µs → −1 µs", false)
    );
    assert_eq!(shown(RowLabel::of_stop(replay, 6, false)), row("7.5 µs", "into f and 1 more", true));
    assert_eq!(shown(RowLabel::of_stop(replay, 6, true)), row("1.5 µs", "into f and 1 more", false));
    assert!(caption(&compilation, 6)[0].ends_with("by XLA's estimate (inferred)"));
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_change_reads_as_a_total_or_as_the_dump_has_it() {
    let compilation = compilation(&file_of(&shared().join("corpus/transformer-2"), "dump"));
    let row = |as_logged| RowLabel::of_step(compilation.replay().unwrap(), 2088, as_logged);
    assert_eq!(
        (row(false).detail.as_str(), row(false).is_inferred),
        ("inferred total: 14.5 µs → 7.92 µs", true)
    );
    assert_eq!(
        (row(true).detail.as_str(), row(true).is_inferred),
        ("logged change: −1.67 µs → −1.67 µs", false)
    );
}
