//! Runs the function of `tests/support/exercise.rs` that the variable `FUZZ` names.
#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<fusionscope_fuzz::Target> =
    LazyLock::new(|| fusionscope_fuzz::target(&std::env::var("FUZZ").unwrap_or_default()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET(bytes);
});
