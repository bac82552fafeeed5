//! Collectives: the places where data crosses devices, and so where fusion stops.

use super::{code, coded, field, link};
use crate::formats::collective::{Collective, Pattern};
use crate::lists::Arrange;
use crate::program::{Family, NodeId, Program};
use crate::replay::Timeline;
use crate::report::{Block, Cell, Prose, Section, Table};
use crate::units::{self, plural};

/// How many of the largest collectives a module's table lists.
const LISTED: usize = 50;

/// A collective's devices, sizes and fields.
pub fn node_section(timeline: &Timeline, node: NodeId) -> Option<Section> {
    let program = &timeline.program;
    let collective = Collective::of(program, node)?;
    let size = |label, bytes: Option<u64>| Some(field(label, Prose::new(units::bytes(bytes?))));
    // The result of an asynchronous start also holds its operands and a context.
    let result = if program.opcode(node).ends_with("-start") { None } else { program.shape(node).bytes };
    let mut fields =
        Vec::from_iter(devices(&collective).map(|devices| field("Devices", Prose::new(devices))));
    if !collective.axes.is_empty() {
        fields.push(field("Mesh axis", code(collective.axes.join(", "))));
    }
    fields.extend(size("Bytes in", bytes_in(program, node)).into_iter().chain(size("Bytes out", result)));
    let meaning = if collective.moves_data {
        "A fusion boundary: its operands and results are whole buffers in memory."
    } else {
        "It moves no data: the tensor is already split."
    };
    fields.extend(coded(collective.fields));
    Some(Section::new("Collective", vec![Block::Paragraph(Prose::new(meaning)), Block::Fields(fields)]))
}

/// The module's collectives, largest first.
pub fn module_section(timeline: &Timeline) -> Option<Section> {
    let program = &timeline.program;
    let found = program.instructions.keys().filter_map(|node| Some((node, Collective::of(program, node)?)));
    let (moving, idle): (Vec<_>, Vec<_>) = found.partition(|(_, collective)| collective.moves_data);
    if moving.is_empty() && idle.is_empty() {
        return None;
    }
    let sizes = moving.iter().map(|&(node, _)| bytes_in(program, node).unwrap_or_default());
    let mut order: Vec<_> = sizes.clone().map(|bytes| u64::MAX - bytes).zip(0..moving.len()).collect();
    order.arrange();
    let row = |(node, collective): &(NodeId, Collective)| {
        let mut among = Prose::new(devices(collective).unwrap_or_default());
        if !collective.axes.is_empty() {
            among = among.text(" on axis ").code(collective.axes.join(", "));
        }
        vec![
            Cell::Text(link(timeline, *node).text(" ").code(program.opcode(*node))),
            Cell::Text(among),
            if collective.moves_data { Cell::bytes(bytes_in(program, *node)) } else { Cell::Bytes(0) },
        ]
    };
    let rows = order.iter().map(|&(_, index)| &moving[index]).chain(&idle).map(row).collect();
    let total = units::bytes(sizes.fold(0, u64::saturating_add));
    let mut summary =
        format!("{} with {total} of operands. Fusion stops at each.", plural(moving.len(), "collective"));
    if !idle.is_empty() {
        summary += &format!(" No data moves in {}.", plural(idle.len(), "further shard op"));
    }
    let table = Table { columns: vec!["Collective", "Devices", "Bytes in"], rows };
    let blocks = [Block::Paragraph(Prose::new(summary))].into_iter().chain(super::first_rows(table, LISTED));
    Some(Section::new("Collectives", blocks.collect()))
}

/// That a node is a collective, or half of one, and so stops fusion.
pub fn boundary_note(timeline: &Timeline, node: NodeId) -> Option<Prose> {
    let program = &timeline.program;
    if program.family(node) != Family::Collective {
        return None;
    }
    let start = match program.operands(node) {
        &[start, ..] if program.opcode(node).ends_with("-done") => start,
        _ => node,
    };
    let collective = Collective::of(program, start)?;
    let named = link(timeline, node);
    if !collective.moves_data {
        return Some(named.text(" marks a tensor as already split over the devices, and moves no data."));
    }
    let mut details =
        Vec::from_iter(bytes_in(program, start).map(|bytes| format!("{} in", units::bytes(bytes))));
    details.extend(caption(&collective));
    let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join("; ")) };
    Some(
        named.text(format!(
            " is a collective{details}. Data crosses devices there, so it is a fusion boundary."
        )),
    )
}

/// The devices and the mesh axis in a few words.
pub fn caption(collective: &Collective) -> Option<String> {
    let axes =
        (!collective.axes.is_empty()).then(|| format!("along mesh axis {}", collective.axes.join(" and ")));
    let parts: Vec<_> = devices(collective).into_iter().chain(axes).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn devices(collective: &Collective) -> Option<String> {
    match &collective.pattern {
        Pattern::Groups(groups) => {
            let (count, size) = groups.count_and_size();
            Some(format!("{} of {}", plural(count, "group"), plural(size, "device")))
        }
        Pattern::Shards(groups) => Some(match groups.count_and_size() {
            (1, size) => format!("a copy on each of {}", plural(size, "device")),
            (count, size) => format!("{}, each on {}", plural(count, "shard"), plural(size, "device")),
        }),
        Pattern::Pairs(pairs) => Some(plural(pairs.len(), "source-target pair")),
        Pattern::Unknown => None,
    }
}

/// The size of the operands. A handle to a device, which has none, doesn't count.
fn bytes_in(program: &Program, node: NodeId) -> Option<u64> {
    program
        .operands(node)
        .iter()
        .filter_map(|&operand| program.shape(operand).bytes)
        .reduce(u64::saturating_add)
}
