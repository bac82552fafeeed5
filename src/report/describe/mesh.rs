//! A small picture of the devices that a collective connects.

use super::collectives;
use crate::formats::collective::{Collective, Groups, Pattern};
use crate::program::NodeId;
use crate::replay::Timeline;
use crate::units;

/// A picture has at most this many rows and columns.
const SIDE: u32 = 16;

/// A grid of devices.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub rows: u32,
    pub columns: u32,
    /// Row by row. The last row can be short.
    pub cells: Vec<MeshCell>,
    /// Indices into `cells`, from source to target.
    pub arrows: Vec<(u32, u32)>,
    pub caption: String,
}

/// One device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshCell {
    pub device: u32,
    /// The group that it exchanges data with, or the shard that it holds.
    pub group: Option<u32>,
}

/// The picture for a collective whose devices the file names.
pub fn mesh(timeline: &Timeline, node: NodeId) -> Option<Mesh> {
    let collective = Collective::of(&timeline.program, node)?;
    let (groups, pairs) = match &collective.pattern {
        Pattern::Groups(groups) | Pattern::Shards(groups) => (Some(groups), &[][..]),
        Pattern::Pairs(pairs) => (None, &pairs[..]),
        Pattern::Unknown => return None,
    };
    let named = pairs.iter().map(|&(source, target)| source.max(target).saturating_add(1));
    let named = named.chain(groups.map(Groups::devices)).max()?;
    let declared = collective.mesh.iter().fold(1, |devices: u32, &size| devices.saturating_mul(size));
    let devices = named.max(declared);
    let columns = match (collective.mesh.last(), groups) {
        (Some(&innermost), _) if declared == devices => innermost,
        (_, Some(groups)) => natural_width(groups),
        _ => devices,
    };
    let (columns, shown) = (columns.clamp(1, SIDE), devices.min(columns.clamp(1, SIDE) * SIDE));
    let cell = |device| MeshCell { device, group: groups.and_then(|groups| groups.group_of(device)) };
    let arrows = pairs.iter().copied().filter(|&(source, target)| source.max(target) < shown);
    let mut caption = collectives::caption(&collective)?;
    if shown < devices {
        caption += &format!(" (the first {shown} of {} devices)", units::count(devices as usize));
    }
    Some(Mesh {
        rows: shown.div_ceil(columns),
        columns,
        cells: (0..shown).map(cell).collect(),
        arrows: arrows.take(shown as usize).collect(),
        caption,
    })
}

/// The width at which neighbouring devices' groups are rows, and strided groups are columns.
fn natural_width(groups: &Groups) -> u32 {
    let (count, size) = groups.count_and_size();
    (if groups.group_of(0) == groups.group_of(1) { size } else { count }) as u32
}
