//! Backend configs, and the library calls that are fusions in all but name.

use super::{code, coded, field, link};
use crate::formats::backend_config::{self, Config, onednn};
use crate::formats::norm::{self, Norm, Place, Port};
use crate::program::{Family, NodeId, Program};
use crate::replay::Timeline;
use crate::report::{Block, Cell, Prose, Section, Table};
use crate::units;

/// How many rows a table of calls has at most.
const LISTED_CALLS: usize = 200;

/// What a library call, or a member of one, does.
pub fn headline(program: &Program, node: NodeId) -> Option<String> {
    if !matches!(program.family(node), Family::Library | Family::Elementwise) {
        return None;
    }
    let member = || onednn::stage(program, node);
    fused_work(program, node).or_else(|| program.target(node).or_else(member).map(str::to_owned))
}

/// The work of a cuDNN norm or a oneDNN call.
fn fused_work(program: &Program, node: NodeId) -> Option<String> {
    program.target(node)?;
    let Some(body) = program.fusion_body(node) else {
        let norm = norm::Kind::of(program, node).map(|kind| kind.title.to_owned());
        return norm.or_else(|| Some(format!("oneDNN {}", onednn::Call::of(program, node)?.primitive.name)));
    };
    let members = program.computations[body].instructions.iter();
    Some(members.filter_map(|&member| onednn::stage(program, member)).collect::<Vec<_>>().join(" → "))
}

/// The calls that took arithmetic away from the fusion pass.
pub fn module_section(timeline: &Timeline) -> Option<Section> {
    let program = &timeline.program;
    let calls = program.instructions.keys().filter(|&node| program.family(node) == Family::Library);
    let row = |node| {
        let work = Prose::new(fused_work(program, node)?);
        let result = code(program.short_shape(node));
        Some([link(timeline, node), work, result].map(Cell::Text).to_vec())
    };
    let rows: Vec<_> = calls.filter_map(row).collect();
    let columns = vec!["Call", "Work", "Result"];
    (!rows.is_empty())
        .then(|| Section::new("Fused in libraries", super::first_rows(Table { columns, rows }, LISTED_CALLS)))
}

/// A config as fields, or as text if it isn't JSON.
pub fn config_section(program: &Program, node: NodeId) -> Option<Section> {
    let block = match backend_config::decode(program, node)? {
        Config::Text(text) => Block::Code(text),
        Config::Message { partitions, fields } => {
            let mut fields = coded(fields);
            if !partitions.is_empty() {
                let parts: Vec<_> = partitions.iter().map(u64::to_string).collect();
                let tasks = partitions.iter().fold(1, |tasks: u64, &parts| tasks.saturating_mul(parts));
                fields.push(field("Outer dimension partitions", code(parts.join(" × "))));
                fields.push(field("Parallel tasks", Prose::new(tasks.to_string())));
            }
            if fields.is_empty() {
                return None;
            }
            Block::Fields(fields)
        }
    };
    Some(Section::new("Backend config", vec![block]))
}

/// A oneDNN call's stages, each with the operands that it reads.
pub fn onednn_section(timeline: &Timeline, node: NodeId) -> Option<Section> {
    let call = onednn::Call::of(&timeline.program, node)?;
    let operands = timeline.program.operands(node);
    let inputs = &operands[..operands.len().min(call.primitive.inputs.len())];
    let mut stages = vec![code(call.primitive.name).text(" of ").nodes(timeline, inputs, 0, inputs.len())];
    for post_op in &call.post_ops {
        let stage = code(&post_op.name);
        stages.push(match (post_op.operand.and_then(|index| operands.get(index)), post_op.alpha) {
            (Some(&added), _) if post_op.name == "SUM" => {
                stage.text(" adds, in place, ").node(timeline, added, 0)
            }
            (Some(&added), _) => stage.text(" adds ").node(timeline, added, 0),
            (None, Some(alpha)) => stage.text(format!(" multiplies by {alpha}")),
            (None, None) => stage,
        });
    }
    let mut blocks = vec![Block::List(stages)];
    if call.is_stored_plus_one {
        let note = "This XLA stores padding, strides, dilations and spatial dimensions plus one. The config shows the true values";
        blocks.push(Block::Paragraph(Prose::new(note).inferred().text(".")));
    }
    Some(Section::new("oneDNN call", blocks))
}

/// A norm call's descriptor.
pub fn norm_section(timeline: &Timeline, node: NodeId) -> Option<Section> {
    let program = &timeline.program;
    let norm = Norm::of(program, node)?;
    let mut fields = vec![field("Kind", code(norm.kind.name))];
    if let Some(settings) = &norm.settings {
        let math = if settings.uses_tensor_cores { "with tensor cores" } else { "with default math" };
        fields.push(field("Epsilon", Prose::new(format!("{:e}", settings.epsilon))));
        fields.push(field("Algorithm", Prose::new(format!("{}, {math}", settings.algorithm))));
        fields
            .extend(settings.workspace_bytes.map(|size| field("Workspace", Prose::new(units::bytes(size)))));
    }
    let row = |port: &Port| {
        let place = match port.place {
            Place::Operand(operand) => Prose::new("from ").node(timeline, operand, 0),
            Place::Result(index) => {
                match timeline.users(node, 0).find(|&user| program.element_index(user) == Some(index)) {
                    Some(user) => Prose::new("to ").node(timeline, user, 0),
                    None => Prose::new(format!("result {index}")),
                }
            }
        };
        let [role, shape, place] =
            [Prose::new(port.role), code(program.shape_label(port.shape)), place].map(Cell::Text);
        vec![role, shape, Cell::bytes(program.shapes[port.shape].bytes), place]
    };
    let ports =
        Table { columns: vec!["Port", "Shape", "Size", "Value"], rows: norm.ports.iter().map(row).collect() };
    Some(Section::new("cuDNN norm descriptor", vec![Block::Fields(fields), Block::Table(ports)]))
}
