//! Paths between boxes: along the edge's lane if it has one, otherwise through the gaps.

use super::position::BOX_GAP;
use super::{BOX_HEIGHT, BOX_WIDTH, Layout, Point, Route, Spot};

/// How far from a box a path without a lane may pass. Producers take these in turn, so that fewer paths
/// hide each other; all are nearer than the lanes, and fit between any two boxes.
const CLEARANCES: [f32; 3] = [BOX_GAP as f32 / 2.0, 9.0, 6.0];
/// A bend costs as much as running this far sideways.
const BEND_COST: f32 = 120.0;
/// The partial paths that the search keeps at each rank.
const BEAM: usize = 4;

impl Layout {
    /// How to draw an edge between any two nodes, whether or not the graph had it.
    pub fn route(&self, from: u32, to: u32) -> Route {
        self.route_among(from, to, &|_| true)
    }

    /// Like [`Layout::route`], but the path may cross the places of nodes that are not `present`.
    pub fn route_among(&self, from: u32, to: u32, present: &dyn Fn(u32) -> bool) -> Route {
        let Some(start) = self.spot(from) else { return Route::Chip };
        match self.spot(to) {
            Some(end) if self.descends(start, end) && self.limits.draws(from, to, end.rank - start.rank) => {
                Route::Path(self.path((from, start), (to, end), present))
            }
            _ => Route::Stub,
        }
    }

    /// The path of an edge however long it is; empty unless both nodes have boxes.
    ///
    /// An edge that climbs or changes column is one sweeping curve, which may pass over boxes.
    pub fn full_route(&self, from: u32, to: u32) -> Vec<Point> {
        match (self.spot(from), self.spot(to)) {
            (Some(start), Some(end)) if self.descends(start, end) => {
                self.path((from, start), (to, end), &|_| true)
            }
            (Some(start), Some(end)) => vec![self.outlet(start), self.inlet(end)],
            _ => Vec::new(),
        }
    }

    fn descends(&self, start: Spot, end: Spot) -> bool {
        let columns = &self.sheet.columns;
        let column = &columns[columns.partition_point(|column| column.ranks.end <= start.rank as usize)];
        start.rank < end.rank && (end.rank as usize) < column.ranks.end
    }

    fn inlet(&self, spot: Spot) -> Point {
        Point { x: self.x(spot.vertex), y: self.sheet.tops[spot.rank as usize] }
    }

    fn outlet(&self, spot: Spot) -> Point {
        let Point { x, y } = self.inlet(spot);
        Point { x, y: y + BOX_HEIGHT }
    }

    /// A path is vertical beside the boxes of a rank, and bends only between ranks, where there are none.
    fn path(
        &self,
        (from, start): (u32, Spot),
        (to, end): (u32, Spot),
        present: &dyn Fn(u32) -> bool,
    ) -> Vec<Point> {
        let upwards = self.lane(from, to).unwrap_or_else(|| {
            let clearance = CLEARANCES[from as usize % CLEARANCES.len()];
            Search { layout: self, present, keep_off: BOX_WIDTH / 2.0 + clearance }.run(start, end)
        });
        let mut points = vec![self.outlet(start)];
        let mut add = |point: Point| match &mut points[..] {
            [.., before, last] if before.x == point.x && last.x == point.x => *last = point,
            _ => points.push(point),
        };
        for (&x, &y) in upwards.iter().rev().zip(&self.sheet.tops[start.rank as usize + 1..]) {
            add(Point { x, y });
            add(Point { x, y: y + BOX_HEIGHT });
        }
        add(self.inlet(end));
        points
    }

    /// The `x` of the edge's lane in each rank that it passes, from the bottom up.
    fn lane(&self, from: u32, to: u32) -> Option<Vec<f32>> {
        let exits = &self.layers.lane_exits[to];
        let mut vertex = exits[exits.binary_search_by_key(&from, |exit| exit.to).ok()?].weight;
        let mut xs = Vec::new();
        while !self.layers.is_box(vertex) {
            xs.push(self.x(vertex));
            vertex = self.layers.above[vertex][0].to;
        }
        Some(xs)
    }
}

/// A beam search for a way down through the gaps that has few bends and strays little.
struct Search<'a> {
    layout: &'a Layout,
    present: &'a dyn Fn(u32) -> bool,
    /// The least distance from a box's centre.
    keep_off: f32,
}

/// The end of a partial path.
#[derive(Clone, Copy)]
struct PathEnd {
    x: f32,
    cost: f32,
    /// The index of the path's end in the rank above.
    before: usize,
}

impl Search<'_> {
    /// The `x` in each rank between the two, from the bottom up.
    fn run(&self, start: Spot, end: Spot) -> Vec<f32> {
        if start.rank + 1 == end.rank {
            return Vec::new();
        }
        let goal = self.layout.x(end.vertex);
        let cost = |from: f32, to: f32| if from == to { 0.0 } else { BEND_COST + (from - to).abs() };
        let estimate = |step: &PathEnd| step.cost + cost(step.x, goal);
        let mut steps = vec![PathEnd { x: self.layout.x(start.vertex), cost: 0.0, before: 0 }];
        let mut beam = 0..1;
        let mut options: Vec<PathEnd> = Vec::new();
        for rank in start.rank + 1..end.rank {
            let near_goal = self.openings(rank, goal);
            options.clear();
            for before in beam {
                let step = steps[before];
                for x in [self.openings(rank, step.x), near_goal].into_iter().flatten() {
                    options.push(PathEnd { x, cost: step.cost + cost(step.x, x), before });
                }
            }
            let first = steps.len();
            while steps.len() < first + BEAM
                && let Some(&best) = options.iter().min_by(|a, b| estimate(a).total_cmp(&estimate(b)))
            {
                steps.push(best);
                options.retain(|option| option.x != best.x);
            }
            beam = first..steps.len();
        }
        let trail = std::iter::successors(Some(steps[beam.start]), |step| Some(steps[step.before]));
        trail.take((end.rank - start.rank - 1) as usize).map(|step| step.x).collect()
    }

    /// The two sides of the box that is in the way at `x`, or `x` twice if none is.
    fn openings(&self, rank: u32, x: f32) -> [f32; 2] {
        let mut near = self.layout.boxes_between(rank as usize, x - self.keep_off, x + self.keep_off);
        match near.find(|&(node, centre)| (centre - x).abs() < self.keep_off && (self.present)(node)) {
            Some((_, centre)) => [centre - self.keep_off, centre + self.keep_off],
            None => [x, x],
        }
    }
}
