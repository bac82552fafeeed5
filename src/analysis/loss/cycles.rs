//! The arithmetic that XLA's cost model counts for an op, in cycles of one unit.

use super::time::Gpu;
use super::work::elements;
use crate::formats::collective::numbers;
use crate::program::{NodeId, Program};
use crate::replay::emitter::{dimension_list, size};
use crate::replay::rules;

/// For an element of any op that XLA has not measured, which includes all in `bf16`.
const CHEAP: f64 = 3.0;

/// For all of an op's result.
pub fn cycles(program: &Program, gpu: &Gpu, node: NodeId) -> f64 {
    let (own, operands) = (elements(program, node), program.operands(node));
    let reducer = || {
        let ops =
            program.calls(node).iter().flat_map(|call| &program.computations[call.computation].instructions);
        ops.map(|&op| of_element(program, gpu, op)).sum::<f64>()
    };
    match (program.opcode(node), operands) {
        ("reduce", &[input, ..]) => (elements(program, input) - own).max(0.0) * reducer(),
        ("reduce-window", _) => own * (window_elements(program, node) - 1.0).max(0.0) * reducer(),
        ("scatter", &[.., updates]) => elements(program, updates) * reducer(),
        ("concatenate", &[first, ..]) => {
            // A warp that reads across the end of a part takes both branches, and XLA charges heavily for that.
            let axis = dimension_list(program, node).first().copied().unwrap_or(0);
            own * if axis > 0 && !size(program, first, axis).is_multiple_of(32) { 400.0 } else { 6.0 }
        }
        _ => own * of_element(program, gpu, node),
    }
}

/// The size of a window that is written like `{size=1x3x3x1 stride=1x2x2x1}`.
pub fn window_elements(program: &Program, node: NodeId) -> f64 {
    let sizes =
        program.attribute(node, "window").and_then(|text| text.split_once("size=")?.1.split(' ').next());
    numbers(sizes.unwrap_or_default()).into_iter().map(|size| size as f64).product()
}

/// XLA has measured the slow ops on several GPUs. These are its figures for A100 and H100 and for the GPU that it
/// falls back on, rounded. Those of other GPUs are mostly near H100's.
fn of_element(program: &Program, gpu: &Gpu, node: NodeId) -> f64 {
    let (opcode, element) = (program.opcode(node), program.element_type(node));
    if !rules::is_elementwise(program, node) || opcode == "copy" {
        return 0.0;
    }
    let [a100, h100, others] = match (element, opcode) {
        ("f16" | "f32", "add" | "subtract") => [3, 7, 3],
        ("f16" | "f32", "divide") => [3, 20, 3],
        ("f16" | "f32", "exponential" | "sqrt" | "rsqrt") => [3, 77, 80],
        ("f16" | "f32", "exponential-minus-one" | "cbrt") => [3, 190, 400],
        ("f16" | "f32", "log" | "log-plus-one") => [260, 180, 250],
        ("f16" | "f32", "tanh") => [500, 470, 190],
        ("f16" | "f32", "power") => [1200, 510, 930],
        ("f16" | "f32", "atan2") => [3, 430, 490],
        ("f16" | "f32", "sine" | "cosine") => [3, 970, 660],
        ("f64", "add" | "subtract" | "multiply") => [3, 15, 100],
        ("f64", _) if is_slow(opcode) => [700, 550, 1700],
        ("c64", "multiply") => [3, 80, 3],
        ("c64", "exponential" | "divide") => [3, 600, 1000],
        ("c64" | "c128", _) if is_slow(opcode) => [2400, 2400, 2400],
        ("s8" | "s16" | "s32" | "s64" | "u8" | "u16" | "u32" | "u64", "divide") => [3, 300, 300],
        _ => return CHEAP,
    };
    f64::from(match gpu.cores.compute_capability {
        80 => a100,
        60 | 70 | 90 | 100 | 103 => h100,
        _ => others,
    })
}

fn is_slow(opcode: &str) -> bool {
    let starts =
        ["divide", "exponential", "log", "sqrt", "rsqrt", "cbrt", "sine", "cosine", "tanh", "atan2", "power"];
    starts.iter().any(|start| opcode.starts_with(start))
}
