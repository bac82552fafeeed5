//! What the modules around the pass, the final module and source files add to a dump.

mod corpus;
mod examples;
mod kernels;

use fusionscope::compilation::Compilation;

/// The differences from XLA's output, which must have been joined.
#[track_caller]
fn differences(compilation: &Compilation) -> &[String] {
    &compilation.check.as_ref().expect("the module after the pass is joined").1.differences
}
