//! What the modules around the pass, the final module and source files add to a dump.

mod corpus;
mod examples;

use fusionscope::document::Document;

/// The differences from XLA's output, which must have been joined.
#[track_caller]
fn differences(document: &Document) -> &[String] {
    &document.companions.verification.as_ref().expect("the module after the pass is joined").differences
}
