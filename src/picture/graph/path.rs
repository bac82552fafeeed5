//! Geometry of the curves that edges are drawn as.

use crate::layout::{self, Point, Rect};

/// Slow at both ends, over the part of a movement from `start` to `end`.
pub fn eased(progress: f32, start: f32, end: f32) -> f32 {
    let share = ((progress - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The point on an edge's curve at a share of its way, where each piece counts by its length.
pub fn along(points: &[Point], share: f32) -> Point {
    let lengths = || points.windows(2).map(|pair| pair[0].distance(pair[1]));
    let mut left = share * lengths().sum::<f32>();
    for (pair, length) in points.windows(2).zip(lengths()) {
        if left < length {
            let [first, second] = layout::curve(pair[0], pair[1]);
            return layout::on_curve([pair[0], first, second, pair[1]], left / length);
        }
        left -= length;
    }
    points.last().copied().unwrap_or_default()
}

/// A polyline partway between two edges' curves.
pub fn morphed(from: &[Point], to: &[Point], share: f32) -> Vec<Point> {
    let pieces = (12 * from.len().max(to.len())).min(96);
    let at = |index| index as f32 / pieces as f32;
    (0..=pieces).map(|index| along(from, at(index)).towards(along(to, at(index)), share)).collect()
}

/// Whether an edge's curve passes within `reach` of a point.
pub fn passes(points: &[Point], point: Point, reach: f32) -> bool {
    points.windows(2).filter(|piece| Rect::around(piece).inflate(reach).contains(point)).any(|piece| {
        let samples = (piece[0].distance(piece[1]) / 2.0).ceil().max(1.0);
        (0..=samples as u32).any(|index| along(piece, index as f32 / samples).distance(point) <= reach)
    })
}
