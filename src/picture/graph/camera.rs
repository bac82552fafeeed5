//! Which part of a layout is on screen.

use crate::layout::{Point, Rect};

const MOST_ZOOM: f32 = 2.5;
/// The room that is kept around what the camera frames, in screen pixels.
const MARGIN: Point = Point { x: 20.0, y: 30.0 };

/// The part of the bottom right corner that the minimap covers.
const MINIMAP: Point = Point { x: 116.0, y: 152.0 };
/// A narrower screen has no minimap.
const LEAST_MINIMAP_WIDTH: f32 = 400.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the layout that is in the middle of the screen.
    pub centre: Point,
    pub zoom: f32,
    /// The screen's size.
    pub width: f32,
    pub height: f32,
    /// Whether the scene is of a kind that gets a minimap in the corner.
    pub allows_minimap: bool,
}

impl Camera {
    pub fn new(width: f32, height: f32) -> Self {
        Self { centre: Point::default(), zoom: 1.0, width, height, allows_minimap: false }
    }

    /// Where the layout's origin is on screen. Whole pixels keep lines and text sharp.
    pub fn origin(&self) -> Point {
        let (x, y) =
            (self.width / 2.0 - self.centre.x * self.zoom, self.height / 2.0 - self.centre.y * self.zoom);
        Point { x: x.round(), y: y.round() }
    }

    pub fn world_from_screen(&self, point: Point) -> Point {
        let origin = self.origin();
        Point { x: (point.x - origin.x) / self.zoom, y: (point.y - origin.y) / self.zoom }
    }

    pub fn screen_from_world(&self, rect: Rect) -> Rect {
        let (origin, zoom) = (self.origin(), self.zoom);
        Rect {
            x: rect.x * zoom + origin.x,
            y: rect.y * zoom + origin.y,
            width: rect.width * zoom,
            height: rect.height * zoom,
        }
    }

    pub fn visible(&self) -> Rect {
        Rect::centred(self.centre, self.width / self.zoom, self.height / self.zoom)
    }

    /// What is visible, less the margins.
    fn framed(&self) -> Rect {
        let inner = |size: f32, margin: f32| (size - 2.0 * margin).max(size / 2.0) / self.zoom;
        Rect::centred(self.centre, inner(self.width, MARGIN.x), inner(self.height, MARGIN.y))
    }

    /// The greatest zoom at which a part of `bounds` is in full view. With all of `bounds` in view there is no minimap.
    pub fn zoom_for(&self, rect: Rect, bounds: Rect) -> f32 {
        self.zoom_beside_minimap(rect).max(self.fitted(bounds).zoom)
    }

    /// The greatest zoom at which a rectangle fits the screen, beside or above the minimap.
    fn zoom_beside_minimap(&self, rect: Rect) -> f32 {
        let (width, height) = (self.width - 2.0 * MARGIN.x, self.height - 2.0 * MARGIN.y);
        let fit = |width: f32, height: f32| (width / rect.width).min(height / rect.height);
        if !self.allows_minimap || self.width < LEAST_MINIMAP_WIDTH {
            return fit(width, height).max(1e-4);
        }
        let beside = fit(width + MARGIN.x - MINIMAP.x, height);
        beside.max(fit(width, height + MARGIN.y - MINIMAP.y)).max(fit(width, height) / 2.0).max(1e-4)
    }

    /// With `rect` in full view, at `zoom` or as much less as that takes. It stays where it is if it can.
    pub fn framing(self, rect: Rect, bounds: Rect, zoom: f32) -> Self {
        let zoom = zoom.min(self.zoom_for(rect, bounds));
        if zoom > self.zoom_beside_minimap(rect) {
            return Self { centre: bounds.center(), zoom, ..self };
        }
        let camera = Self { zoom, ..self }.showing(rect);
        let camera = if camera == self { camera } else { camera.settled(bounds) };
        if camera.needs_minimap(bounds) { camera.clear_of_minimap(rect) } else { camera }
    }

    pub fn needs_minimap(&self, bounds: Rect) -> bool {
        self.allows_minimap && self.width >= LEAST_MINIMAP_WIDTH && !self.visible().holds(bounds)
    }

    /// The part of the screen that the minimap covers.
    pub fn minimap(&self) -> Rect {
        Rect { x: self.width - MINIMAP.x, y: self.height - MINIMAP.y, width: MINIMAP.x, height: MINIMAP.y }
    }

    /// With all of `bounds` in view, no larger than life.
    pub fn fitted(self, bounds: Rect) -> Self {
        let room = Self { zoom: 1.0, ..self }.framed();
        let zoom = (room.width / bounds.width).min(room.height / bounds.height).clamp(f32::MIN_POSITIVE, 1.0);
        Self { centre: bounds.center(), zoom, ..self }
    }

    /// Zoomed about a point on screen, no further out than half of what `bounds` needs.
    pub fn zoomed(self, factor: f32, about: Point, bounds: Rect) -> Self {
        let zoom = (self.zoom * factor).clamp((self.fitted(bounds).zoom / 2.0).min(self.zoom), MOST_ZOOM);
        let fixed = self.world_from_screen(about);
        Self { centre: fixed.towards(self.centre, self.zoom / zoom), zoom, ..self }
    }

    /// Moved by screen pixels, but never so far that `bounds` is lost.
    pub fn panned(self, by: Point, bounds: Rect) -> Self {
        let room = self.framed();
        let x = (self.centre.x - by.x / self.zoom)
            .clamp(bounds.x - room.width / 2.0, bounds.right() + room.width / 2.0);
        let y = (self.centre.y - by.y / self.zoom)
            .clamp(bounds.y - room.height / 2.0, bounds.bottom() + room.height / 2.0);
        Self { centre: Point { x, y }, ..self }
    }

    /// Centred on `rect` in each direction in which it is out of the frame.
    pub fn showing(self, rect: Rect) -> Self {
        /// Rounding must not make the camera move for what it has just framed.
        const SLACK: f32 = 4.0;
        let room = self.framed();
        let is_within_x = room.x - SLACK <= rect.x && rect.right() <= room.right() + SLACK;
        let is_within_y = room.y - SLACK <= rect.y && rect.bottom() <= room.bottom() + SLACK;
        let x = if is_within_x { self.centre.x } else { rect.center().x };
        let y = if is_within_y { self.centre.y } else { rect.center().y };
        Self { centre: Point { x, y }, ..self }
    }

    /// Moved so that it shows as little as it can beyond `bounds`.
    pub fn settled(self, bounds: Rect) -> Self {
        let settle = |centre: f32, room: f32, start: f32, size: f32| {
            if size <= room {
                start + size / 2.0
            } else {
                centre.max(start + room / 2.0).min(start + size - room / 2.0)
            }
        };
        let room = self.framed();
        let x = settle(self.centre.x, room.width, bounds.x, bounds.width);
        let y = settle(self.centre.y, room.height, bounds.y, bounds.height);
        Self { centre: Point { x, y }, ..self }
    }

    /// Moved the short way so that `rect` is not under the minimap, if it still fits then.
    fn clear_of_minimap(self, rect: Rect) -> Self {
        let rect = self.screen_from_world(rect);
        let (x, y) = (rect.right() - self.minimap().x, rect.bottom() - self.minimap().y);
        let (can_go_left, can_go_up) = (x <= rect.x - MARGIN.x + 2.0, y <= rect.y - MARGIN.y + 2.0);
        if x <= 0.0 || y <= 0.0 || !(can_go_left || can_go_up) {
            return self;
        }
        let goes_left = can_go_left && (x <= y || !can_go_up);
        let by =
            if goes_left { Point { x: x / self.zoom, y: 0.0 } } else { Point { x: 0.0, y: y / self.zoom } };
        Self { centre: self.centre + by, ..self }
    }

    /// Partway to another camera. While zooming, the picture seems to grow about one fixed point.
    pub fn towards(self, goal: Self, share: f32) -> Self {
        let zoom = self.zoom * (goal.zoom / self.zoom).powf(share);
        let is_zooming = (goal.zoom / self.zoom - 1.0).abs() > 0.01;
        let way = if is_zooming {
            (1.0 / zoom - 1.0 / self.zoom) / (1.0 / goal.zoom - 1.0 / self.zoom)
        } else {
            share
        };
        Self { centre: self.centre.towards(goal.centre, way), zoom, ..goal }
    }
}
