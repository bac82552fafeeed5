//! Comparing two compilations.

mod command;
mod corpus;
mod decisions;
mod disguise;
mod modules;

use fusionscope::analysis::compare::{Change, Comparison, Report};
use fusionscope::replay::Timeline;

/// Same, changed, split, merged, only in A and only in B.
fn counts(a: &Timeline, b: &Timeline) -> [usize; 6] {
    let comparison = Comparison::new(a, b);
    Change::ALL.map(|change| comparison.count(change))
}

fn report(a: &Timeline, b: &Timeline) -> serde_json::Value {
    serde_json::to_value(Report::new(&Comparison::new(a, b), a, b)).unwrap()
}

#[track_caller]
fn assert_no_difference(a: &Timeline, b: &Timeline) {
    let report = report(a, b);
    assert_eq!(report["differences"], serde_json::json!([]), "{}", a.program.name);
    assert!(report["first_decision"].is_null() && report["related"] == true);
    assert_eq!([&report["kernels"]["a"], &report["kernels"]["b"]], [&report["fusions"]["same"]; 2]);
}
