//! A module at a glance, as the inspector shows it when nothing is selected.

use super::companions::Companions;
use super::summary::Summary;
use super::{Block, Prose, Section, describe};
use crate::replay::Timeline;
use crate::units::count;

pub fn sections(timeline: &Timeline, companions: &Companions) -> Vec<Section> {
    let mut sections = Vec::from_iter(contradictions(timeline));
    sections.extend(Summary::counts(timeline).sections());
    sections.extend(companions.sections(timeline));
    sections.extend(describe::module_sections(timeline));
    if let Some(device) = &timeline.log.device {
        let fields = device.fields.iter().map(|(label, value)| (label.clone(), Prose::new(value)));
        sections.push(Section::new("GPU", vec![Block::Fields(fields.collect())]));
    }
    sections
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
