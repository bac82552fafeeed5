//! MLIR text.
#![no_main]

use fusionscope::formats::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fusionscope_fuzz::open(bytes, |format| format == Format::Mlir);
});
