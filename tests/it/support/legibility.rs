//! Checks on a drawing, made on its curves alone and knowing nothing of how it was laid out.

use std::collections::{HashMap, HashSet};

use fusionscope::layout::{Point, Rect, curve};

/// A producer, a consumer and the points between them.
pub type Path = (u32, u32, Vec<Point>);

const PIECES_PER_CURVE: u8 = 8;
const CELL: f32 = 256.0;

/// Panics if boxes overlap, or if a path misses its ends, fails to descend or crosses another box.
pub fn assert_legible(boxes: &[(u32, Rect)], paths: &[Path]) {
    let mut grid: HashMap<(i32, i32), Vec<(u32, Rect)>> = HashMap::new();
    for &(node, place) in boxes {
        for cell in cells(place) {
            let others = grid.entry(cell).or_default();
            for &(other, other_place) in others.iter() {
                assert!(!place.intersects(other_place), "the boxes of {node} and {other} overlap");
            }
            others.push((node, place));
        }
    }
    let places: HashMap<u32, Rect> = boxes.iter().copied().collect();
    for (from, to, points) in paths {
        let (start, end) = (places[from], places[to]);
        assert_eq!(points.first(), Some(&Point { x: start.center().x, y: start.bottom() }), "{from} → {to}");
        assert_eq!(points.last(), Some(&Point { x: end.center().x, y: end.y }), "{from} → {to}");
        assert!(points.is_sorted_by(|a, b| a.y < b.y), "{from} → {to} doesn't point down: {points:?}");
        for piece in flatten(points).windows(2) {
            let (a, b) = (piece[0], piece[1]);
            let hull = Rect { x: a.x.min(b.x), y: a.y, width: (a.x - b.x).abs(), height: b.y - a.y };
            for (node, place) in cells(hull).filter_map(|cell| grid.get(&cell)).flatten() {
                let is_end = node == from || node == to;
                assert!(is_end || !cuts(a, b, *place), "{from} → {to} crosses the box of {node}");
            }
        }
    }
}

/// The number of pairs of descending paths that share no node and whose curves cross.
pub fn crossings(paths: &[Path]) -> usize {
    let lines: Vec<Vec<Point>> = paths.iter().map(|(_, _, points)| flatten(points)).collect();
    let mut by_top: Vec<usize> = (0..paths.len()).collect();
    by_top.sort_by(|&a, &b| lines[a][0].y.total_cmp(&lines[b][0].y));
    let mut count = 0;
    for (index, &first) in by_top.iter().enumerate() {
        let bottom = lines[first][lines[first].len() - 1].y;
        for &second in by_top[index + 1..].iter().take_while(|&&second| lines[second][0].y < bottom) {
            let is_end = |node: u32| node == paths[first].0 || node == paths[first].1;
            let shares_node = is_end(paths[second].0) || is_end(paths[second].1);
            count += usize::from(!shares_node && change_sides(&lines[first], &lines[second]));
        }
    }
    count
}

/// Whether one line is left of the other at one height and right of it at another. Unlike a test of
/// segment against segment, this also sees a crossing that falls exactly on a corner.
fn change_sides(first: &[Point], second: &[Point]) -> bool {
    let mut sides = HashSet::new();
    for (line, other, flipped) in [(first, second, false), (second, first, true)] {
        for point in line {
            let below = other.partition_point(|corner| corner.y < point.y).max(1);
            if point.y >= other[0].y && below < other.len() {
                let offset = point.x - x_at(other[below - 1], other[below], point.y);
                sides.extend((offset.abs() > 0.01).then_some((offset > 0.0) != flipped));
            }
        }
    }
    sides.len() == 2
}

fn x_at(a: Point, b: Point, y: f32) -> f32 {
    a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)
}

/// Whether the descending segment from `a` to `b` enters the rectangle.
fn cuts(a: Point, b: Point, place: Rect) -> bool {
    let (top, bottom) = (a.y.max(place.y), b.y.min(place.bottom()));
    let (enters, leaves) = (x_at(a, b, top), x_at(a, b, bottom));
    top < bottom && enters.min(leaves) <= place.right() && enters.max(leaves) >= place.x
}

/// The drawn curves as a line of short segments.
fn flatten(points: &[Point]) -> Vec<Point> {
    let mut line = points[..1].to_vec();
    for pair in points.windows(2) {
        let (start, end) = (pair[0], pair[1]);
        let [first, second] = curve(start, end);
        let is_straight = [first, second, end].iter().all(|point| point.x == start.x);
        for piece in (1..PIECES_PER_CURVE).filter(|_| !is_straight) {
            let t = f32::from(piece) / f32::from(PIECES_PER_CURVE);
            let blend = |a: f32, b: f32, c: f32, d: f32| {
                a + 3.0 * (1.0 - t) * t * ((1.0 - t) * (b - a) + t * (c - a)) + t * t * t * (d - a)
            };
            let (x, y) = (blend(start.x, first.x, second.x, end.x), blend(start.y, first.y, second.y, end.y));
            line.push(Point { x, y });
        }
        line.push(end);
    }
    line
}

fn cells(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    let range = |low: f32, high: f32| (low / CELL).floor() as i32..=(high / CELL).floor() as i32;
    range(area.x, area.right()).flat_map(move |x| range(area.y, area.bottom()).map(move |y| (x, y)))
}
