//! Binary protobuf: dumps and norm descriptors.
#![no_main]

use fusionscope::formats::{Format, dump, norm};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fusionscope_fuzz::open(bytes, |format| {
        matches!(
            format,
            Format::Dump(dump::Encoding::Binary) | Format::NormDescriptor(norm::Encoding::Binary)
        )
    });
});
