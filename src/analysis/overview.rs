//! A module at a glance, as the inspector shows it when nothing is selected.

use super::companions::Companions;
use super::summary::Summary;
use super::{Block, Prose, Section, describe};
use crate::replay::Timeline;
use crate::units::count;

pub fn sections(timeline: &Timeline, companions: &Companions) -> Vec<Section> {
    let mut sections = Vec::from_iter(contradictions(timeline));
    let summary = Summary::counts(timeline);
    sections.push(summary.section());
    sections.extend(companions.sections(timeline, true));
    // The table of reasons can be long, so it goes below what the companion files say.
    sections.extend(summary.refusals().map(|table| Section::new("Refusals", vec![table])));
    sections.extend(describe::module_sections(timeline));
    if let Some(device) = &timeline.log.device {
        let fields = device.fields.iter().map(|(label, value)| (label.clone(), Prose::new(value)));
        sections.push(Section::new("GPU", vec![Block::Fields(fields.collect())]));
    }
    sections
}

/// That some steps don't fit the graph, which puts all that follows them in doubt.
pub fn warning(timeline: &Timeline) -> Option<String> {
    let (first, others) = timeline.contradictions.split_first()?;
    let more = if others.is_empty() {
        String::new()
    } else {
        format!(" Inspect lists {} more.", count(others.len()))
    };
    Some(format!(
        "the log contradicts the graph at {first}.{more} From there on, the replay may not be what XLA did."
    ))
}

fn contradictions(timeline: &Timeline) -> Option<Section> {
    let item = |found: &crate::replay::Contradiction| {
        Prose::default()
            .step(format!("Step {}", count(found.step as usize)), found.step)
            .text(format!(": {}.", found.problem))
    };
    let items: Vec<_> = timeline.contradictions.iter().map(item).collect();
    (!items.is_empty()).then(|| Section::new("Steps that contradict the graph", vec![Block::List(items)]))
}
