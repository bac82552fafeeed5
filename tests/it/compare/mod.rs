//! Comparing two compilations.

mod command;
mod corpus;
mod decisions;
mod disguise;
mod modules;
mod pairing;

use fusionscope::analysis::compare::{Change, Comparison};
use fusionscope::compilation::Compilation;
use fusionscope::lineage::Both;
use fusionscope::report::Section;
use fusionscope::report::compare::ComparisonJson;

fn compare(a: &Compilation, b: &Compilation) -> Comparison {
    Comparison::new(Both { a, b })
}

fn sections(a: &Compilation, b: &Compilation) -> Vec<Section> {
    fusionscope::report::compare::sections(&compare(a, b), Both { a, b })
}

/// Same, changed, split, merged, only in A and only in B.
fn counts(a: &Compilation, b: &Compilation) -> [usize; 6] {
    let comparison = compare(a, b);
    Change::ALL.map(|change| comparison.count(change))
}

fn report(a: &Compilation, b: &Compilation) -> serde_json::Value {
    serde_json::to_value(ComparisonJson::new(&compare(a, b), Both { a, b })).unwrap()
}

#[track_caller]
fn assert_no_difference(a: &Compilation, b: &Compilation) {
    let report = report(a, b);
    assert_eq!(report["differences"], serde_json::json!([]), "{}", a.name());
    assert!(report["first_decision"].is_null() && report["related"] == true);
    assert_eq!([&report["kernels"]["a"], &report["kernels"]["b"]], [&report["fusions"]["same"]; 2]);
}
