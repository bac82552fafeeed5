//! What HLO's opcodes and element types are.

use crate::program::Family;

/// The family of an HLO opcode. An asynchronous half belongs with the op that it wraps.
pub fn family(opcode: &str) -> Family {
    match opcode {
        "parameter"
        | "constant"
        | "iota"
        | "partition-id"
        | "replica-id"
        | "infeed"
        | "rng"
        | "rng-bit-generator"
        | "rng-get-and-update-state" => Family::Input,
        "abs"
        | "acos"
        | "acosh"
        | "add"
        | "and"
        | "asin"
        | "asinh"
        | "atan"
        | "atan2"
        | "atanh"
        | "bitcast-convert"
        | "cbrt"
        | "ceil"
        | "clamp"
        | "compare"
        | "complex"
        | "convert"
        | "copy"
        | "cosh"
        | "cosine"
        | "count-leading-zeros"
        | "divide"
        | "erf"
        | "exponential"
        | "exponential-minus-one"
        | "exp2"
        | "floor"
        | "fma"
        | "imag"
        | "is-finite"
        | "log"
        | "log2"
        | "log-plus-one"
        | "logistic"
        | "map"
        | "maximum"
        | "minimum"
        | "mulhi"
        | "multiply"
        | "negate"
        | "not"
        | "or"
        | "popcnt"
        | "power"
        | "real"
        | "reduce-precision"
        | "remainder"
        | "round-nearest-afz"
        | "round-nearest-even"
        | "rsqrt"
        | "select"
        | "shift-left"
        | "shift-right-arithmetic"
        | "shift-right-logical"
        | "sign"
        | "sine"
        | "sinh"
        | "sqrt"
        | "stochastic-convert"
        | "subtract"
        | "tan"
        | "tanh"
        | "xor" => Family::Elementwise,
        "reduce"
        | "reduce-window"
        | "select-and-scatter"
        | "scan"
        | "batch-norm-training"
        | "batch-norm-inference"
        | "batch-norm-grad" => Family::Reduction,
        "bitcast" | "broadcast" | "reshape" | "dynamic-reshape" | "transpose" | "reverse" => {
            Family::Reshaping
        }
        "slice"
        | "dynamic-slice"
        | "dynamic-update-slice"
        | "gather"
        | "scatter"
        | "concatenate"
        | "pad"
        | "sort"
        | "topk" => Family::Indexing,
        "dot" | "ragged-dot" | "scaled-dot" | "convolution" | "custom-call" | "fft" | "cholesky"
        | "triangular-solve" => Family::Library,
        "all-gather"
        | "all-reduce"
        | "all-to-all"
        | "ragged-all-to-all"
        | "reduce-scatter"
        | "collective-permute"
        | "collective-broadcast"
        | "send"
        | "recv" => Family::Collective,
        "while" | "conditional" | "call" | "async" => Family::Control,
        _ => match opcode.rsplit_once('-') {
            Some((wrapped, "start" | "update" | "done")) if wrapped.len() < 32 => match family(wrapped) {
                // `copy-start` is a transfer, and must not pass for a fusible elementwise op.
                Family::Elementwise => Family::Other,
                family => family,
            },
            _ => Family::Other,
        },
    }
}

/// The width of an element type, which XLA spells as letters and then the bits: `bf16`, `f8e4m3fn`.
pub fn element_bits(element: &str) -> Option<u16> {
    match element {
        "pred" => Some(8),
        "token" => Some(0),
        _ => {
            let from_digits = element.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            from_digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        }
    }
}
