//! A module's globals, with their readers and writers.

use super::{code, field, link, located};
use crate::program::{Global, NodeId, Program, Role};
use crate::replay::Timeline;
use crate::report::{Block, Cell, Prose, Section, Table};
use crate::units;

/// How many loads or stores are named in a table's cell, and in a global's own section.
const IN_A_CELL: usize = 3;
const IN_A_SECTION: usize = 50;

/// The name of the global with this index.
pub fn name(program: &Program, index: u32) -> &str {
    program.name_of(program.annotations.globals[index as usize].declaration)
}

/// The global that a node is, loads or stores.
pub fn node_section(timeline: &Timeline, node: NodeId) -> Option<Section> {
    let program = &timeline.program;
    let (Role::State(index) | Role::Load(index) | Role::Store(index)) = program.annotations.role(node) else {
        return None;
    };
    let global = &program.annotations.globals[index as usize];
    let initial = &program.strings[global.initial];
    let fields = vec![
        field("Name", link(timeline, global.declaration)),
        field("Type", code(program.shape_text(global.declaration))),
        field("Mutability", mutability(global)),
        field("Visibility", Prose::new(&program.strings[global.visibility])),
        field("Initial value", if initial.is_empty() { Prose::new("none") } else { code(initial) }),
        field("Readers", accesses(timeline, &global.loads, IN_A_SECTION)),
        field("Writers", accesses(timeline, &global.stores, IN_A_SECTION)),
    ];
    Some(Section::new("Global", vec![Block::Fields(fields)]))
}

/// The table of globals, in the file's order.
pub fn module_section(timeline: &Timeline) -> Option<Section> {
    let program = &timeline.program;
    let row = |global: &Global| {
        let shape = program.short_shape(global.declaration);
        let what =
            link(timeline, global.declaration).text(" ").code(shape).text(" ").then(mutability(global));
        vec![
            Cell::bytes(program.shape(global.declaration).bytes),
            Cell::Text(what),
            Cell::Text(accesses(timeline, &global.loads, IN_A_CELL)),
            Cell::Text(accesses(timeline, &global.stores, IN_A_CELL)),
        ]
    };
    let rows: Vec<_> = program.annotations.globals.iter().map(row).collect();
    let columns = vec!["Size", "Global", "Readers", "Writers"];
    (!rows.is_empty()).then(|| Section::new("Globals", vec![Block::Table(Table { columns, rows })]))
}

fn mutability(global: &Global) -> Prose {
    Prose::new(if global.is_mutable { "mutable" } else { "constant" })
}

fn accesses(timeline: &Timeline, nodes: &[NodeId], most: usize) -> Prose {
    let Some((&first, others)) = nodes.split_first() else { return Prose::new("none") };
    let named = others.iter().take(most - 1);
    let named =
        named.fold(located(timeline, first), |prose, &node| prose.text(", ").then(located(timeline, node)));
    match nodes.len().saturating_sub(most) {
        0 => named,
        rest => named.text(format!(" and {} more", units::count(rest))),
    }
}
