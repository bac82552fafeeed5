//! The arithmetic of matrix products and convolutions, from their shapes and attributes.

use crate::program::{Family, NodeId, Program, Shape};

/// The floating-point operations of an op, with a multiply-add counted as two. `None` for any other kind of op.
pub fn flops(program: &Program, node: NodeId) -> Option<u64> {
    if program.family(node) != Family::Library {
        return None;
    }
    let operand = |index: usize| Some(program.shape(*program.operands(node).get(index)?));
    let (result, target) =
        (&program.shapes[program.first_result(node)], program.target(node).unwrap_or_default());
    // Each element of the first shape is a sum over as many products as the second number says.
    let (sums, length) = match program.attribute(node, "dim_labels") {
        Some(labels) if target.contains("BackwardInput") => (operand(0)?, window(labels, operand(1)?)?),
        Some(labels) if target.contains("BackwardFilter") => (operand(1)?, window(labels, result)?),
        Some(labels) => (result, window(labels, operand(1)?)?),
        // A dump leaves the backend configs out.
        None if target.starts_with("__cublas") && contracted_dimensions(program, node).is_none() => {
            (result, shared_length(operand(0)?, operand(1)?, result)?)
        }
        None => {
            let sizes = operand(0)?.dimensions();
            let contracted = contracted_dimensions(program, node)?.map(|dimension| *sizes.get(dimension)?);
            (result, contracted.into_iter().try_fold(1, |all: u64, size| all.checked_mul(size?))?)
        }
    };
    sums.elements()?.checked_mul(length)?.checked_mul(2)
}

/// The `k` of a batched product of `m × k` and `k × n` matrices, however those are transposed.
fn shared_length(left: &Shape, right: &Shape, result: &Shape) -> Option<u64> {
    let &[.., Some(m), Some(n)] = result.dimensions() else { return None };
    let batch = result.elements()?.checked_div(m.checked_mul(n)?)?;
    let length = left
        .elements()?
        .checked_add(right.elements()?)?
        .checked_div(batch)?
        .checked_div(m.checked_add(n)?)?;
    let fits = |shape: &Shape, side: u64| shape.elements() == (batch * side).checked_mul(length);
    (fits(left, m) && fits(right, n) || fits(left, n) && fits(right, m)).then_some(length)
}

/// The elements of a filter for each output feature. The labels are like `b01f_o01i->b01f`.
fn window(labels: &str, filter: &Shape) -> Option<u64> {
    let features = (*filter.dimensions().get(labels.split_once('_')?.1.find('o')?)?)?;
    filter.elements()?.checked_div(features)
}

/// The dimensions of the left operand that a product sums over, as HLO, StableHLO or cuBLAS's config lists them.
fn contracted_dimensions(program: &Program, node: NodeId) -> Option<impl Iterator<Item = usize>> {
    let in_config =
        || Some(program.attribute(node, "backend_config")?.split_once("lhs_contracting_dimensions")?.1);
    let list = program
        .attribute(node, "lhs_contracting_dims")
        .or(program.attribute(node, "contracting_dims"))
        .or_else(in_config)?;
    Some(
        list.split([']', '}'])
            .next()?
            .split(|it: char| !it.is_ascii_digit())
            .filter_map(|number| number.parse().ok()),
    )
}
