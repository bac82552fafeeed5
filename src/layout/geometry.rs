//! Points, rectangles and the curve that joins the points of a path. `y` grows downwards.

/// The least and the most that a curve which has to climb swings out below its start and above its end.
const LOOP_SWING: (f32, f32) = (60.0, 400.0);

/// A position, in pixels at zoom 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// A rectangle whose top left corner is at `x`, `y`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Point {
    /// The point at a share of the way to another.
    pub fn towards(self, to: Point, share: f32) -> Point {
        Point { x: self.x + (to.x - self.x) * share, y: self.y + (to.y - self.y) * share }
    }

    pub fn distance(self, to: Point) -> f32 {
        (to.x - self.x).hypot(to.y - self.y)
    }
}

impl std::ops::Add for Point {
    type Output = Point;

    fn add(self, by: Point) -> Point {
        Point { x: self.x + by.x, y: self.y + by.y }
    }
}

impl std::ops::Sub for Point {
    type Output = Point;

    fn sub(self, from: Point) -> Point {
        Point { x: self.x - from.x, y: self.y - from.y }
    }
}

impl Rect {
    pub fn centred(centre: Point, width: f32, height: f32) -> Rect {
        Rect { x: centre.x - width / 2.0, y: centre.y - height / 2.0, width, height }
    }

    /// The smallest rectangle that holds the points.
    pub fn around(points: &[Point]) -> Rect {
        points.iter().map(|&point| Rect::centred(point, 0.0, 0.0)).reduce(Rect::union).unwrap_or_default()
    }

    /// The middle.
    pub fn center(self) -> Point {
        Point { x: self.x + self.width / 2.0, y: self.y + self.height / 2.0 }
    }

    /// The `x` of the right side.
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    /// The `y` of the bottom side.
    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    /// Whether the point is inside or on the border.
    pub fn contains(self, point: Point) -> bool {
        (self.x..=self.right()).contains(&point.x) && (self.y..=self.bottom()).contains(&point.y)
    }

    /// Whether all of `other` is inside or on the border.
    pub fn holds(self, other: Rect) -> bool {
        self.contains(Point { x: other.x, y: other.y })
            && self.contains(Point { x: other.right(), y: other.bottom() })
    }

    /// Whether the two overlap or touch.
    pub fn intersects(self, other: Rect) -> bool {
        self.x <= other.right()
            && other.x <= self.right()
            && self.y <= other.bottom()
            && other.y <= self.bottom()
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Rect {
            x,
            y,
            width: self.right().max(other.right()) - x,
            height: self.bottom().max(other.bottom()) - y,
        }
    }

    /// Moves every side outwards by `margin`.
    pub fn inflate(self, margin: f32) -> Rect {
        let (width, height) = (self.width + 2.0 * margin, self.height + 2.0 * margin);
        Rect { x: self.x - margin, y: self.y - margin, width, height }
    }
}

/// The control points of the cubic between two consecutive points of a path.
///
/// It leaves and arrives heading down. If `to` is below `from`, it stays in the rectangle that they span.
pub fn curve(from: Point, to: Point) -> [Point; 2] {
    let drop = to.y - from.y;
    let swing = if drop > 0.0 { drop / 2.0 } else { (-drop / 2.0).clamp(LOOP_SWING.0, LOOP_SWING.1) };
    [Point { x: from.x, y: from.y + swing }, Point { x: to.x, y: to.y - swing }]
}

/// The point at a share of the way along a cubic Bézier curve.
pub fn on_curve([start, first, second, end]: [Point; 4], share: f32) -> Point {
    let mix = |from: Point, to| from.towards(to, share);
    let middle = mix(first, second);
    mix(mix(mix(start, first), middle), mix(middle, mix(second, end)))
}
