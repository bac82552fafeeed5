//! The change from one level of the model to another: the lower one grows out of its card, or shrinks into it.

use crate::layout::Rect;
use crate::picture::Theme;
use crate::picture::graph::eased;
use crate::ui::browser;
use crate::ui::canvas::Canvas;

const DURATION_MS: f64 = 320.0;

pub struct Zoom {
    /// The picture before, and room for the one after.
    old: Canvas,
    new: Canvas,
    /// The card, on the upper level.
    card: Rect,
    is_down: bool,
    start: f64,
}

impl Zoom {
    /// Starts from what the canvas shows now.
    pub fn new(canvas: &Canvas, card: Rect, is_down: bool, theme: &Theme) -> Self {
        let [mut old, new] = [(); 2].map(|()| Canvas::new(browser::create("canvas")));
        old.begin(canvas.size(), theme.canvas);
        old.copy(canvas, canvas.size());
        Self { old, new, card, is_down, start: browser::now() }
    }

    pub fn is_over(&self, now: f64) -> bool {
        now >= self.start + DURATION_MS
    }

    /// Takes the new picture from the canvas, and draws the two there as they are at a time.
    pub fn blend(&mut self, canvas: &mut Canvas, theme: &Theme, now: f64) {
        let (size, card) = (canvas.size(), self.card);
        self.new.begin(size, theme.canvas);
        self.new.copy(canvas, size);
        let progress = eased(((now - self.start) / DURATION_MS) as f32, 0.0, 1.0);
        let (upper, lower, depth) = if self.is_down {
            (&self.old, &self.new, progress)
        } else {
            (&self.new, &self.old, 1.0 - progress)
        };
        let screen = Rect { x: 0.0, y: 0.0, width: size.0, height: size.1 };
        let (start, centre) =
            ((card.width / size.0).max(0.05), card.center().towards(screen.center(), depth));
        let scale = start.powf(1.0 - depth);
        let grown = scale / start;
        canvas.begin(size, theme.canvas);
        let around = Rect {
            x: centre.x - card.center().x * grown,
            y: centre.y - card.center().y * grown,
            width: size.0 * grown,
            height: size.1 * grown,
        };
        canvas.blend(upper, around, 1.0 - depth);
        canvas.blend(lower, Rect::centred(centre, size.0 * scale, size.1 * scale), (2.0 * depth).min(1.0));
    }
}
