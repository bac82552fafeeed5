//! Binary protobuf, written by hand.

use prost::encoding::{bytes, uint64};

pub fn number(field: u32, value: u64) -> Vec<u8> {
    let mut encoded = Vec::new();
    uint64::encode(field, &value, &mut encoded);
    encoded
}

/// A delimited field whose content is all the parts.
pub fn nested(field: u32, parts: &[Vec<u8>]) -> Vec<u8> {
    let mut encoded = Vec::new();
    bytes::encode(field, &parts.concat(), &mut encoded);
    encoded
}

pub fn text(field: u32, text: &str) -> Vec<u8> {
    nested(field, &[text.into()])
}
