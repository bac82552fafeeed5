//! The whole scene in small, with a frame around what is on screen.

use web_sys::{HtmlCanvasElement, PointerEvent};

use crate::layout::{Point, Rect};
use crate::picture::graph::{Camera, GraphView, Map};
use crate::picture::{Screen, Stroke, Surface, Theme};
use crate::ui::canvas::{Canvas, pointer};

/// As in the style sheet.
const SIZE: (f32, f32) = (96.0, 128.0);
const PADDING: f32 = 6.0;
/// On a large graph, the screen is less than a pixel of the minimap.
const SMALLEST_FRAME: f32 = 9.0;

pub struct Minimap {
    canvas: Canvas,
    map: Map,
    /// That of the last picture.
    camera: Option<Camera>,
}

impl Minimap {
    pub fn new(element: HtmlCanvasElement) -> Self {
        Self { canvas: Canvas::new(element), map: Map::default(), camera: None }
    }

    pub fn hide(&self) {
        self.canvas.element.set_hidden(true);
    }

    pub fn draw(&mut self, view: &GraphView, theme: &'static Theme, now: f64) {
        let scene = view.scene_at(now);
        let (bounds, visible) = (scene.bounds(), view.camera(now).visible());
        let is_needed = view.camera(now).needs_minimap(bounds);
        if self.canvas.element.hidden() == is_needed {
            self.canvas.element.set_hidden(!is_needed);
        }
        if !is_needed {
            return;
        }
        let density = gloo::utils::window().device_pixel_ratio() as f32;
        let zoom = ((SIZE.0 - 2.0 * PADDING) / bounds.width).min((SIZE.1 - 2.0 * PADDING) / bounds.height);
        let camera =
            *self.camera.insert(Camera { centre: bounds.center(), zoom, ..Camera::new(SIZE.0, SIZE.1) });
        let dense =
            Camera { zoom: zoom * density, width: SIZE.0 * density, height: SIZE.1 * density, ..camera };
        self.canvas.begin(SIZE, theme.canvas);
        self.canvas
            .raster(self.map.paint(scene, view.display().step, &dense, theme), 1.0 / f64::from(density));
        let frame = camera.screen_from_world(visible).inflate(1.0);
        let (width, height) = (frame.width.max(SMALLEST_FRAME), frame.height.max(SMALLEST_FRAME));
        let frame = Rect::centred(frame.center(), width, height);
        // The wide stroke in the background's colour sets the frame off from the boxes.
        self.canvas.rect(frame, 2.0, None, Some(Stroke::solid(theme.canvas, 4.0)));
        self.canvas.rect(frame, 2.0, Some(theme.accent.faded(0.08)), Some(Stroke::solid(theme.accent, 1.5)));
        if let Some(place) = view.display().current.and_then(|key| scene.locate(key, view.display().step)) {
            let centre = camera.screen_from_world(place).center();
            self.canvas.circle(centre, 3.5, Some(theme.active), Some(Stroke::solid(theme.canvas, 1.0)));
        }
    }

    /// The point of the layout that a pressed pointer is on.
    pub fn pointed_at(&self, event: &PointerEvent) -> Option<Point> {
        if event.buttons() & 1 == 0 {
            return None;
        }
        let _ = self.canvas.element.set_pointer_capture(event.pointer_id());
        Some(self.camera?.world_from_screen(pointer(event)))
    }
}
