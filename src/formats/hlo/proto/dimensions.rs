//! The attributes that have a notation of their own: windows, slices, padding and groups of devices.

use super::text::{braced, joined, list, name};
use crate::formats::proto::messages::hlo::window::Dimension;
use crate::formats::proto::messages::hlo::{
    Alias, ConvolutionDimensions, Instruction, MeshDeviceList, Triple, Window,
};

/// Far more than any mesh has. Each use of an axis repeats its name, which can be long.
const MOST_AXES: usize = 64;

/// Such as `{size=3x3 pad=1_1x1_1}`. What has its usual value in every dimension is left out.
pub fn window(window: &Window) -> String {
    type Part = (&'static str, &'static str, fn(&Dimension) -> String);
    let parts: [Part; 6] = [
        ("size", "", |it| it.size.to_string()),
        ("stride", "1", |it| it.stride.to_string()),
        ("pad", "0_0", |it| format!("{}_{}", it.padding_low, it.padding_high)),
        ("lhs_dilate", "1", |it| it.base_dilation.to_string()),
        ("rhs_dilate", "1", |it| it.window_dilation.to_string()),
        ("rhs_reversal", "0", |it| it.window_reversal.to_string()),
    ];
    let mut texts = Vec::new();
    for (key, usual, value) in parts {
        if window.dimensions.iter().any(|dimension| value(dimension) != usual) {
            texts.push(format!("{key}={}", joined(&window.dimensions, "x", value)));
        }
    }
    format!("{{{}}}", texts.join(" "))
}

/// Such as `b01f_01io->b01f`.
pub fn convolution_labels(numbers: &ConvolutionDimensions) -> String {
    let labels = |letters: [(i64, &str); 2], spatial: &[i64]| {
        let mut labels = vec!["?".to_owned(); spatial.len() + letters.len()];
        let numbered = spatial.iter().enumerate().map(|(number, &axis)| (axis, number.to_string()));
        for (axis, label) in numbered.chain(letters.map(|(axis, letter)| (axis, letter.to_owned()))) {
            if let Some(place) = labels.get_mut(axis as usize) {
                *place = label;
            }
        }
        labels.concat()
    };
    format!(
        "{}_{}->{}",
        labels([(numbers.input_batch, "b"), (numbers.input_feature, "f")], &numbers.input_spatial),
        labels(
            [(numbers.kernel_input_feature, "i"), (numbers.kernel_output_feature, "o")],
            &numbers.kernel_spatial
        ),
        labels([(numbers.output_batch, "b"), (numbers.output_feature, "f")], &numbers.output_spatial),
    )
}

/// Such as `{[0:4], [2:8]}`.
pub fn slice(dimensions: &[Triple]) -> String {
    let ranges = triples(dimensions, ':', 1);
    format!("{{{}}}", joined(&ranges, ", ", |range| format!("[{range}]")))
}

/// Such as `0_0x1_2`.
pub fn padding(dimensions: &[Triple]) -> String {
    triples(dimensions, '_', 0).join("x")
}

/// The third number is left out if it is the usual one in every dimension.
fn triples(dimensions: &[Triple], separator: char, usual: i64) -> Vec<String> {
    let has_third = dimensions.iter().any(|it| it.third != usual);
    let print = |Triple { first, second, third }: &Triple| match has_third {
        true => format!("{first}{separator}{second}{separator}{third}"),
        false => format!("{first}{separator}{second}"),
    };
    dimensions.iter().map(print).collect()
}

/// Such as `{0}: (1, {})`, and for a module `{0}: (1, {}, may-alias)`.
pub fn alias(alias: &Alias) -> String {
    let kind = match alias.kind {
        1 => ", may-alias",
        2 => ", must-alias",
        _ => "",
    };
    format!("{}: ({}, {}{kind})", braced(&alias.output_index), alias.input, braced(&alias.input_index))
}

/// Such as `{{0,1},{2,3}}`, `[2,4]<=[4,2]T(1,0)` or `mesh['x'=2,'y'=4] {'y'}`.
pub fn replica_groups(instruction: &Instruction) -> String {
    let devices = instruction.collective_device_list.as_ref();
    if let Some(mesh) = &instruction.mesh_axes_replica_group_list {
        return mesh_groups(mesh);
    }
    if let Some(it) =
        instruction.iota_collective_device_list.as_ref().or(devices.and_then(|it| it.iota.as_ref()))
    {
        return format!("[{},{}]<={}", it.groups, it.group_size, iota(&it.reshape, &it.transpose));
    }
    let groups = devices.map_or(&instruction.replica_groups, |it| &it.replica_groups);
    format!("{{{}}}", joined(groups, ",", |group| braced(&group.values)))
}

fn iota(reshape: &[i64], transpose: &[i64]) -> String {
    let order = if reshape.len() > 1 { format!("T({})", list(transpose)) } else { String::new() };
    format!("[{}]{order}", list(reshape))
}

fn mesh_groups(groups: &MeshDeviceList) -> String {
    let mesh = groups.mesh.clone().unwrap_or_default();
    let devices = match &mesh.iota {
        Some(it) if it.reshape.len() > 1 => format!(", device_ids=({})", iota(&it.reshape, &it.transpose)),
        None if !mesh.device_ids.is_empty() => format!(", device_ids=({})", list(&mesh.device_ids)),
        _ => String::new(),
    };
    let axis_name = |raw: &str| format!("'{}'", name(raw));
    let declared = joined(&mesh.axes, ",", |axis| format!("{}={}", axis_name(&axis.name), axis.size));
    let used = joined(&groups.axes[..groups.axes.len().min(MOST_AXES)], ",", |used| {
        let name = axis_name(mesh.axes.get(used.axis as usize).map_or("", |axis| &axis.name));
        used.part.map_or(name.clone(), |part| format!("{name}:({}){}", part.first, part.second))
    });
    format!("mesh[{declared}]{devices} {{{used}}}")
}
