//! What the ops of the dialects that we know are, in HLO's terms.

use super::tree::Op;
use crate::formats::hlo::opcodes;
use crate::program::{Family, Kind, Role};

/// The names, without dialect, that HLO spells differently or doesn't have.
const FAMILIES: [(Family, &str); 8] = [
    (
        Family::Input,
        "global global_load global_load_const global_load_graph token empty full zeros ones arange rand get_device open_device",
    ),
    (
        Family::Elementwise,
        "neg exp expm1 log1p sin cos div pow pow_scalar pow_tensor sigmoid relu relu6 leaky_relu gelu silu typecast where \
         eq ne ge gt le lt logical_and logical_or logical_not logical_xor bitwise_and bitwise_or bitwise_xor \
         clamp_scalar clamp_tensor reciprocal fma square",
    ),
    (
        Family::Reduction,
        "sum mean max min prod argmax cumsum softmax max_pool2d avg_pool2d layer_norm rms_norm group_norm batch_norm",
    ),
    (
        Family::Reshaping,
        "broadcast_in_dim dynamic_broadcast_in_dim permute repeat repeat_interleave squeeze unsqueeze concatenate_heads \
         to_layout to_memory_config to_device from_device expand_shape collapse_shape",
    ),
    (
        Family::Indexing,
        "concat slice_static slice_dynamic embedding top_k fill_cache update_cache extract insert extract_slice insert_slice",
    ),
    (
        Family::Library,
        "dot_general matmul batch_matmul linear conv2d conv_transpose2d rotary_embedding scaled_dot_product_attention",
    ),
    (Family::Collective, "mesh_shard point_to_point distribute_tensor aggregate_tensor"),
    (Family::Control, "if case for forall composite load_cached manual_computation"),
];

/// The family of an op, whatever its dialect.
pub fn family(op: &Op) -> Family {
    let name = op.short_name();
    let listed = FAMILIES.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name));
    match listed.map_or_else(|| opcodes::family(&name.replace('_', "-")), |&(family, _)| family) {
        Family::Other if op.name.starts_with("arith.") || op.name.starts_with("math.") => Family::Elementwise,
        family => family,
    }
}

/// The special kind of an op, if it has one.
pub fn kind(op: &Op) -> Kind {
    match op.short_name() {
        "constant" if op.uses().next().is_none() => Kind::Constant,
        "while" | "if" | "case" | "for" | "forall" => Kind::ControlFlow,
        // Like the tuple at the root of an HLO computation, these only gather results.
        "return" | "output" | "yield" | "tuple" => Kind::Tuple,
        _ => Kind::Other,
    }
}

/// What an op runs one of its regions as, in the words of HLO's attributes.
pub fn region_role(op: &Op, index: usize) -> &'static str {
    match (op.short_name(), index) {
        ("while", 0) => "condition",
        ("if", 0) => "true_computation",
        ("if", _) => "false_computation",
        ("case", _) => "branch",
        _ => "body",
    }
}

/// Whether an op only holds other modules or functions.
pub fn is_module(op: &Op) -> bool {
    op.short_name().ends_with("module")
}

/// Whether an op defines a function, body included.
pub fn is_function(op: &Op) -> bool {
    matches!(op.short_name(), "func" | "subgraph") && !op.regions.is_empty() && op.symbol().is_some()
}

/// Whether an op only declares a symbol.
pub fn is_declaration(op: &Op) -> bool {
    matches!(op.short_name(), "global" | "func" | "subgraph" | "mesh" | "device")
}

/// An op's role, apart from any access to a global.
pub fn role(op: &Op) -> Role {
    match op.short_name() {
        "deallocate" | "dealloc" if op.results.is_empty() => Role::Housekeeping,
        "get_device" | "open_device" | "close_device" | "token" | "empty" | "alloc" => Role::Idle,
        "mesh_shard" if op.attribute("shard_type").is_some_and(|kind| kind.contains("identity")) => {
            Role::Idle
        }
        _ if is_declaration(op) => Role::Idle,
        _ => Role::Plain,
    }
}
