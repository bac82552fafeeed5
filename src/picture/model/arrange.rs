//! Where the cards of a level go, so that all of them fit the screen at a size that can be read.
//!
//! Cards stand in rows by the flow of data. If there are too many rows, they go down one band and up the next.

use crate::layout::{Point, Rect};
use crate::view::model::Arrow;

const MARGIN: f32 = 16.0;
const LARGEST_CARD: Point = Point { x: 300.0, y: 78.0 };
/// A card with the room around it that arrows and their labels want, and the most that it gets.
const GOOD_CELL: Point = Point { x: 250.0, y: 108.0 };
const LARGEST_CELL: Point = Point { x: 360.0, y: 132.0 };
const MOST_ABREAST: usize = 6;
const MOST_BANDS: usize = 6;
/// How much larger cards have to get for one more band, or a rank in several rows, to be worth it.
const GAIN: f32 = 1.08;

#[derive(Clone, Copy, Default)]
pub struct Spot {
    pub rect: Rect,
    /// Its row, counted through all bands.
    pub row: usize,
    pub band: usize,
}

/// Cards that nothing feeds stand just before their first user.
fn ranks(count: usize, arrows: &[Arrow]) -> Vec<Vec<usize>> {
    let mut ranks = vec![0; count];
    for card in 0..count {
        ranks[card] =
            arrows.iter().filter(|it| it.to == card).map(|it| ranks[it.from] + 1).max().unwrap_or(0);
    }
    for card in (0..count).filter(|&card| arrows.iter().all(|it| it.to != card)) {
        ranks[card] =
            arrows.iter().filter(|it| it.from == card).map(|it| ranks[it.to] - 1).min().unwrap_or(0);
    }
    let groups = (0..count).map(|rank| Vec::from_iter((0..count).filter(|&card| ranks[card] == rank)));
    groups.filter(|group| !group.is_empty()).collect()
}

fn widest(rows: &[&[usize]]) -> usize {
    rows.iter().map(|row| row.len()).max().unwrap_or(1)
}

pub fn arrange(count: usize, arrows: &[Arrow], width: f32, height: f32) -> Vec<Spot> {
    let (ranks, mut best) = (ranks(count, arrows), (0.0, Vec::new(), 1, Point::default(), 1));
    for bands in 1..=MOST_BANDS {
        for abreast in (1..=MOST_ABREAST).rev() {
            let rows: Vec<_> = ranks.iter().flat_map(|rank| rank.chunks(abreast)).collect();
            let depth = rows.len().div_ceil(bands).max(1);
            let columns: usize = rows.chunks(depth).map(widest).sum();
            let cell =
                Point { x: (width - 2.0 * MARGIN) / columns as f32, y: (height - MARGIN) / depth as f32 };
            let score = (cell.x / GOOD_CELL.x).min(cell.y / GOOD_CELL.y).clamp(1e-3, 1.0);
            if score > GAIN * best.0 {
                best = (score, rows, depth, cell, columns);
            }
        }
    }
    let (_, rows, depth, cell, columns) = best;
    let cell = Point { x: cell.x.min(LARGEST_CELL.x), y: cell.y.min(LARGEST_CELL.y) };
    let gap = Point { x: (cell.x * 0.13).clamp(10.0, 60.0), y: ((cell.y - 40.0) * 0.5).clamp(8.0, 30.0) };
    let card = Point {
        x: (cell.x - gap.x).clamp(1.0, LARGEST_CARD.x).round(),
        y: (cell.y - gap.y).clamp(1.0, LARGEST_CARD.y).round(),
    };
    let (mut spots, mut left) = (vec![Spot::default(); count], (width - cell.x * columns as f32) / 2.0);
    for (band, rows) in rows.chunks(depth).enumerate() {
        let middle = left + cell.x * widest(rows) as f32 / 2.0;
        for (index, row) in rows.iter().enumerate() {
            let down = if band % 2 == 0 { index } else { depth - 1 - index };
            let y = height / 2.0 + (down as f32 - (depth - 1) as f32 / 2.0) * cell.y;
            for (across, &at) in row.iter().enumerate() {
                let x = middle + (across as f32 - (row.len() - 1) as f32 / 2.0) * cell.x;
                let rect = Rect {
                    x: (x - card.x / 2.0).round(),
                    y: (y - card.y / 2.0).round(),
                    width: card.x,
                    height: card.y,
                };
                spots[at] = Spot { rect, row: band * depth + index, band };
            }
        }
        left += cell.x * widest(rows) as f32;
    }
    spots
}

/// The points of an arrow's curve. Between neighbouring rows it is short, and otherwise it goes round the side.
pub fn path(from: Spot, to: Spot, width: f32) -> Vec<Point> {
    let (a, b, at) = (from.rect, to.rect, |x, y| Point { x, y });
    let (start, end) = (a.center(), b.center());
    let controls = if from.band != to.band {
        let middle = (a.right() + b.x) / 2.0;
        // A long arrow leaves room for the short one that turns the corner.
        let (y0, y1) = if to.row == from.row + 1 {
            (start.y, end.y)
        } else {
            (start.y + a.height / 5.0, end.y + b.height / 5.0)
        };
        [at(a.right(), y0), at(middle, y0), at(middle, y1), at(b.x, y1)]
    } else if to.row == from.row + 1 {
        let (y0, y1) = if end.y > start.y { (a.bottom(), b.y) } else { (a.y, b.bottom()) };
        let lean = ((end.x - start.x) / 5.0).clamp(-a.width / 3.0, a.width / 3.0);
        let (x0, x1, middle) = (start.x + lean, end.x - lean, (y0 + y1) / 2.0);
        [at(x0, y0), at(x0, middle), at(x1, middle), at(x1, y1)]
    } else {
        let rows = to.row.abs_diff(from.row);
        let lean = (start.x + end.x) / 2.0 - width / 2.0;
        let is_right = if lean.abs() > 8.0 { lean > 0.0 } else { (from.row + rows) % 2 == 1 };
        let (x0, x1) = if is_right { (a.right(), b.right()) } else { (a.x, b.x) };
        let swing = 20.0 + 32.0 * rows as f32;
        let x = if is_right { (x0.max(x1) + swing).min(width + 4.0) } else { (x0.min(x1) - swing).max(-4.0) };
        let lean = (end.y - start.y).signum() * a.height / 6.0;
        [at(x0, start.y + lean), at(x, start.y + lean), at(x, end.y - lean), at(x1, end.y - lean)]
    };
    (0..=24).map(|index| crate::layout::on_curve(controls, index as f32 / 24.0)).collect()
}
