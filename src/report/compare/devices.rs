//! How the two sides' GPUs differ.

use crate::compilation::Compilation;
use crate::lineage::{Both, Side};
use crate::program::Device;
use crate::report::{Block, Prose, Section};

/// The fields in which two GPUs differ, with each side's value if it states one.
pub fn differences(sides: Both<&Compilation>) -> Vec<(&str, Both<Option<&str>>)> {
    fn value<'a>(device: &'a Device, label: &str) -> Option<&'a str> {
        device.fields.iter().find(|field| field.0 == label).map(|field| field.1.as_str())
    }
    let device = |side: Side| sides[side].device();
    let (Some(a), Some(b)) = (device(Side::A), device(Side::B)) else { return Vec::new() };
    let labels = a.fields.iter().chain(b.fields.iter().filter(|field| value(a, &field.0).is_none()));
    let fields = labels.map(|(label, _)| (label.as_str(), Both { a: value(a, label), b: value(b, label) }));
    fields.filter(|(_, values)| values.a != values.b).collect()
}

pub fn section(sides: Both<&Compilation>) -> Option<Section> {
    let (mut fields, mut one_sided) = (Vec::new(), Vec::new());
    for (label, values) in differences(sides) {
        match values.a.zip(values.b) {
            Some((a, b)) => fields.push((label.to_owned(), Prose::new(format!("{a} → {b}")))),
            None => one_sided.push(label),
        }
    }
    // Newer compilers state more fields, which is no difference between the GPUs.
    if fields.is_empty() {
        return None;
    }
    if !one_sided.is_empty() {
        fields.push(("Stated by one side".to_owned(), Prose::new(one_sided.join("; "))));
    }
    Some(Section::new("GPUs", vec![Block::Fields(fields)]))
}
