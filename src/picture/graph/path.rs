//! Geometry of the curves that edges are drawn as.

use crate::layout::{self, Point, Rect};

pub fn between(from: Point, to: Point, share: f32) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

pub fn shifted(point: Point, by: Point) -> Point {
    Point { x: point.x + by.x, y: point.y + by.y }
}

/// What must be added to `from` to reach `to`.
pub fn offset(from: Point, to: Point) -> Point {
    Point { x: to.x - from.x, y: to.y - from.y }
}

pub fn distance(from: Point, to: Point) -> f32 {
    (to.x - from.x).hypot(to.y - from.y)
}

pub fn centred(centre: Point, width: f32, height: f32) -> Rect {
    Rect { x: centre.x - width / 2.0, y: centre.y - height / 2.0, width, height }
}

pub fn bounds(points: &[Point]) -> Rect {
    points
        .iter()
        .map(|&point| centred(point, 0.0, 0.0))
        .reduce(|all, point| all.union(point))
        .unwrap_or_default()
}

/// Slow at both ends, over the part of a movement from `start` to `end`.
pub fn eased(progress: f32, start: f32, end: f32) -> f32 {
    let share = ((progress - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The point on an edge's curve at a share of its way, where each piece counts by its length.
pub fn along(points: &[Point], share: f32) -> Point {
    let lengths = || points.windows(2).map(|pair| distance(pair[0], pair[1]));
    let mut left = share * lengths().sum::<f32>();
    for (pair, length) in points.windows(2).zip(lengths()) {
        if left < length {
            let [first, second] = layout::curve(pair[0], pair[1]);
            let mix = |from, to| between(from, to, left / length);
            let middle = mix(first, second);
            return mix(mix(mix(pair[0], first), middle), mix(middle, mix(second, pair[1])));
        }
        left -= length;
    }
    points.last().copied().unwrap_or_default()
}

/// A polyline partway between two edges' curves.
pub fn morphed(from: &[Point], to: &[Point], share: f32) -> Vec<Point> {
    let pieces = (12 * from.len().max(to.len())).min(96);
    let at = |index| index as f32 / pieces as f32;
    (0..=pieces).map(|index| between(along(from, at(index)), along(to, at(index)), share)).collect()
}

/// Whether an edge's curve passes within `reach` of a point.
pub fn passes(points: &[Point], point: Point, reach: f32) -> bool {
    points.windows(2).filter(|piece| bounds(piece).inflate(reach).contains(point)).any(|piece| {
        let samples = (distance(piece[0], piece[1]) / 2.0).ceil().max(1.0);
        (0..=samples as u32).any(|index| distance(along(piece, index as f32 / samples), point) <= reach)
    })
}
