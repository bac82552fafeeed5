//! Pass 7: gives each rank a `y`, and folds a long ribbon into columns.

use std::ops::Range;

use super::layers::Layers;
use super::position::LANE_MARGIN;
use super::{BOX_HEIGHT, BOX_WIDTH, Edges, Rect};

/// The least and most room between ranks. It grows where links run far sideways, so that they keep a slope.
const RANK_GAP: (u32, u32) = (36, 96);
const RUN_PER_DROP: u32 = 10;
/// Gaps are multiples of this, which keeps `y` exact in an `f32` for half a million ranks.
const GAP_STEP: u32 = 4;

/// A graph of more ranks than this is folded.
const UNFOLDED_RANKS: usize = 150;
/// The width over the height that folding aims for.
const ASPECT: f32 = 4.0 / 3.0;
const GUTTER: f32 = 320.0;
/// A cut may move by this many ranks to find a narrow place.
const CUT_LEEWAY: usize = 6;
/// These four are for a graph that has to fit one screen. One that fits this width needs no fold.
const SMALL_SCREEN: f32 = 1000.0;
const SMALL_RANK_GAP: (u32, u32) = (32, 40);
const SMALL_GUTTER: f32 = 60.0;
const MOST_SMALL_COLUMNS: usize = 5;

/// A run of ranks, one below the other.
pub struct Column {
    pub ranks: Range<usize>,
    pub bounds: Rect,
}

/// Where everything ends up.
pub struct Sheet {
    /// From left to right.
    pub columns: Vec<Column>,
    /// The top of each rank's boxes.
    pub tops: Vec<f32>,
    /// The centre of each vertex.
    pub xs: Vec<f32>,
}

/// Folds into the number of columns that is largest in a view of the wanted aspect.
pub fn arrange(layers: &Layers, xs: &[i32], style: Edges, is_seen_at_once: bool) -> Sheet {
    let gaps = if is_seen_at_once { SMALL_RANK_GAP } else { RANK_GAP };
    let shapes: Vec<Shape> = (0..layers.depth()).map(|rank| Shape::of(layers, xs, rank, gaps)).collect();
    let fold = |count, gutter, leeway| place_columns(&shapes, &cuts(layers, &shapes, count, leeway), gutter);
    let mut columns = fold(1, GUTTER, CUT_LEEWAY);
    if is_seen_at_once {
        for count in 2..=MOST_SMALL_COLUMNS {
            let folded = fold(count, SMALL_GUTTER, 1);
            if is_better(bounds(&folded), bounds(&columns)) {
                columns = folded;
            }
        }
    } else if style == Edges::Tidy && layers.depth() > UNFOLDED_RANKS {
        // Short columns are narrower than the whole ribbon, so the first estimate is refined.
        for _ in 0..2 {
            let whole = bounds(&columns);
            let count = columns.len() as f32 * (ASPECT * whole.height / (whole.width + GUTTER)).sqrt();
            columns = fold(count.round() as usize, GUTTER, CUT_LEEWAY);
        }
    }
    let mut sheet =
        Sheet { columns, tops: Vec::with_capacity(shapes.len()), xs: Vec::with_capacity(xs.len()) };
    for column in &sheet.columns {
        let shift = column.bounds.x - extent(&shapes[column.ranks.clone()]).0;
        let mut top = 0.0;
        for rank in column.ranks.clone() {
            sheet.tops.push(top);
            sheet.xs.extend(xs[layers.rank(rank)].iter().map(|&x| x as f32 + shift));
            top += BOX_HEIGHT + shapes[rank].gap_below;
        }
    }
    sheet
}

/// Whether a denser layout fits a screen so much better that it is worth its cut and slanted edges.
pub fn is_better(denser: Rect, plainer: Rect) -> bool {
    let screen_width = |bounds: Rect| bounds.width.max(bounds.height * ASPECT);
    screen_width(plainer) > SMALL_SCREEN && screen_width(denser) < 0.9 * screen_width(plainer)
}

/// The rectangle around all columns.
pub fn bounds(columns: &[Column]) -> Rect {
    columns.iter().map(|column| column.bounds).reduce(Rect::union).unwrap_or_default()
}

/// The first ranks of about `count` columns of like height, chosen so that few links join the columns.
fn cuts(layers: &Layers, shapes: &[Shape], count: usize, leeway: usize) -> Vec<usize> {
    let severed =
        |rank: usize| layers.rank(rank).map(|vertex| layers.above[vertex as u32].len()).sum::<usize>();
    let pitch = |shape: &Shape| f64::from(BOX_HEIGHT + shape.gap_below);
    let height = shapes.iter().map(pitch).sum::<f64>() / count.max(1) as f64;
    let mut cuts = Vec::new();
    let mut top = 0.0;
    for (even, shape) in shapes.iter().enumerate() {
        if top >= height * cuts.len() as f64 {
            let near = cuts.last().map_or(0..1, |&last| {
                even.saturating_sub(leeway).max(last + 1)..shapes.len().min(even + leeway)
            });
            cuts.extend(near.min_by_key(|&rank| (severed(rank), rank.abs_diff(even))));
        }
        top += pitch(shape);
    }
    cuts
}

/// The room that a rank needs.
struct Shape {
    left: f32,
    right: f32,
    gap_below: f32,
}

impl Shape {
    fn of(layers: &Layers, xs: &[i32], rank: usize, gaps: (u32, u32)) -> Shape {
        let (mut left, mut right, mut run) = (f32::MAX, f32::MIN, 0);
        for vertex in layers.rank(rank) {
            let x = xs[vertex];
            let half = if layers.is_box(vertex as u32) { BOX_WIDTH / 2.0 } else { LANE_MARGIN as f32 };
            (left, right) = (left.min(x as f32 - half), right.max(x as f32 + half));
            run = layers.below[vertex as u32]
                .iter()
                .fold(run, |run, link| run.max(x.abs_diff(xs[link.to as usize])));
        }
        let gap = (run / RUN_PER_DROP).clamp(gaps.0, gaps.1).next_multiple_of(GAP_STEP);
        Shape { left, right, gap_below: gap as f32 }
    }
}

fn extent(shapes: &[Shape]) -> (f32, f32) {
    shapes
        .iter()
        .fold((f32::MAX, f32::MIN), |(left, right), shape| (left.min(shape.left), right.max(shape.right)))
}

fn place_columns(shapes: &[Shape], cuts: &[usize], gutter: f32) -> Vec<Column> {
    let mut x = 0.0;
    let place = |(index, &start): (usize, &usize)| {
        let end = cuts.get(index + 1).copied().unwrap_or(shapes.len());
        let (left, right) = extent(&shapes[start..end]);
        let above_last: f32 = shapes[start..end - 1].iter().map(|shape| BOX_HEIGHT + shape.gap_below).sum();
        let bounds = Rect { x, y: 0.0, width: right - left, height: above_last + BOX_HEIGHT };
        x = bounds.right() + gutter;
        Column { ranks: start..end, bounds }
    };
    cuts.iter().enumerate().map(place).collect()
}
