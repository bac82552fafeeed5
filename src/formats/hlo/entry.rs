//! What a module's header says about its entry.

use crate::formats::lines::{between, numbers};
use crate::lists::Arrange;
use crate::program::{Alias, CompId, Kind, Program};

/// Reads `{ {0}: (2, {}, may-alias), {1}: (3, {0}) }`. An item in another form is left out.
pub fn aliases(text: &str) -> Vec<Alias> {
    let alias = |item: &str| {
        let (result, parameter) = item.split_once(':')?;
        Some(Alias {
            result_path: numbers(result.rsplit_once('{')?.1.trim_end().strip_suffix('}')?)?,
            parameter: between(parameter, "(", ",")?.trim().parse().ok()?,
            parameter_path: numbers(between(parameter, "{", "}")?)?,
        })
    };
    text.split(')').filter_map(alias).collect()
}

/// Whether the last computation of a module without `ENTRY` can be its entry, given the header's layout. If not, the
/// file is cut off between two computations.
///
/// XLA always prints `ENTRY` with the layout. A fusion's body can have the entry's very signature, but XLA numbers
/// its parameters, as in `param_0` or `Arg_0.1`, and doesn't call it `main`.
pub fn is_unmarked_entry(program: &Program, last: CompId, layout: &str) -> bool {
    let computation = &program.computations[last];
    let mut parameters = Vec::new();
    for &node in &computation.instructions {
        if let Kind::Parameter(number) = program.kind(node) {
            parameters.push((number, node));
        }
    }
    parameters.arrange();
    let shape = |node| program.shape_text(node);
    let inputs = parameters.iter().map(|&(_, node)| shape(node));
    let has_signature = arrays(layout).eq(inputs.chain(computation.root.map(shape)).flat_map(arrays));
    let is_numbered = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(['.', '_']);
    let is_named_by_xla = program.instructions.keys().any(|node| is_numbered(program.name_of(node)));
    has_signature && (program.computation_name(last).starts_with("main") || !is_named_by_xla)
}

/// The element type and dimensions of each array in a text of shapes, as in `("f32", "8,4")`.
fn arrays(shapes: &str) -> impl Iterator<Item = (&str, String)> {
    shapes.split(']').filter_map(|part| {
        let (before, dimensions) = part.rsplit_once('[')?;
        let element = before.trim_end().rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
        Some((element, dimensions.replace(' ', "")))
    })
}
