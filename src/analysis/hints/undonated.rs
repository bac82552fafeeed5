//! Results that are the next value of an argument, and could take over its memory if it were donated.

use foldhash::HashSet;

use super::trace::{ancestors, definition, is_broadcast, whole};
use super::{Site, is_loop, large, shape_of};
use crate::compilation::{Output, Stage};
use crate::program::{Kind, NodeId, Runs, ShapeKind};
use crate::replay::Timeline;

pub fn sites(stage: &Stage) -> Vec<Site> {
    let (timeline, program, mut sites) = (stage.timeline(), stage.program(), Vec::new());
    // A fragment may have lost the line that says what is donated.
    let (Some(entry), None) = (program.entry, &program.annotations.fragment) else { return sites };
    let Some(root) = program.computations[entry].root else { return sites };
    let parts = match &program.shape(root).kind {
        ShapeKind::Tuple(parts) => (0..parts.len()).map(Some).collect(),
        _ => vec![None],
    };
    let mut taken: HashSet<_> = program.aliases.iter().map(|alias| alias.parameter).collect();
    let aliased: HashSet<_> =
        program.aliases.iter().map(|it| it.result_path.first().map(|&part| part as usize)).collect();
    for part in parts.into_iter().filter(|part| !aliased.contains(part)) {
        let result = Output { node: root, part };
        let shape = shape_of(program, result);
        let Some(bytes) = large(program, shape) else { continue };
        let free_argument = |node: NodeId| match program.kind(node) {
            Kind::Parameter(number)
                if program.instructions[node].shape == shape && !taken.contains(&number) =>
            {
                Some((number, node))
            }
            _ => None,
        };
        // Of a momentum and the gradient that is added to it, the state is the earlier argument by custom.
        let sources = ancestors(timeline, result, &|value| earlier_values(timeline, value));
        if let Some((number, node)) = sources.into_iter().filter_map(free_argument).min() {
            taken.insert(number);
            let reader = timeline.representative(definition(timeline, result).node, timeline.end());
            sites.push(Site { node, shape, reader, between: None, bytes: Runs::ONCE.times(bytes) });
        }
    }
    sites
}

/// The values that an op's result may be an update of. Any other argument is likely to be needed after the call.
fn earlier_values(timeline: &Timeline, Output { node, part }: Output) -> Vec<Output> {
    let program = &timeline.program;
    match (program.opcode(node), program.operands(node)) {
        (_, &[state]) if is_loop(program, node) => vec![Output { node: state, part }],
        // The old value comes first in a sum, or else it decays, as in `gradient + 0.9 * momentum`.
        ("add", &[a, b]) if program.opcode(definition(timeline, whole(b)).node) == "multiply" => {
            vec![whole(a), whole(b)]
        }
        ("select", &[_, a, b]) => vec![whole(a), whole(b)],
        ("multiply" | "divide", &[value, factor]) | ("multiply", &[factor, value])
            if is_broadcast(timeline, factor) =>
        {
            vec![whole(value)]
        }
        (
            "add"
            | "subtract"
            | "convert"
            | "copy"
            | "transpose"
            | "reshape"
            | "dynamic-update-slice"
            | "scatter",
            &[value, ..],
        ) => {
            vec![whole(value)]
        }
        _ => Vec::new(),
    }
}
