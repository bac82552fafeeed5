//! The names that we give to parts, and the ops that we name them after.

use super::landmarks::short_opcode;
use super::ops::Ops;
use super::{PartId, PartKind, ScopeTree};
use crate::limits;
use crate::lists::{Ordered, ranked};
use crate::program::{Kind, NodeId, Phase, Program, ShapeId};

pub const BLOCK: &str = "block N";
pub const ENTRY: &str = "entry";
pub const FUNCTIONS: &str = "called computations";
pub const LOOP: &str = "loop";
pub const NORM: &str = "gradient norm";
pub const OPTIMISER: &str = "optimiser";
pub const RESULTS: &str = "results";
pub const SCALARS: &str = "shared scalars";
pub const TIMES: &str = " ×";
pub const TOTALS: &str = "totals";
pub const UPDATE: &str = "update";

/// The most landmarks in one name.
const NAMED_LANDMARKS: usize = 4;
/// A summary looks at no more instructions than this, from the start of its part.
const SUMMARISED_NODES: usize = 600;
/// The most words of a parameter's path in a name, from its end.
const PATH_WORDS: usize = 3;

/// Ops that tell what a part does, the most telling first. Each has its name, and the opcodes that it stands for
/// without their dialect. A library call also counts if its name or target holds one of the first three's.
pub const LANDMARKS: [(&str, &str); 20] = [
    ("attention", "attention attn fmha sdpa"),
    ("convolution", "conv"),
    ("matmul", "dot matmul gemm linear"),
    ("softmax", "softmax"),
    ("norm", "rsqrt layer_norm rms_norm group_norm batch_norm batch-norm-training batch-norm-inference"),
    ("all-to-all", "all-to-all all_to_all ragged-all-to-all"),
    ("sort", "sort topk top_k"),
    ("scatter", "scatter"),
    ("gather", "gather embedding"),
    ("pooling", "select-and-scatter max_pool2d avg_pool2d"),
    ("tanh", "tanh"),
    ("sigmoid", "logistic sigmoid silu"),
    ("gelu", "erf gelu"),
    ("rotation", "sine cosine sin cos rotary_embedding"),
    ("random numbers", "rng rng-bit-generator rng_bit_generator rand"),
    ("library call", ""),
    ("reduce-scatter", "reduce-scatter reduce_scatter"),
    ("all-gather", "all-gather all_gather"),
    ("all-reduce", "all-reduce all_reduce"),
    ("permute", "collective-permute collective_permute"),
];
// Indices of the landmarks that some rule names.
pub const MATMUL: u8 = 2;
pub const SOFTMAX: u8 = 3;
pub const GATHER: u8 = 8;
pub const SIGMOID: u8 = 11;
pub const LIBRARY_CALL: u8 = 15;

pub fn block(number: usize) -> String {
    format!("block {number}")
}

pub fn fold(stem: &str, count: usize) -> String {
    format!("{stem}{TIMES}{count}")
}

pub fn unfolded(name: &str) -> &str {
    name.split(TIMES).next().unwrap_or_default()
}

/// `layer_N` for `layer_12`.
pub fn stem(name: &str) -> String {
    let name = limits::clipped(name);
    let Some(last) = name.rfind(|letter: char| letter.is_ascii_digit()) else { return name.to_owned() };
    format!("{}N{}", name[..last].trim_end_matches(|letter: char| letter.is_ascii_digit()), &name[last + 1..])
}

pub fn range(names: &[String]) -> String {
    match names {
        [first, _, .., last] => format!("{first} … {last}"),
        _ => names.join(", "),
    }
}

/// The name of a part that holds only one other. Of a long chain, the two ends are kept.
pub fn joined(outer: &str, inner: &str) -> String {
    let innermost = inner.rsplit(" › ").next().unwrap_or_default();
    if outer.is_empty() { innermost.to_owned() } else { format!("{outer} › {innermost}") }
}

/// Flax names a method's scope after its module: `attention.apply` within `attention` is `apply`.
pub fn scope(outer: &str, name: &str) -> String {
    let method = name.strip_prefix(outer).and_then(|rest| rest.strip_prefix('.'));
    let is_method = |method: &&str| method.starts_with(|letter: char| !letter.is_ascii_digit());
    limits::clipped(method.filter(is_method).unwrap_or(name)).to_owned()
}

pub fn pass(phase: Phase) -> &'static str {
    match phase {
        Phase::Plain => "gradients",
        Phase::Forward => "forward pass",
        Phase::Rematerialised => "rematerialised",
        Phase::Backward => "backward pass",
    }
}

/// The name of a loop, a conditional or a call.
pub fn control(program: &Program, node: NodeId) -> String {
    match (short_opcode(program, node), program.calls(node)) {
        ("while" | "for" | "forall", _) => LOOP.to_owned(),
        ("conditional" | "if" | "case", _) => "conditional".to_owned(),
        (_, [call]) => limits::clipped(program.computation_name(call.computation)).to_owned(),
        (opcode, _) => limits::clipped(opcode).to_owned(),
    }
}

/// The name of the part that holds such an instruction itself.
pub fn control_op(program: &Program, node: NodeId) -> String {
    match short_opcode(program, node) {
        "while" => "loop state".to_owned(),
        opcode => format!("{} op", limits::clipped(opcode)),
    }
}

pub fn body(role: &str, index: usize) -> String {
    match role {
        "condition" => "condition".to_owned(),
        "true_computation" => "if true".to_owned(),
        "false_computation" => "if false".to_owned(),
        "branch" | "branch_computations" => format!("branch {index}"),
        _ => "body".to_owned(),
    }
}

/// The shape that a strand works on.
pub fn strand_shape(ops: &Ops, nodes: &[NodeId]) -> ShapeId {
    let first = parameter(ops, nodes).or(nodes.first().copied());
    first.map(|node| ops.program.first_result(node)).unwrap_or_default()
}

/// The first parameter that a strand reads, which is the weight if the optimiser's state follows the weights.
fn parameter(ops: &Ops, nodes: &[NodeId]) -> Option<NodeId> {
    let operands = nodes.iter().flat_map(|&node| ops.program.operands(node));
    let numbered = operands.filter_map(|&node| match ops.program.instructions[node].kind {
        Kind::Parameter(number) if !ops[node].is_uniform => Some((number, node)),
        _ => None,
    });
    Some(numbered.min()?.1)
}

/// Each strand goes by the path of its parameter, less the start that all share, or else by its shape.
pub fn strands(ops: &Ops, strands: &[Vec<NodeId>]) -> Vec<String> {
    let program = ops.program;
    let path = |nodes: &Vec<NodeId>| {
        let Some(node) = parameter(ops, nodes) else { return Vec::new() };
        // JAX turns `params['mlp']` into the instruction name `params__mlp__`, which a dump keeps.
        let is_stated = program.op_name(node).contains('[');
        let text = limits::clipped(if is_stated { program.op_name(node) } else { program.name_of(node) });
        let text = if is_stated { text } else { text.rsplit_once('.').map_or(text, |(stem, _)| stem) };
        let words = text.split(['[', ']', '\'', '\\', '.']).flat_map(|word| word.split("__"));
        let words: Vec<_> =
            words.map(|word| word.trim_matches('_')).filter(|word| !word.is_empty()).collect();
        if words.len() > 1 { words } else { Vec::new() }
    };
    let paths: Vec<_> = strands.iter().map(path).collect();
    let shares = |index: usize| {
        let mut words =
            paths.iter().filter(|path| !path.is_empty()).map(|path| path[..path.len() - 2].get(index));
        words.next().is_some_and(|first| first.is_some() && words.all(|word| word == first))
    };
    let shared = (0..).take_while(|&index| shares(index)).count();
    let name = |(path, nodes): (&Vec<&str>, &Vec<NodeId>)| match path.len() {
        0 => program.shape_label(strand_shape(ops, nodes)),
        words => path[shared.max(words.saturating_sub(PATH_WORDS))..].join("."),
    };
    paths.iter().zip(strands).map(name).collect()
}

/// Names the parts that have no name yet, and gives each its summary.
pub fn name_parts(tree: &mut ScopeTree, ops: &Ops, loss: Option<NodeId>) {
    for id in tree.parts().rev() {
        let part = &tree[id];
        let contents = match (part.kind, tree.instances(id).get(1)) {
            // The first repeat also holds what all of them share.
            (PartKind::Repeats, Some(&second)) => contents(ops, tree.nodes(second)),
            (PartKind::Root | PartKind::Phase | PartKind::Range | PartKind::Plumbing, _) => String::new(),
            _ => contents(ops, tree.nodes(id)),
        };
        let (name, summary) = match part.kind {
            PartKind::Range => (range_name(tree, id), contents),
            PartKind::Loop { .. } if !part.summary.is_empty() && id != tree.root() => {
                (format!("{} ({})", part.summary, part.name), contents)
            }
            _ if !part.name.is_empty() || id == tree.root() => (part.name.clone(), contents),
            _ => match role(tree, id, ops, loss) {
                Some(role) => (role.to_owned(), contents),
                None if contents.is_empty() => (commonest_ops(ops, tree.nodes(id)), contents),
                None => (contents, String::new()),
            },
        };
        let part = &mut tree.parts[id.0 as usize];
        (part.name, part.summary) = (name, summary);
    }
}

fn range_name(tree: &ScopeTree, range: PartId) -> String {
    let name = |child: Option<&PartId>| child.map_or("", |&child| &tree[child].name);
    let (first, last) = (name(tree[range].children.first()), name(tree[range].children.last()));
    format!("{} … {}", first.split(" … ").next().unwrap_or(first), last.rsplit(" … ").next().unwrap_or(last))
}

/// What a part at either end of a model is there for.
fn role(tree: &ScopeTree, part: PartId, ops: &Ops, loss: Option<NodeId>) -> Option<&'static str> {
    let nodes = tree.nodes(part).iter().take(SUMMARISED_NODES);
    let is_heavy = nodes.clone().any(|&node| ops[node].is_heavy);
    if loss.and_then(|loss| tree.part_of(loss)).is_some_and(|leaf| tree.contains(part, leaf)) {
        return Some(if is_heavy { "output and loss" } else { "loss" });
    }
    let is_first = tree[part].nodes.start == 0 && !is_heavy;
    (is_first && nodes.clone().any(|&node| ops[node].landmark == Some(GATHER))).then_some("embedding")
}

/// Such as `norm → 2 matmuls → softmax`. If that would be long, the most telling landmarks in no order.
fn contents(ops: &Ops, nodes: &[NodeId]) -> String {
    let mut all: Vec<_> =
        nodes.iter().take(SUMMARISED_NODES).filter_map(|&node| ops[node].landmark).collect();
    // Communication is named only where nothing else is.
    if all.iter().any(|&landmark| landmark <= LIBRARY_CALL) {
        all.retain(|&landmark| landmark <= LIBRARY_CALL);
    }
    let is_whole = nodes.len() <= SUMMARISED_NODES;
    let word = |landmark: u8, count: usize| match LANDMARKS[usize::from(landmark)].0 {
        name if count > 1 && is_whole && (1..=MATMUL).contains(&landmark) => format!("{count} {name}s"),
        name => name.to_owned(),
    };
    let steps = all.chunk_by(|a, b| a == b);
    if steps.clone().count() <= NAMED_LANDMARKS {
        return steps.map(|same| word(same[0], same.len())).collect::<Vec<_>>().join(" → ");
    }
    let counts = (0..LANDMARKS.len() as u8).map(|it| (it, all.iter().filter(|&&other| other == it).count()));
    let words = counts.filter(|&(_, count)| count > 0).map(|(landmark, count)| word(landmark, count));
    words.take(NAMED_LANDMARKS).collect::<Vec<_>>().join(", ")
}

/// Such as `multiply, add`.
fn commonest_ops(ops: &Ops, nodes: &[NodeId]) -> String {
    let nodes = &nodes[..nodes.len().min(SUMMARISED_NODES)];
    let mut counts = Ordered::<&str, usize>::default();
    let computes = nodes.iter().any(|&node| ops[node].computes);
    for &node in nodes.iter().filter(|&&node| ops[node].computes || !computes) {
        let root = ops.program.fusion_body(node).and_then(|body| ops.program.computations[body].root);
        *counts.entry(limits::clipped(short_opcode(ops.program, root.unwrap_or(node)))).or_default() += 1;
    }
    let counts = ranked(counts.into_iter().collect(), |&(_, count)| count as f64);
    counts.iter().take(2).map(|&(opcode, _)| opcode).collect::<Vec<_>>().join(", ")
}
