//! A collective's devices, as a small picture.

use yew::prelude::*;

use crate::picture::Theme;
use crate::report::describe::{Mesh, MeshCell};
use crate::view::graph::Hue;

/// The side of a device's square, and the distance from one to the next.
const SIDE: f32 = 26.0;
const PITCH: f32 = 36.0;
/// The room above the first row for arrows to arch through.
const HEADROOM: f32 = 24.0;

pub fn picture(mesh: &Mesh, theme: &Theme) -> Html {
    let (top, pitch) = if mesh.arrows.is_empty() { (1.0, PITCH) } else { (HEADROOM, PITCH + HEADROOM / 2.0) };
    let corner = |index: u32| {
        (
            1.0 + (index % mesh.columns.max(1)) as f32 * PITCH,
            top + (index / mesh.columns.max(1)) as f32 * pitch,
        )
    };
    let cell = |(cell, index): (&MeshCell, u32)| {
        let ((x, y), colour) =
            (corner(index), theme.hue(Hue::of_group(cell.group.map(|group| group as usize))));
        let path = format!("M{x} {y}h{SIDE}v{SIDE}h-{SIDE}z");
        html! {
            <g>
                <title>
                    { cell.group.map_or(format!("device {}", cell.device), |group| format!("device {}, group {group}", cell.device)) }
                </title>
                <path d={path} fill={colour.faded(0.2).to_string()} stroke={colour.to_string()} />
                <text x={(x + SIDE / 2.0).to_string()} y={(y + SIDE / 2.0 + 4.0).to_string()}>
                    { cell.device }
                </text>
            </g>
        }
    };
    let arrow = |&(source, target): &(u32, u32)| {
        let ((from_x, from_y), (to_x, to_y)) = (corner(source), corner(target));
        let (from_x, to_x) = (from_x + SIDE * 0.7, to_x + SIDE * 0.3);
        let rise = (10.0 + (to_x - from_x).abs() / 8.0).min(HEADROOM + 4.0);
        let path = format!(
            "M{from_x} {from_y}C{from_x} {} {to_x} {} {to_x} {to_y}m-3 -5l3 5 3 -5",
            from_y - rise,
            to_y - rise
        );
        html! { <path class="arrow" d={path} /> }
    };
    let (width, height) =
        (mesh.columns as f32 * PITCH, top + mesh.rows as f32 * pitch - (pitch - SIDE) + 2.0);
    html! {
        <figure class="mesh" tabindex="0">
            <svg width={width.to_string()} height={height.to_string()} role="img" aria-label="The devices">
                { for mesh.cells.iter().zip(0..).map(cell) }
                { for mesh.arrows.iter().map(arrow) }
            </svg>
            <figcaption class="muted">{ &mesh.caption }</figcaption>
        </figure>
    }
}
